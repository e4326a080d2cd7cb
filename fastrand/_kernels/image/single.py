"""Ways in for one packed image, whose every microsecond would otherwise go on Python."""

import numpy as np

from fastrand._core.compile import Array, entry, i64
from fastrand._core.intrinsics import call, stack
from fastrand._kernels.image.memory import address_of, frame_of, memory_at
from fastrand._kernels.image.steps import PIXEL_BYTES, ROUTINE

DEEPEST = 128


@entry
def run_step(table: Array, source: int, target: int) -> None:
    """Run a table's one op, which is of kind POINT or WHOLE and takes no position."""
    start, height, width, _, _, _ = frame_of(source, i64(0))
    size = height * width * table[0, PIXEL_BYTES]
    before, after = memory_at(start, size, np.uint8), memory_at(frame_of(target, i64(0))[0], size, np.uint8)
    call(table[1, ROUTINE], (table[1], before, after, height, width, i64(0), i64(0)))


@entry
def draw_and_run(
    fixed: tuple[int, int, int],
    code: Array,
    table: Array,
    seed: Array,
    salt: int,
    index: int,
    key: Array,
    source: int,
    target: int,
    scratch: Array,
) -> None:
    """`fixed` holds the addresses of the row functions in `policy` and `chain`, and the most ops in a row."""
    draw_row, run_row, depth = fixed
    ops = memory_at(address_of(stack(DEEPEST, np.int32)), depth, np.int32)
    positions = memory_at(address_of(stack(DEEPEST, np.uint64)), depth, np.uint64)
    call(draw_row, (code, seed, salt, index, key, ops, positions))
    call(run_row, (table, ops, positions, source, target, i64(0), scratch))
