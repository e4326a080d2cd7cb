"""Algorithms of many parallel steps, all run by one parallel kernel.

A parallel twin takes about a second to compile, which an algorithm of seven steps cannot pay
seven times. So each step is compiled once, as a plain function of a task number, and `_run`
reaches it through a frame that holds its address and its arguments.
"""

from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec

import numpy as np
from numba import types

from fastrand._core import launch
from fastrand._core.checks import allocate
from fastrand._core.compile import Array, bind, entry, helper, inline, kernel, prange, serial
from fastrand._core.llvm.emit import INT64, Definition, get_or_insert_function, intrinsic, unpack_tuple
from fastrand._core.llvm.intrinsics import address_of, call, fetch_add, stack

P = ParamSpec("P")

# A frame is int64 words. The counter has a cache line to itself, since every thread writes to it.
NEXT_TASK, ADDRESS, ARGUMENTS, FRAME_WORDS = 0, 8, 9, 120


@inline
def claim(counter: Array) -> int:
    """Add one to `counter[0]` atomically, and return the value it had."""
    return fetch_add(address_of(counter), 1)


@intrinsic(object)
def store_call(typing: Any, frame: Any, function: Any, model: Any, arguments: Any) -> Definition:
    """Write `arguments` to the frame, with the address of code that calls `function(*leading, *arguments)`.

    That code takes the frame and `leading`, of the types in `model`, and passes on an int64 result.
    """
    leading_types = [types.unliteral(kind) for kind in model]
    signature = typing.resolve_function_type(function, (*leading_types, *arguments), {})

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        def stored_arguments(builder: Any, array: Any) -> Any:
            words = context.make_array(frame)(context, builder, array).data
            return builder.bitcast(builder.gep(words, [INT64(ARGUMENTS)]), args[3].type.as_pointer())

        if context.get_abi_sizeof(args[3].type) > 8 * (FRAME_WORDS - ARGUMENTS):
            raise TypeError(f"the arguments of {function} do not fit a frame")
        convention, kinds = context.call_conv, (frame, *leading_types)
        name = f"{b.function.name}.task"
        entry = get_or_insert_function(b.module, convention.get_function_type(types.int64, kinds), name)
        inner = type(b)(entry.append_basic_block())
        own_frame, *leading = convention.decode_arguments(inner, kinds, entry)
        values = unpack_tuple(inner, inner.load(stored_arguments(inner, own_frame)))
        result = context.get_function(function, signature)(inner, [*leading, *values])
        convention.return_value(inner, result if result.type == INT64 else INT64(0))

        b.store(args[3], stored_arguments(b, args[0]))
        words = context.make_array(frame)(context, b, args[0]).data
        b.store(b.ptrtoint(entry, INT64), b.gep(words, [INT64(ADDRESS)]))
        return context.get_dummy_value()

    return types.void(frame, function, model, arguments), emit


STEP: Any = None  # Bound for each step.


def _fill_frame(frame: Array, *arguments: Any) -> None:
    store_call(frame, STEP, (0,), arguments)


@helper
def _work(frame: Array, stop: int) -> None:
    task = claim(frame)
    while task < stop:
        call(frame[ADDRESS], (frame, task))
        task = claim(frame)


@kernel
def _run(frame: Array, workers: int, stop: int) -> None:
    for _ in prange(workers):
        _work(frame, stop)


class step(Generic[P]):
    """Compile ``function(task, *arguments)``, which may not allocate, to be run for many tasks at once.

    ``name(tasks, nanoseconds_each, *arguments)`` runs it for each task in ``range(tasks)``, on as
    many threads as the estimate justifies. Threads take tasks as they come free, so tasks may
    differ in length. Long work is cut into launches, between which Ctrl-C lands.
    """

    def __init__(self, function: Callable[Concatenate[int, P], None]) -> None:
        name = f"{function.__module__.rpartition('.')[2]}_{function.__name__}"
        self._fill_frame = serial(bind(_fill_frame, name, STEP=helper(function)))

    def __call__(self, tasks: int, nanoseconds_each: float, /, *arguments: P.args, **_: P.kwargs) -> None:
        frame = np.empty(FRAME_WORDS, np.int64)
        self._fill_frame(frame, *arguments)  # The frame borrows the arrays, which `arguments` keeps alive.
        for threads, first, stop in launch.spans(tasks, nanoseconds_each):
            frame[NEXT_TASK] = first
            _run[threads](frame, threads, stop)


DONE = 2**63 - 1  # What a body returns when nothing was at fault.
RUNS_PER_WORKER = 8  # Workers take runs as they come free, which evens out rows of different lengths.
NO_SCRATCH, NO_FRAME = np.empty(0, np.uint64), np.empty(0, np.int64)

BODY: Any = None  # Bound for each body.


def _enter(shared: Array, tasks: int, scratch: Array, arguments: tuple[Any, ...]) -> int:
    """Store the call in the `shared` frame for the workers; or, if that is empty, do all the tasks here."""
    frame = shared if len(shared) else stack(FRAME_WORDS, np.int64)
    store_call(frame, BODY, (0, tasks, scratch), arguments)
    return DONE if len(shared) else call(frame[ADDRESS], (frame, 0, tasks, scratch))


@step
def _work_runs(worker: int, frame: Array, first: int, stop: int, scratch: Array, faults: Array) -> None:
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
            _work_runs(threads, (stop - first) * nanoseconds_each / threads, frame, first, stop, space, faults)
            if (fault := min(faults.tolist())) != DONE:
                return int(fault)
        return DONE


def blocks(count: int, size: int) -> int:
    """The blocks of `size` that cover `count` things."""
    return -(-count // size)
