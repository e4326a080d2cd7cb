"""Odd shapes, dtypes and strides, against NumPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import fastrand as fr
from fastrand._kernels.common.order import stable_order
from fastrand._unique import lexical
from tests.unique.oracles import assert_same, check_every_way

NUMBERS = (
    arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.unsigned_integer_dtypes() | arrays.floating_dtypes()
)
TEXT = arrays.byte_string_dtypes(max_len=20) | arrays.unicode_string_dtypes(max_len=6)
SCALARS = NUMBERS | TEXT | arrays.complex_number_dtypes() | arrays.datetime64_dtypes() | arrays.timedelta64_dtypes()
SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=6)
STRUCTURED = arrays.nested_dtypes(NUMBERS | TEXT, max_leaves=4)


@st.composite
def repetitive(draw, dtypes, shapes, **elements):
    """An array that picks from a few values, viewed with odd strides."""
    pool = draw(arrays.arrays(dtypes, st.integers(1, 5), elements=elements))
    picks = draw(arrays.arrays(np.intp, shapes, elements=st.integers(0, len(pool) - 1), fill=st.nothing()))
    x = pool[picks.ravel()].reshape(picks.shape)
    return draw(st.sampled_from([x, x.T, x[::-1], x[::2]])) if x.ndim else x


@settings(max_examples=400)
@given(repetitive(SCALARS, SHAPES), st.booleans())
def test_flattened(x, equal_nan):
    check_every_way(x, equal_nan=equal_nan)


@pytest.mark.parametrize("few", [0, lexical.FEW])
@settings(max_examples=200)
@given(repetitive(NUMBERS | TEXT | arrays.complex_number_dtypes() | STRUCTURED, SHAPES, allow_nan=False), st.data())
def test_along_an_axis(few, x, data):
    # Without NaNs, which NumPy never merges inside rows.
    axis = data.draw(st.none() | st.integers(-x.ndim, x.ndim - 1) if x.ndim else st.none())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexical, "FEW", few)
        check_every_way(x, axis)


@given(repetitive(NUMBERS | TEXT, st.integers(0, 60), allow_nan=False), st.sampled_from(["i4", "i8"]))
def test_with_counts_agrees_with_pandas(x, dtype):
    codes, values = pd.factorize(
        np.array([repr(item + 0 if x.dtype.kind == "f" else item) for item in x.tolist()], object)
    )
    out, index, count = fr.unique_with_counts(x, dtype)
    assert_same((index, count), (codes.astype(dtype), np.bincount(codes).astype(dtype)))
    assert len(out) == len(values)
    assert np.array_equal(out[index], x)


@pytest.mark.parametrize("dtype", ["i2", "u2", "f2"])
def test_keys_sort_as_every_16_bit_value_does(dtype):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    assert np.array_equal(stable_order(x)[0], np.argsort(x, kind="stable"))
