"""Reading values of any type as uint64 keys, so that the algorithms are compiled once for all types.

Keys are made a tile at a time, by a small loader reached through its address. A number's key is
exact and sorts as the number does. A row's key is a hash, and its groups must be verified.
"""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np

from fastrand._core.compile import Array, bind, by_address, i64, inline, serial, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.intrinsics import call, multiply_high, prefetch, reinterpret

TILE = 512  # Keys, hashes and ids of a tile take a fifth of L1.
WORDS = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
BYTE = WORDS[1]
LOOKAHEAD = 48

# Results never depend on it. Being secret, it keeps chosen keys from colliding in every table.
SEED = int.from_bytes(os.urandom(7))
ODD_1, ODD_2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


class Source(NamedTuple):
    """`length` values that begin `width` bytes apart, and how to make keys of them."""

    loader: int
    data: Array  # Read-only bytes.
    length: int
    width: int
    setting: int  # Each loader says what it means.


# `source[:]`, for short calls: Numba takes a microsecond longer to recognise a named tuple.
Fields: TypeAlias = tuple[int, Array, int, int, int]


@inline
def load(source: Source, start: int, keys: Array) -> None:
    """Fill `keys` with the keys of the values from `start` on."""
    call(source.loader, (source, i64(start), keys))


@inline
def mix(key: int, seed: int) -> int:
    """A hash whose high bits are even for keys in any regular pattern."""
    key = (key ^ (key >> u64(32)) ^ u64(seed)) * u64(ODD_1)
    return (key ^ (key >> u64(32))) * u64(ODD_2)


@serial
def sample_keys(source: Source, size: int) -> Array:
    """The keys at `size` random positions. Even spacing would miss the repeats in sorted data."""
    n, keys = u64(source.length), np.empty(size, np.uint64)
    for i in range(size):
        prefetch(source.data, i64(multiply_high(mix(u64(i + LOOKAHEAD), 0), n)) * source.width)
        load(source, multiply_high(mix(u64(i), 0), n), keys[i : i + 1])
    return keys


WORD: Any = None  # Bound for each width, with the three below.
SIGN: Any = None
INFINITY: Any = None
KEY: Any = None


def _integer_key(word: int, position: int, setting: int) -> int:
    """`setting` is added, with wraparound, to bring the value that sorts first to zero."""
    return u64(WORD(word + u64(setting)))


def _float_key(word: int, position: int, setting: int) -> int:
    """Both zeros get one key. NaNs sort last, and `setting` is 1 to tell them apart by position, else 0."""
    magnitude = word & ~SIGN
    number = SIGN - magnitude if word & SIGN else SIGN + magnitude
    return u64(number if magnitude <= INFINITY else SIGN + INFINITY + u64(1) + (u64(position) & u64(-setting)))


def _load_numbers(source: Source, start: int, keys: Array) -> int:
    words = reinterpret(source.data, WORD)
    stride = u64(source.width) // u64(words.itemsize)
    if stride == 1:
        words = words[start:]
        for i in range(keys.size):
            keys[i] = KEY(u64(words[i]), start + i, source.setting)
    else:
        for i in range(keys.size):
            at = u64(start + i) * stride
            prefetch(words, i64(at + u64(TILE) * stride))  # It also keeps LLVM from a gather, which is slower.
            keys[i] = KEY(u64(words[at]), start + i, source.setting)
    return 0


@functools.cache
def loader_address(loader: Callable[[Source, int, Array], int]) -> int:
    """Compile a loader. The cache keeps its code alive."""
    model = Source(0, np.frombuffer(b"", np.uint8), 0, 0, 0)
    return _compiled(loader).address(numba.typeof(model), numba.int64, numba.uint64[::1])


_compiled = functools.cache(by_address)


@functools.cache
def _number_loader(is_float: bool, width: int) -> int:
    word = WORDS[width]
    if is_float:
        sign, infinity = np.uint64(1 << (8 * width - 1)), np.uint64(np.array(np.inf, f"f{width}").view(word))
        key = bind(_float_key, SIGN=sign, INFINITY=infinity)
    else:
        key = bind(_integer_key, WORD=word.type)
    return loader_address(bind(_load_numbers, WORD=word.type, KEY=inline(key)))


@functools.cache
def _format(dtype: np.dtype[Any], equal_nan: bool) -> tuple[int, int, int]:
    kind, width = dtype.kind, dtype.itemsize
    sign = 1 << (8 * width - 1)
    setting = {"i": -sign, "m": sign - 1, "M": sign - 1, "f": int(not equal_nan)}.get(kind, 0)  # NaT sorts last.
    return _number_loader(kind == "f", width), width, setting


def as_bytes(x: Array) -> Array:
    """A read-only view of the bytes of a contiguous 1-D array."""
    data = x.view(BYTE)
    data.setflags(write=False)
    return data


def number_source(x: Array, equal_nan: bool = True) -> Source:
    """The keys of a contiguous, aligned, native 1-D array of booleans, integers, floats or times.

    NaTs always share a key: every 64-bit pattern is a time, which leaves none to tell them apart.
    """
    loader, width, setting = _format(x.dtype, equal_nan)
    return tuple.__new__(Source, (loader, as_bytes(x), x.size, width, setting))  # In half the time of Source(...).


def column_source(x: Array, equal_nan: bool = True) -> Source:
    """`number_source` for any 1-D array of numbers. A column of a matrix is read where it lies."""
    stride = x.strides[0]
    if x.size < 2 or stride <= x.itemsize or stride % x.itemsize or not (x.flags.aligned and x.dtype.isnative):
        return number_source(frozen(x), equal_nan)
    span = np.lib.stride_tricks.as_strided(x, ((x.size - 1) * stride // x.itemsize + 1,), (x.itemsize,))
    return number_source(span, equal_nan)._replace(length=x.size, width=stride)


def numbers_of(keys: Array, dtype: np.dtype[Any]) -> Array:
    """Numbers that have these keys, which it overwrites. The sign of a zero and the bits of a NaN are lost."""
    word = WORDS[dtype.itemsize]
    if dtype.kind != "f":
        keys -= np.uint64(_format(dtype, True)[2] % 2**64)
        return keys.astype(word, copy=False).view(dtype)
    sign = np.uint64(1 << (8 * dtype.itemsize - 1))
    np.minimum(keys, sign + np.array(np.nan, dtype).view(word), out=keys)
    return np.where(keys < sign, (sign - keys) | sign, keys - sign).astype(word, copy=False).view(dtype)


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether `number_source` takes it."""
    return dtype.kind in "iufbmM" and dtype.char != "g"


def as_words(x: Array) -> Array:
    """The elements as unsigned integers, which is all that a kernel needs in order to move them."""
    return x.view(WORDS[x.itemsize])
