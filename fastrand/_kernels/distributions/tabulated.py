"""A discrete distribution with plain parameters, drawn from a table of its probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand._core.compile import Address, Array, i64, inline, serial, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.intrinsics import memory_at
from fastrand._kernels.common.alias import build_table, toss
from fastrand._kernels.distributions.counting import NEGLIGIBLE
from fastrand._kernels.distributions.spec import BITS, COUNTS, Distribution
from fastrand._kernels.distributions.tiles import from_bits

MOST_ENTRIES = 2**16  # A longer table would leave the cache.


def tabulator(mode: Callable[..., float], step: Callable[..., float], least: int = 0) -> Callable[..., Any]:
    """A `Distribution.tabulate`. ``step(k, *parameters)`` is P(k + 1) / P(k), for k from `least`."""

    @serial
    def walk(parameters: tuple[Any, ...], weights: Array) -> tuple[int, int, float]:
        """Fill `weights` down from the mode, turn that round, and go on up. Returns (first k, count or 0, sum)."""
        peak = mode(*parameters)
        count, weight = 0, 1.0
        while weight > NEGLIGIBLE and peak - count >= least and count < weights.size:
            weights[count] = weight
            count += 1
            weight /= step(peak - count, *parameters)
        for j in range(count // 2):
            weights[j], weights[count - 1 - j] = weights[count - 1 - j], weights[j]
        first, weight = peak - count + 1, step(peak, *parameters)
        while weight > NEGLIGIBLE and count < weights.size:
            weights[count] = weight
            weight *= step(first + count, *parameters)
            count += 1
        total = 0.0
        for j in range(count):
            total += weights[j]
        return i64(first), count if count < weights.size and peak < 2.0**52 else 0, total

    def tabulate(parameters: tuple[Any, ...], limit: int) -> tuple[Array, int] | None:
        weights = np.empty(min(limit, MOST_ENTRIES))
        first, count, total = walk(parameters, weights)
        if not count:
            return None
        # With a power of two of buckets, one word picks a bucket and tosses its coin.
        padded = np.zeros(1 << (count - 1).bit_length())
        padded[:count] = weights[:count]
        entries = np.empty(padded.size, np.uint64)
        build_table(frozen(padded), total, entries, np.empty(padded.size, np.uint32))
        return entries, first

    return tabulate


@inline
def tabulated(bits: int, entries: Address, length: int, first: int) -> int:
    return first + toss(memory_at(entries, length, np.uint64), bits & u64(length - 1), bits)


TABULATED = Distribution(
    from_bits(tabulated), None, 0.6, dict.fromkeys(["entries", "length", "first"], BITS), dtypes=COUNTS
)
