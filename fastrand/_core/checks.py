"""Argument checks and conversions that the facades share."""

import difflib
import math
import numbers
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.compile import Array

Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array

KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "real numbers"}


def as_integer(value: Any, name: str, low: int | None = None, high: int | None = None) -> int:
    """A Python int within [low, high]."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if low is not None and number < low:
        raise ValueError(f"{name}={number} must be at least {low}")
    if high is not None and number > high:
        raise ValueError(f"{name}={number} must be at most {high}")
    return number


def as_real(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite float within [low, high]."""
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, (float, int, numbers.Real)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        real = float(number)
    except OverflowError:
        real = math.inf
    if not (low <= real <= high and math.isfinite(real)):
        span = "finite" if low == -math.inf else f"finite and at least {low:g}"
        raise ValueError(f"{name} must be {span if high == math.inf else f'from {low:g} to {high:g}'}, not {value!r}")
    return real


def suggestion(name: Any, known: Iterable[str]) -> str:
    """The nearest known name, or else all of them, worded to follow a semicolon."""
    by_spelling = {each.lower().replace("_", ""): each for each in known}
    nearest = difflib.get_close_matches(str(name).lower().replace("_", ""), by_spelling, 1)
    return f"did you mean {by_spelling[nearest[0]]!r}?" if nearest else f"use {', '.join(sorted(by_spelling.values()))}"


def as_shape(size: Any, name: str = "size") -> tuple[int, ...]:
    """A shape, from an integer or from a tuple, list or array of them."""
    try:
        is_sequence = type(size) in (tuple, list) or (type(size) is not int and np.iterable(size))
        shape = tuple(map(operator.index, size)) if is_sequence else (operator.index(size),)
    except TypeError:
        raise TypeError(f"{name} must be an integer or a sequence of integers, not {size!r}") from None
    if shape and min(shape) < 0:
        raise ValueError(f"{name}={size!r} has a negative dimension")
    return shape


def as_dtype(dtype: DTypeLike | None, allowed: Collection[DTypeLike], name: str = "dtype") -> np.dtype[Any]:
    """One of the `allowed` dtypes, from any NumPy spelling of it."""
    try:
        if dtype is not None and (result := np.dtype(dtype)) in allowed:
            return result
    except TypeError:
        pass
    raise TypeError(f"{name}={dtype!r} is not supported; use one of {', '.join(str(np.dtype(d)) for d in allowed)}")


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


def allocate(shape: int | tuple[int, ...], dtype: DTypeLike, name: str = "size") -> Array:
    """An uninitialised array, or at once an error that names the argument asking for too much."""
    try:
        return np.empty(shape, dtype)
    except (MemoryError, ValueError, OverflowError) as error:
        count = math.prod(shape) if isinstance(shape, tuple) else shape
        kind = MemoryError if isinstance(error, MemoryError) else ValueError
        raise kind(f"{name} asks for {count} values of {np.dtype(dtype)}: {error}") from None
