"""Counting the keys of a full table as they pass, and spilling the rest.

The keys are copied to a sieve, where each has one slot, beside its counts, and a key that loses its
slot to an earlier one is simply spilled. That is one cache line a value and no probing: on skewed
keys it takes little more than half the time of looking them up in the table.
"""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.intrinsics import address_of, leading_zeros, memory_at, prefetch, reinterpret, stack
from fastrand._kernels.hash.keys import TILE, Source, load, mix
from fastrand._kernels.hash.masks import equal_mask, list_lanes
from fastrand._kernels.hash.table import add_count, key_of, size_of

KEY, POSITION = 0, 1  # Spills are two rows.
# A sieve has for each slot a key and two uint32 counts, so that an increment waits on fewer before it.
# After all those comes each slot's id in the table, as a uint32.
SLOTS = 1 << 15  # They stay in L2.


def new_sieves(rows: int) -> Array:
    """Uninitialised sieves, one a row."""
    return scratch.empty((rows, 2 * SLOTS + SLOTS // 2), np.uint64)


@inline
def _pass(sieve: Array, counts: Array, keys: Array, homes: Array, hits: Array, i: int) -> None:
    home = u64(homes[i])
    hits[i] = hit = sieve[u64(2) * home] == keys[i]
    counts[u64(4) * home + u64(2) + (i & u64(1))] += hit


@helper
def sift(
    table: Array,
    sieve: Array,
    seed: int,
    source: Source,
    span: tuple[int, int],
    spills: Array,
    spilled: int,
    inverse: Array,
) -> tuple[int, int]:
    """Go through a span of under 2^32 values while `spills` has room. Returns how far, and how many it then holds.

    Writes ids less one to `inverse` unless that is empty. Those of the spills follow the table's own.
    """
    size = size_of(table)
    counts, ids, shift = (
        reinterpret(sieve, np.uint32),
        reinterpret(sieve[2 * SLOTS :], np.uint32),
        leading_zeros(u64(SLOTS - 1)),
    )
    for slot in range(SLOTS):  # Away from its own slot, a key matches nothing.
        sieve[2 * slot], sieve[2 * slot + 1], ids[slot] = key_of(table, 1), 0, 1
    for found in range(min(size, 2 * SLOTS), 0, -1):
        home = mix(key_of(table, found), seed) >> u64(shift)
        sieve[u64(2) * home], ids[home] = key_of(table, found), found

    keys, homes, hits, lanes = (
        stack(TILE, np.uint64),
        stack(TILE, np.uint32),
        stack(TILE, np.uint8),
        stack(TILE, np.uint16),
    )
    position, stop = span
    while position < stop and spilled + TILE <= spills.shape[1]:
        length, count = min(TILE, stop - position), i64(0)
        load(source, position, keys[:length])
        coming = memory_at(address_of(source.data) + (position + TILE) * source.width, 0, np.uint64)
        for i in range(length):
            homes[i] = mix(keys[i], seed) >> u64(shift)
        for group in range(u64(length) >> u64(3)):
            prefetch(coming, i64(group) * 8)
            for lane in range(8):
                _pass(sieve, counts, keys, homes, hits, group * u64(8) + u64(lane))
        for i in range(length & ~7, length):
            _pass(sieve, counts, keys, homes, hits, u64(i))
        for base in range(0, length, 64):
            count = list_lanes(equal_mask(hits, 0, base), base, length, lanes, count)
        their_keys, their_positions, part = (
            spills[KEY, spilled:],
            spills[POSITION, spilled:],
            inverse[position : position + length],
        )
        for j in range(count):
            their_keys[j], their_positions[j] = keys[lanes[j]], position + i64(lanes[j])
        for i in range(part.size):
            part[i] = ids[homes[i]] - 1
        for j in range(count if part.size else 0):
            part[lanes[j]] = size + spilled + j
        position, spilled = position + length, spilled + count
    for slot in range(SLOTS):
        add_count(table, ids[slot], i64(counts[4 * slot + 2]) + i64(counts[4 * slot + 3]))
    return position, spilled
