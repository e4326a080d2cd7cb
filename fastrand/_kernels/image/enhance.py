"""Routines that blend an image with a duller version of itself, in Pillow's arithmetic."""

from typing import Any

from numba import types

from fastrand._core.compile import Array, f32, i64, inline, u8, u16, u32, u64
from fastrand._core.intrinsics import INT32, Definition, float_from_bits, intrinsic
from fastrand._kernels.image.memory import BYTE, copy
from fastrand._kernels.image.steps import NUMBERS, PIXEL

SUM_BLOCK = 1 << 24  # So many bytes sum to less than 2^32.


@intrinsic(int)
def blend(_: Any, base: Any, value: Any, factor: Any) -> Definition:
    """base + factor * (value - base) for two bytes, in float32, clipped and truncated."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        real = args[2].type
        start, end = (b.uitofp(byte, real) for byte in args[:2])
        mixed = b.fadd(start, b.fmul(args[2], b.fsub(end, start)))
        for comparison, limit in (">", real(0)), ("<", real(255)):
            mixed = b.select(b.fcmp_ordered(comparison, mixed, limit), mixed, limit)
        return b.trunc(b.fptosi(mixed, INT32), BYTE)

    return types.uint8(types.uint8, types.uint8, types.float32), emit


@inline
def _grey(image: Array, pixel: int) -> int:
    red, green, blue = image[u64(3 * pixel)], image[u64(3 * pixel + 1)], image[u64(3 * pixel + 2)]
    return u8(u32(19595 * red + 38470 * green + 7471 * blue + 32768) >> 16)


def color(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    if PIXEL == 1:
        copy(target, 0, source, 0, len(source))
        return 0
    factor = f32(float_from_bits(step[NUMBERS]))
    for i in range(height * width):
        grey = _grey(source, i)
        red, green, blue = source[u64(3 * i)], source[u64(3 * i + 1)], source[u64(3 * i + 2)]
        target[u64(3 * i)] = blend(grey, red, factor)
        target[u64(3 * i + 1)] = blend(grey, green, factor)
        target[u64(3 * i + 2)] = blend(grey, blue, factor)
    return 0


def contrast(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    pixels, total = height * width, 0
    for start in range(0, pixels, SUM_BLOCK):
        part = u32(0)
        for i in range(start, min(start + SUM_BLOCK, pixels)):
            part = u32(part + (_grey(source, i) if PIXEL == 3 else source[u64(i)]))
        total += i64(part)
    mean, factor = u8(total / pixels + 0.5), f32(float_from_bits(step[NUMBERS]))
    for i in range(len(source)):
        target[i] = blend(mean, source[i], factor)
    return 0


@inline
def _across(image: Array, at: int, step: int) -> int:
    return u16(image[u64(at - step)] + image[u64(at)] + image[u64(at + step)])


def sharpness(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    if height < 3 or width < 3:
        copy(target, 0, source, 0, len(source))
        return 0
    factor, line = f32(float_from_bits(step[NUMBERS])), width * PIXEL
    # One long loop runs across the ends of rows too. The border is put back afterwards.
    edge = line + PIXEL
    for i in range(edge, len(source) - edge):
        around = _across(source, i - line, PIXEL) + _across(source, i, PIXEL) + _across(source, i + line, PIXEL)
        value = source[u64(i)]
        target[u64(i)] = blend(u8(u16(around + u16(4) * value + u16(6)) // u16(13)), value, factor)
    copy(target, 0, source, 0, edge)
    for y in range(2, height - 1):
        copy(target, y * line - PIXEL, source, y * line - PIXEL, 2 * PIXEL)
    copy(target, len(source) - edge, source, len(source) - edge, edge)
    return 0
