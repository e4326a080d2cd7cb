"""The distinct entries of a column, or rows of a table, without first making one array of it."""

import math
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.inputs.columns import Column, Table, as_rows, dense, either
from fastrand._core.inputs.holders import read
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.packing import unpacked
from fastrand._kernels.common.take import look_up, take
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import column_source, is_number, number_source
from fastrand._unique.fingerprinted import group_by_fingerprint, taken
from fastrand._unique.groups import distinct, distinct_packed, distinct_text
from fastrand._unique.lexical import ONLY_INVERSE, lexical_runs
from fastrand._unique.numbers import Wanted, first_seen, reordered


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None, /) -> object: ...


Keys: TypeAlias = ArrayLike | ArrowStream | Mapping[Any, ArrayLike]


def read_keys(x: Any, name: str) -> Column | Table:
    found = read(x, name)
    is_one_object = isinstance(found, Column) and not found.shape and found.dense().dtype == object
    if is_one_object and hasattr(x, "__iter__") and not isinstance(x, np.ndarray | str | bytes):
        raise TypeError(f"{name} cannot be read as an array: it is a {type(x).__name__}; pass a list or an array")
    return found


def read_whole(x: Any, name: str) -> Column | Table:
    return read_keys(x, name).complete(name)


def _at(column: Column, positions: Array) -> Array:
    if column.codes is not None:
        positions = column.codes[positions].astype(np.int64)
    return dense(taken(column.values, positions))


def _has_nan(values: Array | Text) -> bool:
    return not isinstance(values, Text) and values.dtype.kind not in "biuSU" and bool((values != values).any())


def _by_codes(column: Column, codes: Array, in_order: bool, wanted: Wanted) -> Groups:
    """Group the codes, and then the entries of the dictionary that they use, which may repeat."""
    outer = first_seen(number_source(frozen(codes)), wanted.new_inverse(codes.size))
    used = taken(column.values, codes[outer.first].astype(np.int64).clip(0, len(column.values) - 1))
    inner = _groups(Column(used), True, in_order, Wanted(first=True, inverse=True, counts=False))
    if inner.first.size == outer.first.size:
        return reordered(outer, inner.first) if in_order else outer
    counts = np.zeros(inner.first.size, outer.counts.dtype)
    np.add.at(counts, inner.inverse, outer.counts)
    look_up(inner.inverse, outer.inverse)
    return Groups(take(outer.first, inner.first), outer.inverse, counts)


def _groups(column: Column, equal_nan: bool, in_order: bool, wanted: Wanted) -> Groups:
    if column.codes is not None and (equal_nan or not _has_nan(column.values)):
        return _by_codes(column, column.codes, in_order, wanted)
    if isinstance(values := column.decoded(), Text):
        return distinct_text(values, in_order, wanted)
    return _of_array(values, equal_nan, in_order, wanted)[1]


def _of_array(x: Array, equal_nan: bool, in_order: bool, wanted: Wanted) -> tuple[Array, Groups]:
    rows = frozen(x).reshape(len(x), math.prod(x.shape[1:])) if x.ndim > 1 else frozen(x)
    values, groups = distinct(rows, equal_nan, in_order, wanted)
    return values.reshape(len(values), *x.shape[1:]).astype(x.dtype, copy=False), groups


def is_numbers(column: Column) -> bool:
    values = column.values
    return column.codes is None and isinstance(values, np.ndarray) and values.ndim == 1 and is_number(values.dtype)


def _stand_ins(table: Table, equal_nan: bool, in_order: bool) -> list[Array]:
    """Columns of numbers whose rows compare as the table's do."""
    columns, apart = [], None
    for column in table.columns:
        columns.append(column.dense() if is_numbers(column) else _groups(column, True, in_order, ONLY_INVERSE).inverse)
        if not equal_nan and _has_nan(column.values):
            values = column.dense()
            apart = either(apart, (values != values).reshape(table.length, -1).any(axis=1))
    return columns if apart is None else [*columns, np.where(apart, np.arange(table.length), -1)]


def _of_table(table: Table, equal_nan: bool, in_order: bool, wanted: Wanted) -> tuple[Array, Groups]:
    if not table.columns:
        return distinct(table.dense(), equal_nan, in_order, wanted)
    if not table.length:
        groups = distinct(np.empty(0), equal_nan, in_order, wanted)[1]
        return as_rows(table.names, [column.dense() for column in table.columns]), groups
    columns, can_unpack = _stand_ins(table, equal_nan, in_order), all(map(is_numbers, table.columns))
    if found := distinct_packed(columns, in_order, wanted._replace(first=wanted.first or not can_unpack)):
        words, ranges, groups = found
        if can_unpack:
            dtypes = [column.dtype.newbyteorder("=") for column in columns]
            if len(set(dtypes)) == 1:
                return unpacked(words, ranges, range(len(columns)), dtypes[0]), groups
            return as_rows(table.names, [unpacked(words, ranges, [c], t)[:, 0] for c, t in enumerate(dtypes)]), groups
    else:
        groups = group_by_fingerprint(columns, wanted)
        if in_order:
            models = (take(column, groups.first) for column in columns)
            groups = reordered(groups, lexical_runs(models, groups.first.size)[0])
    return as_rows(table.names, [_at(column, groups.first) for column in table.columns]), groups


def distinct_rows(found: Column | Table, equal_nan: bool, in_order: bool, wanted: Wanted) -> tuple[Array, Groups]:
    """`distinct`, along the first axis of anything without nulls that `read` gives."""
    if isinstance(found, Table):
        return _of_table(found, equal_nan, in_order, wanted)
    if not found.shape[0] or (found.codes is None and not isinstance(found.values, Text)):
        return _of_array(found.dense(), equal_nan, in_order, wanted)
    groups = _groups(found, equal_nan, in_order, wanted._replace(first=True))
    return _at(found, groups.first), groups


def first_seen_groups(found: Column | Table, wanted: Wanted) -> Groups:
    """The same groups for one or more rows, with NaNs equal, in first-seen order and with `first`."""
    if isinstance(found, Column) and is_numbers(found):
        return first_seen(column_source(found.dense()), wanted.new_inverse(found.shape[0]), in_full=False)
    wanted = wanted._replace(first=True)
    return _of_table(found, True, False, wanted)[1] if isinstance(found, Table) else _groups(found, True, False, wanted)
