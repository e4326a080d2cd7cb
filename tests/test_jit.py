import inspect
import itertools
import runpy

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.errors import TypingError
from scipy import stats

import fastrand as fr
from tests.generator.test_laws import LAWS as ALL_LAWS
from tests.support.process import ROOT, run_python
from tests.support.stats import assert_counts, assert_follows, assert_independent, assert_outcomes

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
serial_table = numba.njit(table)


def test_defaults_and_keywords():
    drawn = serial_table(KEY, 200_000)
    for column, law in enumerate(LAWS):
        assert_follows(drawn[..., column], law)
    assert_independent(drawn[::2, 0, 0], drawn[1::2, 0, 0])
    assert_independent(drawn[:, 0, 1], drawn[:, 0, 2])


@pytest.mark.parametrize("method", ALL_LAWS)
def test_each_method_follows_its_law(method):
    law, regimes = ALL_LAWS[method]
    kinds = [
        parameter.annotation for parameter in inspect.signature(getattr(fr.jit.Stream, method)).parameters.values()
    ]
    source = f"""def fill(key, parameters, out):
        for i in range(len(out)):
            s = fr.jit.stream(key, 0, i)
            for j in range(out.shape[1]):
                out[i, j] = s.{method}(*parameters)"""
    exec(source, namespace := {"fr": fr})
    fill, out = numba.njit(namespace["fill"]), np.empty((20_000, 10))
    for regime in regimes:
        parameters = tuple(
            (float if kind is float else int)(value) for value, kind in zip(regime, kinds[1:], strict=False)
        )
        fill(KEY, parameters, out)
        assert_follows(out, law(*regime))
        assert out[0, 0] == getattr(fr.default_rng(0), method)(*parameters)  # One sampler serves both.
    if parameters and method not in ("integers", "uniform", "bernoulli", "triangular"):
        fill(KEY, (*parameters[:-1], type(parameters[-1])(-1)), out[:1])
        np.testing.assert_array_equal(out[0], -1 if hasattr(law(*regime), "pmf") else np.nan)


@numba.njit
def ziggurat_counts(key, edges, draws):
    s, counts = fr.jit.stream(key, 0), np.zeros((2, len(edges) + 1), np.int64)
    for _ in range(draws):
        for row, x in enumerate((abs(s.standard_normal()), s.standard_exponential())):
            counts[row, min(int(x * 16), len(edges))] += 1
    return counts


def test_the_ziggurats_wedges_and_tails():
    edges = np.arange(1, 16 * 16) / 16
    for counts, law in zip(ziggurat_counts(KEY, edges, 10**8), (stats.halfnorm, stats.expon), strict=True):
        assert_counts(counts, -np.diff(law.sf(edges), prepend=1, append=0))
        with pytest.raises(AssertionError):  # As if the one draw in 300 that lies in a wedge were simply kept.
            assert_counts(counts, -np.diff(law.sf(edges / 1.003), prepend=1, append=0))


@numba.njit
def first_draws(key, side):
    out = np.empty((side, side + 1, 2))
    for i in range(side):
        alone = fr.jit.stream(key, i)
        out[i, side] = alone.random(), alone.random()
        for j in range(side):
            s = fr.jit.stream(key, i, j)
            out[i, j] = s.random(), s.random()
    return out


@pytest.mark.parametrize("key", [KEY, (np.uint64(0), np.uint64(0))])
def test_streams_of_two_indices_are_independent(key):
    drawn = first_draws(key, 400)
    assert len(np.unique(drawn)) == drawn.size
    assert_follows(drawn, stats.uniform())
    upper = np.triu_indices(400, 1)
    for first, second in (
        (drawn[::2], drawn[1::2]),
        (drawn[:, :-1:2], drawn[:, 1::2]),
        (drawn[upper], drawn[upper[::-1]]),
    ):
        assert_independent(first, second)
    assert_independent(drawn[..., 0], drawn[..., 1])
    assert_independent(drawn, first_draws((key[0] + np.uint64(1), key[1]), 400))


@numba.njit
def rows(key, n, weights, count, length):
    shares, counts, indices = (
        np.empty((count, length), np.float32),
        np.empty((count, length), np.int16),
        np.empty(count, np.int64),
    )
    for i in range(count):
        s = fr.jit.stream(key, i)
        s.dirichlet(weights, shares[i])
        s.multinomial(n, weights, counts[i])
        indices[i] = s.categorical(weights)
    return shares, counts, indices


@pytest.mark.parametrize("weights", [[0.1, 0, 0.6, 0.3, 0], [0.3, 0.4, 0.3]])
def test_rows(weights):
    shares, counts, indices = rows(KEY, 60, np.array(weights), 100_000, len(weights))
    edges = [1e-9, 1e-3, 0.1, 0.5, 0.99]
    assert_counts(
        np.bincount(np.searchsorted(edges, shares[:, 0])),
        np.diff(stats.beta.cdf([0, *edges, 1], weights[0], 1 - weights[0])),
    )
    assert_follows(counts[:, 2], stats.binom(60, weights[2]))
    assert_follows(counts[:, 0] + counts[:, 2], stats.binom(60, weights[0] + weights[2]))
    assert_counts(np.bincount(indices, minlength=len(weights)), weights)


@given(st.lists(st.floats() | st.floats(0, 0.4) | st.just(0.0), max_size=6), st.integers(-2, 40_000), st.booleans())
def test_any_row_is_possible_or_marked(weights, n, fits):
    weights = np.array(weights, float)
    shares, counts, indices = rows(KEY, n, weights, 5, len(weights) + (not fits))
    valid = ((weights >= 0) & (weights < np.inf)).all()
    if valid and weights.any():
        assert (indices >= 0).all() and weights[indices].all()
    else:
        assert (indices == -1).all()
    if valid and fits:
        np.testing.assert_allclose(shares.sum(axis=1), weights.any(), rtol=1e-6)
        assert not shares[:, weights == 0].any()
    else:
        assert np.isnan(shares).all()
    if valid and fits and len(weights) and weights.max() <= 1 and weights[:-1].sum() <= 1 + 1e-12 and 0 <= n < 2**15:
        assert (
            (counts >= 0).all() and (counts.sum(axis=1) == n).all() and not counts[:, :-1][:, weights[:-1] == 0].any()
        )
    else:
        assert (counts == -1).all()


TABLE = fr.AliasTable([1, 0, 3, 4])


def test_an_alias_table_as_an_argument_and_as_a_global():
    @numba.njit(parallel=True)
    def draws(key, table, out):
        for i in numba.prange(len(out)):
            s = fr.jit.stream(key, i)
            out[i, 0], out[i, 1] = s.categorical(table), s.categorical(TABLE)

    draws(KEY, fr.AliasTable([5, 2, 0, 1, 2]), out := np.empty((100_000, 2), np.int64))
    assert_counts(np.bincount(out[:, 0]), [0.5, 0.2, 0, 0.1, 0.2])
    assert_counts(np.bincount(out[:, 1]), [1 / 8, 0, 3 / 8, 4 / 8])


def test_shuffle():
    @numba.njit
    def shuffle_each(key, arrays):
        for i in range(len(arrays)):
            fr.jit.stream(key, i).shuffle(arrays[i])

    flat = np.tile(np.arange(4), (50_000, 1))
    deep = np.stack([flat, -flat], axis=-1)
    shuffle_each(KEY, flat), shuffle_each(KEY, deep)
    assert_outcomes(flat, dict.fromkeys(itertools.permutations(range(4)), 1 / 24))
    np.testing.assert_array_equal(deep, np.stack([flat, -flat], axis=-1))
    with pytest.raises(TypingError, match="array of numbers or times"):
        shuffle_each(KEY, np.zeros((1, 2), "i8,f8"))


def test_importing_loads_no_sampler():
    assert (
        run_python("import sys, fastrand; print([name for name in sys.modules if 'fastrand._kernels' in name])") == "[]"
    )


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
        (lambda key: fr.jit.stream(key, 0, 0.5).random(), TypingError, "j must be an integer"),
        (lambda key: fr.jit.stream(key, 0).gamma(np.ones(2)), TypingError, "must be real numbers"),
        (lambda key: fr.jit.stream(key, 0).dirichlet(np.ones(2), np.arange(2)), TypingError, "out must be .* floats"),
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
        return (
            s.gamma(-1),
            s.gamma(np.nan),
            s.normal(0, -1),
            s.exponential(-1),
            s.integers(0),
            s.integers(5, 5),
            s.binomial(np.nan, 0.5),
            s.gamma(-0.0),
            s.integers(5, 5, endpoint=True),
        )

    np.testing.assert_array_equal(draws(KEY), [np.nan] * 4 + [-1, 4, -1, 0, 5])


def test_outside_compiled_code():
    with pytest.raises(TypeError, match="only inside a Numba-compiled function"):
        fr.jit.stream(KEY, 0)


def test_the_example_agrees_with_its_peers():
    interval, quantiles = runpy.run_path(ROOT / "examples" / "simulations.py")["main"](2000, 2000, 20_000)
    np.testing.assert_allclose(*interval, rtol=0.01)
    np.testing.assert_allclose(*quantiles, rtol=0.05)


def rounding_sensitive(key):
    s = fr.jit.stream(key, 0)
    return [(s.wald(1.0 + i, 3.0), s.f(3.0 + i, 7.0), s.poisson(50.0 - i)) for i in range(60)]


def test_a_users_fastmath_does_not_reach_the_samplers():
    """In a process of its own, since a sampler keeps the options that it was first compiled with."""
    code = f"import numba, numpy as np, fastrand as fr\n{inspect.getsource(rounding_sensitive)}"
    printed = run_python(f"{code}\nprint(numba.njit(fastmath=True)(rounding_sensitive)(fr.default_rng(0).key()))")
    assert printed == str(numba.njit(rounding_sensitive)(KEY))
