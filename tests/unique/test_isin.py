import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastrand as fr
from tests.support.holdings import HOLDINGS
from tests.unique.holders import HOLDERS, pl
from tests.unique.oracles import assert_same
from tests.unique.patterns import PATTERNS

DTYPES = st.sampled_from(["?", "i1", "u2", "i8", "f2", "f8", "g", "c16", "O", "m8[s]"])


@pytest.mark.parametrize("tests", [0, 1, 3, 4, 40_000])
@pytest.mark.parametrize("name", ["zipf", "narrow range", "above 2^63", "bool", "int8", "float16", "float64", "times"])
def test_agrees_with_numpy(name, tests):
    x = PATTERNS[name](np.random.default_rng(0))
    x, tests = x[:50_000], x[40_000 : 40_000 + tests]
    wide = np.float32 if name == "float16" else x.dtype  # NumPy's float16 sort can be wrong.
    assert_same([fr.isin(x, tests)], [np.isin(x.astype(wide), tests.astype(wide))])


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)), DTYPES, DTYPES, st.booleans())
def test_any_two_dtypes(x, tests, dtype, test_dtype, invert):
    if "m8[s]" in (dtype, test_dtype) and not {dtype, test_dtype} <= {"m8[s]", "i8"}:
        return
    x, tests = np.array(x, dtype), np.array(tests, test_dtype)
    assert_same([fr.isin(x, tests, False, invert)], [np.isin(x, tests, False, invert)])


@pytest.mark.parametrize("repeats", [1, 3000])
def test_integers_compare_exactly(repeats):
    x = np.array([2**53, 2**53 + 1, -1, 2**63 - 1] * repeats)
    for tests in (np.uint64([2**53, 2**64 - 1, 2**63, 7, 8, 9]), [2.0**53, 2.0**63], [2**53, 2**70, -2]):
        assert fr.isin(x, tests).tolist() == [True, False, False, False] * repeats


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("repeats", [1, 300])
def test_strings_in_any_holder(holder, repeats):
    x, tests = ["a", "", "a\0", "\xe9" * 20] * repeats, ["a\0", "b", "\xe9" * 20]
    assert fr.isin(HOLDERS[holder](pa.array(x)), tests).tolist() == [False, False, True, True] * repeats
    assert fr.isin(tests, HOLDERS[holder](pa.array(x))).tolist() == [True, False, True]
    assert not fr.isin(HOLDERS[holder](pa.array(x)), [b"a"]).any()
    assert not fr.isin(HOLDERS[holder](pa.array(x)), [1]).any()


@pytest.mark.parametrize("holding", HOLDINGS)
@pytest.mark.parametrize("dtype", ["i4", "U3", "S3", "i4,f8"])
def test_shapes_and_holdings(holding, dtype):
    x, tests = np.arange(600).reshape(20, 30).astype(dtype), np.arange(0, 900, 7).astype(dtype)
    assert_same([fr.isin(HOLDINGS[holding](x), HOLDINGS[holding](tests))], [np.isin(x, tests)])


def test_odd_arguments():
    assert fr.isin(3, {3, 4}).shape == ()
    assert fr.isin("ab", "ab")
    assert fr.isin(pd.DataFrame({"a": [1, 2], "b": [2.5, 1.0]}), [1]).tolist() == [[True, False], [False, True]]
    assert fr.isin(["a", "b"], pd.Categorical(["a"], categories=["b", "a"])).tolist() == [True, False]
    assert fr.isin(np.array([None, np.nan, 1], object), [None, np.nan]).tolist() == [True, False, False]
    with pytest.raises(ValueError, match="test_elements has 1 masked or null"):
        fr.isin([1], pl.Series([1, None]))
