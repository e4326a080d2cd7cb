"""Vectors of levels, packed into pixels."""

from typing import Any

from llvmlite import ir

from fastrand._core.llvm.emit import BYTE, call_llvm, has_feature
from fastrand._core.llvm.lanes import Lanes

BLOCK = 16  # Pixels that are worked on together.


def packed_pixels(context: Any, channels: list[Lanes]) -> Lanes:
    """A block of pixels, from one or three vectors of int32, which are clipped to 0 to 255."""
    if len(channels) == 3 and has_feature(context, "avx512bw"):
        # LLVM does not find these, which clip and narrow at once. They leave each channel in runs of four.
        b, (red, green, blue) = channels[0].b, (channel.value for channel in channels)
        words = ir.VectorType(ir.IntType(16), 2 * BLOCK)
        halves = [call_llvm(b, "llvm.x86.avx512.packssdw.512", words, *pair) for pair in ((red, green), (blue, blue))]
        runs = Lanes(b, call_llvm(b, "llvm.x86.avx512.packuswb.512", ir.VectorType(BYTE, 4 * BLOCK), *halves))
        return runs.pick(i // 4 * 16 + 4 * channel + i % 4 for i in range(BLOCK) for channel in range(3))
    first, *rest = (channel.at_least(0).at_most(255) for channel in channels)
    if not rest:
        return first.to(BYTE)
    return (first | rest[0] << 8 | rest[1] << 16).view(BYTE).pick(i for i in range(4 * BLOCK) if i % 4 < 3)
