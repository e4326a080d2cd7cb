import numpy as np
import pytest
from scipy import stats

import fastrand as fr
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_follows

DTYPES = np.float16, np.float32, np.float64


@pytest.mark.parametrize(
    ("shape", "alpha", "beta", "expected"),
    [
        ([10], (2, 3), (), (10, 2, 3)),
        ((10,), (3, 1), (1, 2), (10, 3, 2)),
        (np.array([150]), (), (2,), (150, 2)),
        ([5], (2, 0, 3), (3,), (5, 2, 0, 3)),
        ([], (), (), ()),
        ([], (4,), (), (4,)),
        (7, (1,), (), (7, 1)),
    ],
)
@pytest.mark.parametrize("dtype", DTYPES)
def test_shape_and_dtype(shape, alpha, beta, expected, dtype):
    result = fr.random_gamma(shape, np.ones(alpha, dtype), np.ones(beta))
    assert (type(result), result.shape, result.dtype) == (np.ndarray, expected, dtype)


def test_other_alphas_give_float64_unless_overridden():
    assert fr.random_gamma([2], 2).dtype == fr.random_gamma([2], [1, 2], np.float32(1)).dtype == np.float64
    assert fr.random_gamma([2], np.ones(3), dtype="float16").dtype == np.float16


@pytest.mark.parametrize("alpha", [2, 0.2])
def test_beta_is_a_rate(alpha):
    assert_follows(fr.random_gamma([1000, 1000], alpha, 2, rng=0), stats.gamma(alpha, scale=0.5))


def test_each_distribution_gets_its_own_parameters():
    sample = fr.random_gamma([10**5], [[0.5], [3.0]], [1.0, 20.0], rng=1)
    for (i, j), _ in np.ndenumerate(sample[0]):
        assert_follows(sample[:, i, j], stats.gamma([0.5, 3][i], scale=1 / [1, 20][j]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("alpha", [1e-300, 1e-40, 1e-3])
def test_underflow_becomes_the_smallest_subnormal(alpha, dtype):
    assert fr.random_gamma([10_000], alpha, dtype=dtype, rng=2).min() == np.finfo(dtype).smallest_subnormal


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_rate_is_applied_before_narrowing(dtype):
    assert np.allclose(fr.random_gamma([100], 1e15, 1e15, dtype=dtype, rng=3), 1)
    sample = fr.random_gamma([10**5], 1e-3, 1e-300, dtype=dtype, rng=3)
    below = stats.gamma.cdf(1e-300, 1e-3)
    assert_counts(np.bincount(sample > 1), [below, 1 - below])


def test_float16_is_float32_rounded_as_numpy_rounds():
    rates = np.geomspace(1e-6, 1e6, 1000)
    wide, narrow = (fr.random_gamma([500], 2.0, rates, dtype=dtype, rng=4) for dtype in ("f4", "f2"))
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(narrow, np.maximum(wide.astype("f2"), np.finfo("f2").smallest_subnormal))


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=r"alpha=.* must be positive and finite"):
        fr.random_gamma([3], bad)
    with pytest.raises(ValueError, match=r"beta\[1\]=.* must be positive and finite"):
        fr.random_gamma([0], 1, [1, bad])


def test_other_errors():
    with pytest.raises(ValueError, match=r"alpha of shape \(2,\) and beta of shape \(3,\)"):
        fr.random_gamma([3], [1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match=r"shape=.* negative"):
        fr.random_gamma([-3], 1)
    with pytest.raises(TypeError, match="shape must be"):
        fr.random_gamma([2.5], 1)
    with pytest.raises(TypeError, match="dtype="):
        fr.random_gamma([2], 1, dtype=int)
    with pytest.raises(TypeError, match="rng='a'"):
        fr.random_gamma([2], 1, rng="a")


@pytest.mark.parametrize("hold", HOLDINGS.values(), ids=HOLDINGS)
def test_alpha_however_it_is_held(hold):
    alpha = np.linspace(0.5, 3, 12, dtype=np.float32).reshape(3, 4)
    np.testing.assert_array_equal(
        fr.random_gamma([5], hold(alpha), rng=0), fr.random_gamma([5], alpha, rng=0), strict=True
    )


def test_every_kind_of_rng_means_the_same():
    kinds = 0, np.int8(0), np.random.SeedSequence(0), np.random.PCG64(0), np.random.default_rng(0), fr.default_rng(0)
    assert len({fr.random_gamma([4], 2, rng=rng).tobytes() for rng in kinds}) == 1
    assert fr.random_gamma([4], 2).tobytes() != fr.random_gamma([4], 2).tobytes()


@pytest.mark.parametrize(("dtype", "rate"), [(np.float16, 1e5), (np.float32, 1e40)])
def test_a_mean_among_the_subnormals(dtype, rate):
    assert fr.random_gamma([10**5], dtype(2), rate, rng=0).mean(dtype=float) * rate == pytest.approx(2, rel=0.01)
