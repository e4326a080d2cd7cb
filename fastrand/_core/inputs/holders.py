"""Choosing the interface through which to read an object."""

import collections
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs.arrow import from_arrow
from fastrand._core.inputs.columns import Column, Table
from fastrand._core.inputs.exact import unified
from fastrand._core.inputs.lists import ALIKE, from_scalars, leaves_of

ORDINARY = frozenset(map(np.dtype, "bBhHiIlLqQefd"))  # Arrays of these need no second look.
USER_DEFINED = 2  # As `dtype.isbuiltin`.
LISTS = list, tuple, range, collections.deque


def _from_numpy(array: Array) -> Array:
    if array.dtype.kind == "b" and array.size and array.view(np.uint8).max() > 1:  # Pillow's True is the byte 255.
        return np.asarray(array.view(np.uint8) != 0)
    if array.dtype.isbuiltin == USER_DEFINED:  # Such as bfloat16, whose bytes neither compare nor sort as it does.
        for dtype in (np.int8, np.float32, np.float64, np.complex128):
            if np.can_cast(array.dtype, dtype):
                return array.astype(dtype)
        raise TypeError(f"its dtype {array.dtype} has no exact NumPy form")
    return array


def _mask(flags: Any) -> Array | None:
    flags = np.asarray(flags)
    if flags.dtype.names:  # A masked structured array has a flag for each field.
        flags = np.ascontiguousarray(flags).view(np.bool_).reshape(*flags.shape, -1).any(axis=-1)
    return flags if flags.any() else None


def _from_list(items: Any) -> Column:
    leaves, kinds = leaves_of(items)
    if kinds <= ALIKE or not any(map(_holds_many, kinds)):
        return Column(from_scalars(items, leaves, kinds))
    rows = [_as_column(_read(item)) for item in items]
    if len({row.shape for row in rows}) > 1:
        raise ValueError("its rows differ in length")
    nulls = None
    if any(row.nulls is not None for row in rows):
        nulls = np.array([np.zeros(row.shape, np.bool_) if row.nulls is None else row.nulls for row in rows])
    return Column(np.stack(unified([row.dense() for row in rows])), None, nulls)


def _holds_many(kind: type) -> bool:
    return issubclass(kind, LISTS) or (hasattr(kind, "__array__") and not issubclass(kind, np.generic))


def _as_column(found: Column | Table) -> Column:
    return found if isinstance(found, Column) else Column(found.complete("a table in it").dense())


def _from_pandas(value: Any) -> Column:
    """Its own Arrow export needs pyarrow, copies, and makes a null of NaN."""
    dtype = value.dtype
    if isinstance(dtype, np.dtype):
        return Column(_from_numpy(np.asarray(value)))
    array = getattr(value, "array", value)
    if getattr(dtype, "storage", None) == "pyarrow":
        return _as_column(from_arrow(array.__arrow_array__()))
    nulls = _mask(array.isna())
    if hasattr(dtype, "categories") and len(dtype.categories):
        codes = array.codes if nulls is None else array.codes.clip(0)
        return Column(_from_pandas(dtype.categories).decoded(), codes, nulls)
    if hasattr(dtype, "tz"):
        return Column(array.to_numpy(dtype.base), None, nulls)
    if hasattr(dtype, "numpy_dtype") and nulls is not None:
        return Column(array.to_numpy(dtype.numpy_dtype, na_value=0), None, nulls)
    return Column(_from_numpy(np.asarray(array)), None, nulls)


def _from_columns(named: Iterable[tuple[Any, Any]], length: int = 0) -> Table:
    pairs = [(name, _as_column(_read(column))) for name, column in named]
    lengths = {column.shape[:1] for _, column in pairs}
    if len(lengths) > 1 or () in lengths:
        raise ValueError(f"its columns must have one length, not shapes { {name: c.shape for name, c in pairs} }")
    return Table(tuple(name for name, _ in pairs), tuple(c for _, c in pairs), lengths.pop()[0] if pairs else length)


def _read(value: Any) -> Column | Table:
    kind = type(value)
    if isinstance(value, np.ndarray):
        mask = getattr(value, "mask", None) if hasattr(kind, "mask") else None  # A record array may have such a field.
        return Column(_from_numpy(np.asarray(value)), None, None if mask is None else _mask(mask))
    if isinstance(value, LISTS):
        return _from_list(value)
    if isinstance(value, str | bytes):
        return Column(_from_list([value]).dense().reshape(()))
    if hasattr(kind, "isna"):
        return _from_columns(value.items(), len(value)) if hasattr(kind, "columns") else _from_pandas(value)
    if isinstance(value, Mapping):
        return _from_columns(value.items())
    # A Pillow image exports Arrow too, but flat.
    if (hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")) and not hasattr(kind, "getbands"):
        return from_arrow(value)
    if hasattr(kind, "collect"):
        raise TypeError(f"it is a {kind.__name__}, which holds no data yet; call its collect() first")
    # `__array__` goes first: through DLPack, torch drops the sign of a lazily negated tensor.
    if hasattr(kind, "__dlpack__") and not hasattr(kind, "__array__"):
        return Column(_from_numpy(np.from_dlpack(value)))
    return Column(_from_numpy(np.asarray(value)))


def read(value: Any, name: str) -> Column | Table:
    """Read an array, list, tensor or column; or a frame, Arrow table or dict of columns."""
    try:
        return _read(value)
    except (ValueError, TypeError, RuntimeError, BufferError) as error:  # Ragged lists; tensors on a GPU.
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} cannot be read as an array: {error}") from error
