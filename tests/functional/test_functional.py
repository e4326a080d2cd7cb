import copy
import pickle
import pydoc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fastrand as fr
from fastrand import Functional
from tests.support.stats import assert_follows, assert_outcomes

BUILT_IN = (
    *("UniqueWithCounts", "Unique", "RandomGamma", "UniformSampling", "UniqueUniformFill"),
    *("UniformFill", "UniformIntFill", "GaussianFill", "RandomSelectSubpolicy", "Shuffle"),
)


def lists(result):
    return [output.tolist() for output in result]


def test_an_output_has_many_names():
    out, index, count = result = Functional.UniqueWithCounts([2, 3, 3, 1, 5, 3], dtype="int32")
    assert lists(result) == [[2, 3, 1, 5], [0, 1, 1, 2, 3, 1], [1, 3, 1, 1]]
    assert result[0] is result["out"] is result.out is result["output_0"] is result.output_0 is out
    assert result.index is index and result.count is result[-1] is count and count.dtype == np.int32
    assert isinstance(result, fr.Outputs) and result._fields == tuple(result._asdict()) == ("out", "index", "count")
    with pytest.raises(KeyError, match="no output 'counts'"):
        result["counts"]


def test_results_and_ops_can_be_sent_to_other_processes():
    for clone in (copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
        assert clone(Functional.Unique([5, 3])).remapping.tolist() == [1, 0]
        assert clone(Functional.Unique) is Functional.Unique
        assert {clone(fr.schema("Shuffle"))} == {fr.schema("Shuffle")}


def test_unique():
    assert lists(Functional.Unique([5, 3, 5, 9, 3])) == [[3, 5, 9], [1, 0, 1, 2, 0]]
    assert lists(Functional.Unique([5, 3, 5, 9, 3], num_output=1, device_option="cpu")) == [[3, 5, 9]]


def test_ops_give_what_their_functions_give():
    (samples,) = Functional.RandomGamma([4], [1, 2], 3, dtype="f4", rng=0)
    np.testing.assert_array_equal(samples, fr.random_gamma([4], [1, 2], 3, dtype="f4", rng=0), strict=True)
    result = Functional.UniformSampling([3, 10], num_samples=5, num_elements=100, rng=0)
    assert lists(result) == lists(fr.uniform_sampling([3, 10], 5, 100, rng=0))


@pytest.mark.parametrize("name", ["UniformFill", "UniformIntFill", "GaussianFill", "UniqueUniformFill"])
def test_the_shape_rule(name):
    def shape(*inputs, **arguments):
        bounds = {"min": 0, "max": 999} if name.startswith("Unique") else {}
        return getattr(Functional, name)(*inputs, **arguments, **bounds).output.shape

    assert shape() == ()
    assert shape(shape=[2, 3]) == (2, 3)
    assert shape(np.zeros((4, 0))) == (4, 0)
    assert shape(np.array([4, 2]), input_as_shape=True, extra_shape=[3]) == (4, 2, 3)
    assert shape([4, 2], extra_shape=(3,)) == (2, 3)
    with pytest.raises(ValueError, match="shape= cannot be given with an input"):
        shape([1], shape=[1])
    with pytest.raises(ValueError, match="needs an input"):
        shape(input_as_shape=True)


@pytest.mark.parametrize(
    ("name", "arguments", "dtype", "law"),
    [
        ("UniformFill", {"min": -1, "max": 3}, np.float32, stats.uniform(-1, 4)),
        ("UniformIntFill", {"min": -1, "max": 3}, np.int32, stats.randint(-1, 4)),
        ("GaussianFill", {"mean": 2, "std": 3}, np.float32, stats.norm(2, 3)),
    ],
)
def test_fills(name, arguments, dtype, law):
    (output,) = getattr(Functional, name)(shape=[10**5], rng=0, **arguments)
    assert output.dtype == dtype
    assert_follows(output, law)


def test_unique_uniform_fill_is_uniform_over_what_is_not_avoided():
    rng = fr.default_rng(0)
    rows = [Functional.UniqueUniformFill([0, 0], [-1, -1, 50], min=-2, max=1, rng=rng).output for _ in range(3000)]
    assert rows[0].dtype == np.int32
    assert_outcomes(rows, {(a, b): 1 / 6 for a in (-2, 0, 1) for b in (-2, 0, 1) if a != b})


@given(st.integers(-(2**63), 2**63 - 30), st.integers(0, 20), st.lists(st.integers(-5, 25)))
def test_unique_uniform_fill_can_take_everything_that_is_left(least, width, offsets):
    avoid = [max(least + offset, -(2**63)) for offset in offsets]
    left = sorted(set(range(least, least + width + 1)) - set(avoid))
    arguments = {"min": least, "max": least + width, "dtype": np.int64}
    assert sorted(Functional.UniqueUniformFill(None, avoid, shape=len(left), **arguments).output.tolist()) == left
    with pytest.raises(ValueError, match="cannot be filled"):
        Functional.UniqueUniformFill(None, avoid, shape=len(left) + 1, **arguments)


def test_subpolicy_asks_for_its_number_of_outputs():
    policy = [[(lambda x: (x, -x), 1.0)]]
    with pytest.raises(ValueError, match="pass num_output="):
        Functional.RandomSelectSubpolicy(np.ones(1), policy=policy)
    for given_as in (policy, fr.RandomSelectSubpolicy(policy)):
        assert lists(Functional.RandomSelectSubpolicy(np.ones(1), policy=given_as, num_output=2, rng=0)) == [[1], [-1]]
    with pytest.raises(ValueError, match="gave 2 of the 3 outputs"):
        Functional.RandomSelectSubpolicy(np.ones(1), policy=policy, num_output=3)


def test_shuffle_is_in_place():
    x = np.arange(40).reshape(2, 20)
    result = Functional.Shuffle(x, axis=1, rng=0)
    assert result.x is result.input_0 is result["input_0"] is result.output_0 is x
    assert x[0].tolist() != sorted(x[0]) == list(range(20)) and (x[1] == x[0] + 20).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Functional.unique_with_count, AttributeError, "did you mean 'UniqueWithCounts'"),
        (lambda: Functional.__wrapped__, AttributeError, "no op"),
        (lambda: fr.schema("Uniqe"), ValueError, "did you mean 'Unique'"),
        (lambda: Functional.Unique(), ValueError, "Unique takes 1 input, not 0"),
        (lambda: Functional.RandomGamma(1, 2, 3, 4), ValueError, "RandomGamma takes 2 or 3 inputs, not 4"),
        (lambda: Functional.Unique([1], num_output=3), ValueError, "Unique gives 1 or 2 outputs, not num_output=3"),
        (lambda: Functional.Unique([1], num_output=1.0), TypeError, "num_output must be an integer"),
        (lambda: Functional.GaussianFill(sdt=1), TypeError, "no argument 'sdt'; did you mean 'std'"),
        (lambda: Functional.RandomGamma(1, 2, beta=1), TypeError, "input 'beta' by position"),
        (lambda: Functional.UniformSampling([1], num_samples=2), TypeError, "needs num_elements="),
        (lambda: Functional.Unique([1], device_option="cuda"), ValueError, "device_option='cuda'"),
        (lambda: Functional.UniformFill(min=2), ValueError, "max"),
        (lambda: Functional.GaussianFill(std=-1), ValueError, "std"),
        (lambda: Functional.UniformIntFill(max=2**31), ValueError, "max=2147483648"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_dir_and_help_show_the_ops():
    text = pydoc.render_doc(Functional, renderer=pydoc.plaintext)
    for name in BUILT_IN:
        assert name in dir(Functional) and f"{name}(" in text and fr.schema(name).name == name


def test_a_schema_is_read_from_the_signature():
    @fr.register_op(outputs="total")
    def WeightedSum(x, y=0, *, weight, bias=0):
        return weight * (x + y) + bias

    schema = fr.schema("WeightedSum")
    assert (schema.inputs, schema.input_counts, schema.required) == (("x", "y"), range(1, 3), {"weight"})
    assert Functional.WeightedSum(1, y=2, weight=3).total == WeightedSum(1, 2, weight=3) == 9
    assert "WeightedSum" in dir(Functional)


def test_allowed_computed_and_unbounded_counts():
    fr.register_op("Negate", num_inputs={1, 3}, num_outputs=lambda inputs: inputs)(lambda *xs: tuple(-x for x in xs))
    fr.register_op("Chunks", num_outputs=(1, None))(lambda x, *, num_output: tuple(np.split(x, num_output)))
    assert Functional.Negate(1, 2, 3) == (-1, -2, -3)
    assert Functional.Chunks(np.arange(6), num_output=3).output_2.tolist() == [4, 5]
    with pytest.raises(ValueError, match="Negate takes 1 or 3 inputs, not 2"):
        Functional.Negate(1, 2)
    with pytest.raises(ValueError, match="Negate gives 3 outputs"):
        Functional.Negate(1, 2, 3, num_output=2)


def test_only_the_same_definition_may_take_a_name_again():
    for value in (1, 2):
        fr.register_op("Again")(lambda value=value: value)
    assert Functional.Again() == (2,)
    for name in ("Again", "Unique"):
        with pytest.raises(ValueError, match="already registered"):
            fr.register_op(name)(lists)


@pytest.mark.parametrize(
    "options",
    [
        {"name": "two words"},
        {"outputs": ["a", "a"]},
        {"outputs": ["output_1"]},
        {"num_inputs": (2, 1)},
        {"num_outputs": "2"},
    ],
)
def test_a_bad_schema_registers_nothing(options):
    with pytest.raises((ValueError, TypeError)):
        fr.register_op(**{"name": "Bad"} | options)(lists)
    assert not hasattr(Functional, "Bad")
