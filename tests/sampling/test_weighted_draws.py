"""AliasTable, categorical and CandidateSampler."""

import numpy as np
import pytest
from scipy import optimize, special

import fastrand as fr
from tests.sampling.exact import assert_distinct, independent, successive
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_outcomes

RANDOM = np.random.default_rng(0)
VECTORS = {
    "one": [3.0],
    "zeros at the ends": [0, 0, 1, 2, 3, 0],
    "equal": [0.1] * 7,
    "eight": [1, 0, 2, 0, 0, 3, 0, 4],
    "last alone": [0] * 16 + [1],
    "float32": RANDOM.random(50, np.float32) ** 3,
    "sparse": RANDOM.random(300) * (RANDOM.random(300) < 0.2),
    "zipf": 1 / np.arange(1, 100),
    "overflowing": [1.7e308, 0, 1e308, 1.5e308],
    "subnormal": [5e-324, 0, 1.5e-323],
    "booleans": [True, False, True],
}
DRAWERS = {
    "alias": lambda weights: fr.AliasTable(weights).sample(50_000, rng=1),
    "one row": lambda weights: fr.default_rng(2).categorical(weights, 50_000),
    "row by row": lambda weights: fr.default_rng(3).categorical(np.tile(weights, (20_000, 1))),
    "few a row": lambda weights: fr.default_rng(4).categorical(np.tile(weights, (500, 1)), (100, 500)),
}


def normalised(weights):
    scaled = np.asarray(weights, float) / np.max(weights)
    return scaled / scaled.sum()


@pytest.mark.parametrize("name", VECTORS)
@pytest.mark.parametrize("draw", DRAWERS)
def test_draws_follow_the_weights(name, draw):
    weights = VECTORS[name]
    assert_counts(np.bincount(DRAWERS[draw](weights).ravel(), minlength=len(weights)), normalised(weights))


@pytest.mark.parametrize("draw", DRAWERS)
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1], r"1\]=-1"),
        ([np.nan, 1], r"0\]=nan"),
        ([1] * 9 + [np.inf], r"9\]=inf"),
        ([0, 0], "zero"),
        ([], "weights"),
    ],
)
def test_bad_weights_are_named(draw, weights, message):
    with pytest.raises(ValueError, match=message):
        DRAWERS[draw](weights)


@pytest.mark.parametrize("hold", HOLDINGS)
@pytest.mark.parametrize("draw", ["alias", "one row"])
def test_holdings(hold, draw):
    weights = VECTORS["zipf"]
    assert np.array_equal(DRAWERS[draw](HOLDINGS[hold](weights)), DRAWERS[draw](weights))


@pytest.mark.parametrize("n", [1, 2, 3, 64, 1000, 100_000])
@pytest.mark.parametrize("power", [0, 1, 40])
def test_the_alias_table_itself_holds_the_probabilities(n, power):
    weights = np.random.default_rng(n).random(n) ** power
    weights[1::7] = 0
    table, bits = fr.AliasTable(weights)._buckets, n.bit_length()
    own = (table >> bits) / 2.0 ** (64 - bits)
    held = (own + np.bincount((table & (2**bits - 1)).astype(int), 1 - own, n)) / n
    assert np.abs(held - normalised(weights)).sum() < 1e-12
    assert not held[weights == 0].any()


def test_float32_weights_do_not_saturate():
    weights = np.repeat(np.float32([2, 1]), 2**23)
    for draws in (fr.AliasTable(weights).sample(60_000, rng=5), fr.default_rng(6).categorical(weights, 60_000)):
        assert_counts(np.bincount(draws >> 23), [2 / 3, 1 / 3])
    assert_counts(np.bincount(fr.sample_unique(2**24, 20_000, weights=weights, rng=7) >> 23), [2 / 3, 1 / 3])


def test_millions_of_zeros_are_never_drawn():
    weights = np.zeros(3_000_000)
    weights[[1_000_000, 2_000_000]] = 1
    assert set(fr.AliasTable(weights).sample(100_000, rng=8)) == {1_000_000, 2_000_000}
    assert set(fr.default_rng(9).categorical(weights, 100)) == {1_000_000, 2_000_000}


def test_alias_draws_are_independent_and_shaped():
    table = fr.AliasTable([1, 2, 0, 4])
    assert_outcomes(table.sample((30_000, 3), rng=10), independent([1, 2, 0, 4], 3))
    assert type(table.sample()) is int and table.sample(()).shape == () and table.sample((0, 2)).shape == (0, 2)


class TestCategorical:
    @pytest.mark.parametrize("dtype", [np.float32, np.float64])
    @pytest.mark.parametrize("shift", [0, 5000, -5000])
    @pytest.mark.parametrize(("rows", "size"), [(20_000, None), (100, (200, 100)), (1, 20_000)])
    def test_logits(self, dtype, shift, rows, size):
        logits = np.array([0, 1, -np.inf, 2, -1, 0.5, 1, 1, -300, 0, -np.inf], dtype) + shift
        draws = fr.default_rng(1).categorical(logits=np.tile(logits, (rows, 1)), size=size)
        assert_counts(np.bincount(draws.ravel(), minlength=11), special.softmax(logits.astype(float)))

    @pytest.mark.parametrize(
        ("batch", "size"),
        [((6,), None), ((2, 3), None), ((6,), (4, 6)), ((6, 1), (6, 3000)), ((2, 1, 3), (4, 2, 5, 3)), ((6,), (0, 6))],
    )
    def test_each_draw_comes_from_its_own_row(self, batch, size):
        draws = fr.default_rng(2).categorical(np.eye(6).reshape(*batch, 6), size)
        np.testing.assert_array_equal(draws, np.broadcast_to(np.arange(6).reshape(batch), size or batch), strict=True)

    def test_rows_are_independent(self):
        draws = fr.default_rng(3).categorical(np.tile([1, 2, 3], (20_000, 2, 1)))
        assert_outcomes(draws, independent([1, 2, 3], 2))

    def test_one_row_gives_an_int(self):
        assert type(fr.default_rng().categorical([1, 2])) is int
        assert fr.default_rng().categorical(np.ones((0, 3))).shape == (0,)

    @pytest.mark.parametrize(
        ("arguments", "error", "message"),
        [
            ({}, TypeError, "exactly one"),
            ({"weights": [1], "logits": [1]}, TypeError, "exactly one"),
            ({"weights": 3}, ValueError, "last axis"),
            ({"weights": [[1, 1], [0, 0]]}, ValueError, r"weights\[1\] is all zero"),
            ({"weights": np.ones((3, 2)), "size": 4}, ValueError, "broadcast"),
            ({"logits": [[0, 1], [np.nan, 1]]}, ValueError, r"logits\[1, 0\]=nan"),
            ({"logits": np.float32([0, np.nan])}, ValueError, r"logits\[1\]=nan"),
            ({"logits": [0, np.inf]}, ValueError, r"logits\[1\]=inf"),
            ({"logits": [[0, 0], [-np.inf] * 2]}, ValueError, r"logits\[1\] is all -inf"),
        ],
    )
    def test_errors(self, arguments, error, message):
        with pytest.raises(error, match=message):
            fr.default_rng().categorical(**arguments)


class TestCandidateSampler:
    ZIPF = 1 / np.arange(1, 2001)

    @pytest.mark.parametrize("weights", [None, [1, 0, 2, 3], [1e9, 1, 2, 0]])
    @pytest.mark.parametrize("replace", [False, True])
    def test_candidates(self, weights, replace):
        sampler, rng = fr.CandidateSampler(4, weights=weights), np.random.default_rng(1)
        rows = [sampler.sample([0], 2, replace=replace, rng=rng).candidates for _ in range(4000)]
        assert_outcomes(rows, (independent if replace else successive)(weights or [1] * 4, 2))

    @pytest.mark.parametrize(
        ("weights", "k", "replace"), [(None, 600, False), (None, 50, True), (ZIPF, 1, False), (ZIPF, 50, True)]
    )
    def test_corrections_match_measured_frequencies(self, weights, k, replace):
        sampler, rng, calls = fr.CandidateSampler(2000, weights=weights), np.random.default_rng(2), 4000
        counts = np.zeros(2000)
        for _ in range(calls):
            np.add.at(counts, sampler.sample([], k, replace=replace, rng=rng).candidates, 1)
        candidates, log_q, everyone = sampler.sample(np.arange(2000), k, replace=replace, rng=rng)
        assert np.array_equal(log_q, everyone[candidates])
        expected = np.exp(everyone)
        noise = np.sqrt(expected * (1 if replace else 1 - expected) / calls)
        assert (np.abs(counts / calls - expected) < 5 * noise + 0.001).all()
        assert expected.sum() == pytest.approx(k, rel=1e-5)

    @pytest.mark.parametrize(
        ("weights", "k", "checked"),
        [
            (0.3 ** np.arange(200), 64, 66),
            (ZIPF[:100], 20, 100),
            ([1e300, 1e-8, 3e-8, 2e-8, 1e-8], 3, 5),
            ([1, 2, 9], 2, 3),
        ],
    )
    def test_corrections_are_unbiased_for_any_weights(self, weights, k, checked):
        sampler, rng, calls = fr.CandidateSampler(len(weights), weights=weights), np.random.default_rng(3), 12_000
        estimates, by_k_p = np.zeros((2, calls, len(weights)))
        for call in range(calls):
            candidates, log_q, _ = sampler.sample([], k, rng=rng)
            estimates[call, candidates], by_k_p[call, candidates] = np.exp(-log_q), 1 / k

        def is_unbiased(values):
            values = values[:, :checked]
            return (np.abs(values.mean(axis=0) - 1) <= 4.5 * values.std(axis=0) / calls**0.5 + 1e-3).all()

        assert is_unbiased(estimates)
        assert not is_unbiased(by_k_p / np.maximum(normalised(weights), 1e-99))

    def test_a_long_sample_has_the_time_at_which_the_chances_add_up_to_k(self):
        logs = np.random.default_rng(3).normal(0, 1, 200_000)

        def chances(log_time):
            return -np.expm1(-np.exp(logs + log_time))

        expected = chances(optimize.brentq(lambda log_time: chances(log_time).sum() - 50_000, -9, 9))
        result = fr.CandidateSampler(len(logs), weights=np.exp(logs)).sample(np.arange(len(logs)), 50_000, rng=4)
        assert_distinct(result.candidates)
        assert np.array_equal(result.log_q, result.positive_log_q[result.candidates])
        np.testing.assert_allclose(np.exp(result.positive_log_q), expected, rtol=0.02)

    def test_positives_keep_their_shape_and_may_repeat_or_weigh_nothing(self):
        result = fr.CandidateSampler(3, weights=[1, 0, 9]).sample([[0, 0], [1, 2]], 2)
        assert result.positive_log_q.tolist() == [[0, 0], [-np.inf, 0]]

    def test_a_huge_range_costs_nothing(self):
        assert fr.CandidateSampler(2**62).sample(7, 4).positive_log_q == pytest.approx(np.log(2.0**-60))

    @pytest.mark.parametrize(
        ("positives", "k", "message"), [([0, 3], 1, r"positives\[1\]=3"), ([], 3, "k=3 exceeds the 2"), ([], 0, "k=0")]
    )
    def test_errors(self, positives, k, message):
        with pytest.raises(ValueError, match=message):
            fr.CandidateSampler(3, weights=[1, 0, 9]).sample(positives, k)
