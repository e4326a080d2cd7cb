"""Rows of small integers as one word each, which sorts as the row does and needs no hash."""

import numpy as np

from fastrand._core.compile import Array, u64
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import TILE, as_words

BLOCK = 16 * TILE
NS_PER_ENTRY = 0.4


@step
def _find_ranges(block: int, rows: Array, flip: int, lowest: Array, highest: Array) -> None:
    """`flip` is the sign bit of signed integers, and otherwise 0."""
    for start in range(block * BLOCK, min((block + 1) * BLOCK, len(rows)), TILE):
        tile = rows[start : start + TILE]
        for column in range(rows.shape[1]):
            low, high = lowest[block, column], highest[block, column]
            for i in range(len(tile)):
                key = u64(tile[i, column]) ^ u64(flip)
                low, high = min(low, key), max(high, key)
            lowest[block, column], highest[block, column] = low, high


@step
def _pack(block: int, rows: Array, flip: int, lowest: Array, widths: Array, words: Array) -> None:
    for start in range(block * BLOCK, min((block + 1) * BLOCK, len(rows)), TILE):
        tile, part = rows[start : start + TILE], words[start : start + TILE]
        for i in range(part.size):
            part[i] = 0
        for column in range(rows.shape[1]):
            low, width = lowest[column], u64(widths[column])
            for i in range(part.size):
                part[i] = (part[i] << width) | ((u64(tile[i, column]) ^ u64(flip)) - low)


def packed_rows(x: Array) -> Array | None:
    """One uint64 for each row of a contiguous 2-D array of integers, or None if their ranges do not fit."""
    rows, flip = as_words(x), int(np.iinfo(x.dtype).min) if x.dtype.kind == "i" else 0
    rows.setflags(write=False)
    flip = flip if x.itemsize == 8 else -flip  # As an int64, the top bit of a 64-bit word is negative.
    blocks, nanoseconds = -(-len(x) // BLOCK), BLOCK * x.shape[1] * NS_PER_ENTRY
    lows = np.full((blocks, x.shape[1]), 2**64 - 1, np.uint64)
    highs = np.zeros_like(lows)
    _find_ranges(blocks, nanoseconds, rows, flip, lows, highs)
    lowest = lows.min(axis=0)
    widths = [span.bit_length() for span in (highs.max(axis=0) - lowest).tolist()]
    if sum(widths) >= 64:
        return None
    words = np.empty(len(x), np.uint64)
    _pack(blocks, nanoseconds, rows, flip, lowest, np.array(widths), words)
    return words
