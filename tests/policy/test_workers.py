"""Policies in a real DataLoader, in real pools, and in plain child processes."""

import importlib.util
import json
import multiprocessing
import pickle
from multiprocessing.reduction import ForkingPickler

import pytest

from tests.policy import pools
from tests.support.process import run_python

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is absent")
needs_fork = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")


def load(*runs):
    code = f"""
        import json
        from tests.policy.loading import two_epochs
        print(json.dumps([two_epochs(**options) for options in {runs}]))
    """
    return json.loads(run_python(code))


def assert_no_repeats(run):
    assert len(set(run["seeded"] + run["unseeded"])) == 32


@needs_torch
@needs_fork
def test_workers_and_epochs_never_repeat_and_a_seeded_run_does():
    fork, spawn = ({"num_workers": 2, "multiprocessing_context": method} for method in ("fork", "spawn"))
    alone, forked, three, persistent = load({}, fork, fork | {"num_workers": 3}, fork | {"persistent_workers": True})
    restarted, spawned, served = load(fork, spawn, fork | {"multiprocessing_context": "forkserver"})
    for run in alone, forked, three, persistent, spawned:
        assert_no_repeats(run)
    assert forked["seeded"] == restarted["seeded"] == spawned["seeded"] == served["seeded"]
    assert not set(forked["unseeded"]) & set(restarted["unseeded"])
    assert alone["keyed"] == forked["keyed"] == three["keyed"] == spawned["keyed"]
    assert len(set(alone["keyed"])) == 16


@needs_fork
def test_copies_in_pools_never_repeat_and_a_run_does():
    code = """
        import json
        from tests.policy.pools import draws
        print(json.dumps([draws(method) for method in ("fork", "spawn", "forkserver")]))
    """
    forked, spawned, served = runs = json.loads(run_python(code))
    assert len({*forked["sent"], *forked["inherited"], forked["here"][2]}) == 65
    for run in runs:
        assert run["others"] == [run["here"]] * 2 and run["here"][1]
    assert forked["sent"] == spawned["sent"] == served["sent"]


def test_sending_a_policy_leaves_it_alone_and_its_checkpoint_sends_no_copy_twice():
    policy = pools.seeded()
    first = pickle.loads(ForkingPickler.dumps(policy))
    second = pickle.loads(ForkingPickler.dumps(pickle.loads(pickle.dumps(policy))))
    assert pools.spell(first) != pools.spell(second)
    assert pools.spell(policy) == pools.spell(pools.seeded())


@needs_torch
@needs_fork
def test_a_worker_collates_into_shared_memory():
    code = """
        import numpy as np, torch
        from fastrand import vision

        recipe = vision.Compose([vision.RandomResizedCrop(8), vision.Normalize(0, 1), vision.ToImage()], rng=0)
        photos = [np.random.default_rng(i).integers(0, 256, (20 + i, 30, 3), np.uint8) for i in range(4)]
        def collate(images):
            batch = recipe.batch(images, keys=range(4))
            return batch, batch.is_shared()
        options = {"collate_fn": collate, "num_workers": 1, "multiprocessing_context": "fork"}
        ((batch, shared),) = torch.utils.data.DataLoader(photos, 4, **options)
        print(shared, torch.equal(batch, collate(photos)[0]))
    """
    assert run_python(code) == "True True"


@needs_fork
def test_forked_children_of_an_unseeded_policy_differ_and_nothing_optional_is_imported():
    code = """
        import multiprocessing, sys
        import numpy as np
        import fastrand as fr

        policy = fr.vision.Compose([fr.vision.Cutout(1, fill=level) for level in range(1, 20)])
        def draw(_):
            return policy(np.zeros((16, 16), np.uint8)).tobytes()
        draw(0)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            print(len(set(pool.map(draw, range(6), 1))), "torch" in sys.modules, "PIL" in sys.modules)
    """
    assert run_python(code) == "6 False False"
