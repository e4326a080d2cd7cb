"""Sending each dtype its way."""

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.unique.keys import number_source
from fastrand._kernels.unique.moves import take
from fastrand._kernels.unique.table import Groups
from fastrand._unique.lexical import lexical_order
from fastrand._unique.numbers import Wanted, first_seen, is_number, reordered, sorted_numbers
from fastrand._unique.records import group_records


def _keep_least_nan(x: Array, values: Array, groups: Groups) -> None:
    """Of complex NaNs, which differ in their other part, NumPy keeps the one that sorts first."""
    if np.isnan(values[-1]):
        nans = np.flatnonzero(np.isnan(x))
        groups.first[-1] = nans[lexical_order(x[nans])[0]]
        values[-1] = x[groups.first[-1]]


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
    groups = group_records(x, equal_nan, wanted)
    values = take(x, groups.first)
    if in_order:
        values, groups = reordered(values, groups, lexical_order(values))
        if kind == "c" and equal_nan and x.ndim == 1:
            _keep_least_nan(x, values, groups)
    return values, groups
