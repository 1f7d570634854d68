"""The one table that ends a multirun. Each job leaves its rows in a file, wherever it ran."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from mvbench.plan.jobs import MAIN
from mvbench.report.entries import quick_score_entry, time_entry
from mvbench.report.render.formats import aligned
from mvbench.report.wording import READING_TITLES
from mvbench.results.outcome import Outcome
from mvbench.store.archive import atomic_file

_ROWS = "scores.json"
# An experiment's report has one protocol, so a multirun may only divide its jobs or its seeds.
DIVIDING = {"methods", "datasets", "studies", "only_dataset", "seed", "time_limit", "memory_limit"}
_NAMES = ("method", "dataset")


def write_rows(folder: Path, overrides: Sequence[str], outcomes: Sequence[Outcome]) -> None:
    """A job that could not start has a row too, without scores."""
    rows = []
    for outcome in outcomes:
        if outcome.job.study == MAIN:
            names = {"method": outcome.job.method.name, "dataset": outcome.job.dataset_name}
            scores = [quick_score_entry(outcome, reading).shown for reading in READING_TITLES]
            rows.append([names, [*scores, time_entry(outcome, "label_free").text]])
    content = {"overrides": list(overrides), "rows": rows or [[{}, ["failed", "", "", ""]]]}
    with atomic_file(folder / _ROWS) as file:
        file.write(json.dumps(content).encode())


def sweep_table(sweep_dir: Path, overrides: Sequence[str], user_dirs: Sequence[Path]) -> str:
    """Empty if no job has left its rows. `overrides` are the multirun's own, with their lists."""
    files = sorted(sweep_dir.glob(f"*/{_ROWS}"), key=lambda file: _in_order(file.parent.name))
    jobs = [json.loads(file.read_bytes()) for file in files]
    if not jobs:
        return ""
    settings, scores = [], []
    for job in jobs:
        given = dict(map(_key_and_value, job["overrides"]))
        for names, own in job["rows"]:
            settings.append(names | given)
            scores.append(own)
    keys = dict.fromkeys(key for row in settings for key in row if key != "only_dataset")
    varied = [key for key in keys if len({row.get(key) for row in settings}) > 1] or list(_NAMES)
    header = [*varied, *(f"ACC, {title}" for title in READING_TITLES.values()), "seconds"]
    rows = [
        [*(row.get(key, "") for key in varied), *own]
        for row, own in zip(settings, scores, strict=True)
    ]

    lead = "For their tables and plots, run:"
    mixed = [key for key in varied if key not in (*DIVIDING, *_NAMES)]
    if "experiment" in keys and mixed and mixed != ["experiment"]:
        lead = f"An experiment's report takes one value of {mixed[0]}. For the first, run:"
        overrides = jobs[0]["overrides"]
    words = ["python", "-m", "mvbench.report", *(f"--config-dir={path}" for path in user_dirs)]
    words += [override for override in overrides if not override.startswith("only_dataset=")]
    return "\n".join(["", aligned([header, *rows]), "", lead, f"  {shlex.join(words)}"])


def _in_order(name: str) -> tuple[int, str]:
    """A job's folder is named by its number."""
    return len(name), name


def _key_and_value(override: str) -> tuple[str, str]:
    key, _, value = override.partition("=")
    return key.lstrip("+"), value
