"""The hash table, which numbers uint64 keys from 1 in the order it first sees them. Id 0 means none.

A slot holds only an id, so that a sparse table is still small; the keys lie densely beside their
counts. A tile is looked up in passes without branches, which lets its cache misses overlap.

A table is one int64 array, and only this file knows its layout. Python makes them with `Tables`.
A key never moves in its table, so other threads may look for older keys while one thread inserts.
"""

import functools

import numba
import numpy as np
from numba import types

from fastrand._core import scratch
from fastrand._core.compile import Address, Array, by_address, helper, i64, inline, u32, u64
from fastrand._core.llvm.bytes import copy_bytes
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import (
    address_of,
    call,
    leading_zeros,
    memory_at,
    prefetch,
    reinterpret,
    stack,
)
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import SEED, TILE, mix
from fastrand._kernels.hash.masks import equal_mask, list_lanes

# The header. A direct table's slot for a key is its distance from ORIGIN; otherwise ORIGIN seeds the hash.
SIZE, CAPACITY, LAST_SLOT, DIRECT, ORIGIN, CODE, HEADER_WORDS = 0, 1, 2, 3, 4, 5, 8
# Then come a key and a count for each id; where each id was first seen; and the slots, as uint32.
FIND_ONLY = -1  # For `look_up`, in place of a position.
CACHED_KEYS = 1 << 18  # A table with more gains from prefetching.
MAX_KEYS = 2**31 - 1
SPARSE_SLOTS, MOST_LOAD = 1 << 20, 0.4  # Beyond four megabytes of slots, a table may be this full.


@inline
def size_of(table: Array) -> int:
    return i64(table[SIZE])


@inline
def key_of(table: Array, found: int) -> int:
    return u64(table[u64(HEADER_WORDS) + u64(2) * u64(found)])


@inline
def _count_at(found: int) -> int:
    return u64(HEADER_WORDS + 1) + u64(2) * u64(found)


@inline
def count_of(table: Array, found: int) -> int:
    return i64(table[_count_at(found)])


@inline
def add_count(table: Array, found: int, amount: int) -> None:
    table[_count_at(found)] += amount


@inline
def tally(table: Array, ids: Array) -> None:
    """Count one for each id."""
    for i in range(ids.size):
        table[_count_at(ids[i])] += 1


@inline
def _first_at(table: Array, found: int) -> int:
    return u64(HEADER_WORDS + 2 * (table[CAPACITY] + 1)) + u64(found)


@inline
def first_of(table: Array, found: int) -> int:
    """The position at which a key was inserted."""
    return i64(table[_first_at(table, found)])


@inline
def fetch(table: Array, found: int) -> None:
    """Start loading a key and its count."""
    prefetch(table, i64(_count_at(found)))


@inline
def _slots_at(table: Array) -> int:
    return table.size - i64(table[LAST_SLOT] + 1) // 2


@inline
def words_for(capacity: int, slots: int) -> int:
    """The length of a table, in whole cache lines. `slots` is a power of two from 16; to hash, twice `capacity`."""
    return HEADER_WORDS + (3 * (capacity + 1) + 7) // 8 * 8 + slots // 2


@helper
def clear(table: Array) -> None:
    slots = reinterpret(table[_slots_at(table) :], np.uint32)
    for slot in range(slots.size):
        slots[slot] = 0
    table[SIZE] = table[HEADER_WORDS] = table[HEADER_WORDS + 1] = 0


@helper
def open_table(table: Array, capacity: int, slots: int, seed: int, code: Address) -> None:
    """Make an empty table of `words_for(capacity, slots)` words. `code` is from `look_up_address`."""
    table[CAPACITY], table[LAST_SLOT], table[DIRECT], table[ORIGIN], table[CODE] = capacity, slots - 1, 0, seed, code
    clear(table)


@inline
def _stream(address: Address, line: int) -> None:
    prefetch(memory_at(address, 0, np.uint8), i64(line) * CACHE_LINE)


@inline
def _home(table: Array, key: int) -> int:
    return mix(key, table[ORIGIN]) >> u64(leading_zeros(u64(table[LAST_SLOT])))


@inline
def _probe(table: Array, keys: Array, homes: Array, ids: Array, waiting: Array, count: int) -> None:
    """Move the waiting lanes on from slot to slot, all in step, until each meets its key or an empty slot."""
    slots = reinterpret(table[_slots_at(table) :], np.uint32)
    last_slot, clashes, left = u64(table[LAST_SLOT]), stack(TILE, np.uint8), u64(count)
    while left:
        for j in range(left):
            lane = waiting[j]
            homes[lane] = slot = (homes[lane] + u64(1)) & last_slot
            ids[lane] = found = slots[slot]
            fetch(table, found)
        for j in range(left):
            lane = waiting[j]
            clashes[j] = (ids[lane] != 0) & (key_of(table, ids[lane]) != keys[lane])
        before, left = left, u64(0)
        for j in range(before):
            waiting[left] = waiting[j]
            left += u64(clashes[j])


@inline
def _insert(table: Array, keys: Array, position: int, homes: Array, ids: Array, lanes: Array, count: int) -> None:
    """Each of these lanes has reached a slot that was empty before this tile."""
    slots = reinterpret(table[_slots_at(table) :], np.uint32)
    first, last_slot, size = table[_first_at(table, 0) :], u64(table[LAST_SLOT]), u64(table[SIZE])
    for j in range(u64(count)):
        lane = lanes[j]
        key, slot = keys[lane], u64(homes[lane])
        found = slots[slot]
        while found and key_of(table, found) != key:
            slot = (slot + u64(1)) & last_slot
            found = slots[slot]
        if not found:
            size += u64(1)
            found = slots[slot] = u32(size)
            table[_count_at(size) - u64(1)], table[_count_at(size)], first[size] = key, 0, position + i64(lane)
        ids[lane] = found
    table[SIZE] = size


def _look_up(table: Array, keys: Array, position: int, ids: Array, streams: tuple[int, int]) -> int:
    homes, differences, lanes = stack(TILE, np.uint32), stack(TILE, np.uint64), stack(TILE, np.uint16)
    slots = reinterpret(table[_slots_at(table) :], np.uint32)
    length, last_slot, direct, is_large = keys.size, u64(table[LAST_SLOT]), table[DIRECT], table[SIZE] > CACHED_KEYS
    groups = u64(length + 7) >> u64(3)
    for lane in range(8):  # The passes below run on to the end of a group of 8.
        homes[(groups - u64(1)) * u64(8) + u64(lane)] = 0
    if direct:  # Its last slot stays empty, for the keys that are out of range.
        for i in range(length):
            homes[i] = min(keys[i] - u64(table[ORIGIN]), last_slot)
    else:
        for i in range(length):
            homes[i] = _home(table, keys[i])
    for i in range(length * is_large):  # Unlike a load, a prefetch does not hold up what follows it.
        prefetch(slots, homes[i])
    for group in range(groups):
        _stream(streams[0], group)
        for lane in range(8):
            ids[group * u64(8) + u64(lane)] = slots[homes[group * u64(8) + u64(lane)]]
    for i in range(length * is_large * (position != FIND_ONLY or not direct)):
        fetch(table, ids[i])
    count, empty = i64(0), u64(direct)
    if not direct:
        for group in range(groups):
            _stream(streams[1], group)
            for lane in range(8):
                differences[group * u64(8) + u64(lane)] = key_of(table, ids[group * u64(8) + u64(lane)])
        for i in range(length):
            differences[i] ^= keys[i]
        for base in range(0, length, 64):
            unused = equal_mask(ids, 0, base)
            count = list_lanes(~(equal_mask(differences, 0, base) | unused), base, length, lanes, count)
            empty |= unused
        _probe(table, keys, homes, ids, lanes, count)
    if position == FIND_ONLY or not (count or empty):
        return 1
    count, outside = i64(0), False
    for base in range(0, length, 64):
        count = list_lanes(equal_mask(ids, 0, base), base, length, lanes, count)
    for j in range(count * direct):
        outside |= homes[lanes[j]] == last_slot
    if outside or table[SIZE] + count > table[CAPACITY]:
        return 0
    if count:
        _insert(table, keys, position, homes, ids, lanes, count)
    return 1


@inline
def look_up(table: Array, keys: Array, position: int, ids: Array, streams: tuple[int, int]) -> bool:
    """Write the ids of a tile of keys, which begins at `position`, and insert its new keys with count 0.

    Returns False, having inserted none, if they might not all fit. If `position` is FIND_ONLY they get id 0.
    `ids` is TILE uint32. `streams` are the addresses of what the caller will read and write next:
    main memory then works during the look-ups, rather than between them.
    """
    return call(table[CODE], (table, keys, i64(position), ids, streams)) != 0


_compiled_look_up = by_address(_look_up)


@functools.cache
def look_up_address() -> Address:
    """`look_up` is too large to compile into each caller."""
    word = numba.int64
    return _compiled_look_up.address(word[::1], numba.uint64[::1], word, numba.uint32[::1], types.UniTuple(word, 2))


@helper
def _index(table: Array) -> None:
    """Give each key a slot, of which all are empty."""
    slots = reinterpret(table[_slots_at(table) :], np.uint32)
    homes, last_slot = stack(TILE, np.uint32), u64(table[LAST_SLOT])
    for start in range(1, table[SIZE] + 1, TILE):
        length = min(TILE, table[SIZE] + 1 - start)
        for i in range(length):
            homes[i] = _home(table, key_of(table, start + i))
            prefetch(slots, homes[i])
        for i in range(length):
            slot = u64(homes[i])
            while slots[slot]:
                slot = (slot + u64(1)) & last_slot
            slots[slot] = start + i


@step
def _open(row: int, tables: Array, capacity: int, slots: int, direct: bool, origin: int, code: Address) -> None:
    open_table(tables[row], capacity, slots, origin, code)
    tables[row, DIRECT] = direct


@step
def _move(row: int, tables: Array, most: int, larger: Array) -> None:
    old, new, size = tables[row], larger[row], min(size_of(tables[row]), most)
    for start, to, words in (
        (i64(HEADER_WORDS), i64(HEADER_WORDS), i64(2)),
        (i64(_first_at(old, 0)), i64(_first_at(new, 0)), i64(1)),
    ):
        copy_bytes(address_of(new[to:]), address_of(old[start:]), 8 * words * (size + 1))
    new[SIZE] = size
    _index(new)


def slots_for(keys: int, look_ups: int = 0) -> int:
    """A key away from its home slot costs a second look, so a table is as sparse as cache and its use allow."""
    return 1 << max(min(32 * keys + 1024, look_ups // 4, SPARSE_SLOTS - 1), int(keys / MOST_LOAD) - 1, 15).bit_length()


class Tables:
    """Empty tables for `capacity` keys each. Kernels take the rows of `memory`, one for each thread.

    Given `lowest`, they are direct, and take only the keys from it to ``lowest + slots - 2``.
    """

    def __init__(self, rows: int, capacity: int, slots: int, lowest: int | None = None, *, kept: bool = False) -> None:
        if capacity > MAX_KEYS:
            raise MemoryError(f"a hash table holds at most {MAX_KEYS} keys, not {capacity}")
        self.capacity, self.direct = capacity, lowest is not None
        self.slots = min(max(slots, 16 if self.direct else 1 << (2 * capacity - 1).bit_length(), 16), 2**32)
        self.kept = kept  # For long, so not in memory that is lent.
        words = words_for.py_func(capacity, self.slots)  # type: ignore[attr-defined]
        self.memory: Array = (np.empty if kept else scratch.empty)((rows, words), np.int64)
        origin = SEED if lowest is None else (lowest + 2**63) % 2**64 - 2**63
        _open(rows, self.slots / 10, self.memory, capacity, self.slots, self.direct, origin, look_up_address())

    def size(self, row: int = 0) -> int:
        return int(self.memory[row, SIZE])

    def _entries(self, row: int, size: int) -> Array:
        return self.memory[row, HEADER_WORDS + 2 : HEADER_WORDS + 2 + 2 * size]

    def counts(self, row: int = 0) -> Array:
        """A view of each key's count, in order of id."""
        return self._entries(row, self.size(row))[1::2]

    def first(self, row: int = 0) -> Array:
        """A view of the position at which each key was inserted."""
        return self.memory[row, HEADER_WORDS + 2 * self.capacity + 3 :][: self.size(row)]

    def grown(self, capacity: int, size: int = MAX_KEYS) -> "Tables":
        """New tables that are not direct, with the first `size` keys of each of these under the same ids."""
        if capacity < (size := min(size, int(self.memory[:, SIZE].max()))):
            raise ValueError(f"capacity={capacity} is less than the {size} keys to keep")
        larger = Tables(len(self.memory), capacity, slots_for(capacity, 32 * capacity), kept=self.kept)
        _move(len(self.memory), 4.0 * size, self.memory, size, larger.memory)
        return larger
