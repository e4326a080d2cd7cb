"""Compiling ahead of time.

Each module here has `jobs()`, which yields (label, call): small public calls that between them
compile every kernel of one family, for the argument types that programs commonly use.
"""

import importlib
import multiprocessing
import os
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed

from fastrand._core import launch

FAMILIES = [module.name for module in pkgutil.iter_modules(__path__)]
MOST_WORKERS = 8  # Each holds a compiler of several hundred megabytes.


def _jobs(family: str) -> dict[str, Callable[[], object]]:
    return dict(importlib.import_module(f"{__name__}.{family}").jobs())


def _run(family: str, label: str) -> str:
    launch.MIN_NANOSECONDS_PER_THREAD = 1  # So that small calls reach the parallel twins too.
    for threads in (1, 2):
        launch.set_num_threads(threads)
        _jobs(family)[label]()
    return label


def warm_up(families: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Compile in worker processes, and yield (done, total, label) as each job ends."""
    work = [(family, label) for family in families for label in _jobs(family)]
    workers = min(launch.get_num_threads(), MOST_WORKERS)
    # The workers inherit this. An image built on one core may be run on many.
    os.environ["NUMBA_NUM_THREADS"] = "2"
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        for done, future in enumerate(as_completed(pool.submit(_run, *job) for job in work), 1):
            yield done, len(work), future.result()
    finally:
        pool.shutdown(cancel_futures=True)
