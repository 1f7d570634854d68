"""The file of one experiment's shipped results: thin records as columns, with no local paths."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mvbench.metrics import METRICS
from mvbench.plan.facts import DataFacts
from mvbench.plan.jobs import Cell
from mvbench.store.archive import atomic_file
from mvbench.store.records import Arrays, Record, Thin

OTHER_METRICS = [name for name in METRICS if name != "acc"]
# The other metrics are kept as whole numbers of this unit, far below what any table shows.
_UNIT = 1e-6
# Few records differ in these fields, so each combination is written once.
_SHARED_FIELDS = (
    *("status", "error", "limit", "flags", "unused", "missing", "filled"),
    *("hardware", "libraries"),
)
_ARRAYS = "arrays/"


def write_shipped(
    path: Path, records: Iterable[Record], data: Sequence[tuple[DataFacts, Arrays]]
) -> None:
    """Each record needs its `thin`. A data set comes with the arrays that plots take from it."""
    n_samples = {facts.name: facts.n_samples for facts, _ in data}
    shared: dict[str, int] = {}
    keys, whole, costs, sums_of_squares, summaries, correct = [], [], [], [], [], []
    found: list[float] = []
    defects = {}
    arrays: dict[str, Any] = {}
    for record in records:
        assert record.thin
        key = _short_key(record.cell)
        keys.append(int(key, 16))
        fields = json.dumps({name: getattr(record, name) for name in _SHARED_FIELDS})
        n_repeats = record.n_repeats if record.ok else 0
        whole.append([shared.setdefault(fields, len(shared)), n_repeats, record.label_free_repeat])
        if not record.ok:
            continue
        seconds = np.mean(record.fit_seconds), np.mean(record.kmeans_seconds)
        costs.append([*seconds, round(record.peak_mb), round(record.interpreter_mb)])
        sums_of_squares.append(record.wcss)
        summaries.append(_summaries(record))
        correct += [round(acc * n_samples[record.cell.dataset]) for acc in record.scores["acc"]]
        found += record.n_clusters_found
        if any(record.thin.defects.values()):
            defects[key] = record.thin.defects
        arrays |= {f"{_ARRAYS}{key}/{name}": a for name, a in record.thin.arrays.items()}
    for facts, own in data:
        arrays |= {f"{_ARRAYS}{facts.name}/{name}": values for name, values in own.items()}

    header = {
        "data": [asdict(facts) for facts, _ in data],
        "shared": list(map(json.loads, shared)),
        "defects": defects,
    }
    columns: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "keys": np.array(keys, np.uint64),
        "wcss": np.array(sums_of_squares),
        "whole": _byte_planes(np.array(whole, "<i4")),
        "costs": _byte_planes(np.array(costs, "<f4")),
        "summaries": _byte_planes(np.array(summaries, "<i4")),
        "correct": _byte_planes(np.diff(np.array(correct, int), prepend=0).astype("<i4")),
        "found": np.array(found, np.uint16),
    }
    with atomic_file(path) as file:
        np.savez_compressed(file, **columns, **arrays)


class ShippedResults:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            stored = dict(file)
        header = json.loads(stored["header"].tobytes())
        self.facts = {facts["name"]: DataFacts(**facts) for facts in header["data"]}
        self._shared, self._defects = header["shared"], header["defects"]
        self._rows = {f"{key:016x}": row for row, key in enumerate(stored["keys"].tolist())}
        self._whole = _from_byte_planes(stored["whole"], "<i4")
        # The other columns have only the cells that finished, and these two their repeats.
        n_repeats = self._whole[:, 1]
        self._finished_rows = np.cumsum(n_repeats > 0) - 1
        self._first_repeats = np.cumsum(n_repeats) - n_repeats
        self._correct = np.cumsum(_from_byte_planes(stored["correct"], "<i4"))
        self._found, self._wcss = stored["found"], stored["wcss"]
        self._costs = _from_byte_planes(stored["costs"], "<f4")
        self._summaries = _from_byte_planes(stored["summaries"], "<i4")
        self._arrays: dict[str, Arrays] = {}
        for name, values in stored.items():
            if name.startswith(_ARRAYS):
                _, owner, own_name = name.split("/")
                self._arrays.setdefault(owner, {})[own_name] = values

    def data_arrays(self, name: str) -> Arrays:
        return self._arrays.get(name, {})

    def record(self, cell: Cell) -> Record | None:
        """Every repeat has its ACC. Only those that a reading picks have the other metrics."""
        key = _short_key(cell)
        if key not in self._rows:
            return None
        row = self._rows[key]
        shared, n_repeats, label_free = self._whole[row].tolist()
        if not n_repeats:
            return Record(cell, **self._shared[shared], thin=Thin({}, {}, {}, {}))
        repeats = slice(self._first_repeats[row], self._first_repeats[row] + n_repeats)
        acc = self._correct[repeats] / self.facts[cell.dataset].n_samples
        row = self._finished_rows[row]
        means, deviations, *above_mean = self._summaries[row] * _UNIT
        others = np.full((len(OTHER_METRICS), n_repeats), np.nan)
        others[:, acc.argmax()], others[:, label_free] = means + above_mean
        defects = {int(repeat): names for repeat, names in self._defects.get(key, {}).items()}
        fit_seconds, kmeans_seconds, peak_mb, interpreter_mb = self._costs[row].tolist()
        return Record(
            cell,
            **self._shared[shared],
            scores={"acc": acc.tolist(), **_by_metric(others)},
            n_clusters_found=self._found[repeats].tolist(),
            label_free_repeat=label_free,
            wcss=float(self._wcss[row]),
            fit_seconds=[fit_seconds] * n_repeats,
            kmeans_seconds=[kmeans_seconds] * n_repeats,
            peak_mb=peak_mb,
            interpreter_mb=interpreter_mb,
            thin=Thin(
                _by_metric(means), _by_metric(deviations), defects, self._arrays.get(key, {})
            ),
        )


def _short_key(cell: Cell) -> str:
    return cell.key[:16]


def _by_metric(values: np.ndarray) -> dict[str, Any]:
    return dict(zip(OTHER_METRICS, values.tolist(), strict=True))


def _summaries(record: Record) -> np.ndarray:
    """Each metric's mean and deviation, and how far its two picked repeats lie above the mean."""
    assert record.thin

    def in_units(by_metric: Mapping[str, float]) -> np.ndarray:
        return np.round([by_metric[name] / _UNIT for name in OTHER_METRICS])

    means = in_units(record.thin.means)
    rows = [means, in_units(record.thin.deviations)]
    for repeat in int(np.argmax(record.scores["acc"])), record.label_free_repeat:
        rows.append(in_units({name: record.scores[name][repeat] for name in OTHER_METRICS}) - means)
    return np.array(rows)


def _byte_planes(values: np.ndarray) -> np.ndarray:
    """With each column's high bytes side by side, the file compresses much better."""
    return np.ascontiguousarray(values[..., None].view(np.uint8).T)


def _from_byte_planes(planes: np.ndarray, dtype: str) -> np.ndarray:
    return np.ascontiguousarray(planes.T).view(dtype)[..., 0]
