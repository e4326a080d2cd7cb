"""Sorting rows and strings as NumPy does, by sorting plain integers.

As many leading columns as fit are packed into one word. Only rows that tie go on to the next word.
"""

from collections.abc import Iterator

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.keys import number_source
from fastrand._kernels.unique.estimate import estimate
from fastrand._unique.numbers import Wanted, ascending, is_number, sorted_numbers
from fastrand._unique.objects import object_codes, object_order
from fastrand._unique.records import fields

FEW = 1500  # Up to here, NumPy's comparisons cost less than packing.
ONLY_INVERSE = Wanted(first=False, inverse=True, counts=False)


def _columns(x: Array) -> Iterator[Array]:
    """1-D arrays of real numbers or objects, which sort the entries of `x` when compared in turn."""
    for field in fields(x):
        if field.dtype.kind in "SUV":
            if field.itemsize:
                yield from np.ascontiguousarray(field).view(np.uint32 if field.dtype.kind == "U" else np.uint8).T
        elif field.dtype.kind == "c":
            for column in field.T:
                yield 2 * np.isnan(column.real).view(np.uint8) + np.isnan(column.imag)
                yield from (column.real, column.imag)
        else:
            yield from field.T


def _ranks(column: Array) -> Array:
    """Dense ranks from 0. NaNs tie, and come last."""
    if is_number(column.dtype):
        return sorted_numbers(column, True, ONLY_INVERSE)[1].inverse
    if column.dtype.kind not in "OT":
        return np.unique(column, return_inverse=True)[1]
    _, groups = sorted_numbers(object_codes(column), True, Wanted(first=True, inverse=True, counts=False))
    return object_order(column[groups.first]).argsort()[groups.inverse]


def _digits(column: Array, room: int) -> tuple[Array, int, bool]:
    """Unsigned integers that sort as the column does, their width, and whether most of them differ."""
    if column.dtype.kind in "biu":
        lowest = column.min()
        bits = (int(column.max()) - int(lowest)).bit_length()
        # Wide integers that repeat, such as ids, would fill the word and decide little.
        repeats = bits > 32 and column.size > FEW and 8 * estimate(number_source(column)).distinct < column.size
        if bits <= room and not repeats:
            return np.subtract(column, lowest, dtype=np.uint64, casting="unsafe"), bits, False
    ranks = _ranks(column)
    highest = int(ranks.max())
    return ranks.view(np.uint64), highest.bit_length(), 2 * highest > column.size


def _extend(word: Array, used: int, column: Array | None, columns: Iterator[Array], rows: Array | None) -> Array | None:
    """Append to `word`, of `used` bits, as many columns as are worth it. Returns the first one left over."""
    while column is not None and used < 56:
        digits, bits, decisive = _digits(column.copy() if rows is None else column[rows], 64 - used)
        if used + bits > 64:
            break
        if bits:
            word <<= bits
            word |= digits
        used, column = used + bits, next(columns, None)
        if decisive:
            break
    return column


def lexical_order(x: Array) -> Array:
    """The stable ascending order of the entries along the first axis of a contiguous, native array."""
    if x.ndim == 1 and x.dtype.kind in "OT":
        return object_order(x)
    if len(x) <= FEW and x.size and not x.dtype.hasobject:
        if x.ndim == 1:
            return x.argsort(kind="stable")
        if x.shape[1] <= 8 and is_number(x.dtype):
            return np.lexsort(x.T[::-1])
    return lexical_runs(x)[0]


def lexical_runs(x: Array) -> tuple[Array, Array]:
    """The same order, and for each place in it whether the entry differs from the one before. NaNs tie."""
    order, differs = np.arange(len(x)), np.arange(len(x)) == 0
    places, rows = order, None  # The places in `order` that still tie, and the rows now there.
    word, used = np.zeros(len(x), np.uint64), 0
    columns = _columns(x)
    column = next(columns, None)
    while places.size > 1 and column is not None:
        column = _extend(word, used, column, columns, rows)
        by_word = ascending(word)
        word = take(word, by_word)
        is_head = np.concatenate(([True], word[1:] != word[:-1], [True]))
        if rows is None:
            order, rows, differs = by_word, by_word, is_head[:-1].copy()
        else:
            rows = take(rows, by_word)
            order[places], differs[places] = rows, is_head[:-1]
        if column is not None:
            tied = np.flatnonzero(~(is_head[:-1] & is_head[1:]))
            places, rows, word = places[tied], rows[tied], is_head[tied].cumsum(dtype=np.uint64)
            used = int(word[-1]).bit_length() if tied.size else 0
    return order, differs
