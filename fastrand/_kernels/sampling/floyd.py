"""Floyd's sample of k from n (Bentley and Floyd, 1987), in uniformly random order.

Step i draws a target in [0, n - k + i]. If an earlier position holds it, Floyd adds n - k + i
to the set instead. Here the earlier position takes that new value and position i keeps the
target. By induction every ordered sample is then equally likely, and no shuffle is needed.

`settle` does this with a hash table, `settle_in_pool` with an array of the n values, and
floyd_parallel.py by partitioning. All three turn the same targets into the same sample.

The table is not the one of `_kernels/hash`. It holds only positions in the sample, whose values
move, and needs no clearing between rows. Merely numbering thousands of targets in that one
takes longer than a whole call does with this.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import open_lane, open_stream
from fastrand._core.llvm.intrinsics import leading_zeros, reinterpret, stack
from fastrand._core.tasks import DONE, blocks, runs
from fastrand._kernels.common.bounded import TILE, below, draw_rising

BLOCK = 4096  # Draws that share a lane.
MAX_K = 2**31 - 1  # Tables hold 32-bit positions.
GOLDEN = 0x9E3779B97F4A7C15
MIN_SLOTS = 2048  # Short rows then almost never collide, and the table still sits in L1.
MIN_LONG = 200  # Rows from this length on are worth vector draws and a filter.


def table_words(k: int) -> int:
    """The scratch for a table of `k` entries: at most a quarter full, as each collision costs a misprediction."""
    return max(MIN_SLOTS, 1 << (4 * k - 1).bit_length()) // 2


def long_table_words(k: int) -> int:
    """The same for a kernel that has MIN_SLOTS on its stack, which spares a short call its allocation."""
    return table_words(k) if 4 * k > MIN_SLOTS else 0


def row_words(k: int) -> int:
    """The scratch for `sample_rows`: a table, then a list of `k` positions. Sparse rows touch a quarter of it."""
    return table_words(k) + blocks(k, 2)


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
def _settle_one(table: Array, out: Array, start: int, base: int, i: int) -> None:
    slot = probe(table, out, start, out[u64(i)])
    holder = table[slot]
    table[slot] = i + 1
    if holder > start:
        fresh = base + (i - start)
        out[u64(holder - 1)] = fresh
        table[probe(table, out, start, fresh)] = holder


@inline
def settle(table: Array, out: Array, start: int, k: int, n: int) -> None:
    """Turn the `k` targets from `out[start]` into a sample of [0, n)."""
    for i in range(start, start + k):
        _settle_one(table, out, start, n - k, i)


@inline
def _bit_of(bitmap: Array, value: int) -> tuple[int, int]:
    hashed = u64(value) * u64(GOLDEN) >> u64(leading_zeros(u64(len(bitmap)) | u64(1)) - 5)
    return hashed >> u64(6), u64(1) << (hashed & u64(63))


@inline
def find_suspects(table: Array, suspects: Array, values: Array, shift: int, base: int) -> tuple[int, int]:
    """List the positions whose `values >> shift` may repeat, or is `base` or more. Only these need settling.

    It takes two passes without branches, over bitmaps that borrow the table's memory. Returns
    the length of the list, and of a cleared start of the table that is enough for it.
    """
    words = reinterpret(table, np.uint64)
    seen, shared = words[: len(words) // 4], words[: len(words) // 32]  # At least 32 and 4 bits a value.
    clear(seen)
    count = 0
    for i in range(len(values)):
        word, bit = _bit_of(seen, values[i] >> shift)
        suspects[u64(count)] = i
        count += seen[word] & bit != 0
        seen[word] |= bit
    clear(shared)
    for i in suspects[:count]:
        word, bit = _bit_of(shared, values[i] >> shift)
        shared[word] |= bit
    count = 0
    for i in range(len(values)):
        word, bit = _bit_of(shared, values[i] >> shift)
        suspects[u64(count)] = i
        count += (shared[word] & bit != 0) | (values[i] >> shift >= base)
    slots = min(len(table), 1 << (64 - leading_zeros(u64(8 * count + 1))))
    clear(table[:slots])
    return count, slots


@helper
def _settle_long(table: Array, suspects: Array, row: Array, n: int) -> None:
    """`settle` for one long row, in which most targets are unique and need no place in the table."""
    count, slots = find_suspects(table, suspects, row, 0, n - len(row))
    for i in suspects[:count]:
        _settle_one(table[:slots], row, 0, n - len(row), i64(i))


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


@helper
def _draw_block(key: Array, block: int, out: Array, column: int, k: int, lowest: int) -> None:
    """Fill `out`, which begins at `column` of rows of `k`. Column i is drawn below lowest + i."""
    if k >= MIN_LONG and lowest + (k - 1) < 2**32:
        stream, at = open_stream(key, block), 0
        while at < len(out):
            part = out[at : at + min(TILE, k - column)]
            draw_rising(stream, part, lowest + column)
            at, column = at + len(part), (column + len(part)) % k
        return
    lane, bound = open_lane(key, block), lowest + column
    for i in range(len(out)):
        out[i] = below(lane, bound)
        bound = lowest if bound == lowest + (k - 1) else bound + 1


@runs
def draw_targets(first: int, stop: int, _: Array, key: Array, offset: int, out: Array, k: int, lowest: int) -> int:
    """The targets that `sample_rows` draws from block number `offset` on. A task is a BLOCK of `out`."""
    for block in range(first, stop):
        _draw_block(key, offset + block, out[block * BLOCK : (block + 1) * BLOCK], block * BLOCK % k, k, lowest)
    return DONE


@runs
def sample_rows(first: int, stop: int, scratch: Array, key: Array, out: Array, k: int, n: int, rows_each: int) -> int:
    """Fill rows of `k`. A task is `rows_each` rows, and a long row's `scratch` is `row_words(k)`."""
    suspects, table = reinterpret(scratch[-k // 2 :], np.uint32), reinterpret(scratch[: -k // 2], np.uint32)
    table = table if k >= MIN_LONG else stack(MIN_SLOTS, np.uint32)
    length = rows_each * k
    pooled, blocks_each = n <= len(table), (length + BLOCK - 1) // BLOCK
    if pooled:
        fill_pool(table[:n])
    for task in range(first, stop):
        part = out[task * length : (task + 1) * length]
        for at in range(0, len(part), BLOCK):
            _draw_block(key, task * blocks_each + at // BLOCK, part[at : at + BLOCK], at % k, k, n - k + 1)
        if not pooled and k < MIN_LONG:
            clear(table)
        for start in range(0, len(part), k):
            if pooled:
                settle_in_pool(table, part, start, k, n)
            elif k < MIN_LONG:
                settle(table, part, start, k, n)
            else:
                _settle_long(table, suspects, part[start : start + k], n)
    return DONE
