"""Every element-wise distribution against SciPy, in each regime, dtype and way of passing parameters."""

import numpy as np
import pytest
from scipy import stats

import fastrand as fr
from tests.support.stats import assert_follows, assert_independent

N = 400_000


def truncated(low, high, loc=0, scale=1):
    return stats.truncnorm((low - loc) / scale, (high - loc) / scale, loc, scale)


# Method -> SciPy's law for its parameters, and parameters from each regime. The first must suit float32.
CONTINUOUS = {
    "random": (stats.uniform, [()]),
    "uniform": (lambda low, high: stats.uniform(low, high - low), [(-2, 5), (1e-200, 3e-200)]),
    "standard_normal": (stats.norm, [()]),
    "normal": (stats.norm, [(3, 0.5), (-1e200, 1e199)]),
    "standard_exponential": (stats.expon, [()]),
    "exponential": (lambda scale: stats.expon(0, scale), [(4,), (1e-250,)]),
    "standard_gamma": (stats.gamma, [(2.5,), (0.02,), (0.3,), (0.999,), (1,), (1.001,), (40,), (1e6,)]),
    "gamma": (lambda shape, scale: stats.gamma(shape, 0, scale), [(0.4, 30), (1, 3), (7, 1e-9), (0.01, 1e300)]),
    "loggamma": (stats.loggamma, [(0.5,), (0.001,), (1,), (300,)]),
    "beta": (stats.beta, [(2, 5), (0.5, 0.5), (0.05, 3), (4, 0.6), (1, 1), (3e4, 2e5)]),
    "chisquare": (stats.chi2, [(3,), (0.2,), (2,), (500,)]),
    "noncentral_chisquare": (stats.ncx2, [(3, 2), (0.3, 0.5), (0.7, 40), (1, 3), (1.5, 1e4)]),
    "f": (stats.f, [(5, 7), (1, 1), (0.3, 80), (200, 0.5)]),
    "noncentral_f": (stats.ncf, [(3, 9, 2), (0.5, 3, 0.3), (20, 1.5, 50)]),
    "standard_t": (stats.t, [(5,), (0.4,), (2,), (1e7,)]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, 0, np.exp(mean)), [(1, 0.7), (-40, 30)]),
    "wald": (lambda mean, scale: stats.invgauss(mean / scale, 0, scale), [(2, 3), (1e4, 0.01), (1, 300)]),
    "vonmises": (lambda mu, kappa: stats.vonmises(kappa), [(0, 4), (0, 1e-9), (0, 0.4), (0, 3e7)]),
    "gumbel": (stats.gumbel_r, [(1, 2)]),
    "laplace": (stats.laplace, [(1, 2)]),
    "logistic": (stats.logistic, [(1, 2)]),
    "pareto": (stats.lomax, [(3,), (0.05,), (1e12,)]),
    "power": (stats.powerlaw, [(3,), (0.05,), (1e6,)]),
    "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(2,)]),
    "standard_cauchy": (stats.cauchy, [()]),
    "triangular": (lambda a, c, b: stats.triang((c - a) / (b - a), a, b - a), [(-1, 0, 3), (0, 0, 1), (2, 5, 5)]),
    "weibull": (stats.weibull_min, [(1.5,), (0.1,), (80,)]),
    "truncated_normal": (
        truncated,
        [
            (0.5, 3, 0, 1),
            (-np.inf, np.inf, 0, 1),
            (-1, 2, 0, 1),
            (-0.3, np.inf, 0, 1),
            (-1, 1, 0, 1),
            (-1e-3, 2e-3, 0, 1),
            (38, np.inf, 0, 1),
            (-np.inf, -20, 4, 2),
            (10, 10.5, 30, 4),
        ],
    ),
}
DISCRETE = {
    "integers": (stats.randint, [(-3, 100), (0, 2**24), (5, 3 * 10**9), (-(2**40), 2**41)]),
    "bernoulli": (stats.bernoulli, [(0.3,), (1e-4,)]),
    "poisson": (stats.poisson, [(3.5,), (1e-3,), (9.99,), (10,), (14.5,), (47.3,), (1e4,), (1e9,)]),
    "binomial": (stats.binom, [(700, 0.1), (1, 0.5), (20, 0.97), (27, 0.5), (29, 0.5), (10**10, 3e-10), (10**9, 0.7)]),
    "negative_binomial": (stats.nbinom, [(5, 0.3), (0.2, 0.01), (1, 0.95), (3e4, 0.5)]),
    "hypergeometric": (
        lambda good, bad, n: stats.hypergeom(good + bad, good, n),
        [(100, 200, 50), (3, 4, 5), (900, 20, 700), (40, 30, 60), (30, 30, 30), (5000, 3000, 6000), (9, 10**6, 10**5)],
    ),
    "geometric": (stats.geom, [(0.2,), (0.99,), (1e-9,)]),
    "logseries": (stats.logser, [(0.8,), (0.01,), (0.995,)]),
    "zipf": (stats.zipf, [(3,), (2.2,), (9,)]),
}
LAWS = CONTINUOUS | DISCRETE
REGIMES = [(method, parameters) for method, (_, regimes) in LAWS.items() for parameters in regimes]
WITH_PARAMETERS = [method for method, (_, regimes) in LAWS.items() if regimes[0]]


@pytest.fixture
def rng():
    return fr.default_rng(2024)


def test_no_method_is_left_to_numpy():
    inherited = {
        name for name in dir(np.random.Generator) if getattr(fr.Generator, name) is getattr(np.random.Generator, name)
    }
    assert {name for name in inherited if name[0] != "_"} == {"bytes"}  # bytes uses integers.


@pytest.mark.parametrize(("method", "parameters"), REGIMES, ids=str)
def test_plain_parameters(rng, method, parameters):
    draw, law = getattr(rng, method), LAWS[method][0](*parameters)
    assert_follows(draw(*parameters, size=N), law)
    assert_follows(np.array([draw(*parameters) for _ in range(N // 4)]), law)  # The scalar sampler.
    # Short draws end in a partial tile, and use no table.
    assert_follows(np.concatenate([draw(*parameters, size=size) for size in range(1, 700)]), law)


@pytest.mark.parametrize("method", WITH_PARAMETERS)
def test_regimes_side_by_side_in_arrays(rng, method):
    law, regimes = LAWS[method]
    regimes = regimes * 2
    columns = getattr(rng, method)(*map(np.array, zip(*regimes, strict=True)), size=(N // 4, len(regimes)))
    for column, parameters in zip(columns.T, regimes, strict=True):
        assert_follows(column, law(*parameters))


@pytest.mark.parametrize("method", LAWS)
def test_narrow_dtype(rng, method):
    law, (parameters, *_) = LAWS[method]
    dtype = np.float32 if method in CONTINUOUS else np.int32
    sample = getattr(rng, method)(*parameters, size=N, dtype=dtype)
    assert sample.dtype == dtype
    assert_follows(sample, law(*parameters))


@pytest.mark.parametrize("shape", [0.2, 0.9, 1, 1.1, 30, 1e4])
def test_gamma_regimes_in_float32(rng, shape):
    assert_follows(rng.standard_gamma(shape, N, np.float32), stats.gamma(shape))
    assert_follows(rng.standard_gamma([shape, 2.0], (N, 2), np.float32)[:, 0], stats.gamma(shape))


@pytest.mark.parametrize("method", ["random", "normal", "standard_gamma", "beta", "vonmises"])
@pytest.mark.parametrize("lag", [1, 8, 256, 512, 16384])
def test_values_are_independent_across_lanes_pairs_tiles_and_blocks(rng, method, lag):
    sample = getattr(rng, method)(*LAWS[method][1][0], size=(2**18 // lag, 2, lag))
    assert_independent(sample[:, 0], sample[:, 1])


@pytest.mark.parametrize(("method", "law"), [("standard_normal", stats.norm), ("standard_exponential", stats.expon)])
def test_far_tails_in_float32(rng, method, law):
    low, high = law.ppf([2e-6, 1 - 2e-6])
    below = above = 0
    for _ in range(10):
        sample = getattr(rng, method)(10**7, np.float32)
        below, above = below + (sample < low).sum(), above + (sample > high).sum()
    assert 140 < below < 265 and 140 < above < 265  # 200 expected, within 4.4 standard deviations.


def test_vonmises_wraps_around_its_centre(rng):
    sample = rng.vonmises(3 + 4 * np.pi, 2, N)
    assert abs(sample).max() <= np.pi
    assert_follows((sample - 3 + np.pi) % (2 * np.pi) - np.pi, stats.vonmises(2))
