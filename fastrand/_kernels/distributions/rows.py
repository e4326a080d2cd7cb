"""One row at a time from a lane: Dirichlet, counts by category, a weighted index and a shuffle.

They need no scratch and never raise. Bad parameters give NaN or -1.
"""

import math

import numpy as np

from fastrand._core.compile import Address, Array, by_address, f64, helper, i64, inline, u64
from fastrand._core.llvm.generators import LANE_WORDS, next_bits, seed_lane
from fastrand._core.llvm.intrinsics import memory_at, stack
from fastrand._core.streams import Key, unit
from fastrand._core.vmath import exp, log
from fastrand._kernels.common.alias import draw_one
from fastrand._kernels.common.bounded import below
from fastrand._kernels.distributions.binomial import count_one_rarer
from fastrand._kernels.distributions.driver import FILLED, REFUSED
from fastrand._kernels.distributions.gamma import centre, one_cube, one_gamma
from fastrand._kernels.distributions.hypergeometric import MAX_BALLS, one_hypergeometric
from fastrand._kernels.distributions.parameters import read_operands
from fastrand._kernels.distributions.spec import GREATEST
from fastrand._kernels.distributions.splitting import add_exactly, last_share, rounding_of
from fastrand._kernels.distributions.ziggurat import standard_exponential

SAFE_PEAK = 0.5  # With a concentration this large, a row's gammas cannot all underflow, even in float32.
# Of a filler here: a float64 for each category; a total; the size of the floats that were given, or 0 for integers.
OPERANDS = (0, 0, 0, 0, 0), 0, 0


@inline
def _peak(weights: Array) -> float:
    """The greatest, or NaN unless all are finite and not negative."""
    peak, valid = 0.0, True
    for j in range(len(weights)):
        peak = max(peak, f64(weights[j]))
        valid &= (weights[j] >= 0) & (weights[j] <= GREATEST)
    return peak if valid else math.nan


@inline
def _fill(out: Array, value: float) -> None:
    for j in range(len(out)):
        out[j] = value


@helper
def one_dirichlet(lane: Array, alpha: Array, out: Array) -> None:
    peak = _peak(alpha) if len(alpha) == len(out) else math.nan
    if not peak > 0:
        _fill(out, peak)
        return
    if peak >= SAFE_PEAK:
        for j in range(len(out)):
            out[j] = one_gamma(lane, f64(alpha[j]) + 0.0, 1.0 / peak)
    else:  # In logarithms, which are scaled by the peak so that they cannot all be infinite.
        top = -math.inf
        for j in range(len(out)):
            shape = f64(alpha[j]) + 0.0
            out[j] = peak * log(one_cube(lane, shape) * centre(shape)) - standard_exponential(lane) * (peak / shape)
            top = max(top, out[j])
        for j in range(len(out)):
            out[j] = exp((out[j] - top) / peak)
    total = 0.0
    for j in range(len(out)):
        total += out[j]
    for j in range(len(out)):
        out[j] *= 1.0 / total


@helper
def _deal(lane: Array, n: int, pvals: Array, last: float, out: Array) -> None:
    """Each category takes a binomial share of what is left. `last` stands for the last of `pvals`."""
    rest, lost, final = last, 0.0, 0
    for j in range(len(out) - 1):
        rest, lost = add_exactly(rest, lost, f64(pvals[j]))
        final = j if pvals[j] > 0 else final
    final = len(out) - 1 if last > 0 else final
    _fill(out, 0)
    for j in range(final):
        if not n:
            break
        own = f64(pvals[j])
        rest, lost = add_exactly(rest, lost, -own)
        others = max(rest + lost, 0.0)
        if own > 0:
            rarer = count_one_rarer(lane, f64(n), min(own, others) / max(own, others))
            out[j], n = (rarer, n - rarer) if own <= others else (n - rarer, rarer)
    out[final] = n


@inline
def one_multinomial(lane: Array, n: int, pvals: Array, out: Array) -> None:
    _fill(out, n)
    last = last_share(pvals, rounding_of(pvals.itemsize))
    if last >= 0 and n >= 0 and len(pvals) == len(out) and i64(out[0]) == n:  # The last: n fits the dtype.
        _deal(lane, n, pvals, last, out)
    else:
        _fill(out, -1)


@inline
def one_index(lane: Array, weights: Array) -> int:
    """Count the running sums that a uniform point has passed, which takes no unpredictable branch."""
    peak = _peak(weights)
    if not peak > 0:
        return -1
    scale = 2.0**-512 if peak > 2.0**512 else 2.0**512 if peak < 2.0**-512 else 1.0
    total = 0.0
    for j in range(len(weights)):
        total += weights[j] * scale
    point, running, index = unit(next_bits(lane)) * total, 0.0, 0  # Below the total, even after rounding.
    for j in range(len(weights) - 1):
        running += weights[j] * scale
        index += running <= point
    return index


@inline
def one_from_table(lane: Array, table: Array) -> int:
    return draw_one(lane, table._buckets)  # type: ignore[attr-defined]


@inline
def shuffle(lane: Array, x: Array) -> None:
    """Fisher and Yates, along the first axis."""
    for here in range(1, len(x)):
        i, j = u64(here), below(lane, here + 1)
        if x.ndim == 1:
            x[i], x[j] = x[j], x[i]
        else:
            first, second = x[i], x[j]
            for index in np.ndindex(first.shape):
                first[index], second[index] = second[index], first[index]


@inline
def _opened(key: Key, address: Address, lane: Array) -> tuple[Address, int, int, int]:
    """Seed the lane, and read the OPERANDS."""
    seed_lane(lane, key, 0, 0)
    (data, length, _, _, _), total, itemsize = read_operands(address, OPERANDS)
    return data, length, total, itemsize


@by_address
def fill_dirichlets(key: Key, block: int, address: Address, out: Address, size: int) -> int:
    lane = stack(LANE_WORDS, np.uint64)
    data, length, _, _ = _opened(key, address, lane)
    alpha = memory_at(data, length, np.float64)
    if not _peak(alpha) >= 0:
        return i64(REFUSED)
    for start in range(0, size if out else 0, length):
        one_dirichlet(lane, alpha, memory_at(out, size, np.float64)[start : start + length])
    return i64(FILLED)


@by_address
def fill_multinomials(key: Key, block: int, address: Address, out: Address, size: int) -> int:
    lane = stack(LANE_WORDS, np.uint64)
    data, length, n, itemsize = _opened(key, address, lane)
    pvals = memory_at(data, length, np.float64)
    last = last_share(pvals, rounding_of(itemsize))
    if last < 0 or n < 0:
        return i64(REFUSED)
    for start in range(0, size if out else 0, length):
        _deal(lane, n, pvals, last, memory_at(out, size, np.int64)[start : start + length])
    return i64(FILLED)


@by_address
def fill_hypergeometrics(key: Key, block: int, address: Address, out: Address, size: int) -> int:
    lane = stack(LANE_WORDS, np.uint64)
    data, length, nsample, itemsize = _opened(key, address, lane)
    colors, counts, total = memory_at(data, length, np.float64), memory_at(out, size, np.int64), 0.0
    for color in colors:
        total += color
    if itemsize or not (_peak(colors) >= 0 and 0 <= nsample <= total <= MAX_BALLS):
        return i64(REFUSED)
    for start in range(0, size if out else 0, length):
        wanted, others = nsample, i64(total)
        for j in range(length):
            others -= i64(colors[j])
            counts[start + j] = one_hypergeometric(lane, i64(colors[j]), others, wanted) if wanted else 0
            wanted -= counts[start + j]
    return i64(FILLED)
