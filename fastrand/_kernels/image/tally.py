"""Histograms in vector registers, for CPUs that can compress bytes (AVX-512 VBMI2).

A counter in memory takes a cycle a byte at best. Here the bytes are first dealt into four piles
by their top two bits. In a pile, each byte becomes a 64-bit word with one bit set, and carry-save
adders (Harley and Seal) sum those words bit by bit, so that only one word in 16 is ever counted.
"""

from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import (
    BYTE,
    INT32,
    INT64,
    Definition,
    alloca_once_value,
    for_range,
    for_range_slice,
    has_feature,
    intrinsic,
)
from fastrand._core.llvm.lanes import Lanes
from fastrand._kernels.image.lookup import GROUP, PERMUTE

FAST_TALLIES = "avx512vbmi2,gfni,avx512bitalg"
ROUND = 2 * GROUP  # Bytes that the adders take at a time.
CHUNK = 31 * ROUND  # Each round adds up to 8 to a counter of one byte.
PILE = CHUNK + ROUND + GROUP
PILES = 4 * PILE
LOGIC, PARITY, MAJORITY = "llvm.x86.avx512.pternlog.q.512", INT32(0x96), INT32(0xE8)  # And two truth tables for it.


@intrinsic(tuple[int, int, int, int])
def deal(_: Any, source: Any, start: Any, groups: Any, channel: Any, pixel: Any, piles: Any) -> Definition:
    """Deal one channel of some groups of 64 pixels, from byte `start`. Returns where each pile ends."""
    result, size = types.UniTuple(types.int64, 4), pixel.literal_value

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        ends = [alloca_once_value(b, INT64(pile * PILE)) for pile in range(4)]
        if has_feature(context, FAST_TALLIES):
            with for_range(b, args[2]) as loop:
                at = b.add(args[1], b.mul(loop.index, INT64(GROUP * size)))
                values, *rest = (
                    Lanes.load(context, b, source, args[0], b.add(at, INT64(GROUP * i)), GROUP) for i in range(size)
                )
                if rest:
                    wanted = Lanes.of(b, BYTE, range(0, 3 * GROUP, 3)) + args[3]
                    values = values.call(PERMUTE, wanted, rest[0])
                    last = rest[1].call("llvm.x86.avx512.permvar.qi.512", wanted)
                    values = last.where(wanted.compare("<", 0), values)
                for pile, home in enumerate(ends):
                    belongs, end = (values & -GROUP).compare("==", pile * GROUP), b.load(home)
                    packed = values.call("llvm.x86.avx512.mask.compress.v64i8", values.like(0), belongs)
                    packed.store(context, piles, args[5], end)
                    b.store(b.add(end, b.ctpop(b.bitcast(belongs.value, INT64))), home)
        return context.make_tuple(b, result, [b.load(home) for home in ends])

    return result(source, types.intp, types.intp, types.intp, pixel, piles), emit


def _ones_by_position(words: Lanes) -> Lanes:
    """For each of the 64 bit positions, how many of eight words have it set, as bytes."""
    b = words.b
    by_byte = words.view(BYTE).pick(8 * word + byte for byte in range(8) for word in range(8))
    units = Lanes.of(b, BYTE, [1 << bit for bit in range(8)] * 8)
    return units.call("llvm.x86.vgf2p8affineqb.512", by_byte, BYTE(0)).call("llvm.ctpop.v64i8")


@intrinsic(object)
def count_pile(_: Any, piles: Any, start: Any, end: Any, counts: Any, level: Any) -> Definition:
    """Add one pile to the 64 counts from `level`. Its last round is filled with zeros, which are counted too."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if not has_feature(context, FAST_TALLIES):
            return context.get_dummy_value()
        Lanes.of(b, BYTE, [0] * ROUND).store(context, piles, args[0], args[2])
        one = Lanes.of(b, INT64, [1] * 8)
        sums = [alloca_once_value(b, one.like(0).value) for _ in range(4)]  # Of weights 1, 2, 4 and 8.
        sixteens = alloca_once_value(b, ir.VectorType(BYTE, GROUP)(None))
        with for_range_slice(b, args[1], args[2], INT64(ROUND)) as (at, _):
            halves = [Lanes.load(context, b, piles, args[0], b.add(at, INT64(i)), GROUP) for i in (0, GROUP)]
            # A rotation looks only at the low six bits of its count.
            words = [one.call("llvm.fshl.v8i64", one, half.view(INT64) >> 8 * i) for half in halves for i in range(8)]
            for home in sums:
                total, carries = Lanes(b, b.load(home)), []
                for x, y in zip(words[::2], words[1::2], strict=True):
                    carries.append(total.call(LOGIC, x, y, MAJORITY))
                    total = total.call(LOGIC, x, y, PARITY)
                b.store(total.value, home)
                words = carries
            b.store((_ones_by_position(words[0]) + Lanes(b, b.load(sixteens))).value, sixteens)
        rest = Lanes.of(b, BYTE, [0] * GROUP)
        for home in reversed(sums):
            rest = rest + rest + _ones_by_position(Lanes(b, b.load(home)))
        found = (Lanes(b, b.load(sixteens)).to(INT32) << 4) + rest.to(INT32)
        (Lanes.load(context, b, counts, args[3], args[4], GROUP) + found).store(context, counts, args[3], args[4])
        return context.get_dummy_value()

    return types.void(piles, types.intp, types.intp, counts, types.intp), emit
