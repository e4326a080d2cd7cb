"""Continuous distributions whose inverse CDF is a short formula."""

import math

from fastrand._core.compile import inline
from fastrand._core.llvm.intrinsics import fma
from fastrand._core.vmath import exp, expm1, log_unchecked, log_unit, open_unit, point_on_circle, signed
from fastrand._kernels.distributions.spec import (
    ANY,
    GREATEST,
    NATIVE_FLOATS,
    NON_NEGATIVE,
    POSITIVE,
    Distribution,
    Relation,
)
from fastrand._kernels.distributions.tiles import from_bits


@inline
def exponential(bits: int, scale: float) -> float:
    return -scale * log_unit(bits)


@inline
def _standard_exponential(bits: int, first: float, second: float = 0.0) -> float:
    return -log_unit(bits)


@inline
def _gumbel(e: float, loc: float, scale: float) -> float:
    return fma(-scale, log_unchecked(e), loc)


@inline
def laplace(bits: int, loc: float, scale: float) -> float:
    return fma(scale, signed(log_unit(bits), bits), loc)


@inline
def logistic(bits: int, loc: float, scale: float) -> float:
    u = open_unit(bits)
    return fma(scale, log_unchecked(u / (1.0 - u)), loc)


@inline
def _pareto(e: float, a: float) -> float:
    return expm1(e * (1.0 / a))


@inline
def _power(e: float, a: float) -> float:
    return exp(e * (-1.0 / a))


@inline
def rayleigh(bits: int, scale: float) -> float:
    return scale * math.sqrt(-2.0 * log_unit(bits))


@inline
def cauchy(bits: int) -> float:
    x, y = point_on_circle(bits)
    return y / x


@inline
def triangular(bits: int, left: float, mode: float, right: float) -> float:
    u, width = open_unit(bits), right - left
    peak = (mode - left) / width
    rising = u <= peak
    distance = width * math.sqrt(u * peak if rising else (1.0 - u) * (1.0 - peak))
    return left + distance if rising else right - distance


@inline
def _log_weibull(e: float, a: float) -> float:
    return -math.inf if a == 0 else log_unchecked(e) * (1.0 / a)


@inline
def _weibull(logarithm: float, a: float) -> float:
    return exp(logarithm)


_LOCATION_AND_SCALE = {"loc": ANY, "scale": NON_NEGATIVE}
EXPONENTIAL = Distribution(from_bits(exponential, native=True), 0.7, {"scale": NON_NEGATIVE}, dtypes=NATIVE_FLOATS)
GUMBEL = Distribution(from_bits(_standard_exponential, _gumbel), 1.5, _LOCATION_AND_SCALE)
LAPLACE = Distribution(from_bits(laplace), 0.8, _LOCATION_AND_SCALE)
LOGISTIC = Distribution(from_bits(logistic), 1, _LOCATION_AND_SCALE)
PARETO = Distribution(from_bits(_standard_exponential, _pareto), 1.5, {"a": POSITIVE})
POWER = Distribution(from_bits(_standard_exponential, _power), 1.5, {"a": POSITIVE})
RAYLEIGH = Distribution(from_bits(rayleigh), 1, {"scale": NON_NEGATIVE})
CAUCHY = Distribution(from_bits(cauchy), 0.8, {})
WEIBULL = Distribution(from_bits(_standard_exponential, _log_weibull, _weibull), 2, {"a": NON_NEGATIVE})
TRIANGULAR = Distribution(
    from_bits(triangular),
    0.7,
    {"left": ANY, "mode": ANY, "right": ANY},
    Relation(lambda left, mode, right: left > mode, "left > mode"),
    Relation(lambda left, mode, right: mode > right, "mode > right"),
    Relation(lambda left, mode, right: left == right, "left == right"),
    Relation(lambda left, mode, right: right - left > GREATEST, "right - left must be finite"),
)
