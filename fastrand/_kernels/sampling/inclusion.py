"""The chance that an item is among k successive weighted draws.

It is close to 1 - exp(-w t), with t such that these chances add up to k (Rosén, 1972). To solve
for t without visiting every item, the weights are first grouped into narrow bins.
"""

import math

from fastrand._core.compile import Array, i64, serial, u64
from fastrand._core.llvm.intrinsics import bits_from_float
from fastrand._core.vmath import exp, expm1, log

# A bin keeps the exponent and 7 bits. Using its mean weight changes the sum by under 3 parts in a million.
BIN_SHIFT = 45
FAINT = -36.0  # Below this log(w t), 1 - exp(-w t) is w t to the last bit.
LOG_RANGE = 1600.0  # Of t, either way: beyond any ratio of two floats.


@serial
def bin_weights(weights: Array, lowest: int, counts: Array, sums: Array) -> None:
    """Count and add the positive weights in each bin, from the `lowest`."""
    for weight in weights:
        if weight > 0:
            place = i64(bits_from_float(weight) >> u64(BIN_SHIFT)) - lowest
            counts[place] += 1
            sums[place] += weight


@serial
def take_logs(values: Array) -> None:
    for i in range(len(values)):
        values[i] = log(values[i])


@serial
def log_ratio(k: int, total: float) -> float:
    """log(k / total), with the same bits on every system."""
    return log(float(k)) - log(total)


@serial
def solve_log_time(log_means: Array, counts: Array, k: int, log_time: float, terms: Array) -> float:
    """log t, by Newton's method from a first guess, bisecting whenever a step leaves the bracket."""
    low, high = -LOG_RANGE, LOG_RANGE
    for _ in range(200):
        for i in range(len(counts)):
            reach = exp(min(log_means[i] + log_time, 700.0))
            missed = expm1(-reach)
            terms[0, i], terms[1, i] = -counts[i] * missed, counts[i] * reach * (1 + missed)
        total, slope = 0.0, 0.0
        for i in range(len(counts)):
            total, slope = total + terms[0, i], slope + terms[1, i]
        if abs(total - k) <= 1e-12 * k:
            break
        low, high = (log_time, high) if total < k else (low, log_time)
        step = log_time + log(k / total) * total / slope
        log_time = step if low < step < high else (low + high) / 2
    return log_time


@serial
def log_counts(weights: Array, items: Array, log_time: float, saturate: bool, out: Array) -> None:
    """Write log(1 - exp(-w t)) for each item, or log(w t) unless `saturate`."""
    for i in range(len(items)):
        out[i] = weights[u64(items[i])]
    for i in range(len(out)):
        log_reach = log(out[i]) + log_time if out[i] > 0 else -math.inf
        out[i] = log(-expm1(-exp(log_reach))) if saturate & (log_reach > FAINT) else log_reach
