"""How many threads a call gets, and how Numba's pool is used without harming the process around it."""

import contextlib
import contextvars
import functools
import math
import multiprocessing
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba

P = ParamSpec("P")
R = TypeVar("R")

# Waking a thread costs 5 to 30 microseconds, so each must be given at least this much work.
MIN_NANOSECONDS_PER_THREAD = 40_000
# Python sees Ctrl-C only between launches. Estimates can be several times too low.
MAX_NANOSECONDS_PER_LAUNCH = 100_000_000
FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among Linux's process flags.


def _read(path: Path) -> str:
    """The text of a file that only some systems have."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _born_of_fork() -> bool:
    fields = _read(Path("/proc/self/stat")).rpartition(")")[2].split()  # The name before ")" may hold spaces.
    return bool(fields) and bool(int(fields[6]) & FORKED_WITHOUT_EXEC)


def cpu_quota(mount: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> float:
    """The cores' worth of time that this process's control groups allow; infinite if unlimited."""
    quota = math.inf
    for line in _read(membership).splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            if controllers:
                limit = [_read(mount / "cpu" / level / f"cpu.cfs_{part}_us").strip() for part in ("quota", "period")]
            else:
                limit = _read(mount / level / "cpu.max").split()
            if limit and limit[0].isdigit():
                quota = min(quota, int(limit[0]) / int(limit[1]))
    return quota


@functools.cache
def _default_threads() -> int:
    pool_size: int = numba.config.NUMBA_NUM_THREADS  # Numba's default is the CPU affinity.
    if "NUMBA_NUM_THREADS" in os.environ:
        return pool_size
    outer = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return max(1, math.ceil(min(pool_size, cpu_quota(), int(outer) if outer.isdigit() else math.inf)))


_forked = _born_of_fork()
_requested = 0
_layer = ""
_starting = threading.Lock()
_confined = contextvars.ContextVar("confined", default=False)


def _after_fork() -> None:
    global _forked
    _forked = True


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)


def loader_worker() -> Any:
    """torch's description of this DataLoader worker, or None elsewhere. It never imports torch."""
    ask = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
    return ask() if ask else None


def get_num_threads() -> int:
    """Return the most threads that one call may use.

    The default follows ``NUMBA_NUM_THREADS`` if it is set; otherwise the least of the CPU
    affinity, the cgroup quota and ``OMP_NUM_THREADS``. In a PyTorch DataLoader worker it is 1.
    In a forked child the count is always 1, because OpenMP does not survive a fork.

    Examples
    --------
    >>> fr.get_num_threads() >= 1
    True
    """
    return 1 if _forked or _confined.get() else _requested or (1 if loader_worker() else _default_threads())


def set_num_threads(n: int) -> None:
    """Limit every later call, from any Python thread, to `n` threads. Results never depend on it.

    A value above the size of Numba's pool (``NUMBA_NUM_THREADS``) means the whole pool.

    Raises
    ------
    TypeError, ValueError
        If `n` is not a positive integer.

    Examples
    --------
    >>> before = fr.get_num_threads()
    >>> fr.set_num_threads(1)
    >>> fr.get_num_threads()
    1
    >>> fr.set_num_threads(before)
    """
    global _requested
    try:
        n = operator.index(n)
    except TypeError:
        raise TypeError(f"n must be an integer, not {n!r}") from None
    if n < 1:
        raise ValueError(f"n={n} threads is not possible; pass 1 or more")
    _requested = min(n, numba.config.NUMBA_NUM_THREADS)


@contextlib.contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this Python thread's calls on one core, as when a scheduler already runs a task on each."""
    token = _confined.set(True)
    try:
        yield
    finally:
        _confined.reset(token)


@contextlib.contextmanager
def _others_undisturbed() -> Iterator[None]:
    """Undo what starting the pool does to torch's thread count and multiprocessing's start method."""
    torch = sys.modules.get("torch")
    torch_threads = torch.get_num_threads() if torch else 0
    start_method = multiprocessing.get_start_method(allow_none=True)
    try:
        yield
    finally:
        multiprocessing.set_start_method(start_method, force=True)
        if torch and torch.get_num_threads() != torch_threads:
            torch.set_num_threads(torch_threads)


def threading_layer() -> str:
    """Start Numba's pool if it is not running, and name its kind."""
    global _layer
    if not _layer:
        with _starting, _others_undisturbed():
            numba.get_num_threads()
            _layer = numba.threading_layer()
    return _layer


def threads_for(nanoseconds: float) -> int:
    """The threads to use for work that would take about this long on one."""
    if nanoseconds < 2 * MIN_NANOSECONDS_PER_THREAD:
        return 1
    threads = min(get_num_threads(), int(nanoseconds // MIN_NANOSECONDS_PER_THREAD))
    # The workqueue layer aborts the process when two Python threads launch at once.
    if threads > 1 and threading_layer() == "workqueue" and len(sys._current_frames()) > 1:
        return 1
    return threads


def spans(tasks: int, nanoseconds_each: float) -> Iterator[tuple[int, int, int]]:
    """Cut independent tasks into launches short enough for Ctrl-C: (threads, first, stop) for each."""
    threads = min(threads_for(tasks * nanoseconds_each), max(tasks, 1))
    step = threads * max(1, int(MAX_NANOSECONDS_PER_LAUNCH / max(nanoseconds_each, 1)))
    for first in range(0, tasks, step):
        yield threads, first, min(first + step, tasks)


def on_threads(threads: int, parallel: Callable[P, R]) -> Callable[P, R]:
    """Wrap a parallel twin so that it runs on `threads` threads, leaving Numba's own setting as it was."""

    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        theirs = numba.get_num_threads()
        if theirs == threads:
            return parallel(*args, **kwargs)
        numba.set_num_threads(threads)
        try:
            return parallel(*args, **kwargs)
        finally:
            numba.set_num_threads(theirs)

    return run
