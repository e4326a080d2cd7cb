"""Shears and rotations.

Vector code finds the source addresses for a tile of pixels, giving any pixel outside the image that
of the fill. A second loop then fetches them without a branch, which is faster than the CPU's own gather.

`target` may be a band of the result.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import Address, Array, i64, inline
from fastrand._core.llvm.emit import (
    BYTE,
    INT32,
    INT64,
    Definition,
    alloca_once_value,
    if_unlikely,
    intrinsic,
    is_not_null,
    unpack_tuple,
)
from fastrand._core.llvm.intrinsics import address_of, memory_at, stack
from fastrand._core.llvm.lanes import FLOAT, Lanes
from fastrand._kernels.image.copies import paint
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.packing import BLOCK, packed_pixels
from fastrand._kernels.image.places import origins
from fastrand._kernels.image.steps import PIXEL, Record

TILE = 256
ROOM = TILE + 2 * BLOCK
TWO_ROOMS, ROOM_BYTES = 2 * ROOM, 3 * ROOM
ONE = 1 << 16  # Pillow's fixed point, which it uses while every coordinate is below FIXED_LIMIT.
FIXED_LIMIT = 32768.0
# Pixels are fetched as words of up to 8 bytes, so the image's last few are read from a padded copy.
TAIL, TAIL_BYTES = 8, 72
# Height, width, and the addresses of the image, of where it would start were the copy its end, and of the fill.
SOURCE = types.UniTuple(types.int64, 5)


@inline
def _describe(job: Record, source: Array, tail: Array, fill: Array) -> tuple[int, int, Address, Address, Address]:
    start, fill[0] = max(len(source) - TAIL * job.pixel, 0), job.fill
    copy(tail, 0, source, start, len(source) - start)
    return job.height, job.width, address_of(source), address_of(tail) - start, address_of(fill)


def _addresses(source: list[Any], index: Lanes, inside: Lanes, pixel: int) -> Lanes:
    """Where to fetch the pixels with these indices from."""
    b, (height, width, image, moved, fill) = index.b, source
    offsets = index.to(INT64) * pixel
    early = index.compare("<", index.like(height) * width - TAIL)
    found, ordinary = alloca_once_value(b, (offsets + image).value), inside & early
    with if_unlikely(b, is_not_null(b, b.not_(b.bitcast(ordinary.value, ir.IntType(BLOCK))))):
        b.store((offsets + offsets.like(image).where(early, moved)).where(inside, fill).value, found)
    return Lanes(b, b.load(found))


@intrinsic(object)
def _locate_nearest(_: Any, addresses: Any, at: Any, source: Any, line: Any, pixel: Any) -> Definition:
    """`line` is where a block's first pixel comes from, then the step to the next, in fixed point."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        image, (x, y, x_by_x, y_by_x) = unpack_tuple(b, args[2]), unpack_tuple(b, args[3])
        lane = Lanes.of(b, INT32, range(BLOCK))
        # The shift is unsigned, so that a negative coordinate becomes a large one.
        column, row = (lane * x_by_x + x) >> 16, (lane * y_by_x + y) >> 16
        inside = (row.compare("<", image[0]) & column.compare("<", image[1])) & (column | row).compare("<", 2**15)
        found = _addresses(image, row * image[1] + column, inside, pixel.literal_value)
        found.store(context, addresses, args[0], args[1])
        return context.get_dummy_value()

    return types.void(addresses, types.intp, SOURCE, types.UniTuple(types.int64, 4), pixel), emit


@inline
def _fixed(value: float) -> int:
    return i64(math.floor(value * ONE + 0.5))


def nearest(step: Record, job: Record, source: Array, target: Array) -> int:
    a, b, c, d, e, f = origins(step, job)
    height, width, first = job.height, job.width, job.first_row
    reach, stop = 0.0, first + len(target) // (width * PIXEL)
    for corner in range(4):
        x, y = (corner & 1) * width, (corner >> 1) * height
        reach = max(reach, abs(x * a + y * b + c), abs(x * d + y * e + f))
    if reach >= FIXED_LIMIT:
        paint(job.fill, target, i64(0), len(target), i64(PIXEL))
        row_x, row_y = c + b * 0.5 + a * 0.5, f + e * 0.5 + d * 0.5
        for y in range(-first, stop - first):  # Pillow's sums round as they go, so the rows before the band count too.
            from_x, from_y = row_x, row_y
            for x in range(width if y >= 0 else 0):
                if 0 <= from_x < width and 0 <= from_y < height:
                    copy(target, (y * width + x) * PIXEL, source, (i64(from_y) * width + i64(from_x)) * PIXEL, PIXEL)
                from_x, from_y = from_x + a, from_y + d
            row_x, row_y = row_x + b, row_y + e
        return 0

    x_by_x, x_by_y, x_start = _fixed(a), _fixed(b), _fixed(c + a * 0.5 + b * 0.5)
    y_by_x, y_by_y, y_start = _fixed(d), _fixed(e), _fixed(f + d * 0.5 + e * 0.5)
    if x_by_x == ONE and y_by_x == 0 and y_by_y == ONE and y_start >> 16 == 0:  # Each row only slides.
        paint(job.fill, target, i64(0), len(target), i64(PIXEL))
        for y in range(first, stop):
            shift = (x_start + y * x_by_y) >> 16
            if abs(shift) < width:
                to, start = (y - first) * width + max(-shift, 0), y * width + max(shift, 0)
                copy(target, to * PIXEL, source, start * PIXEL, (width - abs(shift)) * PIXEL)
        return 0

    addresses, image = stack(ROOM, np.int64), _describe(job, source, stack(TAIL_BYTES, np.uint8), stack(1, np.int64))
    word, at, x, y = 4 if PIXEL == 3 else PIXEL, 0, 0, first
    while y < stop:
        count = 0
        while count < TILE and y < stop:
            line = x_start + y * x_by_y + x * x_by_x, y_start + y * y_by_y + x * y_by_x, x_by_x, y_by_x
            _locate_nearest(addresses, count, image, line, PIXEL)
            count += min(BLOCK, width - x)
            x, y = (x + BLOCK, y) if x + BLOCK < width else (0, y + 1)
        for i in range(count - 1):  # Each word's spare byte is overwritten by the next.
            copy(target, at + i * PIXEL, memory_at(addresses[i], word, np.uint8), 0, word)
        at += count * PIXEL
        copy(target, at - PIXEL, memory_at(addresses[count - 1], PIXEL, np.uint8), 0, PIXEL)
    return 0


@intrinsic(object)
def _locate_between(_: Any, addresses: Any, weights: Any, at: Any, source: Any, place: Any, pixel: Any) -> Definition:
    """Find a block's upper and lower left neighbours, and how far right and down of the first it falls.

    `place` is the centre of its first pixel, then the matrix. The second half of each array starts at ROOM.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        image, (x, y, *matrix) = unpack_tuple(b, args[3]), unpack_tuple(b, args[4])
        halves, centres = (args[2], b.add(args[2], INT64(ROOM))), Lanes.of(b, ir.DoubleType(), range(BLOCK)) + x
        cells, inside = [], Lanes.of(b, ir.IntType(1), [1] * BLOCK)
        for (by_x, by_y, offset), side, half in zip((matrix[:3], matrix[3:]), image[1::-1], halves, strict=True):
            position, length = centres * by_x + b.fmul(by_y, y) + offset, centres.like(side)
            inside &= position.compare(">=", 0) & position.compare("<", length)
            position = (position - 0.5).at_least(0).at_most(length - 1)
            cells.append(position.to(INT32))
            (position - cells[-1].to(position.element)).to(FLOAT).store(context, weights, args[1], half)
        column, row = cells
        upper = row * image[1] + column
        lower = (upper + image[1]).where((row + 1).compare("<", image[0]), upper)
        for index, half in zip((upper, lower), halves, strict=True):
            _addresses(image, index, inside, pixel.literal_value).store(context, addresses, args[0], half)
        # The fill has no neighbour.
        Lanes.load(context, b, weights, args[1], args[2], BLOCK).where(inside, 0).store(
            context, weights, args[1], args[2]
        )
        return context.get_dummy_value()

    return types.void(addresses, weights, types.intp, SOURCE, types.UniTuple(types.float64, 8), pixel), emit


@intrinsic(object)
def _interpolate(_: Any, addresses: Any, weights: Any, at: Any, target: Any, pixel: Any) -> Definition:
    size = pixel.literal_value
    pair = ir.IntType(64 if size == 3 else 16)

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        halves = args[2], b.add(args[2], INT64(ROOM))
        across, down = (Lanes.load(context, b, weights, args[1], half, BLOCK) for half in halves)
        rows = []
        for half in halves:
            pairs, cells = ir.VectorType(pair, BLOCK)(None), context.make_array(addresses)(context, b, args[0]).data
            for lane in range(BLOCK):
                address = b.inttoptr(b.load(b.gep(cells, [b.add(half, INT64(lane))])), pair.as_pointer())
                pairs = b.insert_element(pairs, b.load(address, align=1), INT32(lane))
            left, right = ((Lanes(b, pairs) >> 8 * size * side).to(INT32).view(BYTE) for side in range(2))
            ends = [[side.widened_bytes(range(c, 4 * BLOCK, 4)) for side in (left, right)] for c in range(size)]
            rows.append([start + (end - start) * across for start, end in ends])
        mixed = [(upper + (lower - upper) * down).to(INT32) for upper, lower in zip(*rows, strict=True)]
        packed_pixels(context, mixed).store(context, target, args[3], b.mul(args[2], INT64(size)))
        return context.get_dummy_value()

    return types.void(addresses, weights, types.intp, target, pixel), emit


def bilinear(step: Record, job: Record, source: Array, target: Array) -> int:
    a, b, c, d, e, f = origins(step, job)
    width, first = job.width, job.first_row
    image = _describe(job, source, stack(TAIL_BYTES, np.uint8), stack(1, np.int64))
    addresses, weights, mixed = stack(TWO_ROOMS, np.int64), stack(TWO_ROOMS, np.float32), stack(ROOM_BYTES, np.uint8)
    for i in range(TWO_ROOMS):  # A tile's last block may reach past what was located.
        addresses[i], weights[i] = image[4], 0
    at, x, y, stop = 0, 0, first, first + len(target) // (width * PIXEL)
    while y < stop:
        count = 0
        while count < TILE and y < stop:
            _locate_between(addresses, weights, count, image, (x + 0.5, y + 0.5, a, b, c, d, e, f), PIXEL)
            count += min(BLOCK, width - x)
            x, y = (x + BLOCK, y) if x + BLOCK < width else (0, y + 1)
        for i in range(0, count, BLOCK):
            _interpolate(addresses, weights, i, mixed, PIXEL)
        copy(target, at, mixed, 0, count * PIXEL)
        at += count * PIXEL
    return 0
