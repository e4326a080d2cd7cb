"""The Poisson distribution, and the negative binomial as its mixture over a gamma."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.vmath import exp, log_unchecked
from fastrand._kernels.distributions.counting import SMALL_MEAN, factorial_excess, ratio_of_uniforms, searched
from fastrand._kernels.distributions.gamma import gamma
from fastrand._kernels.distributions.parameters import TILE, Parameters, derived
from fastrand._kernels.distributions.spec import (
    COUNTS,
    POSITIVE_FINITE,
    POSITIVE_PROBABILITY,
    Distribution,
    Domain,
    Relation,
)
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import by_regime

MAX_RATE = 2.0**63 - 10 * math.sqrt(2.0**63)  # Ten standard deviations short of overflow, as in NumPy.


@inline
def _is_small(lam: float) -> bool:
    return lam < SMALL_MEAN


@inline
def _at_zero(lam: float) -> float:
    return exp(-lam)


@inline
def _step(k: float, lam: float) -> float:
    return lam * (1.0 / (k + 1.0))


@inline
def _mode(lam: float) -> float:
    return float(np.floor(lam))


@inline
def _summary(lam: float) -> tuple[float, float, float]:
    return _mode(lam), lam - _mode(lam), lam


@inline
def _log_relative(mode: float, delta: float, lam: float) -> float:
    return delta * log_unchecked(lam / (mode + 1.0)) - factorial_excess(mode, delta)


poisson = by_regime(_is_small, searched(_at_zero, _step), ratio_of_uniforms(_summary, _log_relative))


@inline
def _odds_against(p: float) -> float:
    return (1.0 - p) / p


@helper
def negative_binomial(stream: Array, out: Array, parameters: Parameters) -> None:
    rates = stack(TILE, np.float64)
    gamma(stream, rates[: out.size], (parameters[0], derived(_odds_against, (parameters[1],), out.size)))
    for i in range(out.size):
        rates[i] = rates[i] if rates[i] < MAX_RATE else MAX_RATE
    poisson(stream, out, (rates,))


@inline
def _failures_mode(n: float, p: float) -> float:
    return _mode(max(n - 1.0, 0.0) * _odds_against(p))


@inline
def _failures_step(k: float, n: float, p: float) -> float:
    return (k + n) / (k + 1.0) * (1.0 - p)


POISSON = Distribution(
    poisson,
    4,
    {"lam": Domain(f"between 0 and {MAX_RATE:.4g}", -0.0, MAX_RATE)},
    dtypes=COUNTS,
    tabulate=tabulator(_mode, _step),
)
NEGATIVE_BINOMIAL = Distribution(
    negative_binomial,
    7,
    {"n": POSITIVE_FINITE, "p": POSITIVE_PROBABILITY},
    Relation(lambda n, p: (1 - p) / p * (n + 10 * n**0.5) > MAX_RATE, "n is too large or p too small for int64 draws"),
    dtypes=COUNTS,
    tabulate=tabulator(_failures_mode, _failures_step),
)
