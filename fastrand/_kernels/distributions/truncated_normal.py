"""The truncated normal, by rejection (Robert, 1995). At least 6 candidates in 10 are accepted."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.vmath import exp, expm1, log1p, open_unit
from fastrand._kernels.distributions.normal import fill_normals, one_normal
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import FINITE, NATIVE_FLOATS, POSITIVE_FINITE, Distribution, Domain, Relation
from fastrand._kernels.distributions.tiles import by_regime, retried
from fastrand._kernels.distributions.uniform import rounded_within


@inline
def _deviations(start: float, end: float, scale: float) -> float:
    """(end - start) / scale, even if the difference overflows."""
    vast = abs(end - start) == math.inf
    return (0.5 * end - 0.5 * start if vast else end - start) / scale * (2.0 if vast else 1.0)


@inline
def _holds_the_bulk(low: float, high: float, loc: float, scale: float) -> bool:
    below, above = _deviations(low, loc, scale), _deviations(loc, high, scale)
    return (below > 0.4) & (above > 0.4) & (below + above > 2.3)


@inline
def _candidate(bits: int, low: float, high: float, loc: float, scale: float) -> tuple[float, float]:
    """A truncated exponential, measured from the bound nearer the mean so that a far tail loses no digits.

    Also how many deviations it is from where that envelope touches the density.
    """
    upward = high - loc >= loc - low
    start, width = _deviations(loc if upward else high, low if upward else loc, scale), _deviations(low, high, scale)
    touch = min(2.0 / (start + math.sqrt(fma(start, start, 4.0))), 0.5 * width)  # Robert's optimum, or the middle.
    rate, u = start + touch, open_unit(bits)
    flat = not rate * width > 1e-17
    step = u * width if flat else log1p(u * expm1(-rate * width)) * (-1.0 / rate)
    narrow = flat & (high - low < math.inf)  # The width in deviations may have underflowed.
    amount, unit = u if narrow else step, high - low if narrow else scale
    return fma(amount if upward else -amount, unit, low if upward else high), step - touch


@inline
def _is_rejected(bits: int, miss: float) -> bool:
    return open_unit(bits) > exp(-0.5 * miss * miss)


@helper
def _propose_normal(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    normals = stack(TILE, np.float64)
    fill_normals(stream, normals, out.size)
    for i in range(out.size):
        low, high, loc, scale = at(parameters, i)
        x = out[i] = fma(scale, normals[i], loc)
        rejected[i] = (x < low) | (x > high)


@helper
def _propose_exponential(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    bits, misses = stack(TILE, np.uint64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i], misses[i] = _candidate(bits[i], *at(parameters, i))
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        rejected[i] = _is_rejected(bits[i], misses[i])


_unrounded = by_regime(_holds_the_bulk, retried(_propose_normal), retried(_propose_exponential))


@helper
def truncated_normal(stream: Array, out: Array, parameters: Parameters) -> None:
    values = stack(TILE, np.float64)
    _unrounded(stream, values[: out.size], parameters)
    for i in range(out.size):
        low, high, _, _ = at(parameters, i)
        out[i] = rounded_within(out, values[i], low, high, True)


@inline
def one_truncated_normal(lane: Array, low: float, high: float, loc: float, scale: float) -> float:
    while _holds_the_bulk(low, high, loc, scale):
        x = one_normal(lane, loc, scale)
        if low <= x <= high:
            return x
    while True:
        x, miss = _candidate(next_bits(lane), low, high, loc, scale)
        if not _is_rejected(next_bits(lane), miss):
            return rounded_within(x, x, low, high, True)


_BOUND = Domain("a number, not NaN")
TRUNCATED_NORMAL = Distribution(
    truncated_normal,
    one_truncated_normal,
    3,
    {"low": _BOUND, "high": _BOUND, "loc": FINITE, "scale": POSITIVE_FINITE},
    Relation(lambda low, high, loc, scale: low >= high, "low must be below high"),
    dtypes=NATIVE_FLOATS,
)
