"""Fancy indexing in parallel, without checks, asking for each cache line ahead of its use."""

import numpy as np

from fastrand._core.compile import Array, i64, u64
from fastrand._core.intrinsics import prefetch
from fastrand._kernels.tasks import step

BLOCK = 1 << 14
LOOKAHEAD = 48  # Enough loads in flight to cover a miss to memory.
CACHED_BYTES = 1 << 20  # A table up to this size gains nothing from prefetching.
SHORT = 1 << 12  # Up to here NumPy's own take is quicker than a launch.


@step
def _take(block: int, table: Array, positions: Array, out: Array) -> None:
    part = out[block * BLOCK : (block + 1) * BLOCK]
    where = positions[block * BLOCK :]
    ahead = max(min(part.size, where.size - LOOKAHEAD), 0) if table.nbytes > CACHED_BYTES else 0
    for i in range(u64(ahead)):
        prefetch(table, i64(where[i + u64(LOOKAHEAD)]))
        part[i] = table[u64(where[i])]
    for i in range(u64(ahead), u64(part.size)):
        part[i] = table[u64(where[i])]


def look_up(table: Array, positions: Array) -> None:
    """Replace each of `positions` by the integer that `table` holds there."""
    _take(-(-positions.size // BLOCK), BLOCK, table, positions, positions)


def take(x: Array, positions: Array) -> Array:
    """`x[positions]`, for int64 positions along the first axis of any array."""
    if positions.size <= SHORT or x.ndim > 1 or x.dtype.kind not in "biufmM" or x.itemsize > 8:
        return x.take(positions, axis=0)
    out = np.empty(positions.size, x.dtype)
    words = x.view(f"u{x.itemsize}")
    words.setflags(write=False)
    _take(-(-out.size // BLOCK), BLOCK, words, positions, out.view(words.dtype))
    return out
