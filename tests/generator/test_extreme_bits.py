"""Tiles fed the rarest bits there are, and the bounds on which the rejection samplers rest."""

import mpmath
import numba
import numpy as np
import pytest
from scipy import stats

from fastrand._core.llvm.constants import computed
from fastrand._core.llvm.generators import LANES
from fastrand._kernels.distributions import (
    binomial,
    counting,
    gamma,
    gamma_ratios,
    geometric,
    hypergeometric,
    integers,
    inversion,
    normal,
    poisson,
    truncated_normal,
    uniform,
    vonmises,
    ziggurat,
    zipf,
)

ONES = 2**64 - 1


def stream_starting_with(word):
    """A xoshiro256++ state whose first output is `word` in every lane: with s0 = 0 that is s3 rotated."""
    state = np.random.default_rng(0).integers(2**64, size=(4, LANES), dtype=np.uint64)
    state[0], state[3] = 0, word
    return state.reshape(-1)


TILES = [
    ("RANDOM", uniform, (), 0, np.nextafter(1, 0)),
    ("UNIFORM", uniform, (1.0, 2.0), 1, np.nextafter(2, 0)),
    ("BERNOULLI", uniform, (1.0,), 1, 1),
    ("NORMAL", normal, (0.0, 1.0), -9, 9),
    ("LOGNORMAL", normal, (0.0, 1.0), 1e-4, 1e4),
    ("WALD", normal, (1.0, 1.0), 1e-3, 1e3),
    ("EXPONENTIAL", inversion, (1.0,), 1e-20, 40),
    ("GUMBEL", inversion, (0.0, 1.0), -4, 40),
    ("LAPLACE", inversion, (0.0, 1.0), -40, 40),
    ("LOGISTIC", inversion, (0.0, 1.0), -40, 40),
    ("PARETO", inversion, (1.0,), 1e-20, 1e17),
    ("POWER", inversion, (1.0,), 1e-20, 1),
    ("RAYLEIGH", inversion, (1.0,), 1e-10, 9),
    ("CAUCHY", inversion, (), -1e17, 1e17),
    ("TRIANGULAR", inversion, (0.0, 0.3, 1.0), 0, 1),
    ("WEIBULL", inversion, (1.0,), 1e-20, 40),
    ("GAMMA", gamma, (0.5, 1.0), 0, 100),
    ("LOGGAMMA", gamma, (0.5,), -200, 5),
    ("BETA", gamma_ratios, (0.5, 2.0), 0, 1),
    ("STANDARD_T", gamma_ratios, (3.0,), -1e9, 1e9),
    ("VONMISES", vonmises, (0.0, 0.0), -np.pi, np.pi),
    ("TRUNCATED_NORMAL", truncated_normal, (1.0, np.inf, 0.0, 1.0), 1, 40),
    ("INTEGERS", None, (3, 9, 1), 3, 9),
    ("POISSON", poisson, (2.0,), 0, 40),
    ("POISSON", poisson, (200.0,), 50, 400),
    ("BINOMIAL", binomial, (5, 0.4), 0, 5),
    ("HYPERGEOMETRIC", hypergeometric, (3, 4, 5), 1, 3),
    ("GEOMETRIC", geometric, (0.5,), 1, 60),
    ("LOGSERIES", geometric, (0.5,), 1, 60),
    ("ZIPF", zipf, (1.01,), 1, 2**63 - 1),
]


@pytest.mark.parametrize(("name", "module", "parameters", "low", "high"), TILES, ids=[row[0] for row in TILES])
def test_all_zeros_and_all_ones_stay_in_range(name, module, parameters, low, high):
    spec = getattr(module, name) if module else integers.integers_within(np.dtype(np.int64))
    tile = spec.tile
    run = numba.njit(lambda stream, out, parameters: tile(stream, out, parameters))
    for dtype in {spec.dtypes[asked] for asked in list(spec.dtypes)[:2]}:
        for word in (0, ONES):
            for size in (1, 8):  # A single normal takes its radius and angle from the first word.
                out = np.empty(size, dtype)
                run(stream_starting_with(word), out, parameters)
                assert all(low <= value <= high for value in out.tolist()), (dtype, word, out)


@numba.njit
def squeeze_is_safe(xs, d):
    for x in xs:
        v, bound = gamma.candidate(x, d)
        if bound > 0 and gamma.is_rejected(x, v, d, np.log(bound) - 1e-14 * (1 + np.sqrt(d))):
            return False
    return True


def test_the_gamma_squeeze_accepts_nothing_that_the_exact_test_rejects():
    for shape in [*np.linspace(1, 3, 50), *np.geomspace(3, 1e12, 50)]:
        assert squeeze_is_safe(np.linspace(-9, 9, 20_001), shape - 1 / 3)


@pytest.mark.parametrize(
    "law",
    [
        *(stats.binom(n, p) for p in (0.5, 0.31, 0.02) for n in np.ceil(np.linspace(14, 30, 9) / p)),
        *(
            stats.hypergeom(total, good, n)
            for total, good, n in [(57, 28, 28), (60, 30, 29), (500, 29, 250), (999, 99, 150)]
        ),
    ],
)
def test_the_ratio_of_uniforms_hat_covers_the_pmf(law):
    k = np.arange(200)
    reach = np.maximum(abs(k - law.mean() - 0.5), abs(k + 1 - law.mean() - 0.5)) * np.sqrt(
        law.pmf(k) / law.pmf(k).max()
    )
    assert reach.max() <= (counting.HAT_SLOPE * np.sqrt(law.var() + 0.5) + counting.HAT_OFFSET) / 2


@numba.njit
def poisson_terms(deltas, lam):
    """For each count: both masses, and whether the squeeze doubts a uniform just too small for the exact test."""
    terms = np.empty((3, len(deltas)))
    for i, delta in enumerate(deltas):
        exact, rounded = poisson.masses(delta, lam)
        terms[0, i], terms[1, i], terms[2, i] = (
            exact,
            rounded,
            poisson.is_doubtful(delta, 1 - exact / rounded - 1e-10, lam),
        )
    return terms


@pytest.mark.parametrize("lam", [*np.linspace(poisson.LARGE_MEAN, 13, 31), 20.5, 99.9, 1234.5, 1e5])
def test_the_poisson_masses_squeeze_and_hat(lam):
    deviation = lam**0.5
    k = np.arange(int(lam - 8 * deviation), lam + 8 * deviation)
    exact, rounded, doubted = poisson_terms(k - np.floor(lam), lam)
    start, end, unit = (k - lam) / deviation, (k + 1 - lam) / deviation, np.sqrt(2 * np.pi * lam)
    np.testing.assert_allclose(exact / unit, stats.poisson.pmf(k, lam), rtol=1e-8)
    np.testing.assert_allclose(rounded / unit, stats.norm.cdf(end) - stats.norm.cdf(start), atol=1e-14, rtol=1e-9)
    assert doubted[rounded > exact * (1 + 1e-9)].all()
    missing = (exact - rounded) / unit
    farthest = np.maximum(abs(start - poisson.HAT_CENTRE), abs(end - poisson.HAT_CENTRE))
    assert (missing <= np.where(start > poisson.HAT_START, poisson.HAT_HEIGHT / lam * np.exp(-farthest), 0)).all()


@pytest.mark.parametrize("p", [0.5, 0.31, 0.02])
def test_the_binomial_squeeze(p):
    for n in np.ceil(np.geomspace(counting.SMALL_MEAN, 3000, 60) / p):
        variance, mode = n * p * (1 - p), np.floor((n + 1) * p)
        deltas = np.arange(-np.ceil(variance / 2 - 2), variance / 2 - 1)
        exact = stats.binom.logpmf(mode + deltas, n, p) - stats.binom.logpmf(mode, n, p)
        for delta, value in zip(deltas[:: len(deltas) // 40 + 1], exact[:: len(deltas) // 40 + 1], strict=True):
            low, high = binomial_squeeze(delta, variance)
            assert low - 1e-9 <= value <= high + 1e-9


binomial_squeeze = numba.njit(lambda delta, variance: binomial.squeeze(delta, variance))


@pytest.mark.parametrize("power", [ziggurat.NORMAL, ziggurat.EXPONENTIAL])
def test_the_ziggurats_layers_have_one_area(power):
    widths, heights = computed(lambda: ziggurat.layers(power))
    np.testing.assert_allclose(heights[1:], np.exp(-(widths[1:] ** power) / power), rtol=1e-14)
    base = widths[1] * heights[1] + mpmath.quad(lambda x: mpmath.exp(-(x**power) / power), [widths[1], 20, mpmath.inf])
    np.testing.assert_allclose(widths[:-1] * np.diff(heights), float(base), rtol=1e-11)
