"""Changing the dtype of numbers and times without changing any of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core.compile import Array

WIDEST = np.dtype(np.int64), np.dtype(np.uint64)
FAMILIES = dict.fromkeys("biuf", "numbers") | {"M": "dates", "m": "durations"}  # Only kin can be equal.


def converted(x: Array, dtype: np.dtype[Any]) -> tuple[Array, Array | None]:
    """`x` in another dtype of its family, and where that does not hold its value; None if it holds all."""
    if x.dtype == dtype:
        return x, None
    kinds = x.dtype.kind + dtype.kind
    if kinds[0] not in "mM" and np.can_cast(x.dtype, dtype) and (kinds not in ("if", "uf") or x.itemsize < 8):
        return x.astype(dtype), None
    if kinds in ("MM", "mm") and np.can_cast(x.dtype, dtype):  # A finer unit can overflow, and NumPy may then raise.
        most = np.array(np.iinfo(np.int64).max).view(dtype).astype(x.dtype).astype(np.int64)
        beyond = (np.abs(x.astype(np.int64)) > most) & ~np.isnat(x)
        return np.where(beyond, np.zeros((), x.dtype), x).astype(dtype), beyond if beyond.any() else None
    with np.errstate(all="ignore"):
        result = x.astype(dtype)
        misfits = result.astype(x.dtype) != x
        if kinds in ("iu", "ui"):  # Wrapping around survives the way back.
            misfits |= (x < 0) != (result < 0)
        elif kinds in ("fi", "fu", "if", "uf"):  # So can saturating, which some CPUs do.
            floats, limits = (x, np.iinfo(dtype)) if kinds[0] == "f" else (result, np.iinfo(x.dtype))
            misfits |= (floats >= np.float64(limits.max + 1)) | (floats < np.float64(limits.min))
        elif kinds in ("ff", "mm", "MM"):
            misfits &= x == x
    return result, misfits if misfits.any() else None


def common_dtype(arrays: Sequence[Array]) -> np.dtype[Any] | None:
    """A dtype that holds every value of these arrays: NumPy's choice where that does. None if there is none."""
    dtypes = {array.dtype for array in arrays}
    if len(dtypes) == 1:
        return dtypes.pop()
    kinds = {dtype.kind for dtype in dtypes}
    if len({FAMILIES.get(kind, kind) for kind in kinds}) > 1 and kinds != {"c", "f"}:
        return None
    try:
        usual = np.result_type(*dtypes)
    except (TypeError, OverflowError):  # Months and days; years and attoseconds.
        return None
    if not kinds <= FAMILIES.keys():
        return usual if kinds <= set("SUTcf") else None
    if kinds <= set("biu"):
        candidates = WIDEST if usual.kind == "f" else (usual,)
    else:
        candidates = (usual, *WIDEST) if usual.kind == "f" else (usual, *dtypes)  # type: ignore[assignment]
    return next((dtype for dtype in candidates if all(converted(x, dtype)[1] is None for x in arrays)), None)


def as_objects(x: Array) -> Array:
    """Python objects of the same values. NumPy's own conversion makes integers of nanoseconds."""
    return np.fromiter(x.flat, object, x.size).reshape(x.shape) if x.dtype.kind in "mM" else x.astype(object)


def unified(arrays: Sequence[Array]) -> list[Array]:
    """The arrays in one dtype, which is object if nothing else holds them."""
    dtype = common_dtype(arrays)
    return [as_objects(x) if dtype is None else x.astype(dtype, copy=False) for x in arrays]
