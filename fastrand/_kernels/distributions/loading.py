"""Copying a tile's worth of an array parameter, broadcast and converted.

There is a loader for each pair of types. Fillers reach it by address, so that it is compiled once for all.
"""

import functools

import numba
import numpy as np

from fastrand._core.compile import Address, Array, by_address, i64, inline, u64
from fastrand._core.llvm.intrinsics import address_of, call, memory_at
from fastrand._kernels.distributions.parameters import Operand

# The dtypes in which array parameters are read without a copy.
ENCODINGS = np.float64, np.float32, np.int64, np.int32
FLOAT64, FLOAT32, INT64, INT32 = range(4)
# The loaders compiled so far, by encoding: into float64, then into int64.
LOADERS = np.zeros(2 * len(ENCODINGS), np.int64)


@functools.cache
def loader(encoding: int, into_integers: bool) -> Address:
    given, wanted = ENCODINGS[encoding], np.int64 if into_integers else np.float64

    @by_address
    def spread(out: Address, data: Address, length: int, repeat: int, start: int, count: int) -> int:
        target, values = memory_at(out, count, wanted), memory_at(data, length, given)
        index, done, period = start // repeat % length, 0, min(count, repeat * length)
        while done < period:
            if repeat == 1:
                run = min(period - done, length - index)
                for i in range(run):
                    target[u64(done + i)] = values[u64(index + i)]
                index += run
            else:
                run = min(period - done, repeat if done else repeat - start % repeat)
                value = values[u64(index)]
                for i in range(run):
                    target[u64(done + i)] = value
                index += 1
            index, done = index if index < length else 0, done + run
        while done < count:  # A short period: double it until the tile is full.
            for i in range(min(done, count - done)):
                target[u64(done + i)] = target[u64(i)]
            done *= 2
        return i64(0)

    address = LOADERS[into_integers * len(ENCODINGS) + encoding] = spread.address(*[numba.int64] * 6)
    return address


@inline
def load(target: Array, operand: Operand, start: int, count: int, is_first: bool) -> None:
    """Copy the values of one parameter for elements `start` onwards. A plain number lasts from the first tile."""
    data, length, address, repeat, number = operand
    if length:
        call(address, (address_of(target), data, length, repeat, start, count))
    elif is_first:
        for i in range(count):
            target[i] = number
