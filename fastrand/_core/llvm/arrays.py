"""Reading a NumPy array's own fields from compiled code, given its `id`.

Numba needs a signature for each rank and layout, and copies a list of arrays one by one. With
an `id`, one signature serves them all, and a list costs no more to pass than a stack.
"""

import ctypes

import numpy as np

from fastrand._core.compile import Address, i64, inline
from fastrand._core.llvm.intrinsics import memory_at

# What follows the header of every Python object, which is longer in a free-threaded build.
OBJECT_HEADER = object.__basicsize__
FIELDS = np.dtype([("data", np.intp), ("rank", np.intc), ("shape", np.intp), ("strides", np.intp)], align=True)


def check_layout(header: int = OBJECT_HEADER) -> None:
    """Raise unless arrays are laid out as `fields_of` assumes. No pointer is followed until it is known to be one."""
    probe = np.empty((2, 3, 5), np.uint8)[:, :, ::2]
    data, rank, shape, strides = np.frombuffer(ctypes.string_at(id(probe) + header, FIELDS.itemsize), FIELDS).item()
    size = probe.ndim * np.dtype(np.intp).itemsize
    found = (data, rank, strides) == (probe.ctypes.data, probe.ndim, shape + size)
    if not found or (*np.frombuffer(ctypes.string_at(shape, 2 * size), np.intp),) != probe.shape + probe.strides:
        raise RuntimeError(f"fastrand cannot read the arrays of NumPy {np.__version__} here; upgrade fastrand")


@inline
def fields_of(array: Address) -> tuple[Address, int, Address, Address]:
    """The data, rank, shape and strides of the array with this `id`, which the caller keeps alive."""
    fields = memory_at(array + OBJECT_HEADER, 1, FIELDS)[0]
    return fields["data"], i64(fields["rank"]), fields["shape"], fields["strides"]
