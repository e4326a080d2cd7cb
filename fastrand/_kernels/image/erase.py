"""Erasing a random box, from bytes or from the floats that they became."""

import math

import numpy as np

from fastrand._core import vmath
from fastrand._core.compile import Array, f32, i32, i64, inline, u32, u64
from fastrand._core.llvm.halves import to_half
from fastrand._core.llvm.intrinsics import address_of, call, reinterpret, stack
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.places import BOX_DRAWS, random_box
from fastrand._kernels.image.steps import Record, bits_after

TILE = 256
LEVELS_FROM = 6  # The step's numbers from here on are each channel's value.


def noise(step: Record, job: Record, unused: Array, target: Array) -> int:
    """Fill a tile of float32 from place `job.state` of the op's stream: standard normal, or for bytes uniform."""
    values, word, first = reinterpret(target, np.float32), job.word, BOX_DRAWS + job.state
    if job.itemsize == 1:
        for i in range(len(values)):
            values[i] = i32(bits_after(word, first + i) >> u64(56))
        return 0
    for i in range(len(values)):
        bits = bits_after(word, first + i)
        values[i] = math.sqrt(f32(-2) * vmath.log_unit(u32(bits))) * vmath.point_on_circle(u32(bits >> u64(32)))[0]
    return 0


@inline
def _write(values: Array, target: Array, first: int, stride: int, itemsize: int) -> None:
    halves, floats = reinterpret(target, np.uint16), reinterpret(target, np.float32)
    if itemsize == 4:
        for i in range(len(values)):
            floats[u64(first + i * stride)] = values[i]
    else:
        for i in range(len(values)):
            if itemsize == 2:
                halves[u64(first + i * stride)] = to_half(values[i])
            else:
                target[u64(first + i * stride)] = i32(values[i])


def erase(step: Record, job: Record, source: Array, target: Array) -> int:
    """The step's `finish` is `noise`, or nothing for constant values."""
    if address_of(source) != address_of(target):
        copy(target, 0, source, 0, len(source))
    if not random_box(step, job, i64(1)) or not job.tall:
        return 0
    planar, size, tile = job.planar and job.itemsize > 1, job.itemsize, stack(TILE, np.float32)
    by_column, by_channel = (1, job.height * job.width) if planar else (job.pixel, 1)
    corner, by_row = (job.top * job.width + job.left) * by_column, job.width * by_column
    for channel in range(job.pixel):
        for i in range(TILE):
            tile[i] = step.numbers[LEVELS_FROM + channel]
        for y in range(job.tall if step.finish else 1):
            for x in range(0, job.wide, TILE):
                values = tile[: job.wide - x]
                if step.finish:
                    job.state = (channel * job.tall + y) * job.wide + x
                    call(step.finish, (step, job, source, reinterpret(values, np.uint8)))
                _write(values, target, corner + channel * by_channel + y * by_row + x * by_column, by_column, size)
    for plane in range(0 if step.finish else job.pixel if planar else 1):
        first = (corner + plane * by_channel) * size
        for y in range(1, job.tall):
            copy(target, first + y * by_row * size, target, first, job.wide * by_column * size)
    return 0
