import copy
import functools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastrand as fr
from fastrand import RandomSelectSubpolicy
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_outcomes


def append(label, row):
    return [*row, label]


def tag(label):
    return functools.partial(append, label)


def wide(rng=None):
    """A policy whose choices are almost never the same twice."""
    return RandomSelectSubpolicy([[(tag(i), 0.5) for i in range(64)]], rng=rng)


def test_reference_row():
    first = [(lambda x: np.pad(x, (0, 4 - len(x))), 0.5), (lambda x: np.concatenate([x, x]), 1)]
    second = [(lambda x: x[:2], 0.5), (lambda x: (x, x), 1), (lambda x, y: np.concatenate([x, y]), 1)]
    policy, row = RandomSelectSubpolicy([first, second], rng=0), np.array([1, 2, 3])
    outcomes = [(1, 2, 1, 2), (1, 2, 3, 1, 2, 3), (1, 2, 3, 0, 1, 2, 3, 0)]
    for results in [policy(row) for _ in range(4000)], policy.batch([row] * 4000, keys=range(4000)):
        assert_counts(np.bincount([outcomes.index(tuple(result)) for result in results]), [0.25, 0.5, 0.25])


@pytest.mark.parametrize("keys", [None, np.arange(200_000), (3, np.arange(200_000) << 32)], ids=["no", "int", "pair"])
def test_picks_are_uniform_and_coins_independent(keys):
    policy = RandomSelectSubpolicy([[(abs, 0.3), (abs, 0.6)], [(abs, 0.0), (abs, 1.0)], [(abs, 0.001)]], rng=1)
    plan = policy.plan(200_000, keys=keys)
    rows = np.column_stack([plan.subpolicy, plan.ops])
    chances = {(0, -1, -1): 0.28, (0, 0, -1): 0.12, (0, 1, -1): 0.42, (0, 0, 1): 0.18, (1, 3, -1): 1}
    chances |= {(2, 4, -1): 0.001, (2, -1, -1): 0.999}
    assert_outcomes(rows, {row: chance / 3 for row, chance in chances.items()})
    assert_counts(np.bincount(plan.subpolicy[::2] * 3 + plan.subpolicy[1::2]), np.full(9, 1 / 9))
    with pytest.raises(AssertionError):  # As when both ops share one coin.
        chances |= {(0, -1, -1): 0.4, (0, 0, -1): 0, (0, 1, -1): 0.3, (0, 0, 1): 0.3}
        assert_outcomes(rows, {row: chance / 3 for row, chance in chances.items()})


def test_a_nested_policy_fires_half_the_time_and_equal_seeds_do_not_correlate():
    inner = [RandomSelectSubpolicy([[(tag(0), 1)], [(tag(1), 1)]], rng=5) for _ in range(2)]
    results = RandomSelectSubpolicy([[(inner[0], 0.5), (inner[1], 1)]], rng=5).batch([[]] * 20_000)
    outcomes = [[0], [1], [0, 0], [0, 1], [1, 0], [1, 1]]
    assert_counts(np.bincount([outcomes.index(result) for result in results]), np.array([2, 2, 1, 1, 1, 1]) / 8)


def test_runaway_nesting_is_refused():
    policy = abs
    for _ in range(10):
        policy = RandomSelectSubpolicy([[(policy, 0.5)]] * 10)
    with pytest.raises(ValueError, match="over 100000 ops"):
        policy(1)


@pytest.mark.parametrize("leaf", [fr.vision.Invert(), fr.vision.RandAugment(0)], ids=repr)
def test_a_policy_shared_forty_levels_deep_is_refused_in_every_way(leaf):
    for nest in lambda op: RandomSelectSubpolicy([[(op, 1), (op, 1)]]), lambda op: fr.vision.Compose([op, op]):
        policy = functools.reduce(lambda op, _, nest=nest: nest(op), range(40), leaf)
        for call in policy.to_json, policy.plan, functools.partial(policy.output_dtype, "u1"):
            with pytest.raises(ValueError, match="over 100000 ops"):
                call()
        assert repr(policy).endswith(f"of {2**40} ops>")


@pytest.mark.parametrize("rows", [1, 2, 3])
@pytest.mark.parametrize("hold", [np.array, list], ids=["arrays", "lists"])
def test_a_tuple_of_columns_gives_a_key_for_each_row(rows, hold):
    videos, frames, policy = [7, 7, 8][:rows], [0, 1, 0][:rows], wide(0)
    pairs = list(zip(videos, frames, strict=True))
    assert policy.plan(keys=(hold(videos), hold(frames))) == policy.plan(keys=pairs) == policy.plan(keys=tuple(pairs))
    assert policy.plan(keys=(3, hold(videos), tuple(frames))) == policy.plan(keys=[(3, *pair) for pair in pairs])


def test_columns():
    row = object()
    assert RandomSelectSubpolicy([[(abs, 0)]])(row) is row
    assert RandomSelectSubpolicy([[(abs, 0)]])(row, 2) == (row, 2)
    assert RandomSelectSubpolicy([[(divmod, 1)]])(7, 2) == (3, 1)
    assert RandomSelectSubpolicy([[(divmod, 1), (max, 1)]]).batch([(7, 2), (9, 5)]) == [3, 4]
    quotients, remainders = RandomSelectSubpolicy([[(lambda x: divmod(x, 3), 1)]]).batch(np.arange(6).reshape(3, 2))
    assert_array_equal(quotients * 3 + remainders, np.arange(6).reshape(3, 2))


def test_an_array_is_stacked_again_or_the_error_says_why_not():
    policy = RandomSelectSubpolicy([[(lambda x: x[:1], 0.5)]], rng=0)
    with pytest.raises(ValueError, match=r"shape \(\d,\).*list\(images\)"):
        policy.batch(np.ones((50, 3)))
    assert policy.batch(np.ones((0, 3))).shape == (0, 3)
    out = np.empty((4, 3))
    assert RandomSelectSubpolicy([[(np.negative, 1)]]).batch(np.ones((4, 3)), out=out) is out
    assert (out == -1).all()


def test_a_failing_op_is_named():
    with pytest.raises(TypeError) as caught:
        RandomSelectSubpolicy([[(str, 1), (abs, 1)]])(1)
    assert "[0][1] abs" in caught.value.__notes__[0]


def test_schema_facts():
    class Split:
        num_inputs, num_outputs = 1, 2

        def __call__(self, x):
            return x, x

        def output_dtype(self, dtype):
            return np.int16

    agreeing = RandomSelectSubpolicy([[(Split(), 1)], [(RandomSelectSubpolicy([[(Split(), 1)]]), 1)]])
    assert (agreeing.num_inputs, agreeing.num_outputs, agreeing.output_dtype("u1")) == (1, 2, np.int16)
    mixed = RandomSelectSubpolicy([[(Split(), 1), (fr.vision.Invert(), 1)]])
    assert (mixed.num_inputs, mixed.num_outputs) == (1, None) and mixed.output_dtype("u1") is None
    assert RandomSelectSubpolicy([[(lambda x, y: x, 1)]]).num_inputs == 2
    assert RandomSelectSubpolicy([[(lambda x, y: x, 1), (lambda x: x, 1)]]).num_inputs is None
    assert RandomSelectSubpolicy([[(lambda *row: row, 1)]]).num_inputs is None
    assert fr.vision.Compose([fr.vision.AutoAugment(), fr.vision.Normalize(0, 1)]).output_dtype("u1") == np.float32


@pytest.mark.parametrize(
    ("policy", "error", "message"),
    [
        ([], ValueError, "policy is empty"),
        ([[(abs, 1)], []], ValueError, r"policy\[1\] is empty"),
        ([[(abs, 1)], [abs]], ValueError, r"policy\[1\]\[0\] must be a pair"),
        ([(abs, 1)], ValueError, r"policy\[0\]\[0\] must be a pair"),
        ([[(abs, 1, 2)]], ValueError, r"policy\[0\]\[0\] must be a pair"),
        ([[(abs, 1), (abs, 1.01)]], ValueError, r"policy\[0\]\[1\] must be from 0 to 1"),
        ([[(abs, -0.1)]], ValueError, r"policy\[0\]\[0\]"),
        ([[(abs, np.nan)]], ValueError, r"policy\[0\]\[0\]"),
        ([[(abs, "1")]], TypeError, r"policy\[0\]\[0\] must be a number"),
        ([[(abs, 1)], [(3, 1)]], TypeError, r"policy\[1\]\[0\] must be callable"),
        ("imagenet", TypeError, "list of sub-policies"),
    ],
)
def test_bad_policies(policy, error, message):
    with pytest.raises(error, match=message):
        RandomSelectSubpolicy(policy)


@given(st.lists(st.tuples(*[st.integers(-(2**63), 2**64 - 1)] * 2), max_size=5), st.integers(0, 2**130))
def test_a_key_gives_the_same_draw_in_every_way(keys, seed):
    policy = wide(seed)
    singly = [policy([], key=key) for key in keys]
    policy([])
    assert policy.batch([[]] * len(keys), keys=keys) == singly
    assert wide(seed).batch([[]] * len(keys), plan=policy.plan(keys=keys[::-1])[::-1]) == singly


def test_keys_and_seeds_all_differ():
    keys = [0, 1, -1, 2**63, (0, 0), (0, 1), (1, 0), (0, 0, 0), (1, 2), (2, 1)]
    results = [tuple(wide(seed)([], key=key)) for seed in range(3) for key in keys] + [tuple(wide(0)([]))]
    assert len(set(results)) == len(results)


@pytest.mark.parametrize("holding", HOLDINGS)
def test_keys_as_users_hold_them(holding):
    policy, pairs = wide(0), [(7, i) for i in range(5)]
    plan = policy.plan(keys=pairs)
    assert policy.plan(keys=HOLDINGS[holding](np.array(pairs, np.int32))) == plan
    assert policy.plan(keys=(np.int8(7), range(5))) == policy.plan(keys=tuple(pairs)) == plan
    assert policy([], key=np.array([7, 3])) == policy([], plan=plan[3])
    assert policy([], key=np.uint8(3)) == policy([], key=(3,)) == policy([], key=np.array(3))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: p([], key=1.5), TypeError, "key must be an integer"),
        (lambda p: p([], key="a"), TypeError, "key must be an integer"),
        (lambda p: p([], key=()), TypeError, "key must be an integer"),
        (lambda p: p([], key=2**64), ValueError, "64 bits"),
        (lambda p: p.plan(keys=[1, 2.5]), TypeError, r"keys\[1\]"),
        (lambda p: p.plan(keys=np.ones(2)), TypeError, "keys must hold integers"),
        (lambda p: p.plan(keys=[(1, 2), (3,)]), ValueError, "same number of parts"),
        (lambda p: p.plan(keys=(0, [1], [1, 2])), ValueError, "different lengths"),
        (lambda p: p.plan(keys=3), ValueError, "for each row"),
        (lambda p: p.plan(3, keys=[1]), ValueError, "n=3"),
        (lambda p: p.plan(-1), ValueError, "n=-1"),
        (lambda p: p.plan(10**15), MemoryError, "n asks for"),
        (lambda p: p.batch([[]], keys=[1, 2]), ValueError, "keys has 2 rows"),
        (lambda p: p.batch([[]], plan=p.plan(2)), ValueError, "plan has 2 rows"),
        (lambda p: p.batch([[]], plan=p.plan(), keys=[1]), ValueError, "not both"),
        (lambda p: p.batch([[]], plan=[0]), TypeError, "policy.plan"),
        (lambda p: p([], plan=fr.vision.Invert().plan()), ValueError, "another policy"),
        (lambda p: p.batch(3), TypeError, "images must be"),
    ],
)
def test_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call(wide())


def test_a_seeded_run_repeats_however_it_is_batched():
    one, other = wide(3), wide(np.int64(3))
    assert [one([]) for _ in range(6)] == [*other.batch([[]] * 2), *other.batch([[]] * 4, plan=other.plan(4))]
    for twin in pickle.loads(pickle.dumps(other)), copy.deepcopy(other):
        assert twin.plan(3) == copy.copy(one).plan(3)


def test_a_generator_seeds_each_policy_differently():
    rng = np.random.default_rng(0)
    first, second = wide(rng), wide(rng)
    assert first.seed == wide(np.random.default_rng(0)).seed != second.seed
    assert wide(first.seed).plan(4) == first.plan(4)


def test_copies_of_an_unseeded_policy_share_keyed_draws_alone():
    policy = wide()
    twin = pickle.loads(pickle.dumps(policy))
    assert policy.seed is None and policy([]) != twin([])
    assert policy([], key=1) == twin([], key=1) != wide()([], key=1)


def test_an_unseeded_policy_inherits_from_seeded_parts():
    def two_views():
        shared = wide(0)
        return [fr.vision.Compose([shared])([]) for _ in range(2)]

    first, second = two_views()
    assert [first, second] == two_views() and first != second


def test_threads_never_share_a_draw():
    policy = wide(0)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: tuple(policy([])), range(2000)))
    assert set(results) == set(map(tuple, wide(0).batch([[]] * 2000)))


def test_a_plan_can_be_inspected_sliced_and_pickled():
    policy = RandomSelectSubpolicy([[(abs, 1)], [(abs, 0), (str, 1)]], rng=0)
    plan = policy.plan(20)
    assert [plan.describe(i) for i in range(20)] == [[["[0][0] abs"], ["[1][1] str"]][k] for k in plan.subpolicy]
    assert policy.batch([-1] * 20, plan=pickle.loads(pickle.dumps(plan))) == [[1, "-1"][k] for k in plan.subpolicy]
    assert (plan[plan.subpolicy == 1].subpolicy == 1).all() and len(plan[[]]) == 0 and len(list(plan)) == 20
    assert repr(plan).startswith("Plan of 20 rows\n  0: [")
    with pytest.raises(ValueError, match="read-only"):
        plan.ops[0] = 99
