"""Each kind of statistical check fails on a sampler that is wrong in the way it is meant to catch."""

import itertools

import numpy as np
import pytest
from scipy import stats

from tests.support.stats import assert_counts, assert_follows, assert_independent, assert_outcomes

N = 400_000
ORDERS = dict.fromkeys(itertools.permutations(range(3)), 1 / 6)


def naive_shuffles(rng):
    rows, every = np.tile(np.arange(3), (N, 1)), np.arange(N)
    for i in range(3):
        j = rng.integers(3, size=N)  # Should be from i to 2.
        rows[every, i], rows[every, j] = rows[every, j], rows[every, i].copy()
    return rows


def unrejected_gamma(rng, shape):
    d = shape - 1 / 3
    return abs(d * (1 + rng.standard_normal(N) / np.sqrt(9 * d)) ** 3)


def sharing_a_radius(rng):
    radius = rng.rayleigh(size=N)
    return radius * np.cos(rng.uniform(0, 7, N)), radius * np.cos(rng.uniform(0, 7, N))


WRONG = {
    "gamma without its rejection step": lambda rng: assert_follows(unrejected_gamma(rng, 2.5), stats.gamma(2.5)),
    "a scale 2% off": lambda rng: assert_follows(rng.normal(0, 1.02, N), stats.norm()),
    "a clipped tail": lambda rng: assert_follows(rng.normal(size=N).clip(-3.5, 3.5), stats.norm()),
    "a rounded normal for a Poisson": lambda rng: assert_follows(
        abs(rng.normal(50, 50**0.5, N)).round(), stats.poisson(50)
    ),
    "a value outside the support": lambda rng: assert_follows(np.append(rng.random(N), 1.001), stats.uniform()),
    "modulo bias": lambda rng: assert_counts(np.bincount(rng.integers(256, size=N) % 100), [0.01] * 100),
    "an impossible outcome": lambda rng: assert_counts([500, 499, 1], [0.5, 0.5, 0]),
    "a naive shuffle": lambda rng: assert_outcomes(naive_shuffles(rng), ORDERS),
    "uncorrelated but dependent pairs": lambda rng: assert_independent(*sharing_a_radius(rng)),
}


@pytest.mark.parametrize("check", WRONG.values(), ids=WRONG)
def test_a_wrong_sampler_is_caught(check):
    with pytest.raises(AssertionError):
        check(np.random.default_rng(0))


def test_right_samplers_pass():
    rng = np.random.default_rng(0)
    assert_follows(rng.gamma(2.5, size=N), stats.gamma(2.5))
    assert_follows(rng.poisson(50, N), stats.poisson(50))
    assert_outcomes(rng.permuted(np.tile(np.arange(3), (N, 1)), axis=1), ORDERS)
    assert_independent(rng.normal(size=N), rng.normal(size=N))
