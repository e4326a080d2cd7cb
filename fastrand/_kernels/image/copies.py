"""Routines that move whole runs of pixels."""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline
from fastrand._core.llvm.intrinsics import reinterpret, stack
from fastrand._kernels.image.memory import copy, copy_mirrored
from fastrand._kernels.image.steps import PIXEL, Record, draw

MIRROR_BLOCK = 16
PAINT_BLOCK = 3 * 2**11  # Whole pixels of any size, and well inside L1.
EDGE, REFLECT, SYMMETRIC = 1, 2, 3  # How a window is padded, if not with a constant.


@helper
def paint(fill: int, target: Array, start: int, size: int, pixel: int) -> None:
    """Set `size` bytes to the pixel whose bytes are in `fill`."""
    word = stack(1, np.int64)
    word[0] = fill
    copy(target, start, reinterpret(word, np.uint8), 0, min(pixel, size))
    done = pixel
    while done < size:
        count = min(done, PAINT_BLOCK, size - done)
        copy(target, start + done, target, start, count)
        done += count


def window(step: Record, job: Record, source: Array, target: Array) -> int:
    """Cut out the job's window, which may hang over the edges."""
    height, top, pixel = job.height, job.top, i64(PIXEL)
    line, left, new_line = job.width * PIXEL, job.left * PIXEL, job.new_width * PIXEL
    first, stop, start, end = max(0, -top), min(job.new_height, height - top), max(0, -left), min(new_line, line - left)
    if first >= stop or start >= end:
        paint(job.fill, target, i64(0), len(target), pixel)
        return 0
    # What lies between one row's pixels and the next's is one run of fill, the same each time.
    size, opening, closing = end - start, first * new_line + start, (stop - 1) * new_line + end
    paint(job.fill, target, i64(0), opening, pixel)
    paint(job.fill, target, closing, len(target) - closing, pixel)
    if new_line == line:
        copy(target, opening, source, opening + top * line + left, closing - opening)
    else:
        for y in range(first, stop):
            copy(target, y * new_line + start, source, (y + top) * line + left + start, size)
    if size < new_line and first + 1 < stop:
        paint(job.fill, target, opening + size, new_line - size, pixel)
        for y in range(first + 1, stop - 1):
            copy(target, y * new_line + end, target, opening + size, new_line - size)
    return 0


@inline
def folded(place: int, side: int, mode: int) -> int:
    """The place inside an image that padding repeats. Mirrors face each other, so any distance has one."""
    if 0 <= place < side:
        return place
    if mode == EDGE or side == 1:
        return min(max(place, 0), side - 1)
    period = 2 * side if mode == SYMMETRIC else 2 * side - 2
    place %= period
    return place if place < side else period - place - (mode == SYMMETRIC)


def padded_window(step: Record, job: Record, source: Array, target: Array) -> int:
    """Like `window`, but padded with the image's own pixels."""
    mode, left, width, new_width = i64(step.numbers[7]), job.left, job.width, job.new_width
    start, end = min(max(-left, 0), new_width), max(min(width - left, new_width), 0)
    for y in range(job.new_height):
        row, to = folded(job.top + y, job.height, mode) * width, y * new_width
        if start < end:
            copy(target, (to + start) * PIXEL, source, (row + left + start) * PIXEL, (end - start) * PIXEL)
        for outside in range(new_width - (end - start)):
            x = outside if outside < start else outside + end - start
            copy(target, (to + x) * PIXEL, source, (row + folded(left + x, width, mode)) * PIXEL, PIXEL)
    return 0


def cutout(step: Record, job: Record, source: Array, target: Array) -> int:
    height, width, tall, wide = job.height, job.width, i64(step.numbers[0]), i64(step.numbers[1])
    top, left = i64(draw(job.word, i64(0)) * height) - tall // 2, i64(draw(job.word, i64(1)) * width) - wide // 2
    start, size = (max(top, 0) * width + max(left, 0)) * PIXEL, (min(left + wide, width) - max(left, 0)) * PIXEL
    copy(target, 0, source, 0, len(source))
    paint(job.fill, target, start, size, i64(PIXEL))
    for y in range(1, min(top + tall, height) - max(top, 0)):
        copy(target, start + y * width * PIXEL, target, start, size)
    return 0


def flip_vertically(step: Record, job: Record, source: Array, target: Array) -> int:
    height, line = job.height, job.width * PIXEL
    for y in range(height):
        copy(target, y * line, source, (height - 1 - y) * line, line)
    return 0


def flip_horizontally(step: Record, job: Record, source: Array, target: Array) -> int:
    width = job.width
    for y in range(job.height):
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
