"""Which results take part in means, ranks and tests, and which data sets count as one there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from mvbench.configs import CONF_DIR, Config, read_yaml
from mvbench.plan.jobs import MAIN, Job
from mvbench.results.comparison import Comparison
from mvbench.results.means import Scores, datasets_in, mean_of
from mvbench.results.outcome import Outcome
from mvbench.results.seeds import Estimate


@dataclass(frozen=True)
class Block:
    """The methods that were tried on all of some data sets."""

    datasets: list[str]
    by_dataset: Scores
    by_source: Scores  # each source has the mean of its data sets

    @property
    def n_sources(self) -> int:
        return len(datasets_in(self.by_source))

    @cached_property
    def means(self) -> dict[str, Estimate]:
        """Over the sources, highest first. A failure counts as 0."""
        means = {method: mean_of(list(row.values())) for method, row in self.by_source.items()}
        return dict(sorted(means.items(), key=lambda item: -item[1].mean))


class Standing:
    """With `needs_whole_grids`, a result from a shortened grid takes no part."""

    def __init__(self, comparison: Comparison, needs_whole_grids: bool = False) -> None:
        self._comparison, self.needs_whole_grids = comparison, needs_whole_grids
        self._sources = {
            dataset: _catalogue_source(outcome.job) or outcome.facts.content
            for (_, _, dataset), (outcome, *_) in comparison.outcomes.items()
            if outcome.facts
        }

    def is_ranked(self, outcome: Outcome) -> bool:
        job = outcome.job
        if job.method.is_reconstruction or was_tuned_on_its_data(job):
            return False
        return not (self.needs_whole_grids and job.shortened)

    def scores(
        self, reading: str, metric: str = "acc", study: str = MAIN, *, ranked_only: bool = True
    ) -> Scores:
        outcomes = self._comparison.study(study)
        if ranked_only:
            outcomes = {key: one for key, one in outcomes.items() if self.is_ranked(one)}
        return scores_of(outcomes, reading, metric)

    def block(self, scores: Scores, datasets: Sequence[str]) -> Block:
        members: dict[str, list[str]] = {}
        for dataset in datasets:
            members.setdefault(self._sources[dataset], []).append(dataset)
        by_dataset, by_source = {}, {}
        for method, row in scores.items():
            if datasets and all(dataset in row for dataset in datasets):
                by_dataset[method] = {dataset: row[dataset] for dataset in datasets}
                by_source[method] = {
                    source: mean_of([row[dataset] for dataset in own])
                    for source, own in members.items()
                }
        return Block(list(datasets), by_dataset, by_source)

    def ranked(self, reading: str, study: str = MAIN) -> Block:
        """The results that are ranked together, which usually span all the data sets.

        Whole grids are often affordable on only some, so they give the block with the most results.
        """
        scores = self.scores(reading, study=study)
        if not (self.needs_whole_grids and scores):
            return self.block(scores, datasets_in(scores))
        blocks = [self.block(scores, list(row)) for row in scores.values()]
        return max(blocks, key=lambda block: (len(block.by_source) - 1) * block.n_sources)

    def pairs(self, method: str, reading: str) -> dict[str, Block]:
        """By rival, the method and that rival on the data sets where both are ranked."""
        scores = self.scores(reading)
        own, pairs = scores.get(method, {}), {}
        for rival, theirs in scores.items():
            shared = [dataset for dataset in own if dataset in theirs]
            if shared and rival != method:
                pairs[rival] = self.block({method: own, rival: theirs}, shared)
        return pairs


def scores_of(
    outcomes: dict[tuple[str, str], Outcome], reading: str, metric: str = "acc"
) -> Scores:
    scores: Scores = {}
    for (method, dataset), outcome in outcomes.items():
        score = outcome.score_or_failure(reading, metric)
        if score is not None:
            scores.setdefault(method, {})[dataset] = score
    return scores


def was_tuned_on_its_data(job: Job) -> bool:
    tuned_on = _sources_file()["tuned_on"].get(job.method.built_in, [])
    return _catalogue_source(job) in {_source_of(name) for name in tuned_on}


def _catalogue_source(job: Job) -> str | None:
    """None for a user's own file, which may have the name of a data set in the catalogue."""
    if not job.dataset.get("credit"):
        return None
    return _source_of(job.dataset_name.removesuffix("_rebuilt"))


def _source_of(name: str) -> str:
    shared = _sources_file()["shared_samples"].items()
    return next((source for source, names in shared if name in names), name)


@cache
def _sources_file() -> Config:
    return read_yaml(CONF_DIR / "sources.yaml")
