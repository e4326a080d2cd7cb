"""Fisher-Yates within the cache; beyond it, random buckets that are each shuffled (Rao, 1961; Sandelius, 1962).

The order depends on the key and the length alone, never on the type of what is moved.
An empty `source` stands for 0, 1, 2 and so on.
"""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, entry, helper, i64, inline, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.generators import fill_bits, open_lane, open_stream
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.streams import Key, fold_in
from fastrand._core.tasks import DONE, blocks, runs, step
from fastrand._kernels.common.bounded import TILE, below, draw_rising_32
from fastrand._kernels.common.partition import MAX_BUCKETS, Partition, advance, open_cursors

BLOCK = 16 * TILE
TASK = 2048  # Short rows share a stream, up to this many values.
MIN_TILED = 24  # Shorter rows draw their places one by one.
MAX_DIRECT = 1 << 19  # The longest row that is shuffled in one piece.
BUCKET_BITS = 16  # Buckets of at most 2^16 values fit L2.
LANES, LABELS = range(2)  # Stages with keys of their own.


@inline
def _insert(source: Array, out: Array, here: int, place: int) -> None:
    """One step of the inside-out form, which copies as it goes. `source` may be `out`."""
    value = u64(source[u64(here)]) if len(source) else u64(here)
    out[u64(here)] = out[u64(place)]
    out[u64(place)] = value


@helper
def fisher_yates(key: Key, task: int, source: Array, out: Array, n: int) -> None:
    """Shuffle each row of `n`."""
    if n < MIN_TILED:
        lane = open_lane(fold_in(key, LANES), task)
        for at in range(0, len(out), max(n, 1)):
            given, row = source[at : at + n], out[at : at + n]
            for i in range(n):
                _insert(given, row, i, below(lane, i + 1))
        return
    stream, places = open_stream(key, task), stack(TILE, np.uint32)
    for at in range(0, len(out), n):
        given, row = source[at : at + n], out[at : at + n]
        for start in range(0, n, TILE):
            count = min(TILE, n - start)
            draw_rising_32(stream, places[:count], start + 1)
            for i in range(count):
                _insert(given, row, start + i, places[i])


@entry
def shuffle_direct(key: Array, source: Array, out: Array, n: int) -> None:
    """`shuffle_rows` for work that `is_direct`, with no scheduler."""
    fisher_yates((key[0], key[1]), i64(0), source, out, n)


def is_direct(size: int, n: int) -> bool:
    """Whether `size` values, in rows of `n`, are a single task."""
    return size <= TASK or size == n <= MAX_DIRECT


@runs
def _shuffle_runs(first: int, stop: int, _: Array, key: Array, source: Array, out: Array, bounds: Array, n: int) -> int:
    """A task is as many rows of `n` as fit in TASK, and at least one; or, given `bounds`, one bucket."""
    length = max(TASK // n, 1) * n
    for task in range(first, stop):
        start, end = (bounds[task], bounds[task + 1]) if len(bounds) else (task * length, (task + 1) * length)
        fisher_yates((key[0], key[1]), task, source[start:end], out[start:end], end - start if len(bounds) else n)
    return DONE


@step
def _draw_labels(block: int, key: Array, buckets: int, labels: Array) -> None:
    bits, part = stack(BLOCK, np.uint16), labels[block * BLOCK : (block + 1) * BLOCK]
    fill_bits(open_stream(fold_in(key, LABELS), block), bits, len(part))
    for i in range(len(part)):
        part[i] = bits[i] & (buckets - 1)


@step
def _scatter_positions(block: int, size: int, labels: Array, offsets: Array, out: Array) -> None:
    cursors = stack(MAX_BUCKETS, np.int64)
    open_cursors(offsets, block, cursors)
    for i in range(u64(block * size), u64(min((block + 1) * size, len(labels)))):
        out[advance(cursors, labels[i], out)] = i64(i)


NO_BOUNDS = np.empty(0, np.int64)


def _shuffle_in_buckets(key: Array, source: Array, out: Array) -> None:
    n = len(out)
    buckets = min(1 << max(n.bit_length() - BUCKET_BITS, 0), MAX_BUCKETS)
    labels = scratch.empty(n, np.uint16)
    _draw_labels(blocks(n, BLOCK), 0.2 * BLOCK, key, buckets, labels)
    partition = Partition(labels, buckets)
    scattered = scratch.empty(n, out.dtype) if np.may_share_memory(source, out) else out
    if len(source):
        partition.scatter(source, scattered)
    else:
        size = partition.block_size
        _scatter_positions(partition.blocks, 1.5 * size, size, labels, partition.offsets, scattered)
    _shuffle_runs(buckets, n / buckets, key, frozen(scattered), out, partition.bounds, n)


def shuffle_rows(key: Array, source: Array, out: Array, n: int) -> None:
    """Shuffle each row of `n` from the flat, read-only `source` into `out`, which is the same memory or apart."""
    if n <= MAX_DIRECT:
        rows_each = max(1, TASK // n)
        rows = len(out) // n
        nanoseconds = min(rows, rows_each) * (n + 15)
        _shuffle_runs(blocks(rows, rows_each), nanoseconds, key, source, out, NO_BOUNDS, n)
        return
    for row, start in enumerate(range(0, len(out), n)):
        _shuffle_in_buckets(fold_in(key, row), source[start : start + n], out[start : start + n])
