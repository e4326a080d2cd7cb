"""The geometric distribution, and the logarithmic series as a mixture of it."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline
from fastrand._core.llvm.generators import fill_bits
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.vmath import exp, log1p, log_unit, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import COUNTS, POSITIVE_PROBABILITY, Distribution, Domain
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import from_bits

INT64_MAX = 2**63 - 1


@inline
def geometric(bits: int, p: float) -> int:
    """By inversion. As in NumPy, a draw beyond int64 becomes its largest value."""
    failures = log_unit(bits) / log1p(-p)
    return i64(failures) + 1 if failures < 2.0**63 else INT64_MAX


_geometric_tile = from_bits(geometric)


@helper
def logseries(stream: Array, out: Array, parameters: Parameters) -> None:
    """Kemp (1981): geometric, with a success probability of (1 - p) to a uniform power."""
    bits, chances = stack(TILE, np.uint64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        chances[i] = exp(open_unit(bits[i]) * log1p(-at(parameters, i)[0]))
    _geometric_tile(stream, out, (chances,))


@inline
def _one(p: float) -> float:
    return 1.0


@inline
def _geometric_step(k: float, p: float) -> float:
    return 1.0 - p


@inline
def _logseries_step(k: float, p: float) -> float:
    return p * k / (k + 1.0)


GEOMETRIC = Distribution(
    _geometric_tile, 1.2, {"p": POSITIVE_PROBABILITY}, dtypes=COUNTS, tabulate=tabulator(_one, _geometric_step, 1)
)
LOGSERIES = Distribution(
    logseries,
    2.5,
    {"p": Domain("at least 0 and below 1", -0.0, math.nextafter(1, 0))},
    dtypes=COUNTS,
    tabulate=tabulator(_one, _logseries_step, 1),
)
