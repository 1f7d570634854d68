"""Which of our outcomes stand for the paper's protocol."""

from collections.abc import Iterator
from typing import NamedTuple

from mvbench.configs import Config
from mvbench.plan.jobs import MAIN
from mvbench.plan.planner import ABLATION
from mvbench.report.audits import ORDER
from mvbench.report.context import ReportContext
from mvbench.report.papers.paper import Paper, PublishedScore
from mvbench.report.wording import STATUS_TEXTS
from mvbench.results.outcome import Outcome
from mvbench.results.status import Status

# The studies that keep the paper's grid, repeats and k-means.
_PROTOCOL_STUDIES = (MAIN, ORDER, "seeds", ABLATION)


def how_data_differs(paper: Paper, outcome: Outcome) -> str | None:
    """None if the outcome's data is the paper's, as far as we know."""
    config, facts = outcome.job.dataset, outcome.facts
    if config.get("differs"):
        return "other features"
    if facts is None:
        return None
    n_samples, n_views = config.get("n_samples"), len(config.get("view_dims") or ())
    printed = paper.datasets.get(outcome.job.dataset_name)
    if printed:
        n_samples, n_views = printed[0], n_views or printed[1]
    sizes = [
        (n_samples, facts.n_samples),
        (n_views, len(facts.view_dims)),
        (config.get("n_classes"), facts.n_classes),
    ]
    if any(expected and expected != found for expected, found in sizes):
        return "data of another shape"
    return None


def has_unknown_variant(paper: Paper, outcome: Outcome) -> bool:
    """Such data can bear a claim out, but not refute it, since the authors' may be other data."""
    return outcome.job.dataset_name in paper.unknown_variants


def how_grid_differs(outcome: Outcome) -> str | None:
    """None if the method's whole grid finished."""
    if outcome.is_whole:
        return None
    return "shortened grid" if outcome.job.shortened else "partial grid"


def why_not_comparable(paper: Paper, outcome: Outcome | None, reading: str) -> str | None:
    """None if the outcome's score can be compared with a published one."""
    if outcome is None:
        return "not run"
    if outcome.status != Status.OK:
        return STATUS_TEXTS[outcome.status]
    if how_data_differs(paper, outcome):
        return how_data_differs(paper, outcome)
    if outcome.job.method.is_reconstruction:
        return "a reconstruction"
    if not outcome.is_whole:
        return how_grid_differs(outcome)
    if reading == "best_run" and outcome.job.repeats != paper.repeats:
        return "other number of repeats"  # a maximum grows with it
    if not outcome.has_labels:
        return "no labels"
    return None


def outcomes_by_seed(
    context: ReportContext, method: str, dataset: str, parameters: Config, *, shuffled: bool
) -> list[Outcome]:
    """The method's outcome for each seed, from the studies that ran it in this order."""
    by_seed: dict[int, Outcome] = {}
    for study in _PROTOCOL_STUDIES:
        for outcome in context.comparison.outcomes.get((study, method, dataset), []):
            if outcome.job.shuffle == shuffled:
                part = outcome.where(parameters)
                for seed in {record.cell.seed for record in part.records}:
                    by_seed.setdefault(seed, part.of_seed(seed))
    return [by_seed[seed] for seed in sorted(by_seed)]


def as_published(
    context: ReportContext, method: str, dataset: str, parameters: Config
) -> Outcome | None:
    """The first seed's outcome in file order, or the main one on rebuilt data, which has none."""
    in_file_order = outcomes_by_seed(context, method, dataset, parameters, shuffled=False)
    if in_file_order:
        return in_file_order[0]
    main = context.get(method, dataset)
    return main.where(parameters) if main and main.job.stands_for else None


class Match(NamedTuple):
    """One published value, and ours in the same reading."""

    score: PublishedScore
    metric: str
    ours: float
    outcome: Outcome
    is_comparable: bool

    @property
    def published(self) -> float:
        return self.score.values[self.metric]

    @property
    def difference(self) -> float:
        return round(self.ours - self.published, 4)

    def is_acc_of(self, method: str) -> bool:
        return self.metric == "acc" and self.score.method == method


def matches_of(context: ReportContext, paper: Paper) -> Iterator[Match]:
    """A reconstruction says nothing about the published method, so it has none."""
    for score in paper.scores:
        outcome = as_published(context, score.method, score.dataset, score.parameters)
        if outcome is None or outcome.job.method.is_reconstruction:
            continue
        outcome = outcome.without_flagged()
        is_comparable = not why_not_comparable(paper, outcome, score.reading)
        for metric in score.values:
            ours = outcome.score(score.reading, paper.judged_metric(score.method, metric))
            if ours is not None:
                yield Match(score, metric, ours.mean, outcome, is_comparable)
