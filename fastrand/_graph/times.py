"""Times of any type as *ticks*: int64 that are in the same order. No comparison is ever rounded."""

import datetime
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.inputs.exact import converted
from fastrand._sampling.arguments import MAX_ID, as_ids, name_of

EARLIEST = -MAX_ID - 1  # Before every time.


def read_times(value: Any, name: str) -> Array:
    """As int64, float64, datetime64 or timedelta64, with no NaN or NaT."""
    if isinstance(value, datetime.date | datetime.timedelta):
        value = _as_numpy(value)
    times = as_array(value, name)
    if times.dtype.kind == "O" and all(isinstance(item, datetime.date | datetime.timedelta) for item in times.flat):
        times = np.array([_as_numpy(item) for item in times.flat]).reshape(times.shape)
    if times.dtype.kind in "iu" or (not times.size and times.dtype.kind not in "mM"):
        return as_ids(times, name)
    if times.dtype.kind not in "fmM":
        raise TypeError(f"{name} must hold integers, floats or times, not {times.dtype}")
    if (missing := np.isnan(times)).any():
        place = int(missing.argmax())
        raise ValueError(f"{name_of(name, place, times.shape)}={times.flat[place]} is not a time")
    return frozen(times, np.float64 if times.dtype.kind == "f" else None)


def _as_numpy(time: Any) -> Any:
    """One of Python's times, or one of pandas', which may have nanoseconds. One with a zone becomes UTC."""
    if hasattr(time, "to_numpy"):
        return time.to_numpy()
    if isinstance(time, datetime.timedelta):
        return np.timedelta64(time)
    return np.datetime64(time.astimezone(datetime.UTC).replace(tzinfo=None) if getattr(time, "tzinfo", None) else time)


def as_ticks(times: Array) -> Array:
    bits = times.view(np.int64)
    return np.where(bits < 0, -(bits & MAX_ID), bits) if times.dtype.kind == "f" else bits


def latest_ticks(before: Array, dtype: np.dtype[Any]) -> Array:
    """For each of the 1-D `before`, the greatest tick of a time of `dtype` that is earlier."""
    kinds = before.dtype.kind + dtype.kind
    if not before.size:
        return np.empty(0, np.int64)
    if kinds[0] != kinds[1] and kinds not in ("if", "fi"):
        raise TypeError(f"before holds {before.dtype}, which cannot be compared with the graph's times of {dtype}")
    if kinds == "fi":
        inside = np.abs(before) < 2.0**63
        ticks = np.ceil(np.where(inside, before, 0)).astype(np.int64) - 1
        return np.where(inside, ticks, np.where(before > 0, MAX_ID, EARLIEST))
    if kinds in ("MM", "mm") and before.dtype != dtype and np.can_cast(before.dtype, dtype):  # To a finer unit.
        exact, beyond = converted(before, dtype)
        ticks = as_ticks(exact) - 1
        return ticks if beyond is None else np.where(beyond, np.where(as_ticks(before) > 0, MAX_ID, EARLIEST), ticks)
    nearest = before.astype(dtype)
    ticks = as_ticks(nearest)
    if kinds == "if":
        is_earlier = (nearest < 2.0**63) & (np.where(nearest < 2.0**63, nearest, 0).astype(np.int64) < before)
    else:
        is_earlier = nearest.astype(before.dtype) != before  # A coarser unit rounds down.
    latest: Array = ticks - (~is_earlier & (ticks > EARLIEST))
    return latest
