"""A short list or array, shuffled in one trip from Python, into the order that `shuffle` gives at any length."""

import numpy as np

from fastrand._core import objects
from fastrand._core.compile import i64, u64
from fastrand._core.llvm.intrinsics import memory_at, stack
from fastrand._core.objects import PLAIN, WRITEABLE, Object, known, new_none, type_of
from fastrand._core.rng import is_current, key_of
from fastrand._kernels.sampling.shuffle import fisher_yates

LONGEST = 1024


@objects.on_objects
def shuffle_short(handle: Object, x: Object) -> Object:
    """Returns `x`, or None with nothing done unless it is a short list, or a short plain vector of wide numbers."""
    is_list, data, itemsize, n = type_of(x) == known("list"), 0, 0, 0
    if is_list:
        n = objects.list_size(x)
    elif type_of(x) == known("ndarray"):
        array = objects.fields_of(x)
        (kind, itemsize), data = objects.kind_and_size(array.dtype), array.data
        is_number = kind == objects.FLOAT or kind == objects.SIGNED or kind == objects.UNSIGNED
        if (
            is_number
            and (itemsize == 8 or itemsize == 4)
            and array.ndim == 1
            and not ~array.flags & (PLAIN | WRITEABLE)
        ):
            n = memory_at(array.shape, 1, np.int64)[0]
    if not (0 < n <= LONGEST and is_current(handle)):
        return new_none()
    taken, key = key_of(handle)
    items = objects.snapshot(x) if is_list and taken else 0  # It keeps them alive while the list is rewritten.
    if not taken or (is_list and not items):
        return new_none() if taken else 0
    if is_list:
        n = min(n, objects.tuple_size(items))  # Another thread may have run while we waited for the key.
    words, wide, narrow = stack(LONGEST, np.uint64)[:n], memory_at(data, n, np.uint64), memory_at(data, n, np.uint32)
    for i in range(n):
        words[i] = u64(objects.tuple_item(items, i)) if is_list else wide[i] if itemsize == 8 else narrow[i]
    fisher_yates(key, i64(0), words, words, n)
    for i in range(n):
        if is_list:
            objects.incref(i64(words[i]))
            if objects.set_list_item(x, i, i64(words[i])):
                objects.clear_error()
        elif itemsize == 8:
            wide[i] = words[i]
        else:
            narrow[i] = words[i]
    objects.decref(items)
    objects.incref(x)
    return x
