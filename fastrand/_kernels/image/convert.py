"""Routines that bring an image into packed form, and out of it."""

import numpy as np

from fastrand._core.compile import Array, entry, f32, u64
from fastrand._core.llvm.intrinsics import float_from_bits, memory_at, reinterpret, stack
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.steps import NUMBERS, PIXEL


def gather(strides: Array, unused: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """Pack the image at address `u`, whose strides are for rows, columns and channels."""
    by_row, by_column, by_channel = strides[0], strides[1], strides[2]
    if by_row == width * by_column:  # One long row gives the vector loops their full speed.
        height, width = 1, height * width
    for y in range(height):
        start, to = u + y * by_row, y * width * PIXEL
        if by_column == PIXEL and (PIXEL == 1 or by_channel == 1):
            copy(target, to, memory_at(start, width * PIXEL, np.uint8), 0, width * PIXEL)
        elif PIXEL == 3 and by_column == 1:
            for x in range(width):
                for channel in range(3):
                    target[u64(to + 3 * x + channel)] = memory_at(start + channel * by_channel, width, np.uint8)[x]
        else:
            for x in range(width):
                for channel in range(PIXEL):
                    value = memory_at(start + x * by_column + channel * by_channel, 1, np.uint8)[0]
                    target[u64(to + PIXEL * x + channel)] = value
    return 0


def scatter(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """Write three planes."""
    pixels = height * width
    for i in range(pixels):
        red, green, blue = source[u64(3 * i)], source[u64(3 * i + 1)], source[u64(3 * i + 2)]
        target[i], target[u64(pixels + i)], target[u64(2 * pixels + i)] = red, green, blue
    return 0


@entry
def widen(source: Array, target: Array) -> None:
    """Add an opaque fourth byte to each pixel."""
    for i in range(len(target) // 4):
        red, green, blue = source[u64(3 * i)], source[u64(3 * i + 1)], source[u64(3 * i + 2)]
        target[u64(4 * i)], target[u64(4 * i + 1)], target[u64(4 * i + 2)], target[u64(4 * i + 3)] = (
            red,
            green,
            blue,
            255,
        )


# Whole vectors and whole pixels.
PERIOD = 48


def normalize(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """The numbers are three means, then three reciprocal deviations, in levels of 0 to 255."""
    result, pixels = reinterpret(target, np.float32), height * width
    if PIXEL == 1 or u:
        for channel in range(PIXEL):
            mean, scale = (
                f32(float_from_bits(step[NUMBERS + channel])),
                f32(float_from_bits(step[NUMBERS + 3 + channel])),
            )
            for i in range(pixels):
                result[u64(channel * pixels + i)] = (f32(source[u64(PIXEL * i + channel)]) - mean) * scale
        return 0
    means, scales = stack(PERIOD, np.float32), stack(PERIOD, np.float32)
    for i in range(PERIOD):
        means[i], scales[i] = float_from_bits(step[NUMBERS + i % 3]), float_from_bits(step[NUMBERS + 3 + i % 3])
    whole = len(source) - len(source) % PERIOD
    for start in range(0, whole, PERIOD):
        for i in range(PERIOD):
            result[u64(start + i)] = (f32(source[u64(start + i)]) - means[i]) * scales[i]
    for i in range(len(source) - whole):
        result[u64(whole + i)] = (f32(source[u64(whole + i)]) - means[i]) * scales[i]
    return 0
