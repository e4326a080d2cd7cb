"""`unique` and `unique_with_counts`."""

import itertools
import math
from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.inputs.columns import Column, Table
from fastrand._core.inputs.holders import ORDINARY
from fastrand._kernels.common.take import contiguous
from fastrand._kernels.hash.keys import is_number
from fastrand._unique.columns import Keys, distinct_rows, read_whole
from fastrand._unique.groups import distinct
from fastrand._unique.numbers import INT64, Wanted
from fastrand._unique.results import UniqueResult, UniqueWithCountsResult

INDEX_TYPES = np.dtype(np.int32), INT64
MAX_INT32 = 2**31 - 1
WANTED = {parts: Wanted(parts[0], parts[1], parts[2]) for parts in itertools.product((False, True), repeat=3)}
WITH_COUNTS = {dtype: Wanted(first=False, inverse=True, counts=True, dtype=dtype) for dtype in INDEX_TYPES}


def _read(x: Any) -> Array | Column | Table:
    """An array, unless making one would lose the types of a table, or spell out text or a dictionary."""
    if type(x) is np.ndarray and x.dtype in ORDINARY:
        return x
    found = read_whole(x, "x")
    is_array = isinstance(found, Column) and found.codes is None and isinstance(found.values, np.ndarray)
    return found.dense() if is_array else found


def _as_given(values: Array, x: Any, found: Array | Column | Table) -> Array:
    """Back in the byte order of the input, or in a dtype such as bfloat16 that was widened to be read."""
    dtype = x.dtype if isinstance(x, np.ndarray) else found.dtype if isinstance(found, np.ndarray) else values.dtype
    return values if values.dtype is dtype else values.astype(dtype, copy=False)


def _plain(x: Array) -> Array:
    return x if checks.is_plain(x) else contiguous(x) if x.ndim == 1 and is_number(x.dtype) else frozen(x)


def check_vector(ndim: int) -> None:
    if ndim != 1:
        raise ValueError(f"x must be 1-D, not {ndim}-D; fr.unique takes any shape")


def narrowed(counts: Array, dtype: np.dtype[Any]) -> Array:
    """`counts` as the index type, which must hold each of them and the number of each."""
    if dtype != INT64 and (needed := max(counts.size - 1, int(counts.max(initial=0)))) > MAX_INT32:
        raise ValueError(f"dtype={dtype} cannot hold {needed}, which the result needs; pass dtype=np.int64")
    return counts.astype(dtype, copy=False)


def unique_with_counts(x: Keys, dtype: DTypeLike = np.int64) -> UniqueWithCountsResult:
    """Find the distinct values of a 1-D array in first-seen order, with the inverse map and the counts.

    Each NaN or NaT is an entry of its own. -0.0 equals 0.0, and the first sign seen is kept.

    Parameters
    ----------
    x
        A 1-D array or column of any dtype that `unique` takes, or a table, whose rows are the values.
    dtype
        int32 or int64: the type of `index` and `count`.

    Returns
    -------
    out, index, count
        A named tuple. `out` has the dtype of `x`, ``out[index]`` rebuilds `x`, and ``count[j]`` is
        how often ``out[j]`` occurs.

    Raises
    ------
    ValueError
        If `x` is not 1-D or has masked or null entries, or the result does not fit `dtype`.
    TypeError
        If `dtype` is not int32 or int64.

    Examples
    --------
    >>> out, index, count = fr.unique_with_counts([2, 3, 3, 1, 5, 3])
    >>> out, index, count
    (array([2, 3, 1, 5]), array([0, 1, 1, 2, 3, 1]), array([1, 3, 1, 1]))
    """
    found = _read(x)
    shape = (found.length,) if isinstance(found, Table) else found.shape
    check_vector(len(shape))
    index_type = INT64 if dtype is np.int64 else checks.as_dtype(dtype, INDEX_TYPES)
    wide = shape[0] > MAX_INT32  # Whether int32 will do is then known only from the result.
    wanted = WITH_COUNTS[INT64 if wide else index_type]
    if isinstance(found, np.ndarray):
        values, (_, inverse, counts) = distinct(_plain(found), False, False, wanted)
    else:
        values, (_, inverse, counts) = distinct_rows(found, False, False, wanted)
    if wide:
        counts, inverse = narrowed(counts, index_type), inverse.astype(index_type, copy=False)
    return UniqueWithCountsResult(_as_given(values, x, found), inverse, counts)


@overload
def unique(
    x: Keys,
    return_index: Literal[False] = False,
    return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Array: ...
@overload
def unique(
    x: Keys,
    return_index: Literal[True],
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> UniqueResult: ...
@overload
def unique(
    x: Keys,
    return_index: bool = False,
    *,
    return_inverse: Literal[True],
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    equal_nan: bool = True,
    sorted: bool = True,
) -> UniqueResult: ...
@overload
def unique(
    x: Keys,
    return_index: bool = False,
    return_inverse: bool = False,
    *,
    return_counts: Literal[True],
    axis: SupportsIndex | None = None,
    equal_nan: bool = True,
    sorted: bool = True,
) -> UniqueResult: ...
@overload
def unique(
    x: Keys,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Array | UniqueResult: ...
def unique(
    x: Keys,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Array | UniqueResult:
    """Find the distinct values of an array, as `numpy.unique` does.

    Parameters
    ----------
    x
        An array of any shape and dtype, or a list, tensor or column. Or a table: a pandas, polars or
        Arrow one, or a dict of columns.
    return_index, return_inverse, return_counts
        Also return where each value first occurs; the indices that rebuild `x` from the values;
        and how often each occurs.
    axis
        Compare whole slices along this axis, such as rows for 0. None flattens `x`. The rows of a
        table whose columns differ in type come back as a structured array.
    equal_nan
        Whether NaNs (and NaTs) equal each other, inside rows and structured values too.
    sorted
        True for ascending order, with NaNs last. False for first-seen order, which is quicker.

    Returns
    -------
    ndarray or UniqueResult
        The values, in the dtype of `x`. If anything else is asked for, a tuple of them and those
        parts, in the order above; its names are `values`, `indices`, `inverse_indices` and `counts`.

    Raises
    ------
    ValueError
        If `x` has masked or null entries, or `axis` is out of range.
    TypeError
        If `x` holds objects that cannot be compared.

    Examples
    --------
    >>> fr.unique([5, 3, 5, 9, 3], return_counts=True)
    UniqueResult(values=array([3, 5, 9]), counts=array([2, 2, 1]))
    >>> fr.unique([[7, 1], [0, 2], [7, 1]], axis=0, sorted=False)
    array([[7, 1],
           [0, 2]])
    """
    array = _read(x)
    ndim = 2 if isinstance(array, Table) else len(array.shape)
    if axis is not None:
        axis = normalize_axis_index(checks.as_integer(axis, "axis"), ndim)
    wanted, equal_nan = WANTED[bool(return_index), bool(return_inverse), bool(return_counts)], bool(equal_nan)
    if not isinstance(array, np.ndarray) and ndim > 1 and axis != 0:
        array = array.dense()
    if not isinstance(array, np.ndarray):
        values, groups = distinct_rows(array, equal_nan, sorted, wanted)
    elif ndim == 1:
        values, groups = distinct(_plain(array), equal_nan, sorted, wanted)
    elif axis is None:
        values, groups = distinct(_plain(array).reshape(-1), equal_nan, sorted, wanted)
        if return_inverse:
            groups = groups._replace(inverse=groups.inverse.reshape(array.shape))
    else:
        slices = _plain(np.moveaxis(array, axis, 0) if axis else array)
        values, groups = distinct(slices.reshape(len(slices), math.prod(slices.shape[1:])), equal_nan, sorted, wanted)
        values = values.reshape(len(values), *slices.shape[1:])
        values = np.moveaxis(values, 0, axis) if axis else values
    values = _as_given(values, x, array)
    if not (return_index or return_inverse or return_counts):
        return values
    parts = {"values": values}
    if return_index:
        parts["indices"] = groups.first
    if return_inverse:
        parts["inverse_indices"] = groups.inverse
    if return_counts:
        parts["counts"] = groups.counts
    return UniqueResult(parts)
