"""Calls that force the branches that the table of examples does not reach."""

import numpy as np

import fastrand as fr
from fastrand._warmup._table import bits, integers, uniform

LONG = 600_001  # Past the lengths at which samples and shuffles go through buckets.


def distinct(weights):
    for n, k, size in [(10, 4, 3000), (10**6, 30, 500), (10**6, 700, 20), (2**60, 700, 9), (9000, 5000, 3)]:
        yield f"{k} of {n}", fr.sample_unique(n, k, size=size, rng=1)
    for n in (LONG, 5 * LONG, 2**60):
        yield f"long, of {n}", fr.sample_unique(n, LONG, size=1, rng=2)
    yield "excluded", fr.sample_unique(10**5, 3000, exclude=np.arange(4000) ** 2 // 200, dtype=np.int32, rng=3)
    for n, k, size in [(50, 20, 300), (5000, 10, 300), (50_000, 900, 2), (50_000, 40_000, 1)]:
        yield f"{k} of {n} weights", fr.sample_unique(n, k, size=size, weights=weights[:n], rng=5)


def weighted(weights):
    rng = fr.default_rng(6)
    yield "several from each row", rng.categorical(weights.reshape(1000, 50), (3, 1000))
    for name, given in [("uniform", None), ("weighted", weights)]:
        for replace in (False, True):
            result = fr.CandidateSampler(len(weights), weights=given).sample([0, 7], 5000, replace=replace, rng=rng)
            yield f"candidates {name} {replace}", np.concatenate(result)


def sparse_rows(weights):
    degrees = np.append(integers(80, 300), [0, 2500, 2999, 3000])
    indices = np.concatenate([bits(3000, row).argsort()[:degree] for row, degree in enumerate(degrees)])
    indptr, rows = np.append(0, degrees.cumsum()), integers(len(degrees), 1500, 1)
    for name, given in [("uniform", None), ("weighted", weights)]:
        pairs, by_item = (
            (np.repeat(np.arange(len(degrees)), degrees), indices),
            given if given is None else given[:3000],
        )
        sampler = fr.NegativeSampler.from_pairs(*pairs, shape=(len(degrees), 3000), weights=by_item)
        by_edge = given if given is None else given[: len(indices)]
        for k, replace in [(1, False), (9, False), (9, True)]:
            yield f"negatives {name} {k} {replace}", sampler.sample(rows, k, replace=replace, on_short="pad", rng=8)
            result = fr.sample_neighbors((indptr, indices), rows, k, replace=replace, weights=by_edge, rng=9)
            yield f"neighbours {name} {k} {replace}", np.concatenate(result)


def reordered():
    rng = fr.default_rng(10)
    yield "permuted, long rows", rng.permuted(np.arange(15_000).reshape(50, 300), axis=1)
    yield "Permutation", tuple(fr.Permutation(n, rng=rng)[-1025:] for n in (9, 1025, 2**63 - 1))


def results():
    base = uniform(50_000)
    square = base * base
    weights = np.where(base < 0.1, 0, square * square * square)
    yield from distinct(weights)
    yield from weighted(weights)
    yield from sparse_rows(weights)
    yield from reordered()
