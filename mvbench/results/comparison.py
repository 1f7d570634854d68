"""Outcomes arranged by study, method and data set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mvbench.configs import config_files, read_config
from mvbench.plan.jobs import GIVEN, MAIN, ROBUSTNESS, Job
from mvbench.plan.methods import grid_of
from mvbench.plan.planner import ABLATION
from mvbench.results.names import Described, dataset_suffixes, suffixes
from mvbench.results.outcome import Outcome
from mvbench.text import counted, listing


class Comparison:
    """`methods` and `datasets` map each one's name, which is unique here, to its title."""

    def __init__(self, outcomes: Sequence[Outcome], user_dirs: Sequence[Path] = ()) -> None:
        self.methods: dict[str, str] = {}
        self.datasets: dict[str, str] = {}
        groups: dict[tuple[str, str, str], list[list[Outcome]]] = {}
        cluster_counts = {o.job.n_clusters for o in outcomes if o.job.study == MAIN}
        if len(cluster_counts) > 1:
            outcomes = list(map(_without_redundant_count, outcomes))
        jobs = [outcome.job for outcome in outcomes]
        has_mixed_rates = len({_rates(job) for job in jobs if job.study == MAIN}) > 1
        columns = dataset_suffixes(
            {o.data_key: (o.job.dataset_name, o.job.dataset) for o in outcomes}
        )
        for outcome, (method, title) in zip(outcomes, _rows(jobs, user_dirs), strict=True):
            job, suffix = outcome.job, columns[outcome.data_key]
            if job.n_clusters and len(cluster_counts) > 1:
                suffix += f" ({job.n_clusters} clusters)"
            if has_mixed_rates and job.study != ROBUSTNESS and job.corruptions:
                suffix += f" ({_rates(job)})"
            self.methods.setdefault(method, title)
            self.datasets.setdefault(job.column + suffix, job.dataset_title + suffix)
            _add(groups.setdefault((job.study, method, job.column + suffix), []), outcome)
        # By study, method and data set. A study with several jobs there has an outcome for each.
        self.outcomes = {
            key: [first.joined(others) for first, *others in found] for key, found in groups.items()
        }

    def get(self, method: str, dataset: str, study: str = MAIN) -> Outcome | None:
        return self.outcomes.get((study, method, dataset), [None])[0]

    def study(self, name: str = MAIN) -> dict[tuple[str, str], Outcome]:
        return {key[1:]: found[0] for key, found in self.outcomes.items() if key[0] == name}

    def masks(self, dataset: str) -> dict[float, dict[int, np.ndarray]]:
        """By missing rate and seed, which views each sample kept. All methods had the same."""
        masks: dict[float, dict[int, np.ndarray]] = {}
        for (_, _, name), outcomes in self.outcomes.items():
            if name != dataset:
                continue
            for outcome in outcomes:
                for (rate, seed), (record, *_) in outcome.by_draw.items():
                    if record.cell.is_masked and seed not in masks.get(rate, {}):
                        observed = outcome.scorer.store.arrays(record, "observed").get("observed")
                        if observed is not None:
                            masks.setdefault(rate, {})[seed] = observed.astype(bool)
        return masks


def _rates(job: Job) -> str:
    """Authors' masks differ between data sets, and are still one protocol."""
    kind = job.corruptions[-1][0] if job.corruptions else ""
    rates = listing(rate for _, rate in job.corruptions)
    return f"mask={GIVEN if kind.startswith(GIVEN) else kind}; missing_rates={rates}"


def _without_redundant_count(outcome: Outcome) -> Outcome:
    """Asking for as many clusters as there are classes is the same as not asking."""
    if outcome.facts and outcome.job.n_clusters == outcome.facts.n_classes:
        return replace(outcome, job=replace(outcome.job, n_clusters=None))
    return outcome


def _add(groups: list[list[Outcome]], outcome: Outcome) -> None:
    """Jobs that differ only in their seeds are one result."""
    for group in groups:
        if differ_only_in_seeds(group[0].job, outcome.job):
            group.append(outcome)
            return
    groups.append([outcome])


def differ_only_in_seeds(first: Job, second: Job) -> bool:
    shared = {
        name: getattr(second, name)
        for name in ("seeds", "seed_limits", "study", "varied", "dataset", "is_fair")
    }
    return replace(first, **shared) == second


def _rows(jobs: list[Job], user_dirs: Sequence[Path]) -> list[tuple[str, str]]:
    """Each job's row, as its name and title."""
    if all(job.label for job in jobs):
        first = {job.label: job for job in reversed(jobs)}
        extras = suffixes({k: (job.method.title, {"label": str(k)}) for k, job in first.items()})
        return [(str(job.label), job.method.title + extras[job.label]) for job in jobs]

    # Without labels, each protocol and grid of a method has a row, named by what sets it apart.
    jobs = [_main_job(job, jobs) if job.study == ABLATION else job for job in jobs]
    files = config_files("method", user_dirs)
    names = {job.method.name for job in jobs} & set(files)
    usual = {name: grid_of(read_config("method", name, user_dirs)) for name in names}
    protocols: dict[int, Described] = {}
    variants: dict[int, Described] = {}
    for i, job in enumerate(jobs):
        method = job.method
        order = "shuffled" if job.shuffle else "in file order"
        protocols[i] = None, {"order": order, "repeats": counted(job.repeats, "repeat")}
        traits = {"target": str(method.target), "version": f"version={method.version}"}
        for key, values in method.grid.items():
            is_usual = values == usual.get(method.name, {}).get(key)
            traits[key] = "" if is_usual else f"{key}={listing(values)}"
        # Imported results have another file for each data set, and are still one method.
        scope = job.dataset_key if method.is_imported else None
        variants[i] = (method.name, method.title, scope), traits
    own, shared = suffixes(variants), suffixes(protocols)
    titles = suffixes(
        {i: (job.method.name, {"title": job.method.title}) for i, job in enumerate(jobs)}
    )
    return [
        (job.method.name + titles[i] + own[i] + shared[i], job.method.title + own[i] + shared[i])
        for i, job in enumerate(jobs)
    ]


def _main_job(ablation: Job, jobs: list[Job]) -> Job:
    """The job that an ablation varies, or the ablation itself if that job is not here."""

    def rest(job: Job) -> tuple[object, ...]:
        grid = {key: v for key, v in job.method.grid.items() if key not in ablation.varied}
        return job.method.name, job.method.title, job.repeats, job.shuffle, grid

    return next(
        (job for job in jobs if job.study == MAIN and rest(job) == rest(ablation)), ablation
    )
