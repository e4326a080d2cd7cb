"""Tasks that need scratch space or can meet bad input, dealt out to workers in runs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand._core import launch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array, bind, entry, helper, i64, inline, u64
from fastrand._core.intrinsics import call, stack
from fastrand._core.streams import Key
from fastrand._kernels.tasks import ADDRESS, FRAME_WORDS, NEXT_TASK, _run, _store_call, claim

DONE = 2**63 - 1  # What a body returns when nothing was at fault.
RUNS_PER_WORKER = 8  # Workers take runs as they come free, which evens out rows of different lengths.
PHASES = 4  # The most that one call uses.
OWN_WORDS = FRAME_WORDS + 2  # A frame, and the ledger of a lone worker.
NO_SCRATCH, NO_FRAME = np.empty(0, np.uint64), np.empty(0, np.int64)

BODY: Any = None  # These two are bound for each body.
WORK: Any = None


def _work(worker: int, first: int, stop: int, scratch: Array, ledger: Array, arguments: tuple[Any, ...]) -> None:
    """`ledger` holds the next run, then each worker's fault."""
    workers = len(ledger) - 1
    words, count = len(scratch) // workers, min(stop - first, RUNS_PER_WORKER * workers if workers > 1 else 1)
    fault = i64(DONE)
    while fault == DONE:
        run = claim(ledger)
        if run >= count:
            break
        low, high = first + (stop - first) * run // count, first + (stop - first) * (run + 1) // count
        everything = (low, high, scratch[worker * words : (worker + 1) * words]) + arguments
        fault = BODY(*everything)
    ledger[1 + worker] = fault


def _enter(shared: Array, first: int, stop: int, scratch: Array, arguments: tuple[Any, ...]) -> int:
    """Fill the frame at the start of `shared` for the workers; or, if that is empty, be the only one."""
    alone = len(shared) == 0
    space = stack(OWN_WORDS, np.int64) if alone else shared
    frame, ledger = space[:FRAME_WORDS], space[FRAME_WORDS:]
    ledger[0] = 0
    _store_call(frame, WORK, (first, stop, scratch, ledger, arguments))
    if alone:
        call(frame[ADDRESS], (frame, 0))
    return int(ledger[1])


class runs:
    """Compile ``body(first, stop, scratch, *arguments)``, which does the tasks from `first` to `stop`.

    The body returns `DONE`, or the position of the first bad input that it met. `scratch` is
    uninitialised uint64 of its own. What a task writes must not depend on which run it is in.
    """

    def __init__(self, body: Callable[..., int]) -> None:
        work = helper(bind(_work, body.__name__, BODY=helper(body)))
        self._enter = entry(bind(_enter, body.__name__, WORK=work))

    def __call__(self, tasks: int, nanoseconds_each: float, *arguments: Any, scratch: int = 0) -> int:
        """Do all the tasks, with `scratch` words for each worker. Returns the first fault, or `DONE`."""
        if tasks * nanoseconds_each < 2 * launch.MIN_NANOSECONDS_PER_THREAD:
            return self._enter(NO_FRAME, 0, tasks, np.empty(scratch, np.uint64) if scratch else NO_SCRATCH, arguments)
        space = NO_SCRATCH
        for threads, first, stop in launch.spans(tasks, nanoseconds_each):
            if scratch and space is NO_SCRATCH:
                space = allocate(threads * scratch, np.uint64, "the working space")
            shared = np.empty(FRAME_WORDS + 1 + threads, np.int64)
            shared[NEXT_TASK] = 0
            self._enter(shared, first, stop, space, arguments)
            _run[threads](shared, threads, threads)
            if (fault := min(shared[-threads:].tolist())) != DONE:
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
