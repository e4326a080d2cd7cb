"""Two kernels that differ in anything that reaches their code must differ in name."""

import types
from typing import NamedTuple

import numba
import numpy as np
import pytest

from fastrand._core.compile import bind, by_type, helper, inline, serial
from fastrand._core.llvm.emit import INT64, intrinsic
from fastrand._core.llvm.identity import identity
from tests.support.process import ROOT, run_python

FACTOR = None


def scaled(x):
    return FACTOR * x


def calling(inner):
    return serial(lambda x: inner(x))


def constant_intrinsic(value):
    return intrinsic(int)(lambda _, x: (numba.int64(x), lambda context, b, sig, args: INT64(value)))


def through_a_module(value):
    module = types.ModuleType("ours")
    module.factor = value
    return serial(lambda x: module.factor * x)


KINDS = {
    "a global": lambda value: serial(bind(scaled, FACTOR=value)),
    "a closure": lambda value: serial(lambda x: value * x),
    "a default": lambda value: serial(lambda x, factor=value: factor * x),
    "a helper's global": lambda value: calling(helper(bind(scaled, FACTOR=value))),
    "two calls down": lambda value: nested(value),
    "an overload": lambda value: calling(by_type(lambda x: bind(scaled, FACTOR=value), lambda x: None)),
    "an intrinsic": lambda value: calling(constant_intrinsic(value)),
    "an array": lambda value: with_table(np.array([0, value])),
    "a module's attribute": through_a_module,
}


def nested(value):
    inner = inline(lambda x: value * x)
    return calling(helper(lambda x: inner(x)))


def with_table(table):
    return serial(lambda x: table[x])


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_whatever_is_captured_counts(make, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert identity(make(2)) == identity(make(2)) != identity(make(3))
    kernels = [make(2), make(3), make(2)]
    assert [kernel(1) for kernel in kernels] == [2, 3, 2]
    assert [len(kernel.stats.cache_hits) for kernel in kernels] == [0, 0, 1]


def test_equal_numbers_of_different_types_differ():
    values = 1, 1.0, True, np.uint64(1), np.float32(1), 0.0, -0.0
    assert len({identity(bind(scaled, FACTOR=value)) for value in values}) == len(values)


def test_the_names_of_an_arguments_fields_count():
    ab, ba = (numba.typeof(NamedTuple("Pair", [(name, int) for name in names])(1, 2)) for names in ("ab", "ba"))
    assert str(ab) == str(ba) and identity(ab) != identity(ba)


def test_bodies_of_one_name_from_separate_processes_do_not_meet_in_the_linker(tmp_path):
    for package, value in ("one", 1), ("two", 2):
        (tmp_path / package).mkdir()
        (tmp_path / package / "work.py").write_text(
            f"from fastrand._core.tasks import runs\n@runs\ndef body(first, stop, scratch):\n    return first + {value}"
        )
    options = {"cwd": tmp_path, "PYTHONPATH": ROOT, "NUMBA_CACHE_DIR": tmp_path / "cache"}
    both = "import one.work, two.work; print(one.work.body(1, 1), two.work.body(1, 1))"
    assert [run_python(f"import {name}.work as w; print(w.body(1, 1))", **options) for name in ("one", "two")] == [
        "1",
        "2",
    ]
    assert run_python(both, **options) == "1 2"
