"""Several keys of a narrow range as one word, which sorts as they do in turn and needs no hash."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core import scratch
from fastrand._core.compile import Array, inline, u64
from fastrand._core.llvm.intrinsics import leading_zeros, memory_at, stack
from fastrand._core.tasks import blocks, step
from fastrand._kernels.hash.keys import TILE, Source, as_words, load, number_source

BLOCK = 16 * TILE
NS_PER_KEY = 0.5


class Range(NamedTuple):
    """The keys from `lowest` to ``lowest + span``."""

    lowest: int
    span: int


def signed(word: int) -> int:
    """The int64 with the bits of a uint64, which is how a kernel takes one from Python."""
    return (word + 2**63) % 2**64 - 2**63


def bits_for(ranges: Sequence[Range]) -> int:
    return sum(span.bit_length() for _, span in ranges)


def _listed(sources: Sequence[Source]) -> Array:
    """A row for each source, so that one kernel serves any number of them. The caller keeps them alive."""
    return np.array([(s.loader, s.data.ctypes.data, s.data.size, s.length, s.width, s.setting) for s in sources])


@inline
def _load_listed(row: Array, start: int, keys: Array) -> None:
    load(Source(row[0], memory_at(row[1], row[2], np.uint8), row[3], row[4], row[5]), start, keys)


@step
def _find_ranges(block: int, sources: Array, n: int, lowest: Array, highest: Array) -> None:
    keys = stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, n), TILE):
        length = min(TILE, n - start)
        for column in range(len(sources)):
            _load_listed(sources[column], start, keys[:length])
            low, high = lowest[column, block], highest[column, block]
            for i in range(length):
                low, high = min(low, keys[i]), max(high, keys[i])
            lowest[column, block], highest[column, block] = low, high


def key_ranges(sources: Sequence[Source]) -> list[Range]:
    """The range of each of some sources of one length, which is not zero."""
    n = sources[0].length
    lows = np.full((len(sources), blocks(n, BLOCK)), 2**64 - 1, np.uint64)
    highs = np.zeros(lows.shape, np.uint64)
    _find_ranges(lows.shape[1], BLOCK * len(sources) * NS_PER_KEY, _listed(sources), n, lows, highs)
    return [Range(low, high - low) for low, high in zip(lows.min(1).tolist(), highs.max(1).tolist(), strict=True)]


@step
def _pack(block: int, sources: Array, ranges: Array, out: Array) -> None:
    keys, words = stack(TILE, np.uint64), stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, out.size), TILE):
        part = out[start : start + TILE]
        for i in range(part.size):
            words[i] = 0
        for column in range(len(sources)):
            _load_listed(sources[column], start, keys[: part.size])
            lowest, span = ranges[column, 0], ranges[column, 1]
            bits = u64(64 - leading_zeros(span)) & u64(63)  # Before 64 bits, every word is still zero.
            for i in range(part.size):
                words[i] = (words[i] << bits) | min(keys[i] - lowest, span)
        for i in range(part.size):
            part[i] = words[i]


def packed(sources: Sequence[Source], ranges: Sequence[Range], dtype: DTypeLike = np.uint64) -> Array:
    """A word for each position, with the first source highest. It must hold `bits_for(ranges)` bits.

    A key that has left its range, because another thread changed it, counts as the highest.
    """
    out = scratch.empty(sources[0].length, dtype)
    nanoseconds = BLOCK * len(sources) * NS_PER_KEY
    _pack(blocks(out.size, BLOCK), nanoseconds, _listed(sources), np.array(ranges, np.uint64), out)
    return out


@step
def _unpack(block: int, words: Array, fields: Array, out: Array) -> None:
    for start in range(block * BLOCK, min((block + 1) * BLOCK, words.size), TILE):
        part, rows = words[start : start + TILE], out[start : start + TILE]
        for column in range(len(fields)):
            shift, mask, lowest = fields[column, 0], fields[column, 1], fields[column, 2]
            for i in range(part.size):
                rows[i, column] = ((part[i] >> shift) & mask) + lowest


def unpacked(words: Array, ranges: Sequence[Range], columns: Sequence[int], dtype: np.dtype[Any]) -> Array:
    """Undo `packed` for some columns that all held integers, booleans or times of one dtype: a row for each word."""
    out, setting = scratch.empty((words.size, len(columns)), dtype), number_source(np.empty(0, dtype)).setting
    fields = [
        (bits_for(ranges[c + 1 :]) % 64, 2 ** ranges[c].span.bit_length() - 1, (ranges[c].lowest - setting) % 2**64)
        for c in columns
    ]
    nanoseconds = BLOCK * len(columns) * 2 * NS_PER_KEY
    _unpack(blocks(words.size, BLOCK), nanoseconds, words, np.array(fields, np.uint64), as_words(out))
    return out


def keys_of(source: Source, dtype: DTypeLike = np.uint64) -> Array:
    """Every key of a source, in an unsigned dtype that holds them."""
    return packed([source], [Range(0, 256 ** np.dtype(dtype).itemsize - 1)], dtype)
