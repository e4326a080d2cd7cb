"""Listing or sampling the rows of each group, given each row's group number.

Both give a row its place in a stable counting sort. Each thread counts the groups of one chunk,
which tells it where its own rows of each group begin.
"""

import numpy as np

from fastrand._core import launch, scratch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array, f64, i64, inline, serial, u64
from fastrand._core.llvm.generators import next_bits, open_lane
from fastrand._core.llvm.intrinsics import prefetch, stack, trailing_zeros
from fastrand._core.streams import unit
from fastrand._core.tasks import blocks, step
from fastrand._kernels.common.bounded import below
from fastrand._kernels.hash.keys import TILE

BLOCK = 1 << 14
LOOKAHEAD = 32
MIN_ROWS_PER_CURSOR = 4  # With fewer, the chunks' cursors would outweigh the rows.
STRETCH = 1 << 23  # What a thread walks between looks at Ctrl-C.
COUNT_NS, PLACE_NS, DRAW_NS = 1.0, 3.0, 3.0
TASKS = 256  # For drawing. Each has words of the bitmap to itself.


@step
def _count(chunk: int, starts: Array, stops: Array, groups: Array, cursors: Array) -> None:
    mine = cursors[chunk]
    for i in range(u64(starts[chunk]), u64(stops[chunk])):
        mine[u64(groups[i])] += 1


@serial
def _accumulate(cursors: Array, indptr: Array) -> None:
    total = indptr[0] = 0
    for group in range(indptr.size - 1):
        for chunk in range(len(cursors)):
            cursors[chunk, group], total = total, total + cursors[chunk, group]
        indptr[group + 1] = total


@inline
def _next_places(groups: Array, cursors: Array, places: Array) -> None:
    for i in range(groups.size):
        group = u64(groups[i])
        places[i] = place = cursors[group]
        cursors[group] = place + 1


@step
def _place(chunk: int, starts: Array, stops: Array, groups: Array, cursors: Array, order: Array) -> None:
    places = stack(TILE, np.int64)
    for start in range(starts[chunk], stops[chunk], TILE):
        length = min(TILE, stops[chunk] - start)
        _next_places(groups[start : start + length], cursors[chunk], places)
        for i in range(min(LOOKAHEAD, length)):
            prefetch(order, places[i])
        for i in range(length):
            prefetch(order, places[u64(min(i + LOOKAHEAD, length - 1))])
            order[u64(places[i])] = start + i


@inline
def _bit(words: Array, place: int) -> int:
    return (u64(words[u64(place) >> u64(6)]) >> (u64(place) & u64(63))) & u64(1)


@inline
def quota(lane: Array, size: int, k: int, fraction: float) -> int:
    """`k`, or if that is negative, `fraction` of `size` rounded at random so that its mean is exact."""
    if k >= 0:
        return k
    share = fraction * f64(size)
    return i64(share) + i64(unit(next_bits(lane)) < share - f64(i64(share)))


@step
def _choose(
    task: int, each: int, key: Array, indptr: Array, k: int, fraction: float, cursors: Array, bits: Array
) -> None:
    """Set the bits of each group's chosen places (Floyd's algorithm), which move up a word for each earlier task."""
    for group in range(task * each, min((task + 1) * each, indptr.size - 1)):
        lane, size, start = open_lane(key, group), indptr[group + 1] - indptr[group], indptr[group] + 64 * task
        count = min(quota(lane, size, k, fraction), size)
        for last in range(size - count, size):
            place = start + (last if count == size else i64(below(lane, last + 1)))
            place = start + last if _bit(bits, place) else place
            bits[u64(place) >> u64(6)] |= u64(1) << (u64(place) & u64(63))
        for chunk in range(len(cursors)):
            cursors[chunk, group] += 64 * task


@step
def _mark(chunk: int, starts: Array, stops: Array, groups: Array, cursors: Array, bits: Array, chosen: Array) -> None:
    places = stack(TILE, np.int64)
    for start in range(starts[chunk], stops[chunk], TILE):
        length = min(TILE, stops[chunk] - start)
        _next_places(groups[start : start + length], cursors[chunk], places)
        for base in range(0, length, 64):
            word = u64(0)
            for i in range(min(64, length - base)):
                word |= _bit(bits, places[u64(base + i)]) << u64(i)
            chosen[(start + base) >> 6] = word


@step
def _list(block: int, chosen: Array, ends: Array, rows: Array) -> None:
    at = u64(ends[block - 1] if block else 0)
    for word in range(block * BLOCK // 64, min((block + 1) * BLOCK // 64, chosen.size)):
        bits = chosen[word]
        while bits:
            rows[at], at, bits = 64 * word + trailing_zeros(bits), at + u64(1), bits & (bits - u64(1))


@step
def _quotas(block: int, key: Array, indptr: Array, k: int, fraction: float, quotas: Array) -> None:
    for group in range(block * BLOCK, min((block + 1) * BLOCK, quotas.size)):
        quotas[group] = quota(open_lane(key, group), indptr[group + 1] - indptr[group], k, fraction)


@step
def _draw(group: int, key: Array, indptr: Array, order: Array, ends: Array, rows: Array) -> None:
    lane, size = open_lane(key, group), indptr[group + 1] - indptr[group]
    next_bits(lane)  # The quota's.
    for at in range(ends[group - 1] if group else 0, ends[group]):
        rows[at] = order[indptr[group] + i64(below(lane, size))]


class Members:
    """The rows of `count` groups. `groups` is the caller's own, and in range. Only one method may be called, once."""

    def __init__(self, groups: Array, count: int) -> None:
        n = groups.size
        chunks = max(min(launch.threads_for(n * PLACE_NS), n // (MIN_ROWS_PER_CURSOR * count + 1)), 1)
        self._groups, self._edges = groups, np.minimum(np.arange(chunks + 1) * (64 * blocks(n, 64 * chunks)), n)
        # Spare columns keep two threads' cursors off one cache line.
        self._cursors = scratch.empty((chunks, count + 32), np.int32 if n + 64 * TASKS < 2**31 else np.int64)
        self._cursors.fill(0)
        self.indptr = np.empty(count + 1, np.int64)
        self._walk(_count, COUNT_NS)
        _accumulate(self._cursors, self.indptr)

    def _walk(self, walker: step[...], nanoseconds: float, *outputs: Array) -> None:
        for done in range(0, self._edges[1], STRETCH):
            starts = self._edges[:-1] + done
            stops = np.minimum(starts + STRETCH, self._edges[1:])
            each = int(stops[0] - starts[0]) * nanoseconds
            walker(starts.size, each, starts, stops, self._groups, self._cursors, *outputs)

    def order(self) -> Array:
        """Every row, group after group."""
        self._walk(_place, PLACE_NS, order := scratch.empty(self._groups.size, np.int64))
        return order

    def sample(self, key: Array, k: int, fraction: float) -> Array:
        """The ascending rows of a uniform sample of each group's `quota`, or all of a smaller group."""
        n, count = self._groups.size, self.indptr.size - 1
        each, bits = blocks(count, TASKS), np.zeros(n // 64 + TASKS + 1, np.uint64)
        tasks, draws = blocks(count, each), min(k * count, n) if k >= 0 else fraction * n
        _choose(tasks, (draws + 4 * count) * DRAW_NS / tasks, each, key, self.indptr, k, fraction, self._cursors, bits)
        self._walk(_mark, 2 * COUNT_NS, bits, chosen := np.empty(blocks(n, 64), np.uint64))
        ends = np.add.reduceat(
            np.bitwise_count(chosen), np.arange(0, chosen.size, BLOCK // 64), dtype=np.int64
        ).cumsum()
        _list(ends.size, BLOCK * 0.3, chosen, ends, rows := scratch.empty(ends[-1], np.int64))
        return rows

    def draws(self, key: Array, k: int, fraction: float) -> Array:
        """Each group's `quota` of independent draws, group after group."""
        quotas = np.empty(self.indptr.size - 1, np.int64)
        _quotas(blocks(quotas.size, BLOCK), BLOCK * DRAW_NS, key, self.indptr, k, fraction, quotas)
        ends = quotas.cumsum()
        rows = allocate(ends[-1], np.int64, "k" if k >= 0 else "fraction")
        _draw(ends.size, (4 + rows.size / ends.size) * DRAW_NS, key, self.indptr, self.order(), ends, rows)
        return rows
