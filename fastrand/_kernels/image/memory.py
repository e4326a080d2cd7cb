"""Raw memory, for images that are scattered over many arrays and have any strides."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import helper
from fastrand._core.llvm.emit import BYTE, INT32, INT64, Definition, intrinsic, pointer_into, raw_memcpy
from fastrand._core.llvm.intrinsics import memory_at

OBJECT_HEADER = object.__basicsize__


@intrinsic(object)
def copy(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Definition:
    """`target[to : to + count] = source[start : start + count]`, for bytes that do not overlap."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        into = pointer_into(context, b, target, args[0], args[1], args[4])
        raw_memcpy(b, into, pointer_into(context, b, source, args[2], args[3], args[4]), args[4], 1)
        return context.get_dummy_value()

    return types.void(target, types.intp, source, types.intp, types.intp), emit


@intrinsic(object)
def copy_mirrored(_: Any, target: Any, to: Any, source: Any, start: Any, pixels: Any, size: Any) -> Definition:
    """Copy a constant number of `pixels`, of `size` bytes each, in reverse order."""
    width = size.literal_value
    order = [pixel * width + byte for pixel in reversed(range(pixels.literal_value)) for byte in range(width)]
    block, count = ir.VectorType(BYTE, len(order)), INT64(len(order))

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        loaded = b.load(pointer_into(context, b, source, args[2], args[3], count, block), align=1)
        mirrored = b.shuffle_vector(loaded, loaded, ir.VectorType(INT32, len(order))(order))
        b.store(mirrored, pointer_into(context, b, target, args[0], args[1], count, block), align=1)
        return context.get_dummy_value()

    return types.void(target, types.intp, source, types.intp, pixels, size), emit


@helper
def frame_of(holder: int, row: int) -> tuple[int, int, int, int, int, int]:
    """The address, height, width and three strides of one image.

    `holder` is the `id` of a NumPy array that the caller keeps alive: an image (HW or HWC), a
    stack of them (NHWC), or a 1-D array of objects that are images. Its fields are read as NumPy's
    C interface lays them out: data, rank, shape, strides. One signature thus serves every layout,
    and a list of images costs no more to pass than a stack.
    """
    if memory_at(holder + OBJECT_HEADER + 8, 1, np.int32)[0] == 1:
        holder = memory_at(memory_at(holder + OBJECT_HEADER, 1, np.int64)[0], row + 1, np.int64)[row]
    fields, rank = memory_at(holder + OBJECT_HEADER, 4, np.int64), memory_at(holder + OBJECT_HEADER + 8, 1, np.int32)[0]
    shape, strides = memory_at(fields[2], rank, np.int64), memory_at(fields[3], rank, np.int64)
    y = 1 if rank == 4 else 0
    return fields[0] + y * row * strides[0], shape[y], shape[y + 1], strides[y], strides[y + 1], strides[rank - 1]
