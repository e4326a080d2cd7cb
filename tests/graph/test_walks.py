import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from fastrand._graph import walking
from tests.graph.oracles import EDGE_LISTS, NODES, walk_law
from tests.support.stats import assert_counts, assert_outcomes

# Directed and unsorted, with a repeated edge, a self-loop, a dead end (4) and a node whose weights are zero (5).
SRC = [0, 1, 0, 2, 1, 1, 0, 2, 3, 2, 1, 3, 5, 3, 1]
DST = [2, 3, 1, 0, 0, 2, 3, 2, 4, 1, 0, 1, 0, 5, 5]
WEIGHTS = [1, 2, 3, 1, 0.5, 2, 1, 1, 1, 4, 1, 2, 0, 1, 0]
BIASES = [(1, 1), (0.5, 2), (4, 0.25), (0.25, 1), (3, 1), (1e-3, 1e3), (1e3, 1e-3), (1e3, 1e3), (1e-3, 1e-3)]


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(("p", "q"), BIASES)
def test_walks_have_the_exact_law(weights, p, q):
    walks = fr.Graph.from_edges(SRC, DST, weights=weights).random_walks([0] * 20_000, 4, p=p, q=q, rng=1)
    assert_outcomes(walks, walk_law(SRC, DST, weights, 0, 4, p, q))


@pytest.mark.parametrize(("p", "q"), [(1.2, 1), (1, 1.2)])
def test_the_law_tells_a_slightly_wrong_bias(p, q):
    with pytest.raises(AssertionError):
        walks = fr.Graph.from_edges(SRC, DST).random_walks([0] * 20_000, 4, p=p, q=q, rng=1)
        assert_outcomes(walks, walk_law(SRC, DST, None, 0, 4))


@pytest.mark.parametrize(("p", "q"), BIASES[:3])
def test_a_walk_in_stretches_has_the_same_law(monkeypatch, p, q):
    monkeypatch.setattr(walking, "TRIALS_AT_A_TIME", 1)
    walks = fr.Graph.from_edges(SRC, DST).random_walks([0] * 20_000, 4, p=p, q=q, rng=2)
    assert_outcomes(walks, walk_law(SRC, DST, None, 0, 4, p, q))


@pytest.mark.parametrize(("p", "q"), [(0.01, 0.5), (1, 1e3), (1e100, 1e100)])
def test_node2vec_between_hubs(p, q):
    """0 and 1 have 400 neighbours each, of which they share 100."""
    order = np.random.default_rng(0).permutation(802)
    src, dst = np.repeat([0, 1], 401)[order], np.r_[1, 2:402, 0, 302:702][order]
    weights = np.where((src == 0) & (dst != 1), 0, 1 + dst % 3)
    walks = fr.Graph.from_edges(src, dst, weights=weights).random_walks([0] * 20_000, 2, p=p, q=q, rng=3)
    assert_outcomes(walks, walk_law(src.tolist(), dst.tolist(), weights.tolist(), 0, 2, p, q))


def test_a_long_walk_visits_nodes_by_their_degrees():
    src, dst = [0, 0, 0, 1, 3], [1, 2, 3, 2, 4]
    (walk,) = fr.Graph.from_edges(src + dst, dst + src).random_walks([0], 300_000, rng=4)
    assert_counts(np.bincount(walk[::50]), np.bincount(src + dst) / 10)


@given(EDGE_LISTS, st.lists(NODES, max_size=9), st.integers(0, 9), st.booleans(), st.sampled_from(BIASES))
def test_walks_follow_edges_until_there_is_none(edges, starts, length, weighted, bias):
    src, dst, weights, _ = edges
    graph = fr.Graph.from_edges(src, dst, num_nodes=8, weights=weights if weighted else None)
    walks = graph.random_walks(starts, length, p=bias[0], q=bias[1], rng=length)
    assert walks.shape == (len(starts), length + 1) and walks[:, 0].tolist() == starts
    pairs = {(a, b) for a, b, weight in zip(src, dst, weights, strict=True) if weight or not weighted}
    for a, b in zip(walks[:, :-1].flat, walks[:, 1:].flat, strict=True):
        assert (a, b) in pairs if any(a == source for source, _ in pairs) else b == -1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"starts": [0, -1]}, r"starts\[1\]=-1"),
        ({"length": -1}, "length=-1"),
        ({"p": 0}, "p must"),
        ({"q": np.nan}, "q must"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(ValueError, match=message):
        fr.Graph.from_edges(SRC, DST).random_walks(**{"starts": [0], "length": 1} | arguments)


def test_too_many_steps_are_refused_at_once():
    with pytest.raises((ValueError, MemoryError), match="length"):
        fr.Graph.from_edges(SRC, DST).random_walks([0] * 9, 10**17)
