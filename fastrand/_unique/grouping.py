"""`group_indices`."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs.columns import Column, Table
from fastrand._kernels.common.packing import key_ranges, packed, unpacked
from fastrand._kernels.hash.keys import column_source
from fastrand._kernels.unique.members import Members
from fastrand._unique.columns import Keys, distinct_rows, is_numbers, read_whole
from fastrand._unique.numbers import INT64, Wanted

FEW = 2000  # For up to this many rows, NumPy's stable sort is quicker than counting.


class GroupIndices(NamedTuple):
    """What `group_indices` returns. The rows of ``values[g]`` are ``order[indptr[g] : indptr[g + 1]]``.

    Attributes
    ----------
    values
        The distinct keys, as `unique` gives them.
    indptr
        Where each group begins in `order`, and where the last ends.
    order
        Every row number, group after group, ascending within each.
    """

    values: Array
    indptr: Array
    order: Array


GroupIndices.__module__ = "fastrand"  # A pickle then names the public class, which outlives any move of this file.


def read_rows(keys: Any) -> tuple[Column | Table, int]:
    """The keys, and how many rows they have."""
    found = read_whole(keys, "keys")
    if isinstance(found, Column) and not found.shape:
        raise ValueError(f"keys must have an entry for each row, not be the single value {keys!r}")
    return found, found.length if isinstance(found, Table) else found.shape[0]


def numbering(n: int) -> Wanted:
    return Wanted(first=False, inverse=True, counts=False, dtype=np.dtype(np.int32) if n < 2**31 else INT64)


def _dense_ids(x: Array) -> GroupIndices | None:
    """Integers of a narrow range need no table to number them."""
    if x.dtype.kind not in "biu":
        return None
    source = column_source(x)
    (extent,) = key_ranges([source])
    if extent.span >= min(x.size, 2**31 - 1):
        return None
    members = Members(packed([source], [extent], np.int32), extent.span + 1)
    used = np.flatnonzero(members.indptr[1:] != members.indptr[:-1])
    values = unpacked(used.view(np.uint64), [extent], [0], x.dtype.newbyteorder("="))[:, 0]
    return GroupIndices(values.astype(x.dtype, copy=False), np.append(members.indptr[used], x.size), members.order())


def group_indices(keys: Keys, *, sorted: bool = True) -> GroupIndices:
    """List the rows of each distinct key, in the layout of a CSR matrix.

    Parameters
    ----------
    keys
        A key for each row: a column, or the rows of a table or a 2-D array. All NaNs are one key.
    sorted
        True for groups in ascending order of their keys, and False for first-seen order.

    Returns
    -------
    values, indptr, order
        A named tuple. The rows of ``values[g]`` are ``order[indptr[g] : indptr[g + 1]]``, ascending.

    Raises
    ------
    ValueError
        If `keys` is a single value, or has masked or null entries.
    TypeError
        If it holds objects that cannot be compared.

    Examples
    --------
    >>> fr.group_indices([7, 3, 7, 7, 3])
    GroupIndices(values=array([3, 7]), indptr=array([0, 2, 5]), order=array([1, 4, 0, 2, 3]))
    """
    found, n = read_rows(keys)
    if sorted and n > FEW and isinstance(found, Column) and is_numbers(found) and (result := _dense_ids(found.dense())):
        return result
    values, groups = distinct_rows(found, True, bool(sorted), numbering(n)._replace(counts=n <= FEW))
    if n <= FEW:
        indptr = np.zeros(len(values) + 1, np.int64)
        groups.counts.cumsum(out=indptr[1:])
        return GroupIndices(values, indptr, groups.inverse.astype(np.uint16).argsort(kind="stable"))
    members = Members(groups.inverse, len(values))
    return GroupIndices(values, members.indptr, members.order())
