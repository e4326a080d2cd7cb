"""Walker's alias method: a weighted draw is one uniform bucket and one coin.

A bucket is one uint64, so a draw touches one cache line. Its low bits, as many as an index
needs, are the alias; the rest are the chance of keeping the bucket's own item.
"""

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, inline, serial, u64
from fastrand._core.llvm.generators import fill_bits, next_bits, open_stream
from fastrand._core.llvm.intrinsics import leading_zeros, prefetch, stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.bounded import below, below_from

TILE = 512
BLOCK = 8 * TILE


@inline
def _index_bits(table: Array) -> int:
    return 64 - leading_zeros(u64(len(table)))


@helper
def fill_table(weights: Array, total: float, table: Array, order: Array) -> None:
    """Fill `table` by Vose's pairing, in integers so that no rounding builds up. `order` is scratch."""
    n, bits = len(table), _index_bits(table)
    full, share, shift = 1 << (62 - bits), n / total, u64(bits + 2)
    lights, heavies = 0, n  # The two lists grow from opposite ends of `order`.
    for i in range(n):
        mass = i64(f64(weights[i]) * share * full + 0.5)
        table[i] = mass
        order[u64(lights)] = order[u64(heavies - 1)] = i
        lights += mass < full
        heavies -= mass >= full

    donor = u64(order[n - 1])
    spare, place = i64(table[donor]), n - 1
    for light in range(min(lights, n - 1)):
        item = u64(order[light])
        spare -= full - i64(table[item])
        table[item] = (table[item] << shift) | donor
        # The last donor covers any rounding, so that an item of weight zero is never left to itself.
        while spare < full and place > heavies:
            place -= 1
            successor = u64(order[u64(place)])
            table[donor] = (u64(spare) << shift) | successor
            donor, spare = successor, i64(table[successor]) - (full - spare)
    table[donor] = donor
    for unused in range(heavies, place):
        table[order[unused]] = order[unused]


@serial
def build_table(weights: Array, total: float, table: Array, order: Array) -> None:
    """`fill_table`, for Python to call."""
    fill_table(weights, total, table, order)


@inline
def toss(table: Array, bucket: int, coin: int) -> int:
    """The item of a bucket, or its alias. As many low bits of `coin` as an index needs are ignored."""
    low = (u64(1) << u64(_index_bits(table))) - u64(1)
    entry = table[bucket]
    keep = u64(0) - u64((coin | low) < entry)  # A mask: the coin cannot be predicted.
    return i64((bucket & keep) | (entry & low & ~keep))


@inline
def draw_one(lane: Array, table: Array) -> int:
    bucket = below(lane, len(table))
    return toss(table, bucket, next_bits(lane))


@helper
def draw_many(stream: Array, table: Array, out: Array) -> None:
    """Fill `out`, a tile at a time: prefetch every bucket, then toss the coins."""
    buckets, coins = stack(TILE, np.uint64), stack(TILE, np.uint64)
    for start in range(0, len(out), TILE):
        count = min(TILE, len(out) - start)
        fill_bits(stream, buckets, count)
        for i in range(count):
            buckets[i] = below_from(stream, buckets[i], len(table))
            prefetch(table, buckets[i])
        fill_bits(stream, coins, count)
        for i in range(count):
            out[u64(start + i)] = toss(table, buckets[i], coins[i])


@runs
def alias_draws(first: int, stop: int, _: Array, key: Array, table: Array, out: Array) -> int:
    """A task is a BLOCK of `out`."""
    for block in range(first, stop):
        draw_many(open_stream(key, block), table, out[block * BLOCK : (block + 1) * BLOCK])
    return DONE
