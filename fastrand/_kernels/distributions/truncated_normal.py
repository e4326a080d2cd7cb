"""The truncated normal, by rejection (Robert, 1995). At least 6 candidates in 10 are accepted."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.generators import fill_bits
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.vmath import exp, expm1, log1p, open_unit
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import FINITE, NATIVE_FLOATS, POSITIVE_FINITE, Distribution, Domain, Relation
from fastrand._kernels.distributions.tiles import by_regime, retried
from fastrand._kernels.distributions.uniform import rounded_within


@inline
def _holds_the_bulk(low: float, high: float, loc: float, scale: float) -> bool:
    return (loc - low > 0.4 * scale) & (high - loc > 0.4 * scale) & (high - low > 2.3 * scale)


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
    """A truncated exponential, measured from the bound nearer the mean so that a far tail loses no digits."""
    bits, misses = stack(TILE, np.uint64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        low, high, loc, scale = at(parameters, i)
        upward = high - loc >= loc - low
        start, width = (low - loc if upward else loc - high) / scale, (high - low) / scale
        # The envelope touches the density this far along: Robert's optimum, or the middle if that is nearer.
        touch = min(2.0 / (start + math.sqrt(fma(start, start, 4.0))), 0.5 * width)
        rate, u = start + touch, open_unit(bits[i])
        flat = not rate * width > 1e-17
        step = u * width if flat else log1p(u * expm1(-rate * width)) * (-1.0 / rate)
        distance = u * (high - low) if flat else step * scale
        out[i] = low + distance if upward else high - distance
        misses[i] = step - touch
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        rejected[i] = open_unit(bits[i]) > exp(-0.5 * misses[i] * misses[i])


_unrounded = by_regime(_holds_the_bulk, retried(_propose_normal), retried(_propose_exponential))


@helper
def truncated_normal(stream: Array, out: Array, parameters: Parameters) -> None:
    values = stack(TILE, np.float64)
    _unrounded(stream, values[: out.size], parameters)
    for i in range(out.size):
        low, high, _, _ = at(parameters, i)
        out[i] = rounded_within(out, values[i], low, high, True)


_BOUND = Domain("a number, not NaN")
TRUNCATED_NORMAL = Distribution(
    truncated_normal,
    3,
    {"low": _BOUND, "high": _BOUND, "loc": FINITE, "scale": POSITIVE_FINITE},
    Relation(lambda low, high, loc, scale: low >= high, "low must be below high"),
    dtypes=NATIVE_FLOATS,
)
