"""Stores filled with chosen scores, so that each rule can be tested without running a method."""

import numpy as np
from hydra import compose, initialize_config_dir

from mvbench.api import read
from mvbench.configs import CONF_DIR, as_containers
from mvbench.metrics import METRICS
from mvbench.plan.commands import plan_report
from mvbench.plan.facts import DataFacts
from mvbench.report.papers.paper import Paper
from mvbench.store.folder import Store
from mvbench.store.records import DataRecord, Record
from mvbench.text import override_value


def composed(*overrides):
    with initialize_config_dir(str(CONF_DIR), version_base="1.3"):
        return as_containers(compose("config", list(overrides)))


class Sweep:
    def __init__(self, folder, *overrides, rebuilt=False):
        self.store = Store(folder)
        config = composed(f"results_dir={override_value(str(folder))}", *overrides)
        self.plan = plan_report(config, (), lambda j: not rebuilt or "_rebuilt" in j.dataset_name)
        self.jobs = self.plan.jobs

    def fill(self, describe=lambda job, cell: {}):
        """`describe` gives a record's fields, its `acc` and its `arrays`; None leaves it out."""
        for job in self.jobs:
            sizes = (job.dataset[key] for key in ("n_samples", "view_dims", "n_classes"))
            facts = DataFacts(job.dataset_name, job.dataset_name, *sizes, [])
            # A config that leads to no file keeps the made-up data from counting as replaced.
            self.store.write_data(job.dataset_key, DataRecord(facts, {"name": facts.name}), {})
            self.store.write_job(job, "")
            for cell in job.cells(facts):
                if (fields := describe(job, cell)) is not None:
                    self._write(cell, **fields)
        return self

    def _write(self, cell, acc=0.5, arrays=None, metrics=None, **fields):
        scores = dict.fromkeys(METRICS, np.resize(acc, 2).tolist()) | (metrics or {})
        usual = {"scores": scores, "wcss": 1.0, "n_clusters_found": [cell.n_clusters] * 2}
        usual |= {"fit_seconds": [1.0] * 2, "kmeans_seconds": [0.5] * 2, "hardware": "ours"}
        usual |= {"peak_mb": 300.0, "interpreter_mb": 260.0}
        arrays = {"objective": [3.0, 2.0, 2.0]} | (arrays or {})
        self.store.write(Record(cell, **usual | fields), arrays)

    def results(self):
        return read(self.plan, None)

    def context(self, **settings):
        return self.results()._context(**settings)

    def with_paper(self):
        """The arguments of the functions that judge a paper."""
        return self.context(), Paper.of(self.plan)


def rows(table, *leading):
    """The rows that begin with these texts, each by column heading."""
    return [
        dict(zip((entry.text for entry in table.header), row, strict=True))
        for row in table.rows
        if tuple(entry.text for entry in row[: len(leading)]) == leading
    ]


def row(table, *leading):
    (found,) = rows(table, *leading)
    return found
