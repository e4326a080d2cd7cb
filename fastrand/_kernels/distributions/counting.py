"""The two samplers behind the Poisson, binomial and hypergeometric distributions."""

import math
from collections.abc import Callable

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import fill_bits
from fastrand._core.llvm.intrinsics import fma, horner, stack
from fastrand._core.vmath import log_unchecked, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.tiles import Tile, retried

SMALL_MEAN = 14  # A search costs a step for each count passed; past this, rejection is cheaper.
SEARCH_WIDTH = 64  # Elements that search together, until the last is done.
SEARCH_STEPS = 4  # Steps taken in registers between looks at whether it is.
NEGLIGIBLE = 2.0**-70  # Far below what 64 random bits can reach.

# fmt: off
# z times the error of Stirling's formula for log Γ(z), in 1/z, for z >= 1. Within 5e-14.
STIRLING = (1.72194925209034e-06, 2.3793488557463624e-05, -0.00027117288081273555, 0.001139272414959244,
            -0.0027398982204604005, 0.004251427645806909, -0.004352903071996581, 0.0026972883079626666,
            -0.0005361168398961712, -0.00048760494995813254, -1.4816347804170135e-05, 0.0007949913954632489,
            -7.377564873806804e-08, -0.0027777756284889845, -2.4980728215615604e-11, 0.083333333333382)
# fmt: on
HAT_SLOPE, HAT_OFFSET = 2 * math.sqrt(2 / math.e), 3 - 2 * math.sqrt(3 / math.e)


@inline
def factorial_excess(m: float, delta: float) -> float:
    """log((m + delta)! / m!) - delta log(m + 1); infinite if m + delta is negative.

    A difference of two log-factorials would lose every digit when m is near 1e16.
    """
    z = m + 1.0
    before, after = 1.0 / z, 1.0 / (z + delta)
    correction = after * horner(after, STIRLING) - before * horner(before, STIRLING)
    ratio = fma(delta, before, 1.0)
    growth = fma(
        fma(delta, before, 1.0 - ratio), z * after, log_unchecked(ratio)
    )  # With what rounding took from the ratio.
    excess = fma(z + delta - 0.5, growth, -delta) + correction
    return excess if z + delta > 0.5 else math.inf


def searched(at_zero: Callable[..., float], step: Callable[..., float]) -> Tile:
    """Inversion by counting up from 0. ``step(k, *parameters)`` is P(k + 1) / P(k)."""

    @helper
    def tile(stream: Array, out: Array, parameters: Parameters) -> None:
        bits, left, mass = stack(TILE, np.uint64), stack(TILE, np.float64), stack(TILE, np.float64)
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            left[i], mass[i], out[i] = open_unit(bits[i]), at_zero(*at(parameters, i)), 0
        for start in range(0, out.size, SEARCH_WIDTH):
            k, searching = 0.0, True
            while searching:
                searching = False
                for j in range(min(SEARCH_WIDTH, out.size - start)):
                    i = u64(start + j)
                    remaining, following, passed = left[i], mass[i], 0
                    for ahead in range(SEARCH_STEPS):
                        remaining -= following
                        following *= step(k + ahead, *at(parameters, i))
                        further = (remaining > 0) & (following > NEGLIGIBLE)
                        passed += further
                    following = following if further else 0.0
                    left[i], mass[i], out[i] = remaining, following, out[i] + passed
                    searching |= further
                k += SEARCH_STEPS

    return tile


def ratio_of_uniforms(summary: Callable[..., tuple[float, float, float]], log_relative: Callable[..., float]) -> Tile:
    """Stadlober's rejection (1990), which accepts about 7 candidates in 10.

    ``summary(*parameters)`` is the mode, the mean minus the mode, and the variance.
    ``log_relative(mode, delta, *parameters)`` is log(P(mode + delta) / P(mode)).
    """

    @helper
    def propose(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
        bits, deltas, heights = stack(TILE, np.uint64), stack(TILE, np.float64), stack(TILE, np.float64)
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            heights[i] = open_unit(bits[i])
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            mode, shift, variance = summary(*at(parameters, i))
            width = fma(math.sqrt(variance + 0.5), HAT_SLOPE, HAT_OFFSET)
            delta = np.floor(fma(width, (open_unit(bits[i]) - 0.5) / heights[i], shift + 0.5))
            deltas[i] = min(max(delta, -(2.0**52)), 2.0**52)  # Rejected anyway; this keeps the conversion defined.
            out[i] = i64(mode) + i64(deltas[i])
        for i in range(out.size):
            heights[i] = 2.0 * log_unchecked(heights[i])
        for i in range(out.size):
            mode = summary(*at(parameters, i))[0]
            rejected[i] = heights[i] > log_relative(mode, deltas[i], *at(parameters, i))

    return retried(propose)
