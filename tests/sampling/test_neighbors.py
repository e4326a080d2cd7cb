import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import fastrand as fr
from tests.sampling.exact import assert_distinct, independent, successive
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_outcomes

DEGREES = np.array([0, 1, 4, 5, 6, 0, 40, 2048, 2049, 9000, 0])
INDPTR = np.concatenate([[0], DEGREES.cumsum()])
INDICES = np.random.default_rng(0).integers(11, size=INDPTR[-1])
WEIGHTS = np.random.default_rng(1).integers(4, size=INDPTR[-1]).astype(float)


@pytest.mark.parametrize("weights", [None, [1, 0, 2, 3, 1], [1e200, 1, 0, 2, 1e-3], [1.7e308, 1e308, 1e308, 0, 1e308]])
@pytest.mark.parametrize("replace", [False, True])
def test_exact_distribution(weights, replace):
    graph, all_weights = ([0, 2, 7], [9, 9, 0, 1, 2, 3, 4]), weights and [1, 1, *weights]
    result = fr.sample_neighbors(graph, [1] * 30_000, 3, replace=replace, weights=all_weights, rng=1)
    assert_outcomes(result.indices.reshape(-1, 3), (independent if replace else successive)(weights or [1] * 5, 3))


@pytest.mark.parametrize("k", [0, 1, 5, 1500, 10**5])
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_each_row_gets_its_own_edges(k, replace, weights):
    rows = np.tile(np.arange(11), 2)[::-1]
    indptr, indices, edge_ids = fr.sample_neighbors((INDPTR, INDICES), rows, k, replace=replace, weights=weights, rng=2)
    assert np.array_equal(indices, INDICES[edge_ids]) and indptr[0] == 0 and indptr[-1] == len(indices)
    for row, sample in zip(rows, np.split(edge_ids, indptr[1:-1]), strict=True):
        edges = np.arange(INDPTR[row], INDPTR[row + 1])
        edges = edges if weights is None else edges[weights[edges] > 0]
        assert len(sample) == (k * bool(len(edges)) if replace else min(k, len(edges)))
        assert np.isin(sample, edges).all()
        if not replace:
            assert_distinct(sample)
            assert k < len(edges) or np.array_equal(sample, edges)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_minus_one_gives_every_edge(replace, weights):
    result = fr.sample_neighbors((INDPTR, INDICES), range(11), -1, replace=replace, weights=weights)
    assert np.array_equal(result.edge_ids, np.arange(len(INDICES)) if weights is None else np.flatnonzero(weights))
    with pytest.raises(ValueError, match="k=-2 must be at least -1"):
        fr.sample_neighbors((INDPTR, INDICES), [0], -2)


def test_a_hub_is_sampled_uniformly():
    edge_ids = fr.sample_neighbors((INDPTR, INDICES), [9] * 3000, 50, rng=3).edge_ids - INDPTR[9]
    assert_distinct(edge_ids.reshape(-1, 50))
    assert_counts(np.bincount(edge_ids // 30), np.full(300, 1 / 300))


@pytest.mark.parametrize("hold", [*HOLDINGS.values(), list, np.int32, np.uint16, np.uint64])
@pytest.mark.parametrize("rows", [[6, 2, 0, 6], [9, 9, 8], []])
def test_holdings(hold, rows):
    result = fr.sample_neighbors((hold(INDPTR), hold(INDICES)), rows, 3, weights=hold(WEIGHTS), rng=4)
    for got, wanted in zip(
        result, fr.sample_neighbors((INDPTR, INDICES), rows, 3, weights=WEIGHTS, rng=4), strict=True
    ):
        np.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_a_matrix_is_its_arrays(kind):
    graph = kind((WEIGHTS, INDICES, INDPTR), shape=(11, 11))
    expected = fr.sample_neighbors((INDPTR, INDICES), [6, 7], 3, rng=5).edge_ids
    assert np.array_equal(fr.sample_neighbors(graph, [6, 7], 3, rng=5).edge_ids, expected)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, ">i8"])
def test_the_graph_is_never_copied(dtype):
    graph = np.arange(0, 2_000_001, 4).astype(dtype), np.ones(2_000_000, dtype)
    fr.sample_neighbors(graph, [5, 7], 2, weights=graph[1])
    tracemalloc.start()
    fr.sample_neighbors(graph, [5, 7], 2, weights=graph[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


@pytest.mark.parametrize("dtype", [np.int64, np.int16])
@pytest.mark.parametrize(
    ("indptr", "indices", "rows", "weights", "message"),
    [
        ([0, 2], [0, 0], [1], None, r"rows\[0\]=1"),
        ([0, 2], [0, 0], [0, -1], None, r"rows\[1\]=-1"),
        ([0, 3, 2], [0, 0], [0], None, "row 0 the edges 0:3"),
        ([0, 1, 2], [1, 2, 0], [0], None, "for an edge list, use Graph.from_edges"),
        ([2, 0, 3], [1, 2, 0], [1], None, "edge list"),
        ([-1, 1, 2], [0, 0], [0], None, "row 0 the edges -1:1"),
        ([0, 2, 1, 2], [0, 0], [1], None, "row 1 the edges 2:1"),
        ([0, 2], [0, -4], [0], None, r"indices\[1\]=-4"),
        ([], [], [], None, "indptr"),
        ([0, 1, 3], [0, 0, 0], [1], [1, 1, -1], r"weights\[2\]=-1"),
        ([0, 2], [0, 0], [0], [np.nan, 1], r"weights\[0\]=nan"),
        ([0, 2], [0, 0], [0], [1], "each of the 2 edges"),
    ],
)
def test_errors(dtype, indptr, indices, rows, weights, message):
    with pytest.raises(ValueError, match=message):
        fr.sample_neighbors((np.array(indptr, dtype), np.array(indices, dtype)), rows, 2, weights=weights)


def test_bad_matrices():
    graph = sparse.csr_array(np.eye(3))
    with pytest.raises(TypeError, match="tocsr"):
        fr.sample_neighbors(graph.tocsc(), [0], 1)
    graph.indices[2] = 3
    with pytest.raises(ValueError, match=r"indices\[2\]=3 is outside \[0, 3\)"):
        fr.sample_neighbors(graph, [2], 1)
