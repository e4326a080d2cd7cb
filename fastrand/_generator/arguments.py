"""Checking a distribution's parameters, shape and `out`, and laying arrays out for the driver."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core import launch
from fastrand._core.checks import Size, as_array, as_shape, frozen
from fastrand._core.compile import Array
from fastrand._kernels.distributions.driver import ENCODINGS, Source, first_outside
from fastrand._kernels.distributions.spec import Distribution, Domain

_ENCODING_OF = {np.dtype(dtype): encoding for encoding, dtype in enumerate(ENCODINGS)}
FOR_EVER = 2**62  # How often a lone value repeats.


def as_numbers(value: Any, name: str, dtype: type[np.generic] = np.float64) -> Array:
    """An array whose values convert to `dtype`, float64 or int64, in a dtype that the driver reads.

    As in NumPy, a float given for an integer is cut towards zero.
    """
    array = as_array(value, name)
    convert = float if dtype is np.float64 else int
    if array.dtype.kind == "O":  # Fractions, decimals, and integers beyond 64 bits.
        try:
            if any(isinstance(item, str | bytes) for item in array.flat):
                raise TypeError
            return np.array([convert(item) for item in array.flat], dtype).reshape(array.shape)
        except (TypeError, ValueError):
            raise TypeError(f"{name} must hold real numbers") from None
        except OverflowError:
            raise OverflowError(f"{name} is too large for {dtype.__name__}") from None
    array = as_array(array, name, "biuf")
    if array.ndim == 0 and array is not value and isinstance(value, np.ndarray):
        convert(value)  # A subclass, such as a quantity with units, may refuse to be a bare number.
    if convert is int and array.dtype.kind in "uf":
        if not abs(array).max(initial=0).item() < 2**63:
            raise ValueError(f"{name} must be finite and fit int64")
        return array.astype(dtype)
    return array if array.dtype in _ENCODING_OF else array.astype(dtype)


def compact(array: Array) -> Array:
    """Undo `numpy.broadcast_to`, so that a repeated value is stored and checked once."""
    if 0 in array.strides:
        return array[tuple(slice(None if stride else 1) for stride in array.strides)]
    return array


def _element(name: str, array: Array, index: Sequence[Any]) -> str:
    """Such as ``scale[2, 0]=-1.0``, for an index into any shape that `array` broadcasts to."""
    own = tuple(int(i) % length for i, length in zip(index[len(index) - array.ndim :], array.shape, strict=True))
    return f"{name}{list(own) if own else ''}={array[own].item()!r}"


def check_domain(array: Array, name: str, domain: Domain) -> Array:
    """The array, compact and frozen, once all its values are known to be in `domain`."""
    array = frozen(compact(array))
    if (domain.low, domain.high, domain.nan or array.dtype.kind == "i") != (-math.inf, math.inf, True):
        threads = launch.threads_for(0.2 * array.size)
        fault = first_outside[threads](array.reshape(-1), domain.low, float(domain.high), domain.nan)
        if fault < array.size:
            raise ValueError(f"{_element(name, array, np.unravel_index(fault, array.shape))} must be {domain.text}")
    return array


def check_relations(distribution: Distribution, arrays: Sequence[Array]) -> None:
    for relation in distribution.relations:
        with np.errstate(all="ignore"):
            broken = relation.broken(*(array.astype(np.float64, copy=False) for array in arrays))
        if broken.any():
            index = np.unravel_index(broken.argmax(), broken.shape)
            index = (0,) * max(array.ndim for array in arrays) + tuple(index)
            values = (_element(*pair, index) for pair in zip(distribution.parameters, arrays, strict=True))
            raise relation.error(f"{relation.text}, with {', '.join(values)}")


def joint_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The shape that the named shapes broadcast to."""
    distinct = set(shapes.values()) - {()}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        listed = " and ".join(f"{name} of shape {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"{listed} do not broadcast together") from None


def result_shape(size: Size | None, joint: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that `size` asks for, which the parameters' `joint` shape must broadcast to."""
    if size is None:
        return joint
    shape = as_shape(size)
    ending = shape[max(0, len(shape) - len(joint)) :]
    if ending != joint and (
        len(ending) < len(joint) or any(j not in (1, s) for j, s in zip(joint, ending, strict=True))
    ):
        raise ValueError(f"Output size {shape} is not compatible with the parameters' broadcast shape {joint}")
    return shape


def check_out(out: Any, dtype: np.dtype[Any] | None = None, shape: tuple[int, ...] | None = None) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if dtype is not None and out.dtype.newbyteorder("=") != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but dtype={dtype}")
    if shape is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but size asks for {shape}")


def repeating(array: Array, shape: tuple[int, ...]) -> tuple[Array, int]:
    """Flat values and a count, such that element i of the broadcast is ``values[i // count % len(values)]``."""
    if array.size == 1:
        return array.reshape(-1), FOR_EVER
    if array.shape == shape[len(shape) - array.ndim :]:
        return array.reshape(-1), 1
    varying = [axis - array.ndim + len(shape) for axis, length in enumerate(array.shape) if length != 1]
    first, stop = varying[0], varying[-1] + 1
    core = (1,) * first + shape[first:stop] + (1,) * (len(shape) - stop)
    return frozen(np.broadcast_to(array, core)).reshape(-1), math.prod(shape[stop:])


def as_source(array: Array, shape: tuple[int, ...], domain: Domain) -> Source:
    values, repeat = repeating(array, shape)
    return values.view(np.uint8), _ENCODING_OF[array.dtype], repeat, 0.0 if domain.dtype is np.float64 else 0
