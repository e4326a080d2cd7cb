import numba
import numpy as np
import pytest
from numba.core.errors import TypingError
from scipy import stats

import fastrand as fr
from tests.support.process import run_python
from tests.support.stats import assert_counts, assert_follows, assert_independent

KEY = fr.default_rng(0).key()


@numba.njit
def fill_row(s, row):
    row[0], row[1], row[2], row[3] = s.random(), s.normal(), s.normal(3, scale=2), s.exponential()
    row[4], row[5], row[6], row[7] = s.exponential(5), s.gamma(2.5), s.gamma(0.1, 4), s.gamma(1)
    row[8], row[9] = s.integers(7), s.integers(-3, 2)


def table(key, rows):
    out = np.empty((rows, 2, 10))
    for i in numba.prange(rows):
        s = fr.jit.stream(key, i)
        fill_row(s, out[i, 0])
        fill_row(s, out[i, 1])
    return out


LAWS = (
    *(stats.uniform(), stats.norm(), stats.norm(3, 2), stats.expon(), stats.expon(0, 5)),
    *(stats.gamma(2.5), stats.gamma(0.1, 0, 4), stats.gamma(1), stats.randint(0, 7), stats.randint(-3, 2)),
)
serial_table = numba.njit(boundscheck=True)(table)


def test_each_method_follows_its_law():
    drawn = serial_table(KEY, 200_000)
    for column, law in enumerate(LAWS):
        assert_follows(drawn[..., column], law)
    assert_independent(drawn[::2, 0, 0], drawn[1::2, 0, 0])
    assert_independent(drawn[:, 0, 1], drawn[:, 0, 2])


def test_threads_do_not_change_the_result():
    np.testing.assert_array_equal(numba.njit(parallel=True)(table)(KEY, 10_000), serial_table(KEY, 10_000))


def test_wide_integers_have_no_bias():
    first = numba.njit(lambda key: np.array([fr.jit.stream(key, i).integers(3 * 2**61) for i in range(100_000)]))
    assert_counts(np.bincount(first(KEY) % 3), [1 / 3] * 3)


def test_nothing_is_allocated():
    code = """
        import numba, fastrand as fr
        from numba.core.runtime import rtsys
        @numba.njit
        def many(key, n):
            t = 0.0
            for i in range(n):
                s = fr.jit.stream(key, i)
                t += s.random() + s.normal() + s.exponential() + s.gamma(0.5) + s.integers(9)
            return t
        counts = []
        for n in 0, 1, 1000:
            many(fr.default_rng(0).key(), n)
            counts.append(rtsys.get_allocation_stats().alloc)
        print(counts[2] - counts[1] == counts[1] - counts[0])
    """
    assert run_python(code, NUMBA_NRT_STATS=1) == "True"


def returns_it(key):
    return fr.jit.stream(key, 0)


def returns_it_in_a_tuple(key):
    return fr.jit.stream(key, 0), 1


def stores_it(key):
    return len([fr.jit.stream(key, i) for i in range(3)])


def shares_it(key):
    s, total = fr.jit.stream(key, 0), 0.0
    for _ in numba.prange(100):
        total += s.random()
    return total


@pytest.mark.parametrize("function", [returns_it, returns_it_in_a_tuple, stores_it, shares_it])
def test_a_stream_cannot_outlive_its_frame_or_be_raced_over(function):
    with pytest.raises(TypingError, match="cannot be returned, stored, or shared"):
        numba.njit(parallel=function is shares_it)(function)(KEY)


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda key: fr.jit.stream(5, 0).random(), TypingError, "key must be"),
        (lambda key: fr.jit.stream(key, 0.5).random(), TypingError, "i must be an integer"),
        (lambda key: fr.jit.stream(key[:1], 0).random(), TypingError, "key must be"),
    ],
)
def test_errors(function, error, message):
    with pytest.raises(error, match=message):
        numba.njit(function)(KEY)


def test_bad_parameters_give_values_that_no_draw_could():
    @numba.njit
    def draws(key):
        s = fr.jit.stream(key, 0)
        return s.gamma(-1), s.gamma(np.nan), s.normal(0, -1), s.exponential(-1), s.integers(0), s.integers(5, 5)

    np.testing.assert_array_equal(draws(KEY), [np.nan] * 4 + [-1, 4])


def test_outside_compiled_code():
    with pytest.raises(TypeError, match="only inside a Numba-compiled function"):
        fr.jit.stream(KEY, 0)
