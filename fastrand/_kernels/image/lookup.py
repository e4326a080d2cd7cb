"""Applying a lookup table to each channel."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import Array, u64
from fastrand._core.llvm.emit import INT64, Definition, for_range, has_feature, intrinsic
from fastrand._core.llvm.intrinsics import memory_at
from fastrand._core.llvm.lanes import Lanes
from fastrand._kernels.image.steps import PIXEL, Record

LEVELS = 256
GROUP = 64
FAST_LOOKUPS = "avx512vbmi"  # With this feature, a lookup costs less than arithmetic.
PERMUTE = "llvm.x86.avx512.vpermi2var.qi.512"


@intrinsic(int)
def look_up_groups(_: Any, tables: Any, source: Any, target: Any, pixel: Any) -> Definition:
    """Map every whole group of 64 pixels, if the CPU has FAST_LOOKUPS. Returns the pixels done."""
    channels = pixel.literal_value

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if not has_feature(context, FAST_LOOKUPS):
            return INT64(0)

        def look_up(values: Lanes, channel: int) -> Lanes:
            first, second, third, fourth = quarters[4 * channel : 4 * channel + 4]
            upper_half = values.compare("<", 0)
            return third.call(PERMUTE, values, fourth).where(upper_half, first.call(PERMUTE, values, second))

        quarters = [
            Lanes.load(context, b, tables, args[0], INT64(i), GROUP) for i in range(0, channels * LEVELS, GROUP)
        ]
        groups = b.udiv(context.make_array(source)(context, b, args[1]).nitems, INT64(channels * GROUP))
        with for_range(b, groups) as loop:
            for offset in range(0, channels * GROUP, GROUP):
                start = b.add(b.mul(loop.index, INT64(channels * GROUP)), INT64(offset))
                values = Lanes.load(context, b, source, args[1], start, GROUP)
                mapped = look_up(values, 0)
                for channel in range(1, channels):
                    own = Lanes.of(b, ir.IntType(1), [(offset + lane) % channels == channel for lane in range(GROUP)])
                    mapped = look_up(values, channel).where(own, mapped)
                mapped.store(context, target, args[2], start)
        return b.mul(groups, INT64(GROUP))

    return types.int64(tables, source, target, pixel), emit


def look_up(step: Record, job: Record, source: Array, target: Array) -> int:
    """Apply the tables of a job."""
    tables = memory_at(job.tables, PIXEL * LEVELS, np.uint8)
    for i in range(look_up_groups(tables, source, target, PIXEL), job.height * job.width):
        for channel in range(PIXEL):
            at = u64(PIXEL * i + channel)
            target[at] = tables[u64(channel * LEVELS + source[at])]
    return 0
