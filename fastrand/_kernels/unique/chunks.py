"""Grouping keys that repeat: each thread counts a chunk in a table of its own.

A table takes new keys until it is full, and by then it holds the common ones. From there on, a key
that it lacks is spilled to a list. Chunk after chunk, the tables' keys and the spills are a much
shorter sequence with the same first-seen order, and grouping that finishes the job.
"""

from typing import NamedTuple

import numpy as np

from fastrand._core import launch, scratch
from fastrand._core.compile import Array, helper, i64, u64
from fastrand._core.llvm.intrinsics import address_of, stack
from fastrand._core.tasks import step
from fastrand._kernels.common import take
from fastrand._kernels.hash.groups import Groups, groups_in, scan
from fastrand._kernels.hash.keys import SEED, TILE, Source, load
from fastrand._kernels.hash.table import FIND_ONLY, Tables, first_of, key_of, look_up, size_of, slots_for, tally
from fastrand._kernels.unique.estimate import Estimate

MAX_KEYS = 600_000  # A larger table misses the last cache so often that partitioning is quicker.
HOT_KEYS = 1 << 15  # What a table keeps of a long tail: with their slots, they stay in L2.
MIN_REPEATS = 8  # Values in a chunk for each distinct key. Below this, several tables would outweigh the input.
MOST_SPILLED = 0.55  # Past this share of a chunk, it is quicker to partition everything.
STRETCH = 1 << 24  # What a thread scans between looks at Ctrl-C.
SCAN_NS, COPY_NS = 1.2, 1.5
CURSOR, GOAL, SPILLED, IS_FULL, PROGRESS_WORDS = 0, 1, 2, 3, 8  # Each chunk's progress has a cache line.
KEY, POSITION = 0, 1  # A chunk's spills are two rows.


@helper
def _sift(table: Array, source: Source, progress: Array, spills: Array, inverse: Array) -> None:
    """Count the keys that a full table has, and spill the others while there is room. Their ids follow its own."""
    keys, ids, absent = stack(TILE, np.uint64), stack(TILE, np.uint32), stack(TILE, np.uint16)
    position, spilled = progress[CURSOR], progress[SPILLED]
    while position < progress[GOAL] and spilled + TILE <= spills.shape[1]:
        length = min(TILE, progress[GOAL] - position)
        part = inverse[position : position + length]
        load(source, position, keys[:length])
        streams = address_of(source.data) + (position + TILE) * source.width, address_of(part)
        count = look_up(table, keys[:length], FIND_ONLY, ids, absent, streams)
        tally(table, ids[:length])
        their_keys, their_positions, next_id = spills[KEY, spilled:], spills[POSITION, spilled:], size_of(table) + 1
        for j in range(count):
            lane = absent[j]
            their_keys[j], their_positions[j], ids[lane] = keys[lane], position + i64(lane), next_id + spilled + j
        for i in range(part.size):
            part[i] = ids[i] - 1
        position, spilled = position + length, spilled + count
    progress[CURSOR], progress[SPILLED] = position, spilled


@step
def _scan(row: int, tables: Array, source: Source, seed: int, progress: Array, spills: Array, inverse: Array) -> None:
    mine = progress[row]
    if not mine[IS_FULL]:
        mine[CURSOR] = scan(tables[row], source, mine[CURSOR], mine[GOAL], inverse, seed, seed >= 0)
        mine[IS_FULL] = mine[CURSOR] < mine[GOAL]
    _sift(tables[row], source, mine, spills[row], inverse)


@step
def _list(row: int, tables: Array, spills: Array, edges: Array, keys: Array, positions: Array) -> None:
    table, start, size = tables[row], edges[row], size_of(tables[row])
    for i in range(size if keys.size else 0):
        keys[u64(start + i)] = key_of(table, i + 1)
    for i in range(size):
        positions[u64(start + i)] = first_of(table, i + 1)
    for out, field in ((keys, KEY), (positions, POSITION)):
        spilled, rest = spills[row, field], out[start + size : edges[row + 1]]
        for i in range(rest.size):
            rest[i] = spilled[i]


class Plan(NamedTuple):
    rows: int
    keys: int  # That a table should be sparse for.
    capacity: int
    spilled: float  # The share of the values for which to make room at first.


def plan_for(n: int, guess: Estimate, hot_keys: int = HOT_KEYS) -> Plan | None:
    """How to count `n` values in chunks, or None if too few repeat."""
    threads = launch.threads_for(n * SCAN_NS / 4)  # Each table must also pay for its merge.
    has_long_tail = guess.likely > 3 * max(hot_keys, guess.distinct) and guess.common > 1 - MOST_SPILLED
    if has_long_tail and n >= MIN_REPEATS * hot_keys * threads:
        return Plan(threads, hot_keys, hot_keys, min(1.2 * (1 - guess.common), MOST_SPILLED))
    rows = max(min(threads, n // (MIN_REPEATS * guess.likely)), 1)
    if min(guess.likely, n) > MAX_KEYS or 3 * rows < threads:  # Buckets are three times the work, on every thread.
        return None
    keys = max(guess.distinct, 2 * guess.likely // 3)  # A long tail is seldom looked up, so may be packed closer.
    return Plan(rows, keys, min(max(2 * guess.likely, slots_for(keys, n // rows) // 4) + TILE, n), 0)


class Chunks:
    """A source being counted in chunks. `inverse`, unless it is empty, gets each value's id within its chunk."""

    def __init__(self, source: Source, guess: Estimate, plan: Plan, inverse: Array) -> None:
        self.source, self.inverse, rows = source, inverse, plan.rows
        self.edges, share = np.arange(rows + 1) * source.length // rows, source.length // rows
        slots, span = slots_for(plan.keys, share), guess.highest - guess.lowest
        direct_slots = 1 << (span + span // 32 + 64).bit_length()  # With room for what the sample missed.
        if direct_slots <= 2 * slots:
            capacity = min(plan.capacity, direct_slots)
            self.tables = Tables(rows, capacity, direct_slots, guess.lowest - (direct_slots - span) // 2)
        else:
            self.tables = Tables(rows, min(plan.capacity, max(slots // 2, guess.likely * (not plan.spilled))), slots)
        self.progress = np.zeros((rows, PROGRESS_WORDS), np.int64)
        self.spills = scratch.empty((rows, 2, int(plan.spilled * share)), np.int64)
        opening = 16 * guess.likely
        if rows > 1 and inverse.size and 16 * opening < share:
            # Tables that all begin with the same opening agree on its keys, and so may need no renumbering.
            self.progress[:, GOAL] = opening
            _scan(rows, opening * SCAN_NS, *self._state(self.spills[:, :, :0].copy()), inverse[:0])
            for row in range(rows):
                self.tables.counts(row)[:] = 0
        self.progress[:, CURSOR] = self.edges[:-1]

    def _state(self, spills: Array) -> tuple[Array, Source, int, Array, Array]:
        return self.tables.memory, self.source, SEED, self.progress, spills

    def count(self) -> bool:
        """Scan every chunk, unless too much is spilled."""
        cursors, goals, stops = self.progress[:, CURSOR], self.progress[:, GOAL], self.edges[1:]
        most = min(int(MOST_SPILLED * self.edges[1]), 2**30) + TILE
        while longest := min(int((stops - cursors).max()), STRETCH):
            np.minimum(cursors + STRETCH, stops, out=goals)
            _scan(len(goals), longest * SCAN_NS, *self._state(self.spills), self.inverse)
            if (cursors < goals).any():
                room = self.spills.shape[2]
                if room >= most:
                    return False
                larger = scratch.empty((len(goals), 2, min(max(3 * room, most // 16, TILE), most)), np.int64)
                larger[:, :, :room], self.spills = self.spills, larger
        return True

    def survivors(self, with_keys: bool) -> tuple[Array, Array, Array]:
        """Each table's keys and then its spills: where each chunk's begin, the keys if asked, and their positions."""
        rows = len(self.progress)
        starts = np.cumsum([0] + [self.tables.size(row) + self.progress[row, SPILLED] for row in range(rows)])
        keys, positions = scratch.empty(starts[-1] * with_keys, np.int64), scratch.empty(starts[-1], np.int64)
        _list(rows, positions.size / rows * COPY_NS, self.tables.memory, self.spills, starts, keys, positions)
        del self.spills
        return starts, keys, positions

    def at_once(self) -> Groups | None:
        """The groups, if one table holds them all."""
        is_whole = len(self.progress) == 1 and not self.progress[0, SPILLED]
        return groups_in(self.tables, self.inverse) if is_whole else None

    def merged(self, starts: Array, positions: Array, groups: Groups) -> Groups:
        """The groups of the source, from those of the survivors."""
        counts = groups.counts.astype(self.inverse.dtype, copy=False)
        for row in range(len(self.progress)):
            ids, size = groups.inverse[starts[row] : starts[row + 1]], self.tables.size(row)
            np.add.at(counts, ids[:size], (self.tables.counts(row) - 1).astype(counts.dtype, copy=False))
            if self.inverse.size and (ids.size > size or not np.array_equal(ids, np.arange(size, dtype=ids.dtype))):
                take.look_up(ids, self.inverse[self.edges[row] : self.edges[row + 1]])
        return Groups(take.take(positions, groups.first), self.inverse, counts)
