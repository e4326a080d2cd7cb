"""Bounded integers. Bounds are int64 bit patterns, and wrapping arithmetic serves every dtype."""

import functools
from typing import Any

import numpy as np

from fastrand._core.compile import Array, Unsigned, helper, i64, inline, u32, u64
from fastrand._core.llvm.generators import fill_bits, next_bits, open_lane
from fastrand._core.llvm.intrinsics import reinterpret, stack
from fastrand._kernels.common.bounded import below, least_fair, least_fair_32, scale, scale_32
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import BITS, INTEGER_TYPES, Distribution, Domain, Relation
from fastrand._kernels.distributions.tiles import find_flagged

# Up to this many outcomes a value needs only 32 bits, and under one in 256 is in doubt.
SHORT_RANGE = 2**24
LIMITS = {np.dtype(kind): (np.iinfo(kind).min, np.iinfo(kind).max) for kind in INTEGER_TYPES} | {np.dtype(bool): (0, 1)}


@inline
def _span(low: int, high: int, endpoint: int) -> Unsigned:
    """The number of outcomes, where 0 stands for 2^64. `endpoint` is 0 or 1."""
    return u64(high) - u64(low) + u64(endpoint)


@inline
def _least_fair(span: Unsigned, short: bool) -> Unsigned:
    return least_fair_32(span) if short else least_fair(max(span, u64(1)))


@helper
def integers(stream: Array, out: Array, parameters: Parameters) -> None:
    bits, doubtful, positions = stack(TILE, np.uint64), stack(TILE, np.uint8), stack(TILE, np.uint16)
    widest = u64(0)
    for i in range(out.size):
        widest |= _span(*at(parameters, i)) - u64(1)
    # For the first element's range the test is exact. For any other, which would cost a division
    # each, it flags a few more, and those get the exact test below.
    usual, short = _span(*at(parameters, 0)), widest < u64(SHORT_RANGE)
    least, words = _least_fair(usual, short), reinterpret(bits, np.uint32)
    if short:
        fill_bits(stream, words, out.size)
        for i in range(out.size):
            count = u32(_span(*at(parameters, i)))
            draw, fraction = scale_32(words[i], count)
            out[i], doubtful[i] = u64(at(parameters, i)[0]) + draw, fraction < u32(least if count == usual else count)
    else:
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            span = _span(*at(parameters, i))
            draw, remainder = scale(bits[i], span)
            out[i] = u64(at(parameters, i)[0]) + (draw if span else bits[i])
            doubtful[i] = remainder < (least if span == usual else span)

    doubts = find_flagged(doubtful, out.size, positions)
    if doubts:
        key = stack(8, np.uint64)
        fill_bits(stream, key, 2)
        lane = open_lane(key, 0)
        for i in positions[:doubts]:
            span = _span(*at(parameters, i))
            if span == usual or (scale_32(words[i], span)[1] if short else scale(bits[i], span)[1]) < _least_fair(
                span, short
            ):
                out[i] = u64(at(parameters, i)[0]) + below(lane, span)


@inline
def one_integer(lane: Array, low: int, high: int, endpoint: int) -> int:
    span = _span(low, high, endpoint)
    return i64(u64(low) + (below(lane, span) if span else next_bits(lane)))


@inline
def one_integer_or_less(lane: Array, low: int, high: int, endpoint: bool) -> int:
    """For `fastrand.jit`. An empty range gives ``low - 1``."""
    return low - 1 if low > high or (low == high and not endpoint) else one_integer(lane, low, high, i64(endpoint))


@functools.cache
def integers_within(dtype: np.dtype[Any], checked: bool = True) -> Distribution:
    """The distribution for one dtype. Unless `checked`, it takes bounds beyond int64 on trust; any are safe."""
    least, most = LIMITS[dtype]
    top = min(most, 2**63 - 1)
    domains = {
        "low": Domain(f"at least {least}", least, dtype=np.int64) if checked else BITS,
        "high": BITS,
        "endpoint": BITS,
    }
    fits = Relation(
        lambda low, high, endpoint: (low > high) | ((low == high) & (endpoint == 0)) | (high + (endpoint - 1) > top),
        f"the range must not be empty, and must fit {dtype}",
    )
    return Distribution(integers, one_integer, 0.4, domains, *[fits] * checked, dtypes={dtype: dtype.type})
