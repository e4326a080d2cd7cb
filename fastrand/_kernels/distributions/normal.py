"""The normal distribution by Box and Muller (1958), and those that are a formula of one normal.

The ziggurat's table lookups and rare slow path do not vectorise, so it serves only the scalar
samplers. Box and Muller reach 8.5 standard deviations, or 6.7 in float32.
"""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline, u64
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.hints import choose
from fastrand._core.llvm.intrinsics import fma, like, stack, word_type
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import exp, log_unit, open_unit, point_on_circle
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import ANY, NATIVE_FLOATS, NON_NEGATIVE, POSITIVE, Distribution
from fastrand._kernels.distributions.tiles import padded
from fastrand._kernels.distributions.ziggurat import standard_normal


@inline
def normal_pair(radius_bits: int, angle_bits: int) -> tuple[float, float]:
    logarithm = log_unit(radius_bits)
    radius = math.sqrt(like(logarithm, -2) * logarithm)
    x, y = point_on_circle(angle_bits)
    return radius * x, radius * y


@helper
def fill_normals(stream: Array, scratch: Array, count: int) -> None:
    """Put at least `count` standard normals at the start of `scratch`, which has TILE elements."""
    bits = stack(TILE, word_type(scratch))
    pairs = 1 if count <= 2 else padded((count + 1) >> 1)
    fill_bits(stream, bits, 2 * pairs)
    for i in range(pairs):
        scratch[i], scratch[u64(pairs + i)] = normal_pair(bits[i], bits[u64(pairs + i)])


@helper
def normal(stream: Array, out: Array, parameters: Parameters) -> None:
    normals = stack(TILE, out.dtype)
    fill_normals(stream, normals, out.size)
    for i in range(out.size):
        loc, scale = at(parameters, i)
        out[i] = fma(scale, normals[i], loc)  # In float64, since the parameters may not fit float32.


@inline
def one_normal(lane: Array, loc: float, scale: float) -> float:
    return fma(scale, standard_normal(lane), loc)


@helper
def lognormal(stream: Array, out: Array, parameters: Parameters) -> None:
    normal(stream, out, parameters)
    for i in range(out.size):
        out[i] = exp(out[i])


@tabled
def one_lognormal(lane: Array, mean: float, sigma: float) -> float:
    return exp(one_normal(lane, mean, sigma))


@inline
def _wald(x: float, bits: int, mean: float, scale: float) -> float:
    """Michael, Schucany and Haas (1976), with the larger root, which does not cancel."""
    y = x * x * (0.5 * mean / scale)
    root = 1.0 + y + (math.sqrt(y * (y + 2.0)) if y < 1e100 else y)
    return choose(open_unit(bits) * (root + 1.0) < 1.0, mean * root, mean / root)


@helper
def wald(stream: Array, out: Array, parameters: Parameters) -> None:
    normals, bits = stack(TILE, np.float64), stack(TILE, np.uint64)
    fill_normals(stream, normals, out.size)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i] = _wald(normals[i], bits[i], *at(parameters, i))


@inline
def one_wald(lane: Array, mean: float, scale: float) -> float:
    return _wald(standard_normal(lane), next_bits(lane), mean, scale)


NORMAL = Distribution(normal, one_normal, 1, {"loc": ANY, "scale": NON_NEGATIVE}, dtypes=NATIVE_FLOATS)
LOGNORMAL = Distribution(lognormal, one_lognormal, 1.5, {"mean": ANY, "sigma": NON_NEGATIVE})
WALD = Distribution(wald, one_wald, 2, {"mean": POSITIVE, "scale": POSITIVE})
