"""The plan for a call of `compare`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from mvbench.configs import Config, read_config
from mvbench.data.dataset import Dataset
from mvbench.data.locating import dataset_config
from mvbench.errors import InputError
from mvbench.plan.corruptions import robustness_jobs
from mvbench.plan.facts import IN_MEMORY
from mvbench.plan.jobs import Job
from mvbench.plan.methods import Grid, Method
from mvbench.plan.objects import (
    constructor_parameters,
    is_instance,
    maker_of,
    method_from_object,
    split_grid,
)
from mvbench.plan.planner import ABLATION, Plan, make_job
from mvbench.plan.settings import Settings, check_keys, python_value
from mvbench.program import Command


def plan_call(methods: Any, datasets: Any, grids: Any, ablation: Any, settings: Settings) -> Plan:
    named = _by_label(methods)
    grids = {label: _grid(one) for label, one in _by_method("grids", grids, named).items()}
    check_keys("method", filter(None, [settings.focus]), named)
    sources = _sources(datasets)

    def jobs_of(label: str, grid: Grid, **fields: Any) -> Iterator[Job]:
        method = _method(label, named[label], grid, isinstance(methods, Mapping))
        for config, data in sources:
            yield make_job(settings, config, method, data=data, label=label, **fields)

    jobs = [job for label in named for job in jobs_of(label, grids.get(label, {}))]
    for label, given in _by_method("ablation", ablation, named).items():
        usual = grids.get(label, {})
        for title, varied in _ablation_rows(given, named[label], usual).items():
            jobs += jobs_of(
                label, usual | varied, study=ABLATION, varied=tuple(varied), variant=title
            )
    return Plan([*jobs, *robustness_jobs(jobs, settings)], settings)


def stated_cluster_counts(methods: Any) -> dict[str, int]:
    """The n_clusters of each estimator whose maker has set one. The data's replaces it."""
    counts = {}
    for label, method in _by_label(methods).items():
        count = getattr(method, "n_clusters", None)
        if isinstance(count, Integral) and is_instance(method):
            default = constructor_parameters(type(method)).get("n_clusters", count)
            if count != default:
                counts[label] = int(count)
    return counts


def _as_list(items: Any) -> list[Any]:
    is_one = isinstance(items, str | os.PathLike | Mapping) or hasattr(items, "fit")
    return list(items) if isinstance(items, Iterable) and not is_one else [items]


def _by_label(methods: Any) -> dict[str, Any]:
    pairs = methods.items() if isinstance(methods, Mapping) else map(_labelled, _as_list(methods))
    named: dict[str, Any] = {}
    for label, method in pairs:
        if str(label) in named:
            raise InputError(f"Two methods are called {label}. Pass a dict with a name for each.")
        named[str(label)] = method
    if not named:
        raise InputError("Name at least one method.")
    return named


def _labelled(method: Any) -> tuple[str, Any]:
    if isinstance(method, str):
        return method, method
    return maker_of(method).__name__, method


def _by_method(argument: str, given: Any, named: Mapping[str, Any]) -> Mapping[str, Any]:
    given = given or {}
    if not (isinstance(given, Mapping) and all(isinstance(g, Mapping) for g in given.values())):
        raise InputError(
            f"{argument} must look like {{'Mine': {{'lam': [1, 10]}}}}, not {given!r}."
        )
    check_keys("method", given, named)
    return given


def _grid(given: Mapping[str, Any]) -> Grid:
    """Each value as a list of values. A tuple, range or array is a list too, as in GridSearchCV."""
    return {key: list(map(python_value, _as_list(python_value(v)))) for key, v in given.items()}


def _ablation_rows(given: Mapping[str, Any], method: Any, usual: Grid) -> dict[str | None, Grid]:
    """The rows that the user has named, and under None the parameters whose values make rows.

    A dict is a named row, unless its key is a parameter of the method.
    """
    parameters = set(usual)
    if not isinstance(method, str | Command):
        parameters.update(constructor_parameters(maker_of(method)))
    rows: dict[str | None, Grid] = {}
    for key, value in given.items():
        if isinstance(value, Mapping) and key.partition("__")[0] not in parameters:
            rows[key] = _grid(value)
        else:
            rows.setdefault(None, {}).update(_grid({key: value}))
    return rows


def _method(label: str, given: Any, grid: Grid, label_is_title: bool) -> Method:
    if not isinstance(given, str | Command):
        return method_from_object(label, given, grid)
    stated, grid = split_grid(label, grid)
    overrides = {key: [_for_config(value) for value in values] for key, values in grid.items()}
    if isinstance(given, Command):
        return Method.from_config({"name": label, "command": given.text} | stated, overrides)
    config = read_config("method", given)
    if label_is_title:
        config["title"] = label
    method = Method.from_config(config | stated, overrides)
    if method.unavailable:
        raise InputError(f"{label} cannot be run: {method.unavailable}.")
    return method


def _for_config(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _sources(datasets: Any) -> list[tuple[Config, Dataset | None]]:
    """Each data set's config, and the Dataset itself if it is given in memory."""
    sources: list[tuple[Config, Dataset | None]] = []
    for given in _as_list(datasets):
        if isinstance(given, Dataset):
            config = {"name": given.name, IN_MEMORY: True}
            if any(config == other for other, _ in sources):
                raise InputError(f"Two data sets are called {given.name}. Give each its own name.")
            # Making it again checks any attribute that the caller has since replaced.
            sources.append((config, replace(given)))
        elif isinstance(given, str | os.PathLike):
            sources.append((dataset_config(given), None))
        else:
            raise InputError(
                f"A data set must be a name, a path or a Dataset, not {type(given).__name__}. "
                "Wrap arrays as Dataset(name, views, labels)."
            )
    if not sources:
        raise InputError("Name at least one data set.")
    return sources
