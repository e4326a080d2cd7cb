import itertools

import numpy as np
import pytest
from scipy import stats

import fastrand as fr
from tests.support.stats import assert_counts, assert_follows, assert_outcomes

N = 200_000


@pytest.fixture
def rng():
    return fr.default_rng(11)


def compositions(total, parts):
    return [row for row in itertools.product(range(total + 1), repeat=parts) if sum(row) == total]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("alpha", [[2, 0.5, 7], [0.3, 0.4, 0.2, 0.3, 0.1, 0.45], [0.09] * 20])
def test_dirichlet_marginals(rng, alpha, dtype):
    rows = rng.dirichlet(alpha, N, dtype=dtype)
    assert rows.dtype == dtype
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=10 * np.finfo(dtype).eps)
    assert_follows(rows[:, 1] + rows[:, 0], stats.beta(sum(alpha[:2]), sum(alpha[2:])))


def test_dirichlet_takes_a_distribution_for_each_row(rng):
    rows = rng.dirichlet([[1, 2, 3], [9, 1, 0]], (N, 2))
    assert_follows(rows[:, 0, 0], stats.beta(1, 5))
    assert_follows(rows[:, 1, 0], stats.beta(9, 1))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("alpha", [[1e-4] * 4, [0.09, 0.08, 0, 0], [1e-320, 3e-320, 0], [1e308, 1e308, 0]])
def test_extreme_dirichlet(rng, alpha, dtype):
    rows, singles = rng.dirichlet(alpha, N, dtype=dtype), np.array([rng.dirichlet(alpha) for _ in range(N // 2)])
    rows, alpha = np.vstack([rows[: N // 2], singles]), np.array(alpha) / max(alpha)
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-6)
    assert not rows[:, alpha == 0].any()
    np.testing.assert_allclose(rows.mean(axis=0, dtype=float), alpha / alpha.sum(), atol=0.005)


def test_tiny_dirichlet_is_near_a_vertex(rng):
    assert (rng.dirichlet([1e-4] * 4, N).max(axis=1) > 0.99).mean() > 0.99


@pytest.mark.parametrize("pvals", [[0.1, 0.2, 0, 0.3, 0.4], [1.0], [0.5, 0.5], [0.25, 0.25, 0.5, 0, 0, 0]])
def test_multinomial_by_enumeration(rng, pvals):
    exact = {row: stats.multinomial.pmf(row, 4, pvals) for row in compositions(4, len(pvals))}
    assert_outcomes(rng.multinomial(4, pvals, N), exact)


def test_multinomial_of_one_long_row(rng):
    pvals = np.random.default_rng(0).dirichlet(np.ones(50_001))
    row = rng.multinomial(10**8, pvals)
    assert row.sum() == 10**8
    assert_counts(row, pvals)


def test_multinomial_broadcasts_totals_and_rows(rng):
    rows = rng.multinomial([[10], [500]], [[0.1, 0.9], [0.5, 0.5], [0.7, 0.3]], (20_000, 2, 3), dtype=np.int16)
    for (i, n), (j, p) in itertools.product(enumerate([10, 500]), enumerate([0.1, 0.5, 0.7])):
        assert (rows[:, i, j].sum(axis=1) == n).all()
        assert_follows(rows[:, i, j, 0], stats.binom(n, p))


def test_multinomial_gives_the_last_category_what_is_left(rng):
    assert_follows(rng.multinomial(9, [0.2, 0.1], N)[:, 1], stats.binom(9, 0.8))


def test_multinomial_never_draws_a_last_category_of_zero(rng):
    assert not rng.multinomial(10**18, [0.1] * 10 + [0], 100)[:, -1].any()


@pytest.mark.parametrize("pvals", [[0.5, 1.6e-16, 0.5], [1.6e-16, 0.5, 0.5], [0.5, 0.5, 1.6e-16], [1.6e-16, 1]])
def test_multinomial_keeps_a_tiny_probability_beside_large_ones(rng, pvals):
    for rows in (
        rng.multinomial(10**18, pvals, 20_000),
        np.array([rng.multinomial(10**18, pvals) for _ in range(20_000)]),
    ):
        assert (rows.sum(axis=1) == 10**18).all()
        assert_follows(rows[:, np.argmin(pvals)], stats.poisson(160))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("categories", [100, 1000])
def test_multinomial_of_a_narrow_softmax(rng, dtype, categories):
    weights = np.exp(np.random.default_rng(0).normal(0, 1.5, (200, categories))).astype(dtype)
    weights[:, -1] = 0
    pvals = weights / weights.sum(axis=1, keepdims=True)
    assert (pvals.sum(axis=1, dtype=float) > 1 + 1e-12).any()
    for rows in rng.multinomial(10**9, pvals), np.array([rng.multinomial(10**9, row) for row in pvals]):
        assert not rows[:, -1].any()
        assert_counts(rows[0], pvals[0].astype(float) / pvals[0].sum(dtype=float))
    with pytest.raises(ValueError, match=r"sum\(pvals\[:-1\]\) > 1"):
        rng.multinomial(5, np.array([0.6, 0.5, 0], dtype))


@pytest.mark.parametrize("alpha", [[2, 0.5, 7], [0.3, 0.4, 0.2], [0.09] * 20])
def test_one_dirichlet_row(rng, alpha):
    rows = np.array([rng.dirichlet(alpha) for _ in range(50_000)])
    assert_follows(rows[:, 1], stats.beta(alpha[1], sum(alpha) - alpha[1]))


def test_multivariate_hypergeometric_by_enumeration(rng):
    colors = [3, 0, 5, 1, 2]
    exact = {row: stats.multivariate_hypergeom.pmf(row, colors, 6) for row in compositions(6, 5)}
    assert_outcomes(rng.multivariate_hypergeometric(colors, 6, N), exact)


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
@pytest.mark.parametrize("rows_a_call", [1000, N + 1])
def test_multivariate_normal(rng, method, rows_a_call):
    rows = np.vstack(
        [
            rng.multivariate_normal([1, -2], [[2, 1], [1, 3]], rows_a_call, method=method)
            for _ in range(0, N, rows_a_call)
        ]
    )
    assert_follows(rows @ [1, -1], stats.norm(3, np.sqrt(3)))
    assert_follows(rows @ [1, 1], stats.norm(-1, np.sqrt(7)))


@pytest.mark.parametrize(
    ("method", "parameters", "dtype"),
    [
        ("dirichlet", ([1, 2, 3],), np.float32),
        ("dirichlet", ([0.01, 0.02, 0.03],), np.float64),
        ("multinomial", (7, [0.2, 0.3, 0.5]), np.uint8),
        ("multinomial", (7, [0.2, 0.3, 0.5]), np.int64),
        ("multivariate_hypergeometric", ([4, 5, 6], 7), np.int64),
        ("multivariate_normal", (np.zeros(3), np.eye(3)), np.float32),
    ],
)
@pytest.mark.parametrize("order", "CF")
def test_out(method, parameters, dtype, order):
    out = np.empty((50, 3), dtype, order)
    assert getattr(fr.default_rng(0), method)(*parameters, out=out) is out
    np.testing.assert_array_equal(out, getattr(fr.default_rng(0), method)(*parameters, 50, dtype=dtype))
    assert getattr(fr.default_rng(0), method)(*parameters, 0).shape == (0, 3)
    with pytest.raises(ValueError, match="out has shape"):
        getattr(fr.default_rng(0), method)(*parameters, out=out[:, :2])


def test_errors(rng):
    with pytest.raises(ValueError, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], N, check_valid="raise")
    with pytest.raises(ValueError, match=r"alpha\[1, 0\]=nan"):
        rng.dirichlet([[1, 1], [np.nan, 1]])
    with pytest.raises(OverflowError, match="n=300 does not fit dtype=uint8"):
        rng.multinomial(300, [0.5, 0.5], dtype=np.uint8)
    with pytest.raises(ValueError, match=r"n of shape \(3,\) and the rows of shape \(2,\)"):
        rng.multinomial([1, 2, 3], [[1.0], [1.0]])
