"""NumPy's vectorised sort on every core: partition by value, then have the pool's threads sort the buckets.

They call back into Python for it, and NumPy releases the GIL while it sorts. Python threads would
have to share the cores with the pool's, which spin for a while after each launch.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core import launch
from fastrand._core.compile import Array, u16, u64
from fastrand._core.llvm.emit import INT64, Definition, intrinsic
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tasks import step
from fastrand._kernels.common.partition import Partition
from fastrand._kernels.hash.keys import TILE, Source, as_words, load, number_source
from fastrand._kernels.unique.estimate import sample_keys

MIN_PARALLEL = 1 << 19  # A shorter sort is over before a partition has paid for itself.
MAX_PER_SORT = 1 << 25  # NumPy's sort does not look for Ctrl-C.
MIN_BUCKETS, MAX_BUCKETS = 12, 256  # Fewer make the scatter wait on its own cursors; more make labels slow.
SAMPLE_PER_BUCKET = 256  # Buckets then differ by about 6%.
BLOCK = 32 * TILE
SORT_NS = 5.0
Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64)


@step
def _label(block: int, source: Source, splitters: Array, labels: Array) -> None:
    keys, below = stack(TILE, np.uint64), stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, labels.size), TILE):
        part = labels[start : start + TILE]
        load(source, start, keys[: part.size])
        for i in range(part.size):
            below[i] = 0
        for j in range(0, splitters.size, 4):  # Eight comparisons an instruction beat a binary search.
            a, b, c, d = splitters[j], splitters[j + 1], splitters[j + 2], splitters[j + 3]
            for i in range(part.size):
                below[i] += u64(a < keys[i]) + u64(b < keys[i]) + u64(c < keys[i]) + u64(d < keys[i])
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


@intrinsic(object)
def _call_python(_: Any, callback: Any, argument: Any) -> Definition:
    """Call a `Callback` through its address."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        b.call(b.inttoptr(args[0], ir.FunctionType(ir.VoidType(), [INT64]).as_pointer()), [args[1]])
        return context.get_dummy_value()

    return types.void(types.intp, types.int64), emit


@step
def _sort_bucket(bucket: int, callback: int) -> None:
    _call_python(callback, bucket)


def _sort_buckets(x: Array, bounds: Array) -> None:
    unsorted, errors = set(range(bounds.size - 1)), list[BaseException]()

    def sort(bucket: int) -> None:
        try:
            if not errors:
                sort_in_place(x[bounds[bucket] : bounds[bucket + 1]])
                unsorted.remove(bucket)
        except BaseException as error:  # Ctrl-C above all, which ctypes would print and drop.
            errors.append(error)

    callback = Callback(sort)
    # ctypes.cast would tie the callback in a cycle, and so keep `x` until the next garbage collection.
    address = ctypes.c_size_t.from_address(ctypes.addressof(callback)).value
    _sort_bucket(len(unsorted), x.size * SORT_NS / len(unsorted), address)
    if errors or unsorted:  # Only a signal that lands just before the `try` leaves no error.
        raise errors[0] if errors else KeyboardInterrupt


def sorted_copy(x: Array, *, overwrite: bool = False) -> Array:
    """A sorted form of numbers that `number_source` takes. With `overwrite`, it may be `x` itself."""
    threads = launch.threads_for(x.size * SORT_NS) if x.size >= MIN_PARALLEL else 1
    if threads == 1 and x.size <= MAX_PER_SORT:
        out = x if overwrite else x.copy()
        sort_in_place(out)
        return out
    buckets = min(threads * -(-max(MIN_BUCKETS, x.size // MAX_PER_SORT) // threads), MAX_BUCKETS)
    source, labels, out = number_source(x), np.empty(x.size, np.uint16), np.empty_like(x)
    sample = np.sort(sample_keys(source, SAMPLE_PER_BUCKET * buckets))
    splitters = np.full(-(-(buckets - 1) // 4) * 4, 2**64 - 1, np.uint64)  # Whole fours; no key is above the spares.
    splitters[: buckets - 1] = sample[SAMPLE_PER_BUCKET::SAMPLE_PER_BUCKET]
    _label(-(-x.size // BLOCK), BLOCK * (0.4 + 0.05 * buckets), source, splitters, labels)
    plan = Partition(labels, buckets)
    plan.scatter(as_words(x), as_words(out))
    _sort_buckets(out, plan.bounds)
    return out
