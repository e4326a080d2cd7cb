"""Calls that compiled code reads straight from Python objects, against the general way."""

import sys
import threading
from operator import methodcaller

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import stats

import fastrand as fr
from fastrand._generator.draw import Drawing
from tests.generator.test_laws import LAWS
from tests.support.stats import assert_outcomes


def outcome(call):
    """What a call gives or raises, and the state that it leaves."""
    rng = fr.default_rng(9)
    try:
        result = call(rng)
        found = type(result), np.shape(result), np.asarray(result).dtype, np.asarray(result).tobytes()
    except (ValueError, TypeError, OverflowError) as error:
        found = type(error), str(error)
        assert rng.bit_generator.state == fr.default_rng(9).bit_generator.state
    return found, rng.bit_generator.state


def hidden(value):
    """The same value, in a form that only the general way reads."""
    return np.ma.masked_array(value) if isinstance(value, np.ndarray | np.generic) else value


NUMBERS = st.sampled_from([0, 1, 3, -1, 0.5, 2.5, -0.0, np.nan, np.inf, 2**63, 1e30, True])
DTYPES = st.sampled_from(["f8", "f4", "i8", "i4", "u1", ">f8"])
SHAPES = st.sampled_from([(), (1,), (3,), (2, 3), (2, 1), (0,), (1, 1, 3), (2, 1, 3), (2, 1, 1)])
ARRAYS = hnp.arrays(DTYPES, SHAPES, elements=st.integers(0, 2))
VALUES = NUMBERS | ARRAYS | ARRAYS.map(lambda array: array.T[()])


@pytest.mark.parametrize("method", ["normal", "binomial", "integers"])
@given(VALUES, VALUES, st.sampled_from([None, 3, np.int32(3), (2, 3), [2, 2, 3], (), 0, -1, (1,) * 8 + (3,), 3.0]))
def test_both_ways_agree(method, first, second, size):
    for warming in (1, None), (1, 2), (np.ones(2, int), 2):
        getattr(fr.default_rng(0), method)(warming[0] * (method != "integers"), 1, warming[1])
    quick = outcome(lambda rng: getattr(rng, method)(first, second, size))
    assert quick == outcome(lambda rng: getattr(rng, method)(hidden(first), hidden(second), size))
    if size and len(quick[0]) == 4:  # With `out` and `size` together, no small route is taken at all.
        out = np.empty(*quick[0][1:3])
        assert quick == outcome(lambda rng: getattr(rng, method)(first, second, size, out=out))
        assert quick == outcome(lambda rng: getattr(rng, method)(first, second, out=out))


@given(
    st.lists(NUMBERS | st.floats(0, 0.3), max_size=5) | st.lists(st.integers(0, 9), max_size=5),
    st.sampled_from([0, 7, -1, np.int8(7), 10**18]),
    st.sampled_from([None, 3, (2, 1), 0, 100]),
)
def test_both_ways_agree_on_rows(row, n, size):
    for held in row, tuple(row), np.array(row), np.array(row, np.float32):
        for method, arguments, dtype in [
            ("dirichlet", (held, size), float),
            ("multinomial", (n, held, size), int),
            ("multivariate_hypergeometric", (held, n, size), int),
        ]:
            general = outcome(methodcaller(method, *arguments, dtype=dtype))
            assert outcome(methodcaller(method, *arguments)) == general


@pytest.mark.parametrize("method", LAWS)
def test_numpy_scalars_take_the_short_way(method, monkeypatch):
    draw, parameters = getattr(fr.default_rng(0), method), [np.array(value)[()] for value in LAWS[method][1][0]]
    first = draw(*parameters), draw(*parameters, size=10)
    monkeypatch.delattr(Drawing, "_draw_any")
    assert type(draw(*parameters)) is type(first[0])
    assert draw(*parameters, size=10).shape == (10,)


@pytest.mark.parametrize("n", [1, 5, 30, 1024, 1025])
def test_a_short_shuffle_has_the_order_of_any_other(n):
    expected = fr.default_rng(1).permutation(np.arange(n, dtype=np.int16)).tolist()
    assert fr.default_rng(1).permutation(n).tolist() == expected
    for x in list(range(n)), np.arange(n), np.arange(n, dtype=np.float32), np.arange(n, dtype=">i8"):
        fr.default_rng(1).shuffle(x)
        assert list(x) == expected


def test_a_few_rows_of_counts_by_enumeration():
    rng, pvals = fr.default_rng(2), [0.1, 0, 0.6, 0.3, 0]
    rows = [(a, 0, b, 4 - a - b, 0) for a in range(5) for b in range(5 - a)]
    exact = {row: stats.multinomial.pmf(row, 4, pvals) for row in rows}
    assert_outcomes([rng.multinomial(4, pvals) for _ in range(50_000)], exact)
    exact = {row: stats.multivariate_hypergeom.pmf(row, [3, 0, 5, 2, 0], 4) for row in rows}
    assert_outcomes(np.vstack([rng.multivariate_hypergeometric([3, 0, 5, 2, 0], 4, 10) for _ in range(5000)]), exact)


def test_no_reference_is_gained_or_lost():
    rng, item, array, out = fr.default_rng(0), 0.123, np.ones(3), np.empty(3)
    items = [item, item, 0.754]

    def calls():
        rng.normal(item, array), rng.random(out=out), rng.dirichlet(items), rng.shuffle(items), rng.shuffle(array)
        assert sys.getrefcount(rng.random(3)) == sys.getrefcount(array.copy())

    calls()
    watched = item, array, out, items, array.dtype, rng.bit_generator, rng.bit_generator.capsule
    before = [*map(sys.getrefcount, watched)]
    for _ in range(100):
        calls()
    assert [*map(sys.getrefcount, watched)] == before


def test_a_small_call_waits_for_the_bit_generators_lock():
    rng, drawn = fr.default_rng(0), []
    rng.random()
    thread = threading.Thread(target=lambda: drawn.append(rng.random()))
    with rng.bit_generator.lock:
        thread.start()
        thread.join(0.05)
        assert not drawn
    thread.join()
    assert drawn
