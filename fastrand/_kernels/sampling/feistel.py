"""A keyed bijection of [0, n): a Feistel network on two digits, with cycle walking (Black and Rogaway, 2002).

A position is a high digit below `rows` and a low one of `bits` bits, each about the root of n. A
round adds a hash of one digit to the other, which can be undone, so the whole is a bijection of
[0, rows << bits). A result of n or more goes through again; fewer than one in `rows` does.

Stored permutations depend on every detail here, the constants too. A change needs a new stored version.
"""

import numpy as np

from fastrand._core.compile import Array, entry, helper, i64, inline, u32, u64
from fastrand._core.llvm.generators import philox
from fastrand._core.llvm.intrinsics import leading_zeros, stack
from fastrand._core.tasks import DONE, runs

ROUNDS = 12
TILE = 512
BLOCK = 16 * TILE
ODD_1, ODD_2 = 0x9E3779B1, 0x85EBCA6B


@entry
def expand_key(key: Array, words: Array) -> None:
    for i in range(len(words)):
        words[i] = philox(u64(i), key[1], key[0])[0]


@inline
def _hash(digit: int, round_key: int) -> int:
    """A uint32 whose high bits are the good ones."""
    mixed = u32(u32(digit ^ u32(round_key)) * u32(ODD_1))
    return u32(u32(u32(mixed ^ (mixed >> u32(15))) + u32(round_key >> u64(32))) * u32(ODD_2))


@helper
def _encipher(round_keys: Array, n: int, values: Array) -> None:
    """Send a tile through the network once. Each digit fits 32 bits, so a vector holds many."""
    highs, lows = stack(TILE, np.uint32), stack(TILE, np.uint32)
    bits = u64((65 - leading_zeros(u64(n - 1))) // 2)
    rows, mask = u32((u64(n - 1) >> bits) + u64(1)), u32((u64(1) << bits) - u64(1))
    spare_bits = u32(u64(32) - bits) & u32(31)
    for i in range(len(values)):
        highs[i], lows[i] = u64(values[i]) >> bits, u32(values[i]) & mask
    for pair in range(ROUNDS // 2):
        high_key, low_key = round_keys[2 * pair], round_keys[2 * pair + 1]
        for i in range(len(values)):
            high = u32(highs[i] + u32(u64(_hash(lows[i], high_key)) * u64(rows) >> u64(32)))
            high = min(high, u32(high - rows))  # Modulo rows: the difference wraps around unless it is the lesser.
            highs[i], lows[i] = high, u32(lows[i] + u32(_hash(high, low_key) >> spare_bits)) & mask
    for i in range(len(values)):
        values[i] = u64(highs[i]) << bits | u64(lows[i])


@inline
def _permute(round_keys: Array, n: int, values: Array) -> None:
    _encipher(round_keys, n, values)
    beyond = False
    for i in range(len(values)):
        beyond |= values[i] >= n
    if beyond:
        again, places, count = stack(TILE, np.int64), stack(TILE, np.uint16), 0
        for i in range(len(values)):
            again[u64(count)], places[u64(count)] = values[i], i
            count += values[i] >= n
        while count:
            _encipher(round_keys, n, again[:count])
            kept = 0
            for i in range(count):
                value, place = again[i], places[i]
                values[place], again[u64(kept)], places[u64(kept)] = value, value, place
                kept += value >= n
            count = kept


@runs
def look_up(
    first: int, stop: int, _: Array, round_keys: Array, n: int, given: Array, start: int, step: int, out: Array
) -> int:
    """Write the item at each `given` position or, without any, at `start`, `start + step`... A task is a BLOCK.

    A given position outside [-n, n) is a fault.
    """
    for at in range(first * BLOCK, min(stop * BLOCK, len(out)), TILE):
        part = out[at : at + TILE]
        if len(given):
            positions, outside = given[at:], False
            for i in range(len(part)):
                position = positions[i]
                part[i] = position + (n if position < 0 else 0)
                outside |= u64(part[i]) >= u64(n)
            if outside:
                return at
        else:
            for i in range(len(part)):
                part[i] = start + (at + i64(i)) * step
        _permute(round_keys, n, part)
    return DONE
