"""The one description of a method, whether it was given by name, as a YAML file or as an object."""

import re
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from mvbench.configs import CONF_DIR, Config, config_files, read_config, read_yaml
from mvbench.errors import InputError
from mvbench.plan.keys import digest, exact_text, sources_digest
from mvbench.program import Command
from mvbench.rules import check, one_of

if TYPE_CHECKING:
    from mvbench.plan.copies import Copy

# A class may declare these as attributes instead.
ABILITIES = ("takes_missing", "chooses_n_clusters")
# The keys of a config, or of a grid in `compare`, that are fields of Method.
STATED_KEYS = ("title", "version", "cost", "note", "frozen", *ABILITIES)
# Every other key of a method's config is a parameter.
DESCRIPTION_KEYS = frozenset({"name", "_target_", "unavailable", *STATED_KEYS})
# The power of the number of samples that a method's time grows with.
COST_POWERS = {"linear": 1, "quadratic": 2, "cubic": 3, "deep": 1}
# A method of this cost trains a network, and is fitted once for each seed and setting.
DEEP = "deep"
# A parameter with this value takes each view's number in turn.
EACH_VIEW = "each_view"
# The target of a config that has a path and no estimator.
IMPORTED = "imported"
# The target of a config that has a command and no estimator.
PROGRAM = "program"
IMPORTED_SUFFIXES = (".mat", ".csv", ".tsv", ".txt")
DEFAULT_METHOD = "auto"
CONTROLS = ("view_kmeans", "concat_kmeans", "concat_spectral")
# We lack their authors' code, so they are not the published methods and are never ranked.
RECONSTRUCTIONS = ("fmcnof", "orth_ntf")
_LIBRARY_FOLDERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
Grid = dict[str, list[Any]]


@dataclass(frozen=True)
class Method:
    """The fields that take no part in comparisons are not stored either."""

    name: str
    title: str
    target: str | None  # what makes the estimator, as module.Class
    grid: Grid
    version: int | str = 1  # the stated one, and after a plus the digests of code from outside
    cost: str = "linear"
    note: str | None = None
    unavailable: str | None = None  # why it cannot be run
    sources: tuple[str, ...] = ()  # the files whose digest the version ends in
    frozen: bool = False  # whether its stored results stand unchecked
    # None leaves these two to the estimator.
    takes_missing: bool | None = None
    chooses_n_clusters: bool | None = None
    # Whether 1 and 1.0 are different values, as they are to some of scikit-learn's parameters.
    keeps_floats: bool = False

    # The user's object, and the values that the entries of its grid stand for.
    supplied: "Copy | None" = field(default=None, compare=False, repr=False)
    # What it searches when nothing is overridden, and the parameters that the user has set.
    usual_grid: Grid = field(default_factory=dict, compare=False, repr=False)
    fixed: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    def __post_init__(self) -> None:
        check(f"{self.name}'s cost", self.cost, one_of(COST_POWERS))
        check(f"{self.name}'s frozen", self.frozen, one_of((True, False)))
        for ability in ABILITIES:
            check(f"{self.name}'s {ability}", getattr(self, ability), one_of((True, False, None)))
        for key, values in self.grid.items():
            if not values:
                raise InputError(f"{self.name}'s {key} is an empty list, which leaves no setting.")
            if key in ("n_clusters", "random_state"):
                raise InputError(
                    f"{key} cannot be in {self.name}'s grid. The settings n_clusters, seed and "
                    "seeds apply to every method."
                )

    @classmethod
    def from_config(
        cls, config: Config, overrides: Config | None = None, user_dirs: Sequence[Path] = ()
    ) -> "Method":
        given = config | (overrides or {})
        target = given.get("_target_")
        if not target and ("command" in given or "path" in given):
            target = PROGRAM if "command" in given else IMPORTED
        if not given.get("name") or not (target or given.get("unavailable")):
            raise InputError("A method's config needs a name, and a _target_, a command or a path.")
        name, grid, usual_grid = str(given["name"]), grid_of(given), _usual_grid(config, user_dirs)
        stated = {key: given[key] for key in (*STATED_KEYS, "unavailable") if key in given}
        stated["title"] = str(given.get("title") or name)
        changed = {key for key, values in grid.items() if values != usual_grid.get(key)}
        method = cls(
            name,
            target=target and str(target),
            grid=grid,
            usual_grid=usual_grid,
            fixed=frozenset({*changed, *(overrides or {})}),
            **stated,
        )
        if method.unavailable:
            return method
        if method.is_imported:
            return _with_imported_paths(method)
        if method.is_program:
            return _with_scripts(method)
        if method.built_in:
            return method.following_built_in()
        return replace(method, keeps_floats=True).with_sources(module_sources(name, str(target)))

    @cached_property
    def built_in(self) -> str | None:
        """The name of the built-in config whose estimator this method runs, if there is one."""
        return built_in_name(self.target)

    @property
    def is_reconstruction(self) -> bool:
        return self.built_in in RECONSTRUCTIONS

    @property
    def is_imported(self) -> bool:
        """Whether its results were computed elsewhere, and are only read from files."""
        return self.target == IMPORTED

    @property
    def is_program(self) -> bool:
        return self.target == PROGRAM

    @property
    def is_outside(self) -> bool:
        """Whether it runs code that is not mvbench's, whose answers may change unannounced."""
        return not (self.built_in or self.is_imported or self.unavailable)

    @property
    def is_own_code(self) -> bool:
        """Whether the user wrote it, as opposed to installing it. A notebook has no files."""
        return self.is_outside and all(is_users_file(source) for source in self.sources)

    @property
    def stated_version(self) -> str:
        return str(self.version).partition("+")[0]

    def with_sources(self, paths: Sequence[Path]) -> "Method":
        """The method with a version that changes whenever one of these files does."""
        if not paths:
            return self
        sources = tuple(str(path.absolute()) for path in paths)
        return replace(self, sources=sources, version=f"{self.version}+{sources_digest(sources)}")

    def following_built_in(self) -> "Method":
        """Under another name or version, a built-in still goes stale when ours is raised."""
        config = built_in_config(str(self.built_in))
        if (self.name, self.version) == (config["name"], config["version"]):
            return self
        return self.with_sources([config_files("method")[config["name"]]])

    def on(self, dataset: str) -> "Method":
        """The method as it applies to one data set: imported results have a file for each."""
        if not self.is_imported:
            return self
        files = []
        for path in map(Path, self.grid["path"]):
            file = _imported_file(path, dataset)
            if file is None:
                why = f"no file for {dataset} in {path.name}"
                return replace(self, target=None, unavailable=why)
            files.append(file)
        return replace(self, grid=self.grid | {"path": list(map(str, files))}).with_sources(files)

    @property
    def built_in_grid(self) -> Grid:
        return grid_of(built_in_config(self.built_in)) if self.built_in else {}

    @property
    def has_scaling(self) -> bool:
        """Whether the protocol can scale its views. A built-in without `scale` needs none."""
        if self.is_outside:
            return True not in self.grid.get("keep_sparse", [])
        return "scale" in self.built_in_grid

    @property
    def scale_parameter(self) -> str:
        return "scale" if self.built_in else "prescale"

    def unused(self, point: dict[str, Any]) -> list[str]:
        """The parameters that have no effect at this point of the grid."""
        unused = []
        for name, conditions in _unused_parameters().get(self.built_in, {}).items():
            for other, values in conditions.items():
                value = point.get(other)
                is_overridden = value is not None if values == "any" else value in values
                if name in point and is_overridden:
                    unused.append(name)
        return unused

    def used(self, point: dict[str, Any]) -> dict[str, Any]:
        unused = self.unused(point)
        return {name: value for name, value in point.items() if name not in unused}

    def points(self, n_views: int) -> list[dict[str, Any]]:
        """The grid's distinct settings, with the last parameter varying fastest."""
        axes = [range(n_views) if v == [EACH_VIEW] else v for v in self.grid.values()]
        identify = exact_text if self.keeps_floats else digest
        distinct: dict[str, dict[str, Any]] = {}
        for values in product(*axes):
            point = dict(zip(self.grid, values, strict=True))
            distinct.setdefault(identify(self.used(point)), point)
        return list(distinct.values())


def grid_of(config: Config) -> Grid:
    return {
        key: value if isinstance(value, list) else [value]
        for key, value in config.items()
        if key not in DESCRIPTION_KEYS
    }


def _usual_grid(config: Config, user_dirs: Sequence[Path]) -> Grid:
    # Hydra has already applied the command line's overrides, so the file is read again.
    if config.get("name") in config_files("method", user_dirs):
        original = read_config("method", config["name"], user_dirs)
        if original.get("_target_") == config.get("_target_"):
            return grid_of(original)
    return grid_of(config)


def omits_values(grid: Grid, usual: Grid) -> bool:
    """Whether the grid lacks a value that the usual grid searches."""
    searched = {key: v for key, v in usual.items() if len(v) > 1 or v == [EACH_VIEW]}
    return any(value not in grid.get(key, []) for key, v in searched.items() for value in v)


def built_in_name(target: str | None) -> str | None:
    """The built-in config of the estimator that a target names, however it spells the module."""
    parts = re.split(r"[.:]", target or "")
    return _built_in_names().get(f"mvbench.{parts[-1]}") if parts[0] == "mvbench" else None


@cache
def built_in_config(name: str) -> Config:
    """It is shared, and must not be changed."""
    return read_config("method", name)


@cache
def _built_in_names() -> dict[str | None, str]:
    """By target. Reading them all with OmegaConf would be a tenth of a small job's time."""
    files = config_files("method").items()
    return {yaml.safe_load(file.read_bytes()).get("_target_"): name for name, file in files}


@cache
def _unused_parameters() -> dict[Any, Config]:
    return read_yaml(CONF_DIR / "unused_parameters.yaml")


def module_sources(name: str, target: str) -> list[Path]:
    """The file of the target's module, or the folder of its package. Nothing is imported."""
    top = re.split(r"[.:]", target)[0]
    spec = find_spec(top) if top.isidentifier() and top != "__main__" else None
    if spec is None:
        raise InputError(
            f"Cannot find the module '{top}' of {name}'s _target_. Install it, or put it beside "
            "the YAML file or in the working directory."
        )
    if top == "mvbench":
        return []
    if spec.submodule_search_locations:
        return list(map(Path, spec.submodule_search_locations))
    return [Path(str(spec.origin))] if spec.has_location else []


@cache
def is_users_file(file: str) -> bool:
    """Whether a file or folder is neither installed, nor Python's, nor mvbench's."""
    path = Path(file).absolute()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (is_installed or any(map(path.is_relative_to, _LIBRARY_FOLDERS)))


def _with_scripts(method: Method) -> Method:
    """A program may turn out to give an embedding, so it has a final k-means ready."""
    kmeans: Grid = {"kmeans_init": ["k-means++"], "kmeans_n_init": [10]}
    grid = method.grid | {key: kmeans[key] for key in kmeans if key not in method.grid}
    scripts = [path for text in grid["command"] for path in Command(text).scripts()]
    return replace(method, grid=grid, keeps_floats=True).with_sources(scripts)


def _with_imported_paths(method: Method) -> Method:
    if None in method.grid["path"]:
        return replace(method, target=None, unavailable="name the file with method.path=FILE")
    paths = [Path(str(value)).expanduser() for value in method.grid["path"]]
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path} to import.")
    title = paths[0].stem if method.title == IMPORTED else method.title
    grid = method.grid | {"path": list(map(str, paths))}
    # Other files are no shortening of a grid.
    return replace(method, title=f"{title} (imported)", grid=grid, usual_grid={})


def _imported_file(path: Path, dataset: str) -> Path | None:
    """A file stands for itself; in a folder, the one that is named after the data set."""
    if not path.is_dir():
        return path
    found = sorted(
        file
        for file in path.iterdir()
        if file.stem.casefold() == dataset.casefold() and file.suffix.lower() in IMPORTED_SUFFIXES
    )
    if len(found) > 1:
        raise InputError(f"Both {found[0]} and {found[1]} are named after {dataset}. Keep one.")
    return found[0] if found else None
