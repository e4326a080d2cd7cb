"""Filling an array with walks: which kernel, on which index, and how many steps at a time."""

from fastrand._core.compile import Array
from fastrand._core.streams import fold_in
from fastrand._core.tasks import blocks
from fastrand._graph.edges import Edges
from fastrand._kernels.common.search import searchable
from fastrand._kernels.graph.node2vec import second_order
from fastrand._kernels.graph.walks import TILE, first_order

TRIALS_AT_A_TIME = 4096  # For each walk, so that Ctrl-C lands however long the walks are.


def fill_walks(key: Array, edges: Edges, starts: Array, p: float, q: float, out: Array) -> None:
    """Fill each row of `out` with a walk from its node in `starts`."""
    is_biased = p != 1 or q != 1
    index = edges.outgoing_sorted if is_biased else edges.outgoing
    tasks, walks, length = blocks(len(out), TILE), min(len(out), TILE), out.shape[1] - 1 if len(out) else 0
    near = min(q, 1.0)
    factors = near / p, near, near / q
    worst_trials = min(1 / min(factors), TRIALS_AT_A_TIME)
    steps = int(TRIALS_AT_A_TIME / worst_trials)
    for begin in range(0, max(length, 1), steps):
        end = min(begin + steps, length)
        nanoseconds, stretch = 8 * worst_trials * walks * (end - begin + 1), (index.buckets, out, starts, begin, end)
        if is_biased:
            indices = searchable(index.indices)
            second_order(
                tasks, 2 * nanoseconds, fold_in(key, begin), index.indptr, indices, *stretch, index.shares, factors
            )
        else:
            first_order(tasks, nanoseconds, fold_in(key, begin), index.indptr, index.indices, *stretch)
