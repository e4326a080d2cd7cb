"""No holder changes a value or hides a null. The oracle is a count of Python objects."""

import datetime
import decimal
import gc
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import fastrand as fr
from fastrand._core.inputs import as_array
from fastrand._core.inputs.exact import converted
from fastrand._unique import fingerprinted
from tests.support.process import run_python
from tests.unique.holders import HOLDERS, PYTHON_HOLDERS, TABLES, pl
from tests.unique.oracles import EVERYTHING, assert_same

NAN = float("nan")
ITEMS = {
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int64(): st.integers(-3, 3) | st.integers(2**62, 2**62 + 3) | st.just(-(2**63)),
    pa.uint64(): st.integers(0, 3) | st.integers(2**64 - 3, 2**64 - 1),
    pa.float64(): st.floats(allow_nan=False).map(lambda number: number + 0),
    pa.string(): st.text("a\0\xe9\U0001f600", max_size=3) | st.text("ab", min_size=11, max_size=35),
    pa.binary(): st.binary(max_size=2) | st.just(b"a\0" * 9),
}


@st.composite
def columns(draw, length=None, nulls=False):
    kind = draw(st.sampled_from(list(ITEMS)))
    pool = draw(st.lists(ITEMS[kind], min_size=1, max_size=5)) + [None] * nulls
    return pa.array(draw(st.lists(st.sampled_from(pool), min_size=length or 1, max_size=length or 20)), kind)


def rows_of(values):
    return [tuple(row) for row in values.tolist()]


@settings(max_examples=60)
@given(columns(), st.sampled_from([1, 1, 600]))
def test_every_holder_counts_as_python_does(column, repeats):
    column = pa.concat_arrays([column] * repeats)
    items = column.to_pylist()
    expected = Counter(items)
    for name, hold in HOLDERS.items():
        held = hold(column)
        out, index, count = fr.unique_with_counts(held)
        assert list(zip(out.tolist(), count, strict=True)) == list(expected.items()), name
        assert out[index].tolist() == as_array(held, "x").tolist() == items, name
        values, first, inverse, counts = fr.unique(held, **EVERYTHING)
        assert list(zip(values.tolist(), counts, strict=True)) == sorted(expected.items()), name
        assert (values[inverse].tolist(), first.tolist()) == (items, list(map(items.index, sorted(expected)))), name


@settings(max_examples=40)
@given(columns(nulls=True))
def test_a_vocabulary_skips_every_holders_nulls_and_the_rest_refuse_them(column):
    items = column.to_pylist()
    expected = Counter(item for item in items if item is not None)
    codes = [-7 if item is None else list(expected).index(item) for item in items]
    for name, hold in HOLDERS.items():
        v = fr.Vocabulary(held := hold(column))
        assert list(zip(v.values.tolist(), v.counts, strict=True)) == list(expected.items()), name
        assert v.encode(held, unknown=-7).tolist() == v.encode(items, unknown=-7).tolist() == codes, name
        if column.null_count and name not in PYTHON_HOLDERS:
            with pytest.raises(ValueError, match=f"x has {column.null_count} masked or null"):
                fr.unique(held)


@settings(max_examples=40)
@given(st.lists(columns(12), min_size=1, max_size=3))
def test_every_table_counts_rows_as_python_does(parts):
    table = pa.table({f"c{number}": part for number, part in enumerate(parts)})
    rows = [tuple(row.values()) for row in table.to_pylist()]
    expected = Counter(rows)
    for name, hold in TABLES.items():
        values, inverse, counts = fr.unique(hold(table), axis=0, return_inverse=True, return_counts=True)
        assert list(zip(rows_of(values), counts, strict=True)) == sorted(expected.items()), name
        assert rows_of(values[inverse]) == rows, name
        assert rows_of(fr.unique(hold(table), axis=0, sorted=False)) == list(expected), name
        v = fr.Vocabulary(hold(table))
        assert list(zip(rows_of(v.values), v.counts, strict=True)) == list(expected.items()), name
        assert rows_of(v.values[v.encode(hold(table))]) == rows, name
        assert v.encode(v.values).tolist() == list(range(len(v))), name


@given(st.lists(st.sampled_from([-1, 5, True, 2**53, 2**53 + 1, 2**63 + 1, 2**63 + 2, 2**70, 0.5, 2.0**53, "5", b"5"])))
def test_a_list_keeps_every_value(items):
    for held in (items, [items, items], [np.array(item) for item in items]):
        assert as_array(held, "x").ravel().tolist()[: len(items)] == items
    assert fr.unique_with_counts(items).count.tolist() == list(Counter(items).values())


@pytest.mark.parametrize(
    ("items", "dtype"),
    [
        ([2**63 + 1, 2**63 + 2, 5], "u8"),
        ([np.uint64(1), np.int64(-1)], "i8"),
        ([2**53 + 1, 2**53, NAN], object),
        ([1, 0.5, NAN, 2**60], "f8"),
        ([1, "1"], object),
        (["a", "a\0"], object),
        (["a", "bc"], "U2"),
        ([np.timedelta64(1, "s"), 2], object),
        ([np.datetime64("9999"), np.datetime64(1, "ns")], object),
    ],
)
def test_the_dtype_of_a_list(items, dtype):
    out = fr.unique_with_counts(items).out
    assert (out.dtype, len(out)) == (np.dtype(dtype), len(items))


def test_a_parameter_that_may_be_real_is_rounded():
    assert as_array([2**53 + 1, 0.5, 2**70], "weights", "iuf").tolist() == [2.0**53, 0.5, 2.0**70]


def test_conversion_finds_exactly_the_misfits():
    edges = [0, 1, -1, 255, 2**24 + 1, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1, -(2**63), 0.5, 2.0**64, np.inf]
    dtypes = list(map(np.dtype, ["?", "i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8"]))

    def holds(dtype, number):
        try:
            with np.errstate(all="ignore"):
                return np.array(number, dtype).item() == number
        except OverflowError:
            return False

    for source in dtypes:
        x = np.array([number for number in edges if holds(source, number)], source)
        for target in dtypes:
            misfits = converted(x, target)[1]
            found = [False] * x.size if misfits is None else misfits.tolist()
            assert found == [not holds(target, number) for number in x.tolist()], (source, target)


@pytest.mark.parametrize("hold", [pd.DataFrame, lambda columns: pl.DataFrame(columns), pa.table, dict])
@pytest.mark.parametrize("other", [np.float64, np.uint64])
def test_large_ids_beside_another_type(hold, other):
    ids = 15 * 10**17 + np.arange(1000)
    table = hold({"id": ids, "null_count": np.ones(1000, other)})
    rows = fr.unique(table, axis=0)
    assert rows.dtype == np.dtype([("id", "i8"), ("null_count", other)])
    assert_same([rows["id"]], [ids])
    assert len(fr.unique(table)) == 1001


def test_nans_in_a_table_follow_equal_nan():
    table = {"a": [NAN, NAN, 0.0, -0.0, NAN], "b": ["y", "y", "x", "x", "x"]}
    assert fr.unique(table, axis=0, return_index=True).indices.tolist() == [2, 4, 0]
    assert fr.unique(table, axis=0, return_index=True, equal_nan=False).indices.tolist() == [2, 4, 0, 1]
    assert fr.unique_with_counts(table).index.tolist() == [0, 1, 2, 2, 3]


def test_long_tables_agree_with_pandas():
    rng, n = np.random.default_rng(0), 80_000
    parts = {"a": rng.integers(-9, 9, n, np.int8), "b": rng.integers(300, size=n) << 54, "c": rng.random(n).round(1)}
    frame = pd.DataFrame(parts | {"d": rng.integers(40, size=n).astype(str), "e": rng.integers(99, size=n)})
    for names in ("ae", "ab", "bc", "da", "abcde"):
        expected = frame.groupby(list(names)).size()
        values, counts = fr.unique(frame[list(names)], axis=0, return_counts=True)
        assert (rows_of(values), counts.tolist()) == (expected.index.tolist(), expected.tolist())


@pytest.mark.parametrize(
    "held",
    [
        pa.table({"a": [1, None]}),
        pa.record_batch({"a": [1, None]}),
        pa.array([{"a": 1}, None]),
        pa.DictionaryArray.from_arrays([0, 1], pa.array([1, None])),
        pc.run_end_encode(pa.array([1, None])),
        pa.array([decimal.Decimal(1), None]),
        pa.nulls(2),
        lambda: pl.Series([{"a": 1}, {"a": None}]),
        lambda: pl.Series([{"a": {"b": 1}}, {"a": {"b": None}}]),
        lambda: pl.Series([[1, None]], dtype=pl.Array(pl.Int64, 2)),
        lambda: pl.Series([[1, 2], None], dtype=pl.Array(pl.Int64, 2)),
        pd.DataFrame({"a": pd.array([1, None])}),
        pd.Series(pd.to_datetime(["2020", None], utc=True)),
        [np.ma.masked_equal([1, 2], 2), np.ma.masked_equal([1, 3], 2)],
        [[1, np.ma.masked]],
        np.ma.array([(1, 2)], "i4,i4", mask=[(0, 1)]),
    ],
    ids=lambda held: type(held).__name__,
)
def test_a_null_anywhere_is_refused(held):
    held = held() if callable(held) else held
    for call in (lambda: fr.unique(held, axis=0), lambda: as_array(held, "loc", "iuf")):
        with pytest.raises(ValueError, match="masked or null"):
            call()


def test_types_that_only_their_library_converts():
    prices = [decimal.Decimal("1.50"), decimal.Decimal("0.10"), decimal.Decimal("1.50")]
    assert fr.unique(pa.array(prices)).tolist() == sorted(set(prices))
    assert len(fr.unique(pl.DataFrame({"price": prices, "id": [1, 1, 1]}), axis=0)) == 2
    assert fr.unique(pl.Series([2**100, -1, 2**100], dtype=pl.Int128)).tolist() == [-1, 2**100]
    assert fr.unique(pl.Series([(1, 2), (0,), (1, 2)], dtype=pl.Object)).tolist() == [(0,), (1, 2)]
    assert fr.unique(pa.array([b"ab", b"a\0", b"ab"], pa.binary(2))[1:]).tolist() == [b"a\0", b"ab"]


def test_times_with_a_zone_are_utc():
    times = pd.Series(pd.to_datetime(["2020-01-01 09:00"] * 2).tz_localize("Asia/Tokyo").as_unit("us"))
    for held in (times, pa.array(times), pl.Series(times), pd.Index(times)):
        assert_same([fr.unique(held)], [np.array(["2020-01-01"], "M8[us]")])
    assert fr.unique(pl.Series([datetime.date(2020, 1, 2)])).tolist() == [datetime.date(2020, 1, 2)]


@pytest.mark.parametrize(
    "held",
    [
        pa.chunked_array([], pa.string()),
        pa.chunked_array([], pa.dictionary(pa.int8(), pa.string_view())),
        pd.DataFrame(),
    ],
)
def test_empty_holders(held):
    assert fr.unique(held, axis=0).size == fr.group_indices(held).order.size == fr.sample_groups(held, 1).size == 0


def test_pillows_true_is_true():
    image = Image.new("1", (4, 4), 1)
    x = np.array(image)
    x[0, 0] = True
    assert fr.unique(x).tolist() == fr.unique(image).tolist() == fr.Vocabulary(x).values.tolist() == [True]
    assert len(fr.unique(x, axis=0)) == len(fr.unique(x.view("?,?").ravel())) == 1


def test_string_dtype_with_nulls():
    x = np.array(["a", None, None], np.dtypes.StringDType(na_object=None))
    assert fr.unique(x, sorted=False, equal_nan=False).tolist() == ["a", None, None]
    assert fr.unique(x, sorted=False).tolist() == ["a", None]
    assert fr.Vocabulary(x).values.tolist() == ["a"]
    with pytest.raises(ValueError, match="nulls"):
        fr.unique(x)


def test_bfloat16_sorts_as_numbers():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    values = fr.unique(np.array([1, -2, 0.5, -1, 1], bfloat16))
    assert (values.dtype, values.astype(float).tolist()) == (bfloat16, [-2, -1, 0.5, 1])


def test_dlpack_alone_will_do():
    class Tensor:
        __dlpack__, __dlpack_device__ = (x := np.array([3, 1, 3])).__dlpack__, x.__dlpack_device__

    assert fr.unique(Tensor()).tolist() == [1, 3]


@pytest.mark.parametrize("hold", [lambda items: pl.Series(items), pa.array, list])
def test_memory_follows_the_text(hold):
    held = hold([f"{i % 3000}" for i in range(50_000)] + ["x" * 10_000])
    fr.unique(held)
    tracemalloc.start()
    try:
        assert len(fr.unique(held)) == 3001
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_many_strings_that_tie_for_long_sort_as_python_does():
    items = [f"{'x' * (200 if i % 50 == 0 else 1)}{i // 2}" + "\0" * (i % 2) for i in range(4000)]
    assert fr.unique(pa.array(items)).tolist() == sorted(items)


def test_an_arrow_buffer_lives_as_long_as_its_array_and_no_longer():
    gc.collect()
    before = pa.total_allocated_bytes()
    array = as_array(pa.chunked_array([pa.array(range(10_000))]), "x")
    assert pa.total_allocated_bytes() > before
    assert array.sum() == 49_995_000
    del array
    assert pa.total_allocated_bytes() == before


def test_polars_and_pandas_need_no_pyarrow():
    pytest.importorskip("polars")
    code = """
        import sys
        sys.modules["pyarrow"] = None
        import pandas as pd, polars as pl, fastrand as fr
        for frame in (pl.DataFrame, pd.DataFrame):
            assert fr.unique(frame({"a": ["y", "x", "y"], "b": [1, 2, 1]}), axis=0).tolist() == [("x", 2), ("y", 1)]
    """
    run_python(code)


def test_colliding_fingerprints_are_tried_again(monkeypatch):
    real, seeds = fingerprinted.fingerprints, []

    def colliding_at_first(columns, seed):
        seeds.append(seed)
        return real(columns if len(seeds) % 2 == 0 else [np.zeros(len(columns[0]))], seed)

    monkeypatch.setattr(fingerprinted, "fingerprints", colliding_at_first)
    for items in (["a", "b"], ["a", "a\0"], ["a" * 40, "b" + "a" * 39], ["a" * 40, "a" * 39 + "b"]):
        assert fr.unique(pa.array(items)).tolist() == items
    assert len(fr.unique({"a": [0.5, 0.5], "b": [0.5, 1.5]}, axis=0)) == 2
    assert len(seeds) == 10


@pytest.mark.parametrize("call", [fr.unique, fr.unique_with_counts, fr.Vocabulary])
def test_what_is_no_column_of_keys_is_named(call):
    with pytest.raises(TypeError, match=r"LazyFrame.*collect\(\)"):
        call(pl.LazyFrame({"a": [1]}))
    with pytest.raises(TypeError, match="explode"):
        call(pl.Series([[1, 2], [3], [1, 2, 4]]))


def test_a_time_beyond_a_finer_unit_matches_nothing():
    fine, coarse = np.array(["2024", "1970", "NaT"], "M8[ns]"), np.array(["9999", "2024", "1000", "NaT"], "M8[D]")
    assert fr.Vocabulary(fine).encode(coarse).tolist() == [-1, 0, -1, 2]
    assert fr.isin(fine, coarse).tolist() == [True, False, False]
    vocabulary = fr.Vocabulary(fine[:2])
    vocabulary.update(coarse[:3])  # Days hold them all.
    assert vocabulary.values.astype("M8[Y]").astype(str).tolist() == ["2024", "1970", "9999", "1000"]
    with pytest.raises(ValueError, match="hold"):
        fr.Vocabulary(fine + np.timedelta64(1, "ns")).update(coarse)
