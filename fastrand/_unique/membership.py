"""`isin`."""

from collections.abc import Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.inputs.columns import Column, Table, Values, dense
from fastrand._core.inputs.exact import FAMILIES, converted, unified
from fastrand._core.inputs.lists import as_times
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.packing import key_ranges
from fastrand._kernels.hash.groups import find, insert
from fastrand._kernels.hash.keys import is_number, number_source
from fastrand._kernels.hash.table import Tables, slots_for
from fastrand._unique.columns import distinct_rows, read_whole
from fastrand._unique.key_set import STRETCH, KeySet, kind_of
from fastrand._unique.numbers import NOTHING, Wanted

FEW_TESTS, FEW_PAIRS = 3, 1 << 14  # Up to either, comparing every pair is quicker than making a table.
TIMES_AND_OBJECTS = "MO", "OM", "mO", "Om"
FEW_STRINGS = 200  # Up to this many in all, grouping them together is quicker.


def _flat(x: Any, name: str) -> tuple[Values, Array | None, tuple[int, ...]]:
    found = read_whole(list(x) if isinstance(x, Set) else x, name)
    column = Column(found.dense()) if isinstance(found, Table) else found
    return column.values if isinstance(column.values, Text) else column.values.reshape(-1), column.codes, column.shape


def _numbers_in(x: Array, tests: Array) -> Array:
    x = frozen(x)
    tests, misfits = converted(tests, x.dtype)
    if misfits is not None:
        tests = tests[~misfits]
    if x.dtype.kind in "fmM":
        tests = tests[tests == tests]
    if x.size * tests.size <= FEW_PAIRS:
        return (tests[:, None] == x).any(axis=0)  # type: ignore[no-any-return]
    if tests.size <= FEW_TESTS:
        return np.isin(x, tests)
    source, slots = number_source(frozen(tests)), slots_for(tests.size, x.size)
    ((lowest, span),) = key_ranges([source])
    direct_slots = 1 << (span + 1).bit_length()
    tables = Tables(1, tests.size, direct_slots, lowest) if direct_slots <= 2 * slots else Tables(1, tests.size, slots)
    for start in range(0, tests.size, STRETCH):
        insert(tables, source, start, min(start + STRETCH, tests.size), NOTHING)
    find(tables, number_source(x), tests.size, -1, places := scratch.empty(x.size, np.int32))
    return places >= 0


def _as_text(x: Values) -> Text | None:
    if isinstance(x, Text):
        return x
    return Text.from_padded(x) if x.dtype.kind in "SU" else Text.from_objects(x) if x.dtype.kind in "OT" else None


def _found(x: Values, tests: Values) -> Array:
    if not len(x) or not len(tests):
        return np.zeros(len(x), np.bool_)
    if not (isinstance(x, Text) or isinstance(tests, Text)) and x.dtype.kind + tests.dtype.kind in TIMES_AND_OBJECTS:
        x, tests = (as_times(each) if each.dtype == object else each for each in (x, tests))
    if not (isinstance(x, Text) or isinstance(tests, Text)) and is_number(x.dtype) and is_number(tests.dtype):
        kinds = x.dtype.kind + tests.dtype.kind
        if FAMILIES[kinds[0]] == FAMILIES[kinds[1]]:
            return _numbers_in(x, tests)
        return np.isin(x, tests) if "m" in kinds and set(kinds) & set("biu") else np.zeros(x.size, np.bool_)
    if len(x) + len(tests) > FEW_STRINGS and (text := _as_text(x)) and (known := _as_text(tests)):
        places = np.full(len(text), -1, np.int32)
        if text.binary == known.binary:
            KeySet([kind_of(known)], capacity=len(known)).plus([known], NOTHING, "test_elements").find([text], places)
        return places >= 0
    both, wanted = np.concatenate(unified([dense(tests), dense(x)])), Wanted(first=True, inverse=True, counts=False)
    first, inverse, _ = distinct_rows(Column(both), False, False, wanted)[1]
    return first[inverse[len(tests) :]] < len(tests)


def isin(
    element: ArrayLike, test_elements: ArrayLike | Set[Any], assume_unique: bool = False, invert: bool = False
) -> Array:
    """Test whether each element is among `test_elements`, as `numpy.isin` does, but comparing integers exactly.

    Parameters
    ----------
    element
        An array of any shape, or a list, tensor or column.
    test_elements
        The same, or a set. It is flattened. NaN and NaT match nothing.
    assume_unique
        Accepted as in NumPy. It changes neither the result nor the speed.
    invert
        Test for absence instead.

    Returns
    -------
    ndarray
        Booleans in the shape of `element`.

    Raises
    ------
    ValueError
        If either has masked or null entries.
    TypeError
        If either holds objects that can be neither hashed nor sorted.

    Examples
    --------
    >>> fr.isin([[0, 2], [4, 6]], [1, 2, 4, 8])
    array([[False,  True],
           [ True, False]])
    >>> fr.isin(np.array([2**53, 2**53 + 1]), np.array([2**53], np.uint64))
    array([ True, False])
    """
    (values, codes, shape), (tests, test_codes, _) = _flat(element, "element"), _flat(test_elements, "test_elements")
    if test_codes is not None:
        tests = tests[np.flatnonzero(np.bincount(test_codes.astype(np.intp, copy=False)))]
    found = _found(values, tests)
    if invert:
        np.logical_not(found, out=found)
    return (found if codes is None else found.take(codes)).reshape(shape)
