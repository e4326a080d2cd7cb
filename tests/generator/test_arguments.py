"""Shapes, dtypes, `out` and the ways of holding a parameter, which the driver handles for all methods."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import fastrand as fr
from tests.generator.test_laws import CONTINUOUS, LAWS, WITH_PARAMETERS
from tests.support.holdings import HOLDINGS

SHAPES = np.linspace(0.2, 5, 1200).reshape(30, 40)


def fresh():
    return fr.default_rng(3)


@pytest.mark.parametrize("method", LAWS)
def test_result_types(method):
    draw, parameters = getattr(fresh(), method), LAWS[method][1][0]
    expected = float if method in CONTINUOUS else {"integers": np.int64, "bernoulli": bool}.get(method, int)
    assert type(draw(*parameters)) is type(draw(*map(np.array, parameters))) is expected
    for size, shape in [
        ((), ()),
        (0, (0,)),
        ((3, 0), (3, 0)),
        ([2, 1], (2, 1)),
        (np.int8(3), (3,)),
        (np.array([4]), (4,)),
    ]:
        result = draw(*parameters, size=size)
        assert (type(result), result.shape, result.dtype) == (np.ndarray, shape, np.dtype(expected))


@given(
    hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, max_side=13),
    st.sampled_from(["f8", "f4", "i8", "i4", "u2"]),
    st.integers(1, 3),
)
def test_each_element_gets_the_parameters_that_broadcasting_gives_it(shapes, dtype, copies):
    loc, scale = (np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype) for shape in shapes.input_shapes)
    size = (copies, *shapes.result_shape)
    np.testing.assert_allclose(fresh().normal(loc, scale, size), loc + scale * fresh().standard_normal(size), atol=1e-9)


@pytest.mark.parametrize("shape", [(70_001,), (3, 1), (1, 1)])
def test_broadcasting_across_blocks(shape):
    loc = np.arange(np.prod(shape), dtype=float).reshape(shape)
    np.testing.assert_array_equal(fresh().normal(loc, 0, (2, 3, 70_001)), np.broadcast_to(loc, (2, 3, 70_001)))


@pytest.mark.parametrize(
    "hold", [*HOLDINGS.values(), np.ndarray.tolist, pd.DataFrame, np.matrix, lambda x: x.astype(object)]
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_parameters_however_they_are_held(hold):
    np.testing.assert_array_equal(fresh().gamma(hold(SHAPES)), fresh().gamma(SHAPES))
    counts = (SHAPES * 100).astype(np.int16)
    np.testing.assert_array_equal(fresh().binomial(hold(counts), 0.3), fresh().binomial(counts, 0.3))
    np.testing.assert_array_equal(fresh().integers(hold(counts)), fresh().integers(counts))


def test_torch_parameters():
    torch = pytest.importorskip("torch")
    np.testing.assert_array_equal(fresh().gamma(torch.from_numpy(SHAPES).T), fresh().gamma(SHAPES.T))
    with pytest.raises(TypeError, match=r"shape cannot be read as an array.*detach"):
        fresh().gamma(torch.ones(3, requires_grad=True))


@pytest.mark.parametrize("size", [None, 9, 50_000])
def test_every_spelling_of_a_number_gives_the_same_values(size):
    spellings = 2, 2.0, np.float32(2), np.uint8(2), np.float64(2), np.array(2), Fraction(2), Decimal(2)
    for method in ("gamma", "poisson"):
        assert len({np.asarray(getattr(fresh(), method)(value, size=size)).tobytes() for value in spellings}) == 1
    assert np.all(fresh().binomial(1e3, 0.5, size) == fresh().binomial(1000, 0.5, size))


@pytest.mark.parametrize("name", ["strided", "reversed", "fortran", "big-endian", "unaligned", "unmasked"])
def test_out_of_any_layout(name):
    out = HOLDINGS[name](np.zeros_like(SHAPES))
    assert fresh().gamma(SHAPES, out=out) is out
    np.testing.assert_array_equal(out, fresh().gamma(SHAPES))


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x[0], lambda x: x[::-1], lambda x: x[:, :1]])
def test_out_that_is_also_the_parameter(view):
    out = SHAPES.copy()
    np.testing.assert_array_equal(
        fresh().standard_gamma(view(out), out=out), fresh().gamma(view(SHAPES), size=out.shape)
    )


def test_out_sets_the_dtype():
    np.testing.assert_array_equal(fresh().random(out=np.empty(9, "f4")), fresh().random(9, "float32"), strict=True)


@pytest.mark.parametrize("size", [10, 10**5])
def test_a_count_too_large_for_its_dtype_is_an_error_and_leaves_out_alone(size):
    out = np.zeros(size, np.int8)
    for options in [{"out": out}, {"size": size, "dtype": np.int8}]:
        with pytest.raises(OverflowError, match="does not fit dtype=int8"):
            fresh().poisson(200, **options)
    assert not out.any()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda rng: rng.normal("1"), TypeError, "loc must hold real numbers"),
        (lambda rng: rng.normal(None), TypeError, "loc must hold real numbers"),
        (lambda rng: rng.normal(1j), TypeError, "loc must hold real numbers"),
        (lambda rng: rng.normal(10**400), OverflowError, "loc is too large"),
        (lambda rng: rng.normal([[1], [1, 2]]), ValueError, "loc cannot be read"),
        (lambda rng: rng.normal(np.ma.masked_equal([1, 2], 2)), ValueError, "loc has 1 masked or null"),
        (lambda rng: rng.normal(pd.array([1.0, None])), ValueError, "loc has 1 masked or null"),
        (lambda rng: rng.normal([1, 2], [1, 2, 3]), ValueError, r"loc of shape \(2,\) and scale of shape \(3,\)"),
        (lambda rng: rng.normal([1, 2], size=3), ValueError, r"Output size \(3,\)"),
        (lambda rng: rng.normal(size=-1), ValueError, "size=-1"),
        (lambda rng: rng.normal(size=2.0), TypeError, "size must be"),
        (lambda rng: rng.normal(size=10**15), MemoryError, "size asks for"),
        (lambda rng: rng.normal(size=(2**40, 2**40)), ValueError, "size asks for"),
        (lambda rng: rng.normal(dtype="f2"), TypeError, "use one of float64, float32"),
        (lambda rng: rng.normal(dtype=[1]), TypeError, "dtype="),
        (lambda rng: rng.normal(out=[0.0]), TypeError, "out must be a NumPy array"),
        (lambda rng: rng.normal(out=np.zeros(2, int)), TypeError, "out's dtype"),
        (lambda rng: rng.normal(out=np.zeros(2), dtype="f4"), TypeError, "out has dtype float64"),
        (lambda rng: rng.normal(out=np.zeros(2), size=3), ValueError, "out has shape"),
        (lambda rng: rng.normal(out=np.broadcast_to(0.0, 2)), ValueError, "out is read-only"),
        (lambda rng: rng.standard_gamma(1, out=np.zeros(4)[::2]), ValueError, r"gamma\(out=\) takes any layout"),
        (lambda rng: rng.uniform([0, 5], [[9], [3]]), ValueError, r"low\[1\]=5, high\[1, 0\]=3"),
        (lambda rng: rng.uniform(-(10**308), 10**308), OverflowError, "high - low must be finite"),
        (lambda rng: rng.binomial(np.nan, 0.5), ValueError, "n must be finite"),
        (lambda rng: rng.binomial(2**63, 0.5), ValueError, "n must be finite and fit int64"),
        (lambda rng: rng.integers(300, dtype="u1"), ValueError, "high=300 is out of bounds for uint8"),
        (lambda rng: rng.integers(np.nan), ValueError, "high must hold integers"),
        (lambda rng: rng.truncated_normal(2, 1, 0, 2**64), ValueError, "low must be below high"),
    ],
)
def test_errors_name_the_argument(call, error, message):
    with pytest.raises(error, match=message):
        call(fresh())


ANY_NUMBER = st.floats() | st.floats(0, 1) | st.floats(0, 100) | st.integers(-(2**65), 2**65) | st.integers(0, 1000)


@pytest.mark.parametrize("method", WITH_PARAMETERS)
@given(data=st.data())
@settings(max_examples=150)
def test_any_parameters_give_possible_values_or_a_clear_error(method, data):
    parameters = [data.draw(ANY_NUMBER) for _ in LAWS[method][1][0]]
    passed = [[value] * 2 for value in parameters] if data.draw(st.booleans()) else parameters
    try:
        sample = getattr(fresh(), method)(*passed, size=(data.draw(st.sampled_from([1, 20, 2500])), 2))
    except (ValueError, TypeError, OverflowError) as error:
        assert len(str(error)) > 10
        return
    one = getattr(fresh(), method)(*parameters)
    if all(value == 0 or 1e-300 < abs(value) < 1e150 for value in parameters):
        low, high = SUPPORTS.get(method, lambda *_: (0, np.inf))(*parameters)
        assert low <= one <= high
        assert low <= sample.min().item() and sample.max().item() <= high


SUPPORTS = {
    **dict.fromkeys(
        ["normal", "loggamma", "standard_t", "gumbel", "laplace", "logistic"], lambda *_: (-np.inf, np.inf)
    ),
    **dict.fromkeys(["beta", "power", "bernoulli"], lambda *_: (0, 1)),
    **dict.fromkeys(["geometric", "logseries", "zipf"], lambda _: (1, np.inf)),
    **dict.fromkeys(["uniform", "truncated_normal"], lambda low, high, *_: (float(low), float(high))),
    "integers": lambda low, high: (int(low), int(high) - 1),
    "triangular": lambda left, _, right: (float(left), float(right)),
    "vonmises": lambda *_: (-np.pi, np.pi),
    "binomial": lambda n, _: (0, int(n)),
    "hypergeometric": lambda good, bad, n: (max(0, int(n) - int(bad)), min(int(good), int(n))),
}
