"""Ways in for one packed image, whose every microsecond would otherwise go on Python."""

import numpy as np

from fastrand._core.compile import Array, entry, i64
from fastrand._core.llvm.intrinsics import address_of, call, memory_at, stack
from fastrand._core.tasks import step
from fastrand._kernels.image.memory import frame_of
from fastrand._kernels.image.steps import KIND, PIXEL_BYTES, POINT, ROUTINE

DEEPEST = 128


@entry
def run_step(table: Array, source: int, target: int) -> None:
    """Run a table's one op, which is of kind POINT or WHOLE and takes no position."""
    start, height, width, _, _, _ = frame_of(source, i64(0))
    size = height * width * table[0, PIXEL_BYTES]
    before, after = memory_at(start, size, np.uint8), memory_at(frame_of(target, i64(0))[0], size, np.uint8)
    call(table[1, ROUTINE], (table[1], before, after, height, width, i64(0), i64(0)))


@step
def run_bands(band: int, table: Array, source: int, target: int, bands: int) -> None:
    """The same, in bands of rows, for a POINT op or one whose routine takes its first row as `u`."""
    start, height, width, _, _, _ = frame_of(source, i64(0))
    line, result, is_point = width * table[0, PIXEL_BYTES], frame_of(target, i64(0))[0], table[1, KIND] == POINT
    first, stop = band * height // bands, (band + 1) * height // bands
    after = memory_at(result + first * line, (stop - first) * line, np.uint8)
    before = memory_at(start + is_point * first * line, len(after) if is_point else height * line, np.uint8)
    call(table[1, ROUTINE], (table[1], before, after, height, width, first, i64(0)))


@entry
def draw_and_run(
    fixed: tuple[int, int, int],
    graph: Array,
    table: Array,
    seed: Array,
    salt: int,
    index: int,
    key: Array,
    source: int,
    target: int,
    scratch: Array,
) -> None:
    """`fixed` holds the addresses of the bodies in `policy` and `chain`, and the most ops in a row."""
    draw_tile, run_row, depth = fixed
    ops = memory_at(address_of(stack(DEEPEST, np.int32)), depth, np.int32)
    positions = memory_at(address_of(stack(DEEPEST, np.uint64)), depth, np.uint64)
    call(draw_tile, (graph, seed, salt, index, key, stack(1, np.int32), ops, positions))
    call(run_row, (table, ops, positions, source, target, i64(0), scratch))
