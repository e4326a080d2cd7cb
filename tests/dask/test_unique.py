import weakref

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest

import fastrand as fr
import fastrand.dask
from fastrand._unique import api
from fastrand.dask import _unique
from tests.unique.oracles import assert_same


def computed(x, *args, **options):
    return dask.compute(*fastrand.dask.unique_with_counts(x, *args), **options)


def with_nans(rng, n):
    return np.where(rng.random(n) < 0.1, np.nan, rng.integers(-n // 4, n // 4, n) * rng.choice([0.0, 0.5], n))


DATA = {
    "few": lambda rng, n: rng.integers(20, size=n),
    "many": lambda rng, n: rng.integers(n, size=n).astype(">u4"),
    "NaNs": with_nans,
    "NaTs": lambda rng, n: np.where(
        rng.random(n) < 0.1, np.timedelta64("NaT", "h"), rng.integers(n, size=n).astype("m8[h]")
    ),
    "complex": lambda rng, n: with_nans(rng, 2 * n).view(complex),
    "strings": lambda rng, n: rng.integers(n, size=n).astype("U5"),
    "objects": lambda rng, n: rng.integers(n, size=n).astype(str).astype(object),
    "mixed objects": lambda rng, n: np.array([None, 1, "1", np.nan, (2,)], object)[rng.integers(5, size=n)],
    "long double": lambda rng, n: rng.integers(n, size=n) / np.longdouble(3),
    "structured": lambda rng, n: with_nans(rng, 2 * n).view("f8,f8"),
}


@pytest.mark.parametrize("chunks", [2000, 67, (0, 1, 1500, 0, 499, 0)])
@pytest.mark.parametrize("name", DATA)
def test_equals_the_result_in_memory(name, chunks):
    x = DATA[name](np.random.default_rng(1), 2000)
    result, expected = computed(da.from_array(x, chunks=(chunks,))), fr.unique_with_counts(x)
    assert_same(result[1:], expected[1:])
    assert result[0].dtype == x.dtype
    assert repr(result[0].tolist()) == repr(expected[0].tolist())  # The sign of zero too.


def test_long_chunks_of_unknown_size_and_int32():
    x = da.random.default_rng(0).zipf(1.2, 600_000, chunks=100_000)
    x = x[x % 3 > 0]
    assert_same(computed(x, "int32"), fr.unique_with_counts(x.compute(), "int32"))


def test_empty_array_and_plain_list():
    assert_same(computed(da.zeros(0)), fr.unique_with_counts(np.zeros(0)))
    assert_same(computed([4, 1, 4]), ([4, 1], [0, 1, 0], [2, 1]))


def test_is_lazy_and_holds_few_chunks_at_once():
    alive, most = weakref.WeakValueDictionary(), []

    def read(block_id=None):
        alive[object()] = chunk = np.arange(1000) % (block_id[0] + 1)
        most.append(len(alive))
        return chunk

    x = da.map_blocks(read, chunks=((1000,) * 64,), meta=np.empty(0, int))
    out, index, count = fastrand.dask.unique_with_counts(x)
    assert not most
    assert (index.chunks, index.dtype, out.dtype) == (x.chunks, np.int64, x.dtype)
    assert dask.compute(index.max(), count.sum(), scheduler="sync") == (63, 64_000)
    assert len(most) == 2 * 64
    assert max(most) <= 4


def test_tasks_keep_to_one_core(monkeypatch):
    seen = set()

    def spy(*args, **options):
        seen.add(fr.get_num_threads())
        return fr.unique(*args, **options)

    monkeypatch.setattr(_unique, "unique", spy)
    computed(da.arange(100, chunks=10))
    assert seen == {1}


def test_persisted_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    x = with_nans(np.random.default_rng(2), 5000)
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(host="127.0.0.1", **options):
        assert_same(computed(da.from_array(x, chunks=500).persist()), fr.unique_with_counts(x))
        v = fastrand.dask.vocabulary(lazy := da.from_array(x, chunks=500))
        np.testing.assert_array_equal(v.values[lazy.map_blocks(v.encode).compute()], x)


def test_a_source_that_changes_is_reported():
    rng = np.random.default_rng(3)
    x = da.map_blocks(lambda: rng.integers(10**9, size=50), chunks=((50, 50),), meta=np.empty(0, int))
    with pytest.raises(ValueError, match="computed again"):
        computed(x)


def test_bad_input(monkeypatch):
    with pytest.raises(ValueError, match="1-D"):
        fastrand.dask.unique_with_counts(da.zeros((2, 2)))
    with pytest.raises(TypeError, match="dtype"):
        fastrand.dask.unique_with_counts(da.zeros(2), float)
    with pytest.raises(ValueError, match="masked"):
        computed(da.ma.masked_equal(da.arange(4), 2))
    monkeypatch.setattr(api, "MAX_INT32", 5)
    with pytest.raises(ValueError, match="cannot hold 9"):
        fastrand.dask.unique_with_counts(da.arange(10, chunks=3), np.int32).index.compute()


@pytest.mark.parametrize("name", ["many", "NaNs", "strings", "objects", "structured"])
@pytest.mark.parametrize("chunks", [67, (0, 1, 1500, 0, 499, 0)])
def test_a_vocabulary_equals_that_in_memory_and_encodes_blocks(name, chunks):
    x = DATA[name](np.random.default_rng(1), 2000)
    lazy = da.from_array(x, chunks=(chunks,))
    v, expected = fastrand.dask.vocabulary(lazy), fr.Vocabulary(x)
    assert repr(v.values.tolist()) == repr(expected.values.tolist())
    assert_same((v.counts, lazy.map_blocks(v.encode, dtype=int).compute()), (expected.counts, expected.encode(x)))


def test_a_vocabulary_of_a_frame_or_series():
    frame = pd.DataFrame({"user": [3, 3, 4, 3], "page": ["a", "a", None, "b"]})
    lazy = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=3)
    assert fastrand.dask.vocabulary(lazy).values.tolist() == [(3, "a"), (3, "b")]
    assert fastrand.dask.vocabulary(lazy["page"]).counts.tolist() == [2, 1]


def test_bad_input_for_a_vocabulary():
    with pytest.raises(ValueError, match="1-D"):
        fastrand.dask.vocabulary(da.zeros((2, 2)))
    with pytest.raises(TypeError, match="Dask collection"):
        fastrand.dask.vocabulary(np.zeros(2))
