"""Sampling: distinct and weighted draws, negatives, neighbours and shuffles."""

import functools
import importlib.util
import itertools
import runpy
from functools import partial
from pathlib import Path

import numba
import numpy as np
from scipy import sparse
from scipy.stats.sampling import DiscreteAliasUrn

import fastrand as fr
from benchmarks.cases import Case, Footprint, swept
from fastrand._warmup.sampling import EXAMPLES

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

    def lenskit(data):
        import pandas as pd
        from lenskit.data import DatasetBuilder

        pairs, builder = data[0].tocoo(), DatasetBuilder()
        for entity, size in zip(("user", "item"), pairs.shape, strict=True):
            builder.add_entities(entity, np.arange(size))
        frame = pd.DataFrame({"user_id": pairs.row, "item_id": pairs.col})
        builder.add_interactions("rating", frame, entities=["user", "item"], allow_repeats=False, default=True)
        sample = partial(builder.build().interactions().matrix().sample_negatives, n=k, rng=NUMPY)
        return lambda: sample(data[1](), weighting="popular" if weighted else "uniform")

    return Case(
        name, count * k, ours, {"Numba loop": plain, "LensKit": lenskit}, partial(batches, count, *graph), **limits
    )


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


@numba.njit
def plain_replay(tree, uniforms, priorities):
    n, nodes = len(tree) // 2, np.ones(len(uniforms), np.int64)
    for i, uniform in enumerate(uniforms):
        target, node = uniform * tree[1], 1
        while node < n:
            node *= 2
            if target >= tree[node]:
                target, node = target - tree[node], node + 1
        nodes[i] = node
    for i, node in enumerate(nodes):
        tree[node] = priorities[i]
        while node > 1:
            node //= 2
            tree[node] = tree[2 * node] + tree[2 * node + 1]
    return nodes - n


def replay_by_loop(weights, priorities):
    tree = np.append(np.zeros(len(weights)), weights)
    for node in range(len(weights) - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    return lambda: plain_replay(tree, NUMPY.random(len(priorities)), priorities)


def replay(name, n, count, **limits):
    priorities = NUMPY.random(count)

    def ours(weights):
        tree = fr.SumTree(weights)
        return lambda: tree.update(tree.sample(count, rng=RNG), priorities)

    def tianshou(weights):
        if (package := importlib.util.find_spec("tianshou")) is None:
            raise ImportError("tianshou")
        # This one file needs none of the package's many dependencies.
        tree = runpy.run_path(str(Path(package.origin).parent / "data/utils/segtree.py"), run_name=__name__)[
            "SegmentTree"
        ](n)
        tree[np.arange(n)] = weights
        return lambda: tree.__setitem__(tree.get_prefix_sum_idx(NUMPY.random(count) * tree.reduce()), priorities)

    peers = {"Numba loop": lambda weights: replay_by_loop(weights, priorities), "tianshou": tianshou}
    return Case(name, count, ours, peers, partial(NUMPY.random, n), **limits)


def share(name, count, **limits):
    ours = lambda _: partial(fr.Permutation(10**9, rng=0).__getitem__, slice(5 * count, 6 * count))  # noqa: E731
    return Case(name, count, ours, {"NumPy, whole": lambda _: partial(NUMPY.permutation, count)}, **limits)


SPEED = [
    distinct("100 of 1e9", 10**9, 100, gate=(1.05, 1.05)),
    distinct("1e4 of 1e9", 10**9, 10**4, target=(3, 3), gate=(2.6, 2.6)),
    distinct("1e6 of 1e9", 10**9, 10**6, target=(3, 4), gate=(3, 2.9)),
    Case("choice, 100 of 1e3", 100, *both(lambda rng, _: rng.choice(1000, 100)), gate=(1.2, 1.2)),
    permutation("permutation of 100", 100, gate=(1.4, 1.4)),
    permutation("permutation of 1e5", 10**5, target=(1.6, 2), gate=(3, 3)),
    permutation("permutation of 1e7", 10**7, target=(2.5, 4), gate=(2.7, 4.5)),
    share("1e6 of Permutation(1e9)", 10**6, target=(8, 14), gate=(6, 11)),
    share("1e7 of Permutation(1e9)", 10**7, headline=True, target=(8, 14), gate=(8, 14)),
    replay("SumTree of 2^20, draw and update 256", 2**20, 256, target=(4, 4), gate=(3.6, 3.6)),
    alias("alias, 1e6 draws of 1e6", 10**6, partial(probabilities, 10**6), target=(6, 10), gate=(10, 17)),
    weighted_distinct("weighted, 1e4 of 1e6", 10**6, 10**4, probabilities, target=(4, 7), gate=(9, 15)),
    weighted_distinct("weighted, 1e4 of 1e6, Zipf", 10**6, 10**4, zipf, target=(4, 7), gate=(9, 15)),
    categorical("categorical, 1e5 rows of 50", 10**5, 50, target=(6, 10), gate=(11, 20)),
    negatives("negatives, 1024 rows x 1", 1024, 1, gate=(3, 3)),
    negatives("negatives, 1e6 rows x 1", 10**6, 1, target=(2, 3.5), gate=(4.3, 6)),
    negatives("negatives, 1e5 rows x 10", 10**5, 10, headline=True, target=(4, 7), gate=(4, 5.5)),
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
    footprint("4e6 of Permutation(1e18)", lambda _: fr.Permutation(10**18)[: 4 * 10**6], 32 * 10**6, "output", 0.01),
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


def by_gumbel(logits):
    return (logits - np.log(NUMPY.standard_exponential(logits.shape, np.float32) + 1e-30)).argmax(axis=1)


def uniform_by_numpy(ids, k):
    drawn = NUMPY.choice(50 * k, k, replace=False)
    return np.concatenate([ids, drawn[~np.isin(drawn, ids)]])[:k], np.full(k, 0.02, np.float32)


def sweep_peers(size):
    """For each row, each peer's function from the row's arguments, less our generator, to the call to time."""

    def successive(p, k):
        return partial(NUMPY.choice, len(p), k, replace=False, p=p)

    def without_replacement(fits_randompack):
        peers = {"NumPy": lambda n, k: partial(NUMPY.choice, n, k, replace=False)}
        return peers | ({"randompack": partial(randompack, "sample")} if size > 100 and fits_randompack else {})

    calls = {example.name: example.call for example in EXAMPLES}
    as_numpy = {
        name: {"NumPy": partial(partial, call, NUMPY)}
        for name, call in calls.items()
        if name.startswith(("choice", "permut", "shuffle")) and not name.endswith(("64", "16", "8", "257 float32"))
    }
    if size > 100:
        as_numpy["permutation"] |= {"randompack": partial(randompack, "perm"), "MKL": mkl_permutation}
    return as_numpy | {
        "distinct, sparse": without_replacement(False),
        "distinct, a fifth": without_replacement(True),
        "distinct, most": without_replacement(True),
        "uniform_sampling": {"NumPy": partial(partial, uniform_by_numpy)},
        "alias, Zipf": {
            "SciPy urn": lambda _, count, p: partial(DiscreteAliasUrn(p, random_state=NUMPY).rvs, count),
            "NumPy": lambda _, count, p: partial(NUMPY.choice, len(p), count, p=p),
        },
        "weighted distinct, Zipf": {"NumPy": successive, "torch": partial(torch_call, "multinomial")},
        "candidates": {"NumPy": lambda _, positives, k, p: successive(p, k)},
        "categorical, rows of 10": {
            "NumPy cumsum": partial(partial, by_cumsum),
            "torch": lambda weights: torch_call("multinomial", weights, 1),
        },
        "categorical, logits, float32": {"NumPy gumbel": partial(partial, by_gumbel)},
        "sum tree": {"Numba loop": lambda tree, priorities: replay_by_loop(tree.weights, priorities)},
        "a share of a Permutation": {"NumPy, whole": lambda _, count: partial(NUMPY.permutation, count)},
    }


def sweep(size):
    def prepare(peer, arguments):
        return peer(*arguments[1:])

    peers = {
        row: {name: partial(prepare, peer) for name, peer in each.items()} for row, each in sweep_peers(size).items()
    }
    other = 30_000, 200_000, 1.5
    # These take other rows at each call, which a row of the table cannot.
    return [
        *swept(EXAMPLES, peers, size),
        negatives(f"negatives x {size:,}", max(size // 4, 1), 4, False, other),
        negatives(f"negatives by weight x {size:,}", max(size // 4, 1), 4, True, other),
        neighbors(f"neighbours x {size:,}", max(size // 10, 1), 10, False, other),
        neighbors(f"neighbours by weight x {size:,}", max(size // 100, 1), 10, True, other),
    ]
