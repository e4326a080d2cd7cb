"""The stable parallel partition: count each block's labels, take a prefix sum, scatter.

It turns one pass of random access over a large array into many passes over buckets that fit in
cache and share nothing. Being stable, its result does not depend on the blocks or the threads.
"""

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array, helper, i64, serial, u64
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.tasks import step

MAX_BUCKETS = 4096  # Each bucket keeps two cache lines open while scattering; these fill half a megabyte.
MAX_BLOCK = 1 << 21  # A few milliseconds of work.
MIN_RUN = 64  # A block's average share of a bucket. Shorter runs would have threads sharing cache lines.
COUNT_NS, MOVE_NS = 0.5, 1.5


@helper
def open_cursors(offsets: Array, block: int, cursors: Array) -> None:
    """Copy to `cursors`, of MAX_BUCKETS entries, the place in each bucket where a block's values begin."""
    for bucket in range(offsets.shape[1]):
        cursors[bucket] = offsets[block, bucket]


@helper
def advance(cursors: Array, label: int, buckets: Array) -> int:
    """The place in `buckets` of a block's next value. No hardware prefetcher follows so many streams."""
    place = u64(cursors[label])
    cursors[label] = place + u64(1)
    prefetch(buckets, i64(place) + CACHE_LINE // buckets.itemsize)
    return place


@step
def _count(block: int, block_size: int, labels: Array, offsets: Array) -> None:
    # Two tallies, so that with few buckets an increment seldom waits for the one before.
    even, odd = stack(MAX_BUCKETS, np.uint32), stack(MAX_BUCKETS, np.uint32)
    for bucket in range(offsets.shape[1]):
        even[bucket] = odd[bucket] = 0
    mine = labels[block * block_size : (block + 1) * block_size]
    for pair in range(mine.size // 2):
        even[mine[2 * pair]] += 1
        odd[mine[2 * pair + 1]] += 1
    if mine.size % 2:
        even[mine[-1]] += 1
    for bucket in range(offsets.shape[1]):
        offsets[block + 1, bucket] = even[bucket] + odd[bucket]


@serial
def _accumulate(offsets: Array, bounds: Array) -> None:
    rows, buckets = offsets.shape
    for row in range(1, rows):
        for bucket in range(buckets):
            offsets[row, bucket] += offsets[row - 1, bucket]
    for bucket in range(buckets):
        bounds[bucket + 1] = bounds[bucket] + offsets[rows - 1, bucket]
    for row in range(rows):
        for bucket in range(buckets):
            offsets[row, bucket] += bounds[bucket]


@step
def _scatter(block: int, block_size: int, labels: Array, offsets: Array, values: Array, buckets: Array) -> None:
    cursors = stack(MAX_BUCKETS, np.int64)
    open_cursors(offsets, block, cursors)
    for i in range(u64(block * block_size), u64(min((block + 1) * block_size, labels.size))):
        buckets[advance(cursors, labels[i], buckets)] = values[i]


@step
def _gather(block: int, block_size: int, labels: Array, offsets: Array, buckets: Array, values: Array) -> None:
    cursors = stack(MAX_BUCKETS, np.int64)
    open_cursors(offsets, block, cursors)
    for i in range(u64(block * block_size), u64(min((block + 1) * block_size, labels.size))):
        values[i] = buckets[advance(cursors, labels[i], buckets)]


class Partition:
    """Where each of n values goes when they are grouped by label, keeping their order within a label.

    `labels` is a contiguous uint16 array of values below `buckets`, which is at most MAX_BUCKETS.
    Neither is checked. The arrays to move are contiguous, 1-D and n long, of any type Numba knows.

    To shuffle: draw the labels at random, `scatter`, then shuffle each bucket. To compute something
    about equal values: label by hash, `scatter`, work on each bucket, then `gather` the answers.

    Attributes
    ----------
    bounds
        Bucket b is ``bounds[b]:bounds[b + 1]`` of a scattered array.
    offsets, blocks, block_size
        Block k's share of bucket b is ``offsets[k, b]:offsets[k + 1, b]``. A step that makes its
        values on the fly walks a block with `open_cursors` and `advance`, as `_scatter` does.
    """

    def __init__(self, labels: Array, buckets: int) -> None:
        share = labels.size // (4 * launch.threads_for(labels.size * MOVE_NS)) + 1
        self.labels = labels
        self.block_size = min(max(share, MIN_RUN * buckets), MAX_BLOCK)
        self.blocks = -(-labels.size // self.block_size)
        self.offsets = np.zeros((self.blocks + 1, buckets), np.int64)
        self.bounds = np.zeros(buckets + 1, np.int64)
        _count(self.blocks, self.block_size * COUNT_NS, self.block_size, labels, self.offsets)
        _accumulate(self.offsets, self.bounds)

    def scatter(self, values: Array, out: Array) -> None:
        """Write `values` to `out`, bucket after bucket. The two must not overlap."""
        _scatter(self.blocks, self.block_size * MOVE_NS, self.block_size, self.labels, self.offsets, values, out)

    def gather(self, scattered: Array, out: Array) -> None:
        """Undo `scatter`: write one value for each scattered place to `out`, in the original order."""
        _gather(self.blocks, self.block_size * MOVE_NS, self.block_size, self.labels, self.offsets, scattered, out)
