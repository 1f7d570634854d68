"""Writes conf/timings.csv from what the built-in experiments printed, each run on one core.

python -m scripts.timings fdagf=FILE osaa=FILE leaderboard=FILE
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from mvbench.plan.estimates import TIMINGS, Size, expected_cells, size_of
from mvbench.plan.experiments import Narrowing
from mvbench.plan.jobs import Job
from mvbench.plan.reference import built_in_experiment

LINE = re.compile(r"^\[\d+/\d+\] (\w+): (\S+ on \S+), .*\(([\d.]+) s\)$", re.MULTILINE)


def is_rebuilt(job: Job) -> bool:
    return job.dataset_name.endswith("_rebuilt")


if __name__ == "__main__":
    totals: dict[tuple[str, Size, int], list[float]] = defaultdict(lambda: [0.0, 0])
    for name, file in (argument.split("=", 1) for argument in sys.argv[1:]):
        experiment, settings = built_in_experiment(name)
        planned = experiment.jobs(settings, Narrowing())
        planned += experiment.jobs(settings, Narrowing(), has_data=is_rebuilt)
        jobs = {(job.study, str(job)): job for job in planned}
        seconds: dict[tuple[str, str], float] = defaultdict(float)
        for study, job_name, took in LINE.findall(Path(file).read_text("utf-8")):
            seconds[study, job_name] += float(took)
        for key, job in jobs.items():
            if key in seconds and (size := size_of(job)):
                total = totals[job.method.name, size, job.repeats]
                total[:] = total[0] + seconds[key], total[1] + expected_cells(job)
    rows = [
        (method, *size, repeats, f"{max(took, 0.05) / n_cells:.2g}")
        for (method, size, repeats), (took, n_cells) in sorted(totals.items())
    ]
    header = "method", *Size._fields, "repeats", "seconds_per_cell"
    TIMINGS.write_text("".join(f"{','.join(map(str, row))}\n" for row in (header, *rows)), "utf-8")
