"""Calls that force the branches that the table of examples does not reach."""

import numpy as np

import fastrand as fr
from fastrand._warmup._table import integers, uniform


def results():
    faint = uniform(3000, 2) * uniform(3000, 3)
    weights = np.where(faint > 0.8, 1e30, np.where(faint < 0.05, 0, faint))  # Rejection gives up on most rows.
    src, dst = integers(40, 3000), integers(40, 3000, 1)
    graph = fr.Graph.from_edges(src, dst, weights=weights, times=uniform(3000, 4))
    for before in None, 0.5:
        for replace in False, True:
            subgraph = graph.sample_subgraph(src[:70], [9, -1], replace=replace, before=before, rng=1)
            yield f"skewed subgraph {before} {replace}", subgraph
    yield "node2vec by scanning", graph.random_walks(src, 9, p=1e6, q=1e6, rng=2)
