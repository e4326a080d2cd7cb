"""Routines that move whole runs of pixels."""

import numpy as np

from fastrand._core.compile import Array, helper, i64
from fastrand._core.llvm.intrinsics import address_of, float_from_bits, memory_at
from fastrand._kernels.image.memory import copy, copy_mirrored
from fastrand._kernels.image.steps import FILL, NUMBERS, PIXEL

MIRROR_BLOCK = 16
# A fraction such as 0.29 of 100 pixels falls a rounding error short of the 29 that was meant.
NUDGE = 1 + 2.0**-48
PAINT_BLOCK = 3 * 2**11  # Whole pixels of any size, and well inside L1.


@helper
def paint(step: Array, target: Array, start: int, size: int, pixel: int) -> None:
    """Set `size` bytes to the step's fill."""
    copy(target, start, memory_at(address_of(step) + 8 * FILL, 8, np.uint8), 0, min(pixel, size))
    done = pixel
    while done < size:
        count = min(done, PAINT_BLOCK, size - done)
        copy(target, start + done, target, start, count)
        done += count


@helper
def _window(
    step: Array, source: Array, target: Array, height: int, line: int, top: int, left: int, new_line: int, pixel: int
) -> None:
    """Cut out the window at (top, left), which may hang over the edges. Widths and `left` are in bytes."""
    rows = len(target) // new_line
    first, stop, start, end = max(0, -top), min(rows, height - top), max(0, -left), min(new_line, line - left)
    if first >= stop or start >= end:
        paint(step, target, i64(0), len(target), pixel)
        return
    # What lies between one row's pixels and the next's is one run of fill, the same each time.
    size, opening, closing = end - start, first * new_line + start, (stop - 1) * new_line + end
    paint(step, target, i64(0), opening, pixel)
    paint(step, target, closing, len(target) - closing, pixel)
    if new_line == line:
        copy(target, opening, source, opening + top * line + left, closing - opening)
    else:
        for y in range(first, stop):
            copy(target, y * new_line + start, source, (y + top) * line + left + start, size)
    if size < new_line and first + 1 < stop:
        paint(step, target, opening + size, new_line - size, pixel)
        for y in range(first + 1, stop - 1):
            copy(target, y * new_line + end, target, opening + size, new_line - size)


def translate(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """The numbers are the shift right and down as fractions of the sides, then in pixels."""
    right = i64(float_from_bits(step[NUMBERS]) * width * NUDGE + float_from_bits(step[NUMBERS + 2]))
    down = i64(float_from_bits(step[NUMBERS + 1]) * height * NUDGE + float_from_bits(step[NUMBERS + 3]))
    _window(step, source, target, height, width * PIXEL, -down, -right * PIXEL, width * PIXEL, i64(PIXEL))
    return 0


def crop(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """The numbers are the new height and width, then the padding: left, top, right, bottom."""
    new_height, new_width, left, top, right, bottom = memory_at(address_of(step) + 8 * NUMBERS, 6, np.float64)
    y = i64(u * 2.0**-32 * (height + top + bottom - new_height + 1)) - i64(top)
    x = i64(v * 2.0**-32 * (width + left + right - new_width + 1)) - i64(left)
    _window(step, source, target, height, width * PIXEL, y, x * PIXEL, i64(new_width) * PIXEL, i64(PIXEL))
    return 0


def cutout(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    tall, wide = i64(float_from_bits(step[NUMBERS])), i64(float_from_bits(step[NUMBERS + 1]))
    top, left = i64(u * 2.0**-32 * height) - tall // 2, i64(v * 2.0**-32 * width) - wide // 2
    start, size = (max(top, 0) * width + max(left, 0)) * PIXEL, (min(left + wide, width) - max(left, 0)) * PIXEL
    copy(target, 0, source, 0, len(source))
    paint(step, target, start, size, i64(PIXEL))
    for y in range(1, min(top + tall, height) - max(top, 0)):
        copy(target, start + y * width * PIXEL, target, start, size)
    return 0


def flip_vertically(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    line = width * PIXEL
    for y in range(height):
        copy(target, y * line, source, (height - 1 - y) * line, line)
    return 0


def flip_horizontally(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    for y in range(height):
        start, end = y * width, (y + 1) * width
        if width < MIRROR_BLOCK:
            for x in range(width):
                copy(target, (start + x) * PIXEL, source, (end - 1 - x) * PIXEL, PIXEL)
        else:
            for block in range(0, width, MIRROR_BLOCK):
                x = min(block, width - MIRROR_BLOCK)  # The last block overlaps the one before.
                opposite = end - MIRROR_BLOCK - x
                copy_mirrored(target, (start + x) * PIXEL, source, opposite * PIXEL, MIRROR_BLOCK, PIXEL)
    return 0
