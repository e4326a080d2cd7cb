"""Working memory that is kept between calls.

The allocator gives large freed blocks back to the system, so a loop would fault their pages in
again at every call, which can take longer than the work. A block here is lent again as soon as no
array refers to it.
"""

import math
import threading
import weakref
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core import launch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array
from fastrand._core.llvm.emit import CACHE_LINE

CAP = 64 << 20  # Bytes, in all.
SMALLEST, LARGEST = 64 << 10, CAP // 2  # The allocator keeps smaller blocks itself.

# Each block, with a weak reference to the array that it was last lent as. The longest unused is first.
_blocks: list[tuple[memoryview, Callable[[], Array | None]]] = []
_lock = threading.RLock()


@launch.after_fork
def release() -> None:
    """Forget every block. One that is in use is freed with its array."""
    global _blocks, _lock
    _blocks, _lock = [], threading.RLock()


def _new_block(size: int) -> memoryview:
    size += size // 8  # The next call's input may be a little longer.
    total = size + sum(len(block) for block, _ in _blocks)
    while total > CAP:
        total -= len(_blocks.pop(0)[0])
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory.data[start : start + size]


def empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
    """Like `np.empty`. The array may not own its data, so it cannot be resized in place."""
    dtype = np.dtype(dtype)
    count = math.prod(shape) if isinstance(shape, tuple) else shape
    size = int(count) * dtype.itemsize
    if not SMALLEST <= size <= LARGEST or dtype.hasobject:
        return allocate(shape, dtype, "the working space")
    with _lock:
        for place in reversed(range(len(_blocks))):
            block, loan = _blocks[place]
            if size <= len(block) <= size + size // 2 and loan() is None:
                del _blocks[place]
                break
        else:
            block = _new_block(size)
        # Since its own base is no array, NumPy makes this one the base of every view.
        array = np.frombuffer(block, dtype, count)
        _blocks.append((block, weakref.ref(array)))
    return array.reshape(shape) if isinstance(shape, tuple) else array
