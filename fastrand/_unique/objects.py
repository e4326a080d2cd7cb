"""Python objects and variable-width strings, which become numbers by way of a dict."""

import itertools
from typing import Any

import numpy as np

from fastrand._core.compile import Array

NEVER_NAN = {str, bytes, int, bool, type(None)}
SLICE = 1 << 16  # Only this many Python strings exist at once, beyond the distinct ones.


def _is_nan(item: Any) -> bool:
    differs = item != item
    return differs is True or differs is np.True_  # pandas.NA answers with itself.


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
    if not NEVER_NAN.issuperset(map(type, seen)):
        codes[[position for item, position in seen.items() if _is_nan(item)]] = np.nan
        codes = codes[first]
    return codes


def object_order(distinct: Array) -> Array:
    """The ascending order of a 1-D array of objects. NaNs, which no comparison can place, go last."""
    items = distinct.tolist()
    if NEVER_NAN.issuperset(map(type, items)):
        return np.array(_order(items), np.int64)
    is_nan = np.array([_is_nan(item) for item in items], np.bool_)
    return np.append(np.flatnonzero(~is_nan)[_order(distinct[~is_nan].tolist())], np.flatnonzero(is_nan))
