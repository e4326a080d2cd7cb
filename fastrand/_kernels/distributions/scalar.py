"""One value at a time from a lane, for `fastrand.jit`.

The lane here has a fifth word, which holds the second normal of a pair until it is wanted, or 0.
Nothing here raises: inside a prange, Numba would drop the exception and skip the later iterations.
"""

import math

from fastrand._core.compile import Array, i64, inline, u64
from fastrand._core.llvm.generators import next_bits
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, fma
from fastrand._core.streams import unit
from fastrand._core.vmath import exp, log, log_unit, open_unit
from fastrand._kernels.common.bounded import below
from fastrand._kernels.distributions.gamma import candidate, centre, is_rejected
from fastrand._kernels.distributions.normal import normal_pair

SPARE = 4


@inline
def random(lane: Array) -> float:
    return unit(next_bits(lane))


@inline
def _standard_normal(lane: Array) -> float:
    spare, lane[SPARE] = lane[SPARE], 0
    if spare:  # A normal is never exactly 0.
        return float_from_bits(spare)
    x, y = normal_pair(next_bits(lane), next_bits(lane))
    lane[SPARE] = bits_from_float(y)
    return x


@inline
def normal(lane: Array, loc: float, scale: float) -> float:
    if scale < 0:
        return math.nan
    return fma(_standard_normal(lane), scale, loc)


@inline
def exponential(lane: Array, scale: float) -> float:
    if scale < 0:
        return math.nan
    return -scale * log_unit(next_bits(lane))


@inline
def gamma(lane: Array, shape: float, scale: float) -> float:
    if shape < 0 or scale < 0:
        return math.nan
    d = centre(shape)
    while True:
        x, bits = _standard_normal(lane), next_bits(lane)
        v, bound = candidate(x, d)
        if open_unit(bits) < bound or not is_rejected(x, v, d, log_unit(bits)):
            break
    if shape < 1:
        return d * v * exp(log_unit(next_bits(lane)) / abs(shape) + log(scale))
    return d * v * scale


@inline
def integers(lane: Array, low: int, high: int) -> int:
    if low >= high:
        return low - 1
    return i64(u64(low) + below(lane, u64(high) - u64(low)))
