"""Grouping keys that repeat: each thread counts a chunk in a table of its own.

With a long tail of rare keys, a table takes only the first that it meets, among which are the
common ones. From there on those are counted in a sieve, and other keys are spilled to a list.
Chunk after chunk, the tables' keys and the spills are a much shorter sequence with the same
first-seen order, and grouping that finishes the job.
"""

from typing import NamedTuple

import numpy as np

from fastrand._core import launch, scratch
from fastrand._core.compile import Array, u64
from fastrand._core.tasks import step
from fastrand._kernels.common import take
from fastrand._kernels.hash.groups import Groups, groups_in, scan
from fastrand._kernels.hash.keys import SEED, TILE, Source
from fastrand._kernels.hash.table import Tables, first_of, key_of, size_of, slots_for
from fastrand._kernels.unique.estimate import Estimate
from fastrand._kernels.unique.sieve import KEY, POSITION, SLOTS, new_sieves, sift

MAX_KEYS = 600_000  # A larger table misses the last cache so often that partitioning is quicker.
HOT_KEYS = SLOTS // 2  # What a table keeps of a long tail.
MIN_REPEATS = 8  # Values in a chunk for each distinct key. Below this, several tables would outweigh the input.
MOST_SPILLED = 0.55  # Past this share of a chunk, it is quicker to partition everything.
STRETCH = 1 << 24  # What a thread scans between looks at Ctrl-C.
SCAN_NS, COPY_NS = 1.2, 1.5
CURSOR, GOAL, SPILLED, IS_FULL, PROGRESS_WORDS = 0, 1, 2, 3, 8  # Each chunk's progress has a cache line.


@step
def _scan(row: int, tables: Array, source: Source, progress: Array, inverse: Array, counting: bool) -> None:
    mine = progress[row]
    if not mine[IS_FULL]:
        mine[CURSOR] = scan(tables[row], source, mine[CURSOR], mine[GOAL], inverse, counting)
        mine[IS_FULL] = mine[CURSOR] < mine[GOAL]


@step
def _sift(
    row: int, tables: Array, source: Source, seed: int, progress: Array, room: tuple[Array, Array], inverse: Array
) -> None:
    mine, (sieves, spills) = progress[row], room
    if mine[CURSOR] < mine[GOAL]:  # The table is full. Since it has room for a tile, it is not empty.
        span = mine[CURSOR], mine[GOAL]
        mine[CURSOR], mine[SPILLED] = sift(
            tables[row], sieves[row], seed, source, span, spills[row], mine[SPILLED], inverse
        )


@step
def _list(row: int, tables: Array, spills: Array, edges: Array, keys: Array, positions: Array) -> None:
    table, start, size = tables[row], edges[row], size_of(tables[row])
    for i in range(size):
        keys[u64(start + i)] = key_of(table, i + 1)
    for i in range(size if positions.size else 0):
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


def plan_for(n: int, guess: Estimate) -> Plan | None:
    """How to count `n` values in chunks, or None if too few repeat."""
    threads = launch.threads_for(n * SCAN_NS / 4)  # Each table must also pay for its merge.
    has_long_tail = guess.likely > 3 * max(HOT_KEYS, guess.distinct) and guess.common > 1 - MOST_SPILLED
    if has_long_tail and n >= MIN_REPEATS * HOT_KEYS * threads:
        return Plan(threads, HOT_KEYS, HOT_KEYS - 1, min(1.2 * (1 - guess.common) + 0.01, MOST_SPILLED))
    rows = max(min(threads, n // (MIN_REPEATS * guess.likely)), 1)
    # Buckets are up to three times the work of a hashed table, and six of a direct one, but use every thread.
    is_dense = guess.highest - guess.lowest < min(2 * guess.likely, 2 * MAX_KEYS)
    most = MAX_KEYS * rows // threads if n <= MAX_KEYS or n >= MIN_REPEATS * guess.likely else MAX_KEYS // 4
    if 6 * rows < threads if is_dense else guess.likely > most or 3 * rows < threads:
        return None
    keys = max(guess.distinct, 2 * guess.likely // 3)  # A long tail is seldom looked up, so may be packed closer.
    return Plan(rows, keys, min(max(2 * guess.likely, slots_for(keys, n // rows) // 4) + TILE, n), 0)


class Chunks:
    """A source being counted in chunks. `inverse`, unless it is empty, gets each value's id within its chunk."""

    def __init__(self, source: Source, guess: Estimate, plan: Plan, inverse: Array, in_full: bool = True) -> None:
        self.source, self.inverse, self.in_full, rows = source, inverse, in_full, plan.rows
        self.edges, share = np.arange(rows + 1) * source.length // rows, source.length // rows
        slots, span = slots_for(plan.keys, 0 if plan.spilled else share), guess.highest - guess.lowest
        direct_slots = 1 << (span + span // 32 + 64).bit_length()  # With room for what the sample missed.
        self._capacity = min(plan.capacity, max(slots // 2, guess.likely * (not plan.spilled)))
        if direct_slots <= 2 * slots and not plan.spilled:
            lowest = guess.lowest - (direct_slots - span) // 2
            self.tables = Tables(rows, min(direct_slots, share + 1) + TILE, direct_slots, lowest)
        else:
            self.tables = Tables(rows, self._capacity, slots)
        self.progress = np.zeros((rows, PROGRESS_WORDS), np.int64)
        self.sieves, self.spills = np.empty((rows, 0), np.uint64), np.empty((rows, 2, 0), np.int64)
        opening = 16 * guess.likely
        if rows > 1 and inverse.size and 16 * opening < share:
            # Tables that all begin with the same opening agree on its keys, and so may need no renumbering.
            self.progress[:, GOAL] = opening
            self._scan(opening, inverse[:0], counting=False)
        self.progress[:, CURSOR] = self.edges[:-1]
        if plan.spilled:
            self._make_room(int(plan.spilled * share) + TILE)

    def _scan(self, length: int, inverse: Array, counting: bool) -> None:
        rows, tables = len(self.progress), self.tables.memory
        _scan(rows, length * SCAN_NS, tables, self.source, self.progress, inverse, counting)
        if self.spills.size:
            _sift(rows, length * SCAN_NS, tables, self.source, SEED, self.progress, (self.sieves, self.spills), inverse)

    def _make_room(self, spills: int) -> None:
        rows, _, used = self.spills.shape
        larger = scratch.empty((rows, 2, spills), np.int64)
        larger[:, :, :used], self.spills = self.spills, larger
        if not used:
            self.sieves = new_sieves(rows)

    def _grow(self, stalled: Array) -> bool:
        """Replace tables that a better guess would have made otherwise, unless they would grow too large."""
        if self.tables.direct:  # It met a key out of its range.
            capacity = max(self._capacity, *(2 * self.tables.size(row) for row in range(stalled.size)))
        else:
            read = (self.progress[:, CURSOR] - self.edges[:-1] + TILE) / (self.edges[1] + TILE)
            capacity = 2 * int(self.tables.capacity / read[stalled].min() ** 0.7)  # About how vocabularies grow.
            if self.spills.size or capacity > 2 * min(MAX_KEYS, max(self.edges[1] // 4, 8 * HOT_KEYS)):
                return False
        self.tables, self.progress[:, IS_FULL] = self.tables.grown(capacity), False
        return True

    def count(self) -> bool:
        """Scan every chunk, unless too much is spilled."""
        cursors, goals, stops = self.progress[:, CURSOR], self.progress[:, GOAL], self.edges[1:]
        most = min(int(MOST_SPILLED * self.edges[1]), 2**30) + TILE
        while longest := min(int((stops - cursors).max()), STRETCH):
            np.minimum(cursors + STRETCH, stops, out=goals)
            self._scan(longest, self.inverse, self.in_full)
            if (stalled := cursors < goals).any() and not self._grow(stalled):
                if (room := self.spills.shape[2]) >= most:
                    return False
                self._make_room(min(max(3 * room, most // 16, TILE), most))
        return True

    def survivors(self, with_positions: bool) -> tuple[Array, Array, Array]:
        """Each table's keys and then its spills: where each chunk's begin, the keys, and their positions if asked."""
        rows = len(self.progress)
        starts = np.cumsum([0] + [self.tables.size(row) + self.progress[row, SPILLED] for row in range(rows)])
        keys, positions = scratch.empty(starts[-1], np.int64), scratch.empty(starts[-1] * with_positions, np.int64)
        _list(rows, keys.size / rows * COPY_NS, self.tables.memory, self.spills, starts, keys, positions)
        del self.spills
        return starts, keys, positions

    def at_once(self) -> Groups | None:
        """The groups, if one table holds them all."""
        is_whole = len(self.progress) == 1 and not self.progress[0, SPILLED]
        return groups_in(self.tables, self.inverse, self.in_full) if is_whole else None

    def merged(self, starts: Array, positions: Array, groups: Groups) -> Groups:
        """The groups of the source, from those of the survivors."""
        counts = groups.counts.astype(self.inverse.dtype, copy=False)
        for row in range(len(self.progress)):
            ids, size = groups.inverse[starts[row] : starts[row + 1]], self.tables.size(row)
            np.add.at(counts, ids[:size], (self.tables.counts(row) - 1).astype(counts.dtype, copy=False))
            if self.inverse.size and (ids.size > size or not np.array_equal(ids, np.arange(size, dtype=ids.dtype))):
                take.look_up(ids, self.inverse[self.edges[row] : self.edges[row + 1]])
        return Groups(take.take(positions, groups.first), self.inverse, counts)
