"""Policies in a real DataLoader, and in plain child processes."""

import importlib.util
import json
import multiprocessing

import pytest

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
    restarted, spawned = load(fork, spawn)
    for run in alone, forked, three, persistent, spawned:
        assert_no_repeats(run)
    assert forked["seeded"] == restarted["seeded"] == spawned["seeded"]
    assert not set(forked["unseeded"]) & set(restarted["unseeded"])
    assert alone["keyed"] == forked["keyed"] == three["keyed"] == spawned["keyed"]
    assert len(set(alone["keyed"])) == 16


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
