import json

import pytest
from llvmlite.binding import get_host_cpu_features

from tests.battery import FAMILIES, PINNED, digests
from tests.support.process import run_python

AVX2 = "+avx2,+fma,+bmi2"
pytestmark = pytest.mark.parametrize("family", FAMILIES)


def digests_elsewhere(family, preamble="", **environment):
    code = f"import json, tests.battery\n{preamble}\nprint(json.dumps(tests.battery.digests({family!r})))"
    return json.loads(run_python(code, **environment))


def test_streams_are_those_of_this_release(family):
    # After a deliberate change, say so in CHANGELOG.md and run `python -m tests.battery`.
    assert digests(family) == json.loads((PINNED / f"{family}.json").read_text())


def test_serial_twin_and_two_threads_agree(family, use_threads):
    use_threads(1)
    serial = digests(family)
    use_threads(2)
    assert digests(family) == serial


@pytest.mark.parametrize("threads", [1, 7])
def test_parallel_twin_agrees_on_any_pool(family, threads):
    # Plan for seven threads, whatever the pool then has.
    preamble = "from fastrand._core import launch; launch.always_share(); launch._requested = 7"
    assert digests_elsewhere(family, preamble, NUMBA_NUM_THREADS=threads) == digests(family)


def test_generic_cpu_with_bounds_checks_agrees(family):
    # One thread, because an IndexError inside prange would vanish.
    environment = {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": 1, "NUMBA_NUM_THREADS": 1}
    assert digests_elsewhere(family, **environment) == digests(family)


@pytest.mark.skipif(not get_host_cpu_features().get("avx512f"), reason="the other tests already run without AVX-512")
@pytest.mark.exhaustive
def test_avx2_agrees(family):
    assert digests_elsewhere(family, NUMBA_CPU_NAME="x86-64-v3", NUMBA_CPU_FEATURES=AVX2) == digests(family)
