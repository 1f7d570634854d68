"""What Hydra calls for a command, or for each job of a multirun."""

import shlex
from dataclasses import replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from mvbench.api import Metrics, Results, read, run
from mvbench.cli.hydra_app import exit_on, own_metrics, user_dirs
from mvbench.cli.multirun import PROBLEMS
from mvbench.cli.printing import ExperimentPrinter, JobPrinter
from mvbench.cli.sweep_table import write_rows
from mvbench.configs import Config, as_containers
from mvbench.data.locating import can_be_had, status
from mvbench.errors import InputError, is_absent
from mvbench.plan.commands import plan_run
from mvbench.plan.estimates import is_small
from mvbench.plan.jobs import Job
from mvbench.plan.methods import DEFAULT_METHOD
from mvbench.plan.planner import Plan
from mvbench.store.archive import atomic_file


def task(composed: DictConfig) -> None:
    hydra = HydraConfig.get()
    if hydra.mode != RunMode.RUN:
        print(f"Job {hydra.job.num + 1}: {shlex.join(hydra.overrides.task)}", flush=True)
    try:
        runs = _run(as_containers(composed))
        problems = [problem for results in runs for problem in results.problems]
    except InputError as error:
        runs, problems = [], [str(error)]
    if hydra.mode == RunMode.RUN:
        exit_on(problems)
        return
    folder = Path(hydra.runtime.output_dir)
    write_rows(folder, hydra.overrides.task, [one for results in runs for one in results._outcomes])
    if problems:
        with atomic_file(folder / PROBLEMS) as file:
            file.write("\0".join(problems).encode())


def _run(config: Config) -> list[Results]:
    data_dir = Path(str(config.get("data_dir"))).expanduser()
    obtainable: dict[str, bool] = {}

    def has_data(job: Job) -> bool:
        if job.dataset_key not in obtainable:
            obtainable[job.dataset_key] = _can_be_obtained(job.dataset, data_dir)
        return obtainable[job.dataset_key]

    plan = plan_run(config, user_dirs(), has_data)
    if plan.experiment:
        return _run_experiment(plan, own_metrics(config), config["early_report"])
    return [_run_job(plan, own_metrics(config), is_method_named=bool(config.get("method")))]


def _can_be_obtained(dataset: Config, data_dir: Path) -> bool:
    """Only trying a download tells whether it can be reached."""
    if dataset.get("images") or status(dataset, data_dir)[0] != "downloadable":
        return can_be_had(dataset, data_dir)
    from mvbench.data.downloading import fetch_features  # slow to import

    try:
        fetch_features(dataset, data_dir)
    except InputError as error:  # loading the data meets any other fault again, and reports it
        return not is_absent(error)
    return True


def _run_job(plan: Plan, metrics: Metrics, is_method_named: bool) -> Results:
    method = plan.jobs[0].method
    if method.unavailable:
        raise InputError(f"{method.title} cannot be run: {method.unavailable}.")
    results = run(plan, metrics, JobPrinter(plan))
    outcome = results._outcomes[0]
    # With labels and a named method, the user is benchmarking and does not wait for a page.
    is_benchmark = (is_method_named and outcome.has_labels) or bool(outcome.job.corruptions)
    if method.built_in == DEFAULT_METHOD and outcome.finished and not is_benchmark:
        from mvbench.clusters.page import report_outcome  # slow to import

        print("Testing the clusters, which takes about a dozen more fits.", flush=True)
        findings, page = report_outcome(outcome, plan.settings)
        print("", *findings, f"Wrote {page}", sep="\n")
    return results


def _run_experiment(plan: Plan, metrics: Metrics, has_early_report: bool) -> list[Results]:
    printer = ExperimentPrinter(plan)
    small = [job for job in plan.jobs if has_early_report and is_small(job)]
    large = [job for job in plan.jobs if not (small and is_small(job))]
    runs = [run(replace(plan, jobs=small), metrics, printer)] if small else []
    if printer.has_computed and large:
        print(f"The small sets' tables are in {read(plan, metrics).report()}", flush=True)
    return [*runs, run(replace(plan, jobs=large), metrics, printer)]
