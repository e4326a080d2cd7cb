"""The Zipf distribution on 1 to 2^63 - 1, by Devroye's rejection (1986) from a floored Pareto."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import LN2, exp, expm1, log1p, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import COUNTS, Distribution, Domain
from fastrand._kernels.distributions.tiles import retried

LARGEST = math.nextafter(2.0**63, 0)


@inline
def _log_size(bits: int, a: float) -> float:
    """Only candidates that fit are made; with `a` near 1, nearly all others would not."""
    return log1p(open_unit(bits) * expm1(63 * LN2 * (1.0 - a))) * (1.0 / (1.0 - a))


@inline
def _candidate(log_size: float) -> float:
    return min(float(np.floor(exp(log_size))), LARGEST)


@inline
def _is_rejected(k: float, log_ratio: float, bits: int, a: float) -> bool:
    """`log_ratio` is log((k + 1) / k)."""
    return (k > 1) & (open_unit(bits) * k * expm1((1.0 - a) * log_ratio) < expm1((1.0 - a) * LN2))


@helper
def _propose(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    bits, sizes, ratios = stack(TILE, np.uint64), stack(TILE, np.float64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        sizes[i] = _log_size(bits[i], *at(parameters, i))
    for i in range(out.size):
        sizes[i] = _candidate(sizes[i])
    for i in range(out.size):
        ratios[i] = log1p(1.0 / sizes[i])
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i], rejected[i] = i64(sizes[i]), _is_rejected(sizes[i], ratios[i], bits[i], *at(parameters, i))


_one_log_size, _one_candidate = tabled(_log_size), tabled(_candidate)


@tabled
def one_zipf(lane: Array, a: float) -> int:
    at_one, in_all = expm1((1.0 - a) * LN2), expm1(63 * LN2 * (1.0 - a))
    while True:
        bits = next_bits(lane)
        if open_unit(bits) * in_all > at_one:  # The commonest candidate needs no logarithm.
            return 1
        k, bits = _one_candidate(_one_log_size(bits, a)), next_bits(lane)
        # The chance of acceptance falls with k, towards this limit.
        if open_unit(bits) * (1.0 - a) >= at_one or not _is_rejected(k, log1p(1.0 / k), bits, a):
            return i64(k)


ZIPF = Distribution(retried(_propose), one_zipf, 4, {"a": Domain("above 1", math.nextafter(1, 2))}, dtypes=COUNTS)
