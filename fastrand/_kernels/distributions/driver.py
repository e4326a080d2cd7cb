"""The one driver: blocks, broadcast parameters and output types, for every distribution.

All drawing is done by *fillers*, which are reached by address and have one signature:
``filler(key, block, operands, out, size)`` fills one block of the `size` values at `out`, and
returns FILLED or a fault. With an `out` of 0 it only tests the parameters.

A filler tests its own copy of the parameters just before it uses them. So it is safe from an
array that changes meanwhile, and a large draw needs no pass of its own for the test.
"""

import functools
from typing import Any

import numba
import numpy as np

from fastrand._core.compile import Address, Array, by_address, i64
from fastrand._core.llvm.generators import KEY, LANE_WORDS, open_stream, seed_lane
from fastrand._core.llvm.intrinsics import address_of, call, memory_at, stack
from fastrand._core.streams import Key
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.distributions.loading import load
from fastrand._kernels.distributions.parameters import STEP, at, blank, for_each, read_operands
from fastrand._kernels.distributions.spec import Distribution

BLOCK = 16_384  # Values per stream; fixed, so that the output ignores the thread count.
FILLED, REFUSED, OVERFLOWED = range(3)


def filler_address(filler: by_address) -> Address:
    return filler.address(KEY, *[numba.int64] * 4)


@functools.cache
def block_filler(distribution: Distribution, dtype: np.dtype[Any], varying: bool) -> Address:
    """The filler for plain parameters, or for `varying` ones. A tile that cannot make `dtype` fills scratch."""
    tile, refuses, working, asked = distribution.tile, distribution.refuses, distribution.dtypes[dtype], dtype.type
    narrow, exact = dtype != working, np.issubdtype(working, np.integer)
    model = tuple((0, 0, 0, 0, zero) if varying else zero for zero in distribution.zeros)

    @by_address
    def fill_block(key: Key, block: int, address: Address, out: Address, size: int) -> int:
        operands = read_operands(address, model)
        parameters = blank(operands)
        if not varying:
            if refuses(at(parameters, 0)):
                return i64(REFUSED)
            if not out:
                return i64(FILLED)
        stream, wide, overflow = open_stream(key, block), stack(STEP, working), False
        for start in range(block * BLOCK, min(size, (block + 1) * BLOCK), STEP):
            target = memory_at(out, size, asked)[start : start + STEP]
            if varying:
                for_each(load, parameters, operands, (start, target.size, start == block * BLOCK))
                refused = False
                for i in range(target.size):
                    refused |= refuses(at(parameters, i))
                if refused:
                    return i64(REFUSED)
                if not out:
                    continue
            if narrow:
                tile(stream, wide[: target.size], parameters)
                for i in range(target.size):
                    target[i] = wide[i]
                    if exact:
                        overflow |= i64(target[i]) != wide[i]
            else:
                tile(stream, target, parameters)
        return i64(OVERFLOWED if overflow else FILLED)

    return filler_address(fill_block)


@functools.cache
def scalar_filler(distribution: Distribution) -> Address:
    """The filler that draws one value with the scalar sampler, as a float64 or an int64."""
    one, refuses, model = distribution.one, distribution.refuses, distribution.zeros
    wide = np.float64 if distribution.default_dtype.kind == "f" else np.int64

    @by_address
    def fill_one(key: Key, block: int, address: Address, out: Address, size: int) -> int:
        parameters, lane = read_operands(address, model), stack(LANE_WORDS, np.uint64)
        if refuses(parameters):
            return i64(REFUSED)
        if out:
            seed_lane(lane, key, 0, 0)
            memory_at(out, 1, wide)[0] = one(lane, *parameters)
        return i64(FILLED)

    return filler_address(fill_one)


@runs
def fill_blocks(
    first: int, stop: int, _: Array, key: Array, filler: Address, operands: Array, out: Address, size: int
) -> int:
    """The fault is the filler's own, not a position."""
    for block in range(first, stop):
        fault = call(filler, ((key[0], key[1]), block, address_of(operands), out, size))
        if fault != FILLED:
            return fault
    return DONE
