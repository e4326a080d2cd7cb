"""Integers that are exactly uniform below a bound, by multiplying and rejecting (Lemire, 2019).

A random word times the bound is a fixed-point number, whose whole part is the draw. Some draws
would get one word more than the others. Rejecting each fraction under 2^width mod bound evens
them out. That takes a division, but only a fraction under the bound itself can need it.
"""

import numpy as np

from fastrand._core.compile import Array, helper, inline, u32, u64
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import multiply_high, stack

TILE = 512  # The most that one call draws.


@inline
def scale(bits: int, bound: int) -> tuple[int, int]:
    """(The draw below `bound`, its fraction), from a uint64."""
    return multiply_high(bits, u64(bound)), bits * u64(bound)


@inline
def scale_32(word: int, bound: int) -> tuple[int, int]:
    """The same from a uint32, for a bound under 2^32. A loop over it vectorises."""
    product = u64(word) * u64(u32(bound))
    return product >> u64(32), u32(product)


@inline
def least_fair(bound: int) -> int:
    """The least fraction from `scale` to accept."""
    return (u64(0) - u64(bound)) % u64(bound)


@inline
def least_fair_32(bound: int) -> int:
    return u64(1 << 32) % u64(bound)


@inline
def below(lane: Array, bound: int) -> int:
    """A uint64 uniform on [0, bound)."""
    draw, fraction = scale(next_bits(lane), bound)
    if fraction < u64(bound):  # Once in 2^64 / bound draws.
        least = least_fair(bound)
        while fraction < least:
            draw, fraction = scale(next_bits(lane), bound)
    return draw


@inline
def below_from(stream: Array, bits: int, bound: int) -> int:
    """`below`, from `bits` that `stream` has already given, and from more of it in the rare case that they fail."""
    draw, fraction = scale(bits, bound)
    if fraction < u64(bound):
        spare = stack(8, np.uint64)
        while fraction < least_fair(bound):
            fill_bits(stream, spare, 1)
            draw, fraction = scale(spare[0], bound)
    return draw


@inline
def draw_rising(stream: Array, out: Array, lowest: int) -> None:
    """Fill a tile with out[i] below lowest + i < 2^32. It is `scale` in two halves, which vectorises."""
    bits, unfair = stack(TILE, np.uint64), True
    while unfair:
        fill_bits(stream, bits, len(out))
        doubtful = unfair = False
        for i in range(len(out)):
            bound = u64(u32(lowest + i))
            product = (bits[i] >> u64(32)) * bound + scale_32(u32(bits[i]), bound)[0]
            out[i] = product >> u64(32)
            doubtful |= u32(product) == 0
        if doubtful:  # For one draw in 2^32. Drawing the whole tile again is as exact as redrawing that one.
            for i in range(len(out)):
                unfair |= scale(bits[i], lowest + i)[1] < least_fair(lowest + i)


@helper
def draw_rising_32(stream: Array, out: Array, lowest: int) -> None:
    """`draw_rising` from half the bits. It is quicker for bounds of up to about 2^20, and slower above."""
    words = stack(TILE, np.uint32)
    fill_bits(stream, words, len(out))
    doubtful = False
    for i in range(len(out)):
        out[i], fraction = scale_32(words[i], lowest + i)
        doubtful |= fraction < u32(lowest + i)
    if doubtful:  # For one tile in 2^23 / lowest.
        spare = stack(16, np.uint32)
        for i in range(len(out)):
            fraction = scale_32(words[i], lowest + i)[1]
            while fraction < u32(lowest + i) and fraction < least_fair_32(lowest + i):
                fill_bits(stream, spare, 1)
                out[i], fraction = scale_32(spare[0], lowest + i)
