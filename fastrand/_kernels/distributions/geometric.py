"""The geometric distribution, and the logarithmic series as a mixture of it."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import exp, log1p, log_unit, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import COUNTS, POSITIVE_PROBABILITY, Distribution, Domain
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import from_bits
from fastrand._kernels.distributions.ziggurat import standard_exponential

INT64_MAX = 2**63 - 1


@inline
def _trials(e: float, p: float) -> int:
    """By inversion of a standard exponential. As in NumPy, a draw beyond int64 becomes its largest value."""
    failures = e / -log1p(-p)
    return i64(failures) + 1 if failures < 2.0**63 else INT64_MAX


@inline
def geometric(bits: int, p: float) -> int:
    return _trials(-log_unit(bits), p)


@inline
def one_geometric(lane: Array, p: float) -> int:
    return _trials(standard_exponential(lane), p)


_geometric_tile = from_bits(geometric)


@inline
def _chance(bits: int, p: float) -> float:
    return exp(open_unit(bits) * log1p(-p))


@helper
def logseries(stream: Array, out: Array, parameters: Parameters) -> None:
    """Kemp (1981): geometric, with a success probability of (1 - p) to a uniform power."""
    bits, chances = stack(TILE, np.uint64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        chances[i] = _chance(bits[i], *at(parameters, i))
    _geometric_tile(stream, out, (chances,))


_one_chance, _one_count = tabled(_chance), tabled(_trials)


@inline
def one_logseries(lane: Array, p: float) -> int:
    e = standard_exponential(lane)
    # Below -log(p), the first trial succeeds at any chance. With a large p that is too rare to test for.
    if e < (2.0 * (1.0 - p) / (1.0 + p) if p < 0.6 else 0.0):
        return 1
    return _one_count(e, _one_chance(next_bits(lane), p))


@inline
def _unity(p: float) -> float:
    return 1.0


@inline
def _geometric_step(k: float, p: float) -> float:
    return 1.0 - p


@inline
def _logseries_step(k: float, p: float) -> float:
    return p * k / (k + 1.0)


GEOMETRIC = Distribution(
    _geometric_tile,
    one_geometric,
    1.2,
    {"p": POSITIVE_PROBABILITY},
    dtypes=COUNTS,
    tabulate=tabulator(_unity, _geometric_step, 1),
)
LOGSERIES = Distribution(
    logseries,
    one_logseries,
    2.5,
    {"p": Domain("at least 0 and below 1", -0.0, math.nextafter(1, 0))},
    dtypes=COUNTS,
    tabulate=tabulator(_unity, _logseries_step, 1),
)
