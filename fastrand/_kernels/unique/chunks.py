"""Grouping few distinct keys: each thread counts a chunk in a table of its own.

The tables are merged in chunk order, pair by pair, which keeps first-seen order. A chunk whose
ids differ from the merged table's then has its part of the inverse renumbered.
"""

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array, helper, i64, u64
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tasks import step
from fastrand._kernels.common.take import look_up
from fastrand._kernels.hash.keys import TILE, Source
from fastrand._kernels.hash.table import SHORT, Groups, Tables, address, count_at, identify, key_at, new_tables, scan
from fastrand._kernels.unique.estimate import Estimate

MAX_KEYS = 600_000  # A larger table misses the last cache so often that partitioning is quicker.
MIN_REPEATS = 8  # Values in a chunk for each distinct key. Below this, the tables would outweigh the input.
SPARSE_SLOTS = 1 << 20  # Beyond four megabytes, a table is only kept under a quarter full.
STRETCH = 1 << 24  # What a thread scans between looks at Ctrl-C.
SCAN_NS, MERGE_NS = 1.2, 4.0


@step
def _scan(row: int, tables: Tables, source: Source, cursors: Array, stops: Array, inverse: Array) -> None:
    cursors[row] = scan(tables, row, source, cursors[row], stops[row], inverse)


@helper
def _absorb(target: Tables, into: int, tables: Tables, row: int, size: int, renumbered: Array) -> bool:
    """Move the counts of a table's first `size` keys to another. If that fills, grow it and repeat.

    Given `renumbered`, only write there each key's id in the target, less one.
    """
    keys, ids, entries = stack(TILE, np.uint64), stack(TILE, np.uint32), tables.entries[row]
    for start in range(1, size + 1, TILE):
        length, known = min(TILE, size + 1 - start), target.sizes[into, 0]
        for i in range(length):
            keys[i] = entries[key_at(start + i)]
        streams = address(entries, 16 * (start + TILE)), address(entries, 16 * (start + TILE) + 8 * TILE)
        if not identify(target, into, keys[:length], start, ids, streams):
            return False
        for new in range(known + 1, target.sizes[into, 0] + 1):
            target.first[into, new] = tables.first[row, target.first[into, new]]
        for i in range(length):
            if renumbered.size:
                renumbered[u64(start + i - 1)] = ids[i] - 1
            else:
                target.entries[into, count_at(ids[i])] += entries[count_at(start + i)]
                entries[count_at(start + i)] = 0
    return True


@step
def _absorb_rows(pair: int, target: Tables, tables: Tables, pairs: Array, renumbered: Array, fitted: Array) -> None:
    into, row, size = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
    fitted[pair] = _absorb(target, i64(into), tables, row, size, renumbered[pair])


def _absorb_all(target: Tables, tables: Tables, pairs: list[tuple[int, int]], renumbered: Array | None = None) -> bool:
    """For each (into, row), run `_absorb`. Whether all fitted."""
    work = np.array([(into, row, tables.sizes[row, 0]) for into, row in pairs])
    fitted = np.empty(len(pairs), np.bool_)
    renumbered = np.empty((len(pairs), 0), np.uint32) if renumbered is None else renumbered
    _absorb_rows(len(pairs), int(work[0, 2]) * MERGE_NS, target, tables, work, renumbered, fitted)
    return bool(fitted.all())


def _slots_for(distinct: int, values: int) -> int:
    # A key away from its home slot costs a mispredicted branch, so tables are as sparse as cache allows.
    return 1 << max(min(32 * distinct + 1024, values // 4, SPARSE_SLOTS - 1), 4 * distinct + TILE).bit_length()


def _first_tables(rows: int, values: int, guess: Estimate) -> Tables:
    distinct = max(guess.distinct, 2 * guess.likely // 3)  # A long tail is seldom looked up, so may be packed closer.
    slots = _slots_for(distinct, values)
    capacity = max(2 * distinct, slots // 4)
    span = guess.highest - guess.lowest
    direct_slots = 1 << (span + span // 16 + 64).bit_length()  # With room for what the sample missed.
    if direct_slots > 2 * slots:
        return new_tables(rows, slots, capacity)
    return new_tables(rows, direct_slots, capacity, guess.lowest - (direct_slots - span) // 2)


def _largest(tables: Tables) -> int:
    return int(tables.sizes[:, 0].max())


def _counts(tables: Tables) -> Array:
    return tables.entries[:, 3 : 2 * _largest(tables) + 2 : 2]


def _rebuilt(tables: Tables, distinct: int, direct: bool) -> Tables:
    """Move the contents, ids kept, to tables made for `distinct` keys."""
    rows, slots = tables.slots.shape
    if direct:
        larger = new_tables(rows, slots, 2 * distinct, tables.origin)
    else:
        larger = new_tables(rows, max(_slots_for(distinct, 0), min(slots, SPARSE_SLOTS)), 2 * distinct)
    _absorb_all(larger, tables, [(row, row) for row in range(rows)])
    return larger


def _grown(tables: Tables, expected: int = 0) -> Tables:
    return _rebuilt(tables, max(expected, _largest(tables)) + TILE, tables.direct)


def _most_keys(values: int, rows: int) -> int:
    return min(MAX_KEYS, max(2 * values // (MIN_REPEATS * rows), 2 * SHORT))


def _count(tables: Tables, source: Source, starts: Array, stops: Array, inverse: Array) -> Tables | None:
    """Scan a span for each table, replacing the tables as they fill. None if they would grow too large."""
    cursors, rows = starts.copy(), starts.size
    while longest := min(int((stops - cursors).max()), STRETCH):
        goals = np.minimum(cursors + STRETCH, stops)
        _scan(rows, longest * SCAN_NS, tables, source, cursors, goals, inverse)
        if not (stalled := cursors < goals).any():
            continue
        capacity = tables.first.shape[1] - TILE - 1
        if _largest(tables) <= capacity:  # There is room, so a direct table has met a key outside its range.
            tables = _rebuilt(tables, max(capacity // 2, _largest(tables)), direct=False)
            continue
        # Vocabularies and ids grow about as the 0.7th power of what has been read.
        progress = (cursors - starts + TILE) / (stops - starts + TILE)
        expected = int((tables.sizes[:, 0] / progress**0.7)[stalled].max())
        if expected > _most_keys(source.length, rows):
            return None
        tables = _grown(tables, expected)
    return tables


def _merged(tables: Tables) -> Tables:
    """Gather every key and count in row 0. Every other row keeps the ids it had."""
    rows, gap = tables.slots.shape[0], 1
    while gap < rows:
        while not _absorb_all(tables, tables, [(row - gap, row) for row in range(gap, rows, 2 * gap)]):
            tables = _grown(tables)
        gap *= 2
    return tables


def _renumber(tables: Tables, edges: Array, inverse: Array) -> None:
    rows = range(1, edges.size - 1)
    renumbered = np.empty((len(rows), _largest(tables)), np.uint32)
    while not _absorb_all(tables, tables, [(0, row) for row in rows], renumbered):
        tables = _grown(tables)
    for row, ids in zip(rows, renumbered, strict=True):
        size = tables.sizes[row, 0]
        if not np.array_equal(ids[:size], np.arange(size, dtype=np.uint32)):
            look_up(ids, inverse[edges[row] : edges[row + 1]])


def group_in_chunks(source: Source, guess: Estimate, inverse: Array) -> Groups | None:
    """Group a source in first-seen order, or return None if it has too many distinct keys for this way.

    Fills `inverse` unless it is empty; counts take its dtype.
    """
    n = source.length
    threads = launch.threads_for(n * SCAN_NS / 4)  # Each table must also pay for its merge.
    one_will_do = guess.distinct <= 2 * SHORT and guess.likely <= _most_keys(n, 1)
    rows = min(threads, max(n // (MIN_REPEATS * guess.likely), int(one_will_do)))
    if guess.likely > MAX_KEYS or 3 * rows < threads:  # Buckets are three times the work, but use every thread.
        return None
    edges = np.arange(rows + 1) * n // rows
    tables: Tables | None = _first_tables(rows, n // rows, guess)
    opening = 16 * guess.distinct
    if tables and rows > 1 and inverse.size and 16 * opening < n // rows:
        # Tables that all begin with the same opening agree on its keys, and so may need no renumbering.
        tables = _count(tables, source, edges[1:] * 0, np.full(rows, opening), inverse[:0])
        if tables:
            _counts(tables)[:] = 0
    if not (tables and (tables := _count(tables, source, edges[:-1], edges[1:], inverse))):
        return None
    tables = _merged(tables)
    first, counts = tables.first[0, 1 : _largest(tables) + 1].copy(), _counts(tables)[0].astype(inverse.dtype)
    if rows > 1 and inverse.size:
        _renumber(tables, edges, inverse)
    return Groups(first, inverse, counts)
