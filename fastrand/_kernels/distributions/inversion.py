"""Continuous distributions whose inverse CDF is a short formula."""

import math
from collections.abc import Callable

from fastrand._core.compile import Array, inline
from fastrand._core.llvm.generators import next_bits
from fastrand._core.llvm.hints import choose
from fastrand._core.llvm.intrinsics import fma
from fastrand._core.tabled_math import tabled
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
from fastrand._kernels.distributions.tiles import ScalarSampler, TileSampler, both_from_bits, from_bits
from fastrand._kernels.distributions.ziggurat import standard_exponential


@inline
def _standard_exponential(bits: int, first: float, second: float = 0.0) -> float:
    return -log_unit(bits)


def _of_exponential(formula: Callable[..., float], staged: bool) -> tuple[TileSampler, ScalarSampler]:
    """Both samplers of ``formula(e, *parameters)``, for a standard exponential e. A long formula is `staged`."""
    alone = tabled(formula)
    one = inline(lambda lane, *values: alone(standard_exponential(lane), *values))
    if staged:
        return from_bits(_standard_exponential, formula), one
    return from_bits(inline(lambda bits, *values: formula(-log_unit(bits), *values)), native=True), one


@inline
def _exponential(e: float, scale: float) -> float:
    return scale * e


@inline
def _gumbel(e: float, loc: float, scale: float) -> float:
    return fma(-scale, log_unchecked(e), loc)


@inline
def laplace(bits: int, loc: float, scale: float) -> float:
    return fma(scale, signed(log_unit(bits), bits), loc)


@inline
def one_laplace(lane: Array, loc: float, scale: float) -> float:
    return fma(scale, signed(standard_exponential(lane), next_bits(lane)), loc)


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
def _rayleigh(e: float, scale: float) -> float:
    return scale * math.sqrt(2.0 * e)


@inline
def cauchy(bits: int) -> float:
    x, y = point_on_circle(bits)
    return y / x


@inline
def triangular(bits: int, left: float, mode: float, right: float) -> float:
    u, width = open_unit(bits), right - left
    peak = (mode - left) / width
    rising = u <= peak
    distance = width * math.sqrt(choose(rising, u * peak, (1.0 - u) * (1.0 - peak)))
    return choose(rising, left + distance, right - distance)


@inline
def _log_weibull(e: float, a: float) -> float:
    return -math.inf if a == 0 else log_unchecked(e) * (1.0 / a)


@inline
def _weibull(logarithm: float, a: float) -> float:
    return exp(logarithm)


_one_log_weibull = tabled(_log_weibull)


@tabled
def one_weibull(lane: Array, a: float) -> float:
    return exp(_one_log_weibull(standard_exponential(lane), a))


_LOCATION_AND_SCALE = {"loc": ANY, "scale": NON_NEGATIVE}
EXPONENTIAL = Distribution(*_of_exponential(_exponential, False), 0.7, {"scale": NON_NEGATIVE}, dtypes=NATIVE_FLOATS)
GUMBEL = Distribution(*_of_exponential(_gumbel, True), 1.5, _LOCATION_AND_SCALE)
LAPLACE = Distribution(from_bits(laplace), one_laplace, 0.8, _LOCATION_AND_SCALE)
LOGISTIC = Distribution(*both_from_bits(logistic), 1, _LOCATION_AND_SCALE)
PARETO = Distribution(*_of_exponential(_pareto, True), 1.5, {"a": POSITIVE})
POWER = Distribution(*_of_exponential(_power, True), 1.5, {"a": POSITIVE})
RAYLEIGH = Distribution(*_of_exponential(_rayleigh, False), 1, {"scale": NON_NEGATIVE})
CAUCHY = Distribution(*both_from_bits(cauchy), 0.8, {})
WEIBULL = Distribution(from_bits(_standard_exponential, _log_weibull, _weibull), one_weibull, 2, {"a": NON_NEGATIVE})
TRIANGULAR = Distribution(
    *both_from_bits(triangular),
    0.7,
    {"left": ANY, "mode": ANY, "right": ANY},
    Relation(lambda left, mode, right: left > mode, "left > mode"),
    Relation(lambda left, mode, right: mode > right, "mode > right"),
    Relation(lambda left, mode, right: left == right, "left == right"),
    Relation(lambda left, mode, right: right - left > GREATEST, "right - left must be finite"),
)
