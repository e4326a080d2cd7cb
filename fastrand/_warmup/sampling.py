"""Example calls of the samplers and the shuffles. Each takes a generator first."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._generator.generator import default_rng
from fastrand._kernels.sampling.shuffle import MAX_DIRECT
from fastrand._sampling.alias import AliasTable
from fastrand._sampling.candidates import CandidateSampler
from fastrand._sampling.distinct import MAX_TABLED, sample_unique, uniform_sampling
from fastrand._sampling.negatives import NegativeSampler
from fastrand._sampling.neighbors import sample_neighbors
from fastrand._sampling.permutation import Permutation
from fastrand._sampling.sum_tree import SumTree
from fastrand._warmup._table import Example, bits, integers, uniform

USUAL = 10, 50_000
LONG_SAMPLE, LONG_SHUFFLE = (*USUAL, MAX_TABLED + 1), (*USUAL, MAX_DIRECT + 1)
USERS, ITEMS = 30_000, 200_000


def _row(
    name: str, call: Callable[..., object], data: Callable[[int], tuple[Any, ...]], sizes: tuple[int, ...] = USUAL
) -> Example:
    return Example(name, call, lambda size: (default_rng(0), *data(size)), sizes)


def _zipf(n: int, dtype: type = np.float64) -> Array:
    weights = 1 / (bits(n).argsort() + 1.0)
    probabilities: Array = (weights / weights.cumsum()[-1]).astype(dtype)
    return probabilities


def _tenth(size: int) -> int:
    return max(size // 10, 2)


def _numbers(*shape: int, dtype: type = np.float32) -> tuple[Array]:
    return (np.arange(np.prod(shape)).astype(dtype).reshape(shape),)


def _rows(size: int, width: int, dtype: type) -> Array:
    width = min(size, width)
    return uniform(size // width * width).astype(dtype).reshape(-1, width)


@functools.cache
def _csr(dtype: type) -> tuple[Array, Array]:
    """Sorted rows with 5 to 500 entries, most of them short."""
    degrees = (5 / (uniform(USERS) + 0.01)).astype(np.int64)
    rows, skew = np.repeat(np.arange(USERS), degrees), uniform(degrees.sum(), 1)
    pairs = np.sort(rows * ITEMS + (ITEMS * skew * skew).astype(np.int64))
    return np.append(0, degrees.cumsum()).astype(dtype), (pairs % ITEMS).astype(dtype)


def _negatives(name: str, weighted: bool, excluding: bool = False) -> Example:
    def data(size: int) -> tuple[Any, ...]:
        (indptr, items), weights, count = _csr(np.int32), _zipf(ITEMS) if weighted else None, max(size // 4, 1)
        users = np.repeat(np.arange(USERS), np.diff(indptr))
        sampler = NegativeSampler.from_pairs(users, items, shape=(USERS, ITEMS), weights=weights)
        return sampler, integers(USERS, count), integers(ITEMS, count, 1) if excluding else None

    return _row(name, lambda rng, sampler, rows, exclude: sampler.sample(rows, 4, exclude=exclude, rng=rng), data)


def _neighbors(name: str, index_type: type, weight_type: type | None) -> Example:
    def data(size: int) -> tuple[Any, ...]:
        graph = _csr(index_type)
        weights: Array | None = None if weight_type is None else uniform(len(graph[1]), 2).astype(weight_type)
        return graph, integers(USERS, max(size // (10 if weights is None else 100), 1)), weights

    return _row(
        name, lambda rng, graph, rows, weights: sample_neighbors(graph, rows, 10, weights=weights, rng=rng), data
    )


def _distinct(name: str, population: Callable[[int], int], sizes: tuple[int, ...] = USUAL, **options: Any) -> Example:
    return _row(name, lambda rng, n, k: sample_unique(n, k, rng=rng, **options), lambda k: (population(k), k), sizes)


def _by_weights(dtype: type, suffix: str) -> list[Example]:
    zipf = functools.partial(_zipf, dtype=dtype)
    return [
        _row(
            f"alias, Zipf{suffix}",
            lambda rng, table, count, _: table.sample(count, rng=rng),
            lambda size: (AliasTable(zipf(30_000)), size, zipf(30_000)),
        ),
        _row(
            f"weighted distinct, Zipf{suffix}",
            lambda rng, weights, k: sample_unique(len(weights), k, weights=weights, rng=rng),
            lambda size: (zipf(size), _tenth(size)),
        ),
        _row(
            f"candidates{suffix}",
            lambda rng, sampler, positives, k, _: sampler.sample(positives, k, rng=rng),
            lambda k: (CandidateSampler(len(w := zipf(max(2 * k, 50_000))), weights=w), np.arange(10), k, w),
        ),
        _row(
            f"categorical, rows of 10{suffix}",
            lambda rng, weights: rng.categorical(weights),
            lambda size: (_rows(size, 10, dtype),),
        ),
        _row(
            f"categorical, logits{suffix}",
            lambda rng, logits: rng.categorical(logits=logits),
            lambda size: (6 * _rows(size, 200, dtype),),
        ),
        _row(
            f"categorical, many from logits{suffix}",
            lambda rng, logits, size: rng.categorical(logits=logits, size=size),
            lambda size: (uniform(99).astype(dtype), size),
        ),
    ]


def _shuffled(rng: np.random.Generator, x: Any) -> Any:
    rng.shuffle(x)
    return x


def _shuffles(dtype: type) -> list[Example]:
    name = np.dtype(dtype).name
    return [
        _row(f"shuffle, {name}", _shuffled, lambda size: _numbers(size, dtype=dtype), LONG_SHUFFLE),
        _row(f"shuffle, rows of 5 {name}", _shuffled, lambda size: _numbers(size // 5, 5, dtype=dtype)),
        _row(f"shuffle, rows of 257 {name}", _shuffled, lambda size: _numbers(size, 257, dtype=dtype), (10,)),
    ]


def _replay(rng: np.random.Generator, tree: SumTree, priorities: Array) -> Array:
    indices = tree.sample(len(priorities), rng=rng)
    tree.update(indices, priorities)
    return indices


def _faint_remainder(rng: np.random.Generator, weights: Array, count: int) -> tuple[Array, ...]:
    """So heavy an item that rejection gives up, and that the rest of the mass cannot be found by subtracting."""
    sampler = NegativeSampler.from_pairs([0], [0], shape=(1, len(weights)), weights=weights)
    candidates = CandidateSampler(len(weights), weights=weights)
    negatives = sampler.sample([0] * count, 2, exclude=[1] * count, rng=rng)
    return negatives, *candidates.sample([0], 2, rng=rng), *candidates.sample([0], 1, rng=rng)


EXAMPLES = [
    _distinct("distinct, sparse", lambda k: 2**50, LONG_SAMPLE),
    _distinct("distinct, a fifth", lambda k: 5 * k),
    _distinct("distinct, most", lambda k: k + k // 4),
    _distinct("distinct int32, with exclusions", lambda k: 10**9, LONG_SAMPLE, exclude=[1], dtype=np.int32),
    _row(
        "uniform_sampling",
        lambda rng, ids, k: uniform_sampling(ids, k, 50 * k, rng=rng),
        lambda k: (37 * bits(_tenth(k)).argsort(), k),
    ),
    *_by_weights(np.float64, ""),
    *_by_weights(np.float32, ", float32"),
    _row("a faint remainder", _faint_remainder, lambda size: (np.array([1e30, 1, 2, 3, 4]), size), (10,)),
    _row("sum tree", _replay, lambda size: (SumTree(uniform(300_000)), uniform(size, 1))),
    _negatives("negatives", False),
    _negatives("negatives by weight", True),
    _negatives("negatives, with exclusions", False, True),
    _neighbors("neighbours", np.int32, None),
    _neighbors("neighbours, int64", np.int64, None),
    _neighbors("neighbours by weight", np.int32, np.float64),
    _neighbors("neighbours by float32 weight", np.int32, np.float32),
    _neighbors("neighbours by weight, int64", np.int64, np.float64),
    _neighbors("neighbours by float32 weight, int64", np.int64, np.float32),
    _row("choice from an array", lambda rng, x: rng.choice(x, len(x)), _numbers),
    _row("choice with p", lambda rng, p: rng.choice(len(p), len(p), p=p), lambda size: (_zipf(size),)),
    _row("choice of one with p", lambda rng, p: rng.choice(len(p), p=p), lambda size: (_zipf(size),)),
    _row("choice without replacement", lambda rng, k: rng.choice(30 * k, k, replace=False), lambda k: (k,)),
    _row("permutation", lambda rng, n: rng.permutation(n), lambda n: (n,), LONG_SHUFFLE),
    _row("permutation, rows of 10", lambda rng, x: rng.permutation(x), lambda size: _numbers(size // 10, 10)),
    _row("permuted, rows of 10", lambda rng, x: rng.permuted(x, axis=1), lambda size: _numbers(size // 10, 10)),
    _row("permuted, 10 columns", lambda rng, x: rng.permuted(x, axis=0), lambda size: _numbers(size // 10, 10)),
    *(example for dtype in (np.float64, np.float32, np.int16, np.int8) for example in _shuffles(dtype)),
    _row("shuffle, strided", lambda rng, x: _shuffled(rng, x[:, 0]), lambda size: _numbers(size, 2)),
    _row("shuffle, a list", _shuffled, lambda size: (list(range(size)),)),
    _row(
        "a share of a Permutation",
        lambda rng, order, size: order[3 : 8 * size : 8],
        lambda size: (Permutation(3 * 10**8 + 1, rng=0), size),
    ),
]
