"""`python -m mvbench.report`."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig

from mvbench.api import read
from mvbench.cli.hydra_app import exit_on, main_metrics, own_metrics, run_command, user_dirs
from mvbench.cli.overrides import quoted_if_needed
from mvbench.cli.sweep_table import DIVIDING
from mvbench.configs import Config, as_containers
from mvbench.errors import InputError
from mvbench.plan.commands import plan_report
from mvbench.report.differences import differences
from mvbench.results.reference import is_shipped_data
from mvbench.results.staleness import Staleness
from mvbench.store.folder import Store, collector_paused

_HELP = """Writes tables, plots and index.html from stored results, and runs nothing.
It takes the overrides of the run:

  python -m mvbench.report experiment=fdagf                 to results/fdagf/
  python -m mvbench.report method=fdagf,osaa dataset=yalea  to results/report/
  python -m mvbench.report                                  all that is stored, likewise

With reference=true, a built-in experiment's report comes from its shipped results."""


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m mvbench.report", description=_HELP, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("-m", "--multirun", action="store_true", help="optional with comma lists")
    parser.add_argument("-cd", "--config-dir", help="a folder with your own configs")
    arguments = parser.parse_intermixed_args()
    flags = [f"--config-dir={arguments.config_dir}"] if arguments.config_dir else []
    overrides = [quoted_if_needed(o) for o in arguments.overrides if not o.startswith("hydra")]
    combinations = _combinations(overrides)
    configs: list[Config] = []

    def collect(composed: DictConfig) -> None:
        configs.append(as_containers(composed))
        if len(configs) == len(combinations):
            try:
                _report(configs, user_dirs())
            except InputError as error:  # Hydra would print a line of its own before it
                exit_on([str(error)])

    for combination in combinations:
        sys.argv[1:] = [*flags, *combination]
        run_command(collect)


def _combinations(overrides: list[str]) -> list[list[str]]:
    """The overrides of each job of a multirun."""
    combinations: list[list[str]] = [[]]
    try:
        for given in OverridesParser.create().parse_overrides(overrides):
            choices = [str(given.input_line)]
            if given.is_sweep_override():
                choices = [f"{given.get_key_element()}={v}" for v in given.sweep_string_iterator()]
            combinations = [[*before, choice] for before in combinations for choice in choices]
    except HydraException as error:
        exit_on([str(error).strip()])
    return combinations


@collector_paused()
def _report(configs: list[Config], dirs: list[Path]) -> None:
    reports: dict[tuple[str, Any], list[Config]] = {}
    for config in configs:
        experiment = config.get("experiment") or {}
        reports.setdefault((str(config.get("results_dir")), experiment.get("name")), []).append(
            config
        )
    for (results_dir, name), (first, *others) in reports.items():
        for key in (
            k for c in others for k in c if name and k not in DIVIDING and c[k] != first[k]
        ):
            raise InputError(f"An experiment's report takes one value of {key}.")
        has_data = Staleness(Store(results_dir)).has_data
        if first.get("reference") is True:
            has_data = partial(is_shipped_data, name)
        plans = [plan_report(config, dirs, has_data) for config in (first, *others)]
        results = read(
            replace(plans[0], jobs=[job for plan in plans for job in plan.jobs]), own_metrics(first)
        )
        if not any(outcome.records for outcome in results._outcomes):
            print(
                f"{results_dir} holds no current result of these jobs. Give the same overrides as "
                "the run."
            )
        page = results.report(metrics=main_metrics(first))
        against_shipped = differences(results._context())
        if against_shipped:
            print(against_shipped[0])
        print(f"Wrote {page}")
