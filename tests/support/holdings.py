"""The ways in which users really hold an array."""

import numpy as np


def _strided(x):
    return np.repeat(x, 2, axis=-1)[..., ::2]


def _read_only(x):
    x = x.copy()
    x.setflags(write=False)
    return x


def _unaligned(x):
    moved = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    moved[...] = x
    return moved


HOLDINGS = {
    "strided": _strided,
    "reversed": lambda x: x[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "read-only": _read_only,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "unaligned": _unaligned,
    "unmasked": np.ma.masked_array,
}
