"""The Poisson distribution, and the negative binomial as its mixture over a gamma.

A large mean takes Ahrens and Dieter's method (1982). Rounding down a normal of the same mean and
variance gives each count nearly its Poisson mass. Where it gives too much, the candidate is
sometimes dropped for one drawn from where it gives too little. That happens about once in
8 sqrt(mean) draws, and a squeeze accepts nearly all the others with no logarithm.
"""

import math
from typing import Any

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline
from fastrand._core.llvm.generators import LANE_WORDS, fill_bits, next_bits, seed_lane
from fastrand._core.llvm.hints import likely, out_of_line
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import exp, log1p, open_unit, signed
from fastrand._kernels.distributions.counting import searched, stirling_error
from fastrand._kernels.distributions.gamma import gamma, one_gamma
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import TILE, Parameters, at, derived
from fastrand._kernels.distributions.spec import (
    COUNTS,
    POSITIVE_FINITE,
    POSITIVE_PROBABILITY,
    Distribution,
    Domain,
    Relation,
)
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import by_regime, find_flagged
from fastrand._kernels.distributions.ziggurat import standard_exponential, standard_normal

MAX_RATE = 2.0**63 - 10 * math.sqrt(2.0**63)  # Ten standard deviations short of overflow, as in NumPy.
LARGE_MEAN = 10  # The paper's squeeze and hat hold from here.
# The hat over the missing mass, in standard deviations: HAT_HEIGHT / mean * exp(-|t - HAT_CENTRE|), from HAT_START.
HAT_HEIGHT, HAT_CENTRE, HAT_START = 0.1069, 1.8, -0.6744


@inline
def _is_small(lam: float) -> bool:
    return lam < LARGE_MEAN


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
def _rounded(x: float, lam: float) -> float:
    """The count at x standard deviations, less the mode, which a huge mean would otherwise round away."""
    return float(np.floor(fma(math.sqrt(lam), x, lam - _mode(lam))))


@inline
def is_doubtful(delta: float, u: float, lam: float) -> bool:
    short = lam - _mode(lam) - delta
    return 6.0 * lam * lam * u < short * short * short


@tabled
def masses(delta: float, lam: float) -> tuple[float, float]:
    """The chances of the mode plus `delta` under Poisson and under the rounded normal, each times sqrt(2π lam)."""
    short, z = lam - _mode(lam) - delta, _mode(lam) + delta + 1.0
    inverse = 1.0 / z
    exact = exp(fma(z - 0.5, log1p((short - 1.0) * inverse), 1.0 - short) - stirling_error(inverse))
    # The normal's mass in a cell, as a series of Hermite polynomials at the cell's middle.
    precision = 1.0 / lam
    square = (short - 0.5) * (short - 0.5) * precision
    earlier, hermite, weight, series = 0.0, 1.0, 1.0, 1.0
    for n in range(0, 12, 2):
        earlier, hermite = hermite, (square - (2 * n + 1)) * hermite - n * (n - 1) * earlier
        weight *= precision * (0.25 / ((n + 2) * (n + 3)))
        series = fma(weight, hermite, series)
    return exact if z > 0.5 else 0.0, series * exp(-0.5 * square)


@out_of_line
def _settle(delta: float, bits: int, seed: int, lam: float) -> float:
    """A doubtful candidate if it passes the exact test, or else one from the missing mass."""
    exact, normal = masses(delta, lam)
    if (1.0 - open_unit(bits)) * normal < exact:
        return delta
    lane, height = stack(LANE_WORDS, np.uint64), HAT_HEIGHT * math.sqrt(math.tau / lam)
    seed_lane(lane, (bits, seed), 0, 0)
    while True:
        distance, bits = standard_exponential(lane), next_bits(lane)
        x = HAT_CENTRE + signed(distance, bits)
        delta = _rounded(x, lam)
        exact, normal = masses(delta, lam)
        if (x > HAT_START) & (height * open_unit(bits) * exp(-distance) <= exact - normal):
            return delta


@helper
def _from_normals(stream: Array, out: Array, parameters: Parameters) -> None:
    normals, bits, seeds = stack(TILE, np.float64), stack(TILE, np.uint64), stack(TILE, np.uint64)
    doubtful, positions = stack(TILE, np.uint8), stack(TILE, np.uint16)
    fill_normals(stream, normals, out.size)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        (lam,) = at(parameters, i)
        delta = _rounded(normals[i], lam)
        out[i], doubtful[i] = i64(lam) + i64(delta), is_doubtful(delta, open_unit(bits[i]), lam)
    count = find_flagged(doubtful, out.size, positions)
    fill_bits(stream, seeds, count)
    for j in range(count):
        i = positions[j]
        (lam,) = at(parameters, i)
        out[i] = i64(lam) + i64(_settle(_rounded(normals[i], lam), bits[i], seeds[j], lam))


_search, _search_one = searched(_at_zero, _step)
poisson = by_regime(_is_small, _search, _from_normals)


@inline
def one_poisson(lane: Array, lam: float) -> int:
    if _is_small(lam):
        return _search_one(lane, lam)  # type: ignore[no-any-return]
    delta, bits = _rounded(standard_normal(lane), lam), next_bits(lane)
    if not likely(not is_doubtful(delta, open_unit(bits), lam)):
        delta = _settle(delta, bits, next_bits(lane), lam)
    return i64(lam) + i64(delta)


_walk_out = tabulator(_mode, _step)


def _tabulate(parameters: Parameters, limit: int) -> Any:
    """A table spans 20 standard deviations, and must be well within the limit to beat a sampler this quick."""
    return _walk_out(parameters, limit) if 60 * math.sqrt(parameters[0]) < limit else None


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
def one_negative_binomial(lane: Array, n: float, p: float) -> int:
    rate = one_gamma(lane, n, _odds_against(p))
    return one_poisson(lane, rate if rate < MAX_RATE else MAX_RATE)


@inline
def _failures_mode(n: float, p: float) -> float:
    return _mode(max(n - 1.0, 0.0) * _odds_against(p))


@inline
def _failures_step(k: float, n: float, p: float) -> float:
    return (k + n) / (k + 1.0) * (1.0 - p)


POISSON = Distribution(
    poisson,
    one_poisson,
    3,
    {"lam": Domain(f"between 0 and {MAX_RATE:.4g}", -0.0, MAX_RATE)},
    dtypes=COUNTS,
    tabulate=_tabulate,
)
NEGATIVE_BINOMIAL = Distribution(
    negative_binomial,
    one_negative_binomial,
    7,
    {"n": POSITIVE_FINITE, "p": POSITIVE_PROBABILITY},
    Relation(
        lambda n, p: (1 - p) / p * (n + 10 * np.sqrt(n)) > MAX_RATE, "n is too large or p too small for int64 draws"
    ),
    dtypes=COUNTS,
    tabulate=tabulator(_failures_mode, _failures_step),
)
