"""Ways to build a tile sampler.

Each law has two samplers, which share its formulas and tests. The scalar one, ``one(lane, *parameters)``,
returns a value. The tile one, ``tile(stream, out, parameters)``, fills `out`, which has 1 to STEP elements.
Its loops have no branches, so that LLVM vectorises them. A logarithm or exponential that feeds
another gets a loop of its own: the CPU overlaps the iterations of short loops, but not of long ones.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastrand._core.compile import Array, by_type, helper, inline, u64
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import count_ones, flag_mask, stack, trailing_zeros, word_type
from fastrand._kernels.distributions.parameters import TILE, Parameters, are_plain, at, blank, for_each

TileSampler: TypeAlias = Callable[[Array, Array, Parameters], None]
ScalarSampler: TypeAlias = Callable[..., Any]
Proposal: TypeAlias = Callable[[Array, Array, Parameters, Array], None]

# Short loops are padded to a multiple of this, since a leftover element costs as much as a whole vector.
VECTOR = 16
CHUNK = 128  # Few enough values that their stores to memory drain while the next bits are made.


@inline
def padded(count: int) -> int:
    return (count + VECTOR - 1) & -VECTOR


@helper
def find_flagged(flags: Array, size: int, positions: Array) -> int:
    """List where the first `size` of TILE `flags` are set, and return how many are."""
    count = 0
    for start in range(0, size, 64):
        mask = flag_mask(flags, start)
        if size - start < 64:
            mask &= (u64(1) << u64(size - start)) - u64(1)
        # Four at a time, used or not: a loop that ends at a random moment is mispredicted.
        slot, count = u64(count), count + count_ones(mask)
        while True:
            for _ in range(4):
                positions[slot] = start + trailing_zeros(mask)
                mask, slot = mask & (mask - u64(1)), slot + u64(1)
            if not mask:
                break
    return count


@inline
def pad_positions(positions: Array, count: int) -> int:
    """Repeat the first `count` positions up to a whole number of vectors, and return that length."""
    for i in range(count, padded(count)):
        positions[u64(i)] = positions[u64(i - count)]
    return padded(count)


@inline
def gather(target: Array, source: Array, positions: Array, count: int) -> None:
    for i in range(count):
        target[i] = source[positions[i]]


def from_bits(transform: Callable[..., Any], *stages: Callable[..., Any], native: bool = False) -> TileSampler:
    """The tile that gives ``transform(bits, *parameters)``, with a uint64 for each element.

    If `native`, a float32 output gets a uint32 instead. Each of the `stages` then replaces a value
    by ``stage(value, *parameters)``.
    """
    if stages:
        earlier, last = from_bits(transform, *stages[:-1]), stages[-1]

        @helper
        def staged(stream: Array, out: Array, parameters: Parameters) -> None:
            earlier(stream, out, parameters)
            for i in range(out.size):
                out[i] = last(out[i], *at(parameters, i))

        return staged

    @helper
    def tile(stream: Array, out: Array, parameters: Parameters) -> None:
        bits = stack(CHUNK, word_type(out)) if native else stack(CHUNK, np.uint64)
        for start in range(0, out.size, CHUNK):
            fill_bits(stream, bits, min(CHUNK, out.size - start))
            for i in range(min(CHUNK, out.size - start)):
                out[u64(start + i)] = transform(bits[i], *at(parameters, start + i))

    return tile


def both_from_bits(transform: Callable[..., Any], native: bool = False) -> tuple[TileSampler, ScalarSampler]:
    """`from_bits`, and the scalar sampler of the same formula."""
    return from_bits(transform, native=native), inline(lambda lane, *values: transform(next_bits(lane), *values))


def retried(propose: Proposal) -> TileSampler:
    """The tile of a rejection sampler.

    ``propose(stream, out, parameters, rejected)`` makes one candidate for each element and flags
    the bad ones. It must not reject on a comparison with NaN, which would then never end.
    """

    def from_spares(stream: Array, out: Array, parameters: Parameters) -> None:
        """All candidates are alike, so a few spare ones usually fill every hole in one pass."""
        values, rejected, positions = stack(TILE, out.dtype), stack(TILE, np.uint8), stack(TILE, np.uint16)
        done = 0
        while done < out.size:
            wanted = out.size - done
            kept = 1 if out.size == 1 else padded(wanted + (wanted >> 4))
            propose(stream, values[:kept], parameters, rejected)
            for i in range(find_flagged(rejected, kept, positions) - 1, -1, -1):
                kept -= 1
                values[positions[u64(i)]] = values[u64(kept)]
            for i in range(min(kept, wanted)):
                out[u64(done + i)] = values[i]
            done += kept

    def in_place(stream: Array, out: Array, parameters: Parameters) -> None:
        pending, rejected = stack(TILE, np.uint8), stack(TILE, np.uint8)
        positions, values, subset = stack(TILE, np.uint16), stack(TILE, out.dtype), blank(parameters)
        propose(stream, out, parameters, pending)
        count = find_flagged(pending, out.size, positions)
        while count:
            size = pad_positions(positions, count)
            for_each(gather, subset, parameters, (positions, size))
            propose(stream, values[:size], subset, rejected)
            for i in range(count):
                out[positions[i]], pending[positions[i]] = values[i], rejected[i]
            for i in range(count, size):  # The padding gives some elements more than one try.
                if not rejected[u64(i)]:
                    out[positions[u64(i)]], pending[positions[u64(i)]] = values[u64(i)], 0
            count = find_flagged(pending, out.size, positions)

    return by_type(lambda stream, out, parameters: from_spares if are_plain(parameters) else in_place, from_spares)


def by_regime(is_first: Callable[..., bool], first: TileSampler, second: TileSampler) -> TileSampler:
    """The tile that uses `first` where ``is_first(*parameters)``, and `second` elsewhere."""

    @helper
    def tile(stream: Array, out: Array, parameters: Parameters) -> None:
        flags, positions = stack(TILE, np.uint8), stack(TILE, np.uint16)
        values, subset = stack(TILE, out.dtype), blank(parameters)
        for regime in range(2):
            count = 0
            for i in range(out.size):
                flags[i] = is_first(*at(parameters, i)) != regime
                count += flags[i]
            if count == 0:
                continue
            target, chosen = out, parameters
            if count < out.size:
                size = pad_positions(positions, find_flagged(flags, out.size, positions))
                for_each(gather, subset, parameters, (positions, size))
                target, chosen = values[:size], subset
            if regime == 0:
                first(stream, target, chosen)
            else:
                second(stream, target, chosen)
            if count == out.size:
                return
            for i in range(count):
                out[positions[i]] = values[i]

    return tile
