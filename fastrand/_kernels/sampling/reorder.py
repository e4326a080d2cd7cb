"""Moving the rows of an array into a given order, in place. The array is flat, with rows of `width`."""

from fastrand._core.compile import Array, i64, inline, u64
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.tasks import DONE, runs

SLAB = 2048  # Words of a row that move together.


@inline
def _copy(source: Array, start: int, out: Array, at: int, count: int) -> None:
    for i in range(count):
        out[u64(at + i)] = source[u64(start + i)]


@runs
def cycle_rows(first: int, stop: int, scratch: Array, rows: Array, order: Array, width: int) -> int:
    """Row i becomes row `order[i]`, along the cycles. A task is a SLAB of columns; `scratch` has a bit a row."""
    held = stack(SLAB, rows.dtype)
    for slab in range(first, stop):
        column = slab * SLAB
        count = min(SLAB, width - column)
        for word in range(len(scratch)):
            scratch[word] = 0
        for leader in range(len(order)):
            if scratch[leader >> 6] >> u64(leader & 63) & u64(1):
                continue
            _copy(rows, leader * width + column, held, 0, count)
            row = i64(leader)
            while order[row] != leader:
                prefetch(rows, order[order[row]] * width + column)
                _copy(rows, order[row] * width + column, rows, row * width + column, count)
                row = order[row]
                scratch[row >> 6] |= u64(1) << u64(row & 63)
            _copy(held, 0, rows, row * width + column, count)
    return DONE
