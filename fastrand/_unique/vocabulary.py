"""`Vocabulary`."""

import os
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core import checks, scratch, stored
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.inputs.columns import Values, dense
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.order import stable_order
from fastrand._kernels.hash.keys import TILE, is_number, number_source
from fastrand._unique.api import INDEX_TYPES
from fastrand._unique.batches import PLAIN, Batch, Field, assembled, read_batch
from fastrand._unique.columns import Keys
from fastrand._unique.fingerprinted import taken
from fastrand._unique.key_set import FLOAT64, WORDING, KeySet, Kind, kind_of
from fastrand._unique.numbers import INT64, NOTHING, first_seen


class _State(NamedTuple):
    """Replaced as one, so that a reader never sees half of a change."""

    fields: tuple[Field, ...]
    keys: KeySet

    def takes_as_it_is(self, x: Array) -> bool:
        return self.keys.is_exact and self.fields == PLAIN and x.dtype == self.keys.compared[0] and checks.is_plain(x)


def _described(fields: Sequence[Field], kinds: Sequence[Kind]) -> str:
    words, start = [], 0
    for field in fields:
        word = "complex numbers" if field.is_complex else WORDING[kinds[start].kind]
        words.append(word if field.name is None else f"{field.name!r}: {word}{list(field.shape) or ''}")
        start += field.width
    return words[0] if fields[0].name is None else f"rows of ({', '.join(words)})"


def _may_match(state: _State, fields: tuple[Field, ...], columns: Sequence[Values], name: str) -> bool:
    """Refuse keys of another kind. False for a column of NaNs in place of strings, which is pandas' for all missing."""
    ours, theirs = state.keys.kinds, [kind_of(column) for column in columns]
    if fields == state.fields:
        strangers = [c for c, kind in enumerate(theirs) if WORDING[kind.kind] != WORDING[ours[c].kind]]
        if all(ours[c].kind in "US" and theirs[c].kind == "f" and np.isnan(dense(columns[c])).all() for c in strangers):
            return not strangers
    raise TypeError(
        f"{name} holds {_described(fields, theirs)}, "
        f"which cannot be compared with this vocabulary's {_described(state.fields, ours)}; convert it first"
    )


def _countable(batch: Batch) -> tuple[list[Values], Array]:
    """The rows without nulls, and no weights; or the entries of a dictionary that are used, and how often."""
    known = None if batch.nulls is None else np.flatnonzero(~batch.nulls)
    if batch.codes is None:
        return batch.columns if known is None else [taken(column, known) for column in batch.columns], NOTHING
    codes = frozen(batch.codes if known is None else batch.codes[known])
    first, _, counts = first_seen(number_source(codes), NOTHING)
    used = codes[first].astype(np.int64).clip(0, len(batch.columns[0]) - 1)
    return [taken(column, used) for column in batch.columns], counts


class Vocabulary:
    """Distinct keys and their counts, which carry on from chunk to chunk and encode later batches.

    Keys are numbers, times, strings, or the rows of a table. They compare by value, whatever their
    dtype or holder. All NaNs are one key, and so are all NaTs. A null, or a row with one, is never
    counted. Any number of threads may encode at once, even during an update.

    Parameters
    ----------
    x
        Keys to count first, as `update` takes them.

    Attributes
    ----------
    values, counts
        The keys in first-seen order, and how often each was counted.

    Raises
    ------
    TypeError, ValueError
        As `update`.

    Examples
    --------
    >>> v = fr.Vocabulary(["fig", "pear", "fig"])
    >>> v.update(["plum", None, "pear"])
    >>> v.values, v.counts
    (array(['fig', 'pear', 'plum'], dtype=object), array([2, 2, 1]))
    >>> v.prune(min_count=2).encode(["pear", "plum"])
    array([ 1, -1])
    """

    def __init__(self, x: Keys | None = None) -> None:
        self._state: _State | None = None
        self._values: tuple[_State | None, Array] = None, NOTHING
        self._locks: dict[int, threading.Lock] = {}
        if x is not None:
            self.update(x)

    def _lock(self) -> threading.Lock:
        """One for each process, since a fork can copy a lock that is held."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __len__(self) -> int:
        return len(self._state.keys) if self._state else 0

    def __contains__(self, key: Any) -> bool:
        """Whether one key is here. A row is a tuple, or a dict by column. For many, `encode` is far quicker."""
        names = [field.name for field in self._fields() if field.name is not None]
        if names and not isinstance(key, dict):
            parts = list(key) if np.iterable(key) else []
            key = dict(zip(names, parts, strict=True)) if len(parts) == len(names) else None
        codes = self.encode({name: [part] for name, part in key.items()} if isinstance(key, dict) else [key])
        if codes.shape != (1,):
            raise TypeError(f"`in` takes one key, not {key!r}; use `encode(keys) >= 0`")
        return bool(codes[0] >= 0)

    def __repr__(self) -> str:
        state = self._state
        return f"<Vocabulary of {len(self)} {_described(state.fields, state.keys.kinds) if state else 'keys'}>"

    @property
    def values(self) -> Array:
        """The keys in first-seen order, read-only. Strings are objects, and rows are as `unique` gives them."""
        state, size, (known, values) = self._state, len(self), self._values
        if state is None:
            return frozen(np.empty(0))
        if known is not state or len(values) != size:
            values = frozen(assembled(state.fields, [dense(each) for each in state.keys.columns(len(state.keys))]))
            self._values = state, values
        return values

    @property
    def counts(self) -> Array:
        """How often each of `values` was counted, as a new int64 array."""
        with self._lock():
            return self._state.keys.counts() if self._state else np.empty(0, np.int64)

    def _contents(self) -> tuple[tuple[Field, ...], list[Values], Array]:
        with self._lock():
            if self._state is None:
                return (), [], NOTHING
            fields, keys = self._state
            return fields, keys.columns(len(keys)), keys.counts()

    def _add(self, fields: tuple[Field, ...], columns: list[Values], weights: Array, name: str) -> None:
        with self._lock():
            state, count = self._state, len(columns[0]) if columns else 0
            if columns and (state is None or (count and not len(state.keys))):  # The first keys decide the types.
                kinds = [FLOAT64 if kind.kind == "O" else kind for kind in map(kind_of, columns)]
                state = _State(fields, KeySet(kinds, capacity=weights.size + TILE))
            if state and count and _may_match(state, fields, columns, name):
                keys = state.keys.plus(columns, weights, name)
                state = state if keys is state.keys else _State(fields, keys)
            self._state = state

    def _fields(self) -> tuple[Field, ...]:
        return self._state.fields if self._state and len(self) else ()

    def update(self, x: Keys) -> None:
        """Count more keys, in place. If it fails or is interrupted, none of them are counted.

        Parameters
        ----------
        x
            An array, list, tensor or column of any shape. Or rows: a pandas, polars or Arrow table,
            a dict of columns or a structured array, whose columns are matched by name.

        Raises
        ------
        TypeError
            If the keys cannot be compared with those already here, as strings with integers.
        ValueError
            If no dtype holds old and new keys exactly, as -1 and 2**64 - 1.

        Examples
        --------
        >>> v = fr.Vocabulary()
        >>> v.update({"user": [7, 7, 9], "page": ["home", "home", "cart"]})
        >>> v.values.tolist(), v.counts
        ([(7, 'home'), (9, 'cart')], array([2, 1]))
        """
        if type(x) is np.ndarray and x.ndim == 1 and is_number(x.dtype) and x.dtype.kind != "b":
            return self._add(PLAIN, [x], NOTHING, "x")
        batch = read_batch(x, "x", self._fields())
        return self._add(batch.fields, *_countable(batch), "x")

    def merge(self, other: "Vocabulary") -> None:
        """Add the keys and counts of another vocabulary, in place, as if its input had followed this one's.

        Parameters
        ----------
        other
            It is left as it is.

        Raises
        ------
        TypeError, ValueError
            As `update`.

        Examples
        --------
        >>> v = fr.Vocabulary([3, 1])
        >>> v.merge(fr.Vocabulary([2, 1]))
        >>> v.values, v.counts
        (array([3, 1, 2]), array([1, 2, 1]))
        """
        if not isinstance(other, Vocabulary):
            raise TypeError(f"other must be a Vocabulary, not {type(other).__name__}; `update` takes keys")
        fields, columns, counts = other._contents()
        if fields != (ours := self._fields()) and set(fields) == set(ours) and len(set(ours)) == len(fields):
            ends = dict(zip(fields, np.cumsum([field.width for field in fields]).tolist(), strict=True))
            fields, columns = (
                ours,
                [each for field in ours for each in columns[ends[field] - field.width : ends[field]]],
            )
        self._add(fields, columns, counts, "other")

    def encode(
        self, x: Keys, *, unknown: SupportsIndex = -1, dtype: DTypeLike = np.int64, out: Array | None = None
    ) -> Array:
        """Find the position of each key in `values`.

        Parameters
        ----------
        x
            Keys, as `update` takes them.
        unknown
            The code for a null, and for a key that is not here.
        dtype
            int32 or int64.
        out
            An array of that dtype and of the result's shape, to write to.

        Returns
        -------
        ndarray
            Codes in the shape of `x`, or one for each row of a table.

        Raises
        ------
        TypeError
            If the keys cannot be compared with those here, or `dtype` or `out` has the wrong type.
        ValueError
            If `unknown` does not fit `dtype`, or `out` has the wrong shape or is read-only.

        Examples
        --------
        >>> v = fr.Vocabulary([907, 12, 55])
        >>> v.encode([[55, 4], [12, 907]], unknown=len(v), dtype=np.int32)
        array([[2, 3],
               [1, 0]], dtype=int32)
        """
        dtype = INT64 if dtype is np.int64 else checks.as_dtype(dtype, INDEX_TYPES)
        limit, state = 1 << 8 * dtype.itemsize - 1, self._state
        unknown = checks.as_integer(unknown, "unknown", -limit, limit - 1)
        if state and out is None and type(x) is np.ndarray and state.takes_as_it_is(x):
            codes = scratch.empty(x.size, dtype)
            state.keys.find_keys(number_source(x.reshape(-1)), unknown, codes)
            return codes.reshape(x.shape)
        batch = read_batch(x, "x", self._fields())
        if out is not None:
            checks.check_out(out, dtype, batch.shape)
        codes = self._codes(batch, dtype)
        if unknown != -1:
            np.putmask(codes, codes < 0, unknown)
        if out is None:
            return codes.reshape(batch.shape)
        out[...] = codes.reshape(batch.shape)
        return out

    def _codes(self, batch: Batch, dtype: np.dtype[Any]) -> Array:
        state, codes = self._state, scratch.empty(len(batch.columns[0]), dtype)
        has_keys = codes.size and (batch.nulls is None or not batch.nulls.all())
        if state and len(state.keys) and has_keys and _may_match(state, batch.fields, batch.columns, "x"):
            state.keys.find(batch.columns, codes)
        else:
            codes.fill(-1)
        if batch.codes is not None:
            codes = codes.take(batch.codes)
        if batch.nulls is not None:
            np.putmask(codes, batch.nulls, -1)
        return codes

    def prune(self, *, min_count: SupportsIndex = 1, top_k: SupportsIndex | None = None) -> Self:
        """Make a new vocabulary of the common keys, most frequent first, with ties in first-seen order.

        Parameters
        ----------
        min_count
            Keep the keys counted at least this often.
        top_k
            Keep at most this many of those.

        Returns
        -------
        Vocabulary
            With the same counts for the keys kept. This one is left as it is.

        Raises
        ------
        TypeError, ValueError
            If either is not an integer of at least 0.

        Examples
        --------
        >>> fr.Vocabulary([4, 8, 8, 6, 5, 5]).prune(top_k=3).values
        array([8, 5, 4])
        """
        min_count = checks.as_integer(min_count, "min_count", 0)
        top_k = None if top_k is None else checks.as_integer(top_k, "top_k", 0)
        fields, columns, counts = self._contents()
        kept = np.flatnonzero(counts >= min_count)
        kept = kept[stable_order(-counts[kept])[0][:top_k]]
        pruned = type(self)()
        pruned._add(fields, [taken(column, kept) for column in columns], counts[kept], "x")
        return pruned

    def __getstate__(self) -> dict[str, Any]:
        fields, columns, counts = self._contents()
        packed: list[Any] = []
        for column in columns:
            packed.append([*column.gathered(), column.binary] if isinstance(column, Text) else column)
        return stored.pack(fields=[tuple(field) for field in fields], columns=packed, counts=counts)

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields, packed, counts = stored.unpack(self, state, "fields", "columns", "counts")
        fields = tuple(Field(*field) for field in fields)
        columns = [Text.between(*each) if isinstance(each, list) else each for each in packed]
        is_whole = sum(field.width for field in fields) == len(columns) and counts.ndim == 1
        Vocabulary.__init__(self)
        if is_whole and all(c.shape == counts.shape and (isinstance(c, Text) or is_number(c.dtype)) for c in columns):
            self._add(fields, columns, counts.astype(np.int64), "x")
        if len(self) != counts.size:
            raise ValueError("this Vocabulary is damaged: its keys do not match its counts")


Vocabulary.__module__ = "fastrand"  # A pickle then names the public class, which outlives any move of this file.
