"""Uniform floats, and the coin flips made from them."""

import numpy as np

from fastrand._core.compile import Array, f32, f64, i32, inline, u32
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, fma, like
from fastrand._core.streams import unit
from fastrand._core.vmath import narrow_twin
from fastrand._kernels.distributions.spec import (
    ANY,
    GREATEST,
    INTEGER_TYPES,
    NATIVE_FLOATS,
    PROBABILITY,
    Distribution,
    Relation,
)
from fastrand._kernels.distributions.tiles import both_from_bits


def _random_32(bits: int) -> float:
    return f32(i32(bits >> u32(8))) * f32(2.0**-24)


@narrow_twin(_random_32)
def random(bits: int) -> float:
    """Uniform on [0, 1): every multiple of 2^-53, or of 2^-24 in float32."""
    return unit(bits)


def _previous_32(x: float) -> float:
    bits = bits_from_float(x)
    return float_from_bits(u32(bits - u32(1) if x > 0 else (bits | u32(2**31)) + u32(1)))


@narrow_twin(_previous_32)
def _previous(x: float) -> float:
    bits = bits_from_float(x)
    return float_from_bits(bits - np.uint64(1) if x > 0 else (bits | np.uint64(2**63)) + np.uint64(1))


@inline
def rounded_within(model: float | Array, x: float, low: float, high: float, closed: bool) -> float:
    """x in the type of `model`, kept from rounding out of [low, high) or, if `closed`, [low, high].

    If no such number exists, the upper bound holds.
    """
    least, most, result = like(model, low), like(model, high), like(model, x)
    least = -_previous(-least) if least < low else least
    most = _previous(most) if (most > high) | ((most == high) & (high > low) & (not closed)) else most
    result = least if result < least else result
    return most if result > most else result


def _fraction_32(bits: int) -> float:
    return fma(f64(i32(bits)), 2.0**-32, 0.5)


@narrow_twin(_fraction_32)
def _fraction(bits: int) -> float:
    return unit(bits)


@inline
def uniform(bits: int, low: float, high: float) -> float:
    return rounded_within(random(bits), fma(_fraction(bits), high - low, low), low, high, False)


@inline
def bernoulli(bits: int, p: float) -> bool:
    return unit(bits) < p


RANDOM = Distribution(*both_from_bits(random, native=True), 0.4, {}, dtypes=NATIVE_FLOATS)
UNIFORM = Distribution(
    *both_from_bits(uniform, native=True),
    0.5,
    {"low": ANY, "high": ANY},
    Relation(lambda low, high: (abs(high - low) <= GREATEST) ^ True, "high - low must be finite", OverflowError),
    Relation(lambda low, high: high < low, "high - low < 0"),
    dtypes=NATIVE_FLOATS,
)
BERNOULLI = Distribution(
    *both_from_bits(bernoulli),
    0.3,
    {"p": PROBABILITY},
    dtypes={dtype: dtype for dtype in (np.bool_, *NATIVE_FLOATS, *INTEGER_TYPES)},
)
