"""Random streams: a 128-bit key and an index name a sequence of bits.

Work is cut into fixed blocks or rows, and each opens the stream of its own index, so no result
depends on which thread ran it. Philox turns (key, index) into the state of xoshiro256++, which
is several times faster at making the bits. A *stream* has eight such states, advanced together
in vector registers; a *lane* has one, and is cheaper to open. A key serves one kind or the other.
"""

from typing import Any

import numpy as np

from fastrand._core.compile import Array, Unsigned, by_type, entry, f64, i64, inline, u64
from fastrand._core.llvm.generators import philox
from fastrand._core.llvm.intrinsics import bits_from_float, cpu_has, float_from_bits

FOLDING = np.uint64(0xA0761D6478BD642F)  # Keeps derived keys apart from the states of streams.

# A key is any pair of uint64: a tuple or an array.
Key = Array | tuple[int, int]


@inline
def unit(bits: int) -> float:
    """Uniform on [0, 1), from the top 53 bits of a uint64."""
    if cpu_has("avx2") and not cpu_has("avx512dq"):
        # The same number, where no vector instruction converts an int64: 52 bits in [1, 2), less 1 or just under 1.
        one = bits_from_float(1.0)
        return float_from_bits((bits >> u64(12)) | one) - float_from_bits(one - ((bits >> u64(11)) & u64(1)))
    return f64(i64(bits >> u64(11))) * 2.0**-53


@inline
def _folded(key: Key, number: int) -> tuple[Unsigned, Unsigned]:
    return philox(u64(number), key[1], key[0] ^ FOLDING)


@entry
def _write_folded(key: Array, number: int, out: Array) -> None:
    out[0], out[1] = _folded(key, number)


def fold_in(key: Key, number: int) -> Any:
    """A key for one row, hop or stage of a call, independent of `key` and of every other that is derived.

    It is a hash, so the order in which numbers are folded in matters. Python gets an array, and
    compiled code a tuple.
    """
    out = np.empty(2, np.uint64)
    _write_folded(np.asarray(key, np.uint64), number, out)
    return out


by_type(lambda key, number: lambda key, number: _folded(key, number), fold_in, forceinline=True)
