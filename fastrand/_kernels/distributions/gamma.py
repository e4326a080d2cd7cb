"""The gamma distribution, by Marsaglia and Tsang (2000).

A draw is d v, where d = shape - 1/3 and v is the cube of a normal near 1. A shape below 1 is
raised by 1, and the draw then multiplied by u^(1/shape). That factor is kept as a logarithm
until the scale has joined it, so nothing underflows early.
"""

import math

import numpy as np

from fastrand._core import tabled_math
from fastrand._core.compile import Array, f32, f64, helper, i32, i64, inline, u32, u64
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.hints import likely, out_of_line
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, fma, like, stack, word_type
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import LN2, TINY, exp, log, log_unchecked, log_unit, open_unit
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import TILE, Parameters, at, derived
from fastrand._kernels.distributions.spec import (
    GREATEST,
    LEAST,
    NATIVE_FLOATS,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_FINITE,
    Distribution,
    Domain,
)
from fastrand._kernels.distributions.tiles import find_flagged, pad_positions, retried
from fastrand._kernels.distributions.ziggurat import standard_exponential, standard_normal

LEAST_32, TINY_16 = 2.0**-149, 2.0**-14


@inline
def centre(shape: float) -> float:
    """The paper's d."""
    return shape + (2 / 3 if shape < 1 else -1 / 3)


@inline
def candidate(x: float, d: float) -> tuple[float, float]:
    """v for the normal x, and a bound under which a uniform accepts it with no logarithm taken."""
    one, three = like(x, 1), like(x, 3)
    c = one / math.sqrt(like(x, 9 * d))
    t = c * x
    root = one + t
    # Cubing the rounded root would triple its error, which shows when the shape is huge.
    v = root * root * root if t < like(x, -0.25) else fma(t, fma(t, t + three, three), one)
    # The paper's 0.0331 x^4 is 0.199 c^2 x^4 at shape 1; that form holds for every larger shape.
    return v, fma(like(x, -0.199) * (t * t), x * x, one)


@inline
def is_rejected(x: float, v: float, d: float, log_u: float) -> bool:
    """The exact test. Expanding the bracket would cancel badly when d is large."""
    return (v <= 0) | (log_u > fma(0.5 * x, x, d * (1.0 - v + log_unchecked(v))))


@helper
def _propose(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    normals, bits = stack(TILE, out.dtype), stack(TILE, word_type(out))
    fill_normals(stream, normals, out.size)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i], bound = candidate(normals[i], centre(at(parameters, i)[0]))
        rejected[i] = open_unit(bits[i]) >= bound

    # That leaves 8% undecided at shape 1, and fewer in proportion above it.
    positions, verdicts = stack(TILE, np.uint16), stack(TILE, np.uint8)
    xs, ds, words = stack(TILE, np.float64), stack(TILE, np.float64), stack(TILE, bits.dtype)
    count = find_flagged(rejected, out.size, positions)
    size = pad_positions(positions, count)
    for i in range(size):
        xs[i], ds[i], words[i] = normals[positions[i]], centre(at(parameters, positions[i])[0]), bits[positions[i]]
    for i in range(size):
        verdicts[i] = is_rejected(xs[i], candidate(xs[i], ds[i])[0], ds[i], f64(log_unit(words[i])))
    for i in range(count):
        rejected[positions[i]] = verdicts[i] | (out[positions[i]] <= 0)


cubes = retried(_propose)


_one_is_rejected = tabled(is_rejected)


@out_of_line
def _fails_exactly(x: float, v: float, d: float, bits: int) -> bool:
    return _one_is_rejected(x, v, d, tabled_math.log_unchecked(open_unit(bits)))


@inline
def one_cube(lane: Array, shape: float) -> float:
    d = centre(shape)
    while True:
        x, bits = standard_normal(lane), next_bits(lane)
        v, bound = candidate(x, d)
        if likely(open_unit(bits) < bound) or not _fails_exactly(x, v, d, bits):
            return v


@inline
def survey(shape: float | Array, count: int) -> tuple[bool, bool]:
    """Whether any shape is below 1, and whether all are exactly 1."""
    small, ones = False, True
    for i in range(count):
        (value,) = at((shape,), i)
        small |= value < 1
        ones &= value == 1
    return small, ones


@inline
def _split_off_twos(x: float) -> tuple[float, float]:
    """(k, x / 2^k) for x >= 0, with k = 0 if x is below 2, and else as near log2(x) as can be."""
    k = min(max(i64(bits_from_float(x) >> u64(52)) - 1023, 0), 1022)
    return f64(i32(k)), x * float_from_bits(u64(1023 - k) << u64(52))


@inline
def _boost(log_u: float, shape: float, scale: float) -> tuple[float, float]:
    """(a, b) such that a cube times a exp(b) is the draw, for a shape below 1."""
    twos, rest = _split_off_twos(centre(shape) * scale)
    return rest, fma(log_u, 1.0 / shape, twos * LN2)


@helper
def gamma(stream: Array, out: Array, parameters: Parameters) -> None:
    bits = stack(TILE, word_type(out))
    any_small, all_ones = survey(parameters[0], out.size)
    if all_ones:
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            out[i] = -at(parameters, i)[1] * log_unit(bits[i])
        return
    cubes(stream, out, (parameters[0],))
    if any_small:
        exponents = stack(TILE, out.dtype)
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            exponents[i] = log_unit(bits[i])
        for i in range(out.size):
            shape, scale = at(parameters, i)
            rest, exponent = _boost(exponents[i], shape, scale)
            exponents[i] = exponent if shape < 1 else like(out, 0)
            out[i] *= rest if shape < 1 else centre(shape) * scale
        for i in range(out.size):
            out[i] *= exp(exponents[i])
    else:
        for i in range(out.size):
            shape, scale = at(parameters, i)
            out[i] *= centre(shape) * scale


@tabled
def one_gamma(lane: Array, shape: float, scale: float) -> float:
    if shape == 1:
        return scale * standard_exponential(lane)
    v = one_cube(lane, shape)
    if shape < 1:
        rest, exponent = _boost(-standard_exponential(lane), shape, scale)
        return v * rest * exp(exponent)
    return v * (centre(shape) * scale)


@helper
def loggamma(stream: Array, out: Array, parameters: Parameters) -> None:
    bits = stack(TILE, np.uint64)
    cubes(stream, out, parameters)
    for i in range(out.size):
        out[i] = log(out[i] * centre(at(parameters, i)[0]))
    if survey(parameters[0], out.size)[0]:
        fill_bits(stream, bits, out.size)
        for i in range(out.size):
            (shape,) = at(parameters, i)
            out[i] += log_unit(bits[i]) / shape if shape < 1 else 0.0


@tabled
def one_loggamma(lane: Array, shape: float) -> float:
    logarithm = log(one_cube(lane, shape) * centre(shape))
    return logarithm - standard_exponential(lane) / shape if shape < 1 else logarithm


@inline
def halve(x: float) -> float:
    return 0.5 * x


@helper
def chisquare(stream: Array, out: Array, parameters: Parameters) -> None:
    gamma(stream, out, (derived(halve, parameters, out.size), 2.0))


@inline
def one_chisquare(lane: Array, df: float) -> float:
    return one_gamma(lane, halve(df), 2.0)


@inline
def _reciprocal(x: float) -> float:
    return 1.0 / x


@helper
def rate_gamma(stream: Array, out: Array, parameters: Parameters) -> None:
    """Gamma by shape and rate, never 0."""
    gamma(stream, out, (parameters[0], derived(_reciprocal, (parameters[1],), out.size)))
    floor = like(out, LEAST if out.itemsize == 8 else LEAST_32)
    for i in range(out.size):
        out[i] = floor if out[i] < floor else out[i]


@helper
def rate_gamma_16(stream: Array, out: Array, parameters: Parameters) -> None:
    """The same as the bits of float16, a type that Numba lacks."""
    wide = stack(TILE, np.float32)
    rate_gamma(stream, wide[: out.size], parameters)
    for i in range(out.size):
        bits = bits_from_float(wide[i])
        nearest_even = u32(bits + u32(0xFFF) + ((bits >> u32(13)) & u32(1))) >> u32(13)
        normal = min(u32(nearest_even - u32((127 - 15) << 10)), u32(0x7C00))
        # Above 1/2, a float32 has the spacing of float16's subnormals.
        subnormal = max(u32(bits_from_float(wide[i] + f32(0.5)) - bits_from_float(f32(0.5))), u32(1))
        out[i] = subnormal if wide[i] < f32(TINY_16) else normal


GAMMA = Distribution(gamma, one_gamma, 2, {"shape": NON_NEGATIVE, "scale": NON_NEGATIVE}, dtypes=NATIVE_FLOATS)
LOGGAMMA = Distribution(loggamma, one_loggamma, 2.5, {"shape": NON_NEGATIVE})
CHISQUARE = Distribution(chisquare, one_chisquare, 2, {"df": POSITIVE}, dtypes=NATIVE_FLOATS)
_SHAPE_AND_RATE = {"alpha": POSITIVE_FINITE, "beta": Domain("positive and finite, and not subnormal", TINY, GREATEST)}
RATE_GAMMA = Distribution(rate_gamma, None, 2, _SHAPE_AND_RATE, dtypes=NATIVE_FLOATS)
RATE_GAMMA_16 = Distribution(rate_gamma_16, None, 2, _SHAPE_AND_RATE, dtypes={np.uint16: np.uint16})
