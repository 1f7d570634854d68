"""What a Hydra multirun needs around its jobs, which may run on other machines."""

import os
import signal
import sys
from pathlib import Path
from typing import Any, cast

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, read_write

from mvbench.cli.hydra_app import exit_on, open_user_dirs
from mvbench.cli.sweep_table import sweep_table
from mvbench.configs import as_containers
from mvbench.errors import InputError
from mvbench.plan.commands import plan_run
from mvbench.run.spawning import follow_parent

# Each job leaves its problems in this file, because Hydra reports only a multirun's first failure.
PROBLEMS = "problems.txt"
# In place of the plugins' own defaults; hydra.launcher.KEY= on the command line wins.
LAUNCHER_DEFAULTS: dict[str, dict[str, Any]] = {
    # After a few stored jobs, "auto" would hand many long ones to one process.
    "joblib": {"batch_size": "1"},
    # A job has 60 minutes. It is then queued again, and goes on from its stored cells.
    "submitit_slurm": {"max_num_timeout": 100},
    # Nothing would start a local job again.
    "submitit_local": {"timeout_min": 7 * 24 * 60},
}


class Multirun(Callback):
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        launcher = config.hydra.runtime.choices["hydra/launcher"]
        if launcher == "basic":
            return
        given = {
            override.partition("=")[0].lstrip("+") for override in config.hydra.overrides.hydra
        }
        with read_write(config.hydra.launcher) as settings:
            for key, value in LAUNCHER_DEFAULTS.get(launcher, {}).items():
                if f"hydra.launcher.{key}" not in given:
                    OmegaConf.update(cast(DictConfig, settings), key, value)
        try:
            _spread(config)
        except InputError as error:
            exit_on([str(error)])
        if launcher == "joblib":
            _tie_joblib_pool()
        elif launcher.startswith("submitit"):
            print(f"The jobs write their output under {config.hydra.sweep.dir}/.submitit")
            sys.stdout.flush()

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        sweep_dir, overrides = Path(config.hydra.sweep.dir), config.hydra.overrides.task
        print(sweep_table(sweep_dir, overrides, open_user_dirs(config.hydra)), flush=True)
        files = sorted(sweep_dir.glob(f"*/{PROBLEMS}"))
        exit_on([line for file in files for line in file.read_text("utf-8").split("\0")])


def _spread(config: DictConfig) -> None:
    """Makes a job of each data set of an experiment, unless the user has swept something."""
    overrides = config.hydra.overrides.task
    swept = any(o.is_sweep_override() for o in OverridesParser.create().parse_overrides(overrides))
    if swept or not config.get("experiment") or config.only_dataset:
        return
    jobs = plan_run(as_containers(config), open_user_dirs(config.hydra)).jobs
    # The largest start first, so that no core is left waiting for one at the end.
    jobs.sort(key=lambda job: -(job.dataset.get("n_samples") or 0))
    names = dict.fromkeys("'" + job.column.replace("'", r"\'") + "'" for job in jobs)
    if names:
        with read_write(overrides):
            overrides.append(f"only_dataset={','.join(names)}")


def _tie_joblib_pool() -> None:
    """Left alone, joblib's processes go on with their jobs after the command is killed."""
    from joblib.parallel import LokyBackend, register_parallel_backend

    class TiedBackend(LokyBackend):
        def configure(self, *args: Any, **kwargs: Any) -> int:
            kwargs |= {"initializer": _join_pool, "initargs": (os.getpid(),)}
            return super().configure(*args, **kwargs)

    register_parallel_backend("loky", TiedBackend)


def _join_pool(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    follow_parent(parent)
