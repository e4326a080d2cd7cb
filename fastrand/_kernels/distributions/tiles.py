"""Ways to build a tile function.

A tile function ``tile(stream, out, parameters)`` fills `out`, which has 1 to TILE elements.
Its loops have no branches, so that LLVM vectorises them.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastrand._core.compile import Array, helper, inline, named, u64
from fastrand._core.intrinsics import flag_mask, stack, trailing_zeros, word_type
from fastrand._core.streams import fill_bits
from fastrand._kernels.distributions.parameters import TILE, Parameters, at, blank, for_each

Tile: TypeAlias = Callable[[Array, Array, Parameters], None]
Proposal: TypeAlias = Callable[[Array, Array, Parameters, Array], None]

# Short loops are padded to a multiple of this, since a leftover element costs as much as a whole vector.
VECTOR = 16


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
        while mask:
            positions[u64(count)] = start + trailing_zeros(mask)
            mask &= mask - u64(1)
            count += 1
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


def from_bits(transform: Callable[..., Any], *, native: bool = False) -> Tile:
    """The tile that gives ``transform(bits, *parameters)``, with a uint64 for each element.

    If `native`, a float32 output gets a uint32 instead.
    """

    @helper
    @named(transform)
    def tile(stream: Array, out: Array, parameters: Parameters) -> None:
        bits = stack(TILE, word_type(out)) if native else stack(TILE, np.uint64)
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            out[i] = transform(bits[i], *at(parameters, i))

    return tile


def retried(propose: Proposal) -> Tile:
    """The tile of a rejection sampler.

    ``propose(stream, out, parameters, rejected)`` makes one candidate for each element and flags
    the bad ones. It must not reject on a comparison with NaN, which would then never end.
    """

    @helper
    @named(propose)
    def tile(stream: Array, out: Array, parameters: Parameters) -> None:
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

    return tile


def by_regime(is_first: Callable[..., bool], first: Tile, second: Tile) -> Tile:
    """The tile that uses `first` where ``is_first(*parameters)``, and `second` elsewhere."""

    @helper
    @named(is_first)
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
