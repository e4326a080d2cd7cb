"""The hash table that numbers keys from 1 in the order it first sees them.

A slot holds only an id, so that a sparse table is still small; the keys lie densely beside their
counts. A tile is looked up in passes without branches, which lets its cache misses overlap.
"""

from typing import NamedTuple

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, serial, u32, u64
from fastrand._core.intrinsics import flag_mask, leading_zeros, stack, trailing_zeros
from fastrand._kernels.unique.keys import SEED, TILE, Source, load, mix

KEY, COUNT = 0, 1
SIZE_WORDS = 8  # Each table's size has a cache line to itself.


class Tables(NamedTuple):
    """Tables of one shape, one a row, for as many threads. Id 0 means an empty slot."""

    slots: Array  # (rows, a power of two) uint32 ids.
    entries: Array  # (rows, ids, 2) uint64: KEY and COUNT.
    first: Array  # (rows, ids) int64: where each key was first seen.
    sizes: Array  # (rows, SIZE_WORDS) int64: the ids in use, in column 0.
    direct: bool  # Whether a key's slot is its distance from `origin`, rather than its hash.
    origin: int  # For a hash, the seed.


class Groups(NamedTuple):
    """Equal values, grouped."""

    first: Array  # The earliest position in each group.
    inverse: Array  # The group of each position; empty if it was not asked for.
    counts: Array


def new_tables(rows: int, slots: int, capacity: int, lowest_key: int | None = None) -> Tables:
    """Empty tables for `capacity` keys each. Given `lowest_key`, they are direct."""
    ids = capacity + TILE + 1  # Room is checked once a tile.
    return Tables(
        np.zeros((rows, slots), np.uint32),
        np.empty((rows, ids, 2), np.uint64),
        np.empty((rows, ids), np.int64),
        np.zeros((rows, SIZE_WORDS), np.int64),
        lowest_key is not None,
        SEED if lowest_key is None else (lowest_key + 2**63) % 2**64 - 2**63,
    )


@helper
def identify(tables: Tables, row: int, keys: Array, position: int, ids: Array) -> bool:
    """Write the ids of a tile of keys, which begins at `position`, and add its new keys with count 0.

    Returns False, having changed nothing, if they might not fit. Keys already there cause no write.
    """
    slots, entries, first, size = tables.slots[row], tables.entries[row], tables.first[row], tables.sizes[row, 0]
    homes, missed = stack(TILE, np.uint32), stack(TILE, np.uint8)
    last_slot = u64(slots.size - 1)
    if tables.direct:
        spread = u64(0)
        for i in range(keys.size):
            distance = keys[i] - u64(tables.origin)
            spread |= distance
            homes[i] = distance
        if spread > last_slot:
            return False
        for i in range(keys.size):
            ids[i] = slots[homes[i]]
        for i in range(keys.size):
            missed[i] = ids[i] == 0
    else:
        shift = u64(leading_zeros(last_slot))
        for i in range(keys.size):
            homes[i] = mix(keys[i], tables.origin) >> shift
        for i in range(keys.size):
            ids[i] = slots[homes[i]]
        for i in range(keys.size):
            missed[i] = (entries[ids[i], KEY] != keys[i]) | (ids[i] == 0)
    if size + keys.size >= first.size:
        return False

    for i in range(keys.size, TILE):
        missed[i] = 0
    for base in range(0, keys.size, 64):
        pending = flag_mask(missed, base)
        while pending:  # New keys, and the few that live beyond their home slot.
            i = u64(base + trailing_zeros(pending))
            pending &= pending - u64(1)
            key, slot = keys[i], u64(homes[i])
            found = slots[slot]
            while found and entries[found, KEY] != key:
                slot = (slot + u64(1)) & last_slot
                found = slots[slot]
            if not found:
                size += 1
                found = slots[slot] = u32(size)
                entries[found, KEY], entries[found, COUNT], first[found] = key, 0, position + i64(i)
            ids[i] = found
    if size != tables.sizes[row, 0]:
        tables.sizes[row, 0] = size
    return True


@inline
def tally(tables: Tables, row: int, ids: Array) -> None:
    """Count one for each id."""
    entries = tables.entries[row]
    for i in range(ids.size):
        entries[ids[i], COUNT] += u64(1)


@helper
def scan(tables: Tables, row: int, source: Source, start: int, stop: int, inverse: Array) -> int:
    """Count a span of the source, and write its ids less one to `inverse` unless that is empty.

    Returns where it stopped, which is short of `stop` if the table must be replaced.
    """
    keys, ids = stack(TILE, np.uint64), stack(TILE, np.uint32)
    for position in range(start, stop, TILE):
        length = min(TILE, stop - position)
        load(source, position, keys[:length])
        if not identify(tables, row, keys[:length], position, ids):
            return position
        tally(tables, row, ids[:length])
        if inverse.size:
            part = inverse[position:]
            for i in range(length):
                part[i] = ids[i] - 1
    return stop


@serial
def group_at_once(source: Source, seed: int, inverse: Array) -> tuple[Array, Array]:
    """`first` and `counts` of a short source, from one table that cannot fill."""
    n = source.length
    slots = np.zeros((1, 1 << (66 - leading_zeros(u64(n | 1)))), np.uint32)  # At most a quarter full.
    entries, first = np.empty((1, n + 1, 2), np.uint64), np.empty((1, n + 1), np.int64)
    tables = Tables(slots, entries, first, np.zeros((1, SIZE_WORDS), np.int64), seed < 0, seed)
    scan(tables, i64(0), source, i64(0), n, inverse)
    size = tables.sizes[0, 0]
    firsts, counts = np.empty(size, np.int64), np.empty(size, np.int64)
    for group in range(size):
        firsts[group], counts[group] = first[0, group + 1], entries[0, group + 1, COUNT]
    return firsts, counts
