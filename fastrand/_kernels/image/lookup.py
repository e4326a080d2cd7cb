"""Applying a lookup table to each channel."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastrand._core.compile import Array, u64
from fastrand._core.intrinsics import INT64, Definition, call_llvm, intrinsic
from fastrand._kernels.image.memory import BYTE, memory_at, pointer_into
from fastrand._kernels.image.steps import PIXEL

LEVELS = 256
LANES = 64
VECTOR = ir.VectorType(BYTE, LANES)


def _permutes_bytes(context: Any) -> bool:
    return "+avx512vbmi" in context.codegen().magic_tuple()[2].split(",")


@intrinsic(bool)
def lookups_are_fast(_: Any) -> Definition:
    """Whether a lookup costs no more than arithmetic on this CPU."""
    return types.boolean(), lambda context, b, sig, args: ir.IntType(1)(_permutes_bytes(context))


@intrinsic(int)
def _look_up_vectors(_: Any, tables: Any, source: Any, target: Any, pixel: Any) -> Definition:
    """Map as many whole groups of 64 pixels as there are, if the CPU can. Returns the pixels done."""
    channels = pixel.literal_value

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if not _permutes_bytes(context):
            return INT64(0)

        def vector_at(argument: int, start: Any) -> Any:
            return pointer_into(context, b, sig.args[argument], args[argument], start, INT64(LANES), VECTOR)

        def look_up(values: Any, channel: int) -> Any:
            first, second, third, fourth = quarters[4 * channel : 4 * channel + 4]
            low = call_llvm(b, "llvm.x86.avx512.vpermi2var.qi.512", VECTOR, first, values, second)
            high = call_llvm(b, "llvm.x86.avx512.vpermi2var.qi.512", VECTOR, third, values, fourth)
            return b.select(b.icmp_signed("<", values, VECTOR(None)), high, low)

        quarters = [b.load(vector_at(0, INT64(start)), align=1) for start in range(0, channels * LEVELS, LANES)]
        groups = b.udiv(context.make_array(source)(context, b, args[1]).nitems, INT64(channels * LANES))
        with cgutils.for_range(b, groups) as loop:
            for offset in range(0, channels * LANES, LANES):
                start = b.add(b.mul(loop.index, INT64(channels * LANES)), INT64(offset))
                values = b.load(vector_at(1, start), align=1)
                mapped = look_up(values, 0)
                for channel in range(1, channels):
                    own = [(offset + lane) % channels == channel for lane in range(LANES)]
                    mapped = b.select(ir.VectorType(ir.IntType(1), LANES)(own), look_up(values, channel), mapped)
                b.store(mapped, vector_at(2, start), align=1)
        return b.mul(groups, INT64(LANES))

    return types.int64(tables, source, target, pixel), emit


def look_up(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """Apply the tables at address `u`."""
    tables = memory_at(u, PIXEL * LEVELS, np.uint8)
    for i in range(_look_up_vectors(tables, source, target, PIXEL), height * width):
        for channel in range(PIXEL):
            at = u64(PIXEL * i + channel)
            target[at] = tables[u64(channel * LEVELS + source[at])]
    return 0
