import copy
import math
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from tests.sampling.exact import independent
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_outcomes

STORED = Path(__file__).with_name("sum-tree-v1.pickle")  # Of the weights [1, 0, 2.5]. Never write it again.


@pytest.mark.parametrize(
    "weights", [[3], [0, 1], [1, 2, 0, 4, 3], [1, 0, 2, 0, 1, 1, 0, 5] + [0] * 9 + [2, 1], [5e-324, 0, 1.5e-323]]
)
def test_draws_are_independent_and_follow_the_weights(weights):
    assert_outcomes(fr.SumTree(weights).sample((20_000, 2), rng=1), independent(weights, 2))


def test_no_drift_after_a_million_updates():
    rng, n = np.random.default_rng(0), 5003
    tree, weights = fr.SumTree(np.zeros(n)), np.zeros(n)
    for size in [1, 7, 256, 700, 4036] * 200:
        indices, values = rng.integers(n, size=size), 10 ** rng.uniform(-9, 15, size)
        tree.update(indices, values)
        weights[indices] = values
        assert tree.total == fr.SumTree(weights).total
    weights = np.where(np.arange(n) % 100, 0, 1e-9 * (1 + np.arange(n) % 7))
    for part in np.array_split(rng.permutation(n), 100):
        tree.update(part, weights[part])
    assert tree.total == pytest.approx(math.fsum(weights), rel=1e-14) and np.array_equal(tree.weights, weights)
    assert_counts(np.bincount(tree.sample(100_000, rng=2), minlength=n), weights / weights.sum())


values = st.sampled_from([0, 5e-324, 1e-9, 1, 1e15, 1e300])


@given(st.integers(1, 70), st.lists(st.lists(st.tuples(st.integers(0, 69), values), max_size=9), max_size=5))
def test_the_last_update_wins_and_zeros_are_never_drawn(n, updates):
    tree, weights = fr.SumTree(np.zeros(n)), [0.0] * n
    for update in updates:
        tree.update([index % n for index, _ in update], [weight for _, weight in update])
        for index, weight in update:
            weights[index % n] = weight
        assert tree.weights.tolist() == weights and tree.total == pytest.approx(math.fsum(weights), rel=1e-14, abs=0)
        assert not any(weights) or tree.weights[tree.sample(99, rng=n)].all()


def test_forms_of_update():
    tree = fr.SumTree(np.float32([1, 1, 1, 1]))
    tree.update(2, 5)
    tree.update([[0], [1]], 3)
    tree.update([3, 2, 1, 0], tree.weights)
    assert tree.weights.tolist() == [1, 5, 3, 3] and len(tree) == 4 and type(tree.sample()) is int
    for hold in HOLDINGS.values():
        tree.update(hold(np.uint8([0, 1])), hold(np.float32([2, 4])))
        assert tree.total == 12
    with pytest.raises(ValueError, match="read-only"):
        tree.weights[0] = 1


@pytest.mark.parametrize(
    ("indices", "weights", "message"),
    [
        ([0, 3], [1, 1], r"indices\[1\]=3"),
        ([0, -1], [1, 1], r"indices\[1\]=-1"),
        ([0, 1], [9, np.nan], r"weights\[1\]=nan"),
        ([0, 1], -1, "weights=-1"),
        ([0, 1], [9, 1e308], r"weights\[1\]=1e\+308 .* overflow"),
        ([0, 1], [1, 1, 1], "shape"),
    ],
)
def test_a_bad_update_changes_nothing(indices, weights, message):
    tree = fr.SumTree([1, 2, 3])
    with pytest.raises(ValueError, match=message):
        tree.update(indices, weights)
    assert tree.weights.tolist() == [1, 2, 3] and tree.total == 6


def test_errors():
    with pytest.raises(ValueError, match="every weight is zero"):
        fr.SumTree([0, 0]).sample(1)
    for weights, message in ([], "empty"), ([1, -1], r"weights\[1\]=-1"), ([1e308] * 2, "overflow"):
        with pytest.raises(ValueError, match=message):
            fr.SumTree(weights)


def test_threads_may_update_and_draw():
    tree = fr.SumTree(np.arange(4096) % 2)

    def work(seed):
        for _ in range(100):
            tree.update(tree.sample(300, rng=seed), seed)

    threads = [threading.Thread(target=work, args=(seed,)) for seed in (2, 3, 4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert tree.total == tree.weights.sum() and not tree.weights[::2].any()


def test_copies_are_whole_and_apart():
    tree = pickle.loads(STORED.read_bytes())
    for twin in copy.copy(tree), pickle.loads(pickle.dumps(tree)):
        twin.update(1, 1)
        assert (twin.weights.tolist(), twin.total, tree.total) == ([1, 1, 2.5], 4.5, 3.5)
