"""Ordinary inputs that samplers are known to get wrong."""

import itertools
import math
import threading

import numpy as np
import pytest
from scipy import special, stats

import fastrand as fr
from tests.generator.test_laws import CONTINUOUS, DISCRETE, WITH_PARAMETERS
from tests.support.stats import assert_counts, assert_follows, assert_independent

N = 400_000


@pytest.fixture
def rng():
    return fr.default_rng(7)


@pytest.mark.parametrize("bad", [-1.0, -0.0, -np.inf])
def test_one_bad_element_of_a_large_array_is_named_before_anything_is_written(rng, bad):
    shape, out, state = np.ones((1000, 1000)), np.zeros((1000, 1000)), rng.bit_generator.state
    shape[987, 6] = bad
    with pytest.raises(ValueError, match=rf"shape\[987, 6\]={bad} must be non-negative"):
        rng.gamma(shape, out=out)
    assert not out.any()
    assert rng.bit_generator.state == state


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("method", "usual", "position", "bad", "message"),
    [
        ("uniform", (0.0, 1.0), 1, -1.0, "high - low < 0"),
        ("uniform", (0.0, 1.0), 0, np.nan, "must be finite"),
        ("triangular", (0.0, 1.0, 2.0), 1, 3.0, "mode > right"),
        ("truncated_normal", (0.0, 1.0), 0, 1.0, "low must be below high"),
        ("hypergeometric", (5, 5, 5), 2, 11, "nbad < nsample"),
        ("negative_binomial", (5.0, 0.5), 1, 1e-30, "p too small"),
    ],
)
def test_one_broken_relation_in_a_large_array_is_named(
    rng, use_threads, threads, method, usual, position, bad, message
):
    use_threads(threads)
    parameters = list(usual)
    parameters[position] = np.full(100_001, usual[position])
    parameters[position][-1] = bad
    with pytest.raises((ValueError, OverflowError), match=rf"{message}.*\[100000\]"):
        getattr(rng, method)(*parameters)


def test_parameters_that_broadcast_to_an_impossible_size_are_refused(rng):
    with pytest.raises(MemoryError, match="broadcasting the parameters"):
        rng.uniform(np.zeros((10**7, 1)), np.ones(10**7))


def test_nan_and_infinity_stay_in_their_own_elements(rng):
    shape = np.full(10**5, 0.5)
    shape[[5, 70_000]] = np.nan, np.inf
    sample = rng.gamma(shape)
    assert np.isnan(sample[5]) and sample[70_000] == np.inf
    assert np.isfinite(sample).sum() == shape.size - 2


@pytest.mark.parametrize("method", [m for m in WITH_PARAMETERS if hasattr(np.random.Generator, m) and m != "integers"])
def test_edge_parameters_give_numpys_result_or_its_error(rng, method):
    usual = (CONTINUOUS | DISCRETE)[method][1][0]
    for position, edge in itertools.product(range(len(usual)), [np.nan, np.inf, -np.inf, 0, -0.0, -1, 1]):
        if isinstance(edge, float) and (method == "hypergeometric" or (method, position) == ("binomial", 0)):
            continue
        parameters = (*usual[:position], edge, *usual[position + 1 :])
        try:
            theirs = getattr(np.random.default_rng(0), method)(*parameters, size=600)
        except (ValueError, OverflowError) as error:
            with pytest.raises(type(error)):
                getattr(rng, method)(*parameters, size=600)
            continue
        try:
            ours = getattr(rng, method)(*parameters, size=600)
        except ValueError:
            assert not np.isfinite(theirs).any(), parameters
            continue
        if np.isnan(edge) or (np.all(theirs == theirs[0]) and method != "zipf"):
            np.testing.assert_allclose(ours, theirs, rtol=1e-15, err_msg=str(parameters))
        elif np.isfinite(theirs).all() and np.isfinite(edge):
            assert np.isfinite(ours).all(), parameters


def test_degenerate_parameters(rng):
    assert rng.gamma(0) == 0
    assert not rng.gamma([0.0, 0.0], dtype=np.float32).any()
    assert (rng.geometric(1, 10**4) == 1).all()
    assert (rng.binomial(2**63 - 1, 1, 10**4) == 2**63 - 1).all()
    assert (rng.hypergeometric(5, 0, 5, 10**4) == 5).all()
    assert rng.hypergeometric(0, 0, 0) == 0
    assert (rng.zipf(1e4, 10**4) == 1).all()
    assert (rng.zipf(np.inf, 100) == 1).all()


@pytest.mark.parametrize(("shape", "dtype"), [(1e15, np.float64), (1e7, np.float32)])
def test_huge_gamma_shape_is_normal(rng, shape, dtype):
    sample = rng.standard_gamma(shape, 2 * 10**6, dtype).astype(np.float64)
    assert_follows((sample - shape) / math.sqrt(shape), stats.norm())


def test_float32_gamma_takes_parameters_beyond_float32(rng):
    assert_follows(rng.gamma(1e6, 1e-42, N, dtype=np.float32) / np.float32(1e-36), stats.gamma(1e6, 0, 1e-6))
    assert np.allclose(rng.gamma(1e50, 1e-50, 100, dtype=np.float32), 1)
    tail = rng.gamma(0.005, 1e100, N, dtype=np.float32)
    assert_counts(
        np.bincount(np.searchsorted([1e-30, 1, 1e30], tail)),
        np.diff(stats.gamma.cdf([0, 1e-130, 1e-100, 1e-70, np.inf], 0.005)),
    )


@pytest.mark.parametrize("shape", [1e-3, 1e-300])
def test_loggamma_of_a_tiny_shape(rng, shape):
    sample = rng.loggamma(shape, N) * shape
    assert np.isfinite(sample).all()
    assert sample.mean() == pytest.approx(special.digamma(shape) * shape, abs=5 / math.sqrt(N))


@pytest.mark.parametrize(("a", "b"), [(1e-3, 1e-3), (1e-49, 3e-49), (1e-49, 1e-40), (5e-324, 1e-323)])
def test_beta_with_tiny_parameters_sits_at_the_ends(rng, a, b):
    sample = rng.beta(a, b, N)
    assert ((sample < 0.01) | (sample > 0.99)).mean() > 0.99
    assert_counts(np.bincount(sample > 0.5, minlength=2), [b / (a + b), a / (a + b)])


def test_ratios_of_gammas_do_not_become_nan(rng):
    assert not np.isnan(rng.f(1e-4, 1e-4, N)).any()
    assert not np.isnan(rng.noncentral_f(1e-4, 1e-4, 0.1, N)).any()
    for method, rest in (rng.f, ()), (rng.noncentral_f, (0.0,)):
        for sample in (
            method(5e-324, 1.5e-323, *rest, N),
            np.array([method(5e-324, 1.5e-323, *rest) for _ in range(9000)]),
        ):
            assert_counts([(sample == 0).sum(), (sample == np.inf).sum()], [3 / 4, 1 / 4])
            assert not np.isnan(sample).any()
    assert np.allclose(rng.beta(1.7e308, 1.7e308, 100), 0.5)


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [
        (2**32 - 3, 2**32 - 1, float),
        (2**53, 2**53 + 2, float),
        (0.1, 0.1000001, "f4"),
        (-1e-45, 0, "f4"),
        (-3, -1, "f4"),
    ],
)
def test_uniform_never_rounds_up_to_its_bound(rng, low, high, dtype):
    sample = rng.uniform(low, high, 10**7, dtype=dtype)
    assert float(sample.max()) < high
    assert float(sample.min()) >= low or low == -1e-45  # No float32 is in that range.


def test_truncated_normal_stays_inside_after_rounding(rng):
    sample = rng.truncated_normal(0.7, 0.7000002, size=N, dtype=np.float32)
    assert 0.7 <= float(sample.min()) < float(sample.max()) <= 0.7000002
    assert rng.truncated_normal(1e200, np.inf) == 1e200
    assert rng.truncated_normal(1, 2, scale=5e-324) == 1
    assert_follows(rng.truncated_normal(1e-200, 2e-200, scale=1e200, size=N), stats.uniform(1e-200, 1e-200))


@pytest.mark.parametrize(("low", "high", "loc"), [(-np.inf, np.inf, 0), (-1, 1, 0), (-1, 1, -1), (-0.5, np.inf, -1)])
def test_truncated_normal_with_a_vast_scale(rng, low, high, loc):
    scale, law = 1.7e308, stats.truncnorm(low - loc, high - loc, loc)
    parameters, edges = (low * scale, high * scale, loc * scale, scale), [-1, -0.4, 0, 0.5, 0.9]
    for sample in (
        rng.truncated_normal(*parameters, N),
        np.array([rng.truncated_normal(*parameters) for _ in range(9000)]),
    ):
        assert not np.isnan(sample).any()
        counts = np.bincount(np.searchsorted(edges, sample / scale, "right"), minlength=6)
        assert_counts(counts, np.diff(law.cdf(edges), prepend=0, append=1))


@pytest.mark.parametrize("size", [3000, 100_000])
@pytest.mark.parametrize(
    ("method", "others", "good", "bad", "low", "high"),
    [
        ("zipf", (), 2.0, 0.5, 1, 2**63),
        ("poisson", (), 30.0, -np.inf, 0, 200),
        ("binomial", (90,), 0.5, 7.0, 0, 90),
        ("hypergeometric", (90, 90), 80, 10**6, 0, 80),
        ("truncated_normal", (1.0,), 2.0, -np.inf, 1, 2),
        ("integers", (5,), 9, 5, 5, 8),
    ],
)
def test_a_parameter_that_changes_under_a_draw(rng, method, others, good, bad, low, high, size):
    values, stop = np.full(size, good), threading.Event()
    getattr(rng, method)(*others, values)

    def meddle():
        while not stop.is_set():
            values[:], values[:] = bad, good
            stop.wait(1e-5)

    thread = threading.Thread(target=meddle)
    thread.start()
    try:
        for _ in range(60):
            try:
                sample = getattr(rng, method)(*others, values)
            except ValueError:
                continue
            assert low <= sample.min() and sample.max() <= high
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(
    ("low", "high", "dtype", "message"),
    [(0, 0, "i8", "high <= 0"), (3, 2, "i8", "low >= high"), (-1, 5, "u8", "low=-1"), (0, 257, "u1", "high=257")],
)
def test_one_bad_bound_of_many(rng, low, high, dtype, message):
    lows, highs = np.zeros(10**5, int), np.full(10**5, 256)
    rng.integers(lows, highs, dtype=dtype)
    lows[-1], highs[-1] = low, high
    with pytest.raises(ValueError, match=message):
        rng.integers(lows, highs, dtype=dtype)


@pytest.mark.parametrize("high", [3 * 10**9, 3 * 2**22, 3 * 2**61, 3 * 2**62, 2**64])
@pytest.mark.parametrize("arrays", [False, True])
def test_integers_have_no_bias(rng, high, arrays):
    # A bare multiply favours every third value; a bare remainder, the low ones.
    bound = np.array([5, high - 1], np.uint64) if arrays else high - 1
    sample = rng.integers(0, bound, (4 * 10**6, 2), np.uint64, endpoint=True)[:, 1]
    assert_counts(np.bincount((sample % np.uint64(3)).astype(int)), [1 / 3] * 3)
    assert_counts(np.bincount((sample // np.uint64(high // 8)).astype(int)), [1 / 8] * 8)


@pytest.mark.parametrize(
    ("low", "high", "dtype"), [(0, 100, "u1"), (-128, 128, "i1"), (0, 2, bool), (65000, 65536, "u2")]
)
def test_narrow_integers_have_no_bias(rng, low, high, dtype):
    assert_counts(
        np.bincount(rng.integers(low, high, 10**6, dtype).astype(int) - low), [1 / (high - low)] * (high - low)
    )


def test_the_full_signed_range(rng):
    assert_follows(rng.integers(-(2**63), 2**63, N) / 2**63, stats.uniform(-1, 2))


@pytest.mark.parametrize("lam", [1e16, 9e18])
def test_huge_poisson_keeps_its_variance_and_its_last_digits(rng, lam):
    sample = rng.poisson(lam, 10**6) - int(lam)
    assert_follows(sample / math.sqrt(lam), stats.norm())
    assert_counts(np.bincount(sample % 8), [1 / 8] * 8)


def test_huge_binomial_and_hypergeometric(rng):
    assert_follows((rng.binomial(2**62, 0.25, N) - 2**60) / math.sqrt(2**62 * 3 / 16), stats.norm())
    half = 8 * 10**8
    assert_follows((rng.hypergeometric(half, half, half, N) - half // 2) / math.sqrt(half / 8), stats.norm())


@pytest.mark.parametrize("size", [10**3, 10**7])
def test_binomial_matches_its_exact_pmf(rng, size):
    counts = sum(np.bincount(rng.binomial(700, 0.1, size), minlength=701) for _ in range(10**7 // size))
    assert_counts(counts, stats.binom.pmf(np.arange(701), 700, 0.1))


def test_zipf_near_one_is_log_uniform(rng):
    edges = 2.0 ** np.arange(0, 64, 7)
    harmonic = special.digamma(edges) - special.digamma(1)
    assert_counts(np.histogram(rng.zipf(1 + 1e-13, N), edges)[0], np.diff(harmonic) / harmonic[-1])


def test_first_draws_of_nearby_seeds_and_siblings_are_independent():
    for generators in [map(fr.default_rng, range(1, 1001)), fr.default_rng(0).spawn(1000)]:
        firsts = np.array([generator.random() for generator in generators])
        assert_follows(firsts, stats.uniform())
        assert_independent(firsts[::2], firsts[1::2], bins=4)
