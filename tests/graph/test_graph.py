"""Making, storing and sharing a Graph."""

import copy
import multiprocessing
import pickle
import pickletools
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import fastrand as fr
from tests.graph.oracles import as_lists
from tests.support.holdings import HOLDINGS

STORED = Path(__file__).with_name("graphs-v1.pickle")  # A pickle of graphs(). Never write it again.
SRC, DST = np.array([3, 0, 2, 0, 3, 1, 0, 2]), np.array([0, 2, 2, 1, 1, 3, 2, 0])
WEIGHTS, TIMES = np.array([1, 2, 0, 4, 0.5, 1, 1, 3]), np.array([5, 3, 8, 1, 1, 9, 2, 4])
COO = sparse.coo_array((WEIGHTS, (SRC, DST)), shape=(5, 5))


def graphs():
    return [
        fr.Graph.from_edges(SRC, DST, num_nodes=5),
        fr.Graph.from_edges(SRC, DST, weights=WEIGHTS, times=TIMES.astype("M8[s]")),
        fr.Graph(([0, 2, 3, 3, 5], [3, 1, 0, 2, 1]), weights=WEIGHTS[:5], times=TIMES[:5] / 2),
    ]


def draw(graph):
    return (
        repr(graph),
        as_lists(graph.sample_subgraph([0, 1, 2], [1, 2], rng=1)),
        graph.random_walks([0, 1, 3] * 5, 6, q=2, rng=2).tolist(),
        as_lists(fr.sample_neighbors(graph, [0, 3], 1, rng=3)),
    )


def edges_of(graph):
    """(src, dst) in the graph's own numbering."""
    nodes, edge_index, ids, *_ = graph.sample_subgraph(range(graph.num_nodes), [-1])
    return nodes[edge_index][:, ids.argsort()].tolist()


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_every_scipy_layout(kind, layout):
    matrix = getattr(sparse, f"{layout}_{kind}")(COO if layout == "coo" else COO + COO.T)
    if layout == "dia":
        matrix.data[:] = 1
    assert edges_of(fr.Graph(matrix)) == np.array(matrix.tocoo().coords).tolist()


@pytest.mark.filterwarnings("ignore:Sparse")
def test_every_torch_layout():
    torch = pytest.importorskip("torch")
    uncoalesced = torch.sparse_coo_tensor(np.array([SRC, DST]), WEIGHTS, (5, 5), requires_grad=True)
    assert edges_of(fr.Graph(uncoalesced)) == [SRC.tolist(), DST.tolist()]
    dense = torch.from_numpy(COO.toarray())
    for tensor, layout in [
        (dense.to_sparse_csr(), "csr"),
        (dense.to_sparse_csc(), "csc"),
        (dense.to_sparse_bsr((1, 1)), "csr"),
        (dense.to_sparse_bsc((1, 1)), "csc"),
    ]:
        matrix = sparse.coo_array(COO.toarray()).asformat(layout)
        assert edges_of(fr.Graph(tensor)) == edges_of(fr.Graph(matrix))
        assert np.array_equal(*(fr.NegativeSampler(m).sample(range(5), 2, rng=0) for m in (tensor, matrix)))


@pytest.mark.parametrize("hold", [*HOLDINGS.values(), list])
def test_holdings(hold):
    held = fr.Graph.from_edges(hold(SRC.astype("u2")), hold(DST), weights=hold(WEIGHTS), times=hold(TIMES))
    assert draw(held) == draw(graphs()[1])


def test_a_graph_keeps_its_own_edges():
    src, weights, matrix = SRC.astype(np.int32), WEIGHTS.copy(), COO.tocsr()
    made = [fr.Graph.from_edges(src, DST, weights=weights), fr.Graph(matrix, weights=matrix.data)]
    expected = list(map(draw, copy.deepcopy(made)))
    src[:] = weights[:] = matrix.indices[:] = matrix.indptr[:] = matrix.data[:] = 0
    assert list(map(draw, made)) == expected


@pytest.mark.parametrize("weights", [None, WEIGHTS[::-1]])
def test_neighbours_of_a_graph_use_its_edge_numbers_and_weights(weights):
    indptr, indices, ids = fr.sample_neighbors(graphs()[1], [2, 0, 3], -1, weights=weights)
    assert ids.tolist() == ([7, 1, 3, 6, 0, 4] if weights is None else [2, 7, 1, 3, 6, 0, 4])
    assert np.array_equal(indices, DST[ids]) and np.array_equal(np.repeat([2, 0, 3], np.diff(indptr)), SRC[ids])
    with pytest.raises(ValueError, match=r"weights\[6\]=-1"):
        fr.sample_neighbors(graphs()[0], [0], 1, weights=np.where(np.arange(8) == 6, -1, 1))


@pytest.fixture
def mapped(tmp_path):
    np.save(tmp_path / "indptr.npy", np.arange(0, 1_000_001, 100, dtype=np.int32))
    np.save(tmp_path / "indices.npy", np.tile(np.arange(0, 10_000, 100, dtype=np.int32), 10_000))
    return [np.load(tmp_path / f"{name}.npy", mmap_mode="r+") for name in ("indptr", "indices")]


@pytest.mark.parametrize("q", [1, 2])
def test_a_memory_mapped_csr_is_not_copied_for_walks(mapped, q):
    matrix = sparse.csr_array((np.ones(1_000_000, bool), *mapped[::-1]), shape=(10_000, 10_000))
    fr.Graph(matrix).random_walks([0], 9, q=q)
    tracemalloc.start()
    fr.Graph(matrix).random_walks([0], 9, q=q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


@pytest.mark.parametrize("q", [1, 2])
def test_walks_stay_in_bounds_when_the_file_changes(mapped, q):
    graph = fr.Graph(mapped, weights=np.ones(1_000_000))
    graph.random_walks([], 2, q=q)
    mapped[0][::300], mapped[1][::7] = 2**31 - 1, -(2**31)
    walks = graph.random_walks(np.arange(1000), 20, q=q, rng=0)
    assert (walks[:, -1] == -1).mean() > 0.9 and -1 <= walks.min() <= walks.max() < 10_000


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: fr.Graph.from_edges([0, -1], [1, 1]), ValueError, r"src\[1\]=-1"),
        (lambda: fr.Graph.from_edges([0, 1], [1, 2], num_nodes=2), ValueError, r"dst\[1\]=2 is outside \[0, 2\)"),
        (lambda: fr.Graph.from_edges([0], [1, 2]), ValueError, "one length"),
        (lambda: fr.Graph.from_edges([0.0], [1]), TypeError, "src must hold integers"),
        (lambda: fr.Graph.from_edges([0], [10**18]), ValueError, "number them from 0"),
        (lambda: fr.Graph.from_edges([0, 0], [1, 1], weights=[1, np.inf]), ValueError, r"weights\[1\]=inf"),
        (lambda: fr.Graph.from_edges([0, 0], [1, 1], weights=[1]), ValueError, "each of the 2 edges"),
        (lambda: fr.Graph.from_edges([0, 0], [1, 1], times=[1, np.nan]), ValueError, r"times\[1\]=nan"),
        (lambda: fr.Graph((SRC, DST)), ValueError, "edge list"),
        (lambda: fr.Graph(np.array([SRC, DST])), TypeError, "from_edges"),
        (lambda: fr.Graph(sparse.csr_array((2, 3))), ValueError, "square"),
        (lambda: fr.Graph(([0, 2, 1, 3], [0, 0, 0])), ValueError, r"indptr\[2\]=1"),
        (lambda: fr.Graph(([0, 1, 2], [0, 2])), ValueError, r"indices\[1\]=2"),
    ],
)
def test_errors(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_graph_without_nodes():
    graph = fr.Graph.from_edges([], [], weights=[])
    assert graph.random_walks([], 3, q=2).shape == (0, 4)
    assert as_lists(graph.sample_subgraph([], [2])) == ([], [[], []], [], [0, 0], [0])


def test_pickles():
    assert list(map(draw, pickle.loads(STORED.read_bytes()))) == list(map(draw, graphs()))
    stored = pickle.dumps(graphs(), 3)
    assert list(map(draw, pickle.loads(stored))) == list(map(draw, graphs()))
    assert {name for op, name, _ in pickletools.genops(stored) if op.name == "GLOBAL"} == {"fastrand Graph"}
    for number, before in (1, np.datetime64(4, "s")), (2, 2):
        pair = pickle.loads(STORED.read_bytes())[number], graphs()[number]
        first, second = (graph.sample_subgraph([1, 2], [-1], before=before) for graph in pair)
        assert as_lists(first) == as_lists(pickle.loads(pickle.dumps(second)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_builds_nothing_again(monkeypatch):
    graph, context = graphs()[1], multiprocessing.get_context("fork")
    expected = draw(graph)
    monkeypatch.setattr("fastrand._graph.edges.Index.__init__", None)
    worker = context.Process(target=lambda: sys.exit(draw(graph) != expected))
    worker.start()
    worker.join(60)
    assert worker.exitcode == 0
