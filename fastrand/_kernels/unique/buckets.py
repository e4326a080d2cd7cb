"""Grouping many distinct keys: partition them by hash, so that each bucket's table stays in cache.

Each bucket marks the first of every key in it. Walking the partition again in the original order
numbers those marks, and every other place then copies the number of its first.
"""

import math

import numpy as np

from fastrand._core import launch, scratch
from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.intrinsics import address_of, stack
from fastrand._core.tasks import claim, step
from fastrand._kernels.common.partition import MAX_BUCKETS, MOVE_NS, Partition, advance, open_cursors
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import SEED, TILE, Source, load, mix
from fastrand._kernels.hash.table import Tables, clear, count_of, first_of, look_up, size_of, tally

BUCKET_KEYS = 12_000  # Its table takes half a megabyte, which L2 holds.
MAX_NARROW = 2**31 - 1  # The most places that int32 marks can name.
STRETCH = 1 << 24  # What a thread marks between looks at Ctrl-C.
LABEL_BLOCK = 32 * TILE
LABEL_NS, MARK_NS = 0.6, 4.0
STOP, OVERFLOWED = 1, 2  # In `todo`, after the next bucket: the bucket to stop at, and whether a table filled.


@step
def _label(block: int, source: Source, seed: int, buckets: int, labels: Array) -> None:
    keys = stack(TILE, np.uint64)
    for start in range(block * LABEL_BLOCK, min((block + 1) * LABEL_BLOCK, labels.size), TILE):
        part = labels[start : start + TILE]
        load(source, start, keys[: part.size])
        for i in range(part.size):
            part[i] = ((mix(keys[i], seed) >> u64(32)) * u64(buckets)) >> u64(32)


@step
def _scatter_keys(block: int, block_size: int, labels: Array, offsets: Array, source: Source, out: Array) -> None:
    cursors, keys = stack(MAX_BUCKETS, np.int64), stack(TILE, np.uint64)
    open_cursors(offsets, block, cursors)
    stop = min((block + 1) * block_size, labels.size)
    for start in range(block * block_size, stop, TILE):
        part = labels[start : min(start + TILE, stop)]
        load(source, start, keys[: part.size])
        for i in range(part.size):
            out[advance(cursors, part[i], out)] = keys[i]


@helper
def _mark_bucket(table: Array, edges: Array, keys: Array, marks: Array, firsts_by_block: Array) -> bool:
    """Mark a key's first place with its count, and its other places with the complement of the first."""
    ids = stack(TILE, np.uint32)
    clear(table)
    for block in range(edges.size - 1):
        before = size_of(table)
        for start in range(edges[block], edges[block + 1], TILE):
            part = marks[start : min(start + TILE, edges[block + 1])]
            streams = address_of(keys) + 8 * (start + TILE), address_of(part)
            if not look_up(table, keys[start : start + part.size], start, ids, streams):
                return False
            tally(table, ids[: part.size])
            for i in range(part.size):
                part[i] = ~first_of(table, ids[i])
        firsts_by_block[block] += size_of(table) - before
    for found in range(1, size_of(table) + 1):
        marks[u64(first_of(table, found))] = count_of(table, found)
    return True


@step
def _mark(
    row: int, todo: Array, tables: Array, offsets: Array, keys: Array, marks: Array, firsts_by_block: Array
) -> None:
    bucket = claim(todo)
    while bucket < todo[STOP]:
        if not _mark_bucket(tables[row], offsets[:, bucket], keys, marks, firsts_by_block[row]):
            todo[OVERFLOWED] = 1
        bucket = claim(todo)


@inline
def _choose(condition: bool, if_true: int, if_false: int) -> int:
    """A conditional that LLVM does not turn into a branch, which could not be predicted."""
    return if_false ^ ((if_false ^ if_true) & -i64(condition))


@step
def _number(
    block: int, block_size: int, labels: Array, offsets: Array, starts: Array, marks: Array, first: Array, counts: Array
) -> None:
    cursors = stack(MAX_BUCKETS, np.int64)
    open_cursors(offsets, block, cursors)
    group, stop, i = u64(starts[block]), u64(starts[block + 1]), u64(block * block_size)
    while group < stop:
        # Whether a place is a first cannot be predicted, so write regardless; a first then stays.
        place = advance(cursors, labels[i], marks)
        mark = marks[place]
        first[group], counts[group] = i, mark
        marks[place] = _choose(mark > 0, i64(group), i64(mark))
        group += u64(mark > 0)
        i += u64(1)


@step
def _copy_numbers(bucket: int, bounds: Array, marks: Array) -> None:
    for place in range(u64(bounds[bucket]), u64(bounds[bucket + 1])):
        mark = i64(marks[place])
        marks[place] = marks[u64(_choose(mark < 0, ~mark, i64(place)))]


def _partition(source: Source, seed: int, keys: Array) -> Partition:
    n = source.length
    buckets, labels = min(-(-n // BUCKET_KEYS), MAX_BUCKETS), scratch.empty(n, np.uint16)
    _label(-(-n // LABEL_BLOCK), LABEL_BLOCK * LABEL_NS, source, seed, buckets, labels)
    plan = Partition(labels, buckets)
    _scatter_keys(plan.blocks, plan.block_size * MOVE_NS, plan.block_size, labels, plan.offsets, source, keys)
    return plan


def _mark_firsts(plan: Partition, keys: Array, marks: Array) -> Array | None:
    """The number of the first group that begins in each block, or None if a table filled."""
    buckets = plan.bounds.size - 1
    share = keys.size // buckets
    # However often keys repeat, a bucket's distinct ones are at most about Poisson with this mean.
    capacity = share + 8 * math.isqrt(share)
    rows, most = launch.next_launch(buckets, share * MARK_NS)
    tables = Tables(rows, capacity, 1 << (3 * (capacity + TILE)).bit_length()).memory
    firsts_by_block = np.zeros((rows, plan.blocks), np.int64)
    for start in range(0, buckets, most):
        stop = min(start + most, buckets)
        todo = np.array([start, stop, 0])
        _mark(rows, (stop - start) * share * MARK_NS / rows, todo, tables, plan.offsets, keys, marks, firsts_by_block)
        if todo[OVERFLOWED]:
            return None
    return np.concatenate(([0], firsts_by_block.sum(axis=0).cumsum()))


def group_in_buckets(source: Source, inverse: Array) -> Groups:
    """Group a source in first-seen order. Fills `inverse` unless it is empty; counts take its dtype."""
    n = source.length
    keys = inverse.view(np.uint64) if inverse.nbytes == 8 * n else scratch.empty(n, np.uint64)
    marks = scratch.empty(n, np.int32 if n <= MAX_NARROW else np.int64)
    seed, starts = SEED, None
    while starts is None:  # A second turn is an eight-sigma event.
        seed = (seed * 48_271 + 1) % 2**61
        plan = _partition(source, seed, keys)
        starts = _mark_firsts(plan, keys, marks)
    del keys
    first, counts = scratch.empty(starts[-1], np.int64), scratch.empty(starts[-1], inverse.dtype)
    size = plan.block_size
    _number(plan.blocks, size * MOVE_NS, size, plan.labels, plan.offsets, starts, marks, first, counts)
    if inverse.size:
        buckets = plan.bounds.size - 1
        _copy_numbers(buckets, n / buckets, plan.bounds, marks)
        plan.gather(marks, inverse)
    return Groups(first, inverse, counts)
