"""Unique values. Every peer is asked for the same parts that we are."""

import functools
import importlib

import numpy as np

import fastrand as fr
from benchmarks.cases import Case, Footprint, swept
from benchmarks.cases.keys import COUNTERS, call, duckdb
from fastrand._warmup.unique import EXAMPLES, NUMBERS, OTHERS

N = 10**7


@functools.lru_cache(4)
def ids(distinct, n=N, seed=0):
    """Ids spread over all 64 bits, which leaves no narrow range to count directly."""
    rng = np.random.default_rng(seed)
    return rng.integers(-(2**63), 2**63, distinct)[rng.integers(distinct, size=n)]


@functools.cache
def clicks(exponent=1.3, n=N):
    return np.random.default_rng(0).zipf(exponent, n)


steeper = functools.partial(clicks, 1.2, 7 * 10**6)


def words(distinct, n, seed=0):
    rng = np.random.default_rng(seed)
    letters = rng.integers(ord("a"), ord("z") + 1, (distinct, 12), np.uint32)
    letters[np.arange(12) >= rng.integers(4, 13, (distinct, 1))] = 0
    return letters.view("U12")[rng.integers(distinct, size=n), 0]


def triples(side, n, scale):
    return np.random.default_rng(0).integers(side, size=(n, 3)) * scale


def pandas_codes(x):
    pd = importlib.import_module("pandas")
    column = pd.Series(x) if x.dtype.kind == "U" else x

    def run():
        codes, values = pd.factorize(column)
        return values, codes, np.bincount(codes)

    return run


def arrow_codes(x):
    column = importlib.import_module("pyarrow").array(x.tolist() if x.dtype.kind == "U" else x)

    def run():
        encoded = column.dictionary_encode()
        return encoded.dictionary, encoded.indices, np.bincount(encoded.indices.to_numpy())

    return run


def torch_codes(x):
    torch = importlib.import_module("torch")
    return functools.partial(torch.unique, torch.from_numpy(x), sorted=False, return_inverse=True, return_counts=True)


def polars_counts(x):
    column = importlib.import_module("polars").Series("x", x)
    return lambda: column.value_counts().sort("x")


numpy_codes = call(np.unique, return_inverse=True, return_counts=True)
with_counts = call(fr.unique_with_counts)
sorted_counts = call(fr.unique, return_counts=True)
HASHERS = {"pandas": pandas_codes, "Arrow": arrow_codes}
SORTERS = {"NumPy": call(np.unique, return_counts=True), "polars": polars_counts}


def against_numpy(name, n, data, target=(1, 1), gate=(0, 0), **options):
    return Case(name, n, call(fr.unique, **options), {"NumPy": call(np.unique, **options)}, data, target, gate)


def counted(name, distinct, gate, peers=HASHERS):
    data = functools.partial(ids, distinct)
    return Case(f"unique_with_counts, {name}", N, with_counts, peers, data, (2.5, 4), gate)


def sorted_counted(name, distinct, gate):
    peers = SORTERS if distinct < N else {"NumPy": SORTERS["NumPy"]}  # polars then takes seconds.
    return Case(f"sorted unique with counts, {name}", N, sorted_counts, peers, lambda: ids(distinct), (1, 2), gate)


def like_random_keys(name, data, gate):
    """Against ourselves, on random keys that are all distinct."""
    peers = {"random keys": lambda x: with_counts(np.random.default_rng(0).integers(2**63, size=x.size))}
    return Case(f"unique_with_counts, {name}", 10**6, with_counts, peers, data, (0.8, 0.8), gate)


def shuffled_steps():
    """In order, they would be grouped by their runs and never meet the hash."""
    return np.random.default_rng(0).permutation(10**6)


def changing(few_first):
    halves = [ids(10, 500_000), np.random.default_rng(1).integers(2**63, size=500_000)]
    return np.concatenate(halves if few_first else halves[::-1])


def strings(name, n, distinct, gate, ours=with_counts):
    return Case(f"unique strings, {name}", n, ours, HASHERS, lambda: words(distinct, n), (1.5, 2.5), gate)


def polars_rows(x):
    frame = importlib.import_module("polars").DataFrame(x, orient="row")
    return lambda: frame.group_by(frame.columns).len().sort(frame.columns)


ROW_COUNTERS = {
    "polars": polars_rows,
    "DuckDB": lambda x: duckdb(
        "select a, b, c, count(*) from t group by all order by all", t=dict(zip("abc", x.T, strict=True))
    ),
}


def held(name, hold, theirs, gate):
    """Against the holder's own count of its values."""

    def data():
        return hold(
            importlib.import_module("pyarrow").array(words(10**5, 10**5).tolist()).take(ids(10**5)[: N // 4] % 10**5)
        )

    ours = call(fr.unique, return_counts=True, sorted=False)
    return Case(f"unique with counts, {name}", N // 4, ours, {"its own": theirs}, data, (1.2, 2), gate)


def in_polars(strings):
    return importlib.import_module("polars").Series(strings)


def zoned(_):
    return importlib.import_module("pandas").Series(ids(10**5)[: N // 4].view("M8[ns]")).dt.tz_localize("UTC")


def its_own(x):
    return x.value_counts


def pandas_own(x):
    return functools.partial(x.value_counts, sort=False)


def rows(name, side, gate, scale=1):
    data = functools.partial(triples, side, 10**6, scale)
    ours = call(fr.unique, axis=0, return_counts=True)
    return Case(f"unique rows, {name}", 10**6, ours, ROW_COUNTERS, data, (2.5, 4), gate)


def on_dask(name, n, distinct, parts, gate, **options):
    """Both sides compute the same `parts`, on as many of Dask's threads as we may use."""

    def contender(build):
        def prepare(x):
            dask = importlib.import_module("dask")
            lazy = importlib.import_module("dask.array").from_array(x, chunks=n // 8)
            return lambda: dask.compute(build(lazy), num_workers=fr.get_num_threads())

        return prepare

    ours = contender(lambda x: importlib.import_module("fastrand.dask").unique_with_counts(x)[parts])
    theirs = contender(lambda x: importlib.import_module("dask.array").unique(x, **options))
    return Case(f"Dask unique, {name}", n, ours, {"Dask": theirs}, lambda: ids(distinct, n), (3, 3), gate)


def in_arrow(x):
    return with_counts(importlib.import_module("pyarrow").array(x.tolist()))


SPEED = [
    counted("1e3 distinct", 10**3, (2.4, 3)),
    counted("1e5 distinct", 10**5, (2.3, 3.1)),
    counted("mostly distinct", 3 * N, (3, 4.8), {"torch": torch_codes, "NumPy": numpy_codes}),
    sorted_counted("1e3 distinct", 10**3, (2.6, 5)),
    sorted_counted("1e5 distinct", 10**5, (2.6, 3.9)),
    sorted_counted("mostly distinct", 3 * N, (1, 1.6)),
    Case("unique_with_counts, Zipf", N, with_counts, HASHERS, clicks, (2.5, 4), (1.35, 2.2)),
    Case("unique_with_counts, Zipf 1.2", 7 * 10**6, with_counts, HASHERS, steeper, (3, 5), (1.9, 3), headline=True),
    Case(
        "counts alone, first-seen, Zipf 1.2",
        7 * 10**6,
        call(fr.unique, return_counts=True, sorted=False),
        {"NumPy": SORTERS["NumPy"], "polars": COUNTERS["polars"], "DuckDB": COUNTERS["DuckDB"]},
        steeper,
        (1.5, 2.7),
        (1.3, 1.5),
    ),
    Case("sorted unique with counts, Zipf", N, sorted_counts, SORTERS, clicks, (1, 2), (1.5, 2.1)),
    against_numpy(
        "sorted unique with inverse, mostly distinct",
        N // 4,
        lambda: ids(N, N // 4),
        (1, 2),
        (2.3, 3),
        return_inverse=True,
    ),
    strings("1e5 distinct", N // 4, 10**5, (1.35, 2)),
    strings("mostly distinct", 10**6, 3 * 10**6, (2.4, 3.8)),
    strings("an Arrow column, 1e5 distinct", N // 4, 10**5, (1.3, 1.7), in_arrow),
    held("polars strings", in_polars, its_own, (1.8, 2.4)),
    held("Arrow string views", lambda strings: strings.cast("string_view"), its_own, (1.2, 1.7)),
    held("an Arrow dictionary", lambda strings: strings.dictionary_encode(), its_own, (1.1, 0.9)),
    held("a Categorical", lambda strings: strings.dictionary_encode().to_pandas(), pandas_own, (0.7, 0.7)),
    held("times with a zone", zoned, pandas_own, (5, 6)),
    rows("3e4 distinct", 30, (2, 2)),
    rows("mostly distinct", 1000, (11, 11)),
    rows("floats, 3e4 distinct", 30, (1.4, 1.3), scale=0.1),
    rows("wide integers, mostly distinct", 1000, (6, 6), scale=10**15 + 1),
    like_random_keys("keys i << 32", lambda: shuffled_steps() << 32, (0.65, 0.65)),
    like_random_keys("multiples of 2^12", lambda: shuffled_steps() << 12, (0.65, 0.65)),
    like_random_keys("floats 1e9 + i", lambda: shuffled_steps() + 1e9, (0.65, 0.65)),
    like_random_keys("all NaN", lambda: np.full(10**6, np.nan), (0.65, 0.65)),
    like_random_keys("few keys, then all distinct", lambda: changing(True), (0.8, 0.8)),
    like_random_keys("all distinct, then few keys", lambda: changing(False), (0.8, 0.8)),
    on_dask("values alone, 1e5 distinct", N // 2, 10**5, slice(1), (4, 4)),
    on_dask("with counts, 100 distinct", N // 2, 100, slice(0, 3, 2), (12, 12), return_counts=True),
    on_dask(
        "with inverse and counts, 20 distinct", N // 2, 20, slice(3), (7, 7), return_inverse=True, return_counts=True
    ),
    Case(
        "unique_with_counts, 100 values",
        100,
        with_counts,
        {"NumPy": numpy_codes},
        lambda: ids(60, 100),
        gate=(1.7, 1.7),
    ),
    against_numpy("sorted unique, 100 values", 100, lambda: ids(60, 100), gate=(0.85, 0.85)),
]


def footprint(name, ours, data, gate, itemsize=8):
    return Footprint(name, ours, N * itemsize, "input", gate, data)


MEMORY = [
    footprint("unique_with_counts, 1e3 distinct", with_counts, lambda: ids(10**3), 0.1),
    footprint("unique_with_counts, 1e5 distinct", with_counts, lambda: ids(10**5), 1.5),
    footprint("unique_with_counts, mostly distinct", with_counts, lambda: ids(3 * N), 3),
    footprint("unique_with_counts, distinct int32", with_counts, lambda: ids(3 * N).astype(np.int32), 3, itemsize=4),
    footprint("sorted unique with counts, 1e3 distinct", sorted_counts, lambda: ids(10**3), 0.1),
    footprint("sorted unique with counts, mostly distinct", sorted_counts, lambda: ids(3 * N), 3),
    footprint("sorted unique with inverse, mostly distinct", call(fr.unique, return_inverse=True), lambda: ids(N), 3),
]


def sweep(size):
    def on_array(prepare):
        return lambda data: prepare(data[0])

    theirs = {
        "unique_with_counts": HASHERS | ({"NumPy": numpy_codes} if size < N else {}),
        "unique": {"NumPy": call(np.unique)},
        "unique with counts": {"NumPy": call(np.unique, return_counts=True)},
        "unique with inverse": {"NumPy": call(np.unique, return_inverse=True)},
    }
    peers = {f"{op}, {name}": each for name in NUMBERS for op, each in theirs.items()}
    if size < N:  # NumPy takes many seconds for more of these.
        peers |= {
            f"unique with counts, {name}": {"NumPy": call(np.unique, return_counts=True, axis=0)} for name in OTHERS
        }
    else:
        peers = {row: each for row, each in peers.items() if row.startswith(("unique_with", "unique with counts"))}
    return swept(EXAMPLES, {row: {peer: on_array(f) for peer, f in each.items()} for row, each in peers.items()}, size)
