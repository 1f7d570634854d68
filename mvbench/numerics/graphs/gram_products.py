"""Products with Bᵀ B, where B is a graph whose rows and columns are scaled by given factors."""

from functools import reduce
from operator import iadd

import numpy as np
from scipy import sparse

from mvbench.numerics.graphs.edges import edge_arrays, thread_shares
from mvbench.numerics.jit import kernel
from mvbench.numerics.kmeans.lanes import WIDTH, load, multiply_add, spread, store
from mvbench.numerics.parallel import parallel_map

# Rows of a dense graph that stay in cache between its two products.
TILE = 12


class GramProduct:
    """Of a sparse graph. The factors are columns."""

    def __init__(
        self, graph: sparse.csr_array, row_factors: np.ndarray, column_factors: np.ndarray
    ) -> None:
        self.row_factors, self.column_factors = row_factors, column_factors
        weights, columns, self.starts = edge_arrays(graph)
        # A faint node's factor and edges can lie beyond float32, though their products do not. So
        # the factors' powers of two move into the edges, which rounds nothing.
        row_rests, row_powers = np.frexp(row_factors[:, 0])
        column_rests, column_powers = np.frexp(column_factors[:, 0])
        powers = np.repeat(row_powers, np.diff(graph.indptr)) + column_powers[columns]
        self.edges = np.ldexp(weights, powers).astype(np.float32), columns
        self.rests = row_rests, column_rests
        self.shares = thread_shares(graph.shape[0], graph.nnz)
        self.parts = [(rows, _rows_of(graph, rows)) for rows in self.shares]

    def exact(self, block: np.ndarray) -> np.ndarray:
        scaled = self.column_factors * block

        def multiply(part: tuple[slice, sparse.csr_array]) -> np.ndarray:
            rows, graph = part
            image = graph @ scaled
            image *= self.row_factors[rows] ** 2
            return graph.T @ image

        return self.column_factors * reduce(iadd, parallel_map(multiply, self.parts))

    def rough(self, block: np.ndarray) -> np.ndarray:
        """In float32."""
        block = np.ascontiguousarray(block)

        def multiply(rows: slice) -> np.ndarray:
            factors = self.rests[0][rows], self.rests[1]
            return _there_and_back(*self.edges, self.starts[rows.start :], *factors, block)

        return reduce(iadd, parallel_map(multiply, self.shares))


def _rows_of(graph: sparse.csr_array, rows: slice) -> sparse.csr_array:
    """graph[rows], several times faster."""
    starts = graph.indptr[rows.start : rows.stop + 1]
    edges, shape = slice(starts[0], starts[-1]), (len(starts) - 1, graph.shape[1])
    return sparse.csr_array((graph.data[edges], graph.indices[edges], starts - starts[0]), shape)


def dense_gram_product(
    graph: np.ndarray, row_factors: np.ndarray, column_factors: np.ndarray, block: np.ndarray
) -> np.ndarray:
    scaled = np.ascontiguousarray(column_factors * block)

    def multiply(rows: slice) -> np.ndarray:
        part, squares, total = graph[rows], row_factors[rows] ** 2, np.zeros(scaled.shape[::-1])
        for first in range(0, len(part), TILE):
            tile = part[first : first + TILE]
            total += (tile @ scaled * squares[first : first + TILE]).T @ tile
        return total

    return (
        column_factors
        * reduce(iadd, parallel_map(multiply, thread_shares(len(graph), graph.size))).T
    )


@kernel
def _there_and_back(
    weights: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    row_factors: np.ndarray,
    column_factors: np.ndarray,
    block: np.ndarray,
) -> np.ndarray:
    """Bᵀ B `block` in float32, where B is the graph with its rows and columns scaled."""
    m, width = block.shape
    result = np.empty((m, width), np.float32)
    # A panel of the block, then its image. Both stay in cache, with one line for each anchor.
    panels = np.zeros((2 * m + 1) * WIDTH, np.float32)
    source = -np.int64(panels.ctypes.data // np.uint64(4)) % WIDTH
    image = source + m * WIDTH
    for first in range(0, width, WIDTH):
        count = min(WIDTH, width - first)
        for j in range(m):
            at = source + j * WIDTH
            for f in range(np.uint64(count)):
                panels[np.uint64(at) + f] = block[j, np.uint64(first) + f]
            store(panels, at, load(panels, at) * spread(column_factors[j]))
            store(panels, image + j * WIDTH, spread(0))
        for i in range(len(row_factors)):
            edges = range(np.uint64(starts[i]), np.uint64(starts[i + 1]))
            total = spread(0)
            for e in edges:
                point = load(panels, source + columns[e] * WIDTH)
                total = total + spread(weights[e]) * point
            total = total * spread(row_factors[i] ** 2)
            for e in edges:
                at = image + columns[e] * WIDTH
                store(panels, at, multiply_add(spread(weights[e]), total, load(panels, at)))
        for j in range(m):
            at = image + j * WIDTH
            store(panels, at, load(panels, at) * spread(column_factors[j]))
            for f in range(np.uint64(count)):
                result[j, np.uint64(first) + f] = panels[np.uint64(at) + f]
    return result
