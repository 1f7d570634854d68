"""Hydra as both commands use it: bad input ends in one clear message, without a traceback."""

import os
import pkgutil
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from mvbench.cli.interrupts import RESUME
from mvbench.cli.overrides import quoted_if_needed, with_users_files
from mvbench.configs import CONF_DIR, GROUPS, Config, config_files
from mvbench.data.locating import as_list
from mvbench.errors import InputError, suggestion
from mvbench.metrics import METRICS, MetricFunction
from mvbench.plan.settings import check_keys
from mvbench.report.context import MAIN_METRICS

_EXTRAS = {"joblib": "joblib", "submitit_slurm": "slurm", "submitit_local": "slurm"}


def user_dirs() -> list[Path]:
    """The folders given with --config-dir, opened as by `open_user_dirs`."""
    return open_user_dirs(HydraConfig.get())


def open_user_dirs(hydra_config: Any) -> list[Path]:
    """Finds the user's config folders, checks their names and makes their modules importable."""
    sources = hydra_config.runtime.config_sources
    folders = [Path(source.path) for source in sources if source.provider == "command-line"]
    for group in GROUPS if folders else ():
        config_files(group, folders)
    places = [*(folder / "method" for folder in folders), *folders, Path.cwd()]
    sys.path += [str(place) for place in places if str(place) not in sys.path]
    return folders


def exit_on(problems: list[str]) -> None:
    if problems:
        sys.exit("\n".join(f"Error: {problem}" for problem in dict.fromkeys(problems)))


def _named_metrics(config: Config) -> Config:
    """`metrics=` is a dict of names, or a list of built-in names and of module.function."""
    given = config.get("metrics")
    if isinstance(given, dict):
        return given
    return {str(target).rpartition(".")[2]: target for target in as_list(given)}


def main_metrics(config: Config) -> Sequence[str]:
    """Those of the main table, which `metrics=` chooses if it names a built-in one."""
    named = _named_metrics(config)
    return list(named) if any(str(t) in METRICS for t in named.values()) else MAIN_METRICS


def own_metrics(config: Config) -> dict[str, MetricFunction]:
    metrics = {}
    for name, target in _named_metrics(config).items():
        if str(target).isidentifier():
            check_keys("metric", [target], METRICS)
        if name == target:
            continue
        try:
            metrics[name] = pkgutil.resolve_name(":".join(str(target).rsplit(".", 1)))
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot import the metric {target}: {error}.") from None
    return metrics


def run_command(task: Callable[[DictConfig], None]) -> None:
    """Composes the command line's config and calls `task`, once per job of a multirun."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, and leave the wording to us
    try:
        sys.argv[1:] = with_users_files(list(map(quoted_if_needed, sys.argv[1:])))
        hydra.main(str(CONF_DIR), "config", version_base="1.3")(task)()
    except (InputError, HydraException, OmegaConfBaseException, YAMLError, OSError) as error:
        exit_on([_explain(error)])
    except Exception as error:
        if str(error).startswith("Only one of --run"):  # Hydra raises a plain ValueError for this
            exit_on([f"{error}."])
        if not type(error).__module__.startswith(("joblib.", "submitit.")):
            raise
        exit_on([f"The launcher lost a job. {RESUME}\n{str(error).strip()}"])


def _explain(error: Exception) -> str:
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        if path := re.fullmatch(r"dataset/(.*[./\\].*)", error.missing_cfg_file):
            return f"Name your own data as dataset=file dataset.path={shlex.quote(path[1])}"
        group, _, name = error.missing_cfg_file.rpartition("/")
        if group == "hydra/launcher" and name in _EXTRAS:
            return f"The {name} launcher is not installed. It is mvbench's extra '{_EXTRAS[name]}'."
        own = f" Your own file goes in {group}/ of the --config-dir, as {name}.yaml."
        has_dir = any(argument.startswith(("--config-dir", "-cd")) for argument in sys.argv)
        return (
            f"There is no {group} '{name}'. "
            f"{suggestion(name, error.options)}{own if has_dir else ''}"
        )
    if key := re.match(r"Could not override '(.*?)'", str(error)):
        return f"There is no setting '{key[1]}'. {_nearest_key(key[1], error.__cause__)}".strip()
    if isinstance(error, YAMLError):
        return f"A config is not valid YAML: {' '.join(str(error).split())}"
    return str(error).strip()


def _nearest_key(key: str, cause: BaseException | None) -> str:
    node, name = getattr(cause, "parent_node", None), str(getattr(cause, "key", key))
    if not isinstance(node, DictConfig):
        return ""
    if name in GROUPS and name not in node:
        return f"Choose a {name} first, with {name}=."
    known = {*map(str, node), *(GROUPS if "repeats" in node else ())} - {"hydra", "_target_"}
    return suggestion(name, known)
