"""The metrics. Each is computed from contingency tables of true classes against clusters."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mvbench.errors import InputError
from mvbench.frames import aligned_by_index

MetricFunction = Callable[[np.ndarray, np.ndarray], float]


class Tables:
    """The contingency tables of several clusterings, as clusterings × classes × clusters."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts, self.n_samples = counts, int(counts[0].sum())

    @classmethod
    def of(cls, truth: np.ndarray, labelings: np.ndarray, each: Any = map) -> "Tables":
        """One table for each row of `labelings`. Classes and clusters are numbered from 0.

        `each` is a `map` that may use threads.
        """
        shape = int(truth.max()) + 1, int(labelings.max()) + 1
        offsets, size = truth.astype(np.intp) * shape[1], shape[0] * shape[1]

        def count(labels: np.ndarray) -> np.ndarray:
            return np.bincount(offsets + labels, minlength=size)

        counts = np.array(list(each(count, labelings)))
        return cls(counts.reshape(-1, *shape).astype(np.min_scalar_type(counts.max())))

    @cached_property
    def _margins(self) -> list[np.ndarray]:
        """The counts in each table's cells, in its classes and in its clusters."""
        counts = self.counts
        sums = (np.einsum(axes, counts, dtype=np.int64) for axes in ("rij->ri", "rij->rj"))
        return [counts.reshape(len(counts), -1), *sums]

    @cached_property
    def entropies(self) -> list[np.ndarray]:
        """The joint entropy, that of the classes and that of the clusters, in nats."""
        return self._sums(lambda counts: -(p := counts / self.n_samples) * np.log(p))

    @cached_property
    def pairs(self) -> list[np.ndarray]:
        """How many ordered pairs of samples share a class and a cluster, a class, or a cluster."""
        return self._sums(lambda counts: counts * (counts - 1))

    @cached_property
    def _filled(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each margin's counts but for zeros, which most are, and where each table's begin."""
        filled = []
        for counts in self._margins:
            places = np.flatnonzero(counts != 0)
            starts = np.searchsorted(places, np.arange(len(counts)) * counts.shape[1])
            filled.append((counts.ravel()[places].astype(np.float64), starts))
        return filled

    def _sums(self, term: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        return [np.add.reduceat(term(counts), starts) for counts, starts in self._filled]


def _accuracy(tables: Tables) -> np.ndarray:
    from scipy.optimize import linear_sum_assignment  # slow to import

    matched = [t[linear_sum_assignment(t, maximize=True)].sum() for t in tables.counts]
    return np.array(matched) / tables.n_samples


def _nmi(tables: Tables) -> np.ndarray:
    joint, classes, clusters = tables.entropies
    return _ratio(np.maximum(classes + clusters - joint, 0), (classes + clusters) / 2)


def _purity(tables: Tables) -> np.ndarray:
    return tables.counts.max(axis=1).sum(axis=1) / tables.n_samples


def _inverse_purity(tables: Tables) -> np.ndarray:
    return tables.counts.max(axis=2).sum(axis=1) / tables.n_samples


def _fscore(tables: Tables) -> np.ndarray:
    both, in_class, in_cluster = tables.pairs
    return _ratio(both, (in_class + in_cluster) / 2)


def _ari(tables: Tables) -> np.ndarray:
    both, in_class, in_cluster = tables.pairs
    by_chance = in_class * in_cluster / max(tables.n_samples * (tables.n_samples - 1), 1)
    return _ratio(both - by_chance, (in_class + in_cluster) / 2 - by_chance)


def _precision(tables: Tables) -> np.ndarray:
    both, _, in_cluster = tables.pairs
    return _ratio(both, in_cluster)


def _recall(tables: Tables) -> np.ndarray:
    both, in_class, _ = tables.pairs
    return _ratio(both, in_class)


def _entropy(tables: Tables) -> np.ndarray:
    joint, _, clusters = tables.entropies
    return np.maximum(joint - clusters, 0) / np.log(2)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    # 0/0 arises only where there is nothing to get wrong.
    ones = np.ones_like(numerator)
    return np.minimum(np.divide(numerator, denominator, out=ones, where=denominator != 0), 1)


class Metric(NamedTuple):
    title: str
    function: Callable[[Tables], np.ndarray]
    higher_is_better: bool | None = True  # None if that is not known


METRICS = {
    "acc": Metric("ACC", _accuracy),
    "nmi": Metric("NMI", _nmi),
    "purity": Metric("Purity", _purity),
    "inverse_purity": Metric("Inverse purity", _inverse_purity),
    "fscore": Metric("Fscore", _fscore),
    "ari": Metric("ARI", _ari),
    "precision": Metric("Precision", _precision),
    "recall": Metric("Recall", _recall),
    "entropy": Metric("Entropy", _entropy, higher_is_better=False),
}


def metrics_with(own: Mapping[str, MetricFunction] | None) -> dict[str, Metric]:
    """The built-in metrics, followed by the user's."""
    if not isinstance(own, Mapping | None):
        raise InputError(f"metrics must be a dict from names to functions, not {own!r}.")
    metrics = dict(METRICS)
    for name, function in (own or {}).items():
        if name in METRICS:
            raise InputError(f"The metric '{name}' is built in. Give yours another name.")
        if not callable(function):
            raise InputError(f"The metric '{name}' must be a function of (truth, labels).")
        metrics[name] = Metric(str(name), _on_tables(function), higher_is_better=None)
    return metrics


def _on_tables(function: MetricFunction) -> Callable[[Tables], np.ndarray]:
    """Calls the function on the labels that each table stands for, which are sorted by class."""

    def of_table(table: np.ndarray) -> float:
        classes, clusters = np.nonzero(table)
        sizes = table[classes, clusters].astype(np.intp)
        return float(function(np.repeat(classes, sizes), np.repeat(clusters, sizes)))

    return lambda tables: np.array([of_table(table) for table in tables.counts])


def score(
    truth: Any, labels: Any, metrics: Mapping[str, MetricFunction] | None = None
) -> dict[str, float]:
    """Scores one clustering by every metric.

    Parameters
    ----------
    truth, labels : array-like of shape (n_samples,)
        The true classes and the clusters, as numbers or words. Two Series are aligned by index.
    metrics : dict, optional
        Your own metrics by name, each a ``function(truth, labels) -> float``.

    Examples
    --------
    >>> from mvbench import score
    >>> score(["cat", "cat", "dog", "dog"], [1, 1, 1, 0])["acc"]
    0.75
    """
    truth, labels = map(_numbered, aligned_by_index([truth, labels])[0], ("truth", "labels"))
    if len(truth) != len(labels):
        raise InputError(f"truth has {len(truth)} samples, but labels has {len(labels)}.")
    tables = Tables.of(truth, labels[None])
    return {name: float(m.function(tables)[0]) for name, m in metrics_with(metrics).items()}


def _numbered(values: Any, name: str) -> np.ndarray:
    import pandas as pd

    array = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if array.size == 0 or array.size not in array.shape:
        raise InputError(f"{name} must be one label for each sample, not shape {array.shape}.")
    codes = pd.factorize(array.ravel(), sort=True)[0]
    if (codes < 0).any():
        raise InputError(f"{name} has no value for sample {codes.argmin() + 1}.")
    return codes
