"""Running each image's ops back to back, while it is in cache.

An image moves between two scratch buffers, and its last op writes straight to the output. A run
of ops that only remap levels is applied to lookup tables, and the tables to the image once.
"""

import functools

import numba
import numpy as np

from fastrand._core.compile import Address, Array, Unsigned, by_address, entry, helper, i64, inline
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.llvm.intrinsics import address_of, call, cpu_has, memory_at, reinterpret, stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.image.lookup import FAST_LOOKUPS, LEVELS
from fastrand._kernels.image.memory import copy, frame_of
from fastrand._kernels.image.separable import work_bytes
from fastrand._kernels.image.steps import (
    COUNTED,
    CROP,
    FLOAT,
    JOB,
    MOST_PIXELS,
    POINT,
    RANGED,
    REMAPPED,
    REMAPPED_AND_COUNTED,
    RESIZE,
    SKIP,
    STEP,
    UNTOUCHED,
    Record,
)

# A policy, ready for one kind of input. Each pair is for grey images or masks, then for colour.
SETUP = np.dtype(
    [
        ("steps", np.int64, 2),  # The address of a STEP for "no op", then one for each op.
        ("count", np.int64),  # Of those.
        ("gather", np.int64, 2),  # Routines that the chain itself may need, or 0.
        ("look_up", np.int64, 2),
        ("scatter", np.int64),  # Only if the result is in planes.
        ("itemsize", np.int64),  # Of the input. Floats are already in the output, and are changed there.
    ],
    align=True,
)
TABLES = 3 * LEVELS
FINE, DOES_NOT_FIT, TOO_LARGE, UNSUITED = range(4)
OUTCOME = 4  # Words: the height, width, channels and item size.


@inline
def setup_at(address: Address) -> Record:
    return memory_at(address, 1, SETUP)[0]


@inline
def step_of(setup: Record, pixel: int, op: int) -> Record:
    return memory_at(setup.steps[i64(pixel == 3)], setup.count, STEP)[op + 1]


@inline
def settle(step: Record, job: Record, word: Unsigned) -> bool:
    """Make `job`, whose new shape is what the op gets, the job of this op. Returns whether the op fits."""
    job.height, job.width, job.word, job.fill = job.new_height, job.new_width, word, step.fill
    return not step.place or call(step.place, (step, job)) != 0


@helper
def _absorb_crop(setup: Record, ops: Array, words: Array, k: int, job: Record) -> int:
    """If a crop that fits follows the resize at `k`, narrow the job to it. Returns the last op that the job does."""
    following = k + 1
    while following < len(ops) - 1 and step_of(setup, job.pixel, ops[following]).kind == SKIP:
        following += 1
    if following == len(ops):
        return k
    step, crop = step_of(setup, job.pixel, ops[following]), stack(1, JOB)[0]
    crop.new_height, crop.new_width = job.new_height, job.new_width
    if step.kind != CROP or not step.takes or not settle(step, crop, words[following]):
        return k
    job.new_height, job.new_width, job.fill = crop.new_height, crop.new_width, crop.fill
    job.cut_top, job.cut_left = crop.top, crop.left
    return following


@inline
def _size(job: Record) -> int:
    return i64(job.height * job.width * job.pixel * job.itemsize)


@by_address
def _run_row(
    policy: Address, ops: Array, words: Array, sources: Address, targets: Address, row: int, space: Address, room: int
) -> int:
    """`space` has two buffers of `room` bytes, and then what filters need."""
    setup, frame, result = setup_at(policy), frame_of(sources, row), frame_of(targets, row).start
    job, nothing = stack(1, JOB)[0], step_of(setup, frame.pixel, i64(-1))
    job.height, job.width, job.pixel, job.itemsize = frame.height, frame.width, frame.pixel, setup.itemsize
    job.new_height, job.new_width, job.first_row, job.planar = frame.height, frame.width, 0, setup.scatter != 0
    current, spare, other = frame.start if setup.itemsize == 1 else result, space, space + room
    gather = setup.gather[i64(frame.pixel == 3)]
    packed = frame.by_row == frame.width * frame.pixel and frame.by_column == frame.pixel
    if gather and not (packed and (frame.by_channel == 1 or frame.pixel == 1)):
        fields = stack(4, np.int64)
        fields[0], fields[1], fields[2], fields[3] = frame.start, frame.by_row, frame.by_column, frame.by_channel
        call(gather, (nothing, job, reinterpret(fields, np.uint8), memory_at(spare, _size(job), np.uint8)))
        current, spare, other = spare, other, spare

    last = len(ops) - 1
    while last >= 0 and step_of(setup, job.pixel, ops[last]).kind == SKIP:
        last -= 1
    job.tables, job.counts = address_of(stack(TABLES, np.uint8)), address_of(stack(TABLES, np.uint32))
    remapped, pending, k = stack(TABLES, np.uint8), False, i64(-1)
    while k <= last:  # The extra turn applies any tables that are still pending.
        k += 1
        step = step_of(setup, job.pixel, ops[k]) if k <= last else nothing
        kind, size = step.kind, _size(job)
        source, tables = memory_at(current, size, np.uint8), memory_at(job.tables, job.pixel * LEVELS, np.uint8)
        if pending and (k > last or kind > COUNTED):
            into = result if k > last and not (job.planar and job.pixel == 3) else spare
            target = memory_at(into, size, np.uint8)
            call(setup.look_up[i64(job.pixel == 3)], (step, job, source, target))
            current, spare, other, source, pending = into, other, spare, target, False
        if kind == SKIP:
            continue
        settle(step, job, words[k])
        starts_run = kind == POINT and k < last and POINT <= step_of(setup, job.pixel, ops[k + 1]).kind <= COUNTED
        if not pending and (kind == COUNTED or kind == RANGED or (starts_run and cpu_has(FAST_LOOKUPS))):
            for i in range(len(tables)):
                tables[i] = i
            pending, job.state = True, UNTOUCHED
        if pending and kind == POINT:
            call(step.routine, (step, job, tables, remapped))
            copy(tables, 0, remapped, 0, len(tables))
            job.state = max(job.state, REMAPPED)
        elif pending:
            call(step.routine, (step, job, source, tables))
            job.state = REMAPPED_AND_COUNTED if kind == COUNTED else REMAPPED
        else:
            if kind == RESIZE:
                k = _absorb_crop(setup, ops, words, k, job)
            itemsize, job.work = max(step.itemsize, job.itemsize), space + 2 * room
            into = result if itemsize > 1 or (k == last and not (job.planar and step.pixel == 3)) else spare
            target = memory_at(into, job.new_height * job.new_width * step.pixel * itemsize, np.uint8)
            call(step.routine, (step, job, source, target))
            job.height, job.width, job.pixel, job.itemsize = job.new_height, job.new_width, step.pixel, itemsize
            current, spare, other = into, other, spare

    if current != result:
        source, target = memory_at(current, _size(job), np.uint8), memory_at(result, _size(job), np.uint8)
        if job.planar and job.pixel == 3:
            call(setup.scatter, (nothing, job, source, target))
        else:
            copy(target, 0, source, 0, len(source))
    return 0


@functools.cache
def row_address() -> Address:
    """Compile the body of `run`."""
    return _run_row.address(numba.int64, numba.int32[::1], numba.uint64[::1], *[numba.int64] * 5)


def scratch_words(room: int, work: int) -> int:
    """What one thread needs, given what `measure` found."""
    return (2 * room + work + 4 * CACHE_LINE) // 8


@inline
def run_row(
    body: Address,
    policy: Address,
    ops: Array,
    words: Array,
    sources: Address,
    targets: Address,
    row: int,
    scratch: Array,
    room: int,
) -> None:
    space = (address_of(scratch) + CACHE_LINE - 1) & -CACHE_LINE
    call(body, (policy, ops, words, sources, targets, row, space, (room + CACHE_LINE - 1) & -CACHE_LINE))


@runs
def run(
    first: int,
    stop: int,
    scratch: Array,
    body: Address,
    policy: Address,
    ops: Array,
    words: Array,
    sources: Address,
    targets: Address,
    room: int,
) -> int:
    """Run some rows of a plan that `measure` passed. See `frame_of` for the images."""
    for row in range(first, stop):
        run_row(body, policy, ops[row], words[row], sources, targets, row, scratch, room)
    return DONE


@entry
def measure(policy: Address, ops: Array, words: Array, sources: Address, outcomes: Array) -> tuple[int, int, int]:
    """Find each row's outcome. Returns FINE, the most bytes that an image has on the way, and the most for filters.

    Or it returns a fault, the row and the op. That row's outcome is then what the op got, or for TOO_LARGE made.
    """
    setup, job, room, work = setup_at(policy), stack(1, JOB)[0], i64(0), i64(0)
    for row in range(len(ops)):
        frame, fault, op, k = frame_of(sources, row), i64(FINE), i64(-1), i64(0)
        job.new_height, job.new_width, job.pixel, job.itemsize = frame.height, frame.width, frame.pixel, setup.itemsize
        room = max(room, frame.height * frame.width * frame.pixel)
        while k < ops.shape[1] and fault == FINE:
            op = i64(ops[row, k])
            step = step_of(setup, job.pixel, op)
            if step.kind != SKIP:
                if not step.takes & job.itemsize:
                    fault = UNSUITED
                elif not settle(step, job, words[row, k]):
                    fault, job.new_height, job.new_width = DOES_NOT_FIT, job.height, job.width
                elif float(job.new_height) * job.new_width > MOST_PIXELS:
                    fault = TOO_LARGE
                else:
                    k = _absorb_crop(setup, ops[row], words[row], k, job) if step.kind == RESIZE else k
                    work = max(work, work_bytes(step, job) if step.weights else 0)
                    job.pixel, job.itemsize = step.pixel, step.itemsize if step.kind == FLOAT else job.itemsize
                    room = max(room, job.new_height * job.new_width * job.pixel)
            k += 1
        outcome = outcomes[row]
        outcome[0], outcome[1], outcome[2], outcome[3] = job.new_height, job.new_width, job.pixel, job.itemsize
        if fault != FINE:
            return fault, i64(row), op
    return i64(FINE), room, work
