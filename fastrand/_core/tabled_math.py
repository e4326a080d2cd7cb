"""`vmath`'s logarithm and exponential for one value at a time, where a long polynomial leaves the CPU waiting.

A lookup in a small table, which a vector loop could not afford, shortens each polynomial by half
or more. They take float64, are within 3 ulps, and give the same bits everywhere.
"""

from decimal import Decimal
from typing import Any, cast

from fastrand._core import vmath
from fastrand._core.compile import F, bind, inline, u64
from fastrand._core.llvm.constants import constant_table
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, fma
from fastrand._core.vmath import LN2, LN2_REST, ROUNDER

STEP_BITS = 8
STEPS = 1 << STEP_BITS


def _inverses() -> list[float]:
    """1 / (1 + j / STEPS), rounded, for j as a signed byte."""
    return [STEPS / (STEPS + (j if j < STEPS // 2 else j - STEPS)) for j in range(STEPS)]


_inverse_table = constant_table(_inverses)
_log_table = constant_table(lambda: [-Decimal(inverse).ln() for inverse in _inverses()])
_power_table = constant_table(lambda: [(Decimal(2).ln() * j / STEPS).exp() for j in range(STEPS)])


@inline
def _log_of_parts(exponent: float, fraction: float, _: tuple[float, ...]) -> float:
    j = bits_from_float(fraction + ROUNDER / STEPS) & u64(STEPS - 1)
    r = fma(fraction + 1.0, _inverse_table()[j], -1.0)
    square = r * r
    series = fma(square, fma(square, -1 / 6, fma(r, 1 / 5, -1 / 4)), fma(r, 1 / 3, -1 / 2))
    return fma(exponent, LN2, _log_table()[j]) + fma(square, series, r)


@inline
def exp(x: float) -> float:
    x = -750.0 if x < -750.0 else 710.0 if x > 710.0 else x
    rounded = fma(x, STEPS / LN2, ROUNDER)
    k, steps = rounded - ROUNDER, bits_from_float(rounded)
    r = fma(k, -LN2_REST / STEPS, fma(k, -LN2 / STEPS, x))
    biased = (steps >> u64(STEP_BITS)) + u64(2 * 1023)
    half = biased >> u64(1)  # Two powers of 2 let the result overflow or fade out.
    power = _power_table()[steps & u64(STEPS - 1)] * float_from_bits(half << u64(52))
    series = fma(r * r, fma(r * r, 1 / 24, fma(r, 1 / 6, 1 / 2)), r)
    return fma(series, power, power) * float_from_bits((biased - half) << u64(52))


def _rebound(function: F, **replacements: Any) -> F:
    return cast(F, inline(bind(getattr(function, "py_func", function), **replacements)))


log_unchecked = _rebound(vmath.log_unchecked, _log_of_parts=_log_of_parts)
log = _rebound(vmath.log, _log_of_parts=_log_of_parts)
log1p = _rebound(vmath.log1p, log=log)


def tabled(formula: F) -> F:
    """An inline copy of a function, plain or inline, whose own calls to `vmath`'s functions go to these."""
    return _rebound(formula, exp=exp, log=log, log1p=log1p, log_unchecked=log_unchecked)
