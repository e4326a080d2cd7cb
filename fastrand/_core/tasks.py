"""The one scheduler. All work for several threads runs through its one parallel kernel.

A parallel kernel takes a second or more to compile, and optimises all that it calls again. So each
body is compiled once, as a plain function, and the kernel reaches it through a frame.

Each worker starts on its own stretch of the tasks, because two that write to one fresh huge page
both clear it. Then it helps with the others' stretches, so tasks may differ in length and a
worker that never gets a core leaves no task undone.
"""

import functools
import time
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec

import numba
import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array, bind, entry, helper, i64, inline
from fastrand._core.llvm import compiler
from fastrand._core.llvm.frames import ADDRESS, FRAME_WORDS, store_call, ticks
from fastrand._core.llvm.frames import DONE as DONE
from fastrand._core.llvm.intrinsics import address_of, call, fetch_add, stack
from fastrand._core.scratch import empty

P = ParamSpec("P")

# A worker's row of the board. Others claim tasks from its first cache line.
NEXT, END, FAULT, BUSY_TICKS, TASKS_DONE, ROW_WORDS = 0, 1, 8, 9, 10, 16
MOST_RUNS = 64  # In a stretch. A run takes a quarter of what is left, within these limits.
FEWEST_RUNS = 8
NO_SCRATCH, NO_FRAME = np.empty(0, np.uint64), np.empty(0, np.int64)

BODY: Any = None  # Bound for each body, with the next.
ONE_TASK: Any = None


def blocks(count: int, size: int) -> int:
    """The blocks of `size` that cover `count` things."""
    return -(-count // size)


@inline
def claim(counter: Array) -> int:
    """Add one to `counter[0]` atomically, and return the value it had."""
    return fetch_add(address_of(counter), 1)


def _enter(shared: Array, first: int, stop: int, scratch: Array, arguments: tuple[Any, ...]) -> int:
    """Store the call in the `shared` frame for the workers; or, if that is empty, do the tasks here."""
    frame = shared if len(shared) else stack(FRAME_WORDS, np.int64)
    store_call(frame, BODY, ONE_TASK, scratch, arguments)
    return DONE if len(shared) else call(frame[ADDRESS], (frame, first, stop, scratch))


@helper
def _work(worker: int, frame: Array, board: Array, stretch: int, scratch: Array) -> None:
    """Worker 0 goes through the stretches in order until a fault, so the least fault of all is the first."""
    began, fault, done = ticks(), i64(DONE), 0
    for turn in range(len(board)):
        owner = board[(worker + turn) % len(board)]
        while fault == DONE and owner[NEXT] < owner[END]:
            length = max(min((owner[END] - owner[NEXT]) // 4, stretch // FEWEST_RUNS), stretch // MOST_RUNS, 1)
            first = fetch_add(address_of(owner), length)
            stop = min(first + length, owner[END])
            if first < stop:
                fault = call(frame[ADDRESS], (frame, first, stop, scratch))
                done += stop - first
    board[worker, FAULT], board[worker, BUSY_TICKS], board[worker, TASKS_DONE] = fault, ticks() - began, done


def _share(frame: Array, board: Array, first: int, stop: int, scratch: Array) -> tuple[int, float, float]:
    """Returns the first fault, and two measures of the work as multiples of the time that passed.

    They are the workers' times added up, and the time for all tasks at the quickest worker's pace.
    """
    workers, tasks, words = len(board), stop - first, len(scratch) // len(board)
    for owner in range(workers):
        board[owner, NEXT] = first + tasks * owner // workers
        board[owner, END] = first + tasks * (owner + 1) // workers
    began = ticks()
    for worker in numba.prange(workers):
        _work(i64(worker), frame, board, tasks // workers, scratch[i64(worker) * words : (i64(worker) + 1) * words])
    elapsed, fault, busy, pace = max(ticks() - began, 1), DONE, 0, np.inf
    for owner in range(workers):
        fault, busy = min(fault, board[owner, FAULT]), busy + board[owner, BUSY_TICKS]
        if board[owner, TASKS_DONE]:
            pace = min(pace, board[owner, BUSY_TICKS] / board[owner, TASKS_DONE])
    return fault, busy / elapsed, pace * tasks / elapsed


@functools.cache
def _parallel_kernel() -> Callable[..., tuple[int, float, float]]:
    word = numba.int64
    compiled = compiler.dispatcher(_share, cached=True, nogil=True, parallel=True)
    return compiled.compile((word[::1], word[:, ::1], word, word, numba.uint64[::1]))  # type: ignore[no-any-return]


def _launch(threads: int, frame: Array, first: int, stop: int, nanoseconds: float, scratch: Array) -> int:
    kernel, board = _parallel_kernel(), np.empty((threads, ROW_WORDS), np.int64)
    theirs, began = compiler.swap_pool_threads(threads), time.perf_counter_ns()
    try:
        fault, busy, paced = kernel(frame, board, first, stop, scratch)
    finally:
        compiler.swap_pool_threads(theirs)
    elapsed = time.perf_counter_ns() - began
    # A worker that lost its core in a task seems busy, and one that had the short tasks seems quick.
    alone = min(busy * elapsed, max(paced * elapsed, nanoseconds))
    launch.account.record(threads, alone - elapsed)
    return fault


class _Tasks:
    def __init__(self, body: Callable[..., Any], one_task: bool) -> None:
        self._enter = entry(bind(_enter, BODY=helper(body), ONE_TASK=one_task))

    def _run(self, tasks: int, nanoseconds_each: float, arguments: tuple[Any, ...], words: int) -> int:
        if tasks * nanoseconds_each < 2 * launch.MIN_NANOSECONDS_PER_THREAD:
            return self._enter(NO_FRAME, 0, tasks, empty(words, np.uint64) if words else NO_SCRATCH, arguments)
        first, fault = 0, DONE
        while first < tasks and fault == DONE:
            threads, count = launch.next_launch(tasks - first, nanoseconds_each)
            space = empty(threads * words, np.uint64) if words else NO_SCRATCH
            frame = NO_FRAME if threads == 1 else np.empty(FRAME_WORDS, np.int64)
            # A frame borrows the arrays, which `arguments` keeps alive.
            fault = self._enter(frame, first, first + count, space, arguments)
            if threads > 1:
                fault = _launch(threads, frame, first, first + count, count * nanoseconds_each, space)
            first += count
            del space
        return fault


class step(_Tasks, Generic[P]):
    """Compile ``body(task, *arguments)``, which may not allocate or raise, to be run for many tasks at once.

    ``name(tasks, nanoseconds_each, *arguments)`` runs it for each task in ``range(tasks)``, on as
    many threads as the estimate justifies. Long work is cut into launches, between which Ctrl-C lands.
    """

    def __init__(self, body: Callable[Concatenate[int, P], None]) -> None:
        super().__init__(body, one_task=True)

    def __call__(self, tasks: int, nanoseconds_each: float, /, *arguments: P.args, **_: P.kwargs) -> None:
        self._run(tasks, nanoseconds_each, arguments, 0)


class runs(_Tasks):
    """The same for ``body(first, stop, scratch, *arguments)``, which does the tasks from `first` to `stop`.

    The body returns `DONE`, or the position of the first bad input that it met. `scratch` is
    uninitialised uint64 of its own. What a task writes must not depend on which run it is in.
    """

    def __init__(self, body: Callable[..., int]) -> None:
        super().__init__(body, one_task=False)

    def __call__(self, tasks: int, nanoseconds_each: float, *arguments: Any, scratch: int = 0) -> int:
        """Do all the tasks, with `scratch` words for each worker. Returns the first fault, or `DONE`."""
        return self._run(tasks, nanoseconds_each, arguments, scratch)
