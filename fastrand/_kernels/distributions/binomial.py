"""The binomial distribution. The samplers count the rarer outcome."""

import math

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, inline
from fastrand._core.llvm.generators import next_bits
from fastrand._core.llvm.hints import out_of_line
from fastrand._core.llvm.intrinsics import fma
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import exp, log1p, log_unchecked, open_unit
from fastrand._kernels.distributions.counting import SMALL_MEAN, factorial_excess, ratio_of_uniforms, searched
from fastrand._kernels.distributions.parameters import Parameters, at, derived
from fastrand._kernels.distributions.spec import COUNT, COUNTS, PROBABILITY, Distribution
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import by_regime

SMALL_MEAN_ALONE = 26  # For one value at a time, rejection pays later than it does in a tile.


@inline
def _is_small(n: float, odds: float) -> bool:
    return n * odds < SMALL_MEAN * (1.0 + odds)


@inline
def _at_zero(n: float, odds: float) -> float:
    return exp(-n * log1p(odds))


@inline
def _step(k: float, n: float, odds: float) -> float:
    return (n - k) * odds * (1.0 / (k + 1.0))


@inline
def _mode(n: float, p: float) -> float:
    return min(float(np.floor((n + 1.0) * p)), f64(n))


@inline
def _summary(n: float, odds: float) -> tuple[float, float, float]:
    q = 1.0 / (1.0 + odds)
    mode = _mode(n, odds * q)
    return mode, fma(n, odds * q, -mode), n * odds * q * q


@inline
def _log_relative(mode: float, delta: float, n: float, odds: float) -> float:
    slope = log_unchecked(odds * (n - mode + 1.0) / (mode + 1.0))
    return delta * slope - factorial_excess(mode, delta) - factorial_excess(n - mode, -delta)


_search, _search_one = searched(_at_zero, _step)
count_rarer = by_regime(_is_small, _search, ratio_of_uniforms(_summary, _log_relative)[0])


@inline
def squeeze(delta: float, variance: float) -> tuple[float, float]:
    """Bounds on `_log_relative`, for |delta| < variance / 2 - 1 (Kachitvichyanukul and Schmeiser, 1988)."""
    size, precision = abs(delta), 1.0 / variance
    normal = -0.5 * precision * delta * delta
    slack = size * precision * fma(fma(fma(size, 1 / 3, 0.625), size, 1 / 6), precision, 0.5)
    return normal - slack, normal + slack


@out_of_line
def _is_under(log_height: float, delta: float, n: float, odds: float) -> bool:
    return not log_height > _log_relative(_summary(n, odds)[0], delta, n, odds)


@tabled
def _transformed_rejection(lane: Array, n: float, odds: float) -> int:
    """Hörmann's BTRS (1993), in his letters. Unlike the tile's method it accepts most candidates with no logarithm."""
    mode, shift, variance = _summary(n, odds)
    deviation = math.sqrt(variance)
    b = fma(2.53, deviation, 1.15)
    a, inverse = fma(0.0248, b, -0.0873) + 0.01 * odds * (1.0 / (1.0 + odds)), 1.0 / b
    while True:
        u, v = open_unit(next_bits(lane)) - 0.5, open_unit(next_bits(lane))
        steepness = 1.0 / (0.5 - abs(u))
        delta = np.floor(fma(fma(2.0 * a, steepness, b), u, shift + 0.5))
        if (abs(u) <= 0.43) & (v <= fma(-4.2, inverse, 0.92)):
            break
        log_height = log_unchecked(v * fma(5.1, inverse, 2.83) * deviation / fma(a * steepness, steepness, b))
        low, high = squeeze(delta, variance)
        if (abs(delta) < 0.5 * variance - 1.0) & ((log_height < low) | (log_height > high)):
            if log_height < low:
                break
        elif _is_under(log_height, delta, n, odds):
            break
    return i64(mode) + i64(delta)


@inline
def count_one_rarer(lane: Array, n: float, odds: float) -> int:
    is_small = n * odds < SMALL_MEAN_ALONE * (1.0 + odds)
    return _search_one(lane, n, odds) if is_small else _transformed_rejection(lane, n, odds)


@inline
def _trials(n: int, p: float) -> float:
    return f64(n)


@inline
def _rarer_odds(n: int, p: float) -> float:
    return min(p, 1.0 - p) / max(p, 1.0 - p)


@helper
def binomial(stream: Array, out: Array, parameters: Parameters) -> None:
    count_rarer(stream, out, (derived(_trials, parameters, out.size), derived(_rarer_odds, parameters, out.size)))
    for i in range(out.size):
        n, p = at(parameters, i)
        out[i] = n - out[i] if p > 0.5 else out[i]


@inline
def one_binomial(lane: Array, n: int, p: float) -> int:
    count = count_one_rarer(lane, f64(n), _rarer_odds(n, p))
    return n - count if p > 0.5 else count


@inline
def _successes_step(k: float, n: int, p: float) -> float:
    return _step(k, f64(n), p / (1.0 - p))


BINOMIAL = Distribution(
    binomial, one_binomial, 5, {"n": COUNT, "p": PROBABILITY}, dtypes=COUNTS, tabulate=tabulator(_mode, _successes_step)
)
