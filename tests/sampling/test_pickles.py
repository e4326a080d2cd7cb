import copy
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import fastrand as fr

STORED = Path(__file__).with_name("samplers-v1.pickle")  # A pickle of samplers(). Never write it again.


def samplers():
    pairs, weights = ([0, 0, 2, 2], [4, 1, 0, 3]), np.float32([1, 0, 2, 4, 0.5])
    return [
        fr.AliasTable(weights),
        fr.NegativeSampler.from_pairs(*pairs, shape=(3, 5)),
        fr.NegativeSampler.from_pairs(*pairs, shape=(3, 5), weights=weights),
        fr.CandidateSampler(5),
        fr.CandidateSampler(5, weights=weights),
    ]


def draw(sampler):
    if isinstance(sampler, fr.AliasTable):
        return sampler.sample(200, rng=1).tolist()
    return [part.tolist() for part in sampler.sample([0, 1, 2] * 20, 2, rng=1)]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_draws_the_same(duplicate):
    for sampler in samplers():
        assert draw(duplicate(sampler)) == draw(sampler)


def test_stored_samplers_still_open():
    assert list(map(draw, pickle.loads(STORED.read_bytes()))) == list(map(draw, samplers()))


def test_pickles_name_only_public_classes():
    operations = pickletools.genops(pickle.dumps(samplers(), 3))
    named = {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}
    assert named == {"fastrand AliasTable", "fastrand NegativeSampler", "fastrand CandidateSampler"}


def test_results_pickle():
    results = fr.uniform_sampling([1], 1, 2), fr.sample_neighbors(([0, 1], [0]), [0], 1), samplers()[3].sample([1], 1)
    assert list(map(type, pickle.loads(pickle.dumps(results)))) == list(map(type, results))


def test_a_later_format_is_refused():
    table = fr.AliasTable([1])
    with pytest.raises(ValueError, match=r"this AliasTable has version 2.*upgrade fastrand"):
        table.__setstate__(table.__getstate__() | {"version": 2})


def test_samplers_copy_their_weights():
    weights = np.array([1.0, 0, 2, 4, 0.5])
    made = [
        fr.AliasTable(weights),
        fr.CandidateSampler(5, weights=weights),
        fr.NegativeSampler.from_pairs([0], [0], shape=(3, 5), weights=weights),
    ]
    before = list(map(draw, made))
    weights[:] = 1
    assert list(map(draw, made)) == list(map(draw, copy.deepcopy(made))) == before
