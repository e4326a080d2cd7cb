"""Living in other people's processes. Each hazard is met in a real one."""

import importlib.util
import math
import sys

import numba
import pytest

import fastrand as fr
from fastrand._core import launch
from tests.support.process import run_python

TWO = {"NUMBA_NUM_THREADS": 2}
FORK = """
import os, sys
def in_child(function):
    if (child := os.fork()) == 0:
        print(function(), flush=True)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks, signals and GNU OpenMP")


@on_linux
@pytest.mark.parametrize("layer", ["omp", "workqueue"])
def test_fork_after_a_parallel_call(layer):
    code = """
import fastrand as fr
def total():
    return fr.default_rng(0).random(10**6).sum()
print(total(), flush=True)
assert fr._core.launch._layer
in_child(total)
print(total())
"""
    lines = run_python(FORK + code, NUMBA_THREADING_LAYER=layer, **TWO).split()
    assert len(lines) == 3 and len(set(lines)) == 1


@on_linux
def test_import_after_a_fork_from_a_parent_that_used_openmp():
    code = """
import numba, numpy as np
numba.njit(parallel=True)(lambda x: (x * 2).sum())(np.ones(1000))
def child():
    import fastrand as fr
    return fr.default_rng(0).random(10**6).size, fr.get_num_threads()
in_child(child)
"""
    assert run_python(FORK + code, NUMBA_THREADING_LAYER="omp", **TWO) == "(1000000, 1)"


@on_linux
def test_forked_children_do_not_repeat_the_shared_generator():
    code = """
import fastrand as fr
def draw():
    return fr.random_gamma([], 2.0)
print(draw(), flush=True), in_child(draw), in_child(draw), print(draw())
"""
    assert len(set(run_python(FORK + code).split())) == 4


@pytest.mark.parametrize("layer", [pytest.param("omp", marks=on_linux), "workqueue"])
def test_concurrent_python_threads(layer):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import fastrand as fr, numba
        def total(seed):
            return fr.default_rng(seed).random(10**6).sum()
        expected = [total(seed) for seed in range(100)]
        with ThreadPoolExecutor(4) as pool:
            print(list(pool.map(total, range(100))) == expected, numba.threading_layer())
    """
    assert run_python(code, NUMBA_THREADING_LAYER=layer, **TWO) == f"True {layer}"


def test_workqueue_beside_the_users_own_parallel_code():
    code = """
        import threading, time, fastrand as fr, numba, numpy as np
        theirs = numba.njit(parallel=True, nogil=True)(lambda x: np.sin(x).sum())
        x, rng = np.ones(10**5), fr.default_rng(0)
        theirs(x), rng.random(10**6)
        thread = threading.Thread(target=lambda: [(time.sleep(0.001), theirs(x)) for _ in range(100)])
        thread.start()
        fr._core.launch.always_share()
        while thread.is_alive():
            rng.random(10**6)
        print(fr._core.launch.threads_for(1e9))
    """
    assert run_python(code, NUMBA_THREADING_LAYER="workqueue", **TWO) == "2"


@on_linux
def test_workqueue_in_a_real_jupyter_kernel(tmp_path):
    pytest.importorskip("ipykernel")
    cell = """
import threading, fastrand as fr, numba
from fastrand._core.launch import threads_for
print(threading.active_count() > 3, threads_for(1e9), fr.default_rng(0).random(10**6).size, numba.threading_layer())
threading.Timer(30, print).start()
print(threads_for(1e9))
"""
    code = f"""
        from jupyter_client import KernelManager
        manager = KernelManager(transport="ipc", ip={str(tmp_path / "k")!r})
        manager.start_kernel()
        client = manager.client()
        client.start_channels()
        try:
            client.wait_for_ready(300)
            client.execute_interactive({cell!r}, timeout=300)
        finally:
            manager.shutdown_kernel(now=True)
    """
    output = run_python(code, NUMBA_THREADING_LAYER="workqueue", IPYTHONDIR=tmp_path, **TWO)
    assert output.split() == ["True", "2", "1000000", "workqueue", "1"]


@on_linux
@pytest.mark.parametrize("delay", [0, 0.7])  # During the import of a family, and during compiling.
def test_fork_while_another_thread_makes_its_first_call(tmp_path, delay):
    code = f"""
import signal, threading, time, fastrand as fr
def first_call():
    return fr.sample_unique(10, 3).size
threading.Thread(target=first_call).start()
time.sleep({delay} + 0.002)
in_child(lambda: (signal.alarm(120), first_call())[1])
"""
    assert run_python(FORK + code, NUMBA_CACHE_DIR=tmp_path) == "3"


@pytest.mark.parametrize("layer", [pytest.param("omp", marks=on_linux), "workqueue"])
def test_exit_while_a_daemon_thread_is_in_a_kernel(layer):
    code = """
        import threading, time, fastrand as fr
        rng = fr.default_rng(0)
        rng.random(10**6), fr._core.launch.always_share()
        threading.Thread(target=lambda: [rng.random(10**6).size for _ in range(10**5)], daemon=True).start()
        time.sleep(0.1)
        print("done")
    """
    assert run_python(code, NUMBA_THREADING_LAYER=layer, **TWO) == "done"


def test_small_calls_do_not_start_the_pool():
    code = """
        import fastrand as fr, numba
        fr.default_rng(0).gamma([1.0, 2.0], size=(100, 2)), fr.get_num_threads(), fr.set_num_threads(2)
        print(numba.np.ufunc.parallel._is_initialized)
    """
    assert run_python(code, **TWO) == "False"


@pytest.mark.parametrize("before", [None, "spawn"])
def test_the_start_method_is_left_alone(before):
    code = f"""
        import multiprocessing, fastrand as fr
        multiprocessing.set_start_method({before!r}, force=True)
        fr.default_rng(0).random(10**6)
        print(multiprocessing.get_start_method(allow_none=True), bool(fr._core.launch._layer))
    """
    assert run_python(code, **TWO) == f"{before} True"


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")
@pytest.mark.parametrize("theirs", [1, 5])
def test_torchs_thread_count_is_left_alone(theirs):
    code = f"""
        import torch, fastrand as fr
        torch.set_num_threads({theirs})
        torch.ones(10**6).sum()
        for threads in 3, 2:
            fr.set_num_threads(threads)
            fr.default_rng(0).random(10**6)
            print(torch.get_num_threads())
    """
    assert run_python(code, NUMBA_NUM_THREADS=3).split() == [str(theirs)] * 2


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")
def test_a_spawned_loader_worker_defaults_to_one_thread():
    code = """
        import operator, fastrand as fr
        from torch.utils.data import DataLoader
        ask = {"batch_size": None, "collate_fn": operator.call, "num_workers": 1, "multiprocessing_context": "spawn"}
        print(*DataLoader([fr.get_num_threads], **ask), fr.get_num_threads())
    """
    assert run_python(code, **TWO) == "1 2"


def test_our_setting_reaches_every_thread_and_leaves_numbas_alone():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import fastrand as fr, numba
        numba.set_num_threads(4)
        fr.set_num_threads(2)
        fr.default_rng(0).random(10**6)
        print(numba.get_num_threads(), ThreadPoolExecutor().submit(fr.get_num_threads).result())
    """
    assert run_python(code, NUMBA_NUM_THREADS=5) == "4 2"


@pytest.mark.parametrize(("numba_says", "omp_says", "expected"), [(None, "1", 1), (None, "1,4", 1), (3, "1", 3)])
def test_environment_variables(numba_says, omp_says, expected):
    code = "import fastrand; print(fastrand.get_num_threads())"
    assert run_python(code, NUMBA_NUM_THREADS=numba_says, OMP_NUM_THREADS=omp_says) == str(expected)


@on_linux
def test_affinity():
    code = """
        import os
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        import fastrand
        print(fastrand.get_num_threads())
    """
    assert run_python(code, NUMBA_NUM_THREADS=None) == "1"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 1.5),
        ("0::/a/b", {"a/b/cpu.max": "max 100000\n", "a/cpu.max": "200000 100000\n"}, 2),
        ("4:cpu,cpuacct:/pod\n3:memory:/x", {"cpu/cpu.cfs_quota_us": "500\n", "cpu/cpu.cfs_period_us": "1000\n"}, 0.5),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
        ("0::/", {}, math.inf),
    ],
)
def test_cgroup_quota(tmp_path, membership, files, expected):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert launch.cpu_quota(tmp_path, tmp_path / "membership") == expected


def test_set_num_threads(use_threads):
    use_threads(10**6)
    assert fr.get_num_threads() == numba.config.NUMBA_NUM_THREADS
    with pytest.raises(ValueError, match="n=0"):
        use_threads(0)
    with pytest.raises(TypeError, match="n must be an integer"):
        use_threads(1.5)


@on_linux
def test_ctrl_c_stops_a_fill_part_way():
    code = """
        import fastrand as fr, numpy as np, os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        rng, out = fr.default_rng(0), np.zeros(4 * 10**9, bool)
        rng.bernoulli(1, 10**6)
        def interrupt_once_begun():
            while not out[0]:
                pass
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt_once_begun).start()
        try:
            rng.bernoulli(1, out=out)
        except KeyboardInterrupt:
            print(out[-1], rng.bernoulli(1))
    """
    assert run_python(code, **TWO) == "False True"
