"""Routines that bring an image into packed form, and out of it."""

from typing import Any

import numpy as np

from fastrand._core.compile import Array, by_type, entry, f32, i32, i64, inline, u8, u64
from fastrand._core.llvm.halves import from_half, to_half
from fastrand._core.llvm.intrinsics import memory_at, reinterpret, stack
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.steps import PIXEL, Record

PERIOD = 48  # Whole vectors and whole pixels.


def as_float(item: Any) -> float:
    """A uint8, the bits of a float16, or a float32, as a float32."""
    raise NotImplementedError


def as_item(array: Array, value: float) -> Any:
    """A float32 as the nearest item that `array` can hold. For uint8 it must be in range."""
    raise NotImplementedError


by_type(
    lambda item: (lambda item: from_half(item)) if item.bitwidth == 16 else lambda item: f32(item),
    as_float,
    forceinline=True,
)
_NARROWERS = {
    8: lambda array, value: u8(i32(value + f32(0.5))),
    16: lambda array, value: to_half(value),
    32: lambda array, value: value,
}
by_type(lambda array, value: _NARROWERS[array.dtype.bitwidth], as_item, forceinline=True)


def gather(step: Record, job: Record, frame: Array, target: Array) -> int:
    """Pack an image. In place of a source it gets the bytes of the image's address and three strides."""
    fields, height, width = reinterpret(frame, np.int64), job.height, job.width
    first, by_row, by_column, by_channel = fields[0], fields[1], fields[2], fields[3]
    if by_row == width * by_column:  # One long row gives the vector loops their full speed.
        height, width = 1, height * width
    for y in range(height):
        start, to = first + y * by_row, y * width * PIXEL
        if by_column == PIXEL and (PIXEL == 1 or by_channel == 1):
            copy(target, to, memory_at(start, width * PIXEL, np.uint8), 0, width * PIXEL)
        elif PIXEL == 3 and by_column == 1:
            for x in range(width):
                for channel in range(3):
                    target[u64(to + 3 * x + channel)] = memory_at(start + channel * by_channel, width, np.uint8)[x]
        elif PIXEL == 3 and by_column == 4 and by_channel == 1:  # As Pillow keeps them.
            row = memory_at(start, 4 * width, np.uint8)
            for x in range(width):
                for channel in range(3):
                    target[u64(to + 3 * x + channel)] = row[u64(4 * x + channel)]
        else:
            for x in range(width):
                for channel in range(PIXEL):
                    value = memory_at(start + x * by_column + channel * by_channel, 1, np.uint8)[0]
                    target[u64(to + PIXEL * x + channel)] = value
    return 0


def scatter(step: Record, job: Record, source: Array, target: Array) -> int:
    """Write three planes."""
    pixels = job.height * job.width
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


@inline
def _normalize(step: Record, job: Record, source: Array, result: Array, pixel: int) -> int:
    """The numbers are three means, then three reciprocal deviations, in levels of 0 to 255."""
    means, scales, pixels = stack(PERIOD, np.float32), stack(PERIOD, np.float32), job.height * job.width
    for i in range(PERIOD):
        means[i], scales[i] = step.numbers[i % pixel], step.numbers[3 + i % pixel]
    if pixel == 3 and job.planar:
        for i in range(pixels):
            red, green, blue = source[u64(3 * i)], source[u64(3 * i + 1)], source[u64(3 * i + 2)]
            result[i] = as_item(result, (f32(red) - means[0]) * scales[0])
            result[u64(pixels + i)] = as_item(result, (f32(green) - means[1]) * scales[1])
            result[u64(2 * pixels + i)] = as_item(result, (f32(blue) - means[2]) * scales[2])
        return 0
    whole = len(source) - len(source) % PERIOD
    for start in range(0, whole, PERIOD):
        for i in range(PERIOD):
            result[u64(start + i)] = as_item(result, (f32(source[u64(start + i)]) - means[i]) * scales[i])
    for i in range(len(source) - whole):
        result[u64(whole + i)] = as_item(result, (f32(source[u64(whole + i)]) - means[i]) * scales[i])
    return 0


def normalize(step: Record, job: Record, source: Array, target: Array) -> int:
    return _normalize(step, job, source, reinterpret(target, np.float32), i64(PIXEL))


def normalize_to_halves(step: Record, job: Record, source: Array, target: Array) -> int:
    return _normalize(step, job, source, reinterpret(target, np.uint16), i64(PIXEL))
