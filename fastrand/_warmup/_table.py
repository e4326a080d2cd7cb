"""A row of a family's table of example calls, and inputs for it.

One row serves three ends. Warm-up runs it at its `sizes` to compile its kernels, the tests pin its
results at those sizes, and the benchmarks race it at four sizes of their own.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array


class Example(NamedTuple):
    """A public call. It is seeded, so that ``call(*data(size))`` always gives the same result."""

    name: str
    call: Callable[..., object]
    data: Callable[[int], tuple[Any, ...]] = lambda size: (size,)  # The arguments, for about that many elements.
    sizes: tuple[int, ...] = (10, 50_000)  # Between them they reach every kernel that the call can.

    def results(self) -> Iterator[tuple[int, object]]:
        for size in self.sizes:
            yield size, self.call(*self.data(size))


def bits(size: int, seed: int = 0) -> Array:
    """Random uint64 that are the same on every system and with every NumPy: SplitMix64 (Steele et al., 2014)."""
    words = (np.arange(1, size + 1, dtype=np.uint64) + np.uint64(seed << 40)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        words = (words ^ words >> shift) * np.uint64(factor)
    words ^= words >> 31
    return words


def integers(high: int, size: int, seed: int = 0) -> Array:
    """Such int64, from 0 to below `high`."""
    return (bits(size, seed) % np.uint64(high)).view(np.int64)


def uniform(size: int, seed: int = 0) -> Array:
    """Such float64, in [0, 1). Keep to +, -, * and / on them: NumPy's other functions round differently by CPU."""
    return (bits(size, seed) >> 11) * 2.0**-53
