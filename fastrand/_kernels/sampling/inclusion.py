"""The chance that an item is among k successive weighted draws, given how the other items fared.

The draws are the first k to arrive in a race, where an item of weight w takes an exponential time of
rate w. If t is when the next one arrives, an item that was drawn had to beat t, and its chance of that
is 1 - exp(-w t). Dividing by this chance makes any sum over the sample exactly unbiased (Cohen and
Kaplan, 2007). Given the order of the draws, each wait is exponential at the rate of the mass then left.

The weights are the leaves of a sum tree.
"""

import math

import numpy as np

from fastrand._core.compile import Array, entry, i64, u64
from fastrand._core.llvm.generators import fill_bits, open_stream
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.streams import fold_in
from fastrand._core.vmath import exp, expm1, log, log_unit
from fastrand._kernels.sampling.rejection import WAITS
from fastrand._kernels.sampling.sum_tree import cover

TILE = 512
FAINT = -36.0  # Below this log(w t), 1 - exp(-w t) is w t to the last bit.


@entry
def log_ratio(k: int, total: float) -> float:
    """log(k / total), with the same bits on every system."""
    return log(float(k)) - log(total)


@entry
def read_leaves(tree: Array, items: Array, k: int, out: Array) -> float:
    """Write the weight of each item. Returns the sum of the first `k`."""
    leaves, total = tree[len(tree) // 2 :], 0.0
    for i in range(len(items)):
        out[i] = leaves[min(u64(items[i]), u64(len(leaves) - 1))]
    for i in range(k):
        total += out[i]
    return total


@entry
def mass_outside(tree: Array, ordered: Array) -> float:
    """The weight of all but some sorted items, found without subtracting."""
    total, start = 0.0, i64(0)
    for item in ordered:
        total, start = total + cover(tree, start, item, 0.0)[0], item + 1
    return total + cover(tree, start, len(tree) // 2, 0.0)[0]


@entry
def log_next_arrival(key: Array, drawn: Array, rest: float) -> float:
    """log t, from the weights `drawn`, in their order, and the positive mass of the `rest`."""
    stream, bits = open_stream(fold_in(key, WAITS), 0), stack(TILE, np.uint64)
    waits, masses = stack(TILE, np.float64), stack(TILE, np.float64)
    mass, time = rest, 0.0  # Times are in units of 1 / rest, so that none overflows.
    for done in range(0, len(drawn) + 1, TILE):
        count = min(TILE, len(drawn) + 1 - done)
        for i in range(count):
            mass += drawn[u64(len(drawn) - done - i)] if done + i else 0.0
            masses[i] = mass
        fill_bits(stream, bits, count)
        for i in range(count):
            waits[i] = -log_unit(bits[i]) * (rest / masses[i])
        for i in range(count):
            time += waits[i]
    return log(time) - log(rest)


@entry
def to_log_counts(weights: Array, log_time: float, saturate: bool) -> None:
    """Replace each w by log(1 - exp(-w t)), or by log(w t) unless `saturate`."""
    for i in range(len(weights)):
        log_reach = log(weights[i]) + log_time if weights[i] > 0 else -math.inf
        weights[i] = log(-expm1(-exp(log_reach))) if saturate & (log_reach > FAINT) else log_reach
