"""What is stored of a cell, a data set and a job. docs/architecture.md describes the files."""

import math
from array import array
from collections.abc import Iterator, Mapping, MutableSequence, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cache

import numpy as np

from mvbench.configs import Config
from mvbench.plan.facts import DataFacts
from mvbench.plan.jobs import Cell, Job

OK, FAILED, TIMEOUT, OUT_OF_MEMORY = "ok", "failed", "timeout", "out_of_memory"
UNFINISHED = "unfinished"  # its run was stopped between two fits, or is still going on
Arrays = dict[str, np.ndarray]
PerRepeat = MutableSequence[float]
PER_REPEAT = ("fit_seconds", "kmeans_seconds", "inertia", "n_clusters_found")


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


class Scores(Mapping[str, Sequence[float]]):
    """Each metric's value in each repeat, in one block of memory that can be given back whole."""

    __slots__ = ("_places", "_values")

    def __init__(self, scores: Mapping[str, Sequence[float]]) -> None:
        joined: list[float] = []
        for values in scores.values():
            joined += values
        self._values = array("d", joined)
        self._places = _places(tuple(scores), len(self._values))

    def __getitem__(self, metric: str) -> Sequence[float]:
        return self._values[self._places[metric]]

    def __contains__(self, metric: object) -> bool:
        return metric in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@cache
def _places(metrics: tuple[str, ...], n_values: int) -> dict[str, slice]:
    step = n_values // max(len(metrics), 1)
    return {name: slice(i * step, (i + 1) * step) for i, name in enumerate(metrics)}


@dataclass(frozen=True)
class Thin:
    """What a shipped record has in place of its other repeats' metrics, its tables and its file."""

    means: dict[str, float]  # by metric, over the repeats
    deviations: dict[str, float]
    defects: dict[int, list[str]]  # by picked repeat
    arrays: Arrays  # only what the plots show


@dataclass(slots=True)
class Record:
    """How a cell ended, with the repeats that did finish. `Store.arrays` reads its arrays."""

    cell: Cell
    status: str = OK
    error: str | None = None
    limit: float | None = None  # the time or memory limit that was exceeded
    traceback_file: str | None = None

    # These save computing the built-in metrics. Any other comes from the contingency tables.
    scores: Mapping[str, Sequence[float]] = field(default_factory=dict)
    n_clusters_found: PerRepeat = field(default_factory=list)  # NaN where it is not known
    inertia: PerRepeat = field(default_factory=list)  # empty without a final k-means
    label_free_repeat: int = 0
    wcss: float = math.nan  # of that repeat, on the view-balanced concatenation
    flags: list[str] = field(default_factory=list)  # what the method says of that repeat's fit
    unused: list[str] = field(default_factory=list)  # the parameters that had no effect
    missing: str | None = None  # the setting for samples that lack views
    filled: bool = False  # whether this method got means in place of missing values

    # What the cell would cost alone.
    fit_seconds: PerRepeat = field(default_factory=list)
    kmeans_seconds: PerRepeat = field(default_factory=list)
    stage_seconds: dict[str, float] = field(default_factory=dict)
    peak_mb: float = math.nan
    interpreter_mb: float = math.nan  # the part of the peak that is Python and its libraries
    device_mb: float | None = None  # the peak on the GPU, if it ran on one
    hardware: str = ""
    libraries: dict[str, str] = field(default_factory=dict)

    # The files whose digest the version ends in, and the digests of others that the method loaded.
    sources: list[str] = field(default_factory=list)
    modules: dict[str, str] = field(default_factory=dict)
    results_dir: str | None = None  # where the folder was, to find those files if it has moved
    finished_at: str = ""
    # Results of outside code with one lineage come from one run, or from runs whose replay of it
    # gave the same answer. They stand or fall together.
    lineage: str = ""

    # These two are not stored. See store/format_1.py.
    job: Job | None = field(default=None, compare=False)
    has_tables: bool = True  # whether every repeat's contingency table was kept
    # Only a shipped record has this. See store/shipped.py.
    thin: Thin | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        # Lists of floats would take four times the memory.
        self.scores = Scores(self.scores)
        for name in PER_REPEAT:
            setattr(self, name, array("d", getattr(self, name)))

    @property
    def ok(self) -> bool:
        return self.status == OK

    @property
    def id(self) -> str:
        """Tells it from earlier and later records of the same cell."""
        return f"{self.cell.key} {self.finished_at}"

    @property
    def n_repeats(self) -> int:
        """How many have finished."""
        return len(self.n_clusters_found)

    @property
    def label_free_rank(self) -> tuple[float, float]:
        """Least is best. More clusters are always tighter, so the number asked for comes first."""
        return abs(self.cell.miscount(self.n_clusters_found[self.label_free_repeat])), self.wcss


@dataclass
class DataRecord:
    """Lets a rerun or a report name a data set's cells without loading it."""

    facts: DataFacts
    config: Config  # with an absolute path, if it has one
    data_dir: str | None = None
    files: str | None = None  # a stamp of the data's files when they were read
    readers: str | None = None  # a digest of the code that read them
    results_dir: str | None = None


@dataclass
class JobRecord:
    """Says that a job was run, so that its cells can be found without its config."""

    job: Job
    dataset_key: str
    run_at: str
