"""Fancy indexing in parallel, without checks, asking for each cache line ahead of its use."""

import math

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, i64, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.intrinsics import prefetch
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import WORDS, as_words, column_source

BLOCK, ROW_BLOCK = 1 << 14, 1 << 12
LOOKAHEAD = 48  # Enough loads in flight to cover a miss to memory.
CACHED_BYTES = 1 << 20  # A table up to this size gains nothing from prefetching.
SHARED_BYTES = 1 << 22  # From a smaller table, another core would spend more on fetching it than it saved.
SHORT = 1 << 12  # Up to here NumPy's own take is quicker than a launch.


@step
def _take(block: int, table: Array, positions: Array, out: Array) -> None:
    part = out[block * BLOCK : (block + 1) * BLOCK]
    where = positions[block * BLOCK :]
    ahead = max(min(part.size, where.size - LOOKAHEAD), 0) if table.nbytes > CACHED_BYTES else 0
    for i in range(u64(ahead)):
        prefetch(table, i64(where[i + u64(LOOKAHEAD)]))
        part[i] = table[u64(where[i])]
    for i in range(u64(ahead), u64(part.size)):
        part[i] = table[u64(where[i])]


def look_up(table: Array, positions: Array) -> None:
    """Replace each of `positions` by the integer that `table` holds there."""
    _take(-(-positions.size // BLOCK), BLOCK, table, positions, positions)


@step
def _take_rows(block: int, table: Array, positions: Array, out: Array) -> None:
    width, stop = table.shape[1], min((block + 1) * ROW_BLOCK, positions.size)
    for i in range(u64(block * ROW_BLOCK), u64(stop)):
        later = positions[min(i + u64(LOOKAHEAD // 2), u64(stop - 1))] * width
        prefetch(table, later)
        prefetch(table, later + width - 1)
        row = u64(positions[i])
        for word in range(width):
            out[i, word] = table[row, word]


def take(x: Array, positions: Array) -> Array:
    """`x[positions]`, for int64 positions that are in range, along the first axis of any array."""
    if not x.flags.c_contiguous:
        return x[positions]
    if positions.size <= SHORT or x.dtype.hasobject or not x.nbytes:
        return x.take(positions, axis=0)
    out, width = scratch.empty((positions.size, *x.shape[1:]), x.dtype), x.nbytes // len(x)
    word = WORDS[math.gcd(width, 8, x.ctypes.data)]
    table, target = (array.reshape(-1).view(word) for array in (x, out))
    table.setflags(write=False)
    if width == word.itemsize:
        _take(-(-len(out) // BLOCK), BLOCK * (1 if x.nbytes > SHARED_BYTES else 0.1), table, positions, target)
    else:
        rows = table.reshape(len(x), -1), positions, target.reshape(len(out), -1)
        _take_rows(-(-len(out) // ROW_BLOCK), ROW_BLOCK * (2 + width / 8), *rows)
    return out


@step
def _invert(block: int, order: Array, ranks: Array) -> None:
    stop = min((block + 1) * BLOCK, order.size)
    for i in range(u64(block * BLOCK), u64(stop)):
        prefetch(ranks, order[min(i + u64(LOOKAHEAD), u64(stop - 1))])
        ranks[u64(order[i])] = i


def inverted(order: Array) -> Array:
    """The inverse of an int64 permutation."""
    ranks = scratch.empty(order.size, np.int64)
    _invert(-(-order.size // BLOCK), BLOCK, order, ranks)
    return ranks


@step
def _copy_column(block: int, table: Array, stride: int, out: Array) -> None:
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, out.size))):
        prefetch(table, (i64(i) + 4 * LOOKAHEAD) * stride)
        out[i] = table[i * u64(stride)]


def contiguous(x: Array) -> Array:
    """A contiguous, aligned, native form of 1-D numbers. A long column of a matrix is copied in parallel."""
    if x.size <= BLOCK:
        return frozen(x)
    if (source := column_source(x)).width == x.itemsize:
        return source.data.view(x.dtype.newbyteorder("="))
    out, table = scratch.empty(x.size, x.dtype), source.data.view(WORDS[x.itemsize])
    _copy_column(-(-x.size // BLOCK), BLOCK, table, source.width // x.itemsize, as_words(out))
    return out
