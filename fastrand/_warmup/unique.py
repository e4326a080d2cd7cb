"""Calls that reach the kernels of `unique` and `unique_with_counts`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.common.sort import MIN_PARALLEL
from fastrand._unique.api import unique, unique_with_counts
from fastrand._warmup._table import Example, integers, uniform

SIZES = 10, 5000, 140_000  # The last is past every threshold for short input.


def long_tail(size: int, seed: int = 0) -> Array:
    """Ids from a power law, with about one distinct in seven."""
    u = 1 - uniform(size, seed)
    return np.asarray((1 / (u * u * u * u)).clip(max=1e15).astype(np.int64) * 7919)


def _words(size: int) -> Array:
    return (integers(size // 3 + 1, size) * 7919).astype("U12")


NUMBERS: dict[str, Callable[[int], Array]] = {
    "long tail": long_tail,
    "sorted": lambda size: np.sort(integers(size // 7 + 1, size)),
    "strided int32": lambda size: integers(70_000, 2 * size).astype(np.int32)[::2],
    "float32": lambda size: (uniform(size) / (1 - uniform(size, 1))).astype(np.float32),
    "uint8": lambda size: integers(200, size).astype(np.uint8),
}
OTHERS: dict[str, Callable[[int], Array]] = {
    "times": lambda size: integers(10**9, size).astype("M8[s]"),
    "complex": lambda size: (integers(400, 2 * size) / 100).view(complex),
    "strings": _words,
    "StringDType": lambda size: _words(size).astype("T"),
    "objects": lambda size: _words(size).astype(object),
    "integer rows": lambda size: integers(60, 3 * size).reshape(-1, 3),
    "float rows": lambda size: integers(60, 3 * size).reshape(-1, 3) / 10,
}
CALLS: dict[str, Callable[[Array], object]] = {
    "unique_with_counts": unique_with_counts,
    "unique": unique,
    "unique with counts": partial(unique, return_counts=True, axis=0),
    "unique with inverse": partial(unique, return_inverse=True),
}


def _example(call: str, name: str, data: Callable[[int], Array], sizes: tuple[int, ...] = SIZES) -> Example:
    return Example(f"{call}, {name}", CALLS[call], lambda size: (data(size),), sizes)


EXAMPLES = [
    *(_example(call, name, data) for name, data in NUMBERS.items() for call in CALLS),
    *(_example("unique with counts", name, data, (10, 5000, 70_000)) for name, data in OTHERS.items()),
    *(_example(call, "many, with a long tail", long_tail, (MIN_PARALLEL + 1,)) for call in CALLS),
    _example("unique with inverse", "many floats", uniform, (MIN_PARALLEL + 1,)),
    Example("unique_with_counts, int32", partial(unique_with_counts, dtype=np.int32), lambda n: (long_tail(n),), SIZES),
]
