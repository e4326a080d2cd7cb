"""The disk cache, on a private copy of the engine that each test may damage."""

import shutil

import pytest

from tests.support.process import ROOT, output_of, run_python, start_python

PROBE = """
from fastrand._core.compile import serial
from fastrand.constant import FACTOR

@serial
def scaled(x):
    return FACTOR * x
"""
# Prints the results, then how many signatures had to be compiled.
RUN = "from fastrand.probe import scaled; print(*map(scaled, {}), sum(scaled.stats.cache_misses.values()))"


class Copy:
    def __init__(self, root):
        self.root, self.package = root, root / "fastrand"
        shutil.copytree(ROOT / "fastrand/_core", self.package / "_core", ignore=shutil.ignore_patterns("__pycache__"))
        for name, text in {"__init__.py": "", "probe.py": PROBE, "constant.py": "FACTOR = 2"}.items():
            (self.package / name).write_text(text)
        self.environment = {"cwd": root, "XDG_CACHE_HOME": root / "home", "HOME": root / "home"}
        self.environment |= {"PYTHONDONTWRITEBYTECODE": 1, "NUMBA_CACHE_DIR": None, "NUMBA_BOUNDSCHECK": None}

    def run(self, values=(3,), **environment):
        return run_python(RUN.format(values), **self.environment | environment)

    def files(self):
        return sorted(self.root.rglob("probe.scaled-*"))


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def test_an_edit_in_another_file_is_not_served_stale_code(copy):
    assert [copy.run(), copy.run()] == ["6 1", "6 0"]
    (copy.package / "constant.py").write_text("FACTOR = 5")
    assert [copy.run(), copy.run()] == ["15 1", "15 0"]
    (copy.package / "constant.py").write_text("# Only what the kernel reaches counts.\nFACTOR = 5\nOTHER = 1")
    assert copy.run() == "15 0"


def test_an_upgraded_zip_is_not_served_the_old_releases_code(copy):
    for factor in 2, 5:
        (copy.package / "constant.py").write_text(f"FACTOR = {factor}")
        archive = shutil.make_archive(copy.root / "zipped" / "release", "zip", copy.root, "fastrand")
        zipped = {"cwd": copy.root / "zipped", "PYTHONPATH": archive}
        assert [copy.run(**zipped), copy.run(**zipped)] == [f"{3 * factor} 1", f"{3 * factor} 0"]


def test_another_abi_has_entries_of_its_own(copy):
    free_threaded = "import importlib.machinery as m, numba; m.EXTENSION_SUFFIXES = ['.t.so', *m.EXTENSION_SUFFIXES]\n"
    assert [copy.run(), run_python(free_threaded + RUN.format((3,)), **copy.environment)] == ["6 1", "6 1"]


def test_options_and_cpus_are_kept_apart(copy):
    assert [copy.run(), copy.run(NUMBA_BOUNDSCHECK=1), copy.run(NUMBA_CPU_NAME="generic")] == ["6 1"] * 3
    assert [copy.run(NUMBA_LOOP_VECTORIZE=0), copy.run(NUMBA_SLP_VECTORIZE=1), copy.run(NUMBA_OPT=1)] == ["6 1"] * 3
    assert copy.run(NUMBA_NUM_THREADS=5, NUMBA_THREADING_LAYER="workqueue") == "6 0"


def test_a_damaged_file_is_a_miss_and_is_mended(copy):
    copy.run()
    (path,) = copy.files()
    whole = path.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-200] + bytes([whole[-200] ^ 1]) + whole[-199:]):
        path.write_bytes(damaged)
        assert copy.run() == "6 1"
    assert copy.run() == "6 0"


def test_a_file_under_another_signatures_name_is_a_miss(copy):
    copy.run((3, 1.5))
    first, second = copy.files()
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1]), second.write_bytes(contents[0])
    assert copy.run((3, 1.5)) == "6 3.0 2"


def test_unwritable_places(copy):
    # A file in a directory's place stops even root.
    (copy.package / "__pycache__").touch()
    assert [copy.run(), copy.run()] == ["6 1", "6 0"]
    assert copy.files()[0].is_relative_to(copy.root / "home")
    shutil.rmtree(copy.root / "home")
    (copy.root / "home").touch()
    assert [copy.run(), copy.run()] == ["6 1", "6 1"]


def test_a_warm_cache_is_read_when_nothing_can_be_written(copy):
    copy.run()
    refuse_writes = """
import os, sys
def refuse(event, details):
    if event in ("os.mkdir", "os.rename") or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        raise PermissionError(event)
import numba
sys.addaudithook(refuse)
"""
    assert run_python(refuse_writes + RUN.format((3, 1.5)), **copy.environment) == "6 3.0 1"
    assert len(copy.files()) == 1


def test_concurrent_writers(copy):
    orders = (3, 1.5, 1j), (1j, 1.5, 3), (1.5, 3, 1j), (1j, 3, 1.5)
    writers = [start_python(RUN.format(order), **copy.environment) for order in orders]
    for order, writer in zip(orders, writers, strict=True):
        assert output_of(writer).split()[:3] == [str(2 * value) for value in order]
    assert copy.run(orders[0]) == "6 3.0 2j 0"
    assert not list(copy.root.rglob("*.tmp"))
