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


def is_plain(array: Array) -> bool:
    """Whether a kernel can take it as it is: C-contiguous, aligned and native-endian."""
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype.isnative


def check_out(out: Any, dtype: np.dtype[Any] | None = None, shape: tuple[int, ...] | None = None) -> Array:
    """`out`, if a result can be written to it. Its byte order and its strides are left to the caller."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if dtype is not None and out.dtype != dtype and out.dtype.newbyteorder("=") != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but the result is {dtype}")
    if shape is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has {shape}")
    repeats = 0 in out.strides and any(n > 1 and not step for n, step in zip(out.shape, out.strides, strict=True))
    if (repeats and out.size) or not out.flags.writeable:
        raise ValueError("out is read-only, or is a broadcast view")
    return out


def allocate(shape: int | tuple[int, ...], dtype: DTypeLike, name: str = "size") -> Array:
    """An uninitialised array, or at once an error that names the argument asking for too much."""
    try:
        return np.empty(shape, dtype)
    except (MemoryError, ValueError, OverflowError) as error:
        count = math.prod(shape) if isinstance(shape, tuple) else shape
        kind = MemoryError if isinstance(error, MemoryError) else ValueError
        raise kind(f"{name} asks for {count} values of {np.dtype(dtype)}: {error}") from None
