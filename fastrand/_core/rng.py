"""Where keys come from: a NumPy bit generator, which is the only random state there is."""

import ctypes
import os
import sys
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.random import PCG64, BitGenerator, Generator, RandomState, SeedSequence

from fastrand._core.compile import Array, serial
from fastrand._core.llvm.generators import key_from

RngLike: TypeAlias = (
    int | np.integer | Sequence[int] | Array | SeedSequence | BitGenerator | Generator | RandomState | None
)

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_shared = PCG64()


def _reseed_shared() -> None:
    global _shared
    _shared = PCG64()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_reseed_shared)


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


def source_of(bit_generator: BitGenerator) -> int:
    """The address of its C interface, for `streams.key_from`. Valid while it lives."""
    return int(_capsule_pointer(bit_generator.capsule, b"BitGenerator"))


@serial
def _fill_key(source: int, key: Array) -> None:
    key[0], key[1] = key_from(source)


def take_key(rng: RngLike) -> Array:
    """Advance `rng` by one 128-bit key, and return that as two uint64."""
    bit_generator = bit_generator_of(rng)
    key = np.empty(2, np.uint64)
    with bit_generator.lock:
        _fill_key(source_of(bit_generator), key)
    return key
