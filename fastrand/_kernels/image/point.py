"""Routines that map every byte by one rule."""

from fastrand._core.compile import Array, u8
from fastrand._kernels.image.steps import Record


def solarize(step: Record, job: Record, source: Array, target: Array) -> int:
    """Invert the values from an integer threshold up; from 0, that is all of them."""
    threshold = u8(step.numbers[0])
    for i in range(len(source)):
        target[i] = u8(~source[i]) if source[i] >= threshold else source[i]
    return 0


def posterize(step: Record, job: Record, source: Array, target: Array) -> int:
    kept = u8(step.numbers[0])
    for i in range(len(source)):
        target[i] = source[i] & kept
    return 0
