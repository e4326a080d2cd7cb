"""The other ways to reach the kernels, and the cost of starting."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np

import fastrand as fr
from benchmarks.cases import Case, swept
from fastrand._warmup.functional import EXAMPLES


def python(code):
    environment = os.environ | {"PYTHONPATH": os.path.dirname(fr.__path__[0])}
    return lambda _: partial(subprocess.run, [sys.executable, "-c", code], check=True, env=environment)


def dask_gamma(make_rng):
    def prepare(_):
        # A worker for each thread under test, on both sides.
        lazy = make_rng().gamma(2.5, size=2 * 10**7, chunks=2 * 10**6).sum()
        return partial(lazy.compute, num_workers=fr.get_num_threads())

    return prepare


def our_dask():
    import fastrand.dask

    return fastrand.dask.default_rng(0)


def their_dask():
    import dask.array

    return dask.array.random.default_rng(0)


FEW = np.array([2, 3, 3, 1, 5, 3])
SPEED = [
    Case(
        "Dask gamma(2.5), summed",
        2 * 10**7,
        dask_gamma(our_dask),
        {"Dask": dask_gamma(their_dask)},
        target=(3, 3),
        gate=(7, 5.3),
    ),
    Case(
        "Functional.UniqueWithCounts of 6, beside its function",
        1,
        lambda _: partial(fr.Functional.UniqueWithCounts, FEW),
        {"direct call": lambda _: partial(fr.unique_with_counts, FEW)},
        target=(0.33, 0.33),
        gate=(0.65, 0.62),
    ),
    Case(
        "import",
        1,
        python("import fastrand"),
        {"import numba": python("import numba")},
        target=(0.77, 0.77),
        gate=(0.64, 0.6),
    ),
    Case(
        "import and a first gamma, cached",
        1,
        python("import fastrand; fastrand.default_rng().gamma(2.5, size=10**6)"),
        {"import numba": python("import numba")},
        target=(0.5, 0.5),
        gate=(0.41, 0.42),
    ),
]
MEMORY = []


def with_numpy(call):
    return {"NumPy": lambda arguments: partial(call, np.random.default_rng(0), arguments[0])}


PEERS = {
    "UniqueWithCounts": with_numpy(lambda _, x: np.unique(x, return_inverse=True, return_counts=True)),
    "Unique": with_numpy(lambda _, x: np.unique(x, return_inverse=True)),
    "RandomGamma": with_numpy(lambda rng, size: rng.gamma(4.0, 0.5, size)),
    "UniformSampling": with_numpy(lambda rng, size: rng.choice(10**8, size, replace=False)),
    "UniqueUniformFill": with_numpy(lambda rng, size: (rng.choice(10**9 + 6, size, False) - 5).astype(np.int32)),
    "UniformFill": with_numpy(lambda rng, size: rng.uniform(0, 3, size).astype(np.float32)),
    "UniformIntFill": with_numpy(lambda rng, size: rng.integers(-5, 10**9, size, np.int32, True)),
    "GaussianFill": with_numpy(lambda rng, size: rng.normal(0, 2, size).astype(np.float32)),
    "Shuffle": with_numpy(lambda rng, x: rng.shuffle(x)),
}


def sweep(size):
    # Calling by name adds a microsecond, which is most of a call on ten values.
    target = (0.33, 0.33) if size < 100 else (1, 1)
    return [replace(case, name=f"Functional.{case.name}", target=target) for case in swept(EXAMPLES, PEERS, size)]
