"""The hash table that numbers keys from 1 in the order it first sees them.

A slot holds only an id, so that a sparse table is still small; the keys lie densely beside their
counts. A tile is looked up in passes without branches, which lets its cache misses overlap.
"""

import functools
from typing import NamedTuple

import numba
import numpy as np
from numba import types

from fastrand._core.compile import Array, by_address, helper, i64, inline, serial, u32, u64
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import (
    address_of,
    call,
    flag_mask,
    leading_zeros,
    memory_at,
    prefetch,
    stack,
    trailing_zeros,
)
from fastrand._kernels.hash.keys import SEED, TILE, Fields, Source, load, mix

SHORT = 1 << 16  # Up to here, one table on one thread is quicker than any plan.
SIZE_WORDS = 8  # Each table's size has a cache line to itself.


class Tables(NamedTuple):
    """Tables of one shape, one a row, for as many threads. Id 0 means an empty slot."""

    slots: Array  # (rows, a power of two) uint32 ids.
    entries: Array  # (rows, 2 * ids) uint64: see `key_at` and `count_at`.
    first: Array  # (rows, ids) int64: where each key was first seen.
    sizes: Array  # (rows, SIZE_WORDS) int64: the ids in use, in column 0.
    direct: bool  # Whether a key's slot is its distance from `origin`, rather than its hash.
    origin: int  # For a hash, the seed.
    identify: int  # The address of `_identify`, which is too large to compile into each caller.


class Groups(NamedTuple):
    """Equal values, grouped."""

    first: Array  # The earliest position in each group.
    inverse: Array  # The group of each position; empty if it was not asked for.
    counts: Array


@inline
def key_at(found: int) -> int:
    return u64(found) * u64(2)


@inline
def count_at(found: int) -> int:
    return u64(found) * u64(2) + u64(1)


@inline
def address(array: Array, byte: int) -> int:
    """The address of a byte of an array, or past its end."""
    return address_of(array) + i64(byte)


@inline
def _gather(table: Array, stride: int, places: Array, length: int, out: Array, stream: int) -> None:
    """Read `table[stride * places[i]]`, eight at a time, and meanwhile fetch as many words from `stream`."""
    for group in range(u64(length + 7) >> u64(3)):
        prefetch(memory_at(stream, 0, np.uint8), i64(group) * CACHE_LINE)
        for lane in range(8):
            i = group * u64(8) + u64(lane)
            out[i] = table[u64(stride) * u64(places[i])]


def _identify(tables: Tables, row: int, keys: Array, position: int, ids: Array, streams: tuple[int, int]) -> int:
    slots, entries, first, size = tables.slots[row], tables.entries[row], tables.first[row], tables.sizes[row, 0]
    homes, occupants, missed = stack(TILE, np.uint32), stack(TILE, np.uint64), stack(TILE, np.uint8)
    length, last_slot = keys.size, u64(slots.size - 1)
    if size + length >= first.size:
        return 0
    last_word = u64(length - 1) & ~u64(63)
    for i in range(64):  # The passes below run on to the end of a group of 8, or a word of 64.
        homes[last_word + u64(i)] = missed[last_word + u64(i)] = 0

    if tables.direct:
        spread = u64(0)
        for i in range(length):
            distance = keys[i] - u64(tables.origin)
            spread |= distance
            homes[i] = distance
        if spread > last_slot:
            return 0
        _gather(slots, 1, homes, length, ids, streams[0])
        for i in range(length):
            missed[i] = ids[i] == 0
    else:
        shift = u64(leading_zeros(last_slot))
        for i in range(length):
            homes[i] = mix(keys[i], tables.origin) >> shift
        _gather(slots, 1, homes, length, ids, streams[0])
        _gather(entries, 2, ids, length, occupants, streams[1])
        for i in range(length):
            missed[i] = (occupants[i] != keys[i]) | (ids[i] == 0)

    for base in range(0, length, 64):
        pending = flag_mask(missed, base)
        while pending:  # New keys, and the few that live beyond their home slot.
            lane = u64(base + trailing_zeros(pending))
            pending &= pending - u64(1)
            key, slot = keys[lane], u64(homes[lane])
            found = slots[slot]
            while found and entries[key_at(found)] != key:
                slot = (slot + u64(1)) & last_slot
                found = slots[slot]
            if not found:
                size += 1
                found = slots[slot] = u32(size)
                entries[key_at(found)], entries[count_at(found)], first[found] = key, 0, position + i64(lane)
            ids[lane] = found
    if size != tables.sizes[row, 0]:
        tables.sizes[row, 0] = size
    return 1


@inline
def identify(tables: Tables, row: int, keys: Array, position: int, ids: Array, streams: tuple[int, int]) -> bool:
    """Write the ids of a tile of keys, which begins at `position`, and add its new keys with count 0.

    Returns False, having changed nothing, if they might not fit. Keys already there cause no write.
    `ids` is TILE long. `streams` are the addresses of what the caller will read and write next:
    main memory then works during the look-ups, rather than between them.
    """
    return call(tables.identify, (tables, i64(row), keys, i64(position), ids, streams)) != 0


def _tables(rows: int, slots: int, ids: int, direct: bool, origin: int, code: int) -> Tables:
    entries, first = np.empty((rows, 2 * ids), np.uint64), np.empty((rows, ids), np.int64)
    sizes = np.zeros((rows, SIZE_WORDS), np.int64)
    return Tables(np.zeros((rows, slots), np.uint32), entries, first, sizes, direct, origin, code)


_compiled_identify = by_address(_identify)


@functools.cache
def _identify_address() -> int:
    word, tables = numba.int64, numba.typeof(_tables(1, 1, 1, False, 0, 0))
    return _compiled_identify.address(tables, word, numba.uint64[::1], word, numba.uint32[::1], types.UniTuple(word, 2))


def new_tables(rows: int, slots: int, capacity: int, lowest_key: int | None = None) -> Tables:
    """Empty tables for `capacity` keys each. Given `lowest_key`, they are direct."""
    origin = SEED if lowest_key is None else (lowest_key + 2**63) % 2**64 - 2**63
    ids = capacity + TILE + 1  # Room is checked once a tile.
    return _tables(rows, slots, ids, lowest_key is not None, origin, _identify_address())


@inline
def tally(tables: Tables, row: int, ids: Array) -> None:
    """Count one for each id."""
    entries = tables.entries[row]
    for i in range(ids.size):
        entries[count_at(ids[i])] += u64(1)


@helper
def scan(tables: Tables, row: int, source: Source, start: int, stop: int, inverse: Array) -> int:
    """Count a span of the source, and write its ids less one to `inverse` unless that is empty.

    Returns where it stopped, which is short of `stop` if the table must be replaced.
    """
    keys, ids = stack(TILE, np.uint64), stack(TILE, np.uint32)
    for position in range(start, stop, TILE):
        length = min(TILE, stop - position)
        part = inverse[position : position + length]
        load(source, position, keys[:length])
        streams = address(source.data, (position + TILE) * source.width), address(part, 0)
        if not identify(tables, row, keys[:length], position, ids, streams):
            return position
        tally(tables, row, ids[:length])
        for i in range(part.size):
            part[i] = ids[i] - 1
    return stop


@serial
def _group_short(fields: Fields, seed: int, code: int, inverse: Array) -> tuple[Array, Array]:
    source = Source(*fields)
    n = source.length
    slots = np.empty((1, 1 << (66 - leading_zeros(u64(n | 1)))), np.uint32)  # At most a quarter full.
    for slot in range(slots.size):
        slots[0, slot] = 0
    entries, first, sizes = (
        np.empty((1, 2 * n + 2), np.uint64),
        np.empty((1, n + 1), np.int64),
        np.empty((1, 1), np.int64),
    )
    sizes[0, 0] = 0
    scan(Tables(slots, entries, first, sizes, seed < 0, seed, code), i64(0), source, i64(0), n, inverse)
    firsts, counts = np.empty(sizes[0, 0], np.int64), np.empty(sizes[0, 0], inverse.dtype)
    for group in range(firsts.size):
        firsts[group], counts[group] = first[0, u64(group + 1)], entries[0, count_at(group + 1)]
    return firsts, counts


def group_short(source: Source, inverse: Array) -> Groups:
    """Group a source in first-seen order, in one call and one table that cannot fill.

    Fills `inverse` unless it is empty; counts take its dtype.
    """
    first, counts = _group_short(source[:], SEED, _identify_address(), inverse)
    return Groups(first, inverse, counts)
