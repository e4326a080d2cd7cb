"""The samplers shared by the Poisson, binomial and hypergeometric distributions."""

import math
from collections.abc import Callable

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, inline, u64
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import fma, horner, stack
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import log_unchecked, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.tiles import ScalarSampler, TileSampler, retried

SMALL_MEAN = 14  # A search costs a step for each count passed; past this, rejection is cheaper.
SEARCH_WIDTH = 64  # Elements that search together, until the last is done.
SEARCH_STEPS = 4  # Steps taken in registers between looks at whether it is.
MOSTLY_ZERO = 0.7  # With this much mass at 0, a branch on it is mostly foreseen.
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
def stirling_error(reciprocal: float) -> float:
    """What Stirling's formula lacks of log Γ(z), from 1 / z."""
    return reciprocal * horner(reciprocal, STIRLING)


@inline
def factorial_excess(m: float, delta: float) -> float:
    """log((m + delta)! / m!) - delta log(m + 1); infinite if m + delta is negative.

    A difference of two log-factorials would lose every digit when m is near 1e16.
    """
    z = m + 1.0
    before, after = 1.0 / z, 1.0 / (z + delta)
    correction = stirling_error(after) - stirling_error(before)
    ratio = fma(delta, before, 1.0)
    lost = fma(delta, before, 1.0 - ratio)  # What rounding took from the ratio.
    growth = fma(lost, z * after, log_unchecked(ratio))
    excess = fma(z + delta - 0.5, growth, -delta) + correction
    return excess if z + delta > 0.5 else math.inf


def searched(at_zero: Callable[..., float], step: Callable[..., float]) -> tuple[TileSampler, ScalarSampler]:
    """Inversion by counting up from 0. ``step(k, *parameters)`` is P(k + 1) / P(k)."""

    first_mass = tabled(at_zero)

    @inline
    def advance(k: float, left: float, mass: float, values: Parameters) -> tuple[float, float, int, bool]:
        """Take a few steps from k, which has this `mass`: (left, the next mass, counts passed, go on?)."""
        passed, further = 0, True
        for ahead in range(SEARCH_STEPS):
            left -= mass
            mass *= step(k + ahead, *values)
            further = (left > 0) & (mass > NEGLIGIBLE)
            passed += further
        return left, mass, passed, further

    @inline
    def one(lane: Array, *values: float) -> int:
        left, mass = open_unit(next_bits(lane)), first_mass(*values)
        if left <= (mass if mass > MOSTLY_ZERO else 0.0):
            return 0
        # Two rounds are always taken: that costs less than a mispredicted branch.
        left, mass, first, further = advance(0.0, left, mass, values)
        left, mass, second, further = advance(f64(SEARCH_STEPS), left, mass, values)
        count, k = first + second, 2.0 * SEARCH_STEPS
        while further:
            left, mass, passed, further = advance(k, left, mass, values)
            count, k = count + passed, k + SEARCH_STEPS
        return count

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
                    left[i], following, passed, further = advance(k, left[i], mass[i], at(parameters, i))
                    mass[i], out[i] = following if further else 0.0, out[i] + passed
                    searching |= further
                k += SEARCH_STEPS

    return tile, one


@inline
def _candidate(bits: int, height: float, shift: float, variance: float) -> float:
    """Its distance from the mode. The limits are rejected anyway, and keep its conversion to an integer defined."""
    width = fma(math.sqrt(variance + 0.5), HAT_SLOPE, HAT_OFFSET)
    delta: float = np.floor(fma(width, (open_unit(bits) - 0.5) / height, shift + 0.5))
    return min(max(delta, -(2.0**52)), 2.0**52)


def ratio_of_uniforms(
    summary: Callable[..., tuple[float, float, float]], log_relative: Callable[..., float]
) -> tuple[TileSampler, ScalarSampler]:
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
            deltas[i] = _candidate(bits[i], heights[i], shift, variance)
            out[i] = i64(mode) + i64(deltas[i])
        for i in range(out.size):
            heights[i] = 2.0 * log_unchecked(heights[i])
        for i in range(out.size):
            mode = summary(*at(parameters, i))[0]
            rejected[i] = heights[i] > log_relative(mode, deltas[i], *at(parameters, i))

    @inline
    def one(lane: Array, *values: float) -> int:
        mode, shift, variance = summary(*values)
        while True:
            height = open_unit(next_bits(lane))
            delta = _candidate(next_bits(lane), height, shift, variance)
            if not 2.0 * log_unchecked(height) > log_relative(mode, delta, *values):
                return i64(mode) + i64(delta)

    return retried(propose), one
