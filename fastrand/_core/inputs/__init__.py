"""The one way in for array data. It never changes a value, and never hides a null.

`read` gives a `Column` or a `Table` that still has its nulls, its dictionary and its text in place.
`as_array` makes a plain array of that.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.compile import Array
from fastrand._core.inputs.holders import ORDINARY, read
from fastrand._core.inputs.lists import ALIKE, NESTS, from_scalars

KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "real numbers"}
_FLOATS = {float}
_SCALARS = ALIKE | {dtype.type for dtype in ORDINARY}


def as_array(value: Any, name: str, kinds: str = "") -> Array:
    """`value` as a plain array, without a copy where it can be, of one of the dtype `kinds` if any are given.

    Values that no one dtype holds exactly stay Python objects, unless `kinds` allows floats.
    Masked entries and nulls are refused: NumPy would turn them into ordinary values.
    """
    if type(value) is np.ndarray and value.dtype in ORDINARY:
        array = value
    elif type(value) in _SCALARS:
        array = np.asarray(value)
    elif type(value) in NESTS and (types := set(map(type, value))) <= ALIKE:
        array = np.asarray(value, np.float64) if types == _FLOATS else from_scalars(value, value, types)
    else:
        array = read(value, name).complete(name).dense()
    if kinds and array.dtype.kind not in kinds:
        if array.dtype.kind == "O" and "f" in kinds and _SCALARS.issuperset(map(type, array.flat)):
            return _rounded(array, name)
        if array.size == 0:  # NumPy calls an empty list float64.
            return array.astype(np.int64 if "i" in kinds else np.float64)
        raise TypeError(f"{name} must hold {KINDS[kinds[-1]]}, not {array.dtype}")
    return array


def _rounded(numbers: Array, name: str) -> Array:
    try:
        return numbers.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} holds an integer too large for float64") from None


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
