"""A shuffled order that is never held in memory."""

import operator
from collections.abc import Iterator
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import allocate, as_integer
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.sampling import feistel
from fastrand._sampling.arguments import MAX_ID, name_of

MAX_LISTED = 1024  # A network on fewer values would favour some orders. Part of the stored format.
NO_POSITIONS = frozen(np.empty(0, np.int64))


class Permutation:
    """A shuffled order of ``range(n)``, of which any part is computed on demand, in constant memory.

    Index it as a 1-D array, by an int, a slice or an array of ints, or iterate over it. Processes
    that use the same seed get the same order, so each can read its own share of an epoch.

    Up to 1,024 items it is a true shuffle. Beyond that it is a keyed bijection that passes for one
    in statistical tests. It is not for cryptography. A pickle gives the same order in every later release.

    Parameters
    ----------
    n : int
        The number of items, at most ``2**63 - 1``.
    rng : seed, SeedSequence, BitGenerator or Generator, optional

    Raises
    ------
    TypeError, ValueError
        If `n` is not such an integer.
    IndexError
        On indexing, if a position is outside [-n, n).

    Examples
    --------
    >>> order = fr.Permutation(10**15, rng=7)
    >>> rank, ranks, done = 3, 8, 1000
    >>> batch = order[rank + ranks * done : rank + ranks * (done + 32) : ranks]
    >>> len(batch), int(batch[0]) == order[rank + ranks * done]
    (32, True)
    >>> sorted(fr.Permutation(5))
    [0, 1, 2, 3, 4]
    """

    __module__ = "fastrand"

    def __init__(self, n: SupportsIndex, *, rng: RngLike = None) -> None:
        self._build(as_integer(n, "n", 0, MAX_ID), take_key(rng))

    def _build(self, n: int, key: Array) -> None:
        self._n, self._key = n, key
        self._words = np.empty(n if n <= MAX_LISTED else feistel.ROUNDS, np.uint64)
        feistel.expand_key(key, self._words)
        self._listed = self._words.argsort(kind="stable") if n <= MAX_LISTED else None

    def __len__(self) -> int:
        return self._n

    def __repr__(self) -> str:
        return f"<Permutation of {self._n} items>"

    def __getstate__(self) -> dict[str, Any]:
        return stored.pack(n=self._n, key=self._key)

    def __setstate__(self, state: dict[str, Any]) -> None:
        n, key = stored.unpack(self, state, "n", "key")
        self._build(as_integer(n, "n", 0, MAX_ID), key.astype(np.uint64).reshape(2))

    def _compute(self, given: Array, start: int, step: int, out: Array) -> int:
        tasks, nanoseconds = blocks(len(out), feistel.BLOCK), min(len(out), feistel.BLOCK)
        return feistel.look_up(tasks, nanoseconds, self._words, self._n, given, start, step, out)

    def _stretch(self, start: int, step: int, count: int) -> Array:
        if self._listed is not None:
            return self._listed[start::step][:count].copy()
        out = allocate(count, np.int64, "the slice")
        self._compute(NO_POSITIONS, start, step if count > 1 else 1, out)  # An unused step may not fit int64.
        return out

    def _at(self, index: Any) -> Array:
        positions = as_array(index, "index", "iu")
        if self._listed is None and (positions.dtype.kind == "i" or positions.max(initial=0) <= MAX_ID):
            out = allocate(positions.shape, np.int64, "index")
            if self._compute(frozen(positions, np.int64).ravel(), 0, 0, out.ravel()) == DONE:
                return out
        outside = (positions < -self._n) | (positions >= self._n)
        if self._listed is not None and not outside.any():
            return self._listed[positions]
        place = int(outside.argmax())
        raise IndexError(f"{name_of('index', place, positions.shape)}={positions.flat[place]} is outside {self._span}")

    @property
    def _span(self) -> str:
        return f"a permutation of {self._n} items"

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> int: ...
    @overload
    def __getitem__(self, index: slice | ArrayLike) -> NDArray[np.int64]: ...
    def __getitem__(self, index: Any) -> int | NDArray[np.int64]:
        if isinstance(index, slice | range):
            chosen = range(self._n)[index] if isinstance(index, slice) else index
            if isinstance(index, slice) or all(0 <= end < self._n for end in (*chosen[:1], *chosen[-1:])):
                return self._stretch(chosen.start, chosen.step, len(chosen))
        if isinstance(index, tuple):
            raise IndexError(f"a permutation has one axis, but the index {index} has {len(index)}; pass a list")
        if not isinstance(index, int | np.integer):
            return self._at(index)
        position = operator.index(index)
        if not -self._n <= position < self._n:
            raise IndexError(f"index={position} is outside {self._span}")
        return int(self._stretch(position % self._n, 1, 1)[0])

    def __iter__(self) -> Iterator[int]:
        for start in range(0, self._n, feistel.BLOCK):
            yield from self[start : start + feistel.BLOCK].tolist()

    def __contains__(self, item: Any) -> bool:
        return bool(0 <= item < self._n and item == int(item))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a Permutation holds no array, so copy=False is not possible")
        return np.asarray(self[:], dtype)
