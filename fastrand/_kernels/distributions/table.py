"""A discrete distribution with plain parameters, drawn from a table of its probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand._core.compile import Array, i64, inline, named, serial, u64
from fastrand._kernels.distributions.counting import NEGLIGIBLE
from fastrand._kernels.distributions.spec import COUNTS, Distribution
from fastrand._kernels.distributions.tiles import from_bits

ALIAS_BITS = 16  # An entry is a 48-bit threshold above a 16-bit alias.
ALIAS_MASK = 2**ALIAS_BITS - 1


@serial
def _alias_entries(weights: Array) -> Array:
    """Walker's table, built as by Vose (1991), with a power of two of columns."""
    size = 1
    while size < weights.size:
        size *= 2
    entries, shares, queue = np.empty(size, np.uint64), np.empty(size), np.empty(size, np.int64)
    total = 0.0
    for weight in weights:
        total += weight
    light, heavy = 0, size  # Light columns stack up from the front of the queue, and heavy ones from the back.
    for j in range(size):
        entries[j], shares[j] = j, weights[j] * (size / total) if j < weights.size else 0.0
        light, heavy = (light + 1, heavy) if shares[j] < 1 else (light, heavy - 1)
        queue[light - 1 if shares[j] < 1 else heavy] = j
    while light and heavy < size:
        j, donor = queue[light - 1], queue[heavy]
        entries[j] = u64(shares[j] * 2.0 ** (64 - ALIAS_BITS)) << u64(ALIAS_BITS) | u64(donor)
        shares[donor] -= 1.0 - shares[j]
        if shares[donor] < 1:
            queue[light - 1], heavy = donor, heavy + 1
        else:
            light -= 1
    return entries


def tabulator(mode: Callable[..., float], step: Callable[..., float], least: int = 0) -> Callable[..., Any]:
    """A `Distribution.tabulate`. ``step(k, *parameters)`` is P(k + 1) / P(k), for k from `least`."""

    @serial
    @named(step)
    def walk(parameters: tuple[Any, ...], weights: Array) -> tuple[int, int]:
        """Fill `weights` down from the mode, turn that round, and go on up. Returns (first k, count or 0)."""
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
        return i64(first), count if count < weights.size and peak < 2.0**52 else 0

    def tabulate(parameters: tuple[Any, ...], limit: int) -> tuple[Array, int] | None:
        weights = np.empty(min(limit, 2**ALIAS_BITS))
        first, count = walk(parameters, weights)
        if not count:
            return None
        entries = _alias_entries(weights[:count])
        entries.setflags(write=False)  # Which marks it as one parameter, not one for each element.
        return entries, first

    return tabulate


@inline
def tabulated(bits: int, entries: Array, first: int) -> int:
    column = bits & u64(entries.size - 1)
    entry = entries[column]
    own = (bits | u64(ALIAS_MASK)) < entry
    return first + i64(column if own else entry & u64(ALIAS_MASK))


TABULATED = Distribution(from_bits(tabulated), 0.6, {}, dtypes=COUNTS)
