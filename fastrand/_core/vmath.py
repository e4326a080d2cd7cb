"""Branch-free elementary functions, for loops that LLVM must vectorise.

A call into libm would stop that, and its last bit varies between systems. These use only IEEE
arithmetic and explicit FMA, so they give the same bits everywhere. All are within 2 ulps (3 for
`log_unit` in float32), and take float64 unless they say otherwise.
The polynomials are Chebyshev fits.
"""

import math
from collections.abc import Callable
from typing import Any

from fastrand._core.compile import F, by_type, f32, i32, inline, u32, u64
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, fma, horner, like

# fmt: off
# (2 atanh(s) / s - 2) / s², in s², for |s| <= 0.172.
ATANH = (0.14617807153417325, 0.15331611722055008, 0.1818289243253687, 0.22222211089379496,
         0.28571428626253836, 0.3999999999989889, 0.666666666666667)
ATANH_32 = (0.29580985929974424, 0.39988757716604845, 0.6666668509542907)
# (exp(r) - 1 - r) / r², for |r| <= log(2) / 2.
EXP = (2.09147553258932e-09, 2.5105312729622103e-08, 2.755727347871858e-07, 2.755725517000089e-06,
       2.480158732567746e-05, 0.0001984126987500228, 0.0013888888888883711, 0.008333333333326084,
       0.04166666666666667, 0.1666666666666667, 0.5)
EXP_32 = (0.0013926250831497611, 0.008363232883682618, 0.04166655421298415, 0.16666576666119928, 0.5)
# sin(t π/2) / t and cos(t π/2), in t², for |t| <= 1/2.
SINE = (5.633933781537854e-08, -3.59864335298231e-06, 0.0001604411507421909, -0.004681754132340976,
        0.07969262624604301, -0.6459640975062443, 1.5707963267948966)
SINE_32 = (-0.004602149212814176, 0.07968021764775542, -0.6459634776648118, 1.5707963219532366)
COSINE = (-6.329396344967424e-09, 4.710678405505227e-07, -2.5202039028029178e-05, 0.0009192602745468447,
          -0.020863480763340773, 0.2536695079010478, -1.2337005501361697, 1.0)
COSINE_32 = (0.0009067398984032665, -0.020861528342199967, 0.2536694103571085, -1.2337005493742192, 1.0)
# (atan(t) / t - 1) / t², in t², for |t| <= tan(π/8).
ATAN = (-0.019162068915902577, 0.03921955253255129, -0.05085030492810941, 0.058580687568615106,
        -0.06664502215671447, 0.07692182535116648, -0.09090904549884611, 0.11111111014561013,
        -0.14285714284657894, 0.1999999999999548, -0.3333333333333333)
# fmt: on

LN2 = 0.6931471805599453
LN2_REST = 2.3190468138462996e-17  # What LN2 lacks of the true value.
LN2_REST_32 = -1.904654299957768e-09
ONE_BITS, SQRT_HALF_BITS = 0x3FF0000000000000, 0x3FE6A09E667F3BCD
ONE_BITS_32, SQRT_HALF_BITS_32 = 0x3F800000, 0x3F3504F3
ROUNDER, ROUNDER_32 = 1.5 * 2.0**52, 1.5 * 2.0**23  # Adding one leaves the nearest integer in the low bits.
TINY = 2.0**-1022


def narrow_twin(narrow: Callable[..., Any]) -> Callable[[F], F]:
    """Make one inline function of two: `narrow` serves calls whose first argument has 32 bits."""

    return lambda wide: by_type(lambda *kinds: narrow if kinds[0].bitwidth == 32 else wide, wide, forceinline=True)


def _open_unit_32(bits: int) -> float:
    return float_from_bits(u32((bits >> u32(9)) | u32(ONE_BITS_32))) - f32(1.0 - 2.0**-24)


@narrow_twin(_open_unit_32)
def open_unit(bits: int) -> float:
    """Uniform on (0, 1), symmetric about 1/2: float64 from the top of a uint64, float32 from a uint32."""
    return float_from_bits((bits >> u64(12)) | u64(ONE_BITS)) - (1.0 - 2.0**-53)


@inline
def _log_of_parts(exponent: float, fraction: float, series: tuple[float, ...]) -> float:
    """log(2^exponent (1 + fraction)), for 1 + fraction between sqrt(1/2) and sqrt(2)."""
    s = fraction / (fraction + like(fraction, 2))
    square = s * s
    return fma(exponent, LN2, fma(s, fma(square, horner(square, series), -fraction), fraction))


@inline
def _split(x: float) -> tuple[float, float]:
    shifted = bits_from_float(x) + u64(ONE_BITS - SQRT_HALF_BITS)
    exponent = float_from_bits((shifted >> u64(52)) | u64(0x4330000000000000)) - (2.0**52 + 1023)
    return exponent, float_from_bits((shifted & u64(2**52 - 1)) + u64(SQRT_HALF_BITS)) - 1.0


@inline
def _split_32(x: float) -> tuple[float, float]:
    shifted = i32(bits_from_float(x) - u32(SQRT_HALF_BITS_32))
    mantissa = float_from_bits(u32((shifted & i32(2**23 - 1)) + i32(SQRT_HALF_BITS_32)))
    return f32(i32(shifted >> i32(23))), mantissa - f32(1)


def _log_unchecked_32(x: float) -> float:
    exponent, fraction = _split_32(x)
    return _log_of_parts(exponent, fraction, ATANH_32)


@narrow_twin(_log_unchecked_32)
def log_unchecked(x: float) -> float:
    """The logarithm of a positive, finite, normal number, float64 or float32. Garbage for any other."""
    exponent, fraction = _split(x)
    return _log_of_parts(exponent, fraction, ATANH)


def _log_unit_32(bits: int) -> float:
    exponent, fraction = _split_32(fma(f32(bits), 2.0**-32, 2.0**-33))
    # Near 1 a float32 cannot hold all 32 bits, but its distance from 1 can.
    distance = fma(f32(i32(bits)), 2.0**-32, 2.0**-33)
    return _log_of_parts(exponent, distance if exponent == 0 else fraction, ATANH_32)


@narrow_twin(_log_unit_32)
def log_unit(bits: int) -> float:
    """The logarithm of a uniform on (0, 1), never 0: float64 from a uint64, float32 from all of a uint32."""
    return log_unchecked(open_unit(bits))


@inline
def log(x: float) -> float:
    """The natural logarithm."""
    subnormal = x < TINY
    exponent, fraction = _split(x * 2.0**54 if subnormal else x)
    result = _log_of_parts(exponent - 54.0 if subnormal else exponent, fraction, ATANH)
    special = -math.inf if x == 0 else x if x > 0 else math.nan
    return result if (x > 0) & (x < math.inf) else special


@inline
def log1p(x: float) -> float:
    """log(1 + x), accurate near 0."""
    rounded = 1.0 + x
    lost = (x - (rounded - 1.0)) / rounded
    return log(rounded) + (lost if abs(lost) < 1 else 0.0)


@inline
def _exp_parts(x: float) -> tuple[float, float, float]:
    """(m, a, b) with exp(x) = (1 + m) a b. Two powers of 2 let the result overflow or fade out."""
    x = -750.0 if x < -750.0 else 710.0 if x > 710.0 else x
    rounded = fma(x, 1 / LN2, ROUNDER)
    k = rounded - ROUNDER
    r = fma(k, -LN2_REST, fma(k, -LN2, x))
    biased = bits_from_float(rounded) + u64(2 * 1023)
    half = biased >> u64(1)
    return fma(r * r, horner(r, EXP), r), float_from_bits(half << u64(52)), float_from_bits((biased - half) << u64(52))


def _exp_32(x: float) -> float:
    x = f32(-105) if x < f32(-105) else f32(89) if x > f32(89) else x
    rounded = fma(x, 1 / LN2, ROUNDER_32)
    k = rounded - f32(ROUNDER_32)
    r = fma(k, -LN2_REST_32, fma(k, -LN2, x))
    biased = u32(bits_from_float(rounded) + u32(2 * 127))
    half = u32(biased >> u32(1))
    a, b = float_from_bits(u32(half << u32(23))), float_from_bits(u32((biased - half) << u32(23)))
    return fma(fma(r * r, horner(r, EXP_32), r), a, a) * b


@narrow_twin(_exp_32)
def exp(x: float) -> float:
    """The exponential, float64 or float32."""
    m, a, b = _exp_parts(x)
    return fma(m, a, a) * b


@inline
def expm1(x: float) -> float:
    """exp(x) - 1, accurate near 0."""
    m, a, b = _exp_parts(x)
    return fma(m, a, a) * b if x > 700 else fma(m, a * b, a * b - 1.0)


@inline
def atan(x: float) -> float:
    """The inverse tangent."""
    size = abs(x)
    low, high = size < math.sqrt(2) - 1, size > math.sqrt(2) + 1
    t = (size if low else -1.0 if high else size - 1.0) / (1.0 if low else size if high else size + 1.0)
    turned = 0.0 if low else math.pi / 2 if high else math.pi / 4
    return math.copysign(turned + fma(t * (t * t), horner(t * t, ATAN), t), x)


def _quarter_turn_32(t: float) -> tuple[float, float]:
    return t * horner(t * t, SINE_32), horner(t * t, COSINE_32)


@narrow_twin(_quarter_turn_32)
def quarter_turn(t: float) -> tuple[float, float]:
    """The sine and cosine of t π/2, for |t| <= 1/2, float64 or float32."""
    return t * horner(t * t, SINE), horner(t * t, COSINE)


def _signed_32(x: float, bits: int) -> float:
    return float_from_bits(u32(bits_from_float(x) ^ (bits << u32(31))))


@narrow_twin(_signed_32)
def signed(x: float, bits: int) -> float:
    """x, negated if the lowest of `bits` is set."""
    return float_from_bits(bits_from_float(x) ^ (bits << u64(63)))


def _centred_32(bits: int) -> float:
    return fma(f32(i32(bits | u32(3))), 2.0**-32, -(2.0**-32))


@narrow_twin(_centred_32)
def centred(bits: int) -> float:
    """Uniform on [-1/2, 1/2] and never 0, from all but the lowest two bits of a uint64 or uint32."""
    return open_unit(bits) - 0.5


@inline
def point_on_circle(bits: int) -> tuple[float, float]:
    """A uniform direction, never along an axis: an angle in one quadrant, which two spare bits mirror and swap."""
    sine, cosine = quarter_turn(centred(bits))
    cosine = signed(cosine, bits)
    swap = u32(bits & u32(2)) != u32(0)
    return (cosine if swap else sine), (sine if swap else cosine)
