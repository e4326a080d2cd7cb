"""A policy's seed, and the keys that pick streams from it."""

import functools
import operator
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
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
_forks = 0  # That this process has made.
_ancestry: tuple[int, ...] = ()  # Which of its parent's forks this process is, after the same for each ancestor.


def _count_fork() -> None:
    global _forks
    _forks += 1


@launch.after_fork
def _note_fork() -> None:
    global _counting, _forks, _ancestry
    _counting = threading.Lock()  # Another thread may have held it.
    _forks, _ancestry = 0, (*_ancestry, _forks)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork)


@functools.lru_cache(maxsize=64)
def _salt_of(lineage: tuple[int, ...]) -> int:
    return int(np.random.SeedSequence([len(lineage), *lineage]).generate_state(1, np.uint64)[0]) if lineage else 0


class Seed:
    """All of a policy's random state: a number, whether the user chose it, and the rows drawn without a key.

    A copy that reaches another process must not repeat its siblings. Its lineage says which copy it
    is, at each remove: an even number for one that was sent, and an odd one for one that was forked.
    """

    def __init__(self, number: int, chosen: bool, drawn: int = 0) -> None:
        self.number, self.chosen, self.drawn = number, chosen, drawn
        self.become(())

    def become(self, lineage: tuple[int, ...], sent: int = 0, forked: int = 0) -> None:
        """Be the copy with this lineage, which has itself been sent and forked so many times."""
        self._lineage, self._sent, self._forks_before, self._ancestry = lineage, sent, _forks - forked, _ancestry

    @property
    def lineage(self) -> tuple[int, ...]:
        if self._ancestry is not _ancestry:
            with _counting:
                if forks := _ancestry[len(self._ancestry) :]:
                    since = forks[0] - self._forks_before, *forks[1:]
                    self.become((*self._lineage, *(2 * fork + 1 for fork in since)), forked=_forks)
        return self._lineage

    def send(self) -> tuple[int, ...]:
        """The lineage of the next copy that is sent to another process."""
        lineage = self.lineage
        with _counting:
            self._sent += 1
            return *lineage, 2 * self._sent

    def state(self) -> dict[str, Any]:
        copies = self.lineage, self._sent, _forks - self._forks_before
        return {"seed": (self.number, self.chosen, self.drawn), "copies": copies}

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "Seed":
        seed = cls(*state["seed"])
        seed.become(*state.get("copies", [()]))  # The first release stored none.
        return seed

    @classmethod
    def of(cls, rng: RngLike, parts: Iterable["Seed"] = ()) -> "Seed":
        """The seed that an `rng=` argument means. None inherits from any `parts` that are seeded."""
        if rng is None:
            # Counting a draw makes two policies that share a part independent.
            inherited = [
                value for part in parts if part.chosen for value in (part.number, part._count(1), *part.lineage)
            ]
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
        worker = launch.loader_worker()
        salt = 0 if worker is None else worker.seed + 1  # New for each DataLoader worker and epoch.
        if not self.chosen:  # Its copies, however made, must not repeat one another.
            return (bit_generator_of(None).random_raw() ^ salt) & SALT, 0
        if lineage := self.lineage:  # A worker's seed stands in for the last remove, so fork and spawn agree.
            salt ^= _salt_of(lineage if worker is None else lineage[:-1])
        return salt & SALT, self._count(rows)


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


def _as_column(part: Any) -> Any:
    return [part] if not np.ndim(part) else list(part) if isinstance(part, tuple) else part


def _are_columns(keys: Any) -> bool:
    """Whether `keys` is like (epoch, indices) or (videos, frames), and not a tuple of integers or of tuples."""
    if not isinstance(keys, tuple):
        return False
    nested = [part for part in keys if np.ndim(part)]
    return bool(nested) and not (len(nested) == len(keys) and all(isinstance(part, tuple) for part in nested))


def many_keys(keys: Keys) -> Array:
    """Keys, as a row of uint64 for each."""
    if isinstance(keys, range) and abs(keys.start) + abs(keys.stop) + abs(keys.step) < 2**53:
        keys = np.arange(keys.start, keys.stop, keys.step)
    if _are_columns(keys):
        parts: Any = keys
        columns = [many_keys(_as_column(part)) for part in parts]
        lengths = {len(column) for column, part in zip(columns, parts, strict=True) if np.ndim(part)}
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
