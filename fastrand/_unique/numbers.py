"""Choosing an algorithm for keys that fit a word."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array
from fastrand._kernels.common.take import inverted, look_up, take
from fastrand._kernels.hash.keys import TILE, Source, as_words, number_source
from fastrand._kernels.hash.table import SHORT, Groups, group_short
from fastrand._kernels.unique.buckets import group_in_buckets
from fastrand._kernels.unique.chunks import group_in_chunks
from fastrand._kernels.unique.common import without_common
from fastrand._kernels.unique.estimate import Estimate, estimate
from fastrand._kernels.common.order import stable_order
from fastrand._kernels.unique.presorted import group_presorted
from fastrand._kernels.unique.runs import Runs, runs_at_once
from fastrand._kernels.common.sort import sort_in_place, sorted_copy

INT64: np.dtype[Any] = np.dtype(np.int64)
NOTHING, NO_PARTS = np.empty(0, INT64), np.empty((0, 0), INT64)
NO_GROUPS = Groups(NOTHING, NOTHING, NOTHING)
# Up to these lengths, NumPy's sort, argsort and stable argsort cost less than any plan of ours.
ALWAYS_SORT = {1: 1 << 15, 2: 1 << 15, 4: 1 << 17, 8: 1 << 17}  # By width: narrow types have few values to count.
ALWAYS_ARGSORT, ALWAYS_STABLE = 12_000, 2_000
# Hashing first pays once a key repeats this often, against a sort and against an argsort.
REPEATS_TO_BEAT_SORT, REPEATS_TO_BEAT_ARGSORT = 32, 8
CACHED_SORT = 1 << 22  # Bytes. A sort that stays in cache is harder to beat.
MOST_UNCOMMON = 0.5  # Counting the common values before a sort pays if it leaves at most this share.
MOST_SIFTED = 3_000  # With more keys than this, so many lose their slot in the sieve that a hash table is quicker,
LONG_TAIL = 16  # unless rare keys multiply their number by this.


class Wanted(NamedTuple):
    """The parts that a caller needs. The others may come back empty."""

    first: bool
    inverse: bool
    counts: bool
    dtype: np.dtype[Any] = INT64  # Of the inverse and the counts, in first-seen order.

    def new_inverse(self, n: int) -> Array:
        return np.empty(n if self.inverse else 0, self.dtype)


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether `number_source` takes it."""
    return dtype.kind in "iufbmM" and dtype.char != "g"


def first_seen(source: Source, inverse: Array) -> Groups:
    """Group keys in first-seen order. Fills `inverse` unless it is empty; counts take its dtype."""
    if source.length <= SHORT:
        return group_short(source, inverse)
    guess = estimate(source)
    if guess.may_ascend and (groups := group_presorted(source, inverse)):
        return groups
    return group_in_chunks(source, guess, inverse) or group_in_buckets(source, inverse)


def ascending(x: Array) -> Array:
    """The stable order of numbers."""
    return x.argsort(kind="stable") if x.size <= ALWAYS_STABLE else stable_order(x)[0]


def reordered(values: Array, groups: Groups, order: Array) -> tuple[Array, Groups]:
    """Put the groups in another order. Their inverse is changed in place."""
    if groups.inverse.size:
        look_up(inverted(order), groups.inverse)
    return take(values, order), Groups(take(groups.first, order), groups.inverse, take(groups.counts, order))


def _sort_short(x: Array, equal_nan: bool, wanted: Wanted) -> tuple[Array, Groups]:
    if wanted.first or wanted.inverse:
        parts = np.empty((4, x.size), INT64)
        parts[1] = order = x.argsort(kind="stable" if wanted.first or x.itemsize == 1 else None)
        values = x.take(order)
    else:
        parts, values = np.empty((1, x.size), INT64) if wanted.counts else NO_PARTS, x.copy()
        sort_in_place(values)
    found = runs_at_once(number_source(values, equal_nan)[:], as_words(values), parts)
    values.resize(found, refcheck=False)  # No view of it is left.
    if parts is NO_PARTS:
        return values, NO_GROUPS
    return values, Groups(
        parts[2, :found].copy() if wanted.first else NOTHING,
        parts[3].copy() if wanted.inverse else NOTHING,
        parts[0, :found].copy() if wanted.counts else NOTHING,
    )


def _restore_zero_and_nans(x: Array, values: Array) -> None:
    """Give the zero and the NaNs in `values` the bits first seen, so that no thread count can change them."""
    zero, nans = values.searchsorted(np.array([0, np.nan], values.dtype))
    zeros = values[zero : zero + 1]
    for targets, matches in ((zeros[: np.count_nonzero(zeros == 0)], np.logical_not), (values[nans:], np.isnan)):
        start = filled = 0
        while filled < targets.size:
            part = x[start : start + min(start + TILE, SHORT)]
            found = part[matches(part)][: targets.size - filled]
            targets[filled : filled + found.size] = found
            start, filled = start + part.size, filled + found.size


def _sort_long(x: Array, equal_nan: bool, wanted: Wanted, sift: bool) -> tuple[Array, Groups]:
    rest, common, dropped = without_common(x, equal_nan) if sift else (x, NOTHING, NOTHING)
    order, ordered = stable_order(x) if wanted.first or wanted.inverse else (NOTHING, sorted_copy(rest, overwrite=sift))
    runs = Runs(number_source(ordered, equal_nan))
    first, counts = (np.empty(runs.size if asked else 0, INT64) for asked in (wanted.first, wanted.counts))
    values, inverse = runs.values(as_words(ordered), counts).view(x.dtype), wanted.new_inverse(x.size)
    if sift and wanted.counts:
        rising = common.argsort()  # A search for ascending values stays in cache.
        np.add.at(counts, values.searchsorted(common[rising]), dropped[rising])
    if order.size:
        runs.places(order, first, inverse)
    elif x.dtype.kind == "f":
        _restore_zero_and_nans(x, values)
    return values, Groups(first, inverse, counts)


def _is_worth_sifting(x: Array, guess: Estimate) -> bool:
    most_uncommon = MOST_UNCOMMON / 3 if x.nbytes < CACHED_SORT else MOST_UNCOMMON
    # What is not common is copied on one thread, so the more threads, the less of it there may be.
    return x.itemsize > 2 and 1 - guess.common < most_uncommon / launch.threads_for(x.size / 8)


def sorted_numbers(x: Array, equal_nan: bool, wanted: Wanted) -> tuple[Array, Groups]:
    """The distinct numbers in ascending order, and their groups."""
    needs_order = wanted.first or wanted.inverse
    if x.size <= (ALWAYS_STABLE if wanted.first else ALWAYS_ARGSORT if wanted.inverse else ALWAYS_SORT[x.itemsize]):
        return _sort_short(x, equal_nan, wanted)
    source = number_source(x, equal_nan)
    guess = estimate(source)
    if guess.may_ascend and (groups := group_presorted(source, wanted.new_inverse(x.size))):
        return take(x, groups.first), groups
    repeats = REPEATS_TO_BEAT_ARGSORT if needs_order else REPEATS_TO_BEAT_SORT * (4 if x.nbytes < CACHED_SORT else 1)
    sift = not needs_order and _is_worth_sifting(x, guess)
    sifting_wins = sift and guess.distinct <= max(MOST_SIFTED, guess.likely / LONG_TAIL)
    if guess.likely * repeats <= x.size and not sifting_wins:
        inverse = wanted.new_inverse(x.size)
        groups = group_short(source, inverse) if x.size <= SHORT else group_in_chunks(source, guess, inverse)
        if groups:
            values = take(x, groups.first)
            return reordered(values, groups, ascending(values))
        del inverse
    return _sort_long(x, equal_nan, wanted, sift)
