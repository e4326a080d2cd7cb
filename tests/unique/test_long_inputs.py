"""Inputs long enough for the tables, the buckets and the parallel sort."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import fastrand as fr
from fastrand._core import launch
from fastrand._kernels.unique import buckets, chunks, common, rows, sort
from fastrand._unique import records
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
    check_every_way(PATTERNS["float64"](rng))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ["steep zipf", "long-tailed floats", "common but never sampled"])
def test_common_values_are_counted_over_many_launches(name, threads, monkeypatch, rng):
    monkeypatch.setattr(common, "launch", type("Planner", (), {"threads_for": lambda _: threads}))
    monkeypatch.setattr(common, "STRETCH", 7_001)
    x = PATTERNS[name](rng)
    rest, dropped_values, dropped = common.without_common(x, equal_nan=True)
    np.testing.assert_array_equal(np.sort(np.append(rest, dropped_values.repeat(dropped))), np.sort(x))
    assert rest.size < x.size / 5 or name == "common but never sampled"


def test_a_sorted_copy_is_freed_without_the_garbage_collector(monkeypatch, rng):
    monkeypatch.setattr(sort, "MAX_PER_SORT", 20_000)
    x = PATTERNS["half distinct"](rng)
    sort.sorted_copy(x)  # The compiler has cycles of its own.
    gc.disable()
    try:
        result = weakref.ref(sort.sorted_copy(x))
        assert result() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_error_in_a_sorting_thread_is_raised(error, monkeypatch, rng):
    def fail(_):
        raise error

    monkeypatch.setattr(sort, "MAX_PER_SORT", 20_000)
    monkeypatch.setattr(sort, "sort_in_place", fail)
    with pytest.raises(error):
        fr.unique(PATTERNS["half distinct"](rng))


def test_an_overfull_bucket_is_partitioned_again(monkeypatch, rng):
    real, turns = buckets.new_tables, []

    def too_small_at_first(rows, slots, capacity):
        turns.append(capacity)
        return real(rows, slots, capacity if len(turns) > 1 else 10)

    monkeypatch.setattr(buckets, "new_tables", too_small_at_first)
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
