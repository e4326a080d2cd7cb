"""Raw memory, for images that are scattered over many arrays and have any strides."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import Address, helper
from fastrand._core.llvm.emit import BYTE, INT32, INT64, Definition, intrinsic, pointer_into, raw_memcpy
from fastrand._core.llvm.intrinsics import memory_at
from fastrand._core.objects import fields_of, strides_of


class Frame(NamedTuple):
    """Where an image is, its shape, and its strides."""

    start: Address
    height: int
    width: int
    pixel: int
    by_row: int
    by_column: int
    by_channel: int


@intrinsic(object)
def copy(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Definition:
    """Copy `count` bytes from `source[start]` to `target[to]`. They must not overlap."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        items = b.udiv(args[4], INT64(target.dtype.bitwidth // 8))
        into = pointer_into(context, b, target, args[0], args[1], items)
        raw_memcpy(b, into, pointer_into(context, b, source, args[2], args[3], items), args[4], 1)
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
def frame_of(holder: Address, row: int) -> Frame:
    """One image of the NumPy array whose `id` is `holder`.

    That is an image (HW or HWC), a stack of them (NHWC), or a 1-D array of objects that are images.
    One signature thus serves every layout, and a list of images costs no more to pass than a stack.
    """
    if fields_of(holder).ndim == 1:
        holder = memory_at(fields_of(holder).data, row + 1, np.intp)[row]
    start, rank, shape_at, _, _ = fields_of(holder)
    shape, strides = memory_at(shape_at, rank, np.intp), memory_at(strides_of(holder), rank, np.intp)
    y, pixel = 1 if rank == 4 else 0, shape[rank - 1] if rank > 2 else 1
    return Frame(
        start + y * row * strides[0], shape[y], shape[y + 1], pixel, strides[y], strides[y + 1], strides[rank - 1]
    )
