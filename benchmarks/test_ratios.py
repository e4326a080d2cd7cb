import re
import tracemalloc

import pytest

from benchmarks.cases import families
from benchmarks.timing import race
from fastrand._core import scratch

SWEEP_SIZES = 10, 10**3, 10**5, 10**7
SIZE_IN_NAME = re.compile(r"(,| x| of) [\d,]+$|, (one|\d+ of) \d+x\d+")


def each(cases_of, name_of=lambda case: case.name):
    found = [(family, case) for family, module in families().items() for case in cases_of(module)]
    return pytest.mark.parametrize(
        ("family", "case"), found, ids=[f"{family}-{name_of(case)}" for family, case in found]
    )


def check_ratio(benchmark, record, kind, family, case, threads, **options):
    times = race(benchmark, case, **options)
    if times is None:
        return
    ours, peers = times
    if not any(peers.values()):
        pytest.skip(f"absent: {', '.join(peers)}")
    ratio = min(filter(None, peers.values())) / ours
    target, gate = case.target[threads > 1], case.gate[threads > 1]
    row = {"kind": kind, "family": family, "name": case.name, "threads": threads, "elements": case.elements}
    record(
        row | {"ours": ours, "peers": peers, "ratio": ratio, "target": target, "gate": gate, "headline": case.headline}
    )
    assert ratio >= gate


@each(lambda module: module.SPEED)
def test_speed(benchmark, record, threads, family, case):
    check_ratio(benchmark, record, "speed", family, case, threads)


def swept(module):
    """(size, the name without the size, case) for each."""
    return [(size, SIZE_IN_NAME.sub("", case.name), case) for size in SWEEP_SIZES for case in module.sweep(size)]


@each(swept, lambda entry: entry[2].name)
def test_sweep(benchmark, record, threads, family, case):
    size, op, case = case
    if benchmark.disabled and size > SWEEP_SIZES[1]:
        pytest.skip("the smaller sizes run the same code")
    place = {"size": size, "op": op}
    check_ratio(benchmark, lambda row: record(row | place), "sweep", family, case, threads, rounds=5)


@each(lambda module: module.MEMORY)
def test_memory(record, family, case):
    call = case.ours(case.data())
    call()
    scratch.release()  # Working memory that is kept between calls counts too.
    tracemalloc.start()  # It sees NumPy's allocations and Numba's.
    try:
        result = call()
        scratch.release()
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    del result
    ratio = (peak - kept) / case.reference
    record(
        {"kind": "memory", "family": family, "name": case.name, "ratio": ratio, "unit": case.unit, "gate": case.gate}
    )
    assert ratio <= case.gate
