"""NumPy's vectorised sort on every core: partition by value, then sort the buckets on Python threads."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array, u16, u64
from fastrand._core.intrinsics import stack
from fastrand._kernels.partition import Partition
from fastrand._kernels.tasks import step
from fastrand._kernels.unique.estimate import sample_keys
from fastrand._kernels.unique.keys import TILE, Source, as_words, load, number_source

MIN_PER_THREAD = 1 << 17  # Half a millisecond of sorting, which pays for starting a Python thread.
MAX_PER_SORT = 1 << 25  # NumPy's sort does not look for Ctrl-C.
MAX_SPLITTERS = 255
SAMPLE_PER_BUCKET = 2048  # Buckets then differ by about 2%.
BLOCK = 32 * TILE


@step
def _label(block: int, source: Source, splitters: Array, labels: Array) -> None:
    keys, below = stack(TILE, np.uint64), stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, labels.size), TILE):
        part = labels[start : start + TILE]
        load(source, start, keys[: part.size])
        for i in range(TILE):
            below[i] = 0
        for j in range(splitters.size):  # Eight comparisons an instruction beat a binary search.
            splitter = splitters[j]
            for i in range(TILE):
                below[i] += u64(splitter <= keys[i])
        for i in range(part.size):
            part[i] = u16(below[i])


def sort_in_place(x: Array) -> None:
    if x.dtype.kind in "mM":  # Only plain integers get NumPy's vectorised sort.
        ticks = x.view(np.int64)
        ticks -= 1  # NaT, the least integer, wraps to the greatest.
        ticks.sort()
        ticks += 1
    elif x.itemsize == 1:
        x.sort(kind="stable")  # A radix sort.
    else:
        x.sort()


def sorted_copy(x: Array, *, overwrite: bool = False) -> Array:
    """A sorted form of numbers that `number_source` takes. With `overwrite`, it may be `x` itself."""
    threads = min(launch.get_num_threads(), x.size // MIN_PER_THREAD + 1)
    buckets = min(threads * (x.size // (threads * MAX_PER_SORT) + 1), MAX_SPLITTERS + 1)
    if buckets == 1:
        out = x if overwrite else x.copy()
        sort_in_place(out)
        return out
    source, labels, out = number_source(x), np.empty(x.size, np.uint16), np.empty_like(x)
    sample = np.sort(sample_keys(source, SAMPLE_PER_BUCKET * buckets))
    splitters = sample[SAMPLE_PER_BUCKET::SAMPLE_PER_BUCKET].copy()
    _label(-(-x.size // BLOCK), BLOCK * (0.4 + 0.05 * buckets), source, splitters, labels)
    plan = Partition(labels, buckets)
    plan.scatter(as_words(x), as_words(out))
    pool = ThreadPoolExecutor(threads, "fastrand-sort")
    try:
        list(pool.map(sort_in_place, (out[start:stop] for start, stop in pairwise(plan.bounds))))
    finally:
        pool.shutdown(cancel_futures=True)
    return out
