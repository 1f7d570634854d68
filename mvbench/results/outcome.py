"""What the store holds for one job, and the numbers that follow from it."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from statistics import fmean
from typing import Any, TypeVar, cast

import numpy as np

from mvbench.plan.facts import DataFacts
from mvbench.plan.jobs import Cell, Job
from mvbench.results.readings import READINGS, Pick, best_for_all_seeds, pick
from mvbench.results.scores import Scorer
from mvbench.results.seeds import FAILURE, Estimate
from mvbench.results.staleness import Staleness
from mvbench.results.status import Defect, Status
from mvbench.store.records import Arrays, Record

Function = TypeVar("Function", bound=Callable[..., Any])


def _remembered(method: Function) -> Function:
    """A report asks each outcome for the same numbers in table after table."""

    @wraps(method)
    def remembering(self: "Outcome", *args: Hashable, **keywords: Hashable) -> Any:
        key = method.__name__, *args, *keywords.items()
        if key not in self._answers:
            self._answers[key] = method(self, *args, **keywords)
        return self._answers[key]

    return cast(Function, remembering)


@dataclass
class Outcome:
    scorer: Scorer
    job: Job
    data_key: str
    facts: DataFacts | None
    cells: list[Cell]
    records: list[Record]  # finished or failed, in the cells' order
    status_if_empty: Status = Status.NOT_RUN
    left_out: list[Record] = field(default_factory=list)  # by `without_flagged`
    shipped_samples: Arrays | None = None  # of shipped results, in place of the store's
    _answers: dict[Hashable, Any] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @classmethod
    def empty(cls, scorer: Scorer, job: Job, why: Status, data_key: str | None = None) -> "Outcome":
        status = Status.UNAVAILABLE if job.method.unavailable else why
        return cls(scorer, job, data_key or job.dataset_key, None, [], [], status)

    @classmethod
    def read(
        cls, scorer: Scorer, staleness: Staleness, job: Job, data_key: str | None = None
    ) -> "Outcome":
        """Only the records that are current."""
        store, data_key = scorer.store, data_key or job.dataset_key
        data = staleness.data_records.get(data_key)
        if data is None or job.method.unavailable:
            failed = store.read_data_failure(data_key)
            return cls.empty(scorer, job, Status.NO_DATA if failed else Status.NOT_RUN, data_key)
        if staleness.is_replaced(data_key):
            return cls.empty(scorer, job, Status.STALE, data_key)
        cells = job.cells(data.facts)
        is_current = bool if job.method.frozen else staleness.modules_are_unchanged
        found = (store.read(cell.key, wanted=is_current) for cell in cells)
        return cls(scorer, job, data_key, data.facts, cells, list(filter(None, found)))

    def joined(self, others: Sequence["Outcome"]) -> "Outcome":
        """With the cells of jobs that differ only in their seeds."""
        if not others:
            return self
        parts = self, *others
        cells = {cell.key: cell for part in parts for cell in part.cells}
        records = {record.cell.key: record for part in parts for record in part.records}
        seeds = tuple(sorted({seed for part in parts for seed in part.job.seeds}))
        job = replace(self.job, seeds=seeds, is_fair=any(part.job.is_fair for part in parts))
        ordered = sorted(cells.values(), key=lambda cell: cell.draw)
        kept = [records[cell.key] for cell in ordered if cell.key in records]
        return replace(self, job=job, cells=ordered, records=kept)

    def keeping(self, keep: Callable[[Cell], bool]) -> "Outcome":
        cells = list(filter(keep, self.cells))
        keys = {cell.key for cell in cells}
        records = [record for record in self.records if record.cell.key in keys]
        left_out = [record for record in self.left_out if keep(record.cell)]
        return replace(self, cells=cells, records=records, left_out=left_out)

    def of_seed(self, seed: int) -> "Outcome":
        return self.keeping(lambda cell: cell.seed == seed)

    def by_level(self) -> dict[float, "Outcome"]:
        """Its part at each missing rate or level of noise."""
        levels = sorted({cell.level for cell in self.cells})
        return {level: self.at_level(level) for level in levels}

    def at_level(self, level: float) -> "Outcome":
        return self.keeping(lambda cell: cell.level == level)

    def where(self, values: dict[str, Any]) -> "Outcome":
        """The part of the grid with these parameter values, where they have an effect."""
        unused = self.job.method.unused

        def has_values(cell: Cell) -> bool:
            own = cell.parameters
            for name, value in values.items():
                if own.get(name, value) != value and name not in unused(own):
                    return False
            return True

        return self.keeping(has_values)

    def without_flagged(self) -> "Outcome":
        """Without the cells of which the method itself has said that something is wrong."""
        flagged = [record for record in self.finished if record.flags]
        if not flagged:
            return self
        keys = {record.cell.key for record in flagged}
        return replace(self.keeping(lambda cell: cell.key not in keys), left_out=flagged)

    @cached_property
    def finished(self) -> list[Record]:
        return [record for record in self.records if record.ok]

    @cached_property
    def seeds(self) -> list[int]:
        """Those that were asked for."""
        cells = [*self.cells, *(record.cell for record in self.left_out)]
        return sorted({cell.seed for cell in cells})

    @cached_property
    def status(self) -> Status:
        """OK if every seed has a finished cell at every rate, and otherwise why one has none."""
        if not self.seeds:
            return self.status_if_empty
        lacking = self._lacking_draws
        if not lacking:
            return Status.OK
        if any(record.cell.draw in lacking for record in self.left_out):
            return Status.ALL_FLAGGED
        ends = [Status(record.status) for record in self.records if record.cell.draw in lacking]
        failures = [status for status in ends if status.is_failure]
        if failures:
            return failures[0]
        return Status.UNFINISHED if self.records else Status.NOT_RUN

    @property
    def is_shipped(self) -> bool:
        return self.shipped_samples is not None

    @property
    def has_labels(self) -> bool:
        return bool(self.facts and self.facts.n_classes)

    @property
    def is_scored(self) -> bool:
        """A mean over only the seeds that finished would flatter a method, so it takes all."""
        return self.has_labels and self.status == Status.OK

    @property
    def is_complete(self) -> bool:
        return 0 < len(self.finished) == len(self.cells)

    @property
    def is_whole(self) -> bool:
        """Whether the method's usual grid was run, with all its repeats."""
        return self.is_complete and not self.job.shortened

    @cached_property
    def by_draw(self) -> dict[tuple[float, int], list[Record]]:
        """The finished cells, by rate and seed."""
        by_draw: dict[tuple[float, int], list[Record]] = {}
        for record in self.finished:
            by_draw.setdefault(record.cell.draw, []).append(record)
        return by_draw

    @cached_property
    def _lacking_draws(self) -> set[tuple[float, int]]:
        cells = [*self.cells, *(record.cell for record in self.left_out)]
        return {cell.draw for cell in cells} - self.by_draw.keys()

    @property
    def finished_seeds(self) -> list[int]:
        lacking = {seed for _, seed in self._lacking_draws}
        return [seed for seed in self.seeds if seed not in lacking]

    @cached_property
    def swept(self) -> dict[str, list[Any]]:
        """The parameters that vary, with their values."""
        values: dict[str, list[Any]] = {}
        for cell in self.cells:
            for name, value in self.job.method.used(cell.parameters).items():
                if value not in values.setdefault(name, []):
                    values[name].append(value)
        return {name: found for name, found in values.items() if len(found) > 1}

    def swept_values(self, cell: Cell) -> dict[str, Any]:
        used = self.job.method.used(cell.parameters)
        return {name: used[name] for name in self.swept if name in used}

    @property
    def readings(self) -> tuple[str, ...]:
        """Those that it can be read in."""
        return READINGS if self.has_labels else ("label_free",)

    @_remembered
    def picks(self, reading: str) -> list[Pick]:
        """One for each rate and seed. Without labels, every reading is the label-free one."""
        reading = reading if self.has_labels else "label_free"
        candidates = dict(self.by_draw)
        if reading == "best_mean" and self.job.is_fair:
            # If no setting has finished with every seed, each seed is left with its own.
            for level in {level for level, _ in candidates}:
                at_level = [record for record in self.finished if record.cell.level == level]
                for record in best_for_all_seeds(at_level, len(self.seeds)):
                    candidates[record.cell.draw] = [record]
        return [pick(records, reading) for records in candidates.values()]

    def shown(self, reading: str) -> Record:
        """The cell that plots show, which is the first seed's pick."""
        return self.picks(reading)[0].record

    def array(self, reading: str, name: str) -> np.ndarray | None:
        """An array of the cell that plots show."""
        if not self.finished:
            return None
        return self.scorer.store.arrays(self.shown(reading), name).get(name)

    def sample_arrays(self) -> dict[str, np.ndarray]:
        """The true labels, class names and ids that the data had when it was run."""
        if self.shipped_samples is not None:
            return self.shipped_samples
        return self.scorer.store.data_arrays(self.data_key, self.facts) if self.facts else {}

    @_remembered
    def score(self, reading: str, metric: str = "acc") -> Estimate | None:
        """None without labels or a seed's result, or if the store lacks what the metric needs."""
        if not self.is_scored:
            return None
        picks = self.picks(reading)
        by_seed = self._mean_by_seed([self.scorer.score(chosen, metric) for chosen in picks])
        if any(map(math.isnan, by_seed)):
            return None
        record, repeat = picks[0]
        is_mean = repeat is None and record.n_repeats > 1
        return Estimate(by_seed, self.scorer.deviation(record, metric) if is_mean else None)

    def score_or_failure(self, reading: str, metric: str = "acc") -> Estimate | None:
        """For comparisons, in which a failure is a loss. None if the method was not tried."""
        if self.has_labels and self.status.is_failure:
            return FAILURE
        return self.score(reading, metric)

    def measure(self, reading: str, take: Callable[[Record], Any]) -> Estimate | None:
        """A cost of the picked cells. Imported results have none."""
        if self.status != Status.OK or not self.finished[0].fit_seconds:
            return None
        return Estimate(self._mean_by_seed([take(chosen.record) for chosen in self.picks(reading)]))

    def _mean_by_seed(self, by_draw: list[float]) -> tuple[float, ...]:
        """Over the missing rates, which are thereby no separate data sets in any test."""
        values: dict[int, list[float]] = {}
        for (_, seed), value in zip(self.by_draw, by_draw, strict=True):
            values.setdefault(seed, []).append(value)
        return tuple(fmean(own) for own in values.values())

    @_remembered
    def seconds(self, reading: str) -> Estimate | None:
        """The time of one fit and one final k-means."""
        return self.measure(reading, lambda r: np.mean(r.fit_seconds) + np.mean(r.kmeans_seconds))

    def hardware(self, reading: str) -> str | None:
        """Times are ranked together only where this is the same."""
        if not self.seconds(reading):
            return None
        hardware = self.shown(reading).hardware
        # Two machines can have one name, and a user's is never the one that we used.
        return f"the reference machine ({hardware})" if self.is_shipped else hardware

    @_remembered
    def clusters_found(self, reading: str) -> list[int]:
        """The distinct numbers of clusters in the picked repeats."""
        found: list[float] = []
        for record, repeat in self.picks(reading):
            counts = record.n_clusters_found
            found += counts if repeat is None else [counts[repeat]]
        return sorted({int(count) for count in found if not math.isnan(count)})

    def flags(self, reading: str) -> list[str]:
        """What the method itself says of the picked cells."""
        flags = [flag for record, _ in self.picks(reading) for flag in record.flags]
        return list(dict.fromkeys(flags))

    @_remembered
    def defects(self, reading: str, with_chance: bool = True) -> list[Defect]:
        miscounts = [self.cells[0].miscount(found) for found in self.clusters_found(reading)]
        # Of a mean, the median repeat is examined.
        runs = [
            (record, _median_repeat(record) if repeat is None else repeat)
            for record, repeat in self.picks(reading)
        ]
        defects = []
        if any(extra > 0 for extra in miscounts):
            defects.append(Defect.MORE_CLUSTERS)
        if any(extra < 0 for extra in miscounts):
            defects.append(Defect.FEWER_CLUSTERS)
        found = {defect for run in runs for defect in self.scorer.defects(*run, with_chance)}
        return defects + [defect for defect in Defect if defect in found]


def _median_repeat(record: Record) -> int:
    return int(np.argsort(record.scores["acc"], kind="stable")[len(record.scores["acc"]) // 2])
