"""A stable argsort at the speed of a plain sort: pack each key's leading bits above its position.

Keys that differ only in the bits that did not fit are then put right by insertion. If there are
too many of those, the keys are sorted a digit at a time instead.
"""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, helper, u64
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tasks import step
from fastrand._kernels.common.packing import key_ranges, signed
from fastrand._kernels.common.sort import sorted_copy
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.keys import TILE, Source, as_words, load, number_source

BLOCK = 32 * TILE
PASS_NS = 0.5
FEW = 2_000  # Up to here, NumPy's own stable argsort is quicker.


@step
def _pack(block: int, source: Source, lowest: int, dropped_bits: int, position_bits: int, packed: Array) -> None:
    for start in range(block * BLOCK, min((block + 1) * BLOCK, source.length), TILE):
        part = packed[start : start + TILE]
        load(source, start, part)
        for i in range(part.size):
            part[i] = (((part[i] - u64(lowest)) >> u64(dropped_bits)) << u64(position_bits)) | u64(start + i)


@step
def _unpack(block: int, position_bits: int, packed: Array) -> None:
    part, mask = packed[block * BLOCK : (block + 1) * BLOCK], u64((1 << position_bits) - 1)
    for i in range(part.size):
        part[i] &= mask


@helper
def _sink(source: Source, start: int, place: int, key: int, words: Array, order: Array) -> int:
    """Move the value at `place` back past every greater key, down to `start`. Returns how far."""
    earlier, word, origin, hole = stack(1, np.uint64), words[place], order[place], place
    while hole > start:
        load(source, hole - 1, earlier)
        if earlier[0] <= key:
            break
        words[hole], order[hole] = words[hole - 1], order[hole - 1]
        hole -= 1
    words[hole], order[hole] = word, origin
    return place - hole


@step
def _repair(block: int, edges: Array, source: Source, words: Array, order: Array, done: Array) -> None:
    """Insertion sort, which gives up after a move for each value. `source` reads `words`."""
    keys, greatest, moves_left = stack(TILE, np.uint64), u64(0), edges[block + 1] - edges[block]
    for start in range(edges[block], edges[block + 1], TILE):
        length = min(TILE, edges[block + 1] - start)
        load(source, start, keys[:length])
        for i in range(length):
            if keys[i] >= greatest:
                greatest = keys[i]
                continue
            moves_left -= _sink(source, edges[block], start + i, keys[i], words, order)
            if moves_left < 0:
                return
    done[block] = True


def _order_by_digit(x: Array, lowest: int, dropped_bits: int) -> tuple[Array, Array]:
    """The stable order of as many bits of each key as fit, and block edges that cut no run of ties."""
    blocks, position_bits = -(-x.size // BLOCK), x.size.bit_length()
    packed = scratch.empty(x.size, np.uint64)
    _pack(blocks, BLOCK * PASS_NS, number_source(x), signed(lowest), dropped_bits, position_bits, packed)
    packed = sorted_copy(packed, overwrite=True)
    edges = np.append(packed.searchsorted(packed[::BLOCK] >> position_bits << position_bits), x.size)
    _unpack(blocks, BLOCK * PASS_NS, position_bits, packed)
    return packed.view(np.int64), edges


def stable_order(x: Array) -> tuple[Array, Array]:
    """``order = np.argsort(x, kind="stable")`` and ``x[order]``, for numbers that `number_source` takes."""
    if x.size <= FEW:
        order = x.argsort(kind="stable")
        return order, x.take(order)
    blocks, room = -(-x.size // BLOCK), 64 - x.size.bit_length()
    ((lowest, span),) = key_ranges([number_source(x)])
    key_bits = span.bit_length()
    order, edges = _order_by_digit(x, lowest, max(key_bits - room, 0))
    ordered = take(x, order)
    if key_bits <= room:
        return order, ordered
    done = np.zeros(blocks, np.bool_)
    _repair(blocks, BLOCK * PASS_NS, edges, number_source(ordered), as_words(ordered), order, done)
    if not done.all():  # Equal keys are still in their first order, so a radix sort can start from here.
        for dropped_bits in range(0, key_bits, room):
            again, _ = _order_by_digit(ordered, lowest, dropped_bits)
            order, ordered = take(order, again), take(ordered, again)
    return order, ordered
