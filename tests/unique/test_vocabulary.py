import copy
import multiprocessing
import pickle
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from fastrand._unique import key_set
from tests.support.holdings import HOLDINGS
from tests.unique.holders import pl
from tests.unique.oracles import assert_same
from tests.unique.patterns import PATTERNS

NAN = float("nan")
NUMBERS = ["?", "i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8"]
KEYS = {
    "integers": lambda ids: ids * 7919,
    "strings": lambda ids: pa.array(ids.astype(str).tolist()),
    "rows": lambda ids: {"a": ids % 7, "b": pa.array((ids // 7).astype(str).tolist())},
}


def contents(v):
    return list(zip(v.values.tolist(), v.counts.tolist(), strict=True))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ["few", "zipf", "all distinct", "above 2^63", "int8", "float32", "times"])
def test_chunks_agree_with_pandas(name, threads, use_threads):
    use_threads(threads)
    x = PATTERNS[name](np.random.default_rng(0))
    codes, values = pd.factorize(x, use_na_sentinel=False)
    v, merged = fr.Vocabulary(), fr.Vocabulary()
    for chunk in np.split(x, [0, 1, 700, 700, 90_000]):
        v.update(chunk)
        merged.merge(fr.Vocabulary(chunk))
    for each in (v, merged):
        assert_same((each.values, each.counts, each.encode(x)), (values, np.bincount(codes), codes))


def test_long_chunks_of_ever_longer_strings():
    rng, v, whole = np.random.default_rng(1), fr.Vocabulary(), []
    for width in (0, 3, 13, 40):
        chunk = ["\xe9" * width + str(i) for i in rng.zipf(1.2, 20_000)] + whole[::5]
        v.update(pl.Series(chunk))
        whole += chunk
    assert contents(v) == list(Counter(whole).items())
    for held in (whole, np.array(whole), np.array(whole, ">U80"), np.array(whole, "T"), pa.array(whole)):
        assert v.values[v.encode(held)].tolist() == whole


@st.composite
def numbers(draw):
    dtype = np.dtype(draw(st.sampled_from(NUMBERS)))
    pool = [0, 1] if dtype.kind == "b" else [0, 1, -1, 100, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]
    if dtype.kind in "iu":
        pool = [number for number in pool if np.iinfo(dtype).min <= number <= np.iinfo(dtype).max]
    with np.errstate(over="ignore"):
        return np.array(draw(st.lists(st.sampled_from(pool + [0.5] * (dtype.kind == "f")), max_size=6)), dtype)


@given(st.lists(numbers(), max_size=4), numbers())
def test_numbers_compare_by_value(chunks, asked):
    v, expected = fr.Vocabulary(), Counter()
    for chunk in chunks:
        try:
            v.update(chunk)
            expected.update(chunk.tolist())
        except ValueError:
            whole = [*expected, *chunk.tolist()]
            assert any(float(number) != number for number in whole)
    assert contents(v) == list(expected.items())
    places = {value: place for place, value in enumerate(expected)}
    assert v.encode(asked).tolist() == [places.get(number, -1) for number in asked.tolist()]
    assert fr.isin(asked, v.values).tolist() == [number in places for number in asked.tolist()]


def test_integers_that_no_dtype_holds_together():
    v = fr.Vocabulary(np.array([-1, 5]))
    assert v.encode(np.array([2**64 - 1, 5], np.uint64)).tolist() == [-1, 1]
    assert v.encode([2**64 - 1, -1, 2**70, 5.0, 5.5, None]).tolist() == [-1, 0, -1, 1, -1, -1]
    for more in (np.array([2**64 - 1], np.uint64), [2**70]):
        with pytest.raises(ValueError, match=r"no dtype.*holds"):
            v.update(more)
    assert contents(v) == [(-1, 1), (5, 1)]


def test_nans_are_one_key_and_the_first_zero_is_kept():
    v = fr.Vocabulary([NAN, -0.0, 0.0])
    v.update(np.float32([-NAN]))
    assert repr(contents(v)) == "[(nan, 2), (-0.0, 2)]"
    assert repr(contents(fr.Vocabulary([1j, complex(NAN, 1), complex(2, NAN), 1j]))) == "[(1j, 2), ((nan+nanj), 2)]"


def test_times_compare_across_units():
    v = fr.Vocabulary(np.array(["2020-01-01", "NaT", "NaT"], "M8[D]"))
    finer = np.array(["2020-01-01T00:00:01", "2020-01-01", "NaT"], "M8[s]")
    assert v.encode(finer).tolist() == [-1, 0, 1]
    v.update(finer)
    assert_same((v.values, v.counts), (finer[[1, 2, 0]], [2, 3, 1]))
    assert v.encode(finer[:2].tolist()).tolist() == [2, 0]
    tokyo = pd.Timestamp("2020-01-01 09:00", tz="Asia/Tokyo")
    assert v.encode([tokyo, tokyo.to_pydatetime(), tokyo + pd.Timedelta(1), pd.NaT]).tolist() == [0, 0, -1, -1]
    assert fr.isin(finer, [tokyo.date()]).tolist() == [False, True, False]
    assert fr.Vocabulary(np.array([1], "m8[h]")).encode([pd.Timedelta("60min").to_pytimedelta()]).tolist() == [0]


def test_what_pandas_calls_missing_is_null():
    v = fr.Vocabulary(np.array(["a", NAN, pd.NA, None, "a"], object))
    v.update(pa.nulls(3))
    v.update(pd.Series([NAN, NAN]))
    v.update(np.ma.masked_equal(["b", "c"], "c"))
    v.update(pd.Categorical(["b", None], categories=["unused", "b"]))
    assert contents(v) == [("a", 2), ("b", 2)]
    assert v.encode([None, None]).tolist() == v.encode([NAN, None]).tolist() == [-1, -1]


def test_rows_match_by_name_and_one_null_spoils_a_row():
    v = fr.Vocabulary(pl.DataFrame({"user": [1, 1, None, 2], "page": ["a", "a", "a", None]}))
    v.update({"page": ["b"], "user": np.uint8([1])})
    v.merge(fr.Vocabulary({"page": ["b"], "user": [1]}))
    assert contents(v) == [((1, "a"), 2), ((1, "b"), 2)]
    assert v.encode(pa.table({"page": ["b", None, "a"], "user": [1.0, 1.0, 1.5]})).tolist() == [1, -1, -1]


def test_a_column_of_pairs():
    v = fr.Vocabulary({"xy": [[1, 2], [1, 3], [1, 2]], "z": [0.5, 0.5, 0.5]})
    assert (v.values["xy"].tolist(), v.counts.tolist(), v.encode(v.values).tolist()) == (
        [[1, 2], [1, 3]],
        [2, 1],
        [0, 1],
    )


@pytest.mark.parametrize("holding", HOLDINGS)
def test_shapes_and_holdings(holding):
    x = np.random.default_rng(2).integers(9, size=(5, 4))
    v, out = fr.Vocabulary(HOLDINGS[holding](x)), np.zeros((4, 5), np.int32).T
    assert contents(v) == list(Counter(x.ravel().tolist()).items())
    assert v.encode(HOLDINGS[holding](x), dtype=np.int32, out=out) is out
    assert_same([v.values[out], v.values[v.encode(x)]], [x, x])
    assert v.encode(x[0, 0]).shape == ()


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize(("min_count", "top_k"), [(1, None), (3, None), (2, 2500), (0, 0), (10**30, None)])
def test_prune(keys, min_count, top_k):
    x = KEYS[keys](np.random.default_rng(3).zipf(1.1, 30_000))
    v = fr.Vocabulary(x)
    before, pruned = contents(v), v.prune(min_count=min_count, top_k=top_k)
    expected = [pair for pair in sorted(before, key=lambda pair: -pair[1]) if pair[1] >= min_count][:top_k]
    assert (contents(pruned), contents(v), pruned.values.dtype) == (expected, before, v.values.dtype)
    assert np.bincount(pruned.encode(x) + 1)[1:].tolist() == pruned.counts.tolist()


def test_it_owns_its_keys():
    for x in (np.array([1, 2]), np.array([b"a", b"b"])):
        v, before = fr.Vocabulary(x), x.copy()
        x[0] = x[1]
        v.counts[:] = 0
        assert (contents(v), v.values.flags.writeable) == ([(key, 1) for key in before.tolist()], False)
        v.merge(v)
        assert v.counts.tolist() == [2, 2]


@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize("where", ["commit", "taken", "Tables.grown"])
def test_an_interrupted_update_never_happened(where, keys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    old, new = KEYS[keys](np.arange(50)), KEYS[keys](np.arange(3000))
    v, expected = fr.Vocabulary(old), fr.Vocabulary(old)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"{key_set.__name__}.{where}", interrupt)
        v.update(new)
    assert (contents(v), v.encode(new).tolist()) == (contents(expected), expected.encode(new).tolist())
    for each in (v, expected):
        each.update(KEYS[keys](np.arange(40, 70)))
    assert contents(v) == contents(expected)


def test_colliding_fingerprints_lose_nothing(monkeypatch):
    real = key_set.fingerprints
    monkeypatch.setattr(
        key_set,
        "fingerprints",
        lambda parts, seed: real([np.zeros(len(parts[0]))] if seed == key_set.SEED else parts, seed),
    )
    v = fr.Vocabulary(["a", "a"])
    assert v.encode(["b", "a", "a\0"]).tolist() == [-1, 0, -1]
    v.update(["b", "a"])
    assert (contents(v), v.encode(["b", "a", "c"]).tolist()) == ([("a", 3), ("b", 1)], [1, 0, -1])


@pytest.mark.parametrize("keys", KEYS)
def test_threads_encode_during_updates(keys):
    n, v, seen = 40_000, fr.Vocabulary(KEYS[keys](np.arange(1000))), []
    asked, chunks = KEYS[keys](np.arange(n)), [KEYS[keys](np.arange(i, i + 1000)) for i in range(0, n, 1000)]
    threads = [threading.Thread(target=lambda: [v.update(chunk) for chunk in chunks]) for _ in range(2)]
    for thread in threads:
        thread.start()
    while not seen or any(thread.is_alive() for thread in threads):
        codes = v.encode(asked)
        seen.append(known := np.count_nonzero(codes >= 0))
        assert known % 1000 == 0
        assert np.array_equal(codes[:known], np.arange(known))
    assert v.counts.tolist() == [3] * 1000 + [2] * (n - 1000)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_an_update_can_use_it():
    v = fr.Vocabulary(["a", "b"])
    v.encode(["b"])

    def work():
        sys.exit(v.encode(["b"]).tolist() != [1] or v.counts.tolist() != [1, 1])

    with v._lock():
        (child := multiprocessing.get_context("fork").Process(target=work, daemon=True)).start()
    child.join(120)
    assert child.exitcode == 0


STORED = {
    "nothing": None,
    "integers": np.int32([5, -3, 5]),
    "times": np.array(["2020-01-01", "NaT", "NaT"], "M8[s]"),
    "strings": ["\xe9", "", "a\0", ""],
    "bytes": [b"a", b"\xff"],
    "rows": {"user": [7, 7, 9], "page": ["home", "home", "cart"], "score": [0.5, 0.5, 1j]},
}


@pytest.mark.parametrize("name", STORED)
def test_copies_and_stored_samples_carry_on(name):
    x = STORED[name]
    v, stored = fr.Vocabulary(x), pickle.loads((Path(__file__).parent / "vocabularies-v1.pickle").read_bytes())[name]
    assert b"_unique" not in pickle.dumps(v)
    for again in (stored, copy.copy(v), copy.deepcopy(v), pickle.loads(pickle.dumps(v))):
        assert_same((again.values, again.counts), (v.values, v.counts))
        if x is not None:
            again.update(x)
            assert_same((again.counts, again.encode(x)), (2 * v.counts, v.encode(x)))


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "upgrade"), ({"fields": []}, "damaged"), ({"columns": []}, "damaged")]
)
def test_a_bad_state_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fr.Vocabulary().__setstate__(fr.Vocabulary([1, 2]).__getstate__() | change)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda v: v.update(["1"]), TypeError, "x holds strings.*vocabulary's numbers"),
        (lambda v: v.encode(["1"]), TypeError, "x holds strings"),
        (lambda v: v.encode(np.array([1], "M8[s]")), TypeError, "x holds dates"),
        (lambda v: v.encode({"a": [1]}), TypeError, r"rows of \('a': numbers\)"),
        (lambda v: v.merge(fr.Vocabulary([b"1"])), TypeError, "other holds bytes"),
        (lambda v: v.merge([1]), TypeError, "other must be a Vocabulary"),
        (lambda v: v.update([1, "1"]), TypeError, "not int and str"),
        (lambda v: v.update(pd.Series([(1, 2), None])), TypeError, "not tuple"),
        (lambda v: v.update({1, 2}), TypeError, "it is a set"),
        (lambda v: v.update({}), ValueError, "no columns"),
        (lambda v: v.update({"a": [1], "b": [1, 2]}), ValueError, "one length"),
        (lambda v: v.encode([1], unknown=2**31, dtype="i4"), ValueError, "unknown="),
        (lambda v: v.encode([1], dtype=float), TypeError, "dtype="),
        (lambda v: v.encode([1], out=np.empty(2, int)), ValueError, "out has shape"),
        (lambda v: v.encode([1], out=np.empty(1, "i4")), TypeError, "out has dtype"),
        (lambda v: v.prune(top_k=-1), ValueError, "top_k=-1"),
        (lambda v: v.prune(min_count=0.5), TypeError, "min_count"),
    ],
)
def test_bad_input(call, error, message):
    v = fr.Vocabulary([1, 2])
    with pytest.raises(error, match=message):
        call(v)
    assert contents(v) == [(1, 1), (2, 1)]


def test_an_empty_one_takes_any_keys():
    for v in (fr.Vocabulary(), fr.Vocabulary([]), fr.Vocabulary([None]), fr.Vocabulary([1]).prune(top_k=0)):
        assert (len(v), v.values.size, v.counts.size, v.encode(["a"], unknown=0).tolist()) == (0, 0, 0, [0])
        v.update(["a"])
        assert repr(v) == "<Vocabulary of 1 strings>"


def test_one_key_is_in_or_not():
    numbers, rows = fr.Vocabulary([1, 2]), fr.Vocabulary({"user": [7], "page": ["home"]})
    assert [key in numbers for key in (1, 2.0, 3, None)] == [True, True, False, False]
    asked = (7, "home"), {"page": "home", "user": 7}, rows.values[0], (7, "cart"), (7,), 7
    assert [key in rows for key in asked] == [True, True, True, False, False, False]
    assert "a" not in fr.Vocabulary()
    with pytest.raises(TypeError, match="one key"):
        assert [1, 2] in numbers
