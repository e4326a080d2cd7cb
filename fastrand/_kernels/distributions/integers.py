"""Bounded integers by Lemire's multiply and reject (2019)."""

import numpy as np

from fastrand._core.compile import Array, helper, inline, u32, u64
from fastrand._core.llvm.generators import fill_bits, open_lane
from fastrand._core.llvm.intrinsics import multiply_high, reinterpret, stack
from fastrand._kernels.common.bounded import below
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import BITS, INTEGER_TYPES, Distribution
from fastrand._kernels.distributions.tiles import find_flagged

# Up to this many outcomes a value needs only 32 bits, and under one in 256 is in doubt.
SHORT_RANGE = 2**24


@inline
def _span(low: int, high: int, endpoint: int) -> int:
    """The number of outcomes, where 0 stands for 2^64."""
    return u64(high) - u64(low) + u64(endpoint)


@helper
def integers(stream: Array, out: Array, parameters: Parameters) -> None:
    """The bounds are int64 bit patterns, and wrapping arithmetic serves every dtype. `endpoint` is 0 or 1."""
    bits, doubtful, positions = stack(TILE, np.uint64), stack(TILE, np.uint8), stack(TILE, np.uint16)
    widest = u64(0)
    for i in range(out.size):
        widest |= _span(*at(parameters, i)) - u64(1)
    # For the first element's range the test is exact. For any other, which would cost a division
    # each, it flags a few more, and those get the exact test below.
    usual = _span(*at(parameters, 0))
    width = u64(2**32) if widest < u64(SHORT_RANGE) else u64(0)
    threshold = (width - usual) % max(usual, u64(1))

    words = reinterpret(bits, np.uint32)
    if width:
        fill_bits(stream, words, out.size)
        for i in range(out.size):
            low, count = at(parameters, i)[0], u32(_span(*at(parameters, i)))
            product = u64(words[i]) * u64(count)
            out[i] = u64(low) + (product >> u64(32))
            doubtful[i] = u32(product) < u32(threshold if count == usual else count)
    else:
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            low, span = at(parameters, i)[0], _span(*at(parameters, i))
            out[i] = u64(low) + (multiply_high(bits[i], span) if span else bits[i])
            doubtful[i] = bits[i] * span < (threshold if span == usual else span)

    doubts = find_flagged(doubtful, out.size, positions)
    if doubts:
        key = stack(8, np.uint64)
        fill_bits(stream, key, 2)
        lane = open_lane(key, 0)
        for i in positions[:doubts]:
            low, span = at(parameters, i)[0], _span(*at(parameters, i))
            remainder = (u64(words[i]) * span) % u64(2**32) if width else bits[i] * span
            if span == usual or remainder < (width - span) % span:
                out[i] = u64(low) + below(lane, span)


INTEGERS = Distribution(
    integers,
    0.4,
    {"low": BITS, "high": BITS, "endpoint": BITS},
    dtypes={dtype: dtype for dtype in (*INTEGER_TYPES, np.bool_)},
)
