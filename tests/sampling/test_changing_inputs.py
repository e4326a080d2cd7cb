"""Another thread rewrites an input during the call. The result is in range, or the error is a ValueError."""

import contextlib
import sys
import threading

import numpy as np
import pytest

import fastrand as fr
from fastrand._core.rng import take_key
from fastrand._sampling.arguments import read_weights
from fastrand._sampling.weighted import fill_weighted
from tests.sampling.exact import assert_distinct


@contextlib.contextmanager
def rewritten(array, *states):
    stop = threading.Event()

    def rewrite():
        while not stop.is_set():
            for state in states:
                np.copyto(array, state)

    thread = threading.Thread(target=rewrite)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(("n", "k", "size"), [(200_000, 500, 1), (9000, 3000, 4), (50_000, 20, 30)])
def test_valid_weights_give_distinct_values_in_range(n, k, size):
    weights, rng = np.ones(n), fr.default_rng(0)
    fr.sample_unique(n, k, size=size, weights=weights)
    with rewritten(weights, np.full(n, 1e-9), np.random.default_rng(0).random(n) ** 9, np.ones(n)):
        for _ in range(25):
            sample = fr.sample_unique(n, k, size=size, weights=weights, rng=rng)
            assert 0 <= sample.min() <= sample.max() < n
            assert_distinct(sample)


@pytest.mark.parametrize(("n", "rows"), [(100, 1), (50_000, 1), (50_000, 20)])
@pytest.mark.parametrize("later", [0, np.nan, -1])
def test_weights_that_vanish_after_the_check(n, rows, later):
    weights = np.ones(n)
    checked = read_weights(weights)
    weights[2:] = later
    with pytest.raises(ValueError, match="weights"):
        fill_weighted(take_key(0), checked, np.empty((rows, 5), np.int64))


N = 40_000
CALLS = {
    "categorical": (10, lambda w, rng: rng.categorical(w.reshape(-1, 10))),
    "many from a row": (N, lambda w, rng: rng.categorical(w, 50)),
    "logits": (10, lambda w, rng: rng.categorical(logits=w.reshape(-1, 10))),
    "alias": (N, lambda w, rng: fr.AliasTable(w).sample(999, rng=rng)),
    "neighbours": (N, lambda w, rng: fr.sample_neighbors(([0, N], np.arange(N)), [0] * 3, 9, weights=w, rng=rng)[2]),
}


@pytest.mark.parametrize("name", CALLS)
def test_weights_that_turn_bad(name):
    (stop, call), weights, rng = CALLS[name], np.ones(N), fr.default_rng(1)
    call(weights, rng)
    with rewritten(weights, np.full(N, np.nan), np.ones(N), np.arange(N) % 10 == 9, np.full(N, 1e-30), np.ones(N)):
        for _ in range(30):
            with contextlib.suppress(ValueError):
                drawn = call(weights, rng)
                assert 0 <= drawn.min() <= drawn.max() < stop


@pytest.mark.parametrize("weights", [None, [1e30, 1, 1]])
def test_rows_that_change(weights):
    sampler = fr.NegativeSampler.from_pairs([0, 1, 1, 1], [0, 0, 1, 2], shape=(2, 3), weights=weights)
    rows = np.zeros(5000, np.int64)
    sampler.sample(rows, 2)
    with rewritten(rows, rows + 1, rows.copy(), rows + 2**40, rows.copy()):
        for _ in range(30):
            with contextlib.suppress(ValueError):
                assert np.isin(sampler.sample(rows, 2, rng=2), [1, 2]).all()
