"""A keyed bijection of [0, n): a Feistel network on two digits, with cycle walking (Black and Rogaway, 2002).

A position is a high digit below `rows` and a low one of `bits` bits, each about the root of n. A
round adds a hash of one digit to the other, which can be undone, so the whole is a bijection of
[0, rows << bits). A result of n or more goes through again; fewer than one in `rows` does.

Stored permutations depend on every detail here, the constants too. A change needs a new stored version.
"""

from typing import Any

import numpy as np
from numba import types

from fastrand._core.compile import Array, entry, helper, i64, inline, u32, u64
from fastrand._core.llvm.emit import INT32, INT64, Definition, intrinsic
from fastrand._core.llvm.generators import philox
from fastrand._core.llvm.intrinsics import leading_zeros, stack
from fastrand._core.llvm.lanes import Lanes
from fastrand._core.tasks import DONE, runs

ROUNDS = 8
GROUP = 64  # Several vectors, since each round must wait for the one before.
TILE = 8 * GROUP
BLOCK = 16 * TILE
ODD_1, ODD_2 = 0x9E3779B1, 0x85EBCA6B


@entry
def expand_key(key: Array, words: Array) -> None:
    for i in range(len(words)):
        words[i] = philox(u64(i), key[1], key[0])[0]


def _hash(digits: Lanes, low_half: Any, high_half: Any) -> Lanes:
    """32 bits from each digit and the halves of a round's key. The high bits are the good ones."""
    mixed = (digits ^ low_half) * ODD_1
    hashed: Lanes = ((mixed ^ mixed >> 15) + high_half) * ODD_2
    return hashed


def _scaled(words: Lanes, bound: Any) -> Lanes:
    """The high half of each word times `bound`. Taken as pairs, the words need no shuffling."""
    pairs, low_half = words.view(INT64), 2**32 - 1
    products: Lanes = (pairs & low_half) * bound >> 32 | (pairs >> 32) * bound & ~low_half
    return products.view(INT32)


@intrinsic(object)
def _run_rounds(_: Any, keys: Any, highs: Any, lows: Any, at: Any, rows: Any, bits: Any) -> Definition:
    """Send the GROUP of digits from `at` through every round, in registers."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        high, low = (Lanes.load(context, b, highs, digits, args[3], GROUP) for digits in args[1:3])
        words = Lanes.load(context, b, keys, args[0], INT64(0), ROUNDS)
        halves = words.to(INT32).value, (words >> 32).to(INT32).value
        spare_bits = b.sub(INT32(32), args[5])
        for number in range(ROUNDS):
            key = [b.extract_element(half, INT32(number)) for half in halves]
            if number % 2:
                low = (low + (_hash(high, *key) >> spare_bits)) & b.lshr(INT32(-1), spare_bits)
            else:
                high += _scaled(_hash(low, *key), args[4])
                high = high.where(high.compare("<", args[4], signed=False), high - args[4])
        high.store(context, highs, args[1], args[3])
        low.store(context, lows, args[2], args[3])
        return context.get_dummy_value()

    return types.void(keys, highs, lows, types.int64, types.uint32, types.uint32), emit


@helper
def _encipher(round_keys: Array, n: int, values: Array) -> None:
    """Send a tile through the network once. Each digit fits 32 bits, so a vector holds many."""
    highs, lows = stack(TILE, np.uint32), stack(TILE, np.uint32)
    bits = u64((65 - leading_zeros(u64(n - 1))) // 2)
    last_group = u64(len(values) - 1) & ~u64(GROUP - 1)
    for i in range(GROUP):
        highs[last_group + u64(i)] = lows[last_group + u64(i)] = 0
    for i in range(len(values)):
        highs[i], lows[i] = u64(values[i]) >> bits, u64(values[i]) & ((u64(1) << bits) - u64(1))
    for at in range(0, len(values), GROUP):
        _run_rounds(round_keys, highs, lows, at, u32((u64(n - 1) >> bits) + u64(1)), u32(bits))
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
