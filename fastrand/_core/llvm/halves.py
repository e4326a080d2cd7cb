"""float16, which Numba lacks. It is held as uint16, and computed with as float32."""

from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import INT32, Definition, has_feature, intrinsic

FLOAT, HALF, INT16 = ir.FloatType(), ir.HalfType(), ir.IntType(16)
DROPPED = 13  # The bits of a float32's fraction that a float16 lacks.
REBIAS = (127 - 15) << 23
# As the bits of a float32: the least normal float16, the least that is infinite, and infinity.
LEAST_NORMAL, TOO_LARGE, INFINITY = (127 - 14) << 23, (127 + 16) << 23, 255 << 23


def _in_hardware(context: Any) -> bool:
    """Elsewhere LLVM would call a library function that is not linked in."""
    return has_feature(context, "f16c") or has_feature(context, "fp-armv8")


@intrinsic(int)
def to_half(_: Any, value: Any) -> Definition:
    """The bits of the float16 nearest to a float32, ties to even."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if _in_hardware(context):
            return b.bitcast(b.fptrunc(args[0], HALF), INT16)
        bits = b.bitcast(args[0], INT32)
        size, sign = b.and_(bits, INT32(2**31 - 1)), b.and_(b.lshr(bits, INT32(16)), INT32(0x8000))
        odd = b.and_(b.lshr(size, INT32(DROPPED)), INT32(1))
        normal = b.lshr(b.add(b.add(size, INT32(2 ** (DROPPED - 1) - 1 - REBIAS)), odd), INT32(DROPPED))
        # The last bit of 0.5 is worth the least subnormal, so adding it does the rounding.
        subnormal = b.and_(b.bitcast(b.fadd(b.bitcast(size, FLOAT), FLOAT(0.5)), INT32), INT32(0xFFFF))
        result = b.select(b.icmp_signed("<", size, INT32(LEAST_NORMAL)), subnormal, normal)
        result = b.select(b.icmp_signed(">=", size, INT32(TOO_LARGE)), INT32(0x7C00), result)
        result = b.select(b.icmp_signed(">", size, INT32(INFINITY)), INT32(0x7E00), result)
        return b.trunc(b.or_(result, sign), INT16)

    return types.uint16(types.float32), emit


@intrinsic(float)
def from_half(_: Any, bits: Any) -> Definition:
    """The float32 that the bits of a float16 stand for."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if _in_hardware(context):
            return b.fpext(b.bitcast(args[0], HALF), FLOAT)
        wide = b.zext(args[0], INT32)
        size, sign = b.and_(wide, INT32(0x7FFF)), b.shl(b.and_(wide, INT32(0x8000)), INT32(16))
        normal = b.add(b.shl(size, INT32(DROPPED)), INT32(REBIAS))
        subnormal = b.bitcast(b.fmul(b.sitofp(size, FLOAT), FLOAT(2.0**-24)), INT32)
        result = b.select(b.icmp_signed("<", size, INT32(0x400)), subnormal, normal)
        result = b.select(b.icmp_signed(">=", size, INT32(0x7C00)), b.or_(normal, INT32(INFINITY)), result)
        return b.bitcast(b.or_(result, sign), FLOAT)

    return types.float32(types.uint16), emit
