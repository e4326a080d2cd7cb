import itertools
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from fastrand._kernels.sampling import feistel
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_independent, assert_outcomes

# A list of (permutation, some positions, their items). Never write it again.
STORED = Path(__file__).with_name("permutations-v1.pickle")
LARGEST = 2**63 - 1


@pytest.mark.parametrize("n", [0, 1, 2, 5, 1024, 1025, 2047, 2048, 2049, 4097, 65_537, 1_000_003])
def test_it_is_a_bijection(n):
    order = fr.Permutation(n, rng=n)
    assert len(order) == n and np.array_equal(np.sort(order[:]), np.arange(n))


def undone(order, item):
    """The position of an item, by running the network backwards in Python's integers."""

    def hashed(digit, key):
        mixed = (digit ^ key) * feistel.ODD_1 % 2**32
        return ((mixed ^ mixed >> 15) + (key >> 32)) * feistel.ODD_2 % 2**32

    n, keys = len(order), order._words.tolist()
    bits = ((n - 1).bit_length() + 1) // 2
    rows = -(-n // 2**bits)
    while True:
        high, low = divmod(item, 2**bits)
        for high_key, low_key in zip(keys[-2::-2], keys[::-2], strict=True):
            low = (low - (hashed(high, low_key) >> 32 - bits)) % 2**bits
            high = (high - (hashed(low, high_key) * rows >> 32)) % rows
        if (item := high * 2**bits + low) < n:
            return item


@given(st.integers(1025, LARGEST) | st.sampled_from([2**32, 2**62, 2**62 + 1, LARGEST]), st.data())
def test_a_huge_one_can_be_undone(n, data):
    order, positions = fr.Permutation(n, rng=n), [0, n - 1, *data.draw(st.lists(st.integers(0, n - 1), max_size=5))]
    items = order[positions].tolist()
    assert min(items) >= 0 and max(items) < n and [undone(order, item) for item in items] == positions


@pytest.mark.parametrize("n", [2, 3, 5])
def test_every_order_of_a_few_is_equally_likely(n):
    rng = fr.default_rng(0)
    orders = [fr.Permutation(n, rng=rng)[:] for _ in range(6000)]
    assert_outcomes(orders, dict.fromkeys(itertools.permutations(range(n)), 1 / math.factorial(n)))


def check_pairs(n):
    """Over many keys, the items at two positions are a uniform pair, whichever digit the positions differ in."""
    rng = fr.default_rng(1)
    items = np.array([fr.Permutation(n, rng=rng)[[0, 1, 64, n - 1]] for _ in range(12_000)])
    assert_counts(np.bincount(items[:, 0], minlength=n), np.full(n, 1 / n))
    for other in items.T[1:]:
        assert_counts(np.bincount((other - items[:, 0]) % n, minlength=n), (np.arange(n) > 0) / (n - 1))


def test_positions_are_uniform_in_pairs_on_the_smallest_network():
    check_pairs(1025)


def test_that_check_fails_a_network_that_ignores_its_key(monkeypatch):
    def without_keys(key, words, real=feistel.expand_key):
        real(key, words)
        words[:] = 0

    monkeypatch.setattr(feistel, "expand_key", without_keys)
    with pytest.raises(AssertionError):
        check_pairs(1025)


@pytest.mark.parametrize("n", [10**6, 10**9, LARGEST])
@pytest.mark.parametrize("step", [1, 8, "a digit"])
def test_neighbours_show_no_pattern(n, step):
    step = 2 ** (((n - 1).bit_length() + 1) // 2) if step == "a digit" else step
    items = fr.Permutation(n, rng=2)[: step * 100_000 : step]
    for values in items, items % 251, items % 64:
        jitter = np.random.default_rng(0).random(len(items))  # Breaks ties.
        assert_independent((values + jitter)[:-1:2], (values + jitter)[1::2])
    assert_independent(np.arange(len(items)), items)
    assert_counts(np.bincount((items / n * 16).astype(int)), np.full(16, 1 / 16))


ends = st.none() | st.integers(-3000, 3000)


@given(st.sampled_from([0, 1, 7, 2500]), ends, ends, (ends | st.just(10**30)).filter(lambda step: step != 0))
def test_indexing_is_that_of_an_array(n, start, stop, step):
    order = fr.Permutation(n, rng=3)
    whole = list(order)
    assert order[start:stop:step].tolist() == whole[start:stop:step] and np.asarray(order).tolist() == whole
    if start is not None and -n <= start < n:
        assert order[start] == order[np.int16(start)] == whole[start] and type(order[start]) is int
        assert order[[[start]]].tolist() == [[whole[start]]] and whole[start] in order
    elif start is not None:
        for index in start, [start], range(start, start + 1):
            with pytest.raises(IndexError, match=f"={start} is outside a permutation of {n} items"):
                order[index]


@pytest.mark.parametrize("n", [50, 5000])
def test_index_types(n):
    order, positions = fr.Permutation(n, rng=4), np.arange(40)
    for hold in *HOLDINGS.values(), list, np.uint8, np.uint64, lambda _: range(40):
        np.testing.assert_array_equal(order[hold(positions)], order[:40], strict=True)
    assert order[[]].shape == (0,) and n not in order
    for index, error in (
        (np.uint64([2**64 - 1]), IndexError),
        ((0, 1), IndexError),
        (1.0, TypeError),
        ([True], TypeError),
    ):
        with pytest.raises(error):
            order[index]


def test_too_much_is_refused_at_once():
    with pytest.raises((ValueError, MemoryError), match="the slice"):
        fr.Permutation(LARGEST)[:]
    with pytest.raises(ValueError, match="at most"):
        fr.Permutation(2**63)


def test_a_stored_one_gives_the_same_order():
    for order, positions, items in pickle.loads(STORED.read_bytes()):
        assert order[positions].tolist() == pickle.loads(pickle.dumps(order))[positions].tolist() == items
