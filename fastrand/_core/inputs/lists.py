"""Lists of Python or NumPy scalars. NumPy would round integers, print numbers, and pad and trim strings."""

import datetime
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core.compile import Array

NESTS = frozenset({list, tuple})
ALIKE = frozenset({bool, int, float})  # A list of one of these needs no second look, unless integers became floats.
EXACT_INTEGERS = 2.0**53
MAX_DEPTH = 64  # NumPy's. A list that holds itself has no other end.
SPARE_CHARACTERS = 16  # Padding this much takes no more memory than a Python string's header.


def leaves_of(items: Sequence[Any]) -> tuple[Sequence[Any], set[type]]:
    """The items of nested lists, from the first level that is not all lists; and their types."""
    kinds = set(map(type, items))
    for _ in range(MAX_DEPTH):
        if not kinds or not kinds <= NESTS:
            break
        if len(set(map(len, items))) > 1:
            raise ValueError("its rows differ in length")
        items = list(itertools.chain.from_iterable(items))
        kinds = set(map(type, items))
    return items, kinds


def _pads_well(strings: Sequence[Any], nul: Any) -> bool:
    """Whether one width would change no string, and take memory in proportion to the text."""
    text = nul[:0].join(strings)
    return nul not in text and max(map(len, strings)) <= 2 * len(text) / len(strings) + SPARE_CHARACTERS


def _exact_numbers(rounded: Array, leaves: Sequence[Any]) -> Array:
    numbers = [leaf.item() if isinstance(leaf, np.generic) else leaf for leaf in leaves]
    if all(isinstance(number, int) for number in numbers):
        dtype = np.int64 if max(numbers) < 2**63 else np.uint64 if min(numbers) >= 0 else object
        return np.array(numbers, dtype).reshape(rounded.shape)
    if all(new == old or old != old for new, old in zip(rounded.ravel().tolist(), numbers, strict=True)):
        return rounded
    return np.array(numbers, object).reshape(rounded.shape)


def from_scalars(items: Sequence[Any], leaves: Sequence[Any], kinds: set[type]) -> Array:
    """NumPy's array of `items` if that is exact, and else one that is. The rest is from `leaves_of`."""
    if len(kinds) == 1 and kinds <= ALIKE and ((array := np.asarray(items)).dtype.kind != "f" or float in kinds):
        return array
    if any(issubclass(kind, str | bytes) for kind in kinds):
        for text, nul in ((str, "\0"), (bytes, b"\0")):
            if kinds <= {text, np.dtype(text).type} and _pads_well(leaves, nul):
                return np.asarray(items)
        return np.array(items, object)
    array = np.asarray(items)
    if array.dtype.kind in "fc" and any(issubclass(kind, int | np.integer) for kind in kinds):
        all_integers = all(issubclass(kind, int | np.integer) for kind in kinds)
        if all_integers or (abs(array.real) >= np.float64(EXACT_INTEGERS)).any():
            return _exact_numbers(array, leaves)
    if array.dtype.kind in "mM" and (len(kinds) > 1 or any(new != old for new, old in _times(array, leaves))):
        return np.fromiter(leaves, object, len(leaves)).reshape(array.shape)
    return array


def _times(array: Array, leaves: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Each time whose unit was changed, which can overflow, back in that unit and beside the original."""
    pairs = zip(array.flat, leaves, strict=True)
    return [(new.astype(old.dtype), old) for new, old in pairs if new.dtype != old.dtype and old == old]


def _time(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas' times have nanoseconds.
        return item.to_numpy()
    if getattr(item, "tzinfo", None):
        item = item.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.timedelta64(item) if isinstance(item, datetime.timedelta | np.timedelta64) else np.datetime64(item)


def as_times(objects: Array) -> Array:
    """1-D objects as NumPy's times, in UTC, if all are dates or all durations; else as they are."""
    for family in (datetime.date | np.datetime64, datetime.timedelta | np.timedelta64):
        if objects.size and all(isinstance(item, family) for item in objects):
            times = list(map(_time, objects))
            return from_scalars(times, times, set(map(type, times)))
    return objects
