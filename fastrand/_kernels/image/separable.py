"""Filters that work down an image and across it in turn: resizing and blurring.

Going down, each row of the result is a weighted sum of whole rows, which suits vectors. To go
across, a strip of rows is turned on its side, summed in the same way, and turned back. So one loop
serves any scale, pixel size and CPU.

A routine of `filters` describes each row and column of the result as a LINE, and calls `apply`.
"""

import numpy as np

from fastrand._core.compile import Address, Array, helper, i64, inline, u64
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import address_of, memory_at, prefetch, stack
from fastrand._kernels.image.lines import SIDE, WIDEST, columns_to_lines, lines_to_columns, vector_bytes, weigh
from fastrand._kernels.image.steps import Record

# A line of the result is (bias + the weighted sum of `count` lines from `first`) >> shift.
LINE = np.dtype(
    [("weights", np.int64), *((name, np.int32) for name in ("first", "count", "bias", "shift"))], align=True
)
LINE_BYTES = LINE.itemsize
WEIGHTS_A_LINE = 8  # Beyond its share of four for each line of the source.
GROUP = 48  # Columns of the result that are made together, in L1.
GROUP_BYTES = 3 * GROUP * WIDEST
FEW = 2  # Rows that are made between requests for more of the source.
FEWEST_ROWS = 6  # For a strip to pay.


@inline
def _aligned(size: int) -> int:
    return (size + CACHE_LINE - 1) & -CACHE_LINE


@inline
def work_bytes(step: Record, job: Record) -> int:
    """What a filter needs at `job.work`, wherever its window falls."""
    lines, line, new_line = job.new_height + job.new_width, job.width * job.pixel, job.new_width * job.pixel
    weights = step.weights + 4 * (job.height + job.width) + WEIGHTS_A_LINE * lines
    between = max(job.height * _aligned(new_line), job.new_height * _aligned(line))
    strip = (line + SIDE) * WIDEST if max(job.height, job.new_height) >= FEWEST_ROWS else 0
    total: int = lines * LINE_BYTES + 2 * weights + between + strip + 2 * CACHE_LINE
    return total


@inline
def kept(cut: int, size: int, full: int) -> tuple[int, int]:
    """On one axis, the first line of the full result that a crop keeps, and how many it keeps."""
    return max(cut, 0), max(min(cut + size, full) - max(cut, 0), 0)


@helper
def _extent(lines: Array) -> tuple[int, int]:
    """The first line that these read, and the one after the last."""
    start, stop = i64(lines[0].first), i64(0)
    for i in range(len(lines)):
        start, stop = min(start, lines[i].first), max(stop, lines[i].first + lines[i].count)
    return start, stop


@helper
def _by_bytes(line: Record, source: Address, stride: int, target: Address, size: int) -> None:
    """`weigh`, for less than a vector."""
    weights, result = memory_at(line.weights, line.count, np.int16), memory_at(target, size, np.uint8)
    for i in range(size):
        total = i64(line.bias)
        for tap in range(len(weights)):
            total += weights[tap] * i64(memory_at(source + tap * stride + i, 1, np.uint8)[0])
        result[i] = min(max(total >> line.shift, 0), 255)


@inline
def _fetch(rows: Array, place: int, ahead: int) -> None:
    """Start loading the next strip, which the CPU does not foresee. Four squares share each cache line's work."""
    share = vector_bytes() * SIDE // CACHE_LINE
    first = u64(place // SIDE * share % vector_bytes())
    for i in range(share):
        prefetch(memory_at(rows[first + u64(i)], 1, np.uint8), place + ahead)


@helper
def _down(lines: Array, source: Address, stride: int, target: Address, new_stride: int, size: int) -> None:
    """Write a row of `size` bytes for each line. `source` is where row 0 would be."""
    for y in range(len(lines)):
        line = lines[y]
        first, into = source + line.first * stride, target + y * new_stride
        if size < vector_bytes():
            _by_bytes(line, first, stride, into, size)
        else:
            weigh(first, stride, (i64(line.count), line.weights, i64(line.bias), i64(line.shift)), into, size)


@helper
def _across(
    lines: Array, source: Address, stride: int, target: Address, new_stride: int, rows: int, pixel: int, strip: Address
) -> None:
    """Write a column of `rows` pixels for each line. `source` is where column 0 would be."""
    first_column, end_column = _extent(lines)
    last = end_column * pixel - SIDE  # The last place from which a whole square can be read.
    if rows < FEWEST_ROWS or last < first_column * pixel or len(lines) * pixel < SIDE:
        for y in range(rows):
            for x in range(len(lines)):
                first = source + y * stride + lines[x].first * pixel
                _by_bytes(lines[x], first, pixel, target + y * new_stride + x * pixel, pixel)
        return
    tall, mixed = vector_bytes(), address_of(stack(GROUP_BYTES, np.uint8))
    sources, targets = stack(WIDEST, np.int64), stack(WIDEST, np.int64)
    for top in range(0, rows, tall):
        ahead = max(min(tall, rows - top - tall), 0)
        for i in range(tall):
            y = min(top + i, rows - 1)  # The last strip repeats its last row.
            sources[u64(i)], targets[u64(i)] = source + y * stride, target + y * new_stride
        for group in range(0, len(lines), GROUP):
            left = max(min(group, len(lines) - SIDE), 0)  # So that even the last group fills a square.
            part = lines[left : left + GROUP]
            start, stop = _extent(part)
            start, size = min(start * pixel, last), len(part) * pixel
            for place in range(start, stop * pixel, SIDE):
                column = min(place, last)
                columns_to_lines(address_of(sources), column, strip + (column - start) * tall)
                _fetch(sources, place, ahead * stride)
            _down(part, strip - start * tall, pixel * tall, mixed, pixel * tall, pixel * tall)
            for place in range(0, size, SIDE):
                column = min(place, size - SIDE)
                lines_to_columns(address_of(targets), left * pixel + column, mixed + column * tall)
                _fetch(targets, left * pixel + place, ahead * new_stride)


@helper
def _fetch_rows(first: Address, stride: int, rows: int, size: int) -> None:
    for y in range(rows):
        for place in range(0, size + CACHE_LINE - 1, CACHE_LINE):
            prefetch(memory_at(first + y * stride, size, np.uint8), place)


def apply(step: Record, job: Record, source: Array, target: Array) -> int:
    """Filter by the lines at `job.down` and `job.across`, with the rest of the working space from `job.work`."""
    pixel, line, new_line = job.pixel, job.width * job.pixel, job.new_width * job.pixel
    top, height = kept(job.cut_top, job.new_height, job.full_height)
    left, width = kept(job.cut_left, job.new_width, job.full_width)
    down, across = memory_at(job.down, height, LINE), memory_at(job.across, width, LINE)
    image, result = (
        address_of(source),
        address_of(target) + (top - job.cut_top) * new_line + (left - job.cut_left) * pixel,
    )
    between = _aligned(job.work)
    if job.down_first:
        start, stop = _extent(across)
        size = (stop - start) * pixel
        stride = _aligned(size)
        fetched = i64(down[0].first)
        for y in range(0, height, FEW):
            later = down[min(y + 2 * FEW, height - 1)]
            _fetch_rows(
                image + fetched * line + start * pixel, line, min(later.first + later.count - fetched, WIDEST), size
            )
            fetched = later.first + later.count
            _down(down[y : y + FEW], image + start * pixel, line, between + y * stride, stride, size)
        _across(across, between - start * pixel, stride, result, new_line, height, pixel, between + height * stride)
    else:
        start, stop = _extent(down)
        stride, rows = _aligned(width * pixel), stop - start
        first, end = _extent(across)
        _fetch_rows(image + start * line + first * pixel, line, min(rows, vector_bytes()), (end - first) * pixel)
        _across(across, image + start * line, line, between, stride, rows, pixel, between + rows * stride)
        _down(down, between - start * stride, stride, result, new_line, width * pixel)
    return 0
