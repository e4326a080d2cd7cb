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

from fastrand._core.compile import Address, Array, by_address, helper, i64, inline, u64
from fastrand._core.llvm.generators import KEY, LANE_WORDS, open_stream, seed_lane
from fastrand._core.llvm.intrinsics import address_of, call, memory_at, stack
from fastrand._core.streams import Key
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.distributions.parameters import STEP, Operand, at, blank, for_each, read_operands
from fastrand._kernels.distributions.spec import Distribution

BLOCK = 16_384  # Values per stream; fixed, so that the output ignores the thread count.
FILLED, REFUSED, OVERFLOWED = range(3)

# The dtypes in which array parameters are read without a copy.
ENCODINGS = np.float64, np.float32, np.int64, np.int32
FLOAT64, FLOAT32, INT64, INT32 = range(4)


def filler_address(filler: by_address) -> Address:
    return filler.address(KEY, *[numba.int64] * 4)


@inline
def _spread(target: Array, values: Array, repeat: int, start: int, count: int) -> None:
    index, done = start // repeat % values.size, 0
    period = min(count, repeat * values.size)
    while done < period:
        if repeat == 1:
            run = min(period - done, values.size - index)
            for i in range(run):
                target[u64(done + i)] = values[u64(index + i)]
            index += run
        else:
            run = min(period - done, repeat if done else repeat - start % repeat)
            value = values[u64(index)]
            for i in range(run):
                target[u64(done + i)] = value
            index += 1
        index, done = index if index < values.size else 0, done + run


@helper
def load(target: Array, operand: Operand, start: int, count: int) -> None:
    """Copy the values of one parameter for elements `start` onwards."""
    data, length, encoding, repeat, number = operand
    if length == 0:
        for i in range(count):
            target[i] = number
        return
    if encoding == FLOAT64:
        _spread(target, memory_at(data, length, np.float64), repeat, start, count)
    elif encoding == FLOAT32:
        _spread(target, memory_at(data, length, np.float32), repeat, start, count)
    elif encoding == INT64:
        _spread(target, memory_at(data, length, np.int64), repeat, start, count)
    else:
        _spread(target, memory_at(data, length, np.int32), repeat, start, count)
    done = repeat * length
    while done < count:  # A short period: double it until the tile is full.
        for i in range(min(done, count - done)):
            target[u64(done + i)] = target[u64(i)]
        done *= 2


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
                for_each(load, parameters, operands, (start, target.size))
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
