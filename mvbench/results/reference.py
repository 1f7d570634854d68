"""Outcomes from the shipped results, alone or beside a user's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mvbench.configs import SHIPPED_DIR
from mvbench.errors import InputError
from mvbench.plan.facts import DataFacts, in_memory_data
from mvbench.plan.jobs import Job
from mvbench.plan.planner import Plan
from mvbench.plan.reference import LEADERBOARD, SHIPPED_EXPERIMENTS, leaderboard_jobs
from mvbench.results.outcome import Outcome
from mvbench.results.scores import Scorer
from mvbench.results.staleness import Staleness
from mvbench.results.status import Status
from mvbench.store.shipped import ShippedResults
from mvbench.text import in_words, listing


@cache
def shipped_results(experiment: str | None) -> ShippedResults:
    if experiment not in SHIPPED_EXPERIMENTS:
        raise InputError(
            f"reference=true needs experiment={in_words(SHIPPED_EXPERIMENTS, 'or')}, whose results "
            "are shipped."
        )
    return ShippedResults(SHIPPED_DIR / f"{experiment}.npz")


def is_shipped_data(experiment: str | None, job: Job) -> bool:
    return job.dataset_name in shipped_results(experiment).facts


def shipped_outcome(shipped: ShippedResults, scorer: Scorer, job: Job) -> Outcome:
    facts = shipped.facts.get(job.dataset_name)
    if facts is None or job.method.unavailable:
        return Outcome.empty(scorer, job, Status.NO_DATA)
    cells = job.cells(facts)
    records = list(filter(None, map(shipped.record, cells)))
    samples = shipped.data_arrays(facts.name)
    return Outcome(scorer, job, job.dataset_key, facts, cells, records, shipped_samples=samples)


def experiment_outcomes(plan: Plan, scorer: Scorer, staleness: Staleness) -> list[Outcome]:
    """The shipped ones, and from the store those of any method that the user has added."""
    shipped = shipped_results(plan.experiment and plan.experiment.name)
    assert plan.experiment
    outcomes = []
    for job in plan.jobs:
        if job.label in plan.experiment.all_methods and not job.method.is_outside:
            outcomes.append(shipped_outcome(shipped, scorer, job))
            continue
        own = Outcome.read(scorer, staleness, job)
        if own.facts and own.facts.name in shipped.facts:
            check_same_data(own.facts, shipped.facts[own.facts.name])
        outcomes.append(own)
    for outcome in outcomes:
        if outcome.is_shipped and len(outcome.records) < len(outcome.cells):
            raise InputError(
                f"No shipped result of {outcome.job} has these settings. Leave out the overrides, "
                "or run the experiment and leave out reference=true."
            )
    return outcomes


def leaderboard_outcomes(plan: Plan, scorer: Scorer) -> list[Outcome]:
    """Those of the leaderboard's methods on the plan's data, unless the plan has their names."""
    shipped = shipped_results(LEADERBOARD)
    jobs = leaderboard_jobs(plan.settings, shipped.facts)
    taken = {job.label for job in plan.jobs}
    outcomes = []
    for own in {job.dataset_key: job for job in plan.jobs}.values():
        name = own.dataset_name
        if f"{name}_rebuilt" in jobs:
            raise InputError(
                f"The leaderboard has rebuilt features in place of {name}. Name {name}_rebuilt."
            )
        if name not in jobs:
            which = " with views removed" if own.corruptions else ""
            raise InputError(
                f"The leaderboard has no results on {name}{which}. It has {listing(sorted(jobs))}."
            )
        check_same_data(_load_facts(own, plan), shipped.facts[name])
        for job in jobs[name]:
            if job.label not in taken:
                # With the key of the user's data, both share a column.
                outcome = shipped_outcome(shipped, scorer, job)
                outcomes.append(replace(outcome, data_key=own.dataset_key))
    return outcomes


def check_same_data(own: DataFacts, shipped: DataFacts) -> None:
    if own.content == shipped.content:
        return
    cause = "its values or labels differ"
    if (own.n_samples, own.view_dims) != (shipped.n_samples, shipped.view_dims):
        cause = (
            f"it has {own.n_samples:,} samples with {listing(own.view_dims)} features, and not "
            f"{shipped.n_samples:,} with {listing(shipped.view_dims)}"
        )
    raise InputError(
        f"Your {own.name} is not the data of the shipped results: {cause}. Name the baselines in "
        "place of reference=True, so that they run on your data."
    )


def _load_facts(job: Job, plan: Plan) -> DataFacts:
    if job.data is not None:
        return DataFacts.of(in_memory_data(job.data, job.loading_config))
    from mvbench.data.loading import load_configured  # slow to import

    return DataFacts.of(load_configured(job.loading_config, plan.settings.data_dir, None))


class Pair(NamedTuple):
    """The same job, as it was computed here and as it is shipped."""

    own: Outcome
    shipped: Outcome


def with_shipped(outcomes: Sequence[Outcome], experiment: str) -> Iterator[Pair]:
    """Those of an experiment's outcomes whose every cell is also shipped."""
    shipped = shipped_results(experiment)
    for own in outcomes:
        if own.records and len(own.records) == len(own.cells):
            theirs = shipped_outcome(shipped, own.scorer, own.job)
            if len(theirs.records) == len(own.cells):
                yield Pair(own, theirs)
