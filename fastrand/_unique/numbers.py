"""Choosing an algorithm for keys that fit a word."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._kernels.common.order import FEW, stable_order
from fastrand._kernels.common.sort import sort_in_place, sorted_copy
from fastrand._kernels.common.take import inverted, look_up, take
from fastrand._kernels.hash.groups import Groups, group_at_once
from fastrand._kernels.hash.keys import TILE, Source, as_words, number_source, numbers_of
from fastrand._kernels.unique.buckets import group_in_buckets
from fastrand._kernels.unique.chunks import Chunks, Plan, plan_for
from fastrand._kernels.unique.estimate import Estimate, estimate
from fastrand._kernels.unique.presorted import group_presorted
from fastrand._kernels.unique.runs import Runs, runs_at_once

INT64: np.dtype[Any] = np.dtype(np.int64)
NOTHING, NO_PARTS = np.empty(0, INT64), np.empty((0, 0), INT64)
NO_GROUPS = Groups(NOTHING, NOTHING, NOTHING)
# Up to these lengths, NumPy's sort, argsort and stable argsort cost less than any plan of ours.
ALWAYS_SORT = {1: 1 << 15, 2: 1 << 15, 4: 1 << 17, 8: 1 << 17}  # By width: narrow types have few values to count.
ALWAYS_ARGSORT, ALWAYS_STABLE = 12_000, FEW
# Hashing first pays once a key repeats this often, against a sort and against an argsort.
REPEATS_TO_BEAT_SORT, REPEATS_TO_BEAT_ARGSORT = 32, 8
CACHED_SORT = 1 << 22  # Bytes. A sort that stays in cache is harder to beat.
MOST_UNCOMMON = 0.4  # Counting the common values before a sort pays if it leaves at most this share.
SHORT = 1 << 16  # Up to here, one table on one thread is quicker than any plan.


class Wanted(NamedTuple):
    """The parts that a caller needs. The others may come back empty."""

    first: bool
    inverse: bool
    counts: bool
    dtype: np.dtype[Any] = INT64  # Of the inverse and the counts, in first-seen order.

    def new_inverse(self, n: int) -> Array:
        return (
            scratch.empty(n if self.inverse else 0, self.dtype) if n > FEW else np.empty(n * self.inverse, self.dtype)
        )


def _in_chunks(
    source: Source, guess: Estimate, plan: Plan | None, inverse: Array, in_full: bool = True
) -> Groups | None:
    if plan is None or not (chunks := Chunks(source, guess, plan, inverse, in_full)).count():
        return None
    if groups := chunks.at_once():
        return groups
    starts, keys, positions = chunks.survivors(with_positions=True)
    ids = scratch.empty(keys.size, np.int32 if keys.size < 2**31 else INT64)
    group = group_at_once if keys.size <= 4 * SHORT else group_in_buckets
    return chunks.merged(starts, positions, group(number_source(keys), ids))


def first_seen(source: Source, inverse: Array, in_full: bool = True) -> Groups:
    """Group keys in first-seen order. Fills `inverse` unless it is empty; counts take its dtype.

    Without `in_full`, the counts mean nothing and `first` may keep a whole table alive.
    """
    if source.length <= SHORT:
        return group_at_once(source, inverse, in_full)
    guess = estimate(source)
    if guess.may_ascend and (groups := group_presorted(source, inverse)):
        return groups
    return _in_chunks(source, guess, plan_for(source.length, guess), inverse, in_full) or group_in_buckets(
        source, inverse
    )


def reordered(groups: Groups, order: Array) -> Groups:
    """Put the groups in another order. Their inverse is changed in place."""
    if groups.inverse.size:
        look_up(inverted(order), groups.inverse)
    return Groups(take(groups.first, order), groups.inverse, take(groups.counts, order))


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
        while filled < targets.size and start < x.size:
            part = x[start : start + min(start + TILE, SHORT)]
            found = part[matches(part)][: targets.size - filled]
            targets[filled : filled + found.size] = found
            start, filled = start + part.size, filled + found.size


def _sifted(x: Array, source: Source, guess: Estimate) -> tuple[Array, Array, Array] | None:
    """Drop the repeats of common numbers. Returns what is left; those numbers; and how many each lost."""
    plan = plan_for(x.size, guess)
    if not (plan and plan.spilled and (chunks := Chunks(source, guess, plan, NOTHING)).count()):
        return None
    starts, keys, _ = chunks.survivors(with_positions=False)
    rest, counts = numbers_of(keys.view(np.uint64), x.dtype), [chunks.tables.counts(row) for row in range(plan.rows)]
    common = np.concatenate([rest[start : start + each.size] for start, each in zip(starts, counts, strict=False)])
    dropped = np.concatenate(counts) - 1
    return rest, common[dropped > 0], dropped[dropped > 0]


def _sort_long(
    x: Array, equal_nan: bool, wanted: Wanted, sifted: tuple[Array, Array, Array] | None
) -> tuple[Array, Groups]:
    rest, common, dropped = sifted or (x, NOTHING, NOTHING)
    needs_order = wanted.first or wanted.inverse
    order, ordered = stable_order(x) if needs_order else (NOTHING, sorted_copy(rest, overwrite=rest is not x))
    runs = Runs(number_source(ordered, equal_nan))
    first, counts = (scratch.empty(runs.size if asked else 0, INT64) for asked in (wanted.first, wanted.counts))
    values, inverse = runs.values(as_words(ordered), counts).view(x.dtype), wanted.new_inverse(x.size)
    if common.size and wanted.counts:
        rising = common.argsort()  # A search for ascending values stays in cache.
        np.add.at(counts, values.searchsorted(common[rising]), dropped[rising])
    if order.size:
        runs.places(order, first, inverse)
    elif x.dtype.kind == "f":
        _restore_zero_and_nans(x, values)
    return values, Groups(first, inverse, counts)


def sorted_numbers(x: Array, equal_nan: bool, wanted: Wanted) -> tuple[Array, Groups]:
    """The distinct numbers in ascending order, and their groups."""
    needs_order = wanted.first or wanted.inverse
    if x.size <= (ALWAYS_STABLE if wanted.first else ALWAYS_ARGSORT if wanted.inverse else ALWAYS_SORT[x.itemsize]):
        return _sort_short(x, equal_nan, wanted)
    source = number_source(x, equal_nan)
    guess = estimate(source)
    if guess.may_ascend and (groups := group_presorted(source, wanted.new_inverse(x.size))):
        return take(x, groups.first), groups
    is_cached = x.nbytes < CACHED_SORT
    mostly_common = 1 - guess.common < MOST_UNCOMMON / (3 if is_cached else 1)
    if mostly_common and not needs_order and (sifted := _sifted(x, source, guess)):
        return _sort_long(x, equal_nan, wanted, sifted)
    is_dense = guess.highest - guess.lowest < min(2 * guess.likely, SHORT)  # Such keys need no hash.
    repeats = REPEATS_TO_BEAT_ARGSORT if needs_order or is_dense else REPEATS_TO_BEAT_SORT * (4 if is_cached else 1)
    if guess.likely * repeats <= x.size:
        inverse = wanted.new_inverse(x.size)
        if groups := _in_chunks(source, guess, plan_for(x.size, guess), inverse):
            order, values = stable_order(take(x, groups.first))
            return values, reordered(groups, order)
        del inverse
    return _sort_long(x, equal_nan, wanted, None)
