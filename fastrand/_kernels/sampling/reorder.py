"""Moving the rows of an array into a given order."""

from fastrand._core.compile import Array, i64, inline, u64
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.tasks import DONE, runs

BLOCK = 256  # Rows in a task.
LOOKAHEAD = 24
SLAB = 2048  # Words of a row that move together.


@inline
def _copy(source: Array, start: int, out: Array, at: int, count: int) -> None:
    for i in range(count):
        out[u64(at + i)] = source[u64(start + i)]


@runs
def gather_rows(first: int, stop: int, _: Array, source: Array, order: Array, out: Array, width: int) -> int:
    """Row i of `out` is row `order[i]` of `source`. Both are flat, with rows of `width`."""
    for i in range(first * BLOCK, min(stop * BLOCK, len(order))):
        coming = order[u64(min(i + LOOKAHEAD, len(order) - 1))] * width
        prefetch(source, coming)
        if width == 1:
            out[u64(i)] = source[u64(order[u64(i)])]
        else:
            prefetch(source, coming + min(width - 1, CACHE_LINE // source.itemsize))
            _copy(source, order[u64(i)] * width, out, i * width, width)
    return DONE


@runs
def cycle_rows(first: int, stop: int, scratch: Array, rows: Array, order: Array, width: int) -> int:
    """The same in place, along the cycles of `order`. A task is a SLAB of columns; `scratch` has a bit a row."""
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
