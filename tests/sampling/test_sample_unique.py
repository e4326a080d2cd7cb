import tracemalloc

import numpy as np
import pytest
from scipy import stats

import fastrand as fr
from fastrand._core.rng import take_key
from fastrand._kernels.sampling import floyd, race
from fastrand._kernels.sampling.floyd_parallel import settle_in_buckets
from fastrand._sampling.arguments import read_weights
from fastrand._sampling.race import run_race
from tests.sampling.exact import assert_distinct, successive
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_follows, assert_independent, assert_outcomes


@pytest.mark.parametrize(("n", "k", "exclude"), [(4, 2, []), (6, 3, [2]), (5, 5, []), (7, 4, [0, 6, 3]), (3, 1, [])])
def test_every_ordered_sample_is_equally_likely(n, k, exclude):
    allowed = ~np.isin(np.arange(n), exclude)
    assert_outcomes(fr.sample_unique(n, k, size=60_000, exclude=exclude, rng=1), successive(allowed, k))


def test_the_enumeration_rejects_the_order_of_plain_floyd():
    first, second = np.random.default_rng(0).integers([[3], [4]], size=(2, 60_000))
    with pytest.raises(AssertionError):
        assert_outcomes(np.stack([first, np.where(second == first, 3, second)], 1), successive([1] * 4, 2))


def settle_in_python(targets, n):
    """Fisher-Yates on a dict, from the top: another algorithm that gives the same sample."""
    moved, sample = {}, []
    for top, target in zip(range(n - 1, -1, -1), targets[::-1].tolist(), strict=False):
        sample.append(moved.get(target, target))
        moved[target] = moved.get(top, top)
    return sample[::-1]


@pytest.mark.parametrize("k", [1, 7, 600, 40_000])
@pytest.mark.parametrize("ratio", [1, 1.01, 2, 9, 1000, 2**47])
def test_pool_table_and_buckets_agree_with_a_reference(k, ratio):
    n = int(k * ratio)
    targets = np.empty(k, np.int64)
    floyd.draw_targets(-(-k // floyd.BLOCK), 1, take_key(k), 0, targets, k, n - k + 1)
    rows, buckets = fr.sample_unique(n, k, rng=k), targets.copy()
    settle_in_buckets(buckets, n)
    assert rows.tolist() == buckets.tolist() == settle_in_python(targets, n)


@pytest.mark.parametrize(
    ("n", "k"), [(10**18, 100_000), (3 * 2**61, 100_000), (2**63 - 1, 100_000), (10**7, 2_200_000)]
)
def test_large_samples_are_uniform_and_unordered(n, k):
    sample = fr.sample_unique(n, k, rng=2)
    assert_distinct(sample)
    assert_follows(sample[:100_000] / n, stats.uniform())
    assert_independent(sample[:: k // 100_000], np.arange(100_000))


def test_a_bound_near_the_word_size_has_no_bias():
    assert_counts(np.bincount(fr.sample_unique(3 * 2**61, 30_000, rng=3) % 3), [1 / 3] * 3)


def test_rows_that_share_a_table_are_each_distinct():
    rows = fr.sample_unique(3000, 100, size=(40, 50), rng=4)
    assert rows.shape == (40, 50, 100)
    assert_distinct(rows)
    assert_counts(np.bincount(rows[..., 0].ravel() // 100), np.full(30, 1 / 30))


@pytest.mark.parametrize("n", [10**5, 10**6])
def test_all_of_a_range(n):
    sample = fr.sample_unique(n, n, size=2, rng=5)
    assert (np.sort(sample) == np.arange(n)).all()
    assert_independent(sample[0, :50_000], sample[1, :50_000])


def test_all_but_one_excluded():
    assert (fr.sample_unique(10**6, 1, size=9, exclude=np.delete(np.arange(10**6), 777), rng=6) == 777).all()


def test_exactly_the_allowed_values_are_reached():
    exclude = np.random.default_rng(0).integers(50_000, size=30_000)
    allowed = np.setdiff1d(np.arange(50_000), exclude)
    assert np.array_equal(np.sort(fr.sample_unique(50_000, len(allowed), exclude=exclude, rng=7)), allowed)


def test_memory_does_not_follow_n():
    fr.sample_unique(10**18, 100, exclude=[5])
    tracemalloc.start()
    fr.sample_unique(10**18, 100, exclude=[5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


@pytest.mark.parametrize("weights", [None, np.arange(1, 13)])
@pytest.mark.parametrize(
    "exclude",
    [
        [9, 1, 4, 4, 1],
        [-1, 1, 4, 9, 12, 10**30, 2**64 - 1],
        [np.uint64(1), np.int64(4), 9],
        {1, 4, 9},
        np.array([1, 4, 9, 2**64 - 1, 2**63], np.uint64),
        np.array([[1, 4], [9, -128]], np.int8),
        *(hold(np.array([1, 4, 9])) for hold in HOLDINGS.values()),
    ],
)
def test_untidy_exclusions_act_as_the_clean_set(exclude, weights):
    expected = fr.sample_unique(12, 9, exclude=[1, 4, 9], weights=weights, rng=8)
    assert sorted(expected) == [0, 2, 3, 5, 6, 7, 8, 10, 11]
    assert np.array_equal(fr.sample_unique(12, 9, exclude=exclude, weights=weights, rng=8), expected)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, "i2", np.int32, ">i4", np.uint32, np.uint64, int])
def test_dtype_changes_only_the_type(dtype):
    sample = fr.sample_unique(128, 100, exclude=[3], dtype=dtype, rng=9)
    assert sample.dtype == dtype
    assert np.array_equal(sample, fr.sample_unique(128, 100, exclude=[3], rng=9))


def test_int32_reaches_its_limit():
    assert np.array_equal(fr.sample_unique(2**31, 5000, dtype=np.int32, rng=0), fr.sample_unique(2**31, 5000, rng=0))


def test_without_shuffle_every_set_is_equally_likely():
    rows = np.sort(fr.sample_unique(4, 2, size=20_000, shuffle=False, rng=10))
    assert_outcomes(rows, {(a, b): 1 / 6 for b in range(4) for a in range(b)})


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"n": 5, "k": 6}, ValueError, "k=6 exceeds the 5"),
        ({"n": 5, "k": 5, "exclude": [1, 1, 9]}, ValueError, "k=5 exceeds the 4"),
        ({"n": 2**63, "k": 1}, ValueError, "n="),
        ({"n": 5, "k": -1}, ValueError, "k=-1"),
        ({"n": 5.0, "k": 1}, TypeError, "n must be an integer"),
        ({"n": 5, "k": 1, "exclude": [0.5]}, TypeError, "exclude"),
        ({"n": 5, "k": 1, "exclude": np.ones(5, bool)}, TypeError, "exclude"),
        ({"n": 129, "k": 1, "dtype": np.int8}, ValueError, "int8 cannot hold"),
        ({"n": 5, "k": 1, "dtype": float}, TypeError, "dtype"),
        ({"n": 5, "k": 1, "size": -1}, ValueError, "size"),
        ({"n": 10**18, "k": 10**15}, MemoryError, "k asks for"),
        ({"n": 3, "k": 3, "weights": [1, 0, 1]}, ValueError, "k=3 exceeds the 2"),
        ({"n": 2, "k": 1, "weights": [1, 0], "exclude": [0]}, ValueError, "k=1 exceeds the 0"),
        ({"n": 3, "k": 1, "weights": [1, 1]}, ValueError, "2 entries for 3"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message):
        fr.sample_unique(**arguments)


WEIGHTS = [
    [1, 0, 2, 3, 0.5],
    [1e6, 1, 2, 0, 1],
    [1e300, 1e-300, 2e-300, 3e-300, 0],
    [1.7e308, 1e308, 0, 1.2e308, 1e308],
    [5e-324, 1e-323, 0, 1.5e-323, 5e-324],
    [1, 5e-324, 0, 1e-323, 5e-324],
]


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("padding", [0, 100], ids=["copied", "urn"])
def test_weighted_samples_are_successive_draws(weights, padding):
    rows = fr.sample_unique(5 + padding, 3, size=30_000, weights=weights + [0] * padding, rng=11)
    assert_outcomes(rows, successive(weights, 3))


@pytest.mark.parametrize("weights", WEIGHTS)
def test_the_race_gives_successive_draws(weights):
    checked, rng, rows = read_weights(weights), np.random.default_rng(12), np.empty((4000, 3), np.int64)
    for row in rows:
        run_race(take_key(rng), checked, row)
    assert_outcomes(rows, successive(weights, 3))


def test_the_enumeration_rejects_sorting_by_scaled_uniforms():
    keys = np.random.default_rng(0).random((4000, 4)) / [1, 2, 3, 0.5]
    with pytest.raises(AssertionError):
        assert_outcomes(np.argsort(keys)[:, :3], successive([1, 2, 3, 0.5], 3))


@pytest.mark.parametrize("spread", [0, 3, 30, 200])
@pytest.mark.parametrize("k", [1, 50, 5000])
def test_the_deadline_does_not_change_the_race(spread, k):
    weights = np.exp(np.random.default_rng(13).normal(0, spread, 50_000).clip(-700, 680))
    everyone = fr.sample_unique(50_000, 50_000, weights=weights, rng=14)
    assert np.array_equal(np.sort(everyone), np.arange(50_000))
    assert np.array_equal(fr.sample_unique(50_000, k, weights=weights, rng=14), everyone[:k])


def test_times_too_close_for_fixed_point_are_still_ordered():
    times = np.array([3.0, 1 + 4e-16, 1.0, 1 + 2e-16, -700.0] + [9.0] * 5000)
    packed, winners = np.empty(len(times), np.int64), np.empty(5, np.int64)
    race.pack_times(times, packed)
    race.list_winners(times, np.sort(packed), np.arange(len(times)), winners)
    assert winners.tolist() == [4, 2, 3, 1, 0]


def test_a_large_race_follows_its_weights():
    weights = np.tile(np.float32([1, 2, 0, 5]), 2_000_000)
    sample = fr.sample_unique(len(weights), 20_000, weights=weights, rng=15)
    assert_distinct(sample)
    assert_counts(np.bincount(sample % 4), np.array([1, 2, 0, 5]) / 8)


def test_millions_of_zero_weights_are_never_drawn():
    weights = np.zeros(3_000_000)
    weights[[5, 1_500_000, 2_999_990]] = 1e-200, 1, 1e200
    assert fr.sample_unique(len(weights), 3, weights=weights, rng=16).tolist() == [2_999_990, 1_500_000, 5]


class TestUniformSampling:
    def test_reference(self):
        samples, sampling_prob = fr.uniform_sampling(np.int32([3, 10, 11, 15, 20, 99]), 20, 100, rng=0)
        assert samples[:6].tolist() == [3, 10, 11, 15, 20, 99]
        assert samples.dtype == np.int32 and len(set(samples)) == 20 and set(samples) <= set(range(100))
        np.testing.assert_array_equal(sampling_prob, np.full(20, 0.2, np.float32), strict=True)

    def test_the_rest_is_in_uniform_order(self):
        rng = np.random.default_rng(1)
        rows = [fr.uniform_sampling([4, 1], 4, 6, rng=rng).samples[2:] for _ in range(4000)]
        assert_outcomes(rows, successive([1, 0, 1, 1, 0, 1], 2))

    @pytest.mark.parametrize(("record", "k"), [([], 4), ([2, 0], 2), ([3], 4)])
    def test_edges(self, record, k):
        samples = fr.uniform_sampling(record, k, 4).samples
        assert samples[: len(record)].tolist() == record and len(set(samples)) == k

    @pytest.mark.parametrize(
        ("given", "n", "wanted"), [("i1", 128, "i1"), ("i1", 129, "i2"), ("u1", 256, "u1"), (">i4", 2**40, "i8")]
    )
    def test_dtype_widens_only_if_needed(self, given, n, wanted):
        assert fr.uniform_sampling(np.array([1], given), 9, n).samples.dtype == wanted

    @pytest.mark.parametrize(
        ("record", "k", "message"),
        [
            ([7, 3, 7], 5, "repeats 7"),
            ([1, 10], 5, r"input_record\[1\]=10"),
            ([-1], 5, "=-1"),
            (np.uint64([2**63]), 5, str(2**63)),
            ([1, 2, 3], 2, "3 ids"),
            ([], 11, "num_samples=11"),
            ([], 0, "num_samples=0"),
            ([[1]], 5, "1-D"),
        ],
    )
    def test_errors(self, record, k, message):
        with pytest.raises(ValueError, match=message):
            fr.uniform_sampling(record, k, 10)
