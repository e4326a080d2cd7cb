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
from typing import Any, TypeVar

import numba

from fastrand._core.backoff import Account
from fastrand._core.llvm import compiler

Hook = TypeVar("Hook", bound=Callable[[], None])

# Waking a thread costs 5 to 30 microseconds, so each must be given at least this much work.
MIN_NANOSECONDS_PER_THREAD = 40_000
# Python sees Ctrl-C only between launches. Estimates can be several times too low.
MAX_NANOSECONDS_PER_LAUNCH = 100_000_000
# Packages whose own threads never run the user's code, but for a subshell of Jupyter's.
SERVICES = {"IPython", "_pydevd_bundle", "debugpy", "ipykernel", "pydevd", "tqdm", "zmq"}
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
account = Account()
_confined = contextvars.ContextVar("confined", default=False)


def after_fork(hook: Hook) -> Hook:
    """Have `hook` called in each forked child."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=hook)
    return hook


@after_fork
def _note_fork() -> None:
    global _forked
    _forked = True


def loader_worker() -> Any:
    """torch's description of this DataLoader worker, or None elsewhere. It never imports torch."""
    ask = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
    return ask() if ask else None


def get_num_threads() -> int:
    """Return the most threads that one call may use.

    The default follows ``NUMBA_NUM_THREADS`` if it is set; otherwise the least of the CPU
    affinity, the cgroup quota and ``OMP_NUM_THREADS``. In a PyTorch DataLoader worker it is 1.
    In a forked child the count is always 1, because OpenMP does not survive a fork.

    Returns
    -------
    int
        The limit. A call uses fewer if it is short, or while threads lose time on a busy machine.

    Examples
    --------
    >>> fr.get_num_threads() >= 1
    True
    """
    return 1 if _forked or _confined.get() else _requested or (1 if loader_worker() else _default_threads())


def set_num_threads(n: int) -> None:
    """Limit every later call, from any Python thread, to `n` threads. Results never depend on it.

    Parameters
    ----------
    n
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
        with compiler.lock, _others_undisturbed():
            numba.get_num_threads()
            _layer = numba.threading_layer()
    return _layer


def _is_service(thread: threading.Thread) -> bool:
    code = getattr(thread, "_target", None) or type(thread)
    package = (getattr(code, "__module__", None) or "").partition(".")[0]
    return package in SERVICES and "Subshell" not in type(thread).__name__


def _others_may_launch() -> bool:
    """Whether another Python thread could start a parallel Numba function, ours or the user's."""
    others = sys._current_frames().keys() - {threading.get_ident()}
    return bool(others) and bool(others - {thread.ident for thread in threading.enumerate() if _is_service(thread)})


def threads_for(nanoseconds: float) -> int:
    """The threads to use for work that would take about this long on one. It is fewer on a busy machine."""
    if nanoseconds < 2 * MIN_NANOSECONDS_PER_THREAD:
        return 1
    threads = account.allowed(min(get_num_threads(), int(nanoseconds // MIN_NANOSECONDS_PER_THREAD)), nanoseconds)
    # The workqueue layer aborts the process when two Python threads launch at once.
    return 1 if threads > 1 and threading_layer() == "workqueue" and _others_may_launch() else threads


def always_share() -> None:
    """Spread even small calls over all threads, whatever that loses, so that they reach every kernel."""
    global MIN_NANOSECONDS_PER_THREAD, account
    MIN_NANOSECONDS_PER_THREAD, account = 1, Account(patience=0)


def next_launch(tasks: int, nanoseconds_each: float) -> tuple[int, int]:
    """The threads for the next of some independent tasks, and how many to do before looking for Ctrl-C."""
    each = max(1, int(MAX_NANOSECONDS_PER_LAUNCH / max(nanoseconds_each, 1)))
    threads = min(threads_for(min(tasks, each * get_num_threads()) * nanoseconds_each), tasks)
    return threads, min(tasks, threads * each)
