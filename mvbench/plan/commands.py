"""The plan for a command line, once its config has been composed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from mvbench.configs import GROUPS, Config, config_files, read_config
from mvbench.data.locating import as_list
from mvbench.errors import InputError
from mvbench.plan.corruptions import robustness_jobs
from mvbench.plan.experiments import Experiment, HasData, Narrowing
from mvbench.plan.methods import DEFAULT_METHOD, Method
from mvbench.plan.planner import Plan, make_job
from mvbench.plan.settings import SETTING_NAMES, Settings, check_keys
from mvbench.rules import check, one_of

_NARROWING = ("methods", "datasets", "studies", "full", "early_report")


def plan_run(
    config: Config, user_dirs: Sequence[Path] = (), has_data: HasData = lambda job: True
) -> Plan:
    """One job for a method and a data set, or all the jobs of an experiment."""
    if _settings(config).reference:
        raise InputError(
            "reference=true reads shipped results and runs nothing. Give it to "
            "python -m mvbench.report."
        )
    if not config.get("experiment"):
        for key in _NARROWING:
            if config[key]:
                raise InputError(f"{key}= applies to an experiment=. For one job, see --help.")
        if not config.get("dataset"):
            names = ", ".join(sorted(config_files("dataset", user_dirs)))
            raise InputError(f"Name a dataset, or an experiment. dataset= takes: {names}.")
    plan, share = plan_report(config, user_dirs, has_data), config["only_dataset"]
    if share is None:
        return plan
    jobs = [job for job in plan.jobs if job.column == str(share)]
    if not jobs:
        raise InputError(f"only_dataset={share} leaves no job.")
    return replace(plan, jobs=jobs)


def plan_report(
    config: Config, user_dirs: Sequence[Path] = (), has_data: HasData = lambda job: True
) -> Plan:
    """An experiment's jobs, or else every method named on every data set named, if any are.

    In an experiment, rebuilt features stand in for a data set that `has_data` denies.
    """
    settings, experiment = _settings(config), None
    if config.get("experiment"):
        if config.get("method") or config.get("dataset"):
            raise InputError("An experiment is narrowed by methods=[...] and datasets=[...].")
        experiment = Experiment.from_config(config["experiment"], user_dirs)
        names = {key: as_list(config[key]) for key in ("methods", "datasets", "studies")}
        narrowing = Narrowing(**names, full=config["full"])
        jobs = experiment.jobs(settings, narrowing, user_dirs, has_data)
    else:
        datasets, configs = (_named(config, group, user_dirs) for group in ("dataset", "method"))
        if configs and not datasets:
            raise InputError("Name a dataset too, with dataset= or datasets=[...].")
        configs = configs or [read_config("method", DEFAULT_METHOD, user_dirs)]
        methods = [Method.from_config(one, None, user_dirs) for one in configs]
        jobs = [make_job(settings, *pair) for pair in product(datasets, methods)]
    return Plan([*jobs, *robustness_jobs(jobs, settings)], settings, experiment, user_dirs)


def _settings(config: Config) -> Settings:
    others = [*_NARROWING, "only_dataset", "metrics"]
    check_keys("setting", config, [*SETTING_NAMES, *others, *GROUPS])
    for key in (*SETTING_NAMES, *others):
        if key not in config:
            raise InputError(f"The setting '{key}' cannot be removed.")
    for group in GROUPS:
        if not isinstance(value := config.get(group), dict | None):
            raise InputError(f"The {group}'s config must be lines of `key: value`, not {value!r}.")
    for key in ("full", "early_report"):
        check(key, config[key], one_of((True, False)))
    return Settings(**{key: config[key] for key in SETTING_NAMES})


def _named(config: Config, group: str, user_dirs: Sequence[Path]) -> list[Config]:
    listed = [read_config(group, str(name), user_dirs) for name in as_list(config[f"{group}s"])]
    return [config[group], *listed] if config.get(group) else listed
