"""Example calls on graphs."""

import functools

import numpy as np

from fastrand._core.compile import Array
from fastrand._generator.generator import default_rng
from fastrand._graph.graph import Graph
from fastrand._sampling.neighbors import sample_neighbors
from fastrand._warmup._table import Example, integers, uniform


def _data(size: int, each: int, weighted: bool = False) -> tuple[Graph, Array, np.random.Generator]:
    """A graph with hubs, and enough nodes to start from for `size` results at `each` a node."""
    n = min(max(size // 10, 500), 200_000)
    src, dst = ((n * skew * skew).astype(np.int64) for skew in (uniform(12 * n, 1), uniform(12 * n, 2)))
    weights = uniform(len(src), 3) if weighted else None
    graph = Graph.from_edges(src, dst, num_nodes=n, weights=weights, times=integers(1000, len(src), 4))
    return graph, integers(n, max(size // each, 1), 5), default_rng(0)


def _subgraph(name: str, weighted: bool, before: int | None) -> Example:
    return Example(
        name,
        lambda graph, seeds, rng: graph.sample_subgraph(seeds, [5, 4], before=before, rng=rng),
        functools.partial(_data, each=25, weighted=weighted),
    )


def _walks(name: str, weighted: bool, p: float, q: float) -> Example:
    return Example(
        name,
        lambda graph, starts, rng: graph.random_walks(starts, 10, p=p, q=q, rng=rng),
        functools.partial(_data, each=10, weighted=weighted),
    )


EXAMPLES = [
    _subgraph("subgraph", False, None),
    _subgraph("subgraph by weight", True, None),
    _subgraph("subgraph by time", False, 600),
    _subgraph("subgraph by weight and time", True, 600),
    _walks("walks", False, 1, 1),
    _walks("walks by weight", True, 1, 1),
    _walks("node2vec", False, 0.5, 2),
    _walks("node2vec by weight", True, 100, 0.01),
    Example(
        "neighbours in a Graph",
        lambda graph, rows, rng: sample_neighbors(graph, rows, 10, rng=rng),
        functools.partial(_data, each=10),
    ),
]
