"""Pickled state: a versioned dict of built-in types, which names nothing private to this package or to NumPy.

A class stores what it was made from, and rebuilds its tables on loading. Each class numbers its own formats from 1.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from fastrand._core.compile import Array


def check_version(version: Any, what: str, newest: int = 1) -> None:
    """Refuse a format that this release cannot read. `what` is the subject of the message."""
    if type(version) is not int or version < 1:
        raise ValueError(f"{what} has version {version!r}, which is not a whole number from 1")
    if version > newest:
        raise ValueError(f"{what} has version {version}, and this release reads up to {newest}; upgrade fastrand")


def pack(version: int = 1, /, **fields: Any) -> dict[str, Any]:
    """The state for `__getstate__`. An array, alone or in a list, becomes its little-endian type and bytes."""
    return {"version": version} | {name: _packed(value) for name, value in fields.items()}


def unpack(owner: object, state: Mapping[str, Any], *names: str, newest: int = 1) -> list[Any]:
    """The named fields, for the `__setstate__` of `owner`. Arrays are read-only; check them as any input."""
    what = f"this {type(owner).__name__}"
    check_version(state.get("version"), what, newest)
    if missing := [name for name in names if name not in state]:
        raise ValueError(f"{what} is damaged: it lacks {missing[0]!r}")
    return [_unpacked(state[name]) for name in names]


def _packed(value: Any) -> Any:
    if isinstance(value, list):
        return [_packed(item) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.hasobject:
        raise TypeError(f"an array of {value.dtype} has no bytes to store; pack it as a list")
    little = value.astype(value.dtype.newbyteorder("<"), copy=False)
    shape = {} if value.ndim == 1 else {"shape": value.shape}
    return {"dtype": dtype_to_descr(little.dtype), "data": little.tobytes(), **shape}


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(item) for item in value]
    if not isinstance(value, dict) or not isinstance(value.get("data"), bytes) or "dtype" not in value:
        return value
    array: Array = np.frombuffer(value["data"], descr_to_dtype(value["dtype"]))
    return array.reshape(value.get("shape", array.shape))
