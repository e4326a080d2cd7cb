"""One weighted sample without replacement from many items, as a race (Efraimidis and Spirakis, 2006).

Item i arrives at time E / w, with E = -log(1 - u) exponential, and the first k to arrive are k
successive draws. As u <= E <= u / (1 - u), the top 32 bits of u show, without a logarithm, which
items *may* and which *surely* arrive before a deadline. Once k surely do, only those that may
need a time. The deadline therefore changes the cost and never the result.

A deadline is passed as its square root, since it can be too large for a float.
"""

import numpy as np

from fastrand._core.compile import Array, f64, i64, inline, serial, u64
from fastrand._core.llvm.generators import fill_bits, open_stream, philox
from fastrand._core.llvm.intrinsics import flag_mask, leading_zeros, stack, trailing_zeros
from fastrand._core.streams import fold_in
from fastrand._core.tasks import DONE, runs
from fastrand._core.vmath import log, log1p, open_unit

TILE = 1024
BLOCK = 16 * TILE
STEP, BELOW_ONE = 2.0**-32, 1 - 2.0**-53
MAX_LOG_TIME = 1024.0  # log(E) lies within 60 of 0, and log(w) within 745.


@inline
def _reach(weight: float, root: float) -> float:
    """The largest E that meets the deadline, in units of STEP."""
    return f64(weight) * root * (root / STEP)


@runs
def count_arrivals(first: int, stop: int, _: Array, key: Array, weights: Array, root: float, counts: Array) -> int:
    """Count each BLOCK's items that may arrive in time, and that surely do."""
    bits = stack(TILE, np.uint32)
    for block in range(first, stop):
        stream, may, surely = open_stream(key, block), 0, 0
        for start in range(block * BLOCK, min((block + 1) * BLOCK, len(weights)), TILE):
            part = weights[start : start + TILE]
            fill_bits(stream, bits, len(part))
            for i in range(len(part)):
                reach, low = _reach(part[i], root), f64(bits[i])
                may += low < reach
                surely += low + 2 < reach * (1 - STEP - low * STEP)
        counts[0, block], counts[1, block] = may, surely
    return DONE


@runs
def time_arrivals(
    first: int, stop: int, _: Array, key: Array, weights: Array, root: float, ends: Array, items: Array, times: Array
) -> int:
    """List the items that may arrive in time, each BLOCK's up to its place in `ends`, with their log times.

    A block that has fewer than were counted is a fault: its weights have changed.
    """
    bits, flags = stack(TILE, np.uint32), stack(TILE, np.uint8)
    tops, masses = stack(TILE, np.float64), stack(TILE, np.float64)
    low_key, high_key = fold_in(key, 1)
    for block in range(first, stop):
        stream, at = open_stream(key, block), ends[block - 1] if block else 0
        for start in range(block * BLOCK, min((block + 1) * BLOCK, len(weights)), TILE):
            part = weights[start : start + TILE]
            fill_bits(stream, bits, len(part))
            for i in range(len(part)):
                flags[i] = f64(bits[i]) < _reach(part[i], root)
            for i in range(len(part), TILE):
                flags[i] = 0
            found, count = items[at : ends[block]], 0
            for group in range(0, TILE, 64):
                mask = flag_mask(flags, group)
                while mask and count < len(found):
                    i = group + trailing_zeros(mask)
                    found[count], tops[count], masses[count] = start + i, bits[i], part[i]
                    mask, count = mask & (mask - u64(1)), count + 1
            for i in range(count):
                rest = open_unit(philox(u64(found[i]), high_key, low_key)[0])
                times[u64(at + i)] = log(-log1p(-min((tops[i] + rest) * STEP, BELOW_ONE))) - log(masses[i])
            at += count
        if at < ends[block]:
            return block
    return DONE


@inline
def _place_bits(times: Array) -> int:
    return 64 - leading_zeros(u64(len(times)))


@serial
def pack_times(times: Array, packed: Array) -> None:
    """Put each time, in fixed point, above its place. Sorting these is several times faster than an argsort.

    `stable_order` does the same for any keys. With it the whole race takes a tenth more time and a third more memory.
    """
    bits = _place_bits(times)
    scale = f64(1 << (63 - bits)) / (2 * MAX_LOG_TIME)
    for i in range(len(times)):
        packed[i] = i64((times[i] + MAX_LOG_TIME if abs(times[i]) < MAX_LOG_TIME else 0.0) * scale) << bits | i


@serial
def list_winners(times: Array, packed: Array, items: Array, out: Array) -> None:
    """Write the first items of the sorted `packed`, after ordering exactly those that it could not tell apart."""
    bits = _place_bits(times)
    place = (1 << bits) - 1
    for i in range(1, len(packed)):
        j = i64(i)
        while (
            j and packed[j] >> bits == packed[j - 1] >> bits and times[packed[j] & place] < times[packed[j - 1] & place]
        ):
            packed[j], packed[j - 1] = packed[j - 1], packed[j]
            j -= 1
    for i in range(len(out)):
        out[i] = items[u64(packed[i] & place)]
