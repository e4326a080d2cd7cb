"""`group_indices` against a stable sort, and the law of `sample_groups` by enumeration."""

import itertools
import math
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from fastrand._kernels.unique import members
from tests.support.stats import assert_counts, assert_outcomes
from tests.unique.holders import pl
from tests.unique.oracles import assert_same
from tests.unique.patterns import PATTERNS

COPIES = 20_000


def by_sorting(x):
    values, inverse, counts = np.unique(x, axis=0 if x.ndim > 1 else None, return_inverse=True, return_counts=True)
    return values, np.append(0, counts.cumsum()), inverse.argsort(kind="stable")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ["constant", "zipf", "narrow range", "bool", "uint16", "rounded floats", "few times"])
def test_agrees_with_a_stable_sort(name, threads, use_threads, monkeypatch):
    use_threads(threads)
    monkeypatch.setattr(members, "STRETCH", 64 * 999)
    x = PATTERNS[name](np.random.default_rng(0))
    assert_same(fr.group_indices(x), by_sorting(x))


@given(st.lists(st.integers(-3, 3)), st.sampled_from([1, 700]), st.sampled_from([">i2", "f4", "U2"]))
def test_both_orders(items, repeats, dtype):
    x = np.array(items * repeats, dtype)
    assert_same(fr.group_indices(x), by_sorting(x))
    values, indptr, order = fr.group_indices(x, sorted=False)
    assert values.tolist() == list(dict.fromkeys(x.tolist()))
    for value, start, stop in zip(values, indptr, indptr[1:], strict=False):
        assert np.array_equal(order[start:stop], np.flatnonzero(x == value))


def test_rows_and_stored_results():
    x = np.random.default_rng(1).integers(9, size=(5000, 2))
    for held in (x, pl.DataFrame(x), {"a": x[:, 0], "b": x[:, 1]}):
        assert_same(pickle.loads(pickle.dumps(fr.group_indices(held))), by_sorting(x))
    stored = pickle.loads(b"cfastrand\nGroupIndices\n(I1\nI2\nI3\ntR.")
    assert (stored.values, stored.indptr, stored.order) == (1, 2, 3)


def outcomes(pattern, **options):
    """How often each row of `pattern` is drawn, in many copies of it that share no group."""
    keys = (np.array(pattern) + 10 * np.arange(COPIES)[:, None]).ravel()
    return np.bincount(fr.sample_groups(keys, rng=2, **options), minlength=keys.size).reshape(COPIES, -1)


def exact_law(pattern, sizes, replace=False):
    """`sizes(n)` gives the chance of each number of draws from a group of n."""
    laws = []
    for group in set(pattern):
        rows, law = [row for row, key in enumerate(pattern) if key == group], Counter()
        for size, chance in sizes(len(rows)).items():
            draws = list(itertools.product(rows, repeat=size) if replace else itertools.combinations(rows, size))
            for draw in draws:
                law[tuple(sorted(draw))] += chance / len(draws)
        laws.append(law)
    return {
        tuple(np.bincount(np.array(sum((draw for draw, _ in parts), ()), int), minlength=len(pattern)).tolist()): (
            math.prod(chance for _, chance in parts)
        )
        for parts in itertools.product(*(law.items() for law in laws))
    }


def rounded(fraction):
    return lambda n: {int(fraction * n): 1 - fraction * n % 1, int(fraction * n) + 1: fraction * n % 1}


PATTERN = 0, 1, 0, 2, 0, 1, 0, 1


@pytest.mark.parametrize("k", [0, 1, 2, 3, 9])
def test_the_law_of_k_rows(k):
    assert_outcomes(outcomes(PATTERN, k=k), exact_law(PATTERN, lambda n: {min(k, n): 1}))


@pytest.mark.parametrize(("fraction", "replace"), [(0, False), (0.3, False), (0.9, False), (1, False), (0.6, True)])
def test_the_law_of_a_fraction(fraction, replace):
    drawn = outcomes(PATTERN, fraction=fraction, replace=replace)
    assert_outcomes(drawn, exact_law(PATTERN, rounded(fraction), replace))
    assert abs(drawn.mean(axis=0) - fraction).max() < 0.025


def test_the_law_with_replacement():
    assert_outcomes(outcomes(PATTERN, k=2, replace=True), exact_law(PATTERN, lambda n: {2: 1}, True))


def test_a_wrong_sampler_fails():
    with pytest.raises(AssertionError):
        assert_outcomes(outcomes(PATTERN, fraction=0.31), exact_law(PATTERN, rounded(0.3)))


def test_large_groups_are_even_and_the_same_for_any_threads_or_holder(use_threads, monkeypatch):
    classes = np.random.default_rng(3).integers(10, size=300_001)
    rows = fr.sample_groups(classes, fraction=0.2, rng=4)
    assert (np.diff(rows) > 0).all()
    assert abs(np.bincount(classes[rows]) - 0.2 * np.bincount(classes)).max() < 1
    assert_counts(np.bincount(rows * 100 // classes.size), np.full(100, 0.01))
    monkeypatch.setattr(members, "STRETCH", 64 * 999)
    for threads, held in [(1, -classes), (2, pl.Series(classes).cast(str)), (2, {"a": classes % 2, "b": classes // 2})]:
        use_threads(threads)
        assert_same([fr.sample_groups(held, fraction=0.2, rng=4)], [rows])


@given(st.lists(st.integers(0, 300), max_size=400), st.integers(0, 4) | st.just(10**30))
def test_each_group_gives_k_or_all(keys, k):
    rows = fr.sample_groups(keys, k).tolist()
    assert rows == sorted(set(rows))
    assert Counter(keys[row] for row in rows) == Counter({key: min(n, k) for key, n in Counter(keys).items()})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fr.sample_groups([1]), TypeError, "exactly one of k and fraction"),
        (lambda: fr.sample_groups([1], 1, fraction=0.5), TypeError, "exactly one"),
        (lambda: fr.sample_groups([1], -1), ValueError, "k=-1"),
        (lambda: fr.sample_groups([1], 0.5), TypeError, "k must be an integer"),
        (lambda: fr.sample_groups([1], fraction=1.5), ValueError, "fraction must be from 0 to 1"),
        (lambda: fr.sample_groups([1], fraction=np.nan), ValueError, "fraction"),
        (lambda: fr.sample_groups([1], 10**30, replace=True), ValueError, "k=.*more rows"),
        (lambda: fr.sample_groups([1], 10**15, replace=True), MemoryError, "k asks for"),
        (lambda: fr.sample_groups(pl.Series([1, None]), 1), ValueError, "keys has 1 masked or null"),
        (lambda: fr.group_indices(3), ValueError, "single value"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
