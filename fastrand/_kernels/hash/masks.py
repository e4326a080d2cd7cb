"""Sets of a tile's lanes, as a bit each, and as lists."""

from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.compile import Array, inline, u32, u64
from fastrand._core.llvm.emit import INT32, INT64, Definition, has_feature, intrinsic
from fastrand._core.llvm.intrinsics import count_ones, cpu_has, trailing_zeros
from fastrand._core.llvm.lanes import Lanes


@intrinsic(int)
def equal_mask(_: Any, array: Any, other: Any, start: Any) -> Definition:
    """Bit i says whether `array[start + i]` equals `other`, or its element there. It reads 64 of each."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        theirs = Lanes.load(context, b, other, args[1], args[2], 64) if isinstance(other, types.Array) else args[1]
        return b.bitcast(Lanes.load(context, b, array, args[0], args[2], 64).compare("==", theirs).value, INT64)

    return types.uint64(array, types.unliteral(other), types.int64), emit


@intrinsic(object)
def _compress(_: Any, mask: Any, base: Any, lanes: Any, at: Any) -> Definition:
    """Write `base + i` for each set bit i of the low 32 to `lanes[at:]`, and rubbish after them up to 32."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if has_feature(context, "avx512vbmi2"):
            numbers = Lanes.of(b, ir.IntType(16), range(32)) + args[1]
            flags = b.bitcast(b.trunc(args[0], INT32), ir.VectorType(ir.IntType(1), 32))
            numbers.call("llvm.x86.avx512.mask.compress.v32i16", numbers, flags).store(context, lanes, args[2], args[3])
        return context.get_dummy_value()

    return types.void(types.uint64, types.int64, lanes, types.int64), emit


@inline
def list_lanes(mask: int, base: int, length: int, lanes: Array, count: int) -> int:
    """Append the lanes from `base` whose bits are set, below `length`, to `count` uint16. Returns the new count."""
    mask &= u64(-1) >> u64(max(base + 64 - length, 0))
    if cpu_has("avx512vbmi2"):
        _compress(mask, base, lanes, count)
        _compress(mask >> u64(32), base + 32, lanes, count + count_ones(u64(u32(mask))))
        return count + count_ones(mask)
    while mask:
        lanes[u64(count)], count, mask = base + trailing_zeros(mask), count + 1, mask & (mask - u64(1))
    return count
