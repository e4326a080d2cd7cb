"""Vocabularies, membership and groups. Each peer gets the data in its own holder, made beforehand."""

import functools
import importlib
import itertools

import numpy as np

import fastrand as fr
from benchmarks.cases import Case, Footprint, swept
from fastrand._warmup.keys import EXAMPLES

N, CHUNK, BATCH, KNOWN = 10**7, 10**6, 4096, 400_000
ODD = np.uint64(0x9E3779B97F4A7C15)
library = importlib.import_module


def hashed(ranks):
    return (ranks.astype(np.uint64) * ODD).view(np.int64)


def power_law(exponent, items, n, seed=0):
    """Ranks from 1 to `items`, by inverting the continuous law."""
    top = items ** (1 - exponent)
    return ((1 + np.random.default_rng(seed).random(n) * (top - 1)) ** (1 / (1 - exponent))).astype(np.int64)


@functools.cache
def zipf_ids():
    """About 1.5 million distinct."""
    return hashed(power_law(1.05, 10**7, N))


@functools.cache
def pairs():
    rng = np.random.default_rng(1)
    activity = rng.lognormal(size=500_000)
    users = rng.permutation(np.arange(activity.size).repeat(rng.multinomial(N, activity / activity.sum())))
    return {"user": users, "item": rng.permutation(200_000)[power_law(0.9, 200_000, N, 2)]}


def in_hex(ids):
    pa = library("pyarrow")
    text, edges = ids.tobytes().hex().encode(), np.arange(ids.size + 1, dtype=np.int32) * 16
    return pa.StringArray.from_buffers(ids.size, pa.py_buffer(edges), pa.py_buffer(text))


def duckdb(query, **tables):
    """On DuckDB's own copy of the tables, with as many threads as we may use."""
    connection = library("duckdb").connect(config={"threads": fr.get_num_threads()})
    for name, columns in tables.items():
        connection.from_arrow(library("pyarrow").table(columns)).create(name)
    return lambda: connection.sql(query).to_arrow_table()


def in_chunks(size):
    def prepare(x):
        chunks = [x[start : start + size] for start in range(0, len(x), size)]

        def run():
            v = fr.Vocabulary()
            for chunk in chunks:
                v.update(chunk)
            return v

        return run

    return prepare


COUNTERS = {
    "polars": lambda x: library("polars").Series("x", x).value_counts,
    "DuckDB": lambda x: duckdb("select x, count(*) from t group by x", t={"x": x}),
    "Arrow": lambda x: library("pyarrow").array(x).value_counts,
    "pandas": lambda x: functools.partial(library("pandas").Series(x).value_counts, sort=False),
}


def batches(hold):
    """Known keys, and batches of which 15% are unknown. No batch is met again while it is still in cache."""
    rng = np.random.default_rng(3)
    ranks = np.where(rng.random((200, BATCH)) < 0.15, KNOWN, 0) + rng.integers(KNOWN, size=(200, BATCH))
    return hold(hashed(np.arange(KNOWN))), [hold(hashed(batch)) for batch in ranks]


def encoder(build, hold=lambda batch: batch):
    def prepare(data):
        encode, asked = build(data[0]), itertools.cycle([hold(batch) for batch in data[1]])
        return lambda: encode(next(asked))

    return prepare


def pandas_index(x):
    return library("pandas").Index(x if isinstance(x, np.ndarray) else np.asarray(x), dtype=np.asarray(x[:1]).dtype)


def encoding(name, hold, target, gate, ours=lambda batch: batch):
    peers = {"pandas": encoder(lambda known: pandas_index(known).get_indexer, pandas_index)}
    ours = encoder(lambda known: fr.Vocabulary(known).encode, ours)
    return Case(f"Vocabulary.encode, 4,096 {name}", BATCH, ours, peers, lambda: batches(hold), (target, target), gate)


def members():
    return hashed(np.random.default_rng(4).integers(2 * KNOWN, size=2 * 10**6)), hashed(np.arange(KNOWN))


def polars_isin(data):
    x, tests = map(library("polars").Series, data)
    return functools.partial(x.is_in, tests.implode())


def arrow_isin(data):
    return functools.partial(library("pyarrow.compute").is_in, *map(library("pyarrow").array, data))


MEMBERSHIP = {
    "polars": polars_isin,
    "Arrow": arrow_isin,
    "pandas": lambda data: functools.partial(library("pandas").Series(data[0]).isin, data[1]),
}


def scipy_groups(users):
    ones, rows, sparse = np.ones(users.size, np.int8), np.arange(users.size), library("scipy.sparse")
    return sparse.coo_array((ones, (users, rows))).tocsr


def polars_sample(keys, share):
    pl = library("polars")
    frame = pl.DataFrame({"key": keys}).with_row_index()
    return lambda: frame.filter(pl.int_range(pl.len()).shuffle().over("key") < share(pl))


def polars_fraction(keys):
    pl = library("polars")
    frame = pl.DataFrame({"key": keys}).with_row_index()
    return lambda: frame.group_by("key").agg(pl.col("index").sample(fraction=0.2))


def with_rows(keys):
    return {"key": keys, "number": np.arange(keys.size)}


def call(function, *arguments, **options):
    return lambda x: functools.partial(function, x, *arguments, **options)


FIVE_EACH = "select unnest(arg_min(number, random(), 5)) from t group by key"
SPEED = [
    Case(
        "Vocabulary, Zipf ids in 10 chunks",
        N,
        in_chunks(CHUNK),
        COUNTERS,
        zipf_ids,
        (2.5, 4),
        (2.6, 1.9),
        headline=True,
    ),
    Case(
        "Vocabulary, Zipf strings in 10 chunks",
        N,
        in_chunks(CHUNK),
        {name: COUNTERS[name] for name in ("polars", "DuckDB", "Arrow")},
        lambda: in_hex(zipf_ids()),
        (2, 3.5),
        (2, 1.8),
    ),
    Case(
        "Vocabulary, 1,000 updates",
        N,
        in_chunks(N // 1000),
        {"one update": in_chunks(N)},
        zipf_ids,
        (0.5, 0.5),
        (0.5, 0.5),
    ),
    encoding("ids", lambda ids: ids, 3, (2.1, 2.1)),
    encoding("strings in Arrow", in_hex, 5, (8, 8)),
    Case(
        "isin, 2e6 in 4e5",
        2 * 10**6,
        lambda data: functools.partial(fr.isin, *data),
        MEMBERSHIP,
        members,
        (3, 5),
        (1.8, 2.5),
    ),
    Case(
        "distinct pairs, as two columns",
        N,
        call(fr.unique, axis=0),
        {
            "DuckDB": lambda table: duckdb("select distinct * from t", t=table),
            "polars": lambda table: library("polars").DataFrame(table).unique,
        },
        pairs,
        (5, 8),
        (6, 6.5),
        headline=True,
    ),
    Case(
        "group_indices, 5e5 users",
        N,
        call(fr.group_indices),
        {"SciPy": scipy_groups},
        lambda: pairs()["user"],
        (1.3, 2.2),
        (1.15, 1.7),
    ),
    Case(
        "sample_groups, 5 rows a user",
        N,
        call(fr.sample_groups, 5),
        {
            "DuckDB": lambda keys: duckdb(FIVE_EACH, t=with_rows(keys)),
            "polars": lambda keys: polars_sample(keys, lambda _: 5),
        },
        lambda: pairs()["user"],
        (6, 10),
        (11, 7),
    ),
    Case(
        "sample_groups, 20% of 10 classes",
        N,
        call(fr.sample_groups, fraction=0.2),
        {"polars": polars_fraction},
        lambda: np.random.default_rng(5).integers(10, size=N),
        (3, 5),
        (1.8, 3),
    ),
]

MEMORY = [
    Footprint("Vocabulary, Zipf ids in 10 chunks", in_chunks(CHUNK), 8 * N, "input", 1, zipf_ids),
    Footprint("group_indices, 5e5 users", call(fr.group_indices), 8 * N, "input", 1, lambda: pairs()["user"]),
    Footprint("sample_groups, 5 rows a user", call(fr.sample_groups, 5), 8 * N, "input", 2, lambda: pairs()["user"]),
]


def pandas_codes(data):
    pd, known, asked = library("pandas"), *map(np.asarray, data)
    return lambda: pd.Series(known).value_counts(sort=False).index.get_indexer(asked)


def numpy_groups(data):
    return lambda: (np.unique(data[0], return_counts=True), data[0].argsort(kind="stable"))


def sweep(size):
    grouped = {"polars": lambda data: polars_sample(data[0], lambda _: 3)}
    peers = {
        "Vocabulary of ids": {"pandas": pandas_codes},
        "isin": MEMBERSHIP | {"NumPy": lambda data: functools.partial(np.isin, *data)},
        "group_indices": {"NumPy": numpy_groups},
        "sample_groups, k": grouped,
    }
    return swept(EXAMPLES, peers | ({"Vocabulary of strings": {"pandas": pandas_codes}} if size < N else {}), size)
