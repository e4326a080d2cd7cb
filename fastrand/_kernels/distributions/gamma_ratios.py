"""Distributions made of gammas and normals: beta, F, Student's t and the noncentral ones."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.generators import LANE_WORDS, fill_bits, next_bits, seed_lane
from fastrand._core.llvm.hints import choose, out_of_line
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.streams import Key
from fastrand._core.tabled_math import tabled
from fastrand._core.vmath import exp, log_unit
from fastrand._kernels.distributions.gamma import (
    centre,
    chisquare,
    cubes,
    loggamma,
    one_chisquare,
    one_cube,
    one_loggamma,
    survey,
)
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import TILE, Parameters, at, derived
from fastrand._kernels.distributions.spec import LEAST, NON_NEGATIVE, POSITIVE, Distribution
from fastrand._kernels.distributions.ziggurat import standard_exponential, standard_normal

UNDERFLOWING_DF = 0.2  # With more degrees of freedom, under one chi-squared in 1e30 underflows.


@inline
def _log_gap(x_log_u: float, y_log_u: float, a: float, b: float) -> float:
    """The logarithm of the ratio of the two factors u^(1/shape), which only a shape below 1 has."""
    least = a if a < b else b  # Both logarithms are scaled by it, or both could be infinite.
    return (x_log_u * (least / a if a < 1 else 0.0) - y_log_u * (least / b if b < 1 else 0.0)) / least


@inline
def _apart(x: float, y: float, gap: float) -> tuple[float, float]:
    """Multiply x / y by exp(gap), by shrinking one of them."""
    smaller = exp(-abs(gap))
    return x * choose(gap < 0, smaller, 1.0), y * choose(gap < 0, 1.0, smaller)


@helper
def _gamma_pair(stream: Array, xs: Array, ys: Array, shapes: Parameters) -> None:
    """Two gammas, up to a common factor chosen so that they cannot both underflow, nor their sum overflow."""
    cubes(stream, xs, (shapes[0],))
    cubes(stream, ys, (shapes[1],))
    for i in range(xs.size):
        a, b = at(shapes, i)
        xs[i] *= 0.5 * centre(a)
        ys[i] *= 0.5 * centre(b)
    if survey(shapes[0], xs.size)[0] or survey(shapes[1], xs.size)[0]:
        x_bits, y_bits, gaps = stack(TILE, np.uint64), stack(TILE, np.uint64), stack(TILE, np.float64)
        fill_bits(stream, x_bits, xs.size)
        fill_bits(stream, y_bits, xs.size)
        for i in range(xs.size):
            gaps[i] = _log_gap(log_unit(x_bits[i]), log_unit(y_bits[i]), *at(shapes, i))
        for i in range(xs.size):
            xs[i], ys[i] = _apart(xs[i], ys[i], gaps[i])


_one_apart = tabled(_apart)


@inline
def _one_gamma_pair(lane: Array, a: float, b: float) -> tuple[float, float]:
    x, y = one_cube(lane, a) * (0.5 * centre(a)), one_cube(lane, b) * (0.5 * centre(b))
    if a < 1 or b < 1:
        return _one_apart(x, y, _log_gap(-standard_exponential(lane), -standard_exponential(lane), a, b))
    return x, y


@helper
def beta(stream: Array, out: Array, parameters: Parameters) -> None:
    others = stack(TILE, np.float64)
    _gamma_pair(stream, out, others[: out.size], parameters)
    for i in range(out.size):
        out[i] /= out[i] + others[i]


@inline
def one_beta(lane: Array, a: float, b: float) -> float:
    x, y = _one_gamma_pair(lane, a, b)
    return x / (x + y)


@inline
def _shape_of(df: float, other: float) -> float:
    """Half of `df`, and never 0. If both are minute, a ratio is 0 or infinite at odds that a common factor keeps."""
    shape = df * (1e100 if (df < 1e-200) & (other < 1e-200) else 0.5)
    return LEAST if shape == 0 else shape


@helper
def f(stream: Array, out: Array, parameters: Parameters) -> None:
    others = stack(TILE, np.float64)
    shapes = derived(_shape_of, parameters, out.size), derived(_shape_of, parameters[::-1], out.size)
    _gamma_pair(stream, out, others[: out.size], shapes)
    for i in range(out.size):
        dfnum, dfden = at(parameters, i)
        out[i] = out[i] / others[i] * dfden / dfnum


@inline
def one_f(lane: Array, dfnum: float, dfden: float) -> float:
    x, y = _one_gamma_pair(lane, _shape_of(dfnum, dfden), _shape_of(dfden, dfnum))
    return x / y * dfden / dfnum


@helper
def standard_t(stream: Array, out: Array, parameters: Parameters) -> None:
    normals = stack(TILE, np.float64)
    chisquare(stream, out, parameters)
    fill_normals(stream, normals, out.size)
    for i in range(out.size):
        out[i] = normals[i] * math.sqrt(at(parameters, i)[0] / out[i])


@inline
def one_standard_t(lane: Array, df: float) -> float:
    return standard_normal(lane) * math.sqrt(df / one_chisquare(lane, df))


@inline
def _noncentral_part(left: float, x: float, y: float) -> float:
    """From what is `left` of `nonc` after the first arrival, and two normals."""
    shifted = x + math.sqrt(left)
    return choose(left <= 0, 0.0, fma(shifted, shifted, y * y))


@helper
def _fill_noncentral_part(stream: Array, out: Array, nonc: float | Array) -> None:
    """What noncentrality adds to a chi-squared: 2 degrees for each arrival of a Poisson process before `nonc`.

    Given a first arrival, the sum is noncentral with 2 degrees, which is two normals. So one
    formula serves every df, and no Poisson draw is needed.
    """
    bits, xs, ys = stack(TILE, np.uint64), stack(TILE, np.float64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i] = fma(2.0, log_unit(bits[i]), at((nonc,), i)[0])
    fill_normals(stream, xs, out.size)
    fill_normals(stream, ys, out.size)
    for i in range(out.size):
        out[i] = _noncentral_part(out[i], xs[i], ys[i])


@inline
def _one_noncentral_part(lane: Array, nonc: float) -> float:
    return _noncentral_part(fma(-2.0, standard_exponential(lane), nonc), standard_normal(lane), standard_normal(lane))


@inline
def _less_one(df: float) -> float:
    return df - 1.0


@helper
def noncentral_chisquare(stream: Array, out: Array, parameters: Parameters) -> None:
    parts = stack(TILE, np.float64)
    if survey(parameters[0], out.size)[0]:
        chisquare(stream, out, (parameters[0],))
        _fill_noncentral_part(stream, parts[: out.size], parameters[1])
    else:  # With a whole degree to spare, one shifted normal is enough.
        chisquare(stream, out, (derived(_less_one, (parameters[0],), out.size),))
        fill_normals(stream, parts, out.size)
        for i in range(out.size):
            parts[i] = (parts[i] + math.sqrt(at(parameters, i)[1])) ** 2
    for i in range(out.size):
        out[i] += parts[i]


@inline
def one_noncentral_chisquare(lane: Array, df: float, nonc: float) -> float:
    part = _one_noncentral_part(lane, nonc) if df < 1 else (standard_normal(lane) + math.sqrt(nonc)) ** 2
    return one_chisquare(lane, df if df < 1 else df - 1.0) + part


@inline
def _part_over(part: float, log_below: float) -> float:
    return choose(part == 0, 0.0, 0.5 * part * exp(-log_below))


@helper
def noncentral_f(stream: Array, out: Array, parameters: Parameters) -> None:
    """In logarithms, since with tiny degrees of freedom both chi-squareds can underflow."""
    parts, below = stack(TILE, np.float64), stack(TILE, np.float64)
    loggamma(stream, out, (derived(_shape_of, (parameters[0], parameters[1]), out.size),))
    loggamma(stream, below[: out.size], (derived(_shape_of, (parameters[1], parameters[0]), out.size),))
    _fill_noncentral_part(stream, parts[: out.size], parameters[2])
    for i in range(out.size):
        parts[i] = _part_over(parts[i], below[i])
    for i in range(out.size):
        dfnum, dfden, _ = at(parameters, i)
        out[i] = (exp(out[i] - below[i]) + parts[i]) * dfden / dfnum


@out_of_line
def _ratio_in_logarithms(key: Key, dfnum: float, dfden: float, nonc: float) -> float:
    lane = stack(LANE_WORDS, np.uint64)
    seed_lane(lane, key, 0, 0)
    above, below = one_loggamma(lane, _shape_of(dfnum, dfden)), one_loggamma(lane, _shape_of(dfden, dfnum))
    return exp(above - below) + _part_over(_one_noncentral_part(lane, nonc), below)


@inline
def one_noncentral_f(lane: Array, dfnum: float, dfden: float, nonc: float) -> float:
    if min(dfnum, dfden) < UNDERFLOWING_DF:
        return _ratio_in_logarithms((next_bits(lane), next_bits(lane)), dfnum, dfden, nonc) * dfden / dfnum
    return one_noncentral_chisquare(lane, dfnum, nonc) / one_chisquare(lane, dfden) * dfden / dfnum


_TWO_DEGREES = {"dfnum": POSITIVE, "dfden": POSITIVE}
BETA = Distribution(beta, one_beta, 4, {"a": POSITIVE, "b": POSITIVE})
F = Distribution(f, one_f, 4, _TWO_DEGREES)
STANDARD_T = Distribution(standard_t, one_standard_t, 3, {"df": POSITIVE})
NONCENTRAL_CHISQUARE = Distribution(
    noncentral_chisquare, one_noncentral_chisquare, 4, {"df": POSITIVE, "nonc": NON_NEGATIVE}
)
NONCENTRAL_F = Distribution(noncentral_f, one_noncentral_f, 6, _TWO_DEGREES | {"nonc": NON_NEGATIVE})
