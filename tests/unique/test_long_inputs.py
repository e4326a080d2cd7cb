"""Inputs long enough for the tables, the buckets and the parallel sort."""

import contextlib
import itertools
import threading

import numpy as np
import pandas as pd
import pytest

import fastrand as fr
from fastrand._core import launch
from fastrand._kernels.common import sort
from fastrand._kernels.unique import buckets, chunks, rows
from fastrand._unique import numbers, records
from tests.support.process import run_python
from tests.unique.oracles import EVERYTHING, assert_same, check_every_way, in_first_seen_order
from tests.unique.patterns import PATTERNS, drawn


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", PATTERNS)
def test_agrees_with_numpy(name, threads, use_threads, monkeypatch, rng):
    use_threads(threads)
    monkeypatch.setattr(sort, "MIN_PARALLEL", 100_000)
    x = PATTERNS[name](rng)
    check_every_way(x)
    if x.dtype.kind in "fM":
        check_every_way(x, equal_nan=False)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("name", ["few", "thousands", "half distinct", "zipf", "narrow range", "int32"])
def test_agrees_with_pandas(name, dtype, rng):
    x = PATTERNS[name](rng)
    codes, values = pd.factorize(x)
    assert_same(fr.unique_with_counts(x, dtype), (values, codes.astype(dtype), np.bincount(codes).astype(dtype)))


@pytest.mark.parametrize("n", [511, 512, 513, 2000, 2001, 12_000, 12_001, 65536, 65537, 131072, 131073])
@pytest.mark.parametrize("distinct", [50, 10**6])
def test_lengths_at_each_threshold(n, distinct, rng):
    check_every_way(drawn(rng, distinct, n))


@pytest.mark.parametrize("tables", [3, 8])
@pytest.mark.parametrize("name", ["few", "descending runs", "steep zipf", "a rare distinct tail", "narrow range"])
def test_many_tables_merge_in_order(name, tables, monkeypatch, rng):
    monkeypatch.setattr(chunks, "launch", type("Planner", (), {"threads_for": lambda _: tables}))
    monkeypatch.setattr(chunks, "STRETCH", 10_000)
    x = PATTERNS[name](rng)
    assert_same(fr.unique(x, sorted=False, **EVERYTHING), in_first_seen_order(x))


def test_the_paths_of_huge_inputs(monkeypatch, rng):
    monkeypatch.setattr(launch, "MAX_NANOSECONDS_PER_LAUNCH", 100_000)
    monkeypatch.setattr(sort, "MAX_PER_SORT", 20_000)
    monkeypatch.setattr(buckets, "MAX_NARROW", 0)
    monkeypatch.setattr(buckets, "STRETCH", 50_000)
    monkeypatch.setattr(chunks, "MAX_KEYS", 0)
    check_every_way(PATTERNS["float64"](rng))


@pytest.mark.parametrize("tables", [1, 3])
@pytest.mark.parametrize("capacity", [512, 3000])
@pytest.mark.parametrize(
    "name", ["zipf", "long-tailed floats", "a rare distinct head", "few then distinct", "narrow range with an outlier"]
)
def test_a_full_table_spills(name, capacity, tables, monkeypatch, rng):
    monkeypatch.setattr(numbers, "plan_for", lambda *_: chunks.Plan(tables, capacity, capacity, 0.01))
    monkeypatch.setattr(chunks, "STRETCH", 30_001)
    check_every_way(PATTERNS[name](rng))


@pytest.mark.parametrize("tables", [1, 3])
@pytest.mark.parametrize("name", ["thousands", "a rare distinct tail"])
def test_tables_grow_from_a_low_guess(name, tables, monkeypatch, rng):
    monkeypatch.setattr(numbers, "plan_for", lambda *_: chunks.Plan(tables, 10, 600, 0))
    monkeypatch.setattr(chunks, "MAX_KEYS", 10**7)
    monkeypatch.setattr(chunks, "HOT_KEYS", 10**6)
    check_every_way(PATTERNS[name](rng))


@pytest.mark.parametrize("n", [1000, 600_000])
def test_negative_float16_sort_as_numbers(n):
    x = np.repeat(np.float16([-1, -2]), [n - 5, 5])
    assert_same(fr.unique(x, return_counts=True), (np.float16([-2, -1]), [5, n - 5]))
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    np.testing.assert_array_equal(sort.sorted_copy(every), np.sort(every.astype(np.float32)))


def test_exit_while_a_daemon_thread_sorts():
    run_python(
        """
        import threading, time, numpy as np, fastrand as fr
        x = np.random.default_rng(0).random(2_000_000)
        fr.unique(x)
        def forever():
            while True:
                fr.unique(x)
        threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.1)
        """
    )


@pytest.mark.parametrize("name", ["few", "zipf", "half distinct", "narrow range", "float64", "ascending"])
def test_input_that_changes_meanwhile_gives_positions_in_range(name, rng):
    x, stop = PATTERNS[name](rng)[:300_000].copy(), threading.Event()
    versions = x.copy(), drawn(rng, 10**6, x.size).astype(x.dtype)

    def rewrite():
        for version in itertools.cycle(versions):
            x[:] = version
            if stop.is_set():
                return

    (writer := threading.Thread(target=rewrite)).start()
    try:
        for held, in_order in itertools.product((x, x.reshape(-1, 2)), (True, False)):
            with contextlib.suppress(RuntimeError):
                values, first, inverse, counts = fr.unique(held, axis=0, sorted=in_order, **EVERYTHING)
                assert 0 <= first.min() <= first.max() < counts.sum() == len(held)
                assert 0 <= inverse.min() <= inverse.max() < len(values)
        assert np.array_equal(np.sort(fr.group_indices(x).order), np.arange(x.size))
        assert fr.unique(x, return_counts=True).counts.sum() == x.size
    finally:
        stop.set()
        writer.join()


def test_an_overfull_bucket_is_partitioned_again(monkeypatch, rng):
    real, turns = buckets.Tables, []

    def too_small_at_first(rows, capacity, slots):
        turns.append(capacity)
        return real(rows, capacity if len(turns) > 1 else 10, slots)

    monkeypatch.setattr(buckets, "Tables", too_small_at_first)
    monkeypatch.setattr(numbers, "plan_for", lambda *_: None)
    x = PATTERNS["half distinct"](rng)
    assert_same(fr.unique(x, sorted=False, **EVERYTHING), in_first_seen_order(x))
    assert len(turns) == 2


@pytest.mark.parametrize("values", [3, 30])
def test_a_hash_collision_is_caught(values, monkeypatch, rng):
    x, seeds = rng.integers(values, size=(999, 2)) * 2**40, []

    def colliding_at_first(data, seed):
        seeds.append(seed)
        source = rows.row_source(data, seed)
        # Read as plain integers, the rows get keys that say nothing about them.
        return source if len(seeds) > 1 else source._replace(loader=records.number_source(x[0]).loader)

    monkeypatch.setattr(records, "row_source", colliding_at_first)
    assert_same(fr.unique(x, axis=0, **EVERYTHING), np.unique(x, axis=0, **EVERYTHING))
    assert len(set(seeds)) == 2


def test_long_rows_holding_nan(rng):
    x = rng.normal(size=(70_001, 2)).round(3)
    x[rng.random(x.shape) < 0.1] = np.nan
    filled = np.nan_to_num(x, nan=99)
    assert_same(fr.unique(x, axis=0, **EVERYTHING)[1:], np.unique(filled, axis=0, **EVERYTHING)[1:])
    assert len(fr.unique(x, axis=0, equal_nan=False)) == len(np.unique(x, axis=0))


def structured(rng, n):
    x = np.empty(n, np.dtype([("a", "i1"), ("b", "f8"), ("c", "U2"), ("d", "M8[D]")], align=True))
    x.view(np.uint8)[:] = rng.integers(256, size=x.nbytes)  # The padding must not count.
    x["a"], x["b"] = rng.integers(-3, 3, n), rng.normal(size=n).round(1)
    x["c"], x["d"] = rng.integers(30, size=n).astype("U2"), rng.integers(-4, 4, n)
    return x


RECORDS = {
    "few strings": lambda rng, n: drawn(rng, 200, n).astype("U"),
    "many strings": lambda rng, n: np.char.add("https://example.org/\N{SNOWMAN}/", drawn(rng, n, n).astype("U")),
    "bytes": lambda rng, n: rng.integers(0, 256, (n, 11), np.uint8).view("S11")[rng.integers(n, size=n), 0],
    "short bytes": lambda rng, n: rng.integers(999, size=n).astype("S3"),
    "complex": lambda rng, n: rng.normal(size=n).round(1) + 1j * rng.normal(size=n).round(2),
    "long double": lambda rng, n: rng.integers(-n, n, n) / np.longdouble(3),
    "objects": lambda rng, n: drawn(rng, 5_000, n).astype("U").astype(object),
    "structured": structured,
    "edges": lambda rng, n: rng.integers(300, size=(n, 2)),
    "signed rows": lambda rng, n: rng.integers(-128, 128, (n, 3), np.int8) >> np.int8([0, 5, 7]),
    "rows across zero": lambda rng, n: rng.integers(-9, 9, (n, 2)) * [2**50, 1],
    "rows across 2^63": lambda rng, n: rng.integers(2**63 - 9, 2**63 + 9, (n, 2), np.uint64),
    "wide integers": lambda rng, n: drawn(rng, 40, 3 * n).reshape(n, 3),
    "float rows": lambda rng, n: rng.normal(size=(n, 3)).round(1).astype(np.float32),
    "distinct float rows": lambda rng, n: rng.normal(size=(n, 4)).round(1),
    "distinct wide rows": lambda rng, n: np.stack([drawn(rng, k, n) for k in (3, n, 2, 2)], axis=1),
    "sparse rows": lambda rng, n: rng.random((n // 10, 150)) < 0.01,
}


@pytest.mark.parametrize("name", RECORDS)
def test_records_agree_with_numpy(name, rng):
    x = RECORDS[name](rng, 70_001)
    axis = 0 if x.ndim > 1 else None  # Older NumPy refuses any axis for objects.
    expected = np.unique(x, axis=axis, **EVERYTHING)
    assert_same(fr.unique(x, axis=0, **EVERYTHING), expected)
    assert_same(fr.unique(x, axis=0, return_counts=True, sorted=False), in_first_seen_order(x, axis)[::3])
