"""Checking and summing weights, and drawing from their running totals."""

import math
import sys

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, inline, u64
from fastrand._core.llvm.generators import next_bits
from fastrand._core.llvm.intrinsics import bits_from_float, reinterpret
from fastrand._core.streams import unit
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.search import search
from fastrand._kernels.sampling.reductions import column_sums

BLOCK = 4096  # Summed, then counted while it is still in L1.
# Totals outside this range are rescaled: they have overflowed, or are close to losing bits.
LEAST_TOTAL, GREATEST_TOTAL = 2.0**-900, 2.0**1000
GREATEST_WEIGHT = sys.float_info.max
SCALE_UP, SCALE_DOWN = 2.0**900, 2.0**-100


@runs
def sum_blocks(first: int, stop: int, _: Array, weights: Array, sums: Array) -> int:
    """Write each BLOCK's total, and its number of positive weights. A negative or NaN weight is a fault."""
    for block in range(first, stop):
        part = weights[block * BLOCK : (block + 1) * BLOCK]
        columns, bad = column_sums(part, 0, len(part))
        if bad:
            return block * BLOCK
        total, positive = 0.0, 0
        for column in columns:
            total += column
        for i in range(len(part)):
            positive += part[i] > 0
        sums[0, block], sums[1, block] = total, positive
    return DONE


@helper
def accumulate(weights: Array, totals: Array) -> float:
    """Write the running totals of non-negative weights, times the scale that is returned."""
    scale = 1.0
    while True:
        total = 0.0
        for i in range(len(weights)):
            total += f64(weights[i]) * scale
            totals[i] = total
        if scale != 1 or LEAST_TOTAL <= total <= GREATEST_TOTAL:
            return scale
        scale = SCALE_UP if total < LEAST_TOTAL else SCALE_DOWN


@inline
def is_usable(total: float) -> bool:
    return (total > 0) & (total < math.inf)


@inline
def draw_from_totals(lane: Array, totals: Array, count: int) -> int:
    """An index below `count`, in proportion to the steps of `totals`, which has a WINDOW of padding.

    A step of zero is never drawn.
    """
    target = unit(next_bits(lane)) * totals[u64(count - 1)]
    # Floats that are not negative are in the order of their bits.
    return search(reinterpret(totals, np.int64), 0, count - 1, i64(bits_from_float(target)))


@inline
def copy_weights(weights: Array, start: int, out: Array) -> None:
    """Fill `out`, with zero for a weight that has turned bad since it was checked."""
    for i in range(len(out)):
        weight = f64(weights[u64(start + i)])
        out[i] = min(weight if weight > 0 else 0.0, GREATEST_WEIGHT)


@helper
def draw_successively(lane: Array, weights: Array, totals: Array, out: Array) -> bool:
    """Fill `out` with weighted draws without replacement, zeroing the `weights` drawn. False if too few are positive.

    A repeat is rejected. The totals are rebuilt once half their mass is gone, so that a draw
    takes at most two attempts on average however skewed the weights are.
    """
    done = 0
    while done < len(out):
        scale = accumulate(weights, totals)
        allowance = totals[len(weights) - 1] / 2
        if not allowance:
            return False
        while done < len(out) and allowance > 0:
            index = u64(draw_from_totals(lane, totals, len(weights)))
            allowance -= weights[index] * scale
            out[u64(done)] = index
            done += weights[index] > 0
            weights[index] = 0
    return True
