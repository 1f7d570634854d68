"""The scores of stored cells. A metric that a record lacks is computed from its tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from mvbench.errors import InputError
from mvbench.metrics import METRICS, Metric, Tables
from mvbench.results.columns import LEADING, PROTOCOL, TRAILING
from mvbench.results.readings import Pick
from mvbench.results.status import Defect
from mvbench.store.folder import Store
from mvbench.store.records import Record

# A result is at chance if its ACC is within this of the best of these many random clusterings.
CHANCE_MARGIN, CHANCE_DRAWS = 0.01, 20


class Scorer:
    def __init__(self, store: Store, metrics: Mapping[str, Metric] = METRICS) -> None:
        for name in {*LEADING, *PROTOCOL, *TRAILING} & set(metrics):
            raise InputError(f"A metric cannot be called '{name}', which is another column's name.")
        self.store, self.metrics = store, metrics
        self._scores: dict[tuple[str, str], np.ndarray] = {}
        # By a record's id and a repeat.
        self.examined: dict[tuple[str, int], list[Defect]] = {}
        self._last_tables: tuple[str, Tables | None] = ("", None)

    def score(self, chosen: Pick, metric: str) -> float:
        record, repeat = chosen
        if repeat is not None:
            return float(self.per_repeat(record, metric)[repeat])
        if record.thin and metric in record.thin.means:
            return record.thin.means[metric]
        return float(np.mean(self.per_repeat(record, metric)))

    def deviation(self, record: Record, metric: str) -> float:
        """Over the repeats, and 0 if there is only one."""
        if record.thin and metric in record.thin.deviations:
            return record.thin.deviations[metric]
        return float(np.std(self.per_repeat(record, metric), ddof=1)) if record.n_repeats > 1 else 0

    def per_repeat(self, record: Record, metric: str) -> Sequence[float] | np.ndarray:
        """NaN where the store lacks what the metric needs."""
        if metric in record.scores:
            return record.scores[metric]
        if (record.id, metric) not in self._scores:
            # All at once, since reading the tables takes longer than any of them.
            tables = self._tables(record)
            repeats = slice(None) if record.has_tables else [record.label_free_repeat]
            for name in self.metrics.keys() - record.scores.keys():
                self._scores[record.id, name] = values = np.full(record.n_repeats, np.nan)
                if tables:
                    values[repeats] = self.metrics[name].function(tables)
        return self._scores[record.id, metric]

    def table(self, record: Record, repeat: int) -> np.ndarray | None:
        """A repeat's contingency table. Where only one was kept, it stands for all."""
        tables = self._tables(record)
        return tables.counts[repeat if record.has_tables else 0] if tables else None

    def cluster_sizes(self, record: Record) -> np.ndarray:
        """Those of the label-free repeat."""
        labels = self.store.arrays(record, "labels").get("labels")
        return np.zeros(1, int) if labels is None else np.bincount(labels)

    def defects(self, record: Record, repeat: int, with_chance: bool = True) -> list[Defect]:
        """The test for chance needs scipy.stats, whose import takes as long as a small job."""
        if record.thin:
            return [Defect[name] for name in record.thin.defects.get(repeat, [])]
        if (record.id, repeat) in self.examined:
            return self.examined[record.id, repeat]
        table = self.table(record, repeat)
        defects = [Defect.GIANT_CLUSTER] if self._has_giant_cluster(record, table) else []
        if with_chance:
            if table is not None and record.scores["acc"][repeat] <= _chance(table) + CHANCE_MARGIN:
                defects.append(Defect.AT_CHANCE)
            self.examined[record.id, repeat] = defects
        return defects

    def _has_giant_cluster(self, record: Record, table: np.ndarray | None) -> bool:
        """Whether a cluster is nearer to the size of all the data than to the largest class's."""
        sizes = self.cluster_sizes(record) if table is None else table.sum(axis=0)
        expected = sizes.sum() / (len(sizes) - record.cell.miscount(len(sizes)))
        if table is not None:
            expected = max(expected, table.sum(axis=1).max())
        return bool(sizes.max() > (expected + sizes.sum()) / 2)

    def _tables(self, record: Record) -> Tables | None:
        if self._last_tables[0] != record.id:
            self._last_tables = record.id, self.store.tables(record) if record.scores else None
        return self._last_tables[1]


def _chance(table: np.ndarray) -> float:
    from scipy.stats import random_table  # slow to import

    classes, clusters = (table.sum(axis, dtype=np.int64) for axis in (1, 0))
    draws = random_table(classes[classes > 0], clusters[clusters > 0])
    counts = draws.rvs(CHANCE_DRAWS, random_state=np.random.default_rng(0))
    return float(METRICS["acc"].function(Tables(counts)).max())
