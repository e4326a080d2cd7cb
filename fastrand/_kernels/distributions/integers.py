"""Bounded integers by Lemire's multiply and reject (2019)."""

import numpy as np

from fastrand._core.compile import Array, helper, u32, u64
from fastrand._core.intrinsics import multiply_high, reinterpret, stack
from fastrand._core.streams import below, fill_bits, open_lane
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import BITS, INTEGER_TYPES, Distribution
from fastrand._kernels.distributions.tiles import find_flagged

# Up to this many outcomes a value needs only 32 bits, and under one in 256 is in doubt.
SHORT_RANGE = 2**24


@helper
def integers(stream: Array, out: Array, parameters: Parameters) -> None:
    """Uniform on [low, last]. The bounds are int64 bit patterns, and wrapping arithmetic serves every dtype."""
    bits, doubtful, positions = stack(TILE, np.uint64), stack(TILE, np.uint8), stack(TILE, np.uint16)
    widest = u64(0)
    for i in range(out.size):
        low, last = at(parameters, i)
        widest |= u64(last) - u64(low)
    # For the first element's range the test is exact. For any other, which would cost a division
    # each, it flags a few more, and those get the exact test below.
    low, last = at(parameters, 0)
    usual = u64(last) - u64(low) + u64(1)
    width = u64(2**32) if widest < u64(SHORT_RANGE) else u64(0)
    threshold = (width - usual) % max(usual, u64(1))

    words = reinterpret(bits, np.uint32)
    if width:
        fill_bits(stream, words, out.size)
        for i in range(out.size):
            low, last = at(parameters, i)
            count = u32(last - low + 1)
            product = u64(words[i]) * u64(count)
            out[i] = u64(low) + (product >> u64(32))
            doubtful[i] = u32(product) < u32(threshold if count == usual else count)
    else:
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            low, last = at(parameters, i)
            span = u64(last) - u64(low) + u64(1)  # 0 stands for 2^64.
            out[i] = u64(low) + (multiply_high(bits[i], span) if span else bits[i])
            doubtful[i] = bits[i] * span < (threshold if span == usual else span)

    doubts = find_flagged(doubtful, out.size, positions)
    if doubts:
        key = stack(8, np.uint64)
        fill_bits(stream, key, 2)
        lane = open_lane(key, 0)
        for i in positions[:doubts]:
            low, last = at(parameters, i)
            span = u64(last) - u64(low) + u64(1)
            remainder = (u64(words[i]) * span) % u64(2**32) if width else bits[i] * span
            if span == usual or remainder < (width - span) % span:
                out[i] = u64(low) + below(lane, span)


INTEGERS = Distribution(
    integers, 0.4, {"low": BITS, "high": BITS}, dtypes={dtype: dtype for dtype in (*INTEGER_TYPES, np.bool_)}
)
