"""NumPy's own tests, as installed, run against our Generator."""

import json

from tests.support.process import run_python

RUN = """
import json, numpy, numpy.random, pytest, fastrand

class Outcomes:
    passed, failed = [], {}

    def pytest_collection_modifyitems(self, items):
        # The smoke tests repeat for each bit generator, and one is enough.
        items[:] = [item for item in items if "test_smoke" not in item.nodeid or "TestPCG64::" in item.nodeid]
        for module in {item.module for item in items}:
            module.Generator = fastrand.Generator
            if isinstance(getattr(module, "random", None), numpy.random.Generator):
                module.random = fastrand.Generator(numpy.random.MT19937(0))

    def pytest_runtest_makereport(self, item, call):
        if call.when == "call" and call.excinfo is None:
            self.passed.append(item.nodeid)
        elif call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception):
            own = [entry for entry in call.excinfo.traceback if "random/tests" in entry.path.as_posix()]
            self.failed[item.nodeid.partition("::")[2]] = call.excinfo.typename, str(own[-1].statement).strip()

modules = ["generator_mt19937", "generator_mt19937_regressions", "smoke"]
options = ["-q", "--tb=no", "-p", "no:cacheprovider", "--noconftest", "-c", __import__("os").devnull, "--pyargs"]
pytest.main([*options, *(f"numpy.random.tests.test_{name}" for name in modules)], [Outcomes()])
print(json.dumps([Outcomes.passed, Outcomes.failed]))
"""


def test_numpys_tests_pass_unless_they_pin_its_values():
    passed, failed = json.loads(run_python(RUN).splitlines()[-1])
    print(len(passed))
    for k, v in failed.items():
        print(k, v)
    assert not failed
