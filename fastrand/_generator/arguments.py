"""Checking a distribution's parameters, shape and `out`, and laying arrays out for the driver."""

import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core.checks import Size, as_shape, is_plain
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.objects import data_address
from fastrand._kernels.distributions.loading import ENCODINGS, loader
from fastrand._kernels.distributions.parameters import Parameters
from fastrand._kernels.distributions.spec import Distribution, Domain

_ENCODING_OF = {np.dtype(dtype): encoding for encoding, dtype in enumerate(ENCODINGS)}
_WITH_FLOAT, _WITH_INTEGER = struct.Struct("4qd").pack, struct.Struct("5q").pack


def as_numbers(value: Any, name: str, dtype: type[np.generic] = np.float64) -> Array:
    """An array whose values convert to `dtype`, float64 or int64, in a dtype that the driver reads.

    As in NumPy, a float given for an integer is cut towards zero.
    """
    if type(value) is np.ndarray and value.dtype in _ENCODING_OF and (dtype is np.float64 or value.dtype.kind == "i"):
        return value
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
    return f"{name}{list(own) if own else ''}={array.item(own)!r}"


def check_domain(array: Array, name: str, domain: Domain) -> None:
    low, high, nan = domain.limits()
    wide = array.astype(domain.dtype, copy=False)
    outside = (wide < low) | (wide > high) | ((wide != wide) & (not nan))
    if low == 0 and not np.signbit(low):
        outside |= (wide == 0) & np.signbit(wide)
    if outside.any():
        raise ValueError(
            f"{_element(name, array, np.unravel_index(outside.argmax(), array.shape))} must be {domain.text}"
        )


def check_parameters(distribution: Distribution, parameters: Parameters) -> None:
    """Word the first fault. The fillers make the same tests, far sooner, so this is for when one has refused."""
    arrays = dict(zip(distribution.parameters, map(np.asarray, parameters), strict=True))
    for name, domain in distribution.parameters.items():
        check_domain(arrays[name], name, domain)
    wide = [arrays[name].astype(domain.dtype, copy=False) for name, domain in distribution.parameters.items()]
    with np.errstate(all="ignore"):
        for relation in distribution.relations:
            if np.count_nonzero(broken := relation.broken(*wide)):
                index = (0,) * max(array.ndim for array in wide) + np.unravel_index(broken.argmax(), broken.shape)
                values = (_element(name, array, index) for name, array in arrays.items())
                raise relation.error(f"{relation.text}, with {', '.join(values)}")


def read_parameters(distribution: Distribution, values: Parameters) -> tuple[Parameters, tuple[int, ...]]:
    """Each parameter as a number of its own type, or a plain array of several; and the shape that they broadcast to."""
    parameters: list[Any] = []
    shapes = {}
    for value, (name, domain) in zip(values, distribution.parameters.items(), strict=True):
        convert = float if domain.dtype is np.float64 else int
        if type(value) not in (int, convert) or (type(value) is int and not -(2**63) <= value < 2**63):
            array = as_numbers(value, name, domain.dtype)
            shapes[name], array = array.shape, compact(array)
            if array.size != 1:
                parameters.append(array if is_plain(array) else frozen(array))
                continue
            value = array.item()
        parameters.append(convert(value))
    return tuple(parameters), joint_shape(shapes)


def joint_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The shape that the named shapes broadcast to."""
    distinct = set(shapes.values())
    distinct.discard(())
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


def in_step(parameter: Array, shape: tuple[int, ...]) -> tuple[Array, int]:
    """An array and a count such that `parameter`, broadcast to `shape`, is its values in a cycle, each that often.

    Nothing is copied unless it repeats along an axis that lies between two on which it varies.
    """
    added = len(shape) - parameter.ndim
    if parameter.shape == shape[added:]:
        return parameter, 1
    varying = [added + axis for axis, length in enumerate(parameter.shape) if length != 1]
    first, stop = varying[0], varying[-1] + 1
    if parameter.size != math.prod(shape[first:stop]):
        core = (1,) * first + shape[first:stop] + (1,) * (len(shape) - stop)
        parameter = frozen(np.broadcast_to(parameter, core))
    return parameter, math.prod(shape[stop:])


class Operands:
    """Numbers and plain arrays as a filler reads them. For a `distribution`'s tile, arrays are broadcast to `shape`."""

    def __init__(
        self, parameters: Parameters, distribution: Distribution | None = None, shape: tuple[int, ...] = ()
    ) -> None:
        packed, self._alive = b"", []
        for k, value in enumerate(parameters):
            if isinstance(value, np.ndarray):
                address = repeat = 0
                if distribution:
                    value, repeat = in_step(value, shape)
                    address = loader(_ENCODING_OF[value.dtype], isinstance(distribution.zeros[k], np.int64))
                self._alive.append(value)
                packed += _WITH_INTEGER(data_address(value), value.size, address, repeat, 0)
            else:
                packed += (_WITH_FLOAT if isinstance(value, float) else _WITH_INTEGER)(0, 0, 0, 0, value)
        self.words = np.frombuffer(packed, np.int64)
