"""What reading gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs.exact import unified
from fastrand._core.inputs.text import Text

Values: TypeAlias = Array | Text


def either(a: Array | None, b: Array | None) -> Array | None:
    """The union of two masks, where None is an empty one."""
    return b if a is None else a if b is None else a | b


def dense(values: Values) -> Array:
    return values.objects() if isinstance(values, Text) else values


def _refuse(nulls: Array | None, name: str) -> None:
    if nulls is not None:
        raise ValueError(f"{name} has {np.count_nonzero(nulls)} masked or null entries; fill or drop them first")


class Column(NamedTuple):
    """Values of one type."""

    values: Values  # An array has any shape, strides and byte order.
    codes: Array | None = None  # If given, entry i is `values[codes[i]]`. They are in range, even under a null.
    nulls: Array | None = None  # True where an entry is missing; None if none is.

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape if self.codes is None else self.codes.shape

    def complete(self, name: str) -> Self:
        """Itself, if it has no nulls."""
        _refuse(self.nulls, name)
        return self

    def decoded(self) -> Values:
        return self.values if self.codes is None else self.values[self.codes]

    def dense(self) -> Array:
        return dense(self.values) if self.codes is None else dense(self.values)[self.codes]


class Table(NamedTuple):
    """Columns of one length, each in its own type."""

    names: tuple[Any, ...]
    columns: tuple[Column, ...]
    length: int

    def complete(self, name: str) -> Self:
        """Itself, if it has no nulls."""
        for label, column in zip(self.names, self.columns, strict=True):
            _refuse(column.nulls, f"{name}[{label!r}]")
        return self

    def dense(self) -> Array:
        """A 2-D array, of objects if nothing else holds every column."""
        arrays = [column.dense() for column in self.columns]
        if any(array.ndim > 1 for array in arrays):
            return as_rows(self.names, arrays)
        return np.stack(unified(arrays), axis=1) if arrays else np.empty((self.length, 0))


def as_rows(names: Sequence[Any], arrays: Sequence[Array]) -> Array:
    """Columns side by side: a 2-D array if they have one type, and else a structured one."""
    if len({(array.dtype, array.shape) for array in arrays}) == 1:
        return np.stack(arrays, axis=1)
    labels = [str(name) for name in names]
    if len(set(labels) - {""}) < len(labels):
        labels = [f"f{number}" for number in range(len(labels))]
    kinds = [object if array.dtype.kind == "T" else array.dtype for array in arrays]  # No field can be StringDType.
    rows = np.empty(len(arrays[0]), list(zip(labels, kinds, (array.shape[1:] for array in arrays), strict=True)))
    for label, array in zip(labels, arrays, strict=True):
        rows[label] = array
    return rows
