"""Finding the r-th value that is not excluded.

For sorted exclusions e, the *gaps* e[j] - j count the allowed values below each. The r-th
allowed value is r plus the number of gaps that are at most r, so no draw is ever rejected.
"""

import numpy as np

from fastrand._core.compile import Array, i64, serial, u64
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.search import TILE, search_tile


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
