"""Speed in a loop and on a busy machine. `loops.py` has the method."""

import importlib.metadata

import pytest

from benchmarks.loops import JOBS, LOOP_SIZES, SITUATIONS, mean_seconds

# Every job on the default layer; on the others, the one with the shortest launches and one with several.
CASES = [(job, situation, "default") for job in JOBS for situation in SITUATIONS[:3]]
CASES += [(job, SITUATIONS[3], "default") for job in ("gamma of 1e5", "permutation of 1e6")]
CASES += [
    (job, situation, layer)
    for layer in ("workqueue", "tbb")
    for job in ("gamma of 1e5", "permutation of 1e6")
    for situation in SITUATIONS
]


@pytest.fixture(autouse=True)
def only_when_timing(request):
    if request.config.getoption("--benchmark-disable") and request.node.name != "test_the_loop_runs":
        pytest.skip("it is all timing")


def test_the_loop_runs():
    assert mean_seconds("gamma of 1e5", SITUATIONS[1], seconds=0.1) > 0


@pytest.mark.parametrize(("job", "situation", "layer"), CASES)
def test_threads_never_lose(record, job, situation, layer):
    if layer == "tbb" and not any(importlib.metadata.distributions(name="tbb")):
        pytest.skip("absent: tbb")
    one, default = (mean_seconds(job, situation, layer, threads) for threads in (1, None))
    gate = 1.05 if situation == "idle" else 1.25
    record({"kind": "busy", "name": job, "situation": situation, "layer": layer, "ratio": default / one, "gate": gate})
    assert default / one <= gate


@pytest.mark.parametrize("size", LOOP_SIZES)
def test_first_seen_unique_in_a_loop(record, size):
    theirs = mean_seconds(f"factorize {size}")
    ratios = [theirs / mean_seconds(f"first_seen {size}", threads=threads) for threads in (1, None)]
    record({"kind": "loop", "name": f"{size:,} ids", "ratios": ratios, "target": 2.5})
    assert min(ratios) >= 2.0
