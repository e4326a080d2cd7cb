"""Keys for values longer than a word: a hash of their bytes, and a check that it told them apart."""

import numpy as np

from fastrand._core.compile import Array, i64, u64
from fastrand._core.llvm.bytes import word_at
from fastrand._core.llvm.intrinsics import address_of, prefetch
from fastrand._core.tasks import step
from fastrand._kernels.common.packing import signed
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.fingerprints import fold
from fastrand._kernels.hash.keys import ODD_1, ODD_2, Source, as_bytes, as_words, loader_address, mix

BLOCK, FLOAT_BLOCK = 1 << 12, 1 << 15
LOOKAHEAD = 16
NS_PER_BYTE = 0.1


def _load_rows(source: Source, start: int, keys: Array) -> int:
    """`setting` seeds the hash. One wide multiplication takes in 16 bytes; the last reads may overlap."""
    data, width = address_of(source.data), source.width
    salt = mix(u64(ODD_1), source.setting)
    seed, tail = mix(u64(ODD_2), source.setting), max(width - 16, 0)
    for i in range(keys.size):
        row, state = (start + i) * width, seed
        offset = 0
        while offset < tail:
            state = fold(word_at(data + row + offset) ^ salt, word_at(data + row + offset + 8) ^ state)
            offset += 16
        keys[i] = fold(word_at(data + row + tail) ^ salt, word_at(data + row + width - 8) ^ state)
    return 0


def row_source(rows: Array, seed: int) -> Source:
    """The hashes of a contiguous (n, width) array of bytes, with a width of at least eight."""
    return Source(loader_address(_load_rows), as_bytes(rows.reshape(-1)), len(rows), rows.shape[1], seed)


@step
def _compare(block: int, source: Source, models: Array, where: Array, inverse: Array, differ: Array) -> None:
    """Compare each row with the model of its group, which is row `where[group]`, or `group` if that is empty."""
    data, width, difference = address_of(source.data), source.width, u64(0)
    stop = min((block + 1) * BLOCK, source.length)
    for i in range(block * BLOCK, stop):
        later, group = i64(inverse[u64(min(i + LOOKAHEAD, stop - 1))]), i64(inverse[u64(i)])
        if where.size:
            later, group = where[u64(later)], where[u64(group)]
        prefetch(models, later * width)
        prefetch(models, later * width + width - 1)
        row, model, offset = i * width, group * width, 0
        while offset < width - 8:
            difference |= word_at(data + row + offset) ^ word_at(address_of(models) + model + offset)
            offset += 8
        difference |= word_at(data + row + width - 8) ^ word_at(address_of(models) + model + width - 8)
    differ[block] = difference != 0


def groups_are_exact(source: Source, first: Array, inverse: Array) -> bool:
    """Whether every row has the bytes of the first in its group: that is, whether no two hashes collided."""
    n = source.length
    if first.size == n:
        return True
    models, where = source.data, first
    if 4 * first.size < n:  # Side by side, the models take far less cache.
        models, where = as_bytes(take(models.reshape(n, -1), first).reshape(-1)), first[:0]
    differ = np.empty(-(-n // BLOCK), np.bool_)
    _compare(differ.size, min(n, BLOCK) * source.width * NS_PER_BYTE, source, models, where, inverse, differ)
    return not differ.any()


@step
def _find_twins(block: int, words: Array, sign: int, infinity: int, found: Array) -> None:
    part, twins = words[block * FLOAT_BLOCK : (block + 1) * FLOAT_BLOCK], False
    for i in range(0 if found[0] else part.size):
        twins |= (u64(part[i]) == u64(sign)) | (u64(part[i]) & ~u64(sign) > u64(infinity))
    if twins:
        found[0] = True


def bytes_decide(x: Array) -> bool:
    """Whether contiguous 1-D floats hold no -0.0 and no NaN, and so are equal just where their bytes are."""
    found, sign = np.zeros(1, np.bool_), signed(1 << 8 * x.itemsize - 1)
    infinity = int(as_words(np.array([np.inf], x.dtype))[0])
    _find_twins(-(-x.size // FLOAT_BLOCK), FLOAT_BLOCK * x.itemsize / 20, as_words(x), sign, infinity, found)
    return not found[0]
