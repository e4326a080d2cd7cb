import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fastrand as fr
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_follows, assert_independent


@pytest.fixture
def rng():
    return fr.default_rng(13)


def covariance(p, seed=0):
    root = np.random.default_rng(seed).normal(size=(p, p + 2))
    return root @ root.T


def assert_wishart(draws, df, scale):
    """Any quadratic form of a draw is chi-squared, and so is the reciprocal of one of its inverse."""
    p = len(scale)
    for a in np.eye(p)[0], np.eye(p)[-1], np.linspace(-1, 2, p):
        assert_follows(draws @ a @ a / (a @ scale @ a), stats.chi2(df))
    a = np.ones(p)
    assert_follows(a @ np.linalg.solve(scale, a) / (np.linalg.solve(draws, a) @ a), stats.chi2(df - p + 1))


@pytest.mark.parametrize(
    ("p", "df", "n"), [(1, 0.7, 50_000), (2, 3, 50_000), (5, 5.5, 50_001), (16, 40, 9000), (17, 18, 9000)]
)
def test_wishart(rng, p, df, n):
    draws = rng.wishart(df, covariance(p), n)
    np.testing.assert_array_equal(draws, draws.mT)
    assert_wishart(draws, df, covariance(p))
    assert_independent(draws[: n - 1 : 2, -1, 0], draws[1::2, -1, 0])


def test_the_wishart_test_fails_without_the_falling_degrees(rng):
    triangles = np.tril(rng.normal(size=(20_000, 3, 3)), -1) + np.eye(3) * np.sqrt(rng.chisquare(6, (20_000, 3, 1)))
    with pytest.raises(AssertionError):
        assert_wishart(triangles @ triangles.mT, 6, np.eye(3))


def test_wishart_matches_scipy_off_the_diagonal(rng):
    ours, theirs = rng.wishart(4, covariance(3), 20_000), stats.wishart.rvs(4, covariance(3), 20_000, random_state=0)
    assert stats.ks_2samp(ours[:, 2, 1], theirs[:, 2, 1]).pvalue > 1e-4


def test_a_stack_of_wisharts(rng):
    scales = np.stack([covariance(3, 1), covariance(3, 2)])
    draws = rng.wishart([3, 9.5], scales, (20_000, 2))
    assert_wishart(draws[:, 0], 3, scales[0])
    assert_wishart(draws[:, 1], 9.5, scales[1])


@given(st.integers(1, 18), st.floats(0.01, 1e6), st.sampled_from([None, 0, 1, 33, (2, 300)]))
def test_any_wishart_is_positive_semidefinite(p, spare, size):
    draws = fr.default_rng(0).wishart(p - 1 + spare, covariance(p), size)
    assert draws.shape == np.empty(() if size is None else size).shape + (p, p)
    values = np.linalg.eigvalsh(draws.reshape(-1, p, p)[-40:])
    assert (values[:, 0] >= -1e-12 * values[:, -1]).all()


def test_wishart_scales_however_they_are_held():
    def draw(scale, **options):
        return fr.default_rng(0).wishart(5, scale, 3, **options)

    for hold in (*HOLDINGS.values(), np.ndarray.tolist):
        np.testing.assert_array_equal(draw(hold(covariance(3))), draw(covariance(3)))
    np.testing.assert_array_equal(draw([1, 2]), draw(np.diag([1.0, 2.0])))
    np.testing.assert_array_equal(draw(2, out=np.empty((3, 1, 1), "f4")), draw([[2]]).astype("f4"), strict=True)


@pytest.mark.parametrize(
    ("df", "scale", "message"),
    [
        (1, np.eye(2), "df=1.0 must be finite and above 1"),
        ([3, np.nan], np.eye(2), r"df\[1\]=nan"),
        (3, np.ones((2, 3)), "square"),
        (3, [[1, 0.5], [0, 1]], "scale must be symmetric"),
        (3, [[1, 2], [2, 1]], "scale must be positive definite"),
        (3, [1, np.inf], r"scale\[1, 1\]=inf"),
    ],
)
def test_wishart_errors(rng, df, scale, message):
    with pytest.raises(ValueError, match=message):
        rng.wishart(df, scale)


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
@pytest.mark.parametrize(("means", "covs"), [(2, ()), ((), (2,)), (2, (2,))])
@pytest.mark.parametrize("p", [3, 33])
def test_stacked_multivariate_normal(rng, method, means, covs, p):
    mean = np.random.default_rng(0).normal(size=np.empty(means).shape + (p,))
    cov = np.stack([covariance(p, 1), 9 * covariance(p, 2)]) if covs else covariance(p)
    rows, a = rng.multivariate_normal(mean, cov, (20_000, 2), method=method), np.linspace(-1, 2, p)
    for k in range(2):
        centre, variance = np.broadcast_to(mean @ a, 2)[k], np.broadcast_to(cov @ a @ a, 2)[k]
        assert_follows(rows[:, k] @ a, stats.norm(centre, variance**0.5))
    assert_independent(rows[:, 0, 0], rows[:, 1, 0])
    assert rng.multivariate_normal(mean, cov).shape == (2, p)


def test_the_bad_covariance_of_a_stack_is_named(rng):
    stack = [np.eye(2), [[1, 2], [2, 1]]]
    with pytest.raises(ValueError, match=r"cov\[1\].*positive-semidefinite"):
        rng.multivariate_normal([0, 0], stack, check_valid="raise")
    with pytest.raises(ValueError, match="do not broadcast"):
        rng.multivariate_normal(np.zeros((3, 2)), stack)
