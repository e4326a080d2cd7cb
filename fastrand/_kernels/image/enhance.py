"""Routines that blend an image with a duller version of itself, in Pillow's arithmetic."""

from typing import Any

import numpy as np
from numba import types

from fastrand._core.compile import Array, f32, helper, i64, inline, u8, u16, u32, u64
from fastrand._core.llvm.emit import BYTE, INT32, INT64, Definition, intrinsic
from fastrand._core.llvm.intrinsics import cpu_has, stack
from fastrand._core.llvm.lanes import FLOAT, Lanes
from fastrand._kernels.image.lookup import FAST_LOOKUPS, LEVELS, look_up_groups
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.packing import BLOCK, packed_pixels
from fastrand._kernels.image.steps import PIXEL, Record, magnitude

LARGEST_FACTOR = 256  # Every larger one gives the same pixels, and could overflow an int32.
RED, GREEN, BLUE = 19595, 38470, 7471  # Each one's share of grey, out of 2^16.
SUM_BLOCK = 1 << 24  # So many bytes sum to less than 2^32.
SPAN = 4 * 3 * BLOCK  # The bytes that `_color_span` changes.
ROOM = SPAN + BLOCK  # Those that it touches.


@intrinsic(int)
def _blend(_: Any, base: Any, value: Any, factor: Any) -> Definition:
    """base + factor * (value - base) for two bytes: in float32, then rounded half up and clipped."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        start, end = (b.uitofp(byte, FLOAT) for byte in args[:2])
        mixed = b.fptosi(b.fadd(b.fadd(start, b.fmul(args[2], b.fsub(end, start))), FLOAT(0.5)), INT32)
        for relation, limit in (">", INT32(0)), ("<", INT32(255)):
            mixed = b.select(b.icmp_signed(relation, mixed, limit), mixed, limit)
        return b.trunc(mixed, BYTE)

    return types.uint8(types.uint8, types.uint8, types.float32), emit


@inline
def _factor(step: Record, job: Record) -> float:
    return f32(min(magnitude(step, job), LARGEST_FACTOR))


@inline
def grey_at(image: Array, pixel: int) -> int:
    red, green, blue = image[u64(3 * pixel)], image[u64(3 * pixel + 1)], image[u64(3 * pixel + 2)]
    return u32(RED * red + GREEN * green + BLUE * blue + 2**15) >> 16


@helper
def _blend_with_level(level: int, source: Array, target: Array, factor: float) -> None:
    done = 0
    if cpu_has(FAST_LOOKUPS):
        table = stack(LEVELS, np.uint8)
        for value in range(LEVELS):
            table[value] = _blend(level, value, factor)
        done = look_up_groups(table, source, target, 1)
    for i in range(done, len(source)):
        target[u64(i)] = _blend(level, source[u64(i)], factor)


def brightness(step: Record, job: Record, source: Array, target: Array) -> int:
    _blend_with_level(u8(0), source, target, _factor(step, job))
    return 0


def contrast(step: Record, job: Record, source: Array, target: Array) -> int:
    pixels, total = job.height * job.width, 0
    for start in range(0, pixels, SUM_BLOCK):
        part = u32(0)
        for i in range(start, min(start + SUM_BLOCK, pixels)):
            part = u32(part + (grey_at(source, i) if PIXEL == 3 else source[u64(i)]))
        total += i64(part)
    _blend_with_level(u8(total / pixels + 0.5), source, target, _factor(step, job))
    return 0


@intrinsic(object)
def _color_span(_: Any, source: Any, target: Any, start: Any, factor: Any) -> Definition:
    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        # Each stage is done for every block before the next, as one block alone is a long chain of waits.
        starts = [b.add(args[2], INT64(offset)) for offset in range(0, SPAN, 3 * BLOCK)]
        loaded = [Lanes.load(context, b, source, args[0], at, 4 * BLOCK) for at in starts]
        blocks = [[block.widened_bytes(range(c, 3 * BLOCK, 3)) for c in range(3)] for block in loaded]
        greys = [block[0].like(0.5) for block in blocks]
        for c, share in enumerate((RED, GREEN, BLUE)):  # Every sum fits in 24 bits, so float32 is exact.
            weight = greys[0].like(share / 2**16)
            greys = [
                block[c].call("llvm.fmuladd.v16f32", weight, grey) for block, grey in zip(blocks, greys, strict=True)
            ]
        greys = [grey.call("llvm.trunc.v16f32") for grey in greys]
        for at, block, grey in zip(starts, blocks, greys, strict=True):
            blended = [(grey + (channel - grey) * args[3] + 0.5).to(INT32) for channel in block]
            packed_pixels(context, blended).pick([*range(48), *[0] * 16]).store(context, target, args[1], at)
        return context.get_dummy_value()

    return types.void(source, target, types.intp, types.float32), emit


def color(step: Record, job: Record, source: Array, target: Array) -> int:
    if PIXEL == 1:
        copy(target, 0, source, 0, len(source))
        return 0
    factor, last = _factor(step, job), stack(ROOM, np.uint8)
    for start in range(0, len(source), SPAN):
        left = len(source) - start
        if left >= ROOM:
            _color_span(source, target, start, factor)
        else:
            copy(last, 0, source, start, left)
            _color_span(last, last, 0, factor)
            copy(target, start, last, 0, min(left, SPAN))
    return 0


@inline
def _across(image: Array, at: int, step: int) -> int:
    return u16(image[u64(at - step)] + image[u64(at)] + image[u64(at + step)])


def sharpness(step: Record, job: Record, source: Array, target: Array) -> int:
    height, width = job.height, job.width
    if height < 3 or width < 3:
        copy(target, 0, source, 0, len(source))
        return 0
    factor, line = _factor(step, job), width * PIXEL
    # One long loop runs across the ends of rows too. The border is put back afterwards.
    edge = line + PIXEL
    for i in range(edge, len(source) - edge):
        around = _across(source, i - line, PIXEL) + _across(source, i, PIXEL) + _across(source, i + line, PIXEL)
        value = source[u64(i)]
        target[u64(i)] = _blend(u8(u16(around + u16(4) * value + u16(6)) // u16(13)), value, factor)
    copy(target, 0, source, 0, edge)
    for y in range(2, height - 1):
        copy(target, y * line - PIXEL, source, y * line - PIXEL, 2 * PIXEL)
    copy(target, len(source) - edge, source, len(source) - edge, edge)
    return 0
