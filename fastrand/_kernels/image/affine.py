"""Shears and rotations.

The numbers are a, b, d, e and `centred`. Pixel (x, y) comes from (a x + b y + c, d x + e y + f),
where c and f keep the centre in place, or the top-left corner. A row is done in tiles: a vector
loop finds each pixel's address, which for a pixel outside the image is that of the fill, and a
second loop fetches them without a branch.
"""

import math

import numpy as np

from fastrand._core.compile import Array, f32, f64, helper, i32, i64, inline, u8, u32, u64
from fastrand._core.intrinsics import stack
from fastrand._kernels.image.memory import address_of, copy, memory_at
from fastrand._kernels.image.rows import paint
from fastrand._kernels.image.steps import FILL, NUMBERS, PIXEL

TILE = 256
PAIR_BYTES = 8 * TILE
ONE = 1 << 16  # Pillow's fixed point, which it uses while every coordinate is below FIXED_LIMIT.
FIXED_LIMIT = 32768.0


@helper
def _matrix(step: Array, height: int, width: int) -> tuple[float, float, float, float, float, float]:
    numbers = memory_at(address_of(step) + 8 * NUMBERS, 5, np.float64)
    a, b, d, e, x, y = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4] * width / 2, numbers[4] * height / 2
    return a, b, a * -x + b * -y + x, d, e, d * -x + e * -y + y


@inline
def _fixed(value: float) -> int:
    return i64(math.floor(value * ONE + 0.5))


def nearest(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    a, b, c, d, e, f = _matrix(step, height, width)
    reach = 0.0
    for corner in range(4):
        x, y = (corner & 1) * width, (corner >> 1) * height
        reach = max(reach, abs(x * a + y * b + c), abs(x * d + y * e + f))
    if reach >= FIXED_LIMIT:
        paint(step, target, i64(0), len(target), i64(PIXEL))
        row_x, row_y = c + b * 0.5 + a * 0.5, f + e * 0.5 + d * 0.5
        for y in range(height):
            from_x, from_y = row_x, row_y
            for x in range(width):
                if 0 <= from_x < width and 0 <= from_y < height:
                    copy(target, (y * width + x) * PIXEL, source, (i64(from_y) * width + i64(from_x)) * PIXEL, PIXEL)
                from_x, from_y = from_x + a, from_y + d
            row_x, row_y = row_x + b, row_y + e
        return 0

    x_by_x, x_by_y, x_start = _fixed(a), _fixed(b), _fixed(c + a * 0.5 + b * 0.5)
    y_by_x, y_by_y, y_start = _fixed(d), _fixed(e), _fixed(f + d * 0.5 + e * 0.5)
    if x_by_x == ONE and y_by_x == 0 and y_by_y == ONE and y_start >> 16 == 0:  # Each row only slides.
        paint(step, target, i64(0), len(target), i64(PIXEL))
        for y in range(height):
            shift = (x_start + y * x_by_y) >> 16
            if abs(shift) < width:
                to, start = y * width + max(-shift, 0), y * width + max(shift, 0)
                copy(target, to * PIXEL, source, start * PIXEL, (width - abs(shift)) * PIXEL)
        return 0

    addresses, image, fill = stack(TILE, np.int64), address_of(source), address_of(step) + 8 * FILL
    for y in range(height):
        for first in range(0, width, TILE):
            count = min(TILE, width - first)
            tile_x, tile_y = x_start + y * x_by_y + first * x_by_x, y_start + y * y_by_y + first * y_by_x
            for i in range(count):
                column, row = u32(i32(tile_x + i * x_by_x) >> 16), u32(i32(tile_y + i * y_by_x) >> 16)
                inside = (column < u32(width)) & (row < u32(height))
                addresses[i] = image + i64(u32(row * u32(width) + column)) * PIXEL if inside else fill
            for i in range(count):
                copy(target, (y * width + first + i) * PIXEL, memory_at(addresses[i], PIXEL, np.uint8), 0, PIXEL)
    return 0


@inline
def _between(pair: int, channel: int, pixel: int, weight: float) -> float:
    left, right = f32(u8(pair >> u64(8 * channel))), f32(u8(pair >> u64(8 * (channel + pixel))))
    return left + (right - left) * weight


def bilinear(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    a, b, c, d, e, f = _matrix(step, height, width)
    # Two neighbours are fetched as one word. Near the image's end, that word is read from a padded copy.
    tail, tail_start = stack(16, np.uint8), max(len(source) - 8, 0)
    copy(tail, 0, source, tail_start, len(source) - tail_start)
    image, moved_tail, fill = address_of(source), address_of(tail) - tail_start, address_of(step) + 8 * FILL
    uppers, lowers = stack(TILE, np.int64), stack(TILE, np.int64)
    across, down = stack(TILE, np.float32), stack(TILE, np.float32)
    for y in range(height):
        for first in range(0, width, TILE):
            count = min(TILE, width - first)
            for i in range(count):
                centre = f64(i32(first + i)) + 0.5
                from_x, from_y = a * centre + b * (y + 0.5) + c, d * centre + e * (y + 0.5) + f
                inside = (from_x >= 0) & (from_x < width) & (from_y >= 0) & (from_y < height)
                from_x = min(max(from_x - 0.5, 0.0), width - 1.0) if inside else 0.0
                from_y = min(max(from_y - 0.5, 0.0), height - 1.0) if inside else 0.0
                column, row = i32(from_x), i32(from_y)
                across[i], down[i] = from_x - column, from_y - row
                upper = i64(u32(row * i32(width) + column)) * PIXEL
                lower = upper + width * PIXEL if row < height - 1 else upper
                uppers[i] = upper + (image if upper < tail_start else moved_tail) if inside else fill
                lowers[i] = lower + (image if lower < tail_start else moved_tail) if inside else fill
            for i in range(count):
                copy(
                    memory_at(address_of(uppers), PAIR_BYTES, np.uint8), 8 * i, memory_at(uppers[i], 8, np.uint8), 0, 8
                )
                copy(
                    memory_at(address_of(lowers), PAIR_BYTES, np.uint8), 8 * i, memory_at(lowers[i], 8, np.uint8), 0, 8
                )
            for i in range(count):
                for channel in range(PIXEL):
                    above = _between(u64(uppers[i]), channel, PIXEL, across[i])
                    beneath = _between(u64(lowers[i]), channel, PIXEL, across[i])
                    target[u64((y * width + first + i) * PIXEL + channel)] = i32(above + (beneath - above) * down[i])
    return 0
