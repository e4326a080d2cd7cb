"""Ways in for one packed image, whose every microsecond would otherwise go on Python."""

import numpy as np

from fastrand._core.compile import Address, Array, entry, helper, i64, u64
from fastrand._core.llvm.intrinsics import address_of, call, memory_at, stack
from fastrand._core.tasks import step
from fastrand._kernels.image.chain import run_row, settle, setup_at, step_of
from fastrand._kernels.image.memory import frame_of
from fastrand._kernels.image.steps import JOB, POINT

DEEPEST = 128


@helper
def _band(band: int, bands: int, policy: Address, source: Address, target: Address) -> None:
    frame, job = frame_of(source, i64(0)), stack(1, JOB)[0]
    op, line = step_of(setup_at(policy), frame.pixel, i64(0)), frame.width * frame.pixel
    first, stop = band * frame.height // bands, (band + 1) * frame.height // bands
    job.new_height, job.new_width, job.pixel, job.itemsize, job.first_row = (
        frame.height,
        frame.width,
        frame.pixel,
        1,
        first,
    )
    settle(op, job, u64(0))
    after = memory_at(frame_of(target, i64(0)).start + first * line, (stop - first) * line, np.uint8)
    start, size = (first * line, len(after)) if op.kind == POINT else (0, frame.height * line)
    call(op.routine, (op, job, memory_at(frame.start + start, size, np.uint8), after))


@entry
def run_step(policy: Address, source: Address, target: Address) -> None:
    """Run a policy's one op, which keeps the shape, draws nothing and needs no working space."""
    _band(i64(0), i64(1), policy, source, target)


@step
def run_bands(band: int, bands: int, policy: Address, source: Address, target: Address) -> None:
    """The same, in bands of rows, for a POINT op or one whose routine heeds `job.first_row`."""
    _band(band, bands, policy, source, target)


@entry
def draw_and_run(
    fixed: tuple[Address, Address, int, Address, int],
    graph: Array,
    seed: Array,
    salt: int,
    index: int,
    key: Array,
    source: Address,
    target: Address,
    scratch: Array,
) -> None:
    """`fixed` holds the bodies in `policy` and `chain`, the most ops in a row, the setup and the room for an image."""
    draw_tile, body, depth, policy, room = fixed
    ops = memory_at(address_of(stack(DEEPEST, np.int32)), depth, np.int32)
    words = memory_at(address_of(stack(DEEPEST, np.uint64)), depth, np.uint64)
    call(draw_tile, (graph, seed, salt, index, key, stack(1, np.int32), ops, words))
    run_row(body, policy, ops, words, source, target, i64(0), scratch, room)
