"""Distributions made of gammas and normals: beta, F, Student's t and the noncentral ones."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.generators import fill_bits
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.vmath import exp, log_unit
from fastrand._kernels.distributions.gamma import centre, chisquare, cubes, halve, loggamma, survey
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import TILE, Parameters, at, derived
from fastrand._kernels.distributions.spec import NON_NEGATIVE, POSITIVE, Distribution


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
            a, b = at(shapes, i)
            least = a if a < b else b  # Both logarithms are scaled by it, or both could be infinite.
            x_log = log_unit(x_bits[i]) * (least / a if a < 1 else 0.0)
            y_log = log_unit(y_bits[i]) * (least / b if b < 1 else 0.0)
            gaps[i] = (x_log - y_log) / least
        for i in range(xs.size):
            smaller = exp(-abs(gaps[i]))
            xs[i] *= smaller if gaps[i] < 0 else 1.0
            ys[i] *= 1.0 if gaps[i] < 0 else smaller


@helper
def beta(stream: Array, out: Array, parameters: Parameters) -> None:
    others = stack(TILE, np.float64)
    _gamma_pair(stream, out, others[: out.size], parameters)
    for i in range(out.size):
        out[i] /= out[i] + others[i]


@helper
def f(stream: Array, out: Array, parameters: Parameters) -> None:
    others = stack(TILE, np.float64)
    shapes = derived(halve, (parameters[0],), out.size), derived(halve, (parameters[1],), out.size)
    _gamma_pair(stream, out, others[: out.size], shapes)
    for i in range(out.size):
        dfnum, dfden = at(parameters, i)
        out[i] = out[i] / others[i] * dfden / dfnum


@helper
def standard_t(stream: Array, out: Array, parameters: Parameters) -> None:
    normals = stack(TILE, np.float64)
    chisquare(stream, out, parameters)
    fill_normals(stream, normals, out.size)
    for i in range(out.size):
        out[i] = normals[i] * math.sqrt(at(parameters, i)[0] / out[i])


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
        shifted = xs[i] + math.sqrt(out[i])
        out[i] = 0.0 if out[i] <= 0 else fma(shifted, shifted, ys[i] * ys[i])


@inline
def _one_fewer(df: float) -> float:
    return df - 1.0


@helper
def noncentral_chisquare(stream: Array, out: Array, parameters: Parameters) -> None:
    parts = stack(TILE, np.float64)
    if survey(parameters[0], out.size)[0]:
        chisquare(stream, out, (parameters[0],))
        _fill_noncentral_part(stream, parts[: out.size], parameters[1])
    else:  # With a whole degree to spare, one shifted normal is enough.
        chisquare(stream, out, (derived(_one_fewer, (parameters[0],), out.size),))
        fill_normals(stream, parts, out.size)
        for i in range(out.size):
            parts[i] = (parts[i] + math.sqrt(at(parameters, i)[1])) ** 2
    for i in range(out.size):
        out[i] += parts[i]


@helper
def noncentral_f(stream: Array, out: Array, parameters: Parameters) -> None:
    """In logarithms, since with tiny degrees of freedom both chi-squareds can underflow."""
    parts, below = stack(TILE, np.float64), stack(TILE, np.float64)
    loggamma(stream, out, (derived(halve, (parameters[0],), out.size),))
    loggamma(stream, below[: out.size], (derived(halve, (parameters[1],), out.size),))
    _fill_noncentral_part(stream, parts[: out.size], parameters[2])
    for i in range(out.size):
        parts[i] = 0.0 if parts[i] == 0 else 0.5 * parts[i] * exp(-below[i])
    for i in range(out.size):
        dfnum, dfden, _ = at(parameters, i)
        out[i] = (exp(out[i] - below[i]) + parts[i]) * dfden / dfnum


BETA = Distribution(beta, 4, {"a": POSITIVE, "b": POSITIVE})
F = Distribution(f, 4, {"dfnum": POSITIVE, "dfden": POSITIVE})
STANDARD_T = Distribution(standard_t, 3, {"df": POSITIVE})
NONCENTRAL_CHISQUARE = Distribution(noncentral_chisquare, 4, {"df": POSITIVE, "nonc": NON_NEGATIVE})
NONCENTRAL_F = Distribution(noncentral_f, 6, {"dfnum": POSITIVE, "dfden": POSITIVE, "nonc": NON_NEGATIVE})
