"""Putting arrays of any dtype and layout in a random or a given order."""

import math
from typing import Any

import numpy as np

from fastrand._core import scratch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.tasks import blocks
from fastrand._kernels.common.take import SHORT, take
from fastrand._kernels.sampling import reorder
from fastrand._kernels.sampling.shuffle import shuffle_rows

WORDS: dict[int, np.dtype[Any]] = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
COUNTING = frozen(np.empty(0, np.int64))  # The source that stands for 0, 1, 2...
MIN_CYCLED_BYTES = 256  # Narrower rows are gathered into a copy, since a cycle waits for each in turn.
MAX_COPY_BYTES = 1 << 25


def positions(key: Array, n: int, rows: int = 1) -> Array:
    """Flat int64 rows that each hold [0, n) in random order."""
    out = allocate(rows * n, np.int64, "x")
    if out.size:
        shuffle_rows(key, COUNTING, out, n)
    return out


def is_words(array: Array) -> bool:
    """Whether its elements can be moved as integers, with no mask to move beside them."""
    return type(array) is np.ndarray and array.itemsize in WORDS and not array.dtype.hasobject


def _is_block(array: Array) -> bool:
    return array.flags.c_contiguous and not array.dtype.hasobject and array.nbytes > 0


def _as_words(array: Array, row_bytes: int) -> Array:
    """A flat view of a contiguous array, in the widest aligned words that divide a row."""
    octets = array.reshape(-1).view(np.int8)
    words = octets.view(WORDS[math.gcd(row_bytes, 8)])
    return words if words.flags.aligned else octets


def shuffle_last_axis(key: Array, source: Array, out: Array) -> None:
    """Shuffle each line along the last axis on its own. `out` is `source`, or one like it and apart."""
    if not out.size:
        return
    n = out.shape[-1]
    if not (is_words(out) and is_words(source)):
        out[...] = np.take_along_axis(source, positions(key, n, out.size // n).reshape(out.shape), -1)
        return
    word = WORDS[out.itemsize]
    words, target = frozen(source.view(word)).ravel(), out.view(word)
    if target.flags.c_contiguous and target.flags.aligned:
        shuffle_rows(key, words, target.ravel(), n)
    else:
        shuffled = scratch.empty(len(words), words.dtype)
        shuffle_rows(key, words, shuffled, n)
        target[...] = shuffled.reshape(out.shape)


def take_along(array: Array, order: Array, axis: int) -> Array:
    """``array.take(order, axis)``, for an `order` that is known to be in range."""
    if type(array) is not np.ndarray or (order.size <= SHORT and array.flags.c_contiguous):
        return array.take(order, axis)
    if axis or not _is_block(array):  # Indexing does not copy a strided array whole, as take would.
        return array[(slice(None),) * axis + (order, ...)]
    return take(array, order.ravel()).reshape(order.shape + array.shape[1:])


def reorder_in_place(array: Array, order: Array) -> None:
    """``array[:] = array[order]``, without a whole copy of a large array of wide rows."""
    row_bytes = array.nbytes // max(len(array), 1)
    if type(array) is np.ndarray and _is_block(array) and row_bytes >= MIN_CYCLED_BYTES:
        words = _as_words(array, row_bytes)
        width = row_bytes // words.itemsize
        slabs = blocks(width, reorder.SLAB)
        reorder.cycle_rows(slabs, array.nbytes / 8 / slabs, words, frozen(order), width, scratch=blocks(len(order), 64))
    elif array.nbytes > MAX_COPY_BYTES and row_bytes >= MIN_CYCLED_BYTES and array.size > len(array):
        axis = max(range(1, array.ndim), key=lambda axis: (array.shape[axis] > 1, abs(array.strides[axis])))
        for half in np.array_split(array, 2, axis):
            reorder_in_place(half, order)
    else:
        array[...] = take_along(array, order, 0)
