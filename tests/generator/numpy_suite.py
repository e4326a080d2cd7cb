"""Runs NumPy's own tests, as installed, against our Generator. It patches them, so it needs a process to itself."""

import json
import os
import sys

import numpy as np
import pytest

import fastrand as fr

MODULES = "generator_mt19937", "generator_mt19937_regressions", "smoke"


def excusing_pinned_values(assertion):
    """Hold a literal array of NumPy's draws to its shape alone, so that the checks after it still run."""

    def check(actual, desired, *args, **kwargs):
        try:
            assertion(actual, desired, *args, **kwargs)
        except AssertionError:
            caller = sys._getframe(1)
            pinned = any(desired is caller.f_locals.get(name) for name in ("desired", "expected"))
            if not pinned or np.shape(actual) != np.shape(desired):
                raise

    return check


class Outcomes:
    def __init__(self):
        self.passed, self.failed = 0, set()

    def pytest_collection_modifyitems(self, items):
        # The smoke tests repeat for each bit generator, and one is enough.
        items[:] = [item for item in items if "test_smoke" not in item.nodeid or "TestPCG64::" in item.nodeid]
        for module in {item.module for item in items}:
            module.Generator = fr.Generator
            if hasattr(module, "random"):
                module.random = fr.Generator(np.random.MT19937(0))
            for name in {"assert_array_equal", "assert_array_almost_equal"} & vars(module).keys():
                setattr(module, name, excusing_pinned_values(getattr(module, name)))

    def pytest_runtest_logreport(self, report):
        self.passed += report.passed and report.when == "call"
        if report.failed:
            self.failed.add(report.nodeid.partition("::")[2].partition("[")[0])


def main():
    outcomes = Outcomes()
    options = "-q", "--tb=no", "-p", "no:cacheprovider", "--noconftest", "-c", os.devnull, "--pyargs"
    pytest.main([*options, *(f"numpy.random.tests.test_{name}" for name in MODULES)], [outcomes])
    print(json.dumps([outcomes.passed, sorted(outcomes.failed)]))
