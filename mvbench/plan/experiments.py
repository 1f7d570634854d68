"""An experiment's studies as jobs. docs/reproduction.md describes the keys."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from mvbench.configs import Config, config_files, read_config
from mvbench.data.locating import as_list
from mvbench.errors import InputError
from mvbench.plan.jobs import Job
from mvbench.plan.methods import DESCRIPTION_KEYS, Grid, Method
from mvbench.plan.planner import PROTOCOLS, make_job
from mvbench.plan.settings import Settings, check_keys

_STUDY_SETTINGS = (
    *("protocol", "seeds", "repeats", "scale", "kmeans"),
    *("seed", "shuffle", "n_clusters", "missing", "missing_rates", "mask"),
)
_RULE_KEYS = ("above_samples", "above_features", "cells", "grid", "repeats")
HasData = Callable[[Job], bool]
Typed = TypeVar("Typed")


@dataclass(frozen=True)
class Narrowing:
    """What the command line picks of an experiment. An empty list picks all."""

    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    studies: Sequence[str] = ()
    full: bool = False


@dataclass(frozen=True)
class Study:
    name: str
    title: str | None = None  # of its row in an ablation
    methods: list[str] | None = None
    datasets: list[str] | None = None
    overrides: dict[str, Config] = field(default_factory=dict)
    settings: Config = field(default_factory=dict)
    seed_offsets: list[int] | None = None
    other_order: bool = False
    max_samples: float = math.inf
    max_clusters: float = math.inf
    rebuilt: bool = True

    def takes(self, dataset: Config) -> bool:
        has_few_classes = (dataset.get("n_classes") or 0) <= self.max_clusters
        return has_few_classes and (dataset.get("n_samples") or math.inf) <= self.max_samples


@dataclass(frozen=True)
class Experiment:
    name: str
    methods: list[str]
    datasets: list[str]
    studies: list[Study]
    title: str | None = None
    published: str | None = None  # the config of the paper that it reproduces
    reading: str = "best_mean"
    groups: dict[str, list[str]] = field(default_factory=dict)
    overrides: dict[str, Config] = field(default_factory=dict)
    short: dict[str, list[Config]] = field(default_factory=dict)
    fewer_seeds: list[Config] | None = None

    @classmethod
    def from_config(cls, config: Config, user_dirs: Sequence[Path] = ()) -> "Experiment":
        experiment = _typed(cls, config, "experiment")
        studies = [_typed(Study, study, "study") for study in config["studies"]]
        known_methods = config_files("method", user_dirs)
        check_keys("method", experiment.overrides, known_methods)
        for study in studies:
            check_keys("study setting", study.settings, _STUDY_SETTINGS)
            check_keys("method", study.overrides, known_methods)
        for rules in experiment.short.values():
            for rule in rules:
                check_keys("key of a short rule", rule, _RULE_KEYS)
        return replace(experiment, name=str(experiment.name), studies=studies)

    @property
    def all_methods(self) -> set[str]:
        return {*self.methods, *(name for study in self.studies for name in study.methods or ())}

    def jobs(
        self,
        settings: Settings,
        narrowing: Narrowing,
        user_dirs: Sequence[Path] = (),
        has_data: HasData = lambda job: True,
    ) -> list[Job]:
        check_keys("study", narrowing.studies, {study.name for study in self.studies})
        settings = settings.changed({"protocol": settings.protocol or "fair"})
        jobs: dict[str, Job] = {}
        for study in self.studies:
            if not narrowing.studies or study.name in narrowing.studies:
                for job in self._jobs_of(study, settings, narrowing, user_dirs, has_data):
                    jobs.setdefault(repr(job), job)
        return list(jobs.values())

    def _jobs_of(
        self,
        study: Study,
        settings: Settings,
        narrowing: Narrowing,
        user_dirs: Sequence[Path],
        has_data: HasData,
    ) -> Iterator[Job]:
        settings = settings.changed(study.settings)
        settings = settings.changed({"shuffle": settings.shuffle ^ study.other_order})
        read = cache(lambda group, name: read_config(group, name, user_dirs))
        methods = {}
        for name in _members(self.methods, study.methods, narrowing.methods):
            overrides = self.overrides.get(name, {}) | study.overrides.get(name, {})
            methods[name] = Method.from_config(read("method", name), overrides, user_dirs)
        datasets = _members(self.datasets, study.datasets, narrowing.datasets)
        stand_ins = config_files("dataset", user_dirs).keys() - set(datasets)

        def job_on(data_name: str, name: str) -> Job | None:
            # A method that the user brings keeps its whole grid.
            is_cut = not narrowing.full and name in self.all_methods
            dataset = read("dataset", data_name)
            return self._job(study, settings, dataset, name, methods[name], is_cut)

        for data_name, name in product(datasets, methods):
            job, rebuilt = job_on(data_name, name), f"{data_name}_rebuilt"
            if job is None:
                continue
            can_stand_in = study.rebuilt and rebuilt in stand_ins and not methods[name].is_imported
            if can_stand_in and not has_data(job):
                stand_in = job_on(rebuilt, name)
                if stand_in and has_data(stand_in):
                    job = replace(stand_in, stands_for=job.dataset_name)
            yield job

    def _job(
        self,
        study: Study,
        settings: Settings,
        dataset: Config,
        label: str,
        method: Method,
        is_cut: bool,
    ) -> Job | None:
        """None if the study or a short rule leaves out data of this size."""
        if not study.takes(dataset):
            return None
        varied = [key for key in study.overrides.get(label, {}) if key not in DESCRIPTION_KEYS]
        job = make_job(
            settings,
            dataset,
            method,
            experiment=self.name,
            study=study.name,
            varied=tuple(varied),
            variant=study.title,
            label=label,
            may_run_out_of_memory=self.published not in (None, method.name),
        )
        if study.seed_offsets is not None:
            seeds = tuple(settings.seed + offset for offset in study.seed_offsets)
            job = replace(job, seeds=seeds, seed_limits=())
        elif self.fewer_seeds is not None and not (settings.seeds or method.is_imported):
            seeds = tuple(range(settings.seed, settings.seed + PROTOCOLS["fair"].seeds))
            limits = tuple((rule["above_samples"], rule["seeds"]) for rule in self.fewer_seeds)
            job = replace(job, seeds=seeds, seed_limits=limits)
        return _shortened(job, self.short) if is_cut else job


def _typed(kind: type[Typed], config: Config, noun: str) -> Typed:
    known: Any = fields(kind)  # type: ignore[arg-type]
    check_keys(f"{noun} key", config, [one.name for one in known])
    for one in known:
        is_required = one.default is MISSING and one.default_factory is MISSING
        if is_required and one.name not in config:
            raise InputError(f"Each {noun}'s config needs the key '{one.name}'.")
    return kind(**config)


def _members(
    of_experiment: list[str], of_study: list[str] | None, chosen: Sequence[str]
) -> list[str]:
    """The user's list narrows a study that has its own, and replaces the experiment's otherwise."""
    if of_study is None:
        return list(map(str, chosen or of_experiment))
    return [str(name) for name in of_study if not chosen or name in chosen]


def _shortened(job: Job, short: dict[str, list[Config]]) -> Job | None:
    """Applies the rules under the method's name, or else its cost. None if they leave no cell."""
    method = job.method
    n_samples = job.dataset.get("n_samples") or math.inf
    n_features = sum(job.dataset.get("view_dims") or [math.inf])
    cuts: Config = {}
    for rule in short.get(method.name if method.name in short else method.cost, []):
        if n_samples > rule.get("above_samples", 0) and n_features > rule.get("above_features", 0):
            cuts |= rule
    if cuts.get("cells") == 0:
        return None
    grid = method.grid | {key: as_list(v) for key, v in cuts.get("grid", {}).items()}
    # Every method keeps the scalings that all methods try.
    own = {key: values for key, values in grid.items() if key != method.scale_parameter}
    method = replace(method, grid=grid | _thinned(own, cuts.get("cells", math.inf)))
    cut = replace(job, method=method, repeats=min(job.repeats, cuts.get("repeats", job.repeats)))
    return replace(cut, shortened=job.shortened or cut != job)


def _thinned(grid: Grid, n_settings: float) -> Grid:
    """Shortens the longest lists until few enough settings are left, with evenly spaced values."""
    kept = {key: len(values) for key, values in grid.items()}
    while math.prod(kept.values()) > n_settings:
        kept[max(kept, key=kept.__getitem__)] -= 1
    return {
        key: [values[(2 * i + 1) * len(values) // (2 * kept[key])] for i in range(kept[key])]
        for key, values in grid.items()
    }
