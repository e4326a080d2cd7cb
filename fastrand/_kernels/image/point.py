"""Routines that map every byte by one rule."""

from fastrand._core.compile import Array, u8
from fastrand._core.llvm.intrinsics import float_from_bits
from fastrand._kernels.image.steps import NUMBERS


def solarize(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """Invert the values from an integer threshold up; from 0, that is all of them."""
    threshold = u8(float_from_bits(step[NUMBERS]))
    for i in range(len(source)):
        target[i] = u8(~source[i]) if source[i] >= threshold else source[i]
    return 0


def posterize(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    kept = u8(float_from_bits(step[NUMBERS]))
    for i in range(len(source)):
        target[i] = source[i] & kept
    return 0
