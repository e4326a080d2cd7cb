"""Checking a distribution's parameters, shape and `out`, and laying arrays out for the driver."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from fastrand._core.checks import Size, allocate, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.llvm.generators import KEY
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.distributions.driver import BLOCK, ENCODINGS, Source, block_checker, fill_blocks, first_outside
from fastrand._kernels.distributions.parameters import Parameters
from fastrand._kernels.distributions.spec import ANY, BITS, Distribution, Domain

_ENCODING_OF = {np.dtype(dtype): encoding for encoding, dtype in enumerate(ENCODINGS)}
_NO_BYTES = frozen(np.empty(0, np.uint8))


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


def check_domain(array: Array, name: str, domain: Domain) -> Array:
    """The array, compact and frozen, once all its values are known to be in `domain`."""
    array = frozen(compact(array))
    if domain is not ANY and domain is not BITS:
        fault = first_outside(array.size, 0.2, array.ravel(), domain.low, domain.high, domain.nan)
        if fault != DONE:
            raise ValueError(f"{_element(name, array, np.unravel_index(fault, array.shape))} must be {domain.text}")
    return array


def check_parameters(distribution: Distribution, values: Parameters) -> tuple[list[Any], tuple[int, ...]]:
    """Each parameter as a plain number, or a checked array of several; and the shape that they broadcast to."""
    checked, shapes = list(values), {}
    for (position, kinds, low, high), (name, domain) in zip(
        distribution.quick_tests, distribution.parameters.items(), strict=True
    ):
        value = values[position]
        if type(value) not in kinds or not low < value <= high:
            array = as_numbers(value, name, domain.dtype)
            shapes[name] = array.shape
            array = check_domain(array, name, domain)
            checked[position] = array.item() if array.size == 1 else array
    joint = joint_shape(shapes)
    # NumPy words the fault, but alone it would make temporary arrays, and on one thread.
    if distribution.relations and (math.prod(joint) <= 4 * BLOCK or _breaks_a_relation(distribution, checked, joint)):
        _check_relations(distribution, checked)
    return checked, joint


def _breaks_a_relation(distribution: Distribution, checked: list[Any], joint: tuple[int, ...]) -> bool:
    allocate(joint, np.bool_, "broadcasting the parameters")  # An impossible size is refused before it is scanned.
    sources = tuple(map(as_source, checked, itertools.repeat(joint), distribution.parameters.values()))
    size, no_key = math.prod(joint), np.zeros(2, np.uint64)
    for relation in distribution.relations:
        checker = block_checker(relation.broken)
        address = checker.address(KEY, numba.int64, numba.typeof(sources), numba.int64[::1])
        if fill_blocks(blocks(size, BLOCK), 0.3 * BLOCK, no_key, address, sources, np.array([size])) != DONE:
            return True
    return False


def _check_relations(distribution: Distribution, checked: list[Any]) -> None:
    reals = [np.asarray(value, np.float64) for value in checked]
    with np.errstate(all="ignore"):
        for relation in distribution.relations:
            if np.count_nonzero(broken := relation.broken(*reals)):
                index = (0,) * max(real.ndim for real in reals) + np.unravel_index(broken.argmax(), broken.shape)
                named = zip(distribution.parameters, checked, strict=True)
                values = (_element(name, np.asarray(value), index) for name, value in named)
                raise relation.error(f"{relation.text}, with {', '.join(values)}")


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


def as_plain(value: float, domain: Domain) -> float:
    return float(value) if domain.dtype is np.float64 else int(value)


def as_source(parameter: Any, shape: tuple[int, ...], domain: Domain) -> Source:
    """A checked parameter as the driver reads it, broadcast to `shape`.

    Nothing is copied unless it repeats along an axis that lies between two on which it varies.
    """
    if not isinstance(parameter, np.ndarray):
        return _NO_BYTES, 0, 1, as_plain(parameter, domain)
    added, repeat = len(shape) - parameter.ndim, 1
    if parameter.shape != shape[added:]:
        varying = [added + axis for axis, length in enumerate(parameter.shape) if length != 1]
        first, stop = varying[0], varying[-1] + 1
        core = (1,) * first + shape[first:stop] + (1,) * (len(shape) - stop)
        parameter, repeat = frozen(np.broadcast_to(parameter, core)), math.prod(shape[stop:])
    return parameter.ravel().view(np.uint8), _ENCODING_OF[parameter.dtype], repeat, as_plain(0, domain)
