"""A policy's seed, and the keys that pick streams from it."""

import functools
import operator
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.rng import RngLike, bit_generator_of

Key: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array
Keys: TypeAlias = Sequence[Key] | Array

SALT = 2**63 - 1  # Kernels are compiled for signed integers only.

_counting = threading.Lock()


def _after_fork() -> None:
    global _counting
    _counting = threading.Lock()  # Another thread may have held it.


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)


def _worker_seed() -> int:
    """The seed of this PyTorch DataLoader worker, which is new for each worker and epoch; 0 elsewhere."""
    worker = launch.loader_worker()
    return 0 if worker is None else (worker.seed + 1) & SALT


class Seed:
    """All of a policy's random state: a number, whether the user chose it, and the rows drawn without a key."""

    def __init__(self, number: int, chosen: bool, drawn: int = 0) -> None:
        self.number, self.chosen, self.drawn = number, chosen, drawn

    @classmethod
    def of(cls, rng: RngLike, parts: Iterable["Seed"] = ()) -> "Seed":
        """The seed that an `rng=` argument means. None inherits from any `parts` that are seeded."""
        if rng is None:
            # Counting a draw makes two policies that share a part independent.
            inherited = [value for part in parts if part.chosen for value in (part.number, part._count(1))]
            if not inherited:
                return cls(int.from_bytes(os.urandom(16)), chosen=False)
            rng = inherited
        if isinstance(rng, int | np.integer) and rng >= 0:
            return cls(int(rng), chosen=True)
        high, low = np.random.Generator(bit_generator_of(rng)).integers(2**64, size=2, dtype=np.uint64).tolist()
        return cls(high << 64 | low, chosen=True)

    @functools.cached_property
    def words(self) -> Array:
        return np.random.SeedSequence(self.number).generate_state(2, np.uint64)

    def _count(self, rows: int) -> int:
        with _counting:
            self.drawn += rows
            return self.drawn - rows

    def advance(self, rows: int) -> tuple[int, int]:
        """The salt and the first stream for the next rows without a key."""
        if self.chosen:
            return _worker_seed(), self._count(rows)
        # Copies of an unseeded policy, however made, must not repeat one another.
        return (bit_generator_of(None).random_raw() ^ _worker_seed()) & SALT, 0


def _parts_of(key: Any, name: str) -> list[int]:
    try:
        several = type(key) is not int and np.iterable(key) and getattr(key, "ndim", 1) > 0
        parts = [operator.index(part) for part in (key if several and not isinstance(key, bytes) else [key])]
    except TypeError:
        parts = []
    if not parts:
        raise TypeError(f"{name} must be an integer or a tuple of integers, not {key!r}")
    if min(parts) < -(2**63) or max(parts) >= 2**64:
        raise ValueError(f"{name}={key!r} does not fit in 64 bits; split it into a tuple")
    return [part % 2**64 for part in parts]


def one_key(key: Key) -> Array:
    """A key's parts, as uint64."""
    if type(key) is int and 0 <= key < 2**64:
        return np.array([key], np.uint64)
    return np.array(_parts_of(key, "key"), np.uint64)


def many_keys(keys: Keys) -> Array:
    """Keys, as a row of uint64 for each."""
    if isinstance(keys, range) and abs(keys.start) + abs(keys.stop) + abs(keys.step) < 2**53:
        keys = np.arange(keys.start, keys.stop, keys.step)
    if isinstance(keys, tuple) and len({np.ndim(part) for part in keys}) > 1:  # Such as (epoch, indices).
        columns = [many_keys(part if np.ndim(part) else [part]) for part in keys]
        lengths = {len(column) for column, part in zip(columns, keys, strict=True) if np.ndim(part)}
        if len(lengths) > 1:
            raise ValueError(f"keys has parts of different lengths: {sorted(lengths)}")
        return np.hstack([np.broadcast_to(column, (*lengths, column.shape[1])) for column in columns]).copy()
    try:
        array = as_array(keys, "keys", "iu")
    except (TypeError, ValueError):
        if not isinstance(keys, list | tuple | range):
            raise
        # Either a key is at fault, and is named here, or NumPy took large integers of both signs for floats.
        rows = [_parts_of(key, f"keys[{i}]") for i, key in enumerate(keys)]
        if len(set(map(len, rows))) > 1:
            raise ValueError("keys must all have the same number of parts") from None
        array = np.array(rows, np.uint64)
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        raise ValueError(f"keys must hold an integer or a tuple of integers for each row, not have shape {array.shape}")
    return (array[:, None] if array.ndim == 1 else array).astype(np.uint64, order="C")
