"""What the unique functions should return, by way of NumPy's own."""

import numpy as np

import fastrand as fr

EVERYTHING = {"return_index": True, "return_inverse": True, "return_counts": True}


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for got, expected in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


def in_first_seen_order(x, axis=None, equal_nan=True):
    values, first, inverse, counts = np.unique(x, axis=axis, equal_nan=equal_nan, **EVERYTHING)
    order = first.argsort()
    return values.take(order, axis or 0), first[order], np.asarray(order.argsort()[inverse]), counts[order]


def check_every_way(x, axis=None, equal_nan=True):
    """Each choice of parts and order takes a path of its own."""
    options = {"axis": axis, "equal_nan": equal_nan}
    for in_order in (True, False):
        expected = np.unique(x, **options, **EVERYTHING) if in_order else in_first_seen_order(x, **options)
        assert_same(fr.unique(x, **options, **EVERYTHING, sorted=in_order), expected)
        assert_same(fr.unique(x, **options, return_counts=True, sorted=in_order), expected[::3])
        assert_same(fr.unique(x, **options, return_index=True, sorted=in_order), expected[:2])
        assert_same([fr.unique(x, **options, sorted=in_order)], expected[:1])
        values, inverse = fr.unique(x, **options, return_inverse=True, sorted=in_order)
        if equal_nan:  # Otherwise NumPy's NaNs come in any order.
            assert_same((values, inverse), expected[::2])
        np.testing.assert_array_equal(values.take(inverse, axis), x)
