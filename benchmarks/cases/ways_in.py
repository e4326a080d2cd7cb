"""The other ways to reach the kernels, and the cost of starting."""

import os
import subprocess
import sys
from functools import partial

import numpy as np

import fastrand as fr
from benchmarks.cases import Case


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


def sweep(size):
    ours, theirs = fr.default_rng(0), np.random.default_rng(0)

    def ids():
        return np.random.default_rng(1).zipf(1.4, size) * 31

    def case(name, arguments, peer, inputs=lambda data: (), data=lambda: None):
        target = (0.33, 0.33) if size < 100 else (1, 1)
        prepare = lambda data: partial(getattr(fr.Functional, name), *inputs(data), **arguments)  # noqa: E731
        return Case(
            f"Functional.{name} x {size:,}", size, prepare, {"NumPy": lambda data: partial(peer, data)}, data, target
        )

    fill = {"shape": [size], "rng": ours}
    wide = {"min": -5, "max": 10**9}
    return [
        case("UniqueWithCounts", {}, partial(np.unique, return_inverse=True, return_counts=True), lambda x: [x], ids),
        case("Unique", {}, partial(np.unique, return_inverse=True), lambda x: [x], ids),
        case("RandomGamma", {"rng": ours}, lambda _: theirs.gamma(4.0, 0.5, size), lambda _: [[size], 4.0, 2.0]),
        case(
            "UniformSampling",
            {"num_samples": size, "num_elements": 10**8, "rng": ours},
            lambda _: theirs.choice(10**8, size, replace=False),
            lambda _: [FEW[2:5]],
        ),
        case("UniqueUniformFill", fill | wide, lambda _: (theirs.choice(10**9 + 6, size, False) - 5).astype(np.int32)),
        case("UniformFill", fill | {"max": 3.0}, lambda _: theirs.uniform(0, 3, size).astype(np.float32)),
        case("UniformIntFill", fill | wide, lambda _: theirs.integers(-5, 10**9, size, np.int32, True)),
        case("GaussianFill", fill | {"std": 2.0}, lambda _: theirs.normal(0, 2, size).astype(np.float32)),
        case("Shuffle", {"rng": ours}, theirs.shuffle, lambda x: [x], ids),
    ]
