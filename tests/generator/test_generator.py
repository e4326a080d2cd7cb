"""The generator as an object: seeding, storing, and standing in for NumPy's."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats._distr_params import distcont, distdiscrete

import fastrand as fr
from tests.support.stats import assert_follows

BIT_GENERATORS = np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937, np.random.Philox, np.random.SFC64


class Labelled(fr.Generator):
    pass


@pytest.mark.parametrize("kind", BIT_GENERATORS)
@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_clone_keeps_the_type_and_the_stream(kind, clone):
    rng = Labelled(kind(5))
    rng.label = "kept"
    rng.random(3)
    twin = clone(rng)
    assert (type(twin), twin.label) == (Labelled, "kept")
    assert twin.normal(size=5).tolist() == rng.normal(size=5).tolist()
    assert twin.spawn(1)[0].random() == rng.spawn(1)[0].random()


def test_a_stored_generator_opens():
    rng = pickle.loads(Path(__file__).with_name("generator-seed-5.pickle").read_bytes())
    assert type(rng) is fr.Generator
    assert rng.bit_generator.state == np.random.PCG64(5).state
    assert rng.random() == fr.default_rng(5).random()


def test_spawn_keeps_the_type():
    assert [type(child) for child in fr.default_rng(0).spawn(2)] == [fr.Generator] * 2


@pytest.mark.parametrize("kind", BIT_GENERATORS)
def test_a_key_is_the_next_two_64_bit_words(kind):
    expected = np.random.Generator(kind(1)).integers(2**64, size=6, dtype=np.uint64)
    rng = fr.Generator(kind(1))
    rng.random(5)
    rng.gamma(2, size=10**5)
    assert list(rng.key()) == expected[4:].tolist()


def test_setting_the_state_rewinds():
    rng = fr.default_rng()
    state, first = rng.bit_generator.state, rng.random(4)
    rng.bit_generator.state = state
    assert rng.random(4).tolist() == first.tolist()


def test_default_rng():
    ours, theirs = fr.default_rng(0), np.random.default_rng(0)
    assert fr.default_rng(ours) is ours is np.random.default_rng(ours)
    assert fr.default_rng(theirs).bit_generator is theirs.bit_generator
    assert fr.default_rng().random() != fr.default_rng().random()
    with pytest.raises(ValueError, match="seed=-1"):
        fr.default_rng(-1)


def test_threads_sharing_a_generator_get_each_key_once():
    shared, alone = fr.default_rng(0), fr.default_rng(0)
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: shared.random(100)[0], range(4000)))
    assert sorted(seen) == sorted(alone.random(100)[0] for _ in range(4000))


def test_scipy_and_pandas_reach_our_kernels():
    assert (
        stats.gamma.rvs(2.5, size=4, random_state=fr.default_rng(0)).tolist()
        == fr.default_rng(0).gamma(2.5, size=4).tolist()
    )
    rows = pd.Series(range(100)).sample(5, random_state=fr.default_rng(0))
    assert rows.tolist() == fr.default_rng(0).choice(100, 5, replace=False).tolist()


def draws_for_itself(name):
    """False for those that SciPy draws by inverting their CDF, which only tests `uniform`, slowly."""
    return type(getattr(stats, name))._rvs not in (stats.rv_continuous._rvs, stats.rv_discrete._rvs)


SLOW_ORACLES = {"levy_stable", "geninvgauss", "genhyperbolic", "norminvgauss", "vonmises", "yulesimon", "betanbinom"}


@pytest.mark.parametrize(
    ("name", "shapes"), [row for row in distcont + distdiscrete if draws_for_itself(row[0])], ids=str
)
def test_scipy_rvs(name, shapes):
    law, rng = getattr(stats, name)(*shapes), fr.default_rng(1)
    assert np.ndim(law.rvs(random_state=rng)) == 0
    sample = law.rvs((50, 100), random_state=rng)
    if name in SLOW_ORACLES:
        assert stats.ks_2samp(sample.ravel(), law.rvs(5000, random_state=1)).pvalue > 1e-4
    else:
        assert_follows(sample, law)


@pytest.mark.parametrize("items", [[2**63 + 1, -1], ["a", 1], [2**53 + 1, 0.5], [None, "a"]])
def test_items_are_chosen_and_reordered_as_they_are(items):
    rng = fr.default_rng(0)
    for result in rng.permutation(items), rng.permuted(items), rng.choice(items, 2, replace=False):
        assert set(result.tolist()) == set(items)


def test_a_series_of_strings_keeps_its_missing_values():
    assert pd.isna(fr.default_rng(0).permutation(pd.Series(["a", None]))).sum() == 1
