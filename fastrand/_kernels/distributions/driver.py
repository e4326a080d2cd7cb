"""The one driver: blocks, broadcast parameters and output types, for every distribution."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastrand._core.compile import (
    Array,
    by_address,
    entry,
    f64,
    helper,
    i64,
    inline,
    u64,
)
from fastrand._core.llvm.generators import key_from, open_stream
from fastrand._core.llvm.intrinsics import call, reinterpret, stack
from fastrand._core.streams import Key
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.distributions.parameters import STEP, Parameters, at, blank, for_each
from fastrand._kernels.distributions.tiles import Tile

BLOCK = 16_384  # Values per stream; fixed, so that the output ignores the thread count.

# The dtypes in which array parameters are read without a copy.
ENCODINGS = np.float64, np.float32, np.int64, np.int32
# A parameter among arrays: its bytes, its place in ENCODINGS, how many elements in a row share each
# of its values, and a number of the type that the tile takes. With no bytes, that number is its value.
Source: TypeAlias = tuple[Array, int, int, float]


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
def load(target: Array, source: Source, start: int, count: int) -> None:
    """Copy the values of one parameter for elements `start` onwards."""
    data, encoding, repeat, number = source
    if data.size == 0:
        for i in range(count):
            target[i] = number
        return
    if encoding == 0:
        _spread(target, reinterpret(data, np.float64), repeat, start, count)
    elif encoding == 1:
        _spread(target, reinterpret(data, np.float32), repeat, start, count)
    elif encoding == 2:
        _spread(target, reinterpret(data, np.int64), repeat, start, count)
    else:
        _spread(target, reinterpret(data, np.int32), repeat, start, count)
    done = repeat * (data.size // (4 if encoding % 2 else 8))
    while done < count:  # A short period: double it until the tile is full.
        for i in range(min(done, count - done)):
            target[u64(done + i)] = target[u64(i)]
        done *= 2


@functools.cache
def block_filler(tile: Tile, working: Any, narrow: bool) -> by_address:
    """The function that fills one block. If `narrow`, the tile fills `working` scratch that is then converted.

    It returns 1 if an integer did not fit.
    """
    exact = np.issubdtype(working, np.integer)

    @by_address
    def fill_block(key: Key, block: int, sources: Parameters, out: Array) -> int:
        stream, parameters, wide = open_stream(key, block), blank(sources), stack(STEP, working)
        overflow = False
        for start in range(block * BLOCK, min(out.size, (block + 1) * BLOCK), STEP):
            target = out[start : start + STEP]
            for_each(load, parameters, sources, (start, target.size))
            if narrow:
                tile(stream, wide[: target.size], parameters)
                for i in range(target.size):
                    target[i] = wide[i]
                    if exact:
                        overflow |= i64(target[i]) != wide[i]
            else:
                tile(stream, target, parameters)
        return i64(overflow)

    return fill_block


@functools.cache
def block_checker(relation: Callable[..., Any]) -> by_address:
    """A block function that fills nothing, and returns 1 if the parameters break a relation. `sizes[0]` is how many."""
    broken = inline(relation)

    @by_address
    def check_block(key: Key, block: int, sources: Parameters, sizes: Array) -> int:
        parameters, faults = blank(sources), False
        for start in range(block * BLOCK, min(sizes[0], (block + 1) * BLOCK), STEP):
            count = min(STEP, sizes[0] - start)
            for_each(load, parameters, sources, (start, count))
            for i in range(count):
                faults |= broken(*at(parameters, i))
        return i64(faults)

    return check_block


@entry
def fill_short(source: int, filler: int, sources: Parameters, out: Array) -> int:
    """Take a key and fill one block, in a single trip from Python."""
    return call(filler, (key_from(source), 0, sources, out))


@runs
def fill_blocks(first: int, stop: int, _: Array, key: Array, filler: int, sources: Parameters, out: Array) -> int:
    """The fault is the first block whose function returns 1."""
    for block in range(first, stop):
        if call(filler, ((key[0], key[1]), block, sources, out)):
            return block
    return DONE


@inline
def _is_outside(x: float, low: float, high: float, nan: bool) -> bool:
    below = (x < low) | ((x == low) & (math.copysign(1.0, x) < math.copysign(1.0, low)))
    return below | (x > high) | ((x != x) & (not nan))


@runs
def first_outside(first: int, stop: int, _: Array, values: Array, low: float, high: float, nan: bool) -> int:
    """The fault is the position of the first value outside a `Domain`. A task is a value."""
    part, faults = values[first:stop], False
    for i in range(part.size):  # With no early exit this vectorises.
        faults |= _is_outside(f64(part[i]), low, high, nan)
    for i in range(part.size if faults else 0):
        if _is_outside(f64(part[i]), low, high, nan):
            return first + i
    return DONE
