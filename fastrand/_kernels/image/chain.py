"""Running each image's ops back to back, while it is in cache.

An image moves between two scratch buffers, and its last op writes straight to the output. A run
of ops that only remap levels is applied to lookup tables, and the tables to the image once.
"""

import functools

import numpy as np
from numba import types

from fastrand._core.compile import Array, by_address, entry, i64, u32, u64
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import (
    address_of,
    call,
    cpu_has,
    float_from_bits,
    memory_at,
    reinterpret,
    stack,
)
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.image.lookup import FAST_LOOKUPS, LEVELS
from fastrand._kernels.image.memory import copy, frame_of
from fastrand._kernels.image.steps import (
    COUNTED,
    CROP,
    FLOAT,
    GATHER,
    KIND,
    LOOK_UP,
    NUMBERS,
    PIXEL_BYTES,
    POINT,
    RANGED,
    REMAPPED,
    REMAPPED_AND_COUNTED,
    ROUTINE,
    SCATTER,
    SKIP,
    UNTOUCHED,
)

TABLES = 3 * LEVELS
# A thread's scratch space starts with its next row, on a cache line apart from the two buffers that follow.
HEADER = 2 * CACHE_LINE


@by_address
def _run_row(table: Array, ops: Array, positions: Array, sources: int, targets: int, row: int, scratch: Array) -> int:
    pixel, planar, zero = table[0, PIXEL_BYTES], i64(table[0, SCATTER] != 0), i64(0)
    current, height, width, by_row, by_column, by_channel = frame_of(sources, row)
    result = frame_of(targets, row)[0]
    spare = (address_of(scratch) + HEADER) & -CACHE_LINE
    both = spare ^ (spare + ((len(scratch) - HEADER) // 2 & -CACHE_LINE))  # Toggles between the two halves.
    size = height * width * pixel
    if table[0, GATHER] and (by_row != width * pixel or by_column != pixel or (by_channel != 1 and pixel > 1)):
        strides, packed = stack(3, np.int64), memory_at(spare, size, np.uint8)
        strides[0], strides[1], strides[2] = by_row, by_column, by_channel
        call(table[0, GATHER], (strides, packed, packed, height, width, current, zero))
        current, spare = spare, spare ^ both

    last = len(ops) - 1
    while last >= 0 and table[ops[last] + 1, KIND] == SKIP:
        last -= 1
    tables, remapped = memory_at(address_of(stack(TABLES, np.uint8)), pixel * LEVELS, np.uint8), stack(TABLES, np.uint8)
    counts, pending, state = address_of(stack(TABLES, np.uint32)), False, zero
    for k in range(last + 2):  # The extra turn applies any tables that are still pending.
        step = table[ops[k] + 1 if k <= last else 0]
        kind = step[KIND]
        if pending and (k > last or kind > COUNTED):
            into = result if k > last and not planar else spare
            source, target = memory_at(current, size, np.uint8), memory_at(into, size, np.uint8)
            call(table[0, LOOK_UP], (step, source, target, height, width, address_of(tables), zero))
            current, spare, pending = into, spare ^ both, False
        if kind == SKIP:
            continue
        source = memory_at(current, size, np.uint8)
        starts_run = kind == POINT and k < last and POINT <= table[ops[k + 1] + 1, KIND] <= COUNTED
        if not pending and (kind == COUNTED or kind == RANGED or (starts_run and cpu_has(FAST_LOOKUPS))):
            for i in range(len(tables)):
                tables[i] = i
            pending, state = True, i64(UNTOUCHED)
        if pending and kind == POINT:
            call(step[ROUTINE], (step, tables, remapped, zero, zero, zero, zero))
            copy(tables, 0, remapped, 0, len(tables))
            state = max(state, REMAPPED)
        elif pending:
            call(step[ROUTINE], (step, source, tables, height, width, counts, state))
            state = i64(REMAPPED_AND_COUNTED if kind == COUNTED else REMAPPED)
        else:
            new_height = i64(float_from_bits(step[NUMBERS])) if kind == CROP else height
            new_width = i64(float_from_bits(step[NUMBERS + 1])) if kind == CROP else width
            size = new_height * new_width * pixel
            into = result if kind == FLOAT or (k == last and not planar) else spare
            target = memory_at(into, 4 * size if kind == FLOAT else size, np.uint8)
            u = planar if kind == FLOAT else i64(u32(positions[k]))
            call(step[ROUTINE], (step, source, target, height, width, u, i64(positions[k] >> u64(32))))
            current, spare, height, width = into, spare ^ both, new_height, new_width

    if current != result:
        source, target = memory_at(current, size, np.uint8), memory_at(result, size, np.uint8)
        if planar:
            call(table[0, SCATTER], (table[0], source, target, height, width, zero, zero))
        else:
            copy(target, 0, source, 0, size)
    return 0


@functools.cache
def row_address() -> int:
    """Compile the body of `run`."""
    plan = types.int32[::1], types.uint64[::1]
    return _run_row.address(types.int64[:, ::1], *plan, *[types.int64] * 3, types.uint8[::1])


def scratch_bytes(largest: int) -> int:
    """What one thread needs, if no image grows beyond `largest` bytes."""
    return HEADER + 2 * (largest + CACHE_LINE - 1 & -CACHE_LINE)


@runs
def run(
    first: int,
    stop: int,
    scratch: Array,
    body: int,
    table: Array,
    ops: Array,
    positions: Array,
    sources: int,
    targets: int,
) -> int:
    """Run some rows of a plan. See `frame_of` for the images."""
    for row in range(first, stop):
        call(body, (table, ops[row], positions[row], sources, targets, row, reinterpret(scratch, np.uint8)))
    return DONE


@entry
def measure(table: Array, ops: Array, sources: int, outcomes: Array) -> int:
    """Find each result's height, width and item size. Returns the most pixels that an image ever has.

    If a crop does not fit it returns 0, with the row and the op as the first outcome.
    """
    most = 0
    for row in range(len(ops)):
        _, height, width, _, _, _ = frame_of(sources, row)
        most, itemsize = max(most, height * width), 1
        for k in range(ops.shape[1]):
            step = table[ops[row, k] + 1]
            if step[KIND] == CROP:
                numbers = memory_at(address_of(step) + 8 * NUMBERS, 6, np.float64)
                if numbers[0] > height + numbers[3] + numbers[5] or numbers[1] > width + numbers[2] + numbers[4]:
                    outcomes[0, 0], outcomes[0, 1] = row, ops[row, k]
                    return 0
                height, width = i64(numbers[0]), i64(numbers[1])
            most, itemsize = max(most, height * width), 4 if step[KIND] == FLOAT else itemsize
        outcomes[row, 0], outcomes[row, 1], outcomes[row, 2] = height, width, itemsize
    return most
