"""The binomial distribution. The samplers count the rarer outcome."""

import numpy as np

from fastrand._core.compile import Array, f64, helper, inline
from fastrand._core.llvm.intrinsics import fma
from fastrand._core.vmath import exp, log1p, log_unchecked
from fastrand._kernels.distributions.counting import SMALL_MEAN, factorial_excess, ratio_of_uniforms, searched
from fastrand._kernels.distributions.parameters import Parameters, at, derived
from fastrand._kernels.distributions.spec import COUNT, COUNTS, PROBABILITY, Distribution
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import by_regime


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


_count_rarer = by_regime(_is_small, searched(_at_zero, _step), ratio_of_uniforms(_summary, _log_relative))


@inline
def _trials(n: int, p: float) -> float:
    return f64(n)


@inline
def _rarer_odds(n: int, p: float) -> float:
    return min(p, 1.0 - p) / max(p, 1.0 - p)


@helper
def binomial(stream: Array, out: Array, parameters: Parameters) -> None:
    _count_rarer(stream, out, (derived(_trials, parameters, out.size), derived(_rarer_odds, parameters, out.size)))
    for i in range(out.size):
        n, p = at(parameters, i)
        out[i] = n - out[i] if p > 0.5 else out[i]


@inline
def _successes_step(k: float, n: int, p: float) -> float:
    return _step(k, f64(n), p / (1.0 - p))


BINOMIAL = Distribution(
    binomial, 5, {"n": COUNT, "p": PROBABILITY}, dtypes=COUNTS, tabulate=tabulator(_mode, _successes_step)
)
