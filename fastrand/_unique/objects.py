"""Python objects and variable-width strings, which become numbers by way of a dict."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs.text import SLICE

NEVER_NAN = {str, bytes, int, bool, type(None)}


def _is_nan(item: Any) -> bool:
    differs = item != item
    return differs is True or differs is np.True_  # pandas.NA answers with itself.


def _nan_test(x: Array, items: Iterable[Any]) -> Callable[[Any], bool] | None:
    """What tells the NaNs among these items of `x`, if there can be any. StringDType's nulls count as NaNs."""
    if x.dtype.kind == "T":
        return (lambda item: not isinstance(item, str)) if hasattr(x.dtype, "na_object") else None
    return None if NEVER_NAN.issuperset(map(type, items)) else _is_nan


def _order(items: list[Any]) -> list[int]:
    try:
        return sorted(range(len(items)), key=items.__getitem__)
    except (TypeError, ValueError) as error:
        raise TypeError(f"x holds objects that cannot be sorted ({error}); sorted=False only hashes them") from None


def _codes_by_sorting(x: Array) -> Array:
    """For lists and other objects that have an order but no hash."""
    try:
        values, codes = np.unique(x, return_inverse=True)
        if not (values[:-1] < values[1:]).all():  # Sets compare without an error, but not as an order.
            raise TypeError("their order is only partial")
    except (TypeError, ValueError) as error:
        if isinstance(x[0], np.ndarray):
            raise TypeError("x holds lists as arrays; explode the column, or make each list a tuple") from None
        raise TypeError(f"x holds objects that can be neither hashed nor sorted ({error})") from None
    return codes.astype(np.float64)


def object_codes(x: Array) -> Array:
    """For a 1-D array, floats that are equal where the objects are, and NaN where they are NaN."""
    seen: dict[Any, int] = {}
    items = itertools.chain.from_iterable(x[start : start + SLICE].tolist() for start in range(0, x.size, SLICE))
    try:
        first = np.fromiter(map(seen.setdefault, items, itertools.count()), np.int64, x.size)
    except TypeError:
        return _codes_by_sorting(x)
    codes = first.astype(np.float64)
    if is_nan := _nan_test(x, seen):
        codes[[position for item, position in seen.items() if is_nan(item)]] = np.nan
        codes = codes[first]
    return codes


def object_order(distinct: Array) -> Array:
    """The ascending order of a 1-D array of objects. NaNs, which no comparison can place, go last."""
    items = distinct.tolist()
    if not (test := _nan_test(distinct, items)):
        return np.array(_order(items), np.int64)
    is_nan = np.array([test(item) for item in items], np.bool_)
    if distinct.dtype.kind == "T" and not np.isnan(distinct[is_nan]).all():
        raise ValueError(f"x has nulls of {distinct.dtype}, which have no order; drop them or pass sorted=False")
    return np.append(np.flatnonzero(~is_nan)[_order(distinct[~is_nan].tolist())], np.flatnonzero(is_nan))
