"""Sorting rows and strings as NumPy does, by sorting plain integers.

As many leading columns as fit are packed into one word. Only rows that tie go on to the next word.
"""

from collections.abc import Iterator

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs.text import LENGTH, Text
from fastrand._kernels.common.order import stable_order
from fastrand._kernels.common.packing import Range, bits_for, key_ranges, packed
from fastrand._kernels.common.take import contiguous, take
from fastrand._kernels.hash.keys import Source, as_words, column_source, is_number, number_source
from fastrand._kernels.unique.estimate import estimate
from fastrand._unique.numbers import Wanted, sorted_numbers
from fastrand._unique.objects import object_codes, object_order
from fastrand._unique.records import fields

FEW = 1500  # Up to here, NumPy's comparisons cost less than packing.
FULL_WORD = 56  # Bits. Past this, another column would seldom fit.
ONLY_INVERSE = Wanted(first=False, inverse=True, counts=False)


def columns_of(x: Array) -> Iterator[Array]:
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


def _ranks(column: Array) -> tuple[Array, int]:
    """Dense ranks from 0, and how many there are. NaNs tie, and come last."""
    if is_number(column.dtype):
        values, (_, ranks, _) = sorted_numbers(contiguous(column), True, ONLY_INVERSE)
    elif column.dtype.kind not in "OT":
        values, ranks = np.unique(column, return_inverse=True)
    else:
        values, groups = sorted_numbers(object_codes(column), True, Wanted(first=True, inverse=True, counts=False))
        ranks = object_order(column[groups.first]).argsort()[groups.inverse]
    return ranks, values.size


def _are_wide_and_repeat(source: Source) -> bool:
    """Such integers, as ids often are, would fill the word and decide little."""
    if source.length <= FEW:
        return False
    guess = estimate(source)
    return guess.highest - guess.lowest > 2**32 and 8 * guess.distinct < source.length


def _digits(column: Array, room: int) -> tuple[Source, Range, bool]:
    """Keys that sort as the column does, their range, and whether most of them differ."""
    if column.dtype.kind in "biu":
        source = column_source(column)
        if (
            not (column.itemsize == 8 and _are_wide_and_repeat(source))
            and bits_for(found := key_ranges([source])) <= room
        ):
            return source, found[0], False
    ranks, count = _ranks(column)
    return number_source(as_words(ranks)), Range(0, count - 1), 2 * count > column.size


def _next_word(
    ties: Array | None, column: Array | None, columns: Iterator[Array], rows: Array | None
) -> tuple[Array, Array | None]:
    """Pack the ascending numbers of the `ties` so far with as many columns as are worth it. Also the next column."""
    sources, ranges = ([], []) if ties is None else ([number_source(ties)], [Range(0, int(ties[-1]))])
    while column is not None and (used := bits_for(ranges)) < FULL_WORD:
        source, extent, decisive = _digits(column if rows is None else take(column, rows), 64 - used)
        if bits_for([*ranges, extent]) > 64:
            break
        if extent.span or not sources:
            sources, ranges = [*sources, source], [*ranges, extent]
        column = next(columns, None)
        if decisive:
            break
    return packed(sources, ranges), column


def lexical_runs(columns: Iterator[Array], n: int) -> tuple[Array, Array]:
    """The stable order of `n` rows, and ascending uint64 that are equal where neighbours in it tie. NaNs tie."""
    if (column := next(columns, None)) is None:
        return np.arange(n), np.zeros(n, np.uint64)
    word, column = _next_word(None, column, columns, None)
    order, word = stable_order(word)
    labels, places, differs = word, None, None  # `places` are those in `order` that `word` is for; None is all.
    while column is not None:
        is_head = np.concatenate(([True], word[1:] != word[:-1], [True]))
        tied = np.flatnonzero(~(is_head[:-1] & is_head[1:]))
        if not tied.size:
            break
        if differs is None:
            differs = is_head[:-1].copy()
        places = tied if places is None else take(places, tied)
        rows = take(order, places)
        word, column = _next_word(is_head[tied].cumsum(dtype=np.uint64), column, columns, rows)
        by_word, word = stable_order(word)
        order[places], differs[places[1:]] = take(rows, by_word), word[1:] != word[:-1]
    return order, labels if differs is None else differs.cumsum(dtype=np.uint64)


def lexical_order(x: Array) -> Array:
    """The stable ascending order of the entries along the first axis of a contiguous, native array."""
    if x.ndim == 1 and x.dtype.kind in "OT":
        return object_order(x)
    if len(x) <= FEW and x.size and not x.dtype.hasobject:
        if x.ndim == 1:
            return x.argsort(kind="stable")
        if x.shape[1] <= 8 and is_number(x.dtype):
            return np.lexsort(x.T[::-1])
    return lexical_runs(columns_of(x), len(x))[0]


def text_order(text: Text) -> Array:
    """The ascending order of distinct strings: by their openings, padded to one width, and then by Python."""
    n, lengths = len(text), text.spans[:, LENGTH]
    if n <= FEW:
        return object_order(text.objects())
    width = min(int(lengths.max()), 2 * int(lengths.mean()) + 16)
    openings, rows = Text(text.spans.copy(), text.owner, True), np.zeros((n, width), np.uint8)
    openings.spans[:, LENGTH] = np.minimum(lengths, width)
    openings.copy_to(rows.reshape(-1), np.arange(n) * width)
    order, labels = lexical_runs(iter(rows.T), n)
    ties = np.concatenate(([False], labels[1:] == labels[:-1], [False]))
    if (places := np.flatnonzero(ties[:-1] | ties[1:])).size:
        order[places] = order[places][object_order(text[order[places]].objects())]
    return order
