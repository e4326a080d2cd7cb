"""Routines that make lookup tables from the values that each channel holds."""

from typing import Any

import numpy as np
from numba import types

from fastrand._core.compile import Array, f64, i32, i64, u8, u32, u64
from fastrand._core.llvm.emit import INT32, INT64, Definition, alloca_once_value, for_range_slice, intrinsic
from fastrand._core.llvm.intrinsics import address_of, cpu_has, memory_at, stack
from fastrand._core.llvm.lanes import Lanes
from fastrand._kernels.image.lookup import GROUP, LEVELS, look_up_groups
from fastrand._kernels.image.packing import BLOCK
from fastrand._kernels.image.steps import PIXEL, REMAPPED_AND_COUNTED, UNTOUCHED, Record
from fastrand._kernels.image.tally import CHUNK, FAST_TALLIES, PILE, PILES, ROUND, count_pile, deal

# Neighbouring pixels are often equal. Giving each of 12 bytes in a row its own counters keeps one
# increment from waiting for the last. The gap keeps equal levels of two sets off one cache set.
SETS = 12
SET_STRIDE = LEVELS + 16
COUNTERS = SETS * SET_STRIDE
# Whole vectors and whole pixels.
RANGE_BLOCK = 192


def autocontrast(step: Record, job: Record, source: Array, target: Array) -> int:
    lows, highs = stack(RANGE_BLOCK, np.uint8), stack(RANGE_BLOCK, np.uint8)
    for i in range(RANGE_BLOCK):
        lows[i], highs[i] = 255, 0
    whole = len(source) - len(source) % RANGE_BLOCK
    for start in range(0, whole, RANGE_BLOCK):
        for i in range(RANGE_BLOCK):
            lows[i], highs[i] = min(lows[i], source[u64(start + i)]), max(highs[i], source[u64(start + i)])
    for i in range(len(source) - whole):
        lows[i], highs[i] = min(lows[i], source[u64(whole + i)]), max(highs[i], source[u64(whole + i)])
    for channel in range(PIXEL):
        low, high = u8(255), u8(0)
        for i in range(RANGE_BLOCK // PIXEL):
            low, high = min(low, lows[u64(PIXEL * i + channel)]), max(high, highs[u64(PIXEL * i + channel)])
        origin, reciprocal = (f64(low), 1.0 / (high - low)) if high > low else (0.0, 1.0 / 255)
        for level in range(LEVELS):
            stretched = i32(((level - origin) * 255 + 0.5) * reciprocal)  # A floor division, as in `equalize`.
            target[u64(channel * LEVELS + level)] = min(max(stretched, i32(0)), i32(255))
    return 0


@intrinsic(object)
def _sum_those_before(_: Any, counts: Any) -> Definition:
    """Replace each of a histogram's counts with the total of the lower levels."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        zeros = Lanes.of(b, INT32, [0] * BLOCK)
        earlier = alloca_once_value(b, zeros.value)
        with for_range_slice(b, INT64(0), INT64(LEVELS), INT64(BLOCK)) as (level, _):
            own = sums = Lanes.load(context, b, counts, args[0], level, BLOCK)
            for shift in 1, 2, 4, 8:
                sums += zeros.pick(range(BLOCK - shift, 2 * BLOCK - shift), sums)
            carried = Lanes(b, b.load(earlier))
            (sums - own + carried).store(context, counts, args[0], level)
            b.store((carried + sums.pick([BLOCK - 1] * BLOCK)).value, earlier)
        return context.get_dummy_value()

    return types.void(counts), emit


def equalize(step: Record, job: Record, source: Array, target: Array) -> int:
    """The job has room for the histograms of `source`, and its state says what has been done so far."""
    counts, state, pixels = memory_at(job.counts, len(target), np.uint32), job.state, job.height * job.width
    channels = len(target) // LEVELS  # Were this a constant, LLVM would compile a copy of the code for each.
    if state != REMAPPED_AND_COUNTED:
        for i in range(len(counts)):
            counts[i] = 0
        if cpu_has(FAST_TALLIES):
            piles, done = stack(PILES, np.uint8), pixels // GROUP * GROUP
            for first in range(0, done, CHUNK):
                for channel in range(channels):
                    ends = deal(source, first * PIXEL, min(CHUNK, done - first) // GROUP, channel, PIXEL, piles)
                    for pile in range(4):
                        start, level = pile * PILE, channel * LEVELS + pile * GROUP
                        count_pile(piles, start, ends[pile], counts, level)
                        counts[level] -= (start - ends[pile]) % ROUND
        else:
            counters, done = stack(COUNTERS, np.uint32), len(source) // SETS * SETS // PIXEL
            for i in range(COUNTERS):
                counters[i] = 0
            for start in range(0, done * PIXEL, SETS):
                for i in range(SETS):
                    counters[u64(i * SET_STRIDE + source[u64(start + i)])] += u32(1)
            for i in range(SETS):
                for level in range(LEVELS):
                    counts[u64(i % PIXEL * LEVELS + level)] += counters[u64(i * SET_STRIDE + level)]
        for i in range(done * PIXEL, len(source)):
            counts[u64(i % PIXEL * LEVELS + source[u64(i)])] += u32(1)

    below, levels = stack(LEVELS, np.uint32), stack(LEVELS, np.uint8)
    for channel in range(channels):
        base = channel * LEVELS
        for level in range(LEVELS):
            below[level] = counts[u64(base + level)] if state == UNTOUCHED else u32(0)
        if state != UNTOUCHED:
            for level in range(LEVELS):  # The histogram of the image as the tables so far would leave it.
                below[target[u64(base + level)]] += counts[u64(base + level)]
        top = LEVELS - 1
        while below[top] == 0:
            top -= 1
        stride = (pixels - i64(below[top])) // 255
        if stride:
            _sum_those_before(below)
            # The extra half keeps each quotient clear of an integer, so that multiplying can stand for dividing.
            half, reciprocal = stride // 2 + 0.5, 1.0 / stride
            for level in range(LEVELS):
                levels[level] = min(i32((f64(below[level]) + half) * reciprocal), i32(255))
            table = memory_at(address_of(target) + base, LEVELS, np.uint8)
            for level in range(look_up_groups(levels, table, table, 1), LEVELS):
                table[u64(level)] = levels[table[u64(level)]]
    return 0
