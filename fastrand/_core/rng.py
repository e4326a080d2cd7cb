"""Where keys come from: a NumPy bit generator, which is the only random state there is."""

import multiprocessing
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.random import PCG64, BitGenerator, Generator, RandomState, SeedSequence

from fastrand._core import launch, objects
from fastrand._core.compile import Array, Unsigned, inline, u64
from fastrand._core.llvm.generators import key_from
from fastrand._core.llvm.intrinsics import memory_at
from fastrand._core.objects import Object, tuple_item

RngLike: TypeAlias = (
    int | np.integer | Sequence[int] | Array | SeedSequence | BitGenerator | Generator | RandomState | None
)
# What compiled code needs of a bit generator. The last item keeps it alive.
Handle: TypeAlias = tuple[list[bool], Any, Any, Any, BitGenerator]
CURRENT, CAPSULE, ACQUIRE, RELEASE = range(4)

_shared = PCG64()
_this_process = [True]  # A fork empties it, and so outdates every handle at once.


@launch.after_fork
def _after_fork() -> None:
    global _shared, _this_process
    _this_process.clear()
    _shared, _this_process = PCG64(), [True]


def _handle(bit_generator: BitGenerator, current: list[bool]) -> Handle:
    lock = bit_generator.lock
    return current, bit_generator.capsule, lock.acquire, lock.release, bit_generator


def _worker_seed() -> int | None:
    worker = launch.loader_worker()
    return None if worker is None else int(worker.seed)


class WorkerAware(Generator):
    """A generator that, made outside a DataLoader worker and used inside one, first mixes in the worker's seed.

    Every use goes through `_handle`, `_current_handle` or `bit_generator`. Compiled code declines
    an outdated `_handle`, so the usual call pays for no test in Python.
    """

    __slots__ = ("_handle", "_worker")

    def __init__(self, bit_generator: BitGenerator) -> None:
        super().__init__(bit_generator)
        self._worker = _worker_seed()
        self._renew(bit_generator)

    def _renew(self, bit_generator: BitGenerator) -> None:
        # A spawned child that is still importing and unpickling does not yet know whether it is a worker.
        starting = getattr(multiprocessing.current_process(), "_inheriting", False)
        self._handle = _handle(bit_generator, [] if starting else _this_process)

    def _current_handle(self) -> Handle:
        if self._handle[0]:
            return self._handle
        own, worker = self._handle[-1], _worker_seed()
        if worker is not None and worker != self._worker:
            mixed = type(own)(SeedSequence([*own.random_raw(4).tolist(), worker]))
            # This replaces the seed sequence too, from which `spawn` works.
            own.__setstate__(mixed.__getstate__())  # type: ignore[attr-defined]
            self._worker = worker
        self._renew(own)
        return _handle(own, _this_process)

    @property
    def bit_generator(self) -> BitGenerator:
        """The NumPy bit generator, which holds all the state."""
        return self._current_handle()[-1]


def bit_generator_of(rng: RngLike, name: str = "rng") -> BitGenerator:
    """The bit generator that an `rng=` argument means. None is the one that the process shares."""
    if rng is None:
        return _shared
    if isinstance(rng, Generator):
        return rng.bit_generator
    if isinstance(rng, RandomState):
        return rng._bit_generator
    try:
        return np.random.default_rng(rng).bit_generator
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"{name}={rng!r} is not None, a non-negative seed, a SeedSequence, a BitGenerator or a Generator"
        ) from error


@inline
def is_current(handle: Object) -> bool:
    return bool(objects.list_size(tuple_item(handle, CURRENT)))


@inline
def key_of(handle: Object) -> tuple[bool, tuple[Unsigned, Unsigned]]:
    """Take a key under the bit generator's lock. False means that Ctrl-C ended the wait, and an exception is set."""
    held = objects.call_object(tuple_item(handle, ACQUIRE))
    if not held:
        return False, (u64(0), u64(0))
    capsule = tuple_item(handle, CAPSULE)
    key = key_from(objects.capsule_pointer(capsule, objects.capsule_name(capsule)))
    objects.decref(held)
    objects.decref(objects.call_object(tuple_item(handle, RELEASE)))
    return True, key


@objects.on_objects
def _fill_key(handle: Object, out: Object) -> Object:
    words = memory_at(objects.fields_of(out).data, 2, np.uint64)
    taken, (words[0], words[1]) = key_of(handle)
    return objects.new_none() if taken else 0


def take_key(rng: RngLike) -> Array:
    """Advance `rng` by one 128-bit key, and return that as two uint64."""
    key = np.empty(2, np.uint64)
    handle = rng._current_handle() if isinstance(rng, WorkerAware) else _handle(bit_generator_of(rng), _this_process)
    _fill_key()(handle, key)
    return key
