"""Sampling: distinct and weighted draws, negatives, neighbours and shuffles."""

import functools
import itertools
from functools import partial

import numba
import numpy as np
from scipy import sparse
from scipy.stats.sampling import DiscreteAliasUrn

import fastrand as fr
from benchmarks.cases import Case, Footprint

RNG, NUMPY = fr.default_rng(0), np.random.default_rng(0)


def both(call):
    """The same call on our generator and on NumPy's: (ours, peers)."""
    return lambda data: partial(call, RNG, data), {"NumPy": lambda data: partial(call, NUMPY, data)}


def probabilities(n, seed=0):
    weights = np.random.default_rng(seed).random(n)
    return weights / weights.sum()


def zipf(n, power=1.0):
    weights = np.random.default_rng(1).permutation(np.arange(1, n + 1) ** -power)
    return weights / weights.sum()


@functools.lru_cache(maxsize=1)
def matrix(rows, items, spread):
    """Log-normal degrees around 30, and items of unequal popularity."""
    rng = np.random.default_rng(rows)
    owners = np.repeat(np.arange(rows), rng.lognormal(3.2, spread, rows).clip(1, items / 4).astype(int))
    columns = (items * rng.random(len(owners)) ** 2).astype(np.int32)
    return sparse.csr_array((rng.random(len(owners)), (owners.astype(np.int32), columns)), shape=(rows, items))


def batches(count, rows=100_000, items=50_000, spread=1.0):
    """The matrix, and a function that gives another batch each time, so that a batch is not already in cache."""
    drawn = np.random.default_rng(2).integers(rows, size=(max(1, min(64, 10**6 // count)), count))
    return matrix(rows, items, spread), itertools.cycle(drawn).__next__


# The loops that a competent user would write.


@numba.njit
def plain_negatives(indptr, indices, items, rows, k, cumulative):
    out = np.empty((len(rows), k), np.int64)
    for r, row in enumerate(rows):
        has, filled = indices[indptr[row] : indptr[row + 1]], 0
        while filled < k:
            uniform = np.random.random()
            item = int(uniform * items) if cumulative is None else np.searchsorted(cumulative, uniform)
            low, high = 0, len(has)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if has[middle] < item else (low, middle)
            fresh = low == len(has) or has[low] != item
            for j in range(filled):
                fresh &= out[r, j] != item
            out[r, filled] = item
            filled += fresh
    return out


@numba.njit
def plain_neighbors(indptr, indices, rows, k, with_set):
    offsets = np.zeros(len(rows) + 1, np.int64)
    for r, row in enumerate(rows):
        offsets[r + 1] = offsets[r] + min(k, indptr[row + 1] - indptr[row])
    edges, out, seen = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.int64), {0}
    for r, row in enumerate(rows):
        start, degree, at = indptr[row], indptr[row + 1] - indptr[row], offsets[r]
        if with_set:
            seen.clear()
        for i in range(min(k, degree)):
            edge = start + i
            if degree > k:
                edge, taken = start + int(np.random.random() * (degree - k + i + 1)), False
                if with_set:
                    taken = edge in seen
                else:
                    for j in range(at, at + i):
                        taken |= edges[j] == edge
                edge = start + degree - k + i if taken else edge
                if with_set:
                    seen.add(edge)
            edges[at + i], out[at + i] = edge, indices[edge]
    return offsets, out, edges


@numba.njit
def plain_weighted_neighbors(indptr, indices, weights, rows, k):
    out, at = np.empty(len(rows) * k, np.int64), 0
    for row in rows:
        start, stop = indptr[row], indptr[row + 1]
        if stop - start <= k:
            chosen = np.arange(stop - start)
        else:
            chosen = np.argpartition(np.random.standard_exponential(stop - start) / weights[start:stop], k)[:k]
        for place in chosen:
            out[at] = indices[start + place]
            at += 1
    return out[:at]


def negatives(name, count, k, weighted=False, graph=(), **limits):
    def ours(data):
        sampler = fr.NegativeSampler(data[0], weights=zipf(data[0].shape[1], 0.75) if weighted else None)
        return lambda: sampler.sample(data[1](), k, rng=RNG)

    def plain(data):
        m, items = data[0], data[0].shape[1]
        cumulative = zipf(items, 0.75).cumsum() if weighted else None
        return lambda: plain_negatives(m.indptr, m.indices, items, data[1](), k, cumulative)

    return Case(name, count * k, ours, {"Numba loop": plain}, partial(batches, count, *graph), **limits)


def neighbors(name, count, k, weighted=False, graph=(), **limits):
    def ours(data):
        return lambda: fr.sample_neighbors(data[0], data[1](), k, weights=data[0].data if weighted else None, rng=RNG)

    def plain(with_set, data):
        return lambda: plain_neighbors(data[0].indptr, data[0].indices, data[1](), k, with_set)

    def plain_weighted(data):
        return lambda: plain_weighted_neighbors(data[0].indptr, data[0].indices, data[0].data, data[1](), k)

    uniform = {"Numba set": partial(plain, True), "Numba scan": partial(plain, False)}
    peers = {"Numba loop": plain_weighted} if weighted else uniform
    return Case(name, count, ours, peers, partial(batches, count, *graph), **limits)


def randompack(method, *arguments):
    import randompack

    return partial(getattr(randompack.Rng(), method), *arguments)


def mkl_permutation(n):
    import mkl_random

    return partial(mkl_random.MKLRandomState(0).permutation, n)


def torch_call(name, array, *arguments):
    import torch

    return partial(getattr(torch, name), torch.from_numpy(array), *arguments)


def distinct(name, n, k, **limits):
    peers = {"NumPy": lambda _: partial(NUMPY.choice, n, k, replace=False)}
    if k > 100 and n < 2**31:  # Short calls are held to NumPy alone.
        peers["randompack"] = lambda _: randompack("sample", n, k)
    return Case(name, k, lambda _: partial(fr.sample_unique, n, k, rng=RNG), peers, **limits)


def permutation(name, n, **limits):
    ours, peers = both(lambda rng, _: rng.permutation(n))
    if n > 100:
        peers |= {"randompack": lambda _: randompack("perm", n), "MKL": lambda _: mkl_permutation(n)}
    return Case(name, n, ours, peers, **limits)


def alias(name, count, data, **limits):
    peers = {
        "SciPy urn": lambda p: partial(DiscreteAliasUrn(p, random_state=NUMPY).rvs, count),
        "NumPy": lambda p: partial(NUMPY.choice, len(p), count, p=p),
    }
    return Case(name, count, lambda p: partial(fr.AliasTable(p).sample, count, rng=RNG), peers, data, **limits)


def weighted_distinct(name, n, k, weights, **limits):
    peers = {
        "NumPy": lambda p: partial(NUMPY.choice, n, k, replace=False, p=p),
        "torch": lambda p: torch_call("multinomial", p, k),
    }
    ours = lambda p: partial(fr.sample_unique, n, k, weights=p, rng=RNG)  # noqa: E731
    return Case(name, n, ours, peers, partial(weights, n), **limits)


def by_cumsum(weights):
    totals = weights.cumsum(axis=1)
    return (totals < NUMPY.random((len(weights), 1)) * totals[:, -1:]).sum(axis=1)


def categorical(name, rows, n, **limits):
    peers = {"NumPy cumsum": lambda w: partial(by_cumsum, w), "torch": lambda w: torch_call("multinomial", w, 1)}
    return Case(name, rows, lambda w: partial(RNG.categorical, w), peers, lambda: NUMPY.random((rows, n)), **limits)


SPEED = [
    distinct("100 of 1e9", 10**9, 100, gate=(1.05, 1.05)),
    distinct("1e4 of 1e9", 10**9, 10**4, target=(3, 3), gate=(2.6, 2.6)),
    distinct("1e6 of 1e9", 10**9, 10**6, target=(3, 4), gate=(3, 2.9)),
    Case("choice, 100 of 1e3", 100, *both(lambda rng, _: rng.choice(1000, 100)), gate=(1.2, 1.2)),
    permutation("permutation of 100", 100, gate=(1.4, 1.4)),
    permutation("permutation of 1e5", 10**5, target=(1.6, 2), gate=(3, 3)),
    permutation("permutation of 1e7", 10**7, target=(2.5, 4), gate=(2.7, 4.5)),
    alias("alias, 1e6 draws of 1e6", 10**6, partial(probabilities, 10**6), target=(6, 10), gate=(10, 17)),
    weighted_distinct("weighted, 1e4 of 1e6", 10**6, 10**4, probabilities, target=(4, 7), gate=(9, 15)),
    weighted_distinct("weighted, 1e4 of 1e6, Zipf", 10**6, 10**4, zipf, target=(4, 7), gate=(9, 15)),
    categorical("categorical, 1e5 rows of 50", 10**5, 50, target=(6, 10), gate=(11, 20)),
    negatives("negatives, 1024 rows x 1", 1024, 1, gate=(3, 3)),
    negatives("negatives, 1e6 rows x 1", 10**6, 1, target=(2, 3.5), gate=(4.3, 6)),
    negatives("negatives, 1e5 rows x 10", 10**5, 10, target=(2, 3.5), gate=(4, 5.5)),
    negatives("negatives by weight, 1e5 rows x 5", 10**5, 5, True, target=(2, 3.5), gate=(6.5, 12)),
    neighbors("neighbours, 1024 rows x 15", 1024, 15, gate=(2.6, 2.6)),
    neighbors("neighbours, 4000 rows x 15", 4000, 15, target=(2, 3.5), gate=(2.9, 4.2)),
    neighbors("neighbours, 1e5 rows x 15", 10**5, 15, target=(2, 3.5), gate=(3.3, 5.7)),
    neighbors("neighbours by weight, 2e4 rows x 15", 20_000, 15, True, target=(2, 3.5), gate=(4.4, 7.5)),
]


def footprint(name, call, reference, unit, gate, data=lambda: None):
    return Footprint(name, lambda made: partial(call, made), reference, unit, gate, data)


def prepared_negatives():
    interactions, batch = batches(10**5)
    return fr.NegativeSampler(interactions), batch()


def random_pairs():
    return NUMPY.integers(10**5, size=(2, 10**6))


MEMORY = [
    footprint("1e4 of 1e18", lambda _: fr.sample_unique(10**18, 10**4), 8 * 10**4, "output", 4.5),
    footprint("4e6 of 1e18", lambda _: fr.sample_unique(10**18, 4 * 10**6), 32 * 10**6, "output", 2.8),
    footprint(
        "1 of 1e18, 1e6 excluded",
        lambda excluded: fr.sample_unique(10**18, 1, exclude=excluded),
        8 * 10**6,
        "exclusions",
        2.4,
        partial(NUMPY.integers, 10**18, size=10**6),
    ),
    footprint(
        "weighted, 1e4 of 4e6",
        lambda p: fr.sample_unique(len(p), 10**4, weights=p),
        8 * 10**4,
        "output",
        6,
        partial(zipf, 4 * 10**6),
    ),
    footprint("permutation of 4e6", lambda _: RNG.permutation(4 * 10**6), 32 * 10**6, "output", 0.3),
    footprint("shuffle, 1e4 rows of 3 kB", RNG.shuffle, 3072 * 10**4, "input", 0.05, partial(np.ones, (10**4, 384))),
    footprint("negatives, 1e5 x 10", lambda d: d[0].sample(d[1], 10), 8 * 10**6, "output", 0.1, prepared_negatives),
    footprint(
        "neighbours, 1e5 x 15",
        lambda data: fr.sample_neighbors(data[0], data[1](), 15),
        16 * 15 * 10**5,
        "output",
        0.15,
        partial(batches, 10**5),
    ),
    footprint(
        "building negatives, 1e6 pairs",
        lambda pairs: fr.NegativeSampler.from_pairs(*pairs, shape=(10**5, 10**5)),
        16 * 10**6,
        "input",
        2.3,
        random_pairs,
    ),
]


def sweep(size):
    rows, other_graph = max(size // 10, 1), (30_000, 200_000, 1.5)

    def generator_case(name, call, data=lambda: None):
        return Case(f"{name}, {size}", size, *both(call), data)

    def numbers(*shape, dtype=np.float32):
        return lambda: np.arange(np.prod(shape), dtype=dtype).reshape(shape)

    def candidates(p):
        return partial(fr.CandidateSampler(len(p), weights=p).sample, np.arange(min(size, 512)), size, rng=RNG)

    def uniform_by_numpy(ids):
        drawn = NUMPY.choice(50 * size, size, replace=False)
        return np.concatenate([ids, drawn[~np.isin(drawn, ids)]])[:size], np.full(size, 0.02, np.float32)

    def by_gumbel(logits):
        return (logits - np.log(NUMPY.standard_exponential(logits.shape, np.float32) + 1e-30)).argmax(axis=1)

    short = max(size // 10, 2)
    return [
        distinct(f"distinct, sparse, {size}", 2**50, size),
        distinct(f"distinct, a fifth, {size}", 5 * size, size),
        distinct(f"distinct, most, {size}", size + size // 4, size),
        permutation(f"permutation, {size}", size),
        alias(f"alias, Zipf, {size}", size, partial(zipf, 30_000, 1.2)),
        weighted_distinct(f"weighted distinct, Zipf, {size}", size, short, partial(zipf, power=0.8)),
        categorical(f"categorical, rows of 10, {size}", rows, 10),
        negatives(f"negatives, {size}", max(size // 4, 1), 4, graph=other_graph),
        negatives(f"negatives by weight, {size}", max(size // 4, 1), 4, True, other_graph),
        neighbors(f"neighbours, {size}", rows, 10, graph=other_graph),
        neighbors(f"neighbours by weight, {size}", max(size // 100, 1), 10, True, other_graph),
        generator_case("choice from an array", lambda rng, x: rng.choice(x, size), numbers(size)),
        generator_case("choice with p", lambda rng, p: rng.choice(size, size, p=p), partial(zipf, size)),
        generator_case("choice of one with p", lambda rng, p: rng.choice(size, p=p), partial(zipf, size)),
        generator_case("choice without replacement", lambda rng, _: rng.choice(30 * size, size, replace=False)),
        generator_case("shuffle", lambda rng, x: rng.shuffle(x), numbers(size)),
        generator_case("shuffle, strided", lambda rng, x: rng.shuffle(x[:, 0]), numbers(size, 2)),
        generator_case("shuffle, rows of 10", lambda rng, x: rng.shuffle(x), numbers(rows, 10)),
        generator_case("shuffle, a list", lambda rng, x: rng.shuffle(x), lambda: list(range(size))),
        generator_case("permutation, rows of 10", lambda rng, x: rng.permutation(x), numbers(rows, 10)),
        generator_case("permuted, rows of 10", lambda rng, x: rng.permuted(x, axis=1), numbers(rows, 10)),
        generator_case("permuted, 10 columns", lambda rng, x: rng.permuted(x, axis=0), numbers(rows, 10)),
        Case(
            f"categorical, logits, {size}",
            size,
            lambda logits: partial(RNG.categorical, logits=logits),
            {"NumPy gumbel": lambda logits: partial(by_gumbel, logits)},
            lambda: NUMPY.standard_normal((max(size // 200, 1), min(size, 200)), np.float32),
        ),
        Case(
            f"uniform_sampling, {size}",
            size,
            lambda ids: partial(fr.uniform_sampling, ids, size, 50 * size, rng=RNG),
            {"NumPy": lambda ids: partial(uniform_by_numpy, ids)},
            lambda: NUMPY.choice(50 * size, short, replace=False),
        ),
        Case(
            f"candidates, {size}",
            size,
            candidates,
            {"NumPy": lambda p: partial(NUMPY.choice, len(p), size, replace=False, p=p)},
            partial(zipf, max(2 * size, 50_000), 0.6),
        ),
    ]
