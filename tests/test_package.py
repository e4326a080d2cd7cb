"""The top-level names, the command line and the quickstart."""

import inspect
import re

import pytest

import fastrand as fr
import fastrand.dask
from fastrand._warmup import FAMILIES
from tests.support.process import run_python


def command(*arguments):
    return f"import runpy, sys; sys.argv[1:] = {arguments!r}; runpy.run_module('fastrand', run_name='__main__')"


def test_every_public_name_resolves_and_is_documented():
    assert {"unique", "vision"} < set(fr.__all__) <= set(dir(fr))
    assert all(getattr(fr, name).__doc__ for name in fr.__all__)
    with pytest.raises(AttributeError, match="no attribute 'gamma'"):
        _ = fr.gamma


def public_functions():
    for module in fr, fr.vision, fr.jit, fastrand.dask:
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value):
                yield name, value
            elif (inspect.isclass(value) and not issubclass(value, tuple)) or value is fr.Functional:
                for attribute, member in inspect.getmembers(value, inspect.isfunction):
                    if not attribute.startswith("_") and inspect.unwrap(member).__module__.startswith("fastrand"):
                        yield member.__qualname__, member


def test_every_public_function_documents_its_parameters_and_has_an_example():
    def lacks(function):
        text = inspect.getdoc(function) or ""
        takes = set(inspect.signature(function).parameters) - {"self", "cls"}
        return ">>> " not in text or (takes and "Parameters\n---" not in text)

    assert not sorted({name for name, function in public_functions() if lacks(function)})


def test_nothing_compiles_at_import(tmp_path):
    code = """
        from numba.core import event
        with event.install_recorder("numba:compile") as compiled:
            from fastrand import *
        print(len(compiled.buffer))
    """
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path) == "0"


def test_only_the_op_that_is_used_compiles(tmp_path):
    run_python("import fastrand; fastrand.default_rng().laplace(size=9)", NUMBA_CACHE_DIR=tmp_path)
    compiled = sorted(path.name for path in (tmp_path / "fastrand").iterdir())
    assert [name.partition("-")[0] for name in compiled] == ["driver.fill_block", "small.draw_small"]


def test_info(tmp_path):
    rows = dict(
        re.findall(r"^(.*?): +(.*)$", run_python(command("info"), NUMBA_CACHE_DIR=tmp_path, NUMBA_NUM_THREADS=3), re.M)
    )
    assert (rows["fastrand"], rows["threads"]) == (fr.__version__, "3")
    assert rows["threading layer"] in ("omp", "tbb", "workqueue")
    assert rows["cache"] == f"{tmp_path / 'fastrand'} (0 kernels)"


@pytest.mark.parametrize("family", FAMILIES)
def test_after_warmup_a_program_compiles_nothing(family):
    progress = run_python(command("warmup", "--only", family), NUMBA_NUM_THREADS=1)
    assert re.search(r"\[(\d+)/\1\]", progress.splitlines()[-1])
    # Other tests fill the same cache, so calls of other sizes must also load nothing that warm-up did not.
    code = f"""
        from numba.core import event
        from fastrand import _warmup
        from fastrand._core.llvm.cache import KernelCache
        examples = _warmup.examples({family!r})
        with event.install_recorder("numba:compile") as compiled:
            for position in range(len(examples)):
                _warmup._run({family!r}, position)
        missed, load = [event.data["dispatcher"] for _, event in compiled.buffer], KernelCache.load_overload
        KernelCache.load_overload = lambda *given: missed.append((example.name, size, given[1])) or load(*given)
        for example in examples:
            for size in 700, 30_000:
                example.call(*example.data(size))
        print(missed)
    """
    assert run_python(code, NUMBA_NUM_THREADS=2) == "[]"


def test_warmup_says_so_when_it_cannot_write(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AssertionError, match=r"cannot write to .* set NUMBA_CACHE_DIR"):
        run_python(command("warmup"), NUMBA_CACHE_DIR=tmp_path / "file")


def test_quickstart():
    output = run_python("import runpy; runpy.run_path('examples/quickstart.py', run_name='__main__')")
    assert output.count("NumPy") == 3 and "same counts" in output
