"""Routines that make lookup tables from the values that each channel holds."""

import numpy as np

from fastrand._core.compile import Array, f64, i32, i64, u8, u32, u64
from fastrand._core.intrinsics import stack
from fastrand._kernels.image.lookup import LEVELS
from fastrand._kernels.image.memory import memory_at
from fastrand._kernels.image.steps import PIXEL

# Neighbouring pixels are often equal. Giving each of 12 bytes in a row its own counters keeps one
# increment from waiting for the last. The gap keeps equal levels of two sets off one cache set.
SETS = 12
SET_STRIDE = LEVELS + 16
COUNTERS = SETS * SET_STRIDE
# Whole vectors and whole pixels.
RANGE_BLOCK = 192


def autocontrast(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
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
        scale = 255.0 / (high - low) if high > low else 1.0
        offset = low * scale if high > low else 0.0
        for level in range(LEVELS):
            target[u64(channel * LEVELS + level)] = min(max(i32(level * scale - offset), i32(0)), i32(255))
    return 0


def equalize(step: Array, source: Array, target: Array, height: int, width: int, u: int, v: int) -> int:
    """`u` is the address of room for the histograms of `source`, which are there already if `v` is 1."""
    counts = memory_at(u, PIXEL * LEVELS, np.uint32)
    if not v:
        counters = stack(COUNTERS, np.uint32)
        for i in range(COUNTERS):
            counters[i] = 0
        whole = len(source) - len(source) % SETS
        for start in range(0, whole, SETS):
            for i in range(SETS):
                counters[u64(i * SET_STRIDE + source[u64(start + i)])] += u32(1)
        for i in range(len(source) - whole):
            counters[u64(i * SET_STRIDE + source[u64(whole + i)])] += u32(1)
        for channel in range(PIXEL):
            for level in range(LEVELS):
                total = u32(0)
                for i in range(SETS // PIXEL):
                    total = u32(total + counters[u64((i * PIXEL + channel) * SET_STRIDE + level)])
                counts[u64(channel * LEVELS + level)] = total

    below, levels = stack(LEVELS, np.uint32), stack(LEVELS, np.uint8)
    for channel in range(PIXEL):
        base = channel * LEVELS
        for level in range(LEVELS):
            below[level] = 0
        for level in range(LEVELS):  # The histogram of the image as the tables so far would leave it.
            below[target[u64(base + level)]] += counts[u64(base + level)]
        top = LEVELS - 1
        while below[top] == 0:
            top -= 1
        stride = (height * width - i64(below[top])) // 255
        if stride:
            total = u32(0)
            for level in range(LEVELS):
                below[level], total = total, u32(total + below[level])
            # The extra half keeps each quotient clear of an integer, so that multiplying can stand for dividing.
            half, reciprocal = stride // 2 + 0.5, 1.0 / stride
            for level in range(LEVELS):
                levels[level] = min(i32((f64(below[level]) + half) * reciprocal), i32(255))
            for level in range(LEVELS):
                target[u64(base + level)] = levels[target[u64(base + level)]]
    return 0
