import datetime
import itertools
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from tests.graph.oracles import EDGE_LISTS, NODES, as_lists, whole_subgraph
from tests.sampling.exact import independent, successive
from tests.support.stats import assert_counts, assert_outcomes


@given(EDGE_LISTS, st.lists(NODES, max_size=5), st.integers(0, 3), st.booleans(), st.booleans(), st.data())
def test_every_edge_once_for_fanouts_of_minus_one(edges, seeds, hops, weighted, replace, data):
    src, dst, weights, times = edges
    graph = fr.Graph.from_edges(src, dst, num_nodes=9, weights=weights if weighted else None, times=times)
    before = data.draw(st.none() | st.lists(st.integers(-4, 4), min_size=len(seeds), max_size=len(seeds)))
    subgraph = graph.sample_subgraph(seeds, [-1] * hops, replace=replace, before=before)
    assert as_lists(subgraph) == whole_subgraph(src, dst, seeds, hops, times, before)


@given(
    EDGE_LISTS,
    st.lists(NODES, max_size=5),
    st.lists(st.integers(0, 6), max_size=3),
    st.booleans(),
    st.booleans(),
    st.none() | st.integers(-4, 4),
)
def test_each_node_gets_its_fanout_of_real_edges(edges, seeds, fanouts, weighted, replace, before):
    src, dst, weights, times = (np.array(part, kind) for part, kind in zip(edges, (int, int, float, int), strict=True))
    graph = fr.Graph.from_edges(src, dst, num_nodes=8, weights=weights if weighted else None, times=times)
    nodes, edge_index, ids, nodes_per_hop, edges_per_hop = graph.sample_subgraph(
        seeds, fanouts, replace=replace, before=before, rng=len(src)
    )
    allowed = ((weights > 0) | (not weighted)) & (times < (9 if before is None else before))
    assert nodes[: len(seeds)].tolist() == seeds and allowed[ids].all()
    assert np.array_equal(nodes[edge_index], [src[ids], dst[ids]])
    assert sum(nodes_per_hop) == len(nodes) and sum(edges_per_hop) == len(ids)
    assert set(range(len(seeds), len(nodes))) <= set(edge_index[0])
    assert before is not None or len(set(nodes)) == len(nodes) - len(seeds) + len(set(seeds))
    for target, k in enumerate(np.repeat([*fanouts, 0], nodes_per_hop)):
        drawn, degree = ids[edge_index[1] == target], (allowed & (dst == nodes[target])).sum()
        assert len(drawn) == (k * bool(degree) if replace else min(k, degree))
        assert replace or len(set(drawn)) == len(drawn)


def as_sets(law):
    merged = Counter()
    for sample, chance in law.items():
        merged[tuple(sorted(sample))] += chance
    return merged


def star(weights, padding, timed):
    """Edges into node 0: the `weights`, then `padding` that are too faint to be drawn, then a late and heavy one."""
    count = len(weights) + padding + timed
    times = np.append(np.arange(count - timed)[::-1], [count] * timed)
    weights = [*weights, *[1e-300] * padding, *[1e308] * timed]
    return fr.Graph.from_edges(
        np.arange(count) + 1, [0] * count, weights=weights, times=times
    ), count if timed else None


WEIGHTS = [[1, 0, 2, 3, 1], [1e200, 1, 0, 2, 0.5], [1.7e308, 1e308, 1e308, 0, 1e308], [90, 1, 2, 1, 3]]


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("padding", [0, 70])
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("replace", [False, True])
def test_weighted_draws_have_the_exact_law(weights, padding, timed, replace):
    graph, before = star(weights, padding, timed)
    drawn = graph.sample_subgraph([0] * 12_000, [3], replace=replace, before=before, rng=1).edge_ids.reshape(-1, 3)
    assert_outcomes(np.sort(drawn), as_sets((independent if replace else successive)(weights, 3)))


def test_the_law_of_sets_tells_weights_from_their_squares():
    drawn = star([1, 0, 4, 9, 1], 0, False)[0].sample_subgraph([0] * 12_000, [3], rng=1).edge_ids.reshape(-1, 3)
    with pytest.raises(AssertionError):
        assert_outcomes(np.sort(drawn), as_sets(successive(WEIGHTS[0], 3)))


@pytest.mark.parametrize("weights", [None, np.ones(300)])
def test_a_hub_is_sampled_evenly_up_to_each_seeds_time(weights):
    times = np.random.default_rng(0).permutation(300)
    graph = fr.Graph.from_edges(np.arange(300) + 1, [0] * 300, times=times, weights=weights)
    drawn = times[graph.sample_subgraph([0] * 4000, [9], before=[40, 250] * 2000, rng=2).edge_ids].reshape(-1, 2, 9)
    for column, before in enumerate([40, 250]):
        assert_counts(np.bincount(drawn[:, column].ravel(), minlength=300), (np.arange(300) < before) / before)


def test_only_minus_one_takes_edges_of_weight_zero():
    graph = fr.Graph.from_edges([1, 2], [0, 0], weights=[0, 1])
    assert [graph.sample_subgraph([0], [k]).edge_ids.tolist() for k in (-1, 2, 2**70)] == [[0, 1], [1], [1]]


def test_hops_are_independent():
    graph = fr.Graph.from_edges([1, 2, 3, *[4, 5, 6] * 3], np.repeat(range(4), 3), times=[0] * 12)
    nodes = graph.sample_subgraph([0] * 9000, [1, 1], before=1, rng=3).nodes.reshape(3, -1)
    assert_outcomes(nodes[1:].T, dict.fromkeys(itertools.product([1, 2, 3], [4, 5, 6]), 1 / 9))


@pytest.mark.parametrize(
    ("times", "before", "count"),
    [
        ([2**62, 2**62 + 1, 2**62 + 2], 2**62 + 2, 2),
        ([2**62 - 1, 2**62], 2.0**62, 1),
        ([1, 2, 3], 2.5, 2),
        ([-3, 2, 3], np.inf, 3),
        ([1 - 2**63, 2], -np.inf, 0),
        ([1 - 2**63, 2], -(2**63), 0),
        ([2.0**53, 2.0**53 + 2], 2**53 + 1, 1),
        ([2.0**53, 2.0**53 + 4], 2**53 + 3, 1),
        ([-np.inf, -1.5, -0.0, 0.0, 1.0], 0.0, 2),
        (np.float32([0.1, 0.2]), np.float32(0.2), 1),
        (np.array(["2024-01-01", "2024-01-02"], "M8[D]"), np.datetime64("2024-01-02T00:00:00"), 1),
        (np.array(["2024-01-01", "2024-01-02"], "M8[D]"), np.datetime64("2024-01-02T00:00:01"), 2),
        (np.array(["2024-01-01", "2024-01-02"], "M8[ns]"), datetime.date(2024, 1, 2), 1),
        (np.array(["2024-01-01", "2024-01-02"], "M8[ns]"), datetime.datetime(9999, 1, 1), 2),
        (np.array(["1700-01-01", "2024-01-02"], "M8[ns]"), np.datetime64("1000"), 0),
        (np.array(["1700-01-01", "2024-01-02"], "M8[ns]"), np.datetime64("2024-01"), 1),
        (np.array([5, 10**9], "m8[ns]"), np.timedelta64(1, "s"), 1),
    ],
)
def test_times_are_compared_exactly(times, before, count):
    graph = fr.Graph.from_edges([1] * len(times), [0] * len(times), times=times)
    assert graph.sample_subgraph([0], [-1], before=before).edge_ids.tolist() == list(range(count))


def test_pandas_times():
    pd = pytest.importorskip("pandas")
    times = pd.Series(pd.date_range("2024-01-01", periods=3, freq="ns", tz="Asia/Tokyo"))
    graph = fr.Graph.from_edges([1] * 3, [0] * 3, times=times)
    for before in times[2], times[2:], [times[2].tz_convert("UTC")]:
        assert graph.sample_subgraph([0], [-1], before=before).edge_ids.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"seeds": [0, 3]}, ValueError, r"seeds\[1\]=3 is outside \[0, 3\)"),
        ({"seeds": [True]}, TypeError, "seeds must hold integers"),
        ({"fanouts": [2, -2]}, ValueError, r"fanouts\[1\]=-2"),
        ({"fanouts": 5}, TypeError, "for each hop"),
        ({"fanouts": [2**31 - 1], "replace": True}, ValueError, r"fanouts\[0\] asks for"),
        ({"before": [1, 2]}, ValueError, "one for each of the 1 seeds"),
        ({"before": [np.nan]}, ValueError, r"before\[0\]=nan"),
        ({"before": np.datetime64("2024")}, TypeError, "cannot be compared"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message):
        fr.Graph.from_edges([0, 1], [1, 2], times=[1, 2]).sample_subgraph(**{"seeds": [1], "fanouts": [1]} | arguments)


def test_before_needs_times():
    with pytest.raises(ValueError, match="pass times="):
        fr.Graph.from_edges([0], [1]).sample_subgraph([0], [1], before=3)


@pytest.mark.parametrize("weighted", [False, True])
def test_memory_follows_the_sample(weighted):
    src = np.arange(500_000)
    graph = fr.Graph.from_edges(src, src % 2, weights=1 + src * 0 if weighted else None)
    graph.sample_subgraph([], [5])  # Builds the index.
    fr.Graph.from_edges([0], [0], weights=[1] if weighted else None).sample_subgraph([0], [5])  # Compiles.
    tracemalloc.start()
    graph.sample_subgraph([0, 1], [5, 5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
