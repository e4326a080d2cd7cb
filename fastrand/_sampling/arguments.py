"""Reading the ids and weights that the samplers take."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.sampling import weights as kernels

MAX_ID = 2**63 - 1


def as_ids(value: Any, name: str) -> Array:
    """Integers of any shape as read-only int64."""
    array = as_array(value, name, "iu")
    if array.dtype.kind == "u" and array.itemsize == 8 and array.size and array.max() > MAX_ID:
        raise ValueError(f"{name} holds {array.max()}, which is above the largest id, 2**63 - 1")
    return frozen(array, np.int64)


def as_id_vector(value: Any, name: str) -> Array:
    ids = as_ids(value, name)
    if ids.ndim != 1:
        raise ValueError(f"{name} must be 1-D, not of shape {ids.shape}")
    return ids


def check_range(ids: Array, name: str, stop: int) -> None:
    """Every one of the native integers `ids` must lie in [0, stop)."""
    if ids.size and not 0 <= ids.min() <= ids.max() < stop:
        place = int(np.argmax((ids < 0) | (ids >= stop)))
        raise ValueError(f"{name_of(name, place, ids.shape)}={ids.flat[place]} is outside [0, {stop})")


def name_of(name: str, place: int, shape: tuple[int, ...]) -> str:
    """How the user would index the element at a flat position."""
    return f"{name}[{', '.join(map(str, np.unravel_index(place, shape)))}]" if shape else name


def as_floats(value: Any, name: str) -> Array:
    """Real numbers as read-only float32, if they are that or narrower, or else float64."""
    array = as_array(value, name, "biuf")
    return frozen(array, np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64)


def check_weights(values: Array, name: str) -> None:
    """Name the first weight that is negative or not finite, if there is one."""
    bad = ~((values >= 0) & (values < np.inf))
    if bad.any():
        place = int(np.argmax(bad))
        raise ValueError(f"{name_of(name, place, values.shape)}={values.flat[place]} must be finite and not negative")


class Weights(NamedTuple):
    """A checked vector of weights, scaled if that was needed to keep its total well within float64."""

    values: Array
    total: float
    positive: int  # How many can be drawn.


def sum_weights(values: Array, name: str) -> Weights:
    """Check and add up a vector from `as_floats`. Its total may be 0 or overflow."""
    sums = np.empty((2, blocks(len(values), kernels.BLOCK)))
    fault = kernels.sum_blocks(sums.shape[1], 0.25 * kernels.BLOCK, values, sums)
    totals, counts = sums.tolist()
    try:
        total = math.fsum(totals) if fault == DONE else math.inf
    except OverflowError:
        total = math.inf
    if total == math.inf:
        check_weights(values, name)
    return Weights(values, total, int(sum(counts)))


def read_weights(value: Any, name: str = "weights", length: int | None = None, *, copy: bool = False) -> Weights:
    """A vector of `length` finite, non-negative weights that are not all zero.

    Tables must be built from a `copy`, which no other thread can change once it is checked.
    """
    values = as_floats(value, name)
    if copy:
        values = frozen(values.copy())
    if values.ndim != 1:
        raise ValueError(f"{name} must be 1-D, not of shape {values.shape}")
    if length is not None and len(values) != length:
        raise ValueError(f"{name} has {len(values)} entries for {length} items")
    weights = sum_weights(values, name)
    if weights.total == 0:
        raise ValueError(f"{name} must have a positive entry, but {'all are zero' if len(values) else 'it is empty'}")
    if kernels.LEAST_TOTAL <= weights.total <= kernels.GREATEST_TOTAL:
        return weights
    with np.errstate(under="ignore"):
        scaled = values * (kernels.SCALE_UP if weights.total < 1 else kernels.SCALE_DOWN)
    scaled[(scaled == 0) & (values > 0)] = math.ulp(0)  # What could be drawn still can be.
    return sum_weights(frozen(scaled), name)
