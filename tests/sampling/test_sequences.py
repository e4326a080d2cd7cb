"""choice and the shuffles. NumPy's own methods are the oracle for types, shapes and errors."""

import array
import collections

import numba
import numpy as np
import pytest

import fastrand as fr
from fastrand._core.llvm.generators import open_stream
from fastrand._kernels.common.bounded import draw_rising_32
from fastrand._kernels.sampling import shuffle
from fastrand._sampling import reorder
from tests.sampling.exact import independent, successive
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_independent, assert_outcomes

LARGE = shuffle.MAX_DIRECT + 12_345
DTYPES = ["?", "i1", "f2", "i4", ">f8", "M8[s]", "c16", "S3", "U5", "T", "O", "i1,f8", "i4,O"]


def numbered(shape, dtype):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


def assert_same(got, wanted):
    np.testing.assert_array_equal(got, wanted, strict=True)


def test_every_order_is_equally_likely():
    rng = fr.default_rng(1)
    assert_outcomes([rng.permutation(4) for _ in range(5000)], successive([1] * 4, 4))
    assert_outcomes(rng.permuted(np.tile(np.arange(5), (50_000, 1)), axis=1), successive([1] * 5, 5))


def test_every_value_is_equally_likely_in_every_place():
    rows = fr.default_rng(1).permuted(np.tile(np.arange(40), (20_000, 1)), axis=1)
    assert_counts(np.bincount((rows[:, 0] * 40 + rows[:, -1]), minlength=1600), (1 - np.eye(40)) / 1560)
    for place in rows.T:
        assert_counts(np.bincount(place), np.full(40, 1 / 40))


def test_every_order_is_equally_likely_through_buckets(monkeypatch):
    monkeypatch.setattr(shuffle, "MAX_DIRECT", 0)
    monkeypatch.setattr(shuffle, "BUCKET_BITS", 1)
    assert_outcomes(fr.default_rng(2).permuted(np.tile(np.arange(4), (4000, 1)), axis=1), successive([1] * 4, 4))


@pytest.mark.parametrize("n", [100_000, LARGE])
def test_a_long_permutation_has_no_structure(n):
    order = fr.default_rng(3).permutation(n)
    assert_same(np.sort(order), np.arange(n))
    assert_independent(order, np.arange(n), bins=32)
    assert_independent(order[:-1:2], order[1::2])


def test_places_are_unbiased_where_a_bare_multiply_is_not():
    @numba.njit
    def draw(key, places):
        stream = open_stream(key, 0)
        for row in places:
            draw_rising_32(stream, row, 3 * 2**30)

    places = np.empty((30_000, 1), np.uint32)
    draw(np.uint64([1, 2]), places)
    assert_counts(np.bincount(places.ravel() % 3), [1 / 3] * 3)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((50,), 0), ((20_000,), 0), ((9, 3), 0), ((5, 300), 0), ((3, 5000), 0), ((4, 6, 5), 1), ((3, 7), -1)],
)
def test_every_array_moves_in_the_order_of_its_length(dtype, shape, axis):
    x = numbered(shape, dtype)
    expected = x.take(fr.default_rng(4).permutation(shape[axis]), axis)
    assert_same(fr.default_rng(4).permutation(x, axis), expected)
    fr.default_rng(4).shuffle(x, axis)
    assert_same(x, expected)


@pytest.mark.parametrize("dtype", ["i1", "f8", "c16"])
def test_the_same_holds_beyond_the_cache(dtype):
    x = numbered(LARGE, dtype)
    expected = x[fr.default_rng(5).permutation(LARGE)]
    assert_same(fr.default_rng(5).permutation(x), expected)
    fr.default_rng(5).shuffle(x)
    assert_same(x, expected)


@pytest.mark.parametrize("hold", HOLDINGS)
@pytest.mark.parametrize("shape", [(30,), (20_000, 2), (6, 100)])
def test_holdings(hold, shape, monkeypatch):
    monkeypatch.setattr(reorder, "MAX_COPY_BYTES", 1000)
    x = numbered(shape, "f8")
    held = HOLDINGS[hold](x.copy())
    for method in (lambda r, v: r.permutation(v), lambda r, v: r.permuted(v, axis=0), lambda r, v: r.choice(v, 20_000)):
        assert np.array_equal(method(fr.default_rng(6), held), method(fr.default_rng(6), x))
    if held.flags.writeable:
        fr.default_rng(6).shuffle(held)
        assert np.array_equal(held, fr.default_rng(6).permutation(x))


def test_a_view_is_shuffled_without_touching_the_rest():
    x = numbered((40, 6), int)
    expected = x.copy()
    expected[::2, 1:4] = fr.default_rng(7).permutation(x[::2, 1:4])
    fr.default_rng(7).shuffle(x[::2, 1:4])
    assert_same(x, expected)


@pytest.mark.parametrize("shape", [(1000,), (50, 64)])
def test_memmap(tmp_path, shape):
    mapped = np.memmap(tmp_path / "data", np.int64, "w+", shape=shape)
    mapped[:] = numbered(shape, int)
    fr.default_rng(8).shuffle(mapped)
    mapped.flush()
    assert_same(np.fromfile(tmp_path / "data", np.int64), fr.default_rng(8).permutation(numbered(shape, int)).ravel())


@pytest.mark.parametrize("kind", [list, bytearray, collections.deque, lambda values: array.array("i", values)])
def test_sequences(kind):
    x = kind(range(30))
    fr.default_rng(9).shuffle(x)
    assert list(x) == fr.default_rng(9).permutation(30).tolist()


def test_a_list_keeps_its_very_items():
    items = [[1, 2], [3, 4], np.zeros(2), (), None]
    shuffled = list(items)
    fr.default_rng(10).shuffle(shuffled)
    assert sorted(map(id, shuffled)) == sorted(map(id, items))


def test_a_tensor_loses_no_rows():
    tensor = pytest.importorskip("torch").arange(60).reshape(20, 3)
    fr.default_rng(11).shuffle(tensor)
    assert_same(tensor.numpy(), fr.default_rng(11).permutation(numbered((20, 3), int)))


def test_masks_move_with_their_values():
    x, rng = np.ma.masked_less(numbered((6, 5), int), 7), fr.default_rng(12)
    shuffled = x.copy()
    rng.shuffle(shuffled)
    for result in (shuffled, rng.permutation(x), rng.permuted(x), rng.permuted(x, axis=1), rng.choice(x, 6, False)):
        assert np.array_equal(result.mask, result.data < 7) and result.count() == 23
    with pytest.raises(ValueError, match="masked"):
        rng.permuted(x, out=np.empty((6, 5), int))


@pytest.mark.parametrize("dtype", ["i2", "f8", "O", "U4"])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("order", "CF")
def test_permuted(dtype, axis, order):
    x = np.asarray(numbered((7, 8, 9), dtype), order=order)
    result = fr.default_rng(13).permuted(x, axis=axis)
    assert_same(np.sort(result, axis), np.sort(x, axis))
    assert_same(result, fr.default_rng(13).permuted(numbered((7, 8, 9), int), axis=axis).astype(dtype))
    assert (result != x).any()
    for out in (np.empty(x.shape, object), x[::-1], x):
        x[...] = numbered((7, 8, 9), dtype)
        assert fr.default_rng(13).permuted(x, axis=axis, out=out) is out
        assert np.array_equal(out, result)


def test_long_lines_are_permuted_independently():
    first, second = fr.default_rng(14).permuted(np.tile(np.arange(LARGE), (2, 1)), axis=1)
    assert_independent(first, second)


@pytest.mark.parametrize("p", [None, [0.1, 0, 0.5, 0.4]])
@pytest.mark.parametrize("replace", [False, True])
def test_choice_distribution(p, replace):
    rng = fr.default_rng(15)
    rows = [rng.choice([0, 1, 2, 3], 2, replace, p) for _ in range(5000)]
    assert_outcomes(rows, (independent if replace else successive)(p or [1] * 4, 2))


@pytest.mark.parametrize("size", [None, (), 0, 2, (1, 2), [2, 0], np.int8(2)])
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("p", [None, [0.2, 0.3, 0.5]])
def test_choice_returns_what_numpy_returns(size, replace, p):
    populations = [3, np.int8(3), np.array(3), list("abc"), [None] * 3, range(3), np.ones((3, 2), "f4")]
    for a, axis in [*((a, 0) for a in populations), (np.ones((2, 3, 4)), 1), (np.ones((2, 3)), -1)]:
        got, wanted = (rng.choice(a, size, replace, p, axis) for rng in (fr.default_rng(), np.random.default_rng()))
        assert type(got) is type(wanted) and np.shape(got) == np.shape(wanted)
        assert np.asarray(got).dtype == np.asarray(wanted).dtype


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.choice(0),
        lambda rng: rng.choice(2.5),
        lambda rng: rng.choice([], 1),
        lambda rng: rng.choice(3, 4, replace=False),
        lambda rng: rng.choice(3, -1),
        lambda rng: rng.choice(3, 2.0),
        lambda rng: rng.choice(2, p=[0.5, 0.6]),
        lambda rng: rng.choice(2, p=[1.5, -0.5]),
        lambda rng: rng.choice(2, p=[None, None]),
        lambda rng: rng.choice(2, p=[1.0]),
        lambda rng: rng.choice(2, 2, False, [1.0, 0]),
        lambda rng: rng.choice([1, 2], axis=1),
        lambda rng: rng.permutation("abc"),
        lambda rng: rng.permutation(1.5),
        lambda rng: rng.shuffle(np.array(1)),
        lambda rng: rng.shuffle((1, 2, 3)),
        lambda rng: rng.shuffle([[1]], 1),
        lambda rng: rng.shuffle(np.ones(2), 1),
        lambda rng: rng.shuffle(np.broadcast_to(1, 3)),
        lambda rng: rng.permuted(3),
        lambda rng: rng.permuted([1], axis=1),
        lambda rng: rng.permuted([1], out=[1]),
        lambda rng: rng.permuted([1], out=np.ones(2, int)),
        lambda rng: rng.permuted([1.0], out=np.ones(1, int)),
    ],
)
def test_errors_are_of_numpys_type(call):
    with pytest.raises(Exception) as theirs:
        call(np.random.default_rng(0))
    with pytest.raises(theirs.type):
        call(fr.default_rng(0))


def test_an_impossible_length_is_refused_at_once():
    with pytest.raises(MemoryError, match="x asks for"):
        fr.default_rng().permutation(10**15)


@pytest.mark.parametrize(
    ("module", "maker", "advice"),
    [
        ("pandas", "DataFrame", "iloc"),
        ("polars", "DataFrame", r"x\[order\]"),
        ("pyarrow", "table", "take"),
    ],
)
def test_shuffling_a_table_says_what_to_call(module, maker, advice):
    with pytest.raises(TypeError, match=advice):
        fr.default_rng(0).shuffle(getattr(pytest.importorskip(module), maker)({"a": [1, 2, 3]}))


def test_a_series_is_shuffled_by_position():
    series = pytest.importorskip("pandas").Series(np.arange(9), index=np.arange(9) * 7)
    fr.default_rng(0).shuffle(series)
    assert series.tolist() == fr.default_rng(0).permutation(9).tolist()
