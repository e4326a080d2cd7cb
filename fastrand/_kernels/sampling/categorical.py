"""Draws from rows that each have their own weights, or logits."""

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, inline, serial, u64
from fastrand._core.llvm.generators import next_bits, open_lane
from fastrand._core.llvm.intrinsics import like, reinterpret, stack
from fastrand._core.streams import unit
from fastrand._core.tasks import DONE, runs
from fastrand._core.vmath import exp
from fastrand._kernels.common.search import WINDOW
from fastrand._kernels.sampling.reductions import COLUMNS, column_sums, greatest
from fastrand._kernels.sampling.weights import GREATEST_TOTAL, LEAST_TOTAL, accumulate, draw_from_totals, is_usable

TILE = 2048  # Weights in a task, unless one row has more.


@inline
def _draw_by_columns(lane: Array, weights: Array, start: int, n: int, columns: tuple[float, ...]) -> int:
    """Choose a column by its sum, then an item in it. -1 if the total needs rescaling.

    Only an eighth of the running total is then added one weight at a time. It is added in the
    order that gave the column's sum, so it ends above the target, and on a positive weight.
    """
    totals, total = stack(COLUMNS, np.float64), 0.0
    for c in range(COLUMNS):
        total += columns[c]
        totals[c] = total
    if not LEAST_TOTAL <= total <= GREATEST_TOTAL:
        return -1
    target, column = unit(next_bits(lane)) * total, 0
    for c in range(COLUMNS - 1):
        column += totals[c] <= target
    for c in range(COLUMNS):
        totals[c] = columns[c]
    target, total, passed = unit(next_bits(lane)) * totals[u64(column)], 0.0, 0
    for step in range((n - 1) // COLUMNS):  # The last of a full column cannot be passed.
        total += f64(weights[u64(start + column + step * COLUMNS)])
        passed += total <= target
    return min(column + passed * COLUMNS, n - 1)  # It is only beyond if the weights have just changed.


@helper
def _draw_rows(lane: Array, weights: Array, n: int, out: Array, draws: int, totals: Array) -> int:
    """Returns the first row that is not a distribution, or -1."""
    for row in range(len(weights) // n):
        columns, bad = column_sums(weights, row * n, n)
        if bad:
            return row
        if draws == 1:
            out[row] = _draw_by_columns(lane, weights, row * n, n, columns)
            if out[row] >= 0:
                continue
        accumulate(weights[row * n : (row + 1) * n], totals)
        if not is_usable(totals[n - 1]):
            return row
        for i in range(row * draws, (row + 1) * draws):
            out[u64(i)] = draw_from_totals(lane, totals, n)
    return -1


@runs
def from_weights(
    first: int, stop: int, scratch: Array, key: Array, weights: Array, n: int, out: Array, draws: int, rows_each: int
) -> int:
    """Make `draws` from each row of `n` weights. A task is `rows_each` rows, and `scratch` is n + WINDOW words."""
    totals = reinterpret(scratch, np.float64)
    for task in range(first, stop):
        base = task * rows_each
        part = weights[base * n : (base + rows_each) * n]
        fault = _draw_rows(open_lane(key, task), part, n, out[base * draws :], draws, totals)
        if fault >= 0:
            return base + fault
    return DONE


@runs
def from_logits(
    first: int, stop: int, scratch: Array, key: Array, logits: Array, n: int, out: Array, draws: int, rows_each: int
) -> int:
    """As `from_weights`, with `scratch` for a task's weights too. NaN, +inf and a row of -inf all become NaN."""
    totals, space = reinterpret(scratch, np.float64), reinterpret(scratch[n + WINDOW :], logits.dtype)
    for task in range(first, stop):
        base = task * rows_each
        part = logits[base * n : (base + rows_each) * n]
        weights = space[: len(part)]
        for row in range(len(part) // n):
            top = like(part, greatest(part, row * n, n))
            for i in range(i64(n)):
                weights[u64(row * n + i)] = part[u64(row * n + i)] - top
        for i in range(len(weights)):
            weights[i] = exp(weights[i])
        fault = _draw_rows(open_lane(key, task), weights, n, out[base * draws :], draws, totals)
        if fault >= 0:
            return base + fault
    return DONE


@serial
def exponentiate(logits: Array) -> Array:
    """The weights of one row of logits."""
    top, weights = greatest(logits, 0, len(logits)), np.empty(len(logits))
    for i in range(len(logits)):
        weights[i] = exp(logits[i] - top)
    return weights
