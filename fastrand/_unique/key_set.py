"""Distinct keys of fixed types with their counts: one hash table, beside a copy of each key.

An addition inserts its new keys beyond the set's size, where no reader looks, and notes what it has
counted. One compiled call then moves the size. So readers need no lock, and an addition that is
cut short can be undone. It inserts on one thread: a table that two cores take turns with is slower.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs.columns import Values, either
from fastrand._core.inputs.exact import FAMILIES, common_dtype, converted
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.packing import keys_of
from fastrand._kernels.hash.fingerprints import numbers_match, text_matches
from fastrand._kernels.hash.groups import commit, find, insert
from fastrand._kernels.hash.keys import SEED, TILE, Source, column_source
from fastrand._kernels.hash.table import MAX_KEYS, MOST_LOAD, Tables, slots_for
from fastrand._unique.fingerprinted import fingerprints, seeds, taken
from fastrand._unique.numbers import INT64, NOTHING

Kind: TypeAlias = np.dtype[Any]  # Of a column. Text of any lengths is one of the next two.
STRINGS, BYTES, FLOAT64 = np.dtype(str), np.dtype(bytes), np.dtype(np.float64)
WORDING = FAMILIES | {"U": "strings", "S": "bytes", "O": "numbers"}
STRETCH = 1 << 23  # What is inserted between looks at Ctrl-C.
SIZE, IS_ADDING = 0, 1  # A set's status.


def kind_of(column: Values) -> Kind:
    return (BYTES if column.binary else STRINGS) if isinstance(column, Text) else column.dtype.newbyteorder("=")


def _widest(kind: Kind) -> Kind:
    """The dtype in which such keys are compared, so that most others convert to it without a check."""
    return FLOAT64 if kind.kind == "f" else INT64 if kind.kind in "biu" and kind != np.uint64 else kind


def _python_numbers(x: Array, dtype: Kind) -> tuple[Array, Array]:
    out, misfits = np.zeros(x.size, dtype), np.ones(x.size, np.bool_)
    for i, number in enumerate(x):
        try:
            out[i] = float(number) if dtype.kind == "f" else int(number)
        except (OverflowError, ValueError):
            continue
        misfits[i] = out[i].item() != number and number == number
    return out, misfits


def _with_room(array: Array, used: int, needed: int) -> Array:
    if needed <= array.size:
        return array
    larger = np.empty(max(needed, 2 * array.size), array.dtype)
    larger[:used] = array[:used]
    return larger


class _Numbers:
    def __init__(self, kind: Kind, checked: bool) -> None:
        self.values, self.keys, self.checked = np.empty(0, kind), np.empty(0, np.uint64), checked

    def column(self, size: int) -> Values:
        return self.values[:size]

    def append(self, size: int, new: Any) -> None:
        self.values = _with_room(self.values, size, size + new.size)
        self.values[size : size + new.size] = new
        if self.checked:
            self.keys = _with_room(self.keys, size, size + new.size)
            self.keys[size : size + new.size] = keys_of(column_source(new))

    def matches(self, column: Any, ids: Array, erase: bool = False) -> bool:
        return not self.checked or numbers_match(column_source(column), self.keys, ids, erase)


class _Strings:
    def __init__(self, kind: Kind) -> None:
        self.data, self.edges, self.binary = np.empty(0, np.uint8), np.zeros(1, np.int64), kind == BYTES

    def column(self, size: int) -> Values:
        return Text.between(self.data, self.edges[: size + 1], self.binary)

    def append(self, size: int, new: Any) -> None:
        edges = new.edges() + self.edges[size]
        self.data = _with_room(self.data, edges[0], edges[-1])
        new.copy_to(self.data, edges)
        self.edges = _with_room(self.edges, size + 1, size + edges.size)
        self.edges[size + 1 : size + edges.size] = edges[1:]

    def matches(self, column: Any, ids: Array, erase: bool = False) -> bool:
        return text_matches(column, self.data, self.edges, ids, erase)


class KeySet:
    """One number is its own key in the table. Anything else has a fingerprint, which no two of the set share."""

    def __init__(self, kinds: Sequence[Kind], seed: int = SEED, capacity: int = TILE) -> None:
        self.kinds, self.compared, self._seed = tuple(kinds), tuple(map(_widest, kinds)), seed
        self.is_exact = len(kinds) == 1 and kinds[0].kind not in "US"
        self._stores = [_Strings(kind) if kind.kind in "US" else _Numbers(kind, not self.is_exact) for kind in kinds]
        self._tables, self._status = Tables(1, capacity, slots_for(capacity), kept=True), np.zeros(2, np.int64)
        self._tallied: Array | None = None  # The places that the addition under way has counted, or -1.

    def __len__(self) -> int:
        return int(self._status[SIZE])

    def columns(self, size: int) -> list[Values]:
        return [store.column(size) for store in self._stores]

    def counts(self) -> Array:
        """Not while another thread adds."""
        self._recover()
        return self._tables.counts().copy()

    def _conformed(self, columns: Sequence[Values]) -> tuple[list[Values], Array | None]:
        """The columns in the dtypes that they are compared in, and the rows that those cannot hold."""
        conformed, misfits = [], None
        for column, dtype in zip(columns, self.compared, strict=True):
            if not isinstance(column, Text):
                column, more = (_python_numbers if column.dtype == object else converted)(column, dtype)
                misfits = either(misfits, more)
            conformed.append(column)
        return conformed, misfits

    def _source(self, columns: Sequence[Any]) -> Source:
        return column_source(columns[0]) if self.is_exact else fingerprints(columns, self._seed)

    def find_keys(self, source: Source, unknown: int, out: Array) -> None:
        size = len(self)  # Read before the table, which then has at least these.
        find(self._tables, source, size, unknown, out)

    def find(self, columns: Sequence[Values], out: Array) -> None:
        """Write the place of each row, or -1."""
        if not len(self):
            return out.fill(-1)
        columns, misfits = self._conformed(columns)
        self.find_keys(self._source(columns), -1, out)
        for store, column in zip(self._stores, columns, strict=True):
            store.matches(column, out, erase=True)
        if misfits is not None:
            out[misfits] = -1
        return None

    def _recover(self) -> None:
        """Undo an addition that was cut short, in a new table, so that this too may be cut short."""
        if self._status[IS_ADDING] and (places := self._tallied) is not None:
            tables = self._tables.grown(self._tables.capacity, len(self))
            tables.counts()[:] -= np.bincount(places[(places >= 0) & (places < len(self))], minlength=len(self))
            self._tables, self._tallied = tables, None

    def _insert(self, source: Source, places: Array, counting: bool) -> None:
        self._recover()
        places.fill(-1)
        self._tallied, self._status[IS_ADDING], position = places if counting else NOTHING, True, 0
        while position < places.size:
            stop = min(position + STRETCH, places.size)
            if (position := insert(self._tables, source, position, stop, places, counting)) < stop:
                self._grow(places.size / max(position, TILE))

    def _grow(self, scale: float) -> None:
        """Make room, with `scale` times as much to read as has been. Vocabularies grow about as its 0.7th power."""
        size = self._tables.size()
        expected = min(len(self) + int((size - len(self)) * scale**0.7), 8 * size)
        capacity = int(slots_for(max(self._tables.capacity + TILE, expected)) * MOST_LOAD)
        self._tables = self._tables.grown(max(min(capacity, MAX_KEYS), size + TILE), size)

    def _add(self, columns: Sequence[Values], weights: Array) -> bool:
        """Returns False, and has added nothing, if two fingerprints collide."""
        columns, size = self._conformed(columns)[0], len(self)
        self._insert(self._source(columns), ids := scratch.empty(len(columns[0]), np.int32), counting=not weights.size)
        first = self._tables.first()[size:]
        for store, column in zip(self._stores, columns, strict=True):
            if first.size:
                store.append(size, taken(column, first))
            if first.size < ids.size and not store.matches(column, ids):
                return False
        commit(self._tables, ids, weights, self._status)
        self._tallied = None
        return True

    def _wider(self, number: int, column: Values, name: str) -> Kind:
        kind = self.kinds[number]
        if isinstance(column, Text) or column.dtype == kind:
            return kind
        ours: Any = self._stores[number].column(len(self))
        if column.dtype == object:
            raise ValueError(f"no dtype of 64 bits holds every number in {name} exactly; convert them to strings")
        if (wider := common_dtype([ours, column])) is None:
            raise ValueError(f"no dtype holds both the {kind} keys and those of {name} exactly; convert {name} first")
        return wider.newbyteorder("=")

    def plus(self, columns: Sequence[Values], weights: Array, name: str) -> "KeySet":
        """Count each row once, or by its weight if there are any. Returns this set, or one to replace it."""
        kinds = tuple(self._wider(number, column, name) for number, column in enumerate(columns))
        if kinds == self.kinds and self._add(columns, weights):
            return self
        for seed in seeds(self._seed):
            again = KeySet(kinds, seed, len(self) + TILE)
            if (not len(self) or again._add(self.columns(len(self)), self.counts())) and again._add(columns, weights):
                break
        return again
