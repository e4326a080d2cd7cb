"""Reference values, hard cases and errors."""

import copy
import pickle
from collections import Counter
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import fastrand as fr
from fastrand._unique import api
from tests.support.holdings import HOLDINGS
from tests.unique.holders import pl
from tests.unique.oracles import EVERYTHING, assert_same

NAN = np.nan


@pytest.mark.parametrize(
    ("x", "out", "index", "count"),
    [
        ([2, 3, 3, 1, 5, 3], [2, 3, 1, 5], [0, 1, 1, 2, 3, 1], [1, 3, 1, 1]),
        ([1, 1, 2, 4, 4, 4, 7, 8, 8], [1, 2, 4, 7, 8], [0, 0, 1, 2, 2, 2, 3, 4, 4], [2, 1, 3, 1, 2]),
        ([NAN, 0.0, -0.0, NAN], [NAN, 0.0, NAN], [0, 1, 1, 2], [1, 2, 1]),
        ([], [], [], []),
    ],
)
@pytest.mark.parametrize("dtype", [np.int64, "int32", "<i4", int])
def test_reference_values(x, out, index, count, dtype):
    assert_same(fr.unique_with_counts(x, dtype), (np.array(out), np.array(index, dtype), np.array(count, dtype)))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g", "c8"])
@pytest.mark.parametrize("n", [2, 300_000])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_first_zero_is_kept(dtype, n, sign):
    x = np.append(np.arange(1, n) % 60_000 + 1, [sign * 0.0, *[sign * -0.0] * 99]).astype(dtype)
    out, _, count = fr.unique_with_counts(x)
    assert (np.signbit(out.real[-1]), count[-1]) == (sign < 0, 100)
    if n > 2:
        assert np.signbit(fr.unique(x).real[0]) == (sign < 0)


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize("width", [2, 4, 8])
def test_nans_with_different_bits(width, in_order):
    bits = np.array([NAN, -NAN, np.inf, np.inf], f"f{width}").view(f"u{width}")
    bits[2] += 1  # A signalling NaN.
    x = bits.view(f"f{width}")
    for held in (x, np.stack([x, np.ones_like(x)], axis=1)):
        assert sorted(fr.unique(held, axis=0, return_counts=True, sorted=in_order).counts) == [1, 3]
        assert fr.unique(held, axis=0, return_counts=True, sorted=in_order, equal_nan=False).counts.tolist() == [1] * 4


def test_a_million_nans_are_each_their_own():
    _, index, count = fr.unique_with_counts(np.full(10**6, NAN, np.float16))
    assert np.array_equal(index, np.arange(10**6))
    assert (count == 1).all()


@pytest.mark.parametrize(
    "x",
    [
        np.array([[NAN, 1], [0.0, 2], [-NAN, 1], [-0.0, 2], [NAN, 0]]),
        np.array([[NAN, 1], [0.0, 2], [NAN, 1], [-0.0, 2], [NAN, 0]], object),
        np.array([["NaT", 1], [0, 2], ["NaT", 1], [0, 2], ["NaT", 0]], "m8[s]"),
        np.array([(NAN, "b"), (0.0, "c"), (NAN, "b"), (-0.0, "c"), (NAN, "a")], "f4,U1"),
    ],
)
def test_rows_holding_nan_follow_equal_nan(x):
    assert_same(fr.unique(x, axis=0, **EVERYTHING)[1:], ([1, 4, 0], [2, 0, 2, 0, 1], [2, 1, 2]))
    assert_same(fr.unique(x, axis=0, equal_nan=False, **EVERYTHING)[1:], ([1, 4, 0, 2], [2, 0, 3, 0, 1], [2, 1, 1, 1]))


@pytest.mark.parametrize("holding", HOLDINGS)
@pytest.mark.parametrize("dtype", ["?", "i2", "u8", "f2", "f8", "g", "c16", "M8[D]", "m8[us]", "U3", "S9", "i4,f8"])
def test_any_holding_gives_the_same_result_in_the_same_dtype(dtype, holding):
    x = np.random.default_rng(0).integers(-2, 2, (30, 2)).astype(dtype)
    held = HOLDINGS[holding](x)
    for ours, clean in [
        (fr.unique(held, **EVERYTHING), fr.unique(x, **EVERYTHING)),
        (fr.unique(held, axis=0, **EVERYTHING), np.unique(x, axis=0, **EVERYTHING)),
        (fr.unique_with_counts(HOLDINGS[holding](x.ravel())), fr.unique_with_counts(x.ravel())),
    ]:
        assert_same(ours, (clean[0].astype(held.dtype), *clean[1:]))
    assert np.array_equal(np.asarray(held), x)


@pytest.mark.parametrize("dtype", ["S", "U", "T", object])
def test_text_after_a_nul_counts(dtype):
    x = np.array(["A\0C", "A\0B", "A\0C", "A"], dtype)
    assert_same(fr.unique(x, return_counts=True), (x[[3, 1, 0]], [1, 1, 2]))


def test_objects():
    mixed = np.array([1, "1", None, 1.0, NAN, (1, 2), None, NAN, Decimal("NaN"), pd.NA, pd.NA, b"1"], object)
    assert fr.unique_with_counts(mixed).index.tolist() == [0, 1, 2, 0, 3, 4, 2, 5, 6, 7, 7, 8]
    assert fr.unique(mixed, return_counts=True, sorted=False).counts.tolist() == [2, 1, 2, 3, 1, 2, 1]
    numbers = np.array([2**70, NAN, 3, -1.5, float("nan"), 3], object)
    assert str(fr.unique(numbers).tolist()) == str([-1.5, 3, 2**70, NAN])
    with pytest.raises(TypeError, match=r"cannot be sorted.*sorted=False"):
        fr.unique(mixed[:3])


def test_objects_without_a_hash():
    lists = pd.Series([[2, 1], [1], [2, 1], []])
    assert fr.unique(lists).tolist() == [[], [1], [2, 1]]
    assert fr.unique_with_counts(lists).index.tolist() == [0, 1, 0, 2]
    with pytest.raises(TypeError, match="neither hashed nor sorted"):
        fr.unique_with_counts([{1: 2}, {3: 4}])
    with pytest.raises(TypeError, match="neither hashed nor sorted"):
        fr.unique_with_counts([{1}, {2}, {1}])


def test_string_dtype_with_missing_values():
    x = np.array(["b", NAN, "a", NAN, "b"], np.dtypes.StringDType(na_object=NAN))
    assert_same(fr.unique(x, **EVERYTHING)[1:], ([2, 0, 1], [1, 2, 0, 2, 1], [1, 2, 2]))
    assert fr.unique_with_counts(x).count.tolist() == [2, 1, 1, 1]


COLUMNS = {
    "pandas": pd.Series,
    "pandas nullable": pd.array,
    "pandas index": pd.Index,
    "pandas category": lambda values: pd.Series(values, dtype="category"),
    "pandas arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "polars": lambda values: pl.Series(values),
    "arrow": pa.array,
    "arrow slice": lambda values: pa.array(values[:1] * 3 + values)[3:],
    "arrow chunks": lambda values: pa.chunked_array([values[:2], values[2:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("repeats", [1, 2000])
@pytest.mark.parametrize("values", [[2**60 + 1, 2**60, 2**60 + 1, -5], ["pear", "fig", "pear", ""]])
def test_columns(column, values, repeats):
    held = COLUMNS[column](values * repeats)
    out, index, count = fr.unique_with_counts(held)
    assert out.tolist() == [values[0], values[1], values[3]]
    assert out.dtype == (object if isinstance(values[0], str) else np.asarray(held).dtype)
    assert_same((index, count), ([0, 1, 0, 2] * repeats, [2 * repeats, repeats, repeats]))
    assert_same(fr.unique(held, **EVERYTHING), np.unique(np.asarray(held).astype(out.dtype), **EVERYTHING))


@pytest.mark.parametrize("column", [name for name in COLUMNS if name not in ("pandas", "pandas index")])
@pytest.mark.parametrize("values", [[1, None, 1, 2], ["a", None, "a", "b"] * 2000])
def test_nulls_are_refused(column, values):
    with pytest.raises(ValueError, match=r"x has \d+ masked or null"):
        fr.unique(COLUMNS[column](values))


def test_frames_and_tensors():
    rows = [[3, 1], [0, 2], [3, 1]]
    for held in (pd.DataFrame(rows), pl.DataFrame(rows, orient="row"), pytest.importorskip("torch").tensor(rows)):
        assert fr.unique(held, axis=0).tolist() == [[0, 2], [3, 1]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fr.unique_with_counts([[1]]), ValueError, r"1-D, not 2-D; fr\.unique"),
        (lambda: fr.unique_with_counts(3), ValueError, "1-D, not 0-D"),
        (lambda: fr.unique_with_counts([1], np.uint8), TypeError, "dtype=.*int32, int64"),
        (lambda: fr.unique_with_counts([1], None), TypeError, "dtype=None"),
        (lambda: fr.unique_with_counts(np.ma.masked_equal([1, 2], 2)), ValueError, "1 masked"),
        (lambda: fr.unique([1], axis=1), np.exceptions.AxisError, "axis 1"),
        (lambda: fr.unique([1], axis=0.5), TypeError, "axis must be an integer"),
        (lambda: fr.unique([[1], [1, 2]]), ValueError, "x cannot be read"),
        (lambda: fr.unique({1, 2}), TypeError, "it is a set"),
        (lambda: fr.unique(i for i in range(3)), TypeError, "it is a generator"),
        (lambda: fr.unique(np.broadcast_to(0, 2**50)), MemoryError, "allocate"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_int32_is_refused_only_when_the_result_does_not_fit(monkeypatch):
    monkeypatch.setattr(api, "MAX_INT32", 5)
    assert_same(fr.unique_with_counts([7, 8] * 5, "i4")[1:], (np.int32([0, 1] * 5), np.int32([5, 5])))
    for x in ([7] * 6, range(7)):
        with pytest.raises(ValueError, match=r"int32 cannot hold 6.*np\.int64"):
            fr.unique_with_counts(x, "i4")


@pytest.mark.parametrize("n", [0, 1, 100, 100_000])
@pytest.mark.parametrize("in_order", [True, False])
def test_results_are_fresh_writable_arrays(n, in_order):
    x = np.arange(n)
    parts = [fr.unique(x, sorted=in_order), *fr.unique(x, sorted=in_order, **EVERYTHING)]
    for number, part in enumerate(parts):
        assert part.flags.writeable
        assert not any(np.shares_memory(part, other) for other in [x, *parts[:number]])
    assert x.flags.writeable


def test_results_have_names_and_survive_copying():
    result = fr.unique([5, 3, 5], return_inverse=True, return_counts=True)
    for again in (result, copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert_same((again.values, again.inverse_indices, again.counts), ([3, 5], [1, 0, 1], [1, 2]))
    with pytest.raises(AttributeError, match="return_index=True"):
        _ = result.indices


def test_stored_results_open():
    with_counts, everything = pickle.loads((Path(__file__).parent / "stored_results.pickle").read_bytes())
    assert_same((with_counts.out, with_counts.index, with_counts.count), ([5, 3], [0, 1, 0], [2, 1]))
    assert_same((everything.values, everything.indices), ([3, 5], [1, 0]))


@pytest.mark.parametrize(
    "odd_one",
    ["", "a\0", "a" * 8, "a" * 9, "a" * 10_000, "\N{SNOWMAN}", "\U0001f600", "\ud800", b"a", 7],
    ids=range(10),
)
@pytest.mark.parametrize("place", [0, 999])
def test_long_lists_of_strings(odd_one, place):
    items = [["a", "\uffff", "ab", "b" * 17][i % 4] + "x" * (i % 3) for i in range(999)]
    items.insert(place, odd_one)
    x = np.array(items, object)
    assert fr.unique_with_counts(x).out.tolist() == list(dict.fromkeys(items))
    if isinstance(odd_one, str):
        for held in [x] if odd_one == "\ud800" else [x, x.astype("T"), pa.array(items), pd.Series(items)]:
            values, counts = fr.unique(held, return_counts=True)
            assert list(zip(values, counts, strict=True)) == sorted(Counter(items).items())


def test_a_column_of_empty_strings():
    assert_same(fr.unique(pa.array([""] * 999), return_counts=True), (np.array([""], object), [999]))
