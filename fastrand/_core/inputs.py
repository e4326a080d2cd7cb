"""The one way in for array data."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.compile import Array

KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "real numbers"}


def as_array(value: Any, name: str, kinds: str = "") -> Array:
    """`value` as a plain array, without a copy where it can be, of one of the dtype `kinds` if any are given.

    Masked entries and nulls are refused: NumPy would turn them into ordinary values.
    """
    if type(value) is np.ndarray:
        array = value
    else:
        if hidden := _count_hidden(value):
            raise ValueError(f"{name} has {hidden} masked or null entries; fill or drop them first")
        try:
            array = np.asarray(value)
        except (ValueError, TypeError, RuntimeError) as error:  # Ragged lists; tensors on a GPU or with gradients.
            kind = ValueError if isinstance(error, ValueError) else TypeError
            raise kind(f"{name} cannot be read as an array: {error}") from error
    if kinds and array.dtype.kind not in kinds:
        if array.size == 0:  # NumPy calls an empty list float64.
            return array.astype(np.int64 if "i" in kinds else np.float64)
        raise TypeError(f"{name} must hold {KINDS[kinds[-1]]}, not {array.dtype}")
    return array


def _count_hidden(value: Any) -> int:
    if isinstance(value, list | tuple | int | float | np.generic):
        return 0
    if isinstance(value, np.ndarray):
        return int(np.count_nonzero(value.mask)) if hasattr(value, "mask") else 0
    if hasattr(value, "null_count"):  # A property in Arrow; a method in polars, by column for a frame.
        return int(np.sum(np.asarray(value.null_count() if callable(value.null_count) else value.null_count)))
    if hasattr(value, "isna") and not isinstance(getattr(value, "dtype", None), np.dtype):  # pandas' own dtypes.
        if hasattr(value, "columns"):
            return sum(_count_hidden(column) for _, column in value.items())
        return int(np.count_nonzero(value.isna()))
    return 0


def frozen(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A contiguous, aligned, native-endian, read-only form of `array`, copied only if it must be.

    Kernels take their inputs this way, so that each compiles once and cannot change them.
    """
    if dtype is None and not array.dtype.isnative:
        dtype = array.dtype.newbyteorder("=")
    array = np.asarray(array, dtype, order="C")
    array = array.view() if array.flags.aligned else array.copy()
    array.setflags(write=False)
    return array
