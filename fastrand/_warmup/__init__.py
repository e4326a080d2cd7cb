"""Compiling ahead of time.

Each module here has `EXAMPLES`: public calls that between them compile every kernel of one family,
for the argument types that programs commonly use.
"""

import importlib
import multiprocessing
import os
import pkgutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed

from fastrand._core import launch
from fastrand._warmup._table import Example

FAMILIES = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def examples(family: str) -> list[Example]:
    return list(importlib.import_module(f"{__name__}.{family}").EXAMPLES)


def _run(family: str, position: int) -> str:
    example = examples(family)[position]
    launch.always_share()
    for threads in (1, 2):  # Some ops have an algorithm for each.
        launch.set_num_threads(threads)
        list(example.results())
    return example.name


def warm_up(families: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Compile in worker processes, and yield (done, total, label) as each job ends."""
    work = [(family, position) for family in families for position in range(len(examples(family)))]
    workers = min(launch.get_num_threads(), len(work))
    # The workers inherit this. An image built on one core may be run on many.
    os.environ["NUMBA_NUM_THREADS"] = "2"
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        for done, future in enumerate(as_completed(pool.submit(_run, *job) for job in work), 1):
            yield done, len(work), future.result()
    finally:
        pool.shutdown(cancel_futures=True)
