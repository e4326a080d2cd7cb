"""Sending each dtype its way."""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.packing import Range, bits_for, key_ranges, packed, unpacked
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import SEED, TILE, column_source, is_number, number_source
from fastrand._kernels.unique.estimate import estimate
from fastrand._kernels.unique.rows import row_source
from fastrand._kernels.unique.runs import NO_WORDS, Runs
from fastrand._unique.fingerprinted import group_by_fingerprint, taken
from fastrand._unique.lexical import columns_of, lexical_order, lexical_runs, text_order
from fastrand._unique.numbers import INT64, NOTHING, SHORT, Wanted, first_seen, reordered, sorted_numbers
from fastrand._unique.records import group_records

MIN_PACKED_ROWS, MAX_PACKED_COLUMNS = 1000, 16
MIN_STRINGS = 500  # For fewer Python strings, a dict is quicker than encoding them.
ALWAYS_COMPARE = {"c": 2500, "f": 2500, "S": 500, "U": 500}  # The most values, for each kind; "f" is long double.


def _keep_least_nan(x: Array, values: Array, groups: Groups) -> None:
    """Of complex NaNs, which differ in their other part, NumPy keeps the one that sorts first."""
    if np.isnan(values[-1]):
        nans = np.flatnonzero(np.isnan(x))
        groups.first[-1] = nans[lexical_order(x[nans])[0]]
        values[-1] = x[groups.first[-1]]


def _by_comparison(x: Array, wanted: Wanted) -> tuple[Array, Groups] | None:
    """For a few strings or complex numbers, sorting them all is quickest. None if there are NaNs."""
    needs_order = wanted.first or wanted.inverse
    order = x.argsort(kind="stable" if wanted.first else None) if needs_order else NOTHING
    ordered = x.take(order) if needs_order else np.sort(x)
    if ordered[-1] != ordered[-1]:
        return None
    is_head = np.empty(x.size + 1, np.bool_)
    is_head[0] = is_head[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], is_head[1:-1])
    edges, inverse = is_head.nonzero()[0], wanted.new_inverse(x.size)
    heads, counts = edges[:-1], edges[1:] - edges[:-1] if wanted.counts else NOTHING
    if wanted.inverse:
        inverse[order] = is_head[:-1].cumsum() - 1
    return ordered.take(heads), Groups(order.take(heads) if wanted.first else NOTHING, inverse, counts)


def _by_sorting(x: Array, wanted: Wanted) -> Groups:
    order, labels = lexical_runs(columns_of(x), len(x))
    runs = Runs(number_source(labels))
    first, counts = scratch.empty(runs.size, INT64), scratch.empty(runs.size * wanted.counts, INT64)
    runs.values(NO_WORDS, counts)
    runs.places(order, first, inverse := wanted.new_inverse(len(x)))
    return Groups(first, inverse, counts)


def _sorting_is_enough(x: Array, equal_nan: bool) -> bool:
    """Whether rows of numbers repeat so little that hashing them first would hardly shorten the sort."""
    if x.ndim == 1 or len(x) <= SHORT or x[0].nbytes < 8 or not is_number(x.dtype):
        return False
    if not equal_nan and x.dtype.kind in "fmM":
        return False
    return 2 * estimate(row_source(x.view(np.uint8), SEED)).distinct > len(x)


def distinct_packed(columns: list[Array], in_order: bool, wanted: Wanted) -> tuple[Array, list[Range], Groups] | None:
    """Group rows of integers that fit one word: the distinct words, what `unpacked` needs, and the groups."""
    if any(column.dtype.kind not in "biu" for column in columns):
        return None
    sources = [column_source(column) for column in columns]
    if sources[0].length > SHORT and bits_for(key_ranges([each._replace(length=TILE) for each in sources])) > 64:
        return None
    if (bits := bits_for(ranges := key_ranges(sources))) > 64:
        return None
    words, groups = distinct(packed(sources, ranges, np.uint32 if bits <= 32 else np.uint64), True, in_order, wanted)
    return words, ranges, groups


def distinct_text(text: Text, in_order: bool, wanted: Wanted) -> Groups:
    """The groups of one or more strings, with `first` whatever is wanted."""
    groups = group_by_fingerprint([text], wanted)
    return reordered(groups, text_order(taken(text, groups.first))) if in_order else groups


def distinct(x: Array, equal_nan: bool, in_order: bool, wanted: Wanted) -> tuple[Array, Groups]:
    """The distinct entries along the first axis of a contiguous, aligned, native array, and their groups."""
    if not len(x):
        return x.copy(), Groups(np.empty(0, np.int64), np.empty(0, wanted.dtype), np.empty(0, wanted.dtype))
    kind = x.dtype.kind
    # Keys cannot tell NaTs apart, but records can.
    if x.ndim == 1 and is_number(x.dtype) and (equal_nan or kind not in "mM" or not np.isnat(x).any()):
        if in_order:
            return sorted_numbers(x, equal_nan, wanted)
        groups = first_seen(number_source(x, equal_nan), wanted.new_inverse(x.size), wanted.first or wanted.counts)
        return take(x, groups.first), groups
    if in_order and x.ndim == 1 and len(x) <= ALWAYS_COMPARE.get(kind, 0) and (found := _by_comparison(x, wanted)):
        return found
    if x.ndim == 1 and kind in "OT" and x.size >= MIN_STRINGS and (text := Text.from_objects(x)):
        groups = distinct_text(text, in_order, wanted)
        return take(x, groups.first), groups
    is_narrow = x.ndim == 2 and len(x) >= MIN_PACKED_ROWS and 0 < x.shape[1] <= MAX_PACKED_COLUMNS
    if is_narrow and (rows := distinct_packed(list(x.T), in_order, wanted)):
        return unpacked(rows[0], rows[1], range(x.shape[1]), x.dtype), rows[2]
    if in_order and _sorting_is_enough(x, equal_nan):
        groups = _by_sorting(x, wanted)
        return take(x, groups.first), groups
    groups = group_records(x, equal_nan, wanted)
    values = take(x, groups.first)
    if in_order:
        order = lexical_order(values)
        values, groups = take(values, order), reordered(groups, order)
        if kind == "c" and equal_nan and x.ndim == 1:
            _keep_least_nan(x, values, groups)
    return values, groups
