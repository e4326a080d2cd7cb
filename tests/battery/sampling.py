import numpy as np

import fastrand as fr

LONG = 600_001  # Past the lengths at which samples and shuffles go through buckets.


def distinct(weights):
    for n, k, size in [(10, 4, 3000), (10**6, 30, 500), (10**6, 700, 20), (2**60, 700, 9), (9000, 5000, 3)]:
        yield f"{k} of {n}", fr.sample_unique(n, k, size=size, rng=1)
    for n in (LONG, 5 * LONG, 2**60):
        yield f"long, of {n}", fr.sample_unique(n, LONG, size=1, rng=2)
    yield "excluded", fr.sample_unique(10**5, 3000, exclude=np.arange(4000) ** 2 // 200, dtype=np.int32, rng=3)
    yield "uniform_sampling", fr.uniform_sampling([5, 1], 50, 60, rng=4).samples
    for n, k, size in [(50, 20, 300), (5000, 10, 300), (50_000, 900, 2), (50_000, 40_000, 1)]:
        yield f"{k} of {n} weights", fr.sample_unique(n, k, size=size, weights=weights[:n], rng=5)


def weighted(weights):
    rng = fr.default_rng(6)
    yield "alias", fr.AliasTable(weights).sample(20_001, rng=rng)
    for size in (None, (3, 1000)):
        yield f"categorical {size}", rng.categorical(weights.reshape(1000, 50), size)
        yield f"logits {size}", rng.categorical(logits=weights.reshape(1000, 50).astype(np.float32), size=size)
    yield "many from logits", rng.categorical(logits=weights[:99].astype(np.float32), size=5000)
    yield "choice", rng.choice(4, 100, p=[0.5, 0.25, 0, 0.25])
    for name, given in [("uniform", None), ("weighted", weights)]:
        for replace in (False, True):
            result = fr.CandidateSampler(len(weights), weights=given).sample([0, 7], 5000, replace=replace, rng=rng)
            yield f"candidates {name} {replace}", np.concatenate(result)


def sparse_rows(weights):
    rng = np.random.default_rng(7)
    degrees = np.append(rng.integers(80, size=300), [0, 2500, 2999, 3000])
    indptr, indices = np.append(0, degrees.cumsum()), np.concatenate([rng.permutation(3000)[:d] for d in degrees])
    rows = rng.integers(len(degrees), size=1500)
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
    for n in (10, 5000, LONG):
        line = np.arange(n)
        rng.shuffle(line)
        yield f"shuffle {n}", line
        yield f"permutation {n}", rng.permutation(n)
    for shape in [(900, 7), (50, 300), (20_000, 2), (9, 5000)]:
        table = np.arange(shape[0] * shape[1]).reshape(shape)
        yield f"permuted {shape}", rng.permuted(table, axis=1)
        rng.shuffle(table)
        yield f"shuffle {shape}", table
    yield "choice from an array", rng.choice(np.arange(5000), 20_000)


def results():
    uniform = np.random.default_rng(0).random(50_000)
    square = uniform * uniform  # Products round alike on every CPU; NumPy's power does not.
    weights = np.where(uniform < 0.1, 0, square * square * square)
    yield from distinct(weights)
    yield from weighted(weights)
    yield from sparse_rows(weights)
    yield from reordered()
