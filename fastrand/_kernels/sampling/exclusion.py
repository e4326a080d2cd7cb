"""Finding the r-th value that is not excluded.

For sorted exclusions e, the *gaps* e[j] - j count the allowed values below each. The r-th
allowed value is r plus the number of gaps that are at most r, so no draw is ever rejected.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, serial, u64
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.sampling.vector import WINDOW, count_up_to, unpredictable

TILE = 512


@inline
def _halve(table: Array, start: int, length: int, value: int) -> tuple[int, int]:
    half = length >> 1
    return unpredictable(table[u64(start + half)] <= value, start + half, start), length - half


@inline
def search(table: Array, start: int, length: int, value: int) -> int:
    """`start`, advanced past the entries of a sorted run that are at most `value`. The table is padded."""
    while length > WINDOW:
        start, length = _halve(table, start, length, value)
    return start + count_up_to(table, start, length, value)


@helper
def search_tile(table: Array, starts: Array, lengths: Array, values: Array, count: int) -> None:
    """`search` for a tile of values, updating `starts` and spoiling `lengths`.

    All the binary searches take one step at a time, so their cache misses overlap.
    """
    active = stack(TILE, np.uint16)
    remaining = 0
    for i in range(count):
        long = lengths[i] > WINDOW
        prefetch(table, starts[i] + (lengths[i] >> 1) * long)
        active[u64(remaining)] = i
        remaining += long
    while remaining:
        kept = 0
        for place in range(remaining):
            i = active[place]
            start, length = _halve(table, starts[i], lengths[i], values[i])
            starts[i], lengths[i] = start, length
            prefetch(table, start + (length >> 1))
            active[u64(kept)] = i
            kept += length > WINDOW
        remaining = kept
    for i in range(count):
        starts[i] += count_up_to(table, starts[i], lengths[i], values[i])


@serial
def find_gaps(ordered: Array, n: int, gaps: Array) -> int:
    """Write the gaps of the distinct values of [0, n) among `ordered`, and return their number."""
    count, last = 0, -1
    for value in ordered:
        if last < value < n:
            gaps[count] = value - count
            count, last = count + 1, value
    return count


@serial
def fill_guide(gaps: Array, excluded: int, shift: int, guide: Array) -> None:
    """guide[i] counts the gaps below i << shift. Ranks are uniform, so most searches then fit one window."""
    for gap in gaps[:excluded]:
        guide[(gap >> shift) + 1] += 1
    for i in range(1, len(guide)):
        guide[i] += guide[i - 1]


@runs
def skip_excluded(first: int, stop: int, _: Array, gaps: Array, guide: Array, shift: int, out: Array) -> int:
    """Replace each rank in `out` by the allowed value of that rank. A task is a TILE."""
    starts, lengths, ranks = stack(TILE, np.int64), stack(TILE, np.int64), stack(TILE, np.int64)
    for tile in range(first, stop):
        part = out[tile * TILE : (tile + 1) * TILE]
        for i in range(len(part)):
            cell = u64(part[i] >> shift)
            starts[i], lengths[i], ranks[i] = guide[cell], guide[cell + u64(1)] - guide[cell], i64(part[i])
        search_tile(gaps, starts, lengths, ranks, len(part))
        for i in range(len(part)):
            part[i] = ranks[i] + starts[i]
    return DONE
