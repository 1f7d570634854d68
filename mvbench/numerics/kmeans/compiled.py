"""Lays out samples for the compiled kernels, and shares the runs among the threads."""

from collections.abc import Generator, Sequence
from itertools import chain, groupby

import numpy as np

from mvbench.errors import InputError
from mvbench.numerics.kmeans.clusters import Points
from mvbench.numerics.kmeans.lanes import WIDTH
from mvbench.numerics.kmeans.lloyd import lloyd, plus_plus
from mvbench.numerics.kmeans.sketch import sketch
from mvbench.numerics.kmeans.strips import SMALL_CLUSTER
from mvbench.numerics.parallel import parallel_map
from mvbench.numerics.scaling import feature_moments
from mvbench.numerics.views import DenseView, SparseView, View, read_only

# Up to these d and k·d, measuring all of a sample's distances is cheaper than bounding each.
SMALL_DIMENSION, SMALL_PROBLEM = 32, 700
# Up to this n·k·d, strips also suit small clusters, since their distances stay in cache.
CACHED_PROBLEM = 5 * 10**7
# From this many samples, strips are made of neighbours, whose margins are alike.
SORT_FROM = 8192
# The samples are halved this often before each part gets a k-d tree, and a thread, of its own.
HALVINGS = 4
SAMPLES_PER_TASK = 8192


class CompiledSamples:
    """See `Samples` in runs.py."""

    def __init__(self, view: View) -> None:
        if isinstance(view, SparseView):
            self.points, self.unit = _sparse_points(view)
        else:
            self.points, self.unit = _dense_points(view)

    def plus_plus(self, draws: np.ndarray) -> np.ndarray:
        return np.array(list(parallel_map(lambda row: plus_plus(self.points, row), list(draws))))

    def best_of_groups(
        self, groups: list[np.ndarray], max_iter: int, unsquared: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        points, n, places = self.points, len(self.points.norms), None
        if n >= SORT_FROM and all(_suits_strips(points, group.shape[1]) for group in groups):
            points, places = _with_neighbours_adjacent(points)
            groups = [places[group] for group in groups]
        runs = _runs(points, [start for group in groups for start in group], max_iter, unsquared)
        best = [min((next(runs) for _ in group), key=lambda run: run[1]) for group in groups]
        runs.close()
        found, costs = zip(*best, strict=True)
        labels = np.array(found) if places is None else _in_first_order(found, places)
        return labels, np.array(costs) * (self.unit if unsquared else self.unit**2)


def arguments_for_embeddings() -> tuple[object, ...]:
    """Small arguments for `lloyd`, of the types that the final k-means calls it with."""
    rows = np.eye(2, dtype=np.float32)
    points, starts = _as_points(np.ones(2), rows, *rows), np.array([[0, 1]], np.int64)
    return points, starts, 1, False, np.zeros(3 * WIDTH, np.float32), None, None


def _runs(
    points: Points, starts: list[np.ndarray], max_iter: int, unsquared: bool
) -> Generator[tuple[np.ndarray, float], None, None]:
    # Small runs go to the kernel in batches, which saves the cost of many calls.
    per_batch = min(max(200_000 // (len(points.norms) * points.right.shape[1]), 1), 25)
    batches = [
        np.array(same_size[first : first + per_batch], np.int64)
        for same_size in (list(run) for _, run in groupby(starts, len))
        for first in range(0, len(same_size), per_batch)
    ]
    in_strips = {k for k in set(map(len, starts)) if _suits_strips(points, k)}
    strips = _strips(points) if in_strips else None
    sketches = sketch(points, [len(start) for start in starts if len(start) not in in_strips])

    def run(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        aids = (strips, None, None) if batch.shape[1] in in_strips else (None, True, sketches)
        return lloyd(points, batch, max_iter, unsquared, *aids)

    for labels, costs in parallel_map(run, batches):
        yield from zip(labels, costs, strict=True)


_NO_VECTOR = np.empty(0, np.float32)


def _suits_strips(points: Points, k: int) -> bool:
    n, d = points.rows.shape  # n is 0 for sparse samples
    is_small = d <= SMALL_DIMENSION and k * d <= SMALL_PROBLEM
    return n > 0 and (is_small or (n <= SMALL_CLUSTER * k and n * k * d <= CACHED_PROBLEM))


def _scaled(points: Points) -> DenseView:
    d = points.rows.shape[1]
    return DenseView(points.rows, points.offset[:d], points.scale[:d], dtype=np.float32)


def _with_neighbours_adjacent(points: Points) -> tuple[Points, np.ndarray]:
    """The samples in a k-d tree's order, and the new place of each."""
    from scipy.spatial import KDTree  # slow to import

    scaled = _scaled(points).take(slice(None))

    def halves(part: np.ndarray) -> list[np.ndarray]:
        widest = scaled[part[:: 1 + len(part) // 256]].var(axis=0).argmax()
        middle = len(part) // 2 // WIDTH * WIDTH
        return np.split(part[scaled[part, widest].argpartition(middle)], [middle])

    def in_tree_order(part: np.ndarray) -> np.ndarray:
        return part[KDTree(scaled.take(part, axis=0), WIDTH, balanced_tree=False).indices]

    parts = [np.arange(len(scaled))]
    for _ in range(HALVINGS):
        parts = list(chain.from_iterable(parallel_map(halves, parts)))
    order = np.concatenate(list(parallel_map(in_tree_order, parts)))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    rows = read_only(points.rows.take(order, axis=0))
    return points._replace(norms=points.norms[order], rows=rows), places


def _in_first_order(labelings: Sequence[np.ndarray], places: np.ndarray) -> np.ndarray:
    labels = np.empty((len(labelings), len(places)), np.int32)

    def reorder(run: int) -> None:
        # No place is out of range. In its default mode, `take` would write to a buffer first.
        labelings[run].take(places, out=labels[run], mode="clip")

    list(parallel_map(reorder, range(len(labels))))
    return labels


def _strips(points: Points) -> np.ndarray:
    """The scaled samples and their norms. The last sample also fills up the last strip."""
    (n, d), view = points.rows.shape, _scaled(points)
    n_padded = n + -n % WIDTH
    spare = np.empty(n_padded * (d + 1) + 16, np.float32)
    flat = spare[-spare.ctypes.data // 4 % 16 :][: n_padded * (d + 1)]  # starts on a cache line
    strips = flat.reshape(-1, d + 1, WIDTH)

    def fill(first: int) -> None:
        samples = np.arange(first, min(first + SAMPLES_PER_TASK, n_padded)).clip(max=n - 1)
        part = strips[first // WIDTH : (first + SAMPLES_PER_TASK) // WIDTH]
        part[:, :d] = view.take(samples).reshape(-1, WIDTH, d).transpose(0, 2, 1)
        part[:, d] = points.norms[samples].reshape(-1, WIDTH)

    list(parallel_map(fill, range(0, n_padded, SAMPLES_PER_TASK)))
    return flat


def unit_near(length: float) -> float:
    """A power of two near `length`. Samples of about unit size cannot overflow float32."""
    if not np.isfinite(length):
        raise InputError("The values are too large for k-means to square.")
    return float(2.0 ** np.frexp(length)[1])


def _sparse_points(view: SparseView) -> tuple[Points, float]:
    unit, matrix = unit_near(np.sqrt(view.row_norms.max())), view.values
    no_rows = read_only(np.empty((0, view.shape[1]), np.float32))
    entries = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data / unit
    low_rank = np.array(view.left / unit, order="C"), np.array(view.right, order="C")
    no_vectors = _NO_VECTOR, _NO_VECTOR
    return Points(view.row_norms / unit**2, no_rows, *no_vectors, *entries, *low_rank), unit


def _dense_points(view: DenseView) -> tuple[Points, float]:
    offset, unit = view.offset, 1.0
    plain_rows = not view.scales_rows
    if plain_rows:
        # Centred samples lose least to float32.
        offset, deviation = feature_moments(view.raw)
        unit = unit_near(float(np.linalg.norm(deviation * view.scale)))
    centred = DenseView(view.raw, offset, view.scale / unit, view.row_scale, np.float32)
    if not (plain_rows and view.raw.dtype == np.float32):
        # The kernel reads float32, so other data is converted, one view at a time.
        centred = DenseView(centred.take(slice(None)), dtype=np.float32)
    return _as_points(centred.row_norms, centred.raw, centred.offset, centred.scale), unit


def _as_points(
    norms: np.ndarray, rows: np.ndarray, offset: np.ndarray, scale: np.ndarray
) -> Points:
    d = rows.shape[1]
    offset, scale = (np.pad(vector, (0, -d % WIDTH)) for vector in (offset, scale))
    no_entries = np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0)
    no_low_rank = np.empty((0, 0)), np.empty((0, d))
    return Points(norms, read_only(rows), offset, scale, *no_entries, *no_low_rank)
