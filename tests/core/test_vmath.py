"""Each function against mpmath, in units in the last place."""

import math

import mpmath
import numba
import numpy as np
import pytest

from fastrand._core import tabled_math, vmath
from fastrand._kernels.distributions.counting import factorial_excess

RANDOM = np.random.default_rng(0)


def apply(function, xs):
    @numba.njit(error_model="numpy")
    def each(xs):
        return np.array([function(x) for x in xs])

    return each(xs)


def worst_ulps(results, xs, exact):
    with mpmath.workprec(200):
        pairs = zip(results, map(exact, xs.tolist()), strict=True)
        return max(abs(float((float(y) - truth) / float(np.spacing(type(y)(abs(truth)))))) for y, truth in pairs)


def spread(low, high):
    return np.exp(RANDOM.uniform(math.log(low), math.log(high), 1500))


def around(centre, radius):
    return centre + spread(1e-15 * radius, radius) * RANDOM.choice([-1, 1], 1500)


@pytest.mark.parametrize(
    ("name", "exact", "dtype", "parts"),
    [
        ("log_unchecked", mpmath.log, "f8", [spread(1e-307, 1e308), around(1, 0.9), spread(0.5, 2)]),
        ("log_unchecked", mpmath.log, "f4", [spread(1e-37, 1e38), around(1, 0.9), spread(0.5, 2)]),
        ("log", mpmath.log, "f8", [spread(5e-324, 1e308), around(1, 0.9)]),
        ("log1p", mpmath.log1p, "f8", [spread(1e-300, 1e300), around(0, 0.999), -1 + spread(1e-16, 1)]),
        ("exp", mpmath.exp, "f8", [RANDOM.uniform(-745, 709.7, 3000), around(0, 2)]),
        ("exp", mpmath.exp, "f4", [RANDOM.uniform(-103, 88.7, 3000), around(0, 2)]),
        ("expm1", mpmath.expm1, "f8", [RANDOM.uniform(-50, 709.7, 3000), around(0, 2), spread(1e-300, 1)]),
        ("atan", mpmath.atan, "f8", [spread(1e-300, 1e300), RANDOM.uniform(-4, 4, 3000)]),
    ],
)
def test_within_two_ulps(name, exact, dtype, parts):
    xs = np.concatenate(parts).astype(dtype)
    results = apply(getattr(vmath, name), xs)
    assert results.dtype == dtype
    assert worst_ulps(results, xs, exact) < 2


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_quarter_turn(dtype):
    xs = np.concatenate([RANDOM.uniform(-0.5, 0.5, 3000), around(0, 0.5)]).astype(dtype)
    sines = apply(numba.njit(lambda t: vmath.quarter_turn(t)[0]), xs)
    cosines = apply(numba.njit(lambda t: vmath.quarter_turn(t)[1]), xs)
    assert worst_ulps(sines, xs, lambda t: mpmath.sinpi(t / 2)) < 2
    assert worst_ulps(cosines, xs, lambda t: mpmath.cospi(t / 2)) < 2


def test_log_unit_keeps_all_32_bits_at_both_ends():
    small = spread(1, 2**31).astype(np.uint32) - np.uint32(1)
    bits = np.concatenate([small, ~small])
    assert worst_ulps(apply(vmath.log_unit, bits), bits, lambda b: mpmath.log((b + 0.5) / 2**32)) < 3


@pytest.mark.parametrize("name", ["log", "log1p", "exp", "expm1", "atan"])
def test_special_values(name):
    xs = np.array([0, -1, -2, np.inf, -np.inf, np.nan, 1e4, -1e4, 1.7e308, 5e-324])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(apply(getattr(vmath, name), xs), getattr(np, name)(xs), rtol=5e-16)


def test_factorial_excess():
    compiled = numba.njit(lambda m, delta: factorial_excess(m, delta))
    for m in (0.0, 1.0, 5.0, 40.0, 1e4, 1e9, 1e16):
        for delta in np.unique(np.round(np.linspace(-8, 8, 41) * math.sqrt(m + 1))):
            with mpmath.workprec(200):
                z = mpmath.mpf(m) + 1
                inside = z + delta > 0
                truth = mpmath.loggamma(z + delta) - mpmath.loggamma(z) - delta * mpmath.log(z) if inside else math.inf
            assert compiled(m, delta) == pytest.approx(float(truth), abs=2e-13 + 1e-15 * abs(delta))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("log", [spread(5e-324, 1e308), around(1, 0.9), RANDOM.uniform(0.98, 1.02, 3000)]),
        ("log1p", [spread(1e-300, 1e300), around(0, 0.999)]),
        ("exp", [RANDOM.uniform(-745, 709.7, 3000), around(0, 2)]),
    ],
)
def test_the_tabled_forms_are_within_three_ulps(name, parts):
    special = np.array([0, -1, np.inf, -np.inf, np.nan, -1e4, 1.7e308])
    xs = np.concatenate([special, *parts])
    results = apply(getattr(tabled_math, name), xs)
    assert worst_ulps(results[special.size :], xs[special.size :], getattr(mpmath, name)) < 3
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(results[: special.size], getattr(np, name)(special), rtol=1e-15)
