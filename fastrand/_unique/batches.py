"""Reading a batch of keys for a vocabulary: flat columns of numbers, times or text, and where its nulls are."""

import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.inputs.columns import Column, Table, Values, as_rows, either
from fastrand._core.inputs.exact import converted
from fastrand._core.inputs.lists import as_times
from fastrand._core.inputs.text import Text
from fastrand._kernels.hash.keys import is_number
from fastrand._unique.columns import read_keys

NULL_TYPES = "NoneType", "NAType", "NaTType"  # None, and pandas' two.


class Field(NamedTuple):
    """A column as the user has it. It is as many flat columns as its entries have real numbers or strings."""

    name: str | None  # None if the keys are not rows.
    shape: tuple[int, ...] = ()
    is_complex: bool = False

    @property
    def width(self) -> int:
        return math.prod(self.shape) * (1 + self.is_complex)


PLAIN = (Field(None),)


class Batch(NamedTuple):
    fields: tuple[Field, ...]
    columns: list[Values]  # 1-D. An array of objects holds numbers that no one dtype does.
    shape: tuple[int, ...]
    nulls: Array | None = None  # Flat. A row with any null is one.
    codes: Array | None = None  # If given, the one column is a dictionary.


def _from_objects(x: Array, name: str) -> tuple[Values, Array | None]:
    if (text := Text.from_objects(x)) is not None:
        return text, None
    items = x.tolist()
    # Among anything but numbers, NaN is how pandas marks what is missing.
    all_numbers = all(isinstance(item, numbers.Real | np.bool_) or type(item).__name__ in NULL_TYPES for item in items)
    nulls = np.array(
        [type(i).__name__ in NULL_TYPES or (not all_numbers and type(i) is float and i != i) for i in items]
    )
    if nulls.all():
        return np.zeros(x.size), nulls
    filled = x.astype(object)
    filled[nulls] = filled[[nulls.argmin()]]
    kinds, mask = set(map(type, filled)), nulls if nulls.any() else None
    if (text := Text.from_objects(filled)) is not None:
        return text, mask
    if all_numbers:
        return as_array(filled.tolist(), name), mask
    if (times := as_times(filled)).dtype != object:
        return times, mask
    if kinds & {np.ndarray, list}:
        raise TypeError(f"{name} holds lists of uneven lengths; explode the column first")
    found = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise TypeError(f"{name} must hold numbers, times or strings, one kind in a column, not {found}")


def _flat(x: Values, name: str) -> tuple[Values, Array | None]:
    if isinstance(x, Text) or is_number(x.dtype):
        return x, None
    if x.dtype.kind in "SU":
        return Text.from_padded(x), None
    if x.dtype.kind in "OT":
        return _from_objects(x, name)
    if x.dtype.kind == "V" and not x.dtype.names:
        return Text.between(np.ascontiguousarray(x).view(np.uint8), np.arange(x.size + 1) * x.itemsize, True), None
    if x.dtype.kind == "f" and (narrow := converted(x, np.dtype(np.float64)))[1] is None:
        return narrow
    raise TypeError(f"{name} has dtype {x.dtype}, which is no key; use numbers of up to 64 bits, times or strings")


def _split(column: Column, label: str | None, name: str) -> tuple[Field, list[Values], Array | None]:
    """Given a column with an entry along the first axis for each key."""
    values, field = column.decoded(), Field(label, column.shape[1:])
    if (nulls := column.nulls) is not None and field.shape:
        nulls = np.asarray(nulls.reshape(len(values), -1).any(axis=1))
    parts: list[Values] = [values]
    if not isinstance(values, Text):
        parts = list(values.reshape(len(values), math.prod(field.shape)).T) if field.shape else parts
        if values.dtype.kind == "c":
            field, whole = field._replace(is_complex=True), np.where(np.isnan(values), complex(np.nan, np.nan), values)
            parts = [part for each in whole.reshape(len(values), field.width // 2).T for part in (each.real, each.imag)]
    for number, part in enumerate(parts):
        parts[number], more = _flat(part, name)
        nulls = either(nulls, more)
    return field, parts, nulls


def _as_table(column: Column, fields: Sequence[Field]) -> tuple[Column | Table, tuple[int, ...]]:
    """A structured array is a table, and so is a matrix where rows of that many columns are expected."""
    values, shape = column.values, column.shape
    if isinstance(values, Text) or column.codes is not None:
        return column, shape
    nulls = column.nulls
    if values.dtype.names:
        flat, nulls = values.reshape(-1), None if nulls is None else nulls.reshape(-1)
        columns = tuple(Column(as_array(flat[name], name), None, nulls) for name in values.dtype.names)
        return Table(values.dtype.names, columns, values.size), shape
    if fields and fields[0].name is not None and shape[1:2] == (len(fields),):
        columns = tuple(Column(values[:, c], None, None if nulls is None else nulls[:, c]) for c in range(len(fields)))
        return Table(tuple(field.name for field in fields), columns, shape[0]), shape[:1]
    return Column(values.reshape(-1), None, None if nulls is None else nulls.reshape(-1)), shape


def read_batch(x: Any, name: str, fields: Sequence[Field] = ()) -> Batch:
    """Read keys. Given the `fields` to expect, a table's columns are put in their order."""
    if type(x) is list and x and type(x[0]) is str and (text := Text.from_objects(np.fromiter(x, object, len(x)))):
        return Batch(PLAIN, [text], text.shape)
    found = read_keys(x, name)
    found, shape = (found, (found.length,)) if isinstance(found, Table) else _as_table(found, fields)
    if isinstance(found, Column):
        if found.codes is not None and len(found.values) <= found.codes.size:
            field, parts, nulls = _split(Column(found.values), None, name)
            nulls = either(found.nulls, None if nulls is None else nulls[found.codes])
            return Batch((field,), parts, shape, nulls, found.codes)
        field, parts, nulls = _split(found, None, name)
        return Batch((field,), parts, shape, nulls)
    if not found.columns:
        raise ValueError(f"{name} has no columns")
    pairs, places = list(zip(map(str, found.names), found.columns, strict=True)), [field.name for field in fields]
    if len(set(places)) == len(pairs) and set(places) == {label for label, _ in pairs}:
        pairs.sort(key=lambda pair: places.index(pair[0]))
    splits, nulls = [_split(column, label, f"{name}[{label!r}]") for label, column in pairs], None
    for _, _, more in splits:
        nulls = either(nulls, more)
    return Batch(tuple(split[0] for split in splits), [part for split in splits for part in split[1]], shape, nulls)


def assembled(fields: Sequence[Field], columns: Sequence[Array]) -> Array:
    """Undo `read_batch`, as `unique` would give the same keys."""
    arrays, start = [], 0
    for field in fields:
        parts, start = columns[start : start + field.width], start + field.width
        array = np.stack(parts, axis=1) if field.width > 1 else parts[0]
        array = array.view(np.result_type(array, np.complex64)) if field.is_complex else array
        arrays.append(array.reshape(len(array), *field.shape))
    return arrays[0] if fields[0].name is None else as_rows([field.name for field in fields], arrays)
