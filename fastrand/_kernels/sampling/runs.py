"""Tasks that need scratch space or can meet bad input, dealt out to workers in runs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand._core import launch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array, bind, entry, helper, inline, u64
from fastrand._core.intrinsics import call, stack
from fastrand._core.streams import Key
from fastrand._core.tasks import ADDRESS, FRAME_WORDS, NEXT_TASK, claim, step, store_call

DONE = 2**63 - 1  # What a body returns when nothing was at fault.
RUNS_PER_WORKER = 8  # Workers take runs as they come free, which evens out rows of different lengths.
PHASES = 4  # The most that one call uses.
NO_SCRATCH, NO_FRAME = np.empty(0, np.uint64), np.empty(0, np.int64)

BODY: Any = None  # Bound for each body.


def _enter(shared: Array, tasks: int, scratch: Array, arguments: tuple[Any, ...]) -> int:
    """Store the call in the `shared` frame for the workers; or, if that is empty, do all the tasks here."""
    frame = shared if len(shared) else stack(FRAME_WORDS, np.int64)
    store_call(frame, BODY, (0, tasks, scratch), arguments)
    return DONE if len(shared) else call(frame[ADDRESS], (frame, 0, tasks, scratch))


@step
def _work(worker: int, frame: Array, first: int, stop: int, scratch: Array, faults: Array) -> None:
    """Runs are taken in order, so all those before a fault are done, and the least fault is the first."""
    words, count = len(scratch) // len(faults), min(stop - first, RUNS_PER_WORKER * len(faults))
    faults[worker] = DONE
    while faults[worker] == DONE:
        run = claim(frame)
        if run >= count:
            break
        low, high = first + (stop - first) * run // count, first + (stop - first) * (run + 1) // count
        faults[worker] = call(frame[ADDRESS], (frame, low, high, scratch[worker * words : (worker + 1) * words]))


class runs:
    """Compile ``body(first, stop, scratch, *arguments)``, which does the tasks from `first` to `stop`.

    The body returns `DONE`, or the position of the first bad input that it met. `scratch` is
    uninitialised uint64 of its own. What a task writes must not depend on which run it is in.
    """

    def __init__(self, body: Callable[..., int]) -> None:
        self._enter = entry(bind(_enter, body.__name__, BODY=helper(body)))

    def __call__(self, tasks: int, nanoseconds_each: float, *arguments: Any, scratch: int = 0) -> int:
        """Do all the tasks, with `scratch` words for each worker. Returns the first fault, or `DONE`."""
        if tasks * nanoseconds_each < 2 * launch.MIN_NANOSECONDS_PER_THREAD:
            return self._enter(NO_FRAME, tasks, np.empty(scratch, np.uint64) if scratch else NO_SCRATCH, arguments)
        frame, space = np.empty(FRAME_WORDS, np.int64), NO_SCRATCH
        self._enter(frame, tasks, space, arguments)  # The frame borrows the arrays, which `arguments` keeps alive.
        for threads, first, stop in launch.spans(tasks, nanoseconds_each):
            if scratch and space is NO_SCRATCH:
                space = allocate(threads * scratch, np.uint64, "the working space")
            frame[NEXT_TASK], faults = 0, np.empty(threads, np.int64)
            _work(threads, (stop - first) * nanoseconds_each / threads, frame, first, stop, space, faults)
            if (fault := min(faults.tolist())) != DONE:
                return int(fault)
        return DONE


def blocks(count: int, size: int) -> int:
    """The blocks of `size` that cover `count` things."""
    return -(-count // size)


@inline
def phase(key: Key, number: int) -> tuple[int, int]:
    """A key for another stage of the same call, whose streams are independent of those of `key`."""
    return key[0], key[1] + u64(number)


def row_key(key: Array, row: int) -> Array:
    """The key for one of several rows that are each drawn like a call of their own."""
    return key + np.array([0, PHASES * row], np.uint64)
