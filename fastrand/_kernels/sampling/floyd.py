"""Floyd's sample of k from n (Bentley and Floyd, 1987), in uniformly random order.

Step i draws a target in [0, n - k + i]. If an earlier position holds it, Floyd adds n - k + i
to the set instead. Here the earlier position takes that new value and position i keeps the
target. By induction every ordered sample is then equally likely, and no shuffle is needed.

`settle` does this with a hash table, `settle_in_pool` with an array of the n values, and
floyd_parallel.py by partitioning. All three turn the same targets into the same sample.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.intrinsics import leading_zeros, prefetch, reinterpret
from fastrand._core.streams import below, open_lane
from fastrand._kernels.sampling.runs import DONE, runs

BLOCK = 4096  # Draws that share a lane.
MAX_K = 2**31 - 1  # Tables hold 32-bit positions.
GOLDEN = 0x9E3779B97F4A7C15
MIN_SLOTS = 2048  # Short rows then almost never collide, and the table still sits in L1.
CACHED_SLOTS = 1 << 17  # Larger tables leave L2.
LOOKAHEAD = 32


def table_words(k: int) -> int:
    """The scratch for a table of `k` entries: at most a quarter full, as each collision costs a misprediction."""
    return max(MIN_SLOTS, 1 << (4 * k - 1).bit_length()) // 2


@inline
def clear(table: Array) -> None:
    for slot in range(len(table)):
        table[slot] = 0


@inline
def _home(table: Array, value: int) -> int:
    return (u64(value) * u64(GOLDEN)) >> u64(leading_zeros(u64(len(table)) | u64(1)) + 1)


@inline
def probe(table: Array, out: Array, start: int, value: int) -> int:
    """The slot that holds `value`, or the free one where it belongs.

    A slot holds a position in `out`, plus 1. Those before `start` belong to finished rows and
    count as free, so the table needs no clearing between rows.
    """
    slot = _home(table, value)
    while table[slot] > start and out[u64(table[slot] - 1)] != value:
        slot = (slot + u64(1)) & u64(len(table) - 1)
    return slot


@inline
def settle(table: Array, out: Array, start: int, k: int, n: int) -> None:
    """Turn the `k` targets from `out[start]` into a sample of [0, n)."""
    far = len(table) > CACHED_SLOTS
    for i in range(start, start + k):
        if far:
            prefetch(table, _home(table, out[u64(min(i + LOOKAHEAD, start + k - 1))]))
        slot = probe(table, out, start, out[u64(i)])
        holder = table[slot]
        table[slot] = i + 1
        if holder > start:
            fresh = n - k + (i - start)
            out[u64(holder - 1)] = fresh
            table[probe(table, out, start, fresh)] = holder


@inline
def fill_pool(pool: Array) -> None:
    for value in range(len(pool)):
        pool[value] = value


@inline
def settle_in_pool(pool: Array, out: Array, start: int, k: int, n: int) -> None:
    """`settle`, run backwards and without branches, on a pool that holds 0 to n - 1 before and after."""
    for i in range(k - 1, -1, -1):
        target = u64(out[u64(start + i)])
        out[u64(start + i)] = pool[target]
        pool[target] = pool[u64(n - k + i)]
    for i in range(start, start + k):
        pool[u64(out[u64(i)])] = out[u64(i)]


@helper
def sample_row(lane: Array, pool: Array, table: Array, out: Array, start: int, k: int, n: int) -> None:
    """Write `k` distinct values of [0, n) from `out[start]`, for callers whose rows each have their own n."""
    for i in range(k):
        out[u64(start + i)] = below(lane, n - k + i + 1)
    if n <= len(pool):
        settle_in_pool(pool, out, start, k, n)
    else:
        settle(table, out, start, k, n)


@runs
def draw_targets(first: int, stop: int, _: Array, key: Array, out: Array, k: int, lowest: int) -> int:
    """Fill each row of `k` with draws below lowest, lowest + 1, and so on. A task is a BLOCK of `out`."""
    for block in range(first, stop):
        lane = open_lane(key, block)
        column = block * BLOCK % k
        for i in range(block * BLOCK, min((block + 1) * BLOCK, len(out))):
            out[u64(i)] = below(lane, lowest + column)
            column = 0 if column == k - 1 else column + 1
    return DONE


@runs
def settle_rows(first: int, stop: int, scratch: Array, out: Array, k: int, n: int, rows_each: int) -> int:
    """Settle every row of `k` targets. A task is `rows_each` rows, and `scratch` is `table_words(k)`."""
    table = reinterpret(scratch, np.uint32)
    if n <= len(table):
        fill_pool(table[:n])
        for row in range(first * rows_each, min(stop * rows_each, len(out) // k)):
            settle_in_pool(table, out, row * k, k, n)
        return DONE
    for task in range(first, stop):
        part = out[task * rows_each * k : (task + 1) * rows_each * k]
        clear(table)
        for row in range(len(part) // k):
            settle(table, part, i64(row * k), k, n)
    return DONE
