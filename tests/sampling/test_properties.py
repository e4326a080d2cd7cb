"""Odd shapes, dtypes, layouts and extreme parameters give a right result or a clear exception."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import fastrand as fr
from tests.sampling.exact import assert_distinct
from tests.support.holdings import HOLDINGS

holdings = st.sampled_from([np.asarray, *HOLDINGS.values()])
shapes = arrays.array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=6)
integer_types = st.sampled_from(["i1", "u1", "i4", "i8", "u8"])


def weight_arrays(shape):
    def of_width(width):
        values = st.just(0) | st.floats(0, allow_infinity=False, width=width)
        return arrays.arrays(f"f{width // 8}", shape, elements=values, fill=st.nothing())

    return st.sampled_from([16, 32, 64]).flatmap(of_width)


weight_vectors = weight_arrays(st.integers(1, 40)).filter(np.any)


@given(st.integers(0, 40) | st.integers(0, 2**63 - 1), st.integers(0, 30), shapes, st.lists(st.integers(-3, 45)))
def test_sample_unique(n, k, size, exclude):
    if k > n - len({value for value in exclude if 0 <= value < n}):
        with pytest.raises(ValueError, match="exceeds"):
            fr.sample_unique(n, k, size=size, exclude=exclude)
        return
    sample = fr.sample_unique(n, k, size=size, exclude=exclude, rng=k)
    assert sample.shape == (*size, k) and ((sample >= 0) & (sample < n) & ~np.isin(sample, exclude)).all()
    assert_distinct(sample)


@given(
    st.sets(st.integers(0, 99), max_size=9), st.integers(9, 100), st.integers(100, 2**63 - 1), integer_types, holdings
)
def test_uniform_sampling(ids, k, n, dtype, hold):
    samples = fr.uniform_sampling(hold(np.array(list(ids), dtype)), k, n, rng=k).samples.tolist()
    assert samples[: len(ids)] == list(ids) and len(set(samples)) == k and 0 <= min(samples) <= max(samples) < n


@given(weight_vectors, holdings, st.sampled_from([0, 700, 20_000]), st.sampled_from([1, 17]), st.data())
def test_weighted_draws_reach_only_positive_weights(weights, hold, padding, rows, data):
    weights = hold(np.pad(weights, (padding, 0)))
    k = data.draw(st.integers(1, np.count_nonzero(weights)))
    sample = fr.sample_unique(len(weights), k, size=rows, weights=weights, rng=k)
    candidates, log_q, _ = fr.CandidateSampler(len(weights), weights=weights).sample([0], k, rng=k)
    for drawn in (sample, candidates):
        assert_distinct(drawn)
    for drawn in (sample, candidates, fr.AliasTable(weights).sample(99, rng=k)):
        assert drawn.min() >= 0 and (weights[drawn] > 0).all()
    assert (log_q <= 1e-12).all() and np.isfinite(log_q).all()


@given(weight_arrays(st.tuples(st.integers(1, 4), st.integers(1, 20))), holdings, st.sampled_from([1, 3, 2048]))
def test_categorical(weights, hold, draws):
    size = draws, len(weights)
    if not weights.any(axis=1).all():
        with pytest.raises(ValueError, match="all zero"):
            fr.default_rng(0).categorical(hold(weights), size)
        return
    logits = np.where(weights > 0, weights * (-1) ** np.arange(weights.shape[1], dtype=np.int8), -np.inf)
    for given_as in ({"weights": hold(weights)}, {"logits": hold(logits)}):
        drawn = fr.default_rng(0).categorical(size=size, **given_as)
        assert drawn.min() >= 0 and (weights[np.arange(len(weights)), drawn] > 0).all()


@given(weight_vectors, st.booleans(), st.booleans(), st.integers(0, 45), integer_types, holdings, st.data())
def test_negatives(weights, weighted, replace, k, dtype, hold, data):
    has = data.draw(arrays.arrays(bool, (3, len(weights))))
    pairs = (hold(np.tile(part, 2).astype(dtype)) for part in has.nonzero())
    sampler = fr.NegativeSampler.from_pairs(*pairs, shape=has.shape, weights=weights if weighted else None)
    exclude = data.draw(st.none() | st.lists(st.lists(st.integers(-1, 41)), min_size=3, max_size=3))
    drawn = sampler.sample(np.array([0, 1, 2], dtype), k, exclude=exclude, replace=replace, on_short="pad", rng=k)
    has |= [np.isin(np.arange(len(weights)), ids) for ids in exclude or [[]] * 3]
    for row, sample in zip(has, drawn, strict=True):
        left = np.flatnonzero(~row & ((weights > 0) | (not weighted)))
        count = k * bool(len(left)) if replace else min(k, len(left))
        assert np.isin(sample[:count], left).all() and (sample[count:] == -1).all()
        assert replace or len(set(sample[:count])) == count


@given(
    st.lists(st.integers(-1, 21), min_size=1),
    st.integers(0, 9),
    st.booleans(),
    st.none() | weight_arrays(20),
    st.data(),
)
def test_neighbors_of_any_indptr(indptr, k, replace, weights, data):
    indptr = np.array(sorted(indptr) if data.draw(st.booleans()) else indptr)
    indptr = np.concatenate([[0], indptr, [20]])
    rows = data.draw(st.lists(st.integers(0, len(indptr) - 1), max_size=3))
    graph = data.draw(holdings)(indptr), data.draw(holdings)(np.arange(20) + 100)
    if not all(row < len(indptr) - 1 and 0 <= indptr[row] <= indptr[row + 1] <= 20 for row in rows):
        with pytest.raises(ValueError, match="row"):
            fr.sample_neighbors(graph, rows, k, replace=replace, weights=weights)
        return
    offsets, indices, edge_ids = fr.sample_neighbors(graph, rows, k, replace=replace, weights=weights, rng=k)
    owners = np.repeat(np.array(rows, int), np.diff(offsets))
    assert ((indptr[owners] <= edge_ids) & (edge_ids < indptr[owners + 1]) & (indices == edge_ids + 100)).all()
    assert weights is None or weights[edge_ids].all()


@given(shapes, st.sampled_from(["u1", "f4", "i8", "c16", "O", "U3"]), holdings, st.data())
def test_reordering(shape, dtype, hold, data):
    numbers = np.arange(np.prod(shape)).reshape(shape)
    x = numbers.astype(dtype) if dtype == "O" else hold(numbers.astype(dtype))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    for method in (
        lambda rng, values: rng.permutation(values, axis),
        lambda rng, values: rng.permuted(values, axis=axis),
        lambda rng, values: rng.permuted(values),
        lambda rng, values: rng.choice(values, shape[axis], replace=False, axis=axis),
    ):
        moved = method(fr.default_rng(0), numbers)
        assert np.array_equal(np.sort(moved, None), numbers.ravel())
        assert np.array_equal(method(fr.default_rng(0), x), moved.astype(dtype))
    if x.flags.writeable:
        fr.default_rng(0).shuffle(x, axis)
        assert np.array_equal(x, fr.default_rng(0).permutation(numbers, axis).astype(dtype))
