"""NumPy's vectorised sort on every core: partition by value, then have the pool's threads sort the buckets.

They call the C function behind `ndarray.sort`, which NumPy's C API names for each dtype. It needs no interpreter.
"""

import ctypes
import functools
from typing import Any

import numpy as np
from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from fastrand._core import launch, scratch
from fastrand._core.compile import Address, Array, u16, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.bytes import call_c
from fastrand._core.llvm.intrinsics import address_of, stack
from fastrand._core.tasks import blocks, step
from fastrand._kernels.common.partition import Partition
from fastrand._kernels.hash.keys import TILE, Source, as_words, load, number_source, sample_keys

MIN_PARALLEL = 1 << 19  # A shorter sort is over before a partition has paid for itself.
MAX_PER_SORT = 1 << 25  # NumPy's sort does not look for Ctrl-C.
MIN_BUCKETS, MAX_BUCKETS = 12, 256  # Fewer make the scatter wait on its own cursors; more make labels slow.
SAMPLE_PER_BUCKET = 256  # Buckets then differ by about 6%.
BLOCK = 32 * TILE
SORT_NS = 5.0
# Fixed by NumPy 2's ABI: `_PyDataType_GetArrFuncs` in the table of the C API, and `sort` in `PyArray_ArrFuncs`.
GET_FUNCTIONS, QUICKSORT = 365, 33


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
    elif x.dtype.char == "e":  # With AVX-512, NumPy sorts float16 wrongly.
        words = x.view(np.int16)
        words[np.isnan(x)] &= 0x7FFF
        words ^= (words >> 15) & 0x7FFF  # Negative numbers count down. Doing it again undoes it.
        words.sort()
        words ^= (words >> 15) & 0x7FFF
    else:
        x.sort(kind="stable" if x.itemsize == 1 else None)  # For bytes, that is a radix sort.


@functools.cache
def _quicksort(dtype: np.dtype[Any]) -> Address:
    capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    api = capsule_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(_multiarray_umath._ARRAY_API, None)
    entries = ctypes.POINTER(ctypes.c_size_t)
    functions_of = ctypes.PYFUNCTYPE(entries, ctypes.py_object)(ctypes.cast(api, entries)[GET_FUNCTIONS])
    return int(functions_of(dtype)[QUICKSORT])


@step
def _sort_bucket(bucket: int, quicksort: Address, bounds: Array, shift: int, words: Array) -> None:
    """`shift` is 1 for times, whose NaT must wrap around to sort last."""
    part = words[bounds[bucket] : bounds[bucket + 1]]
    for i in range(part.size * shift):
        part[i] -= u64(1)
    call_c(quicksort, (address_of(part), part.size, 0))
    for i in range(part.size * shift):
        part[i] += u64(1)


def sorted_copy(x: Array, *, overwrite: bool = False) -> Array:
    """A sorted form of numbers that `number_source` takes. With `overwrite`, it may be `x` itself."""
    threads = launch.threads_for(x.size * SORT_NS) if x.size >= MIN_PARALLEL else 1
    if x.itemsize <= 2 or (threads == 1 and x.size <= MAX_PER_SORT):
        out = x if overwrite else scratch.empty(x.size, x.dtype)
        if not overwrite:
            out[:] = x
        sort_in_place(out)
        return out
    buckets = min(threads * blocks(max(MIN_BUCKETS, x.size // MAX_PER_SORT), threads), MAX_BUCKETS)
    source, labels, out = number_source(x), scratch.empty(x.size, np.uint16), scratch.empty(x.size, x.dtype)
    sample = np.sort(sample_keys(source, SAMPLE_PER_BUCKET * buckets))
    splitters = np.full(4 * blocks(buckets - 1, 4), 2**64 - 1, np.uint64)  # Whole fours; no key is above the spares.
    splitters[: buckets - 1] = sample[SAMPLE_PER_BUCKET::SAMPLE_PER_BUCKET]
    _label(blocks(x.size, BLOCK), BLOCK * (0.4 + 0.05 * buckets), source, splitters, labels)
    plan, is_time = Partition(labels, buckets), x.dtype.kind in "mM"
    plan.scatter(as_words(frozen(x)), as_words(out))
    quicksort = _quicksort(np.dtype(np.int64) if is_time else x.dtype)
    _sort_bucket(buckets, x.size * SORT_NS / buckets, quicksort, plan.bounds, int(is_time), as_words(out))
    return out
