"""A job is one method's grid on one data set. A cell is one setting of the grid, with one seed."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from mvbench.configs import Config
from mvbench.data.dataset import Dataset
from mvbench.data.locating import dataset_name
from mvbench.numerics.devices import CPU
from mvbench.plan.facts import DataFacts, loading_keys
from mvbench.plan.keys import digest, has_whole_float
from mvbench.plan.methods import IMPORTED, Method
from mvbench.rules import AUTO

MAIN, ROBUSTNESS = "main", "robustness"
# How the data is made worse on purpose, and by how much. The first is NOISE, a kind of mask such as
# "samples", or GIVEN with the digest of an author's masks. At level 0 the data stays as it is.
NOISE, GIVEN = "noise", "given"
Corruption = tuple[str, float]


@dataclass(frozen=True)
class Cell:
    """Everything that a result depends on."""

    dataset: str
    data: str
    method: str
    target: str
    version: int | str
    parameters: dict[str, Any]
    n_clusters: Any  # a number, or "auto" if the method chooses it
    repeats: int
    seed: int
    shuffle: bool
    # A new field needs a default, which keeps it out of the keys of stored cells.
    ids: str | None = None  # a digest of the data's ids, if the result is matched to them
    corruption: Corruption | None = None
    device: str = CPU
    floats: tuple[str, ...] = ()  # the parameters in which it matters that 1.0 is not 1

    @property
    def stated(self) -> dict[str, Any]:
        """The fields that are not at their default."""
        values = vars(self)
        return {name: values[name] for name, default in _DEFAULTS if values[name] != default}

    @property
    def level(self) -> float:
        """The rate of missing views or the level of noise, which is 0 on the unchanged data."""
        return self.corruption[1] if self.corruption else 0

    @property
    def is_masked(self) -> bool:
        return self.corruption is not None and self.corruption[0] != NOISE

    @property
    def draw(self) -> tuple[float, int]:
        """Cells with the same level and seed see the very same data, and compete for one pick."""
        return self.level, self.seed

    def miscount(self, found: float) -> float:
        """How far a number of clusters is from the one that was asked for."""
        return 0 if self.n_clusters == AUTO else found - self.n_clusters

    @cached_property
    def key(self) -> str:
        return digest(self.stated)


_DEFAULTS = [(f.name, f.default) for f in fields(Cell)]


def is_matched_by_id(target: str, parameters: dict[str, Any]) -> bool:
    """Whether the cell imports a table, whose rows may name the samples."""
    return target == IMPORTED and not parameters["path"].lower().endswith(".mat")


@dataclass(frozen=True)
class Job:
    """The fields that take no part in comparisons are not stored either."""

    dataset: Config
    method: Method
    n_clusters: int | str | None
    repeats: int
    seeds: tuple[int, ...]
    shuffle: bool
    # Pairs of a number of samples and the most seeds that are run on larger data.
    seed_limits: tuple[tuple[int, int], ...] = ()
    corruptions: tuple[Corruption, ...] = ()  # its grid is run with each, if it has any
    experiment: str | None = None
    study: str = MAIN
    varied: tuple[str, ...] = ()  # the parameters that the study sets
    shortened: bool = False  # whether it has less than the method's usual grid or repeats
    label: str | None = None  # what the user calls the method in this comparison
    device: str = CPU
    is_fair: bool = False  # under the fair protocol, the best mean picks one setting for all seeds

    # What the user calls this row of an ablation.
    variant: str | None = field(default=None, compare=False, repr=False)
    data: Dataset | None = field(default=None, compare=False, repr=False)  # if given in memory
    # By rate, the file or array with an author's masks.
    mask_sources: dict[float, Any] = field(default_factory=dict, compare=False, repr=False)
    # The data set whose place these rebuilt features take in an experiment.
    stands_for: str | None = field(default=None, compare=False, repr=False)
    # Whether running out of memory is a result like any other, as for a paper's baselines.
    may_run_out_of_memory: bool = field(default=False, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.label or self.method.name} on {self.dataset_name}"

    @cached_property
    def dataset_name(self) -> str:
        return dataset_name(self.dataset)

    @property
    def column(self) -> str:
        """The name under which a comparison lists the job's data."""
        return self.stands_for or self.dataset_name

    @property
    def dataset_title(self) -> str:
        return str(self.dataset.get("title") or self.dataset_name)

    @cached_property
    def dataset_key(self) -> str:
        """Stands for how the data is found and read, not for its content."""
        return digest(loading_keys(self.dataset))

    @property
    def fills_missing(self) -> bool:
        """Whether a method that needs complete views gets means in place of missing values."""
        return self.dataset.get("missing") == "mean"

    def may_fill(self, cell: Cell) -> bool:
        """Views that the cell itself has removed are filled in without being asked for."""
        return self.fills_missing or cell.is_masked

    @property
    def loading_config(self) -> Config:
        """The data is loaded with its gaps, since they are filled only for some methods."""
        return self.dataset | {"missing": None} if self.fills_missing else self.dataset

    def seeds_for(self, n_samples: float) -> tuple[int, ...]:
        limits = [most for above, most in self.seed_limits if n_samples > above]
        return self.seeds[: min(limits, default=None)]

    def cells(self, data: DataFacts) -> list[Cell]:
        """The job's cells in running order; none if its method is unavailable."""
        method = self.method
        if method.target is None:
            return []
        points = method.points(len(data.view_dims))
        corruptions = [(kind, level) if level else None for kind, level in self.corruptions]
        return [
            Cell(
                dataset=data.name,
                data=data.content,
                method=method.name,
                target=method.target,
                version=method.version,
                parameters=point,
                n_clusters=self.n_clusters or data.n_classes or AUTO,
                repeats=self.repeats,
                seed=seed,
                shuffle=self.shuffle,
                ids=data.ids if is_matched_by_id(method.target, point) else None,
                corruption=corruption,
                device=self.device,
                floats=_whole_floats(point) if method.keeps_floats else (),
            )
            for corruption in corruptions or [None]
            for seed in self.seeds_for(data.n_samples)
            for point in points
        ]


def _whole_floats(point: dict[str, Any]) -> tuple[str, ...]:
    return tuple(sorted(name for name, value in point.items() if has_whole_float(value)))
