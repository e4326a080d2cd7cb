"""Settling one large row of Floyd's targets on many threads, with the result of `floyd.settle`.

Position i gives up its target at the next position j that draws it, and takes n - k + j. It gives
that up in turn at the first position that draws n - k + j, and so on. Equal targets share a
bucket of a partition, so both kinds of link are found bucket by bucket; no two chains meet.
"""

import numpy as np

from fastrand._core.compile import Array, i64, inline, u64
from fastrand._core.llvm.intrinsics import prefetch, reinterpret, stack
from fastrand._core.scratch import empty
from fastrand._core.tasks import DONE, blocks, runs, step
from fastrand._kernels.common.partition import MAX_BUCKETS, Partition, advance, open_cursors
from fastrand._kernels.sampling.floyd import GOLDEN, clear, find_suspects, row_words

BLOCK = 1 << 14
BUCKET_BITS = 14  # A bucket's records and its table then fit L2.
# A record is an int64: a flag for a target of n - k or more, 22 bits of the target's hash, and its position.
POSITION_BITS, HASH_BITS = 40, 22
HIGH, POSITION = 1 << HASH_BITS, (1 << POSITION_BITS) - 1


@inline
def _hash(target: int) -> int:
    return u64(target) * u64(GOLDEN)


@step
def _label(block: int, targets: Array, bits: int, labels: Array, links: Array) -> None:
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(targets)))):
        labels[i] = _hash(targets[i]) >> u64(64 - bits)
    for kind in range(2):
        clear(links[kind, block * BLOCK : (block + 1) * BLOCK])


@step
def _scatter(block: int, size: int, offsets: Array, targets: Array, bits: int, base: int, records: Array) -> None:
    cursors = stack(MAX_BUCKETS, np.int64)
    open_cursors(offsets, block, cursors)
    for i in range(u64(block * size), u64(min((block + 1) * size, len(targets)))):
        hashed = _hash(targets[i])
        tag = i64((hashed << u64(bits)) >> u64(64 - HASH_BITS)) | HIGH * (targets[i] >= base)
        records[advance(cursors, hashed >> u64(64 - bits), records)] = tag << POSITION_BITS | i64(i)


@runs
def _link(
    first: int,
    stop: int,
    scratch: Array,
    bounds: Array,
    records: Array,
    targets: Array,
    base: int,
    links: Array,
    most: int,
) -> int:
    """links[0, i] is the next position with i's target, and links[1, j] the first with base + j; 0 for none."""
    suspects, table = reinterpret(scratch[-most // 2 :], np.uint32), reinterpret(scratch[: -most // 2], np.uint32)
    for bucket in range(first, stop):
        mine = records[bounds[bucket] : bounds[bucket + 1]]
        count, slots = find_suspects(table, suspects, mine, POSITION_BITS, HIGH)
        for i in suspects[:count]:
            prefetch(targets, mine[i] & POSITION)
        for i in suspects[:count]:
            tag, position = mine[i] >> POSITION_BITS, mine[i] & POSITION
            slot = (tag & (HIGH - 1)) * slots >> HASH_BITS
            while table[slot]:
                other = mine[table[slot] - 1]
                if other >> POSITION_BITS == tag and targets[other & POSITION] == targets[position]:
                    links[0, other & POSITION] = position
                    break
                slot = (slot + 1) & (slots - 1)
            if tag & HIGH and not table[slot]:
                links[1, targets[position] - base] = position
            table[slot] = i + 1
    return DONE


@step
def _follow(block: int, links: Array, base: int, out: Array) -> None:
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(out)))):
        taker = links[0, i]
        while taker:
            out[i] = base + taker
            taker = links[1, taker]


def settle_in_buckets(out: Array, n: int) -> None:
    """Turn one row of targets into a sample of [0, n)."""
    k = len(out)
    bits = min(max(k.bit_length() - BUCKET_BITS, 1), MAX_BUCKETS.bit_length() - 1)
    labels, records = empty(k, np.uint16), empty(k, np.int64)
    links = empty((2, k), np.uint32 if k < 2**32 else np.int64)
    _label(blocks(k, BLOCK), 0.5 * BLOCK, out, bits, labels, links)
    partition = Partition(labels, 1 << bits)
    size = partition.block_size
    _scatter(partition.blocks, 1.5 * size, size, partition.offsets, out, bits, n - k, records)
    largest = int(np.diff(partition.bounds).max())
    _link(1 << bits, 2 * largest, partition.bounds, records, out, n - k, links, largest, scratch=row_words(largest))
    _follow(blocks(k, BLOCK), 0.5 * BLOCK, links, n - k, out)
