"""Calls that reach the kernels of `unique` and `unique_with_counts`."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.common.sort import MIN_PARALLEL
from fastrand._unique.api import unique, unique_with_counts

LONG = 200_000  # Past every threshold for short input.


def _every_way(x: Array) -> None:
    for index_type in (np.int64, np.int32):
        unique_with_counts(x, index_type)
    unique(x, return_counts=True)
    unique(x, return_inverse=True)


def _for_dtype(dtype: str) -> None:
    spread = np.arange(LONG) * 0x1F3D5B79A1C3E5F7  # Wraps around, to fill all 64 bits.
    x = (spread / 2**50 if dtype[0] == "f" else spread).astype(dtype)
    runs = np.sort(x[np.arange(LONG) % 5000])
    for part in (x[:100], runs, runs[::-1], x[np.arange(LONG) % 100], x):
        _every_way(part)


def _for_rows(dtype: str) -> None:
    ids = np.arange(LONG).repeat(3).reshape(-1, 3)
    for x in (ids % 99, ids % 9999, ids, ids * ids):
        unique(x.astype(dtype), return_inverse=True, axis=0)


def jobs() -> Iterator[tuple[str, Callable[[], object]]]:
    for dtype in ("int64", "int32", "int16", "int8", "float64", "float32", "float16", "U20"):
        yield f"unique, {dtype}", functools.partial(_for_dtype, dtype)
    for dtype in ("int64", "int32", "uint8", "float64", "float32"):
        yield f"unique rows, {dtype}", functools.partial(_for_rows, dtype)
    yield "unique, objects", lambda: _every_way(np.arange(LONG).astype(str).astype(object))
    yield "unique, parallel sort", lambda: [unique(np.arange(MIN_PARALLEL, 0, -1, dtype=word)) for word in ("i4", "i8")]
