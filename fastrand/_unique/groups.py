"""Sending each dtype its way."""

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.keys import SEED, number_source
from fastrand._kernels.hash.table import SHORT, Groups
from fastrand._kernels.unique.columns import packed_rows
from fastrand._kernels.unique.estimate import estimate
from fastrand._kernels.unique.rows import row_source
from fastrand._unique.lexical import lexical_order, lexical_runs
from fastrand._unique.numbers import NOTHING, Wanted, first_seen, is_number, reordered, sorted_numbers
from fastrand._unique.records import group_records
from fastrand._unique.text import from_objects

MIN_PACKED_ROWS, MAX_PACKED_COLUMNS = 1000, 16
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
    heads, groups = _runs(order, is_head, wanted)
    return ordered.take(heads), groups


def _runs(order: Array, is_head: Array, wanted: Wanted) -> tuple[Array, Groups]:
    """The places in `order` where runs begin, and their groups. `is_head` ends with an extra True."""
    edges, inverse = is_head.nonzero()[0], wanted.new_inverse(is_head.size - 1)
    heads, counts = edges[:-1], edges[1:] - edges[:-1] if wanted.counts else NOTHING
    if wanted.inverse:
        inverse[order] = is_head[:-1].cumsum() - 1
    return heads, Groups(take(order, heads) if wanted.first else NOTHING, inverse, counts)


def _sorting_is_enough(x: Array, equal_nan: bool) -> bool:
    """Whether rows of numbers repeat so little that hashing them first would hardly shorten the sort."""
    if x.ndim == 1 or len(x) <= SHORT or x[0].nbytes < 8 or not is_number(x.dtype):
        return False
    if not equal_nan and x.dtype.kind in "fmM":
        return False
    return 2 * estimate(row_source(x.view(np.uint8), SEED)).distinct > len(x)


def _stand_in(x: Array) -> Array | None:
    """A 1-D array that is quicker to group, and whose entries compare as those of `x` do."""
    if x.ndim == 1:
        return from_objects(x) if x.dtype.kind in "OT" else None
    packable = x.dtype.kind in "biu" and len(x) >= MIN_PACKED_ROWS and 0 < x.shape[1] <= MAX_PACKED_COLUMNS
    return packed_rows(x) if packable else None


def distinct(x: Array, equal_nan: bool, in_order: bool, wanted: Wanted) -> tuple[Array, Groups]:
    """The distinct entries along the first axis of a contiguous, aligned, native array, and their groups."""
    if not len(x):
        return x.copy(), Groups(np.empty(0, np.int64), np.empty(0, wanted.dtype), np.empty(0, wanted.dtype))
    kind = x.dtype.kind
    # Keys cannot tell NaTs apart, but records can.
    if x.ndim == 1 and is_number(x.dtype) and (equal_nan or kind not in "mM" or not np.isnat(x).any()):
        if in_order:
            return sorted_numbers(x, equal_nan, wanted)
        groups = first_seen(number_source(x, equal_nan), wanted.new_inverse(x.size))
        return take(x, groups.first), groups
    if in_order and x.ndim == 1 and len(x) <= ALWAYS_COMPARE.get(kind, 0) and (found := _by_comparison(x, wanted)):
        return found
    if (stand_in := _stand_in(x)) is not None:
        _, groups = distinct(stand_in, equal_nan, in_order, wanted._replace(first=True))
        return take(x, groups.first), groups
    if in_order and _sorting_is_enough(x, equal_nan):
        order, differs = lexical_runs(x)
        _, groups = _runs(order, np.append(differs, True), wanted._replace(first=True))
        return take(x, groups.first), groups
    groups = group_records(x, equal_nan, wanted)
    values = take(x, groups.first)
    if in_order:
        values, groups = reordered(values, groups, lexical_order(values))
        if kind == "c" and equal_nan and x.ndim == 1:
            _keep_least_nan(x, values, groups)
    return values, groups
