import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from mvbench.numerics.graphs import edges
from mvbench.numerics.graphs.bipartite import (
    components,
    constrain_rank,
    count_components,
    cut,
    singular_vectors,
)
from mvbench.numerics.graphs.neighbours import adaptive_graph
from mvbench.numerics.parallel import serial_blas
from mvbench.numerics.views import DenseView
from tests.plain import bipartite as plain
from tests.samples import blobs


def anchor_graph(n, m):
    samples = blobs(n=n, noise=1.5)[0][0]
    return adaptive_graph(DenseView(samples), 8, samples[:m])


@pytest.mark.parametrize(("n", "m"), [(150, 60), (450, 410)])
def test_matches_the_plain_transcription(n, m):
    graph = anchor_graph(n, m)
    mean, by_rows, passes, _ = plain.cut(graph.toarray(), 3, 0.1, 10, 50)
    found = constrain_rank(graph, 3, 50)
    assert found.passes == passes > 1
    assert_allclose(found.graph.toarray(), mean, atol=1e-5)
    assert_allclose(found.by_rows.toarray(), by_rows, atol=1e-5)


def test_repeated_singular_values_are_all_found():
    graph = sparse.csr_array(sparse.block_diag([anchor_graph(200, 190)] * 4))
    found = singular_vectors(graph, 8)
    samples, anchors, *_ = plain.embed(graph.toarray(), 8)
    assert_allclose(found.samples @ found.anchors.T, samples @ anchors.T, atol=1e-6)


def test_recovers_from_too_many_components():
    graph = anchor_graph(150, 60)
    start = singular_vectors(graph, 3)
    assert count_components(cut(graph, 3, start, 1e6, 1).graph) > 3
    assert count_components(cut(graph, 3, start, 1e6, 50).graph) == 3


@pytest.mark.parametrize("k", [2, 3])
def test_a_graph_with_enough_components_is_kept(k):
    graph = sparse.csr_array(np.kron(np.eye(3), np.ones((4, 2))))
    assert constrain_rank(graph, k, 50).graph is graph
    assert_array_equal(components(graph)[:12], np.repeat([0, 1, 2], 4))


def test_an_unused_anchor_changes_nothing():
    graph = anchor_graph(150, 30)
    padded = sparse.hstack([graph, sparse.csr_array((150, 1))], format="csr")
    expected = constrain_rank(graph, 3, 50).graph.toarray()
    assert_allclose(constrain_rank(padded, 3, 50).graph.toarray()[:, :30], expected, atol=1e-9)


def test_a_dense_graph_has_the_same_singular_vectors():
    graph = anchor_graph(700, 650).toarray()
    found = singular_vectors(graph, 3)
    samples, anchors, *_ = plain.embed(graph, 3)
    assert_allclose(found.samples @ found.anchors.T, samples @ anchors.T, atol=1e-6)


@pytest.mark.parametrize("change", [1e-4, 10])
def test_an_earlier_cut_changes_nothing(change):
    graph = anchor_graph(450, 410)
    other = graph.copy()
    other.data *= 1 + change * np.random.default_rng(0).random(other.nnz)
    found = constrain_rank(graph, 5, 50, constrain_rank(other, 5, 50).history)
    assert_allclose(found.graph.toarray(), constrain_rank(graph, 5, 50).graph.toarray(), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_components_are_scipys(seed):
    graph = sparse.csr_array(np.random.default_rng(seed).random((60, 40)) < 0.03, dtype=float)
    square = sparse.block_array([[None, graph], [graph.T, None]])
    assert_array_equal(components(graph), connected_components(square)[1])


def test_sharing_the_edges_among_threads_changes_nothing(monkeypatch):
    graph = anchor_graph(450, 410)
    whole = constrain_rank(graph, 3, 50).graph.toarray()
    monkeypatch.setattr(edges, "MIN_SHARE", 500)
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads), serial_blas():
            found.append(constrain_rank(graph, 3, 50).graph.toarray())
    assert_array_equal(*found)
    assert_allclose(found[0], whole, atol=1e-5)


def test_an_anchor_with_edges_far_below_float32_is_still_solved_for():
    rng = np.random.default_rng(0)
    rows, columns = np.repeat(np.arange(900), 5), rng.integers(450, size=4500)
    weights = rng.random(4500) * np.where(columns == 7, 1e-140, 1)
    graph = sparse.csr_array((weights, (rows, columns)), (900, 450))
    dense = graph.toarray()
    normalised = dense / np.sqrt(np.outer(dense.sum(axis=1), dense.sum(axis=0)))
    expected = np.linalg.svd(normalised)[2][:3]
    found = singular_vectors(graph, 3).anchors * np.sqrt(2)
    assert_allclose(np.abs(expected @ found), np.eye(3), atol=1e-4)
