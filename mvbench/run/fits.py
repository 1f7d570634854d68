"""Runs and measures one fit, and scores its clusters. True labels enter only here."""

from collections.abc import Sequence

import numpy as np

from mvbench.metrics import METRICS, Tables
from mvbench.numerics.blocks import cluster_means, map_views
from mvbench.numerics.parallel import parallel_map
from mvbench.numerics.views import View
from mvbench.plan.jobs import Cell
from mvbench.run.estimators import Estimator
from mvbench.run.meters import hardware, libraries
from mvbench.run.requests import Result
from mvbench.run.samples import ShuffledData
from mvbench.run.stages import SharedStages
from mvbench.store.records import Record

SCORED_BY_EPOCH = ("acc", "nmi")
# From this many samples, counting a table takes long enough to be worth a thread.
THREADS_FROM = 20_000


def run_fit(
    cell: Cell,
    estimator: Estimator,
    data: ShuffledData,
    stages: SharedStages,
    interpreter_mb: float,
    earlier: Result | None = None,
) -> Result:
    """The record has one repeat for each clustering that the fit gives.

    If `earlier` holds this fit's embedding unrounded, only the final k-means is run.
    """
    embedding = earlier.arrays.get("embedding") if earlier else None
    if embedding is None or embedding.dtype != np.float64:
        earlier = None
    stages.begin_fit()
    if earlier:
        estimator.resume(earlier.arrays["embedding"][data.order])
    else:
        estimator.fit(stages)
    fit_seconds = stages.seconds
    labelings, inertia = estimator.cluster(cell.repeats, stages)
    kmeans_seconds = (stages.seconds - fit_seconds) / len(labelings) if len(inertia) else 0.0

    record = Record(cell, hardware=hardware(estimator.device), libraries=libraries())
    if estimator.is_measured:
        record.interpreter_mb = interpreter_mb
        record.fit_seconds = [fit_seconds] * len(labelings)
        record.kmeans_seconds = [kmeans_seconds] * len(labelings)
        record.stage_seconds, record.peak_mb = dict(stages.stage_seconds), stages.peak_mb
        record.device_mb = stages.device_mb or None
    own_costs = estimator.own_costs()
    if own_costs:
        record.fit_seconds, record.peak_mb = [own_costs[0]] * len(labelings), own_costs[1]
        record.interpreter_mb = 0.0
    record.inertia = list(map(float, inertia))
    # Without true labels, a table of one class still gives the sizes of the clusters.
    truth = np.zeros(len(data.order), int) if data.truth is None else data.truth
    tables = Tables.of(truth, labelings, parallel_map if len(truth) >= THREADS_FROM else map)
    record.n_clusters_found = np.count_nonzero(tables.counts.any(axis=1), axis=1).tolist()
    record.label_free_repeat, record.wcss = _label_free(record, labelings, data)

    if earlier:
        _take_costs_of_fit(record, earlier.record)
        record.flags, arrays = earlier.record.flags, dict(earlier.arrays)
    else:
        record.flags, arrays = estimator.flags(), estimator.learned(record.label_free_repeat)
    arrays["labels"] = data.in_file_order(labelings[record.label_free_repeat], np.int32)
    if cell.is_masked and data.observed is not None:
        arrays["observed"] = data.observed.astype(np.uint8)
    if data.truth is not None:
        arrays["contingency"] = tables.counts
        record.scores = {name: metric.function(tables).tolist() for name, metric in METRICS.items()}
        by_epoch = estimator.labels_by_epoch()
        if by_epoch is not None:
            tables = Tables.of(data.truth, by_epoch)
            for name in SCORED_BY_EPOCH:
                arrays[f"{name}_by_epoch"] = METRICS[name].function(tables)
    return Result(record, arrays)


def _take_costs_of_fit(record: Record, earlier: Record) -> None:
    record.fit_seconds = [earlier.fit_seconds[0]] * record.n_repeats
    record.stage_seconds = earlier.stage_seconds | record.stage_seconds
    record.peak_mb, record.device_mb = earlier.peak_mb, earlier.device_mb
    record.interpreter_mb, record.hardware = earlier.interpreter_mb, earlier.hardware


def _label_free(record: Record, labelings: np.ndarray, data: ShuffledData) -> tuple[int, float]:
    """The repeat that is picked without the true labels, and its sum of squares."""
    repeats: Sequence[int] = range(len(labelings))
    if record.inertia:
        repeats = [int(np.argmin(record.inertia))]
    ranks = []
    for repeat in repeats:
        miscount = abs(record.cell.miscount(record.n_clusters_found[repeat]))
        ranks.append((miscount, within_cluster_squares(data.balanced, labelings[repeat]), repeat))
    _, squares, repeat = min(ranks)
    return repeat, squares


def within_cluster_squares(views: list[View], labels: np.ndarray) -> float:
    """The within-cluster sum of squares on the views' concatenation."""
    # Clusters are numbered by first appearance, so that equal partitions give the very same sum.
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    labels = first.argsort().argsort()[inverse]
    sizes = np.bincount(labels)

    def of_view(v: int) -> float:
        means = cluster_means(views[v], labels, len(sizes))
        return float(views[v].row_norms.sum() - sizes @ (means**2).sum(axis=1))

    return sum(map_views(of_view, views))
