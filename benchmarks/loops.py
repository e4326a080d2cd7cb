"""Timing a job as programs run it: a loop in a fresh process, on changing inputs, with results dropped.

    python -m benchmarks.loops JOB SITUATION [LAYER]

prints a job's mean time on one thread and with the default threads.
"""

import contextlib
import itertools
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

SECONDS = 2.0
INPUTS = 8


def ids(size):
    rng = np.random.default_rng(0)
    return itertools.cycle([rng.integers(10**6, size=size) for _ in range(INPUTS)])


def gamma(fr):
    return partial(fr.default_rng(0).gamma, 2.5, size=10**5)


def long_gamma(fr):
    return partial(fr.default_rng(0).gamma, 2.5, size=4 * 10**6)


def permutation(fr):
    return partial(fr.default_rng(0).permutation, 10**6)


def counts(fr, size=10**6):
    inputs = ids(size)
    return lambda: fr.unique_with_counts(next(inputs))


def sorted_unique(fr):
    inputs = ids(10**6)
    return lambda: fr.unique(next(inputs) * 7919)


def negatives(fr):
    pairs, rows = ids(10**6), ids(10**4)
    sampler = fr.NegativeSampler.from_pairs(next(pairs) // 10, next(pairs), shape=(10**5, 10**6))
    return lambda: sampler.sample(next(rows) // 10, 10)


def images(fr):
    policy = fr.vision.RandAugment(rng=0)
    return partial(policy.batch, np.random.default_rng(0).integers(256, size=(32, 224, 224, 3), dtype=np.uint8))


def first_seen(fr, size):
    inputs = ids(size)
    return lambda: fr.unique(next(inputs), return_inverse=True, sorted=False)


def factorize(_, size):
    import pandas

    inputs = ids(size)
    return lambda: pandas.factorize(next(inputs))


JOBS = {
    "gamma of 1e5": gamma,
    "gamma of 4e6": long_gamma,
    "permutation of 1e6": permutation,
    "unique_with_counts of 1e6": counts,
    "sorted unique of 1e6": sorted_unique,
    "negatives, 1e4 rows x 10": negatives,
    "RandAugment, 32 of 224x224": images,
}
LOOP_SIZES = 50_000, 90_000, 200_000, 500_000
EVERY_JOB = JOBS | {f"{job.__name__} {n}": partial(job, size=n) for job in (first_seen, factorize) for n in LOOP_SIZES}
SITUATIONS = "idle", "beside a second such process", "beside a spinning process", "between torch's steps"


def training_step():
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1))
    batch = torch.ones(256, 256)
    return lambda: model(batch).sum().backward()


def loop(job, situation, seconds):
    """In the fresh process: say when ready, wait for the word, and print the mean seconds a call."""
    between = training_step() if situation == SITUATIONS[3] else lambda: None
    import fastrand as fr

    threads = fr.get_num_threads()
    fr.set_num_threads(1)
    call = EVERY_JOB[job](fr)
    call(), between()  # Loads the kernels. Starting the threads is left to the timed calls.
    fr.set_num_threads(threads)
    print(flush=True)
    sys.stdin.readline()
    spent, calls, end = 0.0, 0, time.perf_counter() + float(seconds)
    while (start := time.perf_counter()) < end:
        call()
        spent, calls = spent + time.perf_counter() - start, calls + 1
        between()
    print(spent / calls)


@contextlib.contextmanager
def python(code, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    root = Path(__file__).parents[1]
    with subprocess.Popen([sys.executable, "-c", code], cwd=root, env=os.environ | environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def mean_seconds(job, situation="idle", layer="default", threads=None, seconds=SECONDS):
    setting = f"import fastrand; fastrand.set_num_threads({threads}); " if threads else ""
    code = f"{setting}from benchmarks.loops import loop; loop({job!r}, {situation!r}, {seconds})"
    # Numba looks for TBB on the loader's path alone, and pip puts it beside the environment's Python.
    environment = {"NUMBA_THREADING_LAYER": layer} | (
        {"LD_LIBRARY_PATH": f"{sys.prefix}/lib"} if layer == "tbb" else {}
    )
    with contextlib.ExitStack() as stack:
        loops = [stack.enter_context(python(code, **environment)) for _ in range(1 + (situation == SITUATIONS[1]))]
        for process in loops:
            process.stdout.readline()
        if situation == SITUATIONS[2]:
            stack.enter_context(
                python(f"import time\nend = time.time() + {seconds + 5}\nwhile time.time() < end: pass")
            )
        for process in loops:
            print(file=process.stdin, flush=True)
        return float(np.mean([float(process.stdout.readline()) for process in loops]))


if __name__ == "__main__":
    one, default = (mean_seconds(*sys.argv[1:], threads=threads) for threads in (1, None))
    print(f"{one * 1e3:.3g} ms on one thread, {default * 1e3:.3g} ms by default: {default / one:.2f} times as long")
