"""Counting the commonest values of skewed data as they pass, so that only the rest need sorting.

A sample says which they are. Each gets a slot of a table that never probes or grows: a value
that does not find itself in its slot is simply kept.
"""

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array, inline, serial, u64
from fastrand._core.inputs import frozen
from fastrand._core.llvm.intrinsics import leading_zeros, prefetch, stack
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import SEED, TILE, as_words, mix

SPACING = 128  # One value in this many is sampled.
MAX_SAMPLE = 1 << 17
MAX_SLOTS = 1 << 15  # With their counts they take most of L2.
STRETCH = 1 << 17  # What a thread sifts in one launch, which bounds its list.
SIFT_NS = 0.8


@inline
def _slot(word: int, seed: int, slots: int) -> int:
    return mix(u64(word), seed) >> u64(leading_zeros(u64(slots - 1)))


@serial
def _place(words: Array, seed: int, table: Array) -> None:
    """Where two words want one slot, the later has it."""
    for word in words:
        table[_slot(word, seed, table.size)] = word


@step
def _sift(row: int, words: Array, seed: int, table: Array, counts: Array, others: Array, sizes: Array) -> None:
    """Count those of a row's share of `words` that are in the table, and list the others."""
    slots, mine, kept, size = stack(TILE, np.uint32), counts[row], others[row], u64(0)
    share = words[row * kept.size : (row + 1) * kept.size]
    for start in range(0, share.size, TILE):
        part = share[start : start + TILE]
        for i in range(part.size):
            slots[i] = _slot(part[i], seed, table.size)
        for i in range(part.size):
            prefetch(part, i + TILE)
            slot, word = u64(slots[i]), part[i]
            found = u64(table[slot] == word)
            mine[slot + slot + u64(i & 1)] += found  # Two counts, so that an increment waits on fewer before it.
            kept[size] = word
            size += u64(1) - found
    sizes[row] = size


def _table_of_commonest(x: Array, equal_nan: bool) -> Array:
    sample = x[:: max(SPACING, x.size // MAX_SAMPLE) | 1]
    if x.dtype.kind == "f" and not equal_nan:
        sample = np.where(np.isnan(sample), 0, sample)
    words, counts = np.unique(as_words(sample), return_counts=True)
    words = words[counts.clip(max=255).astype(np.uint8).argsort(kind="stable")]
    slots = min(2 << (2 * sample.size).bit_length(), MAX_SLOTS)
    table = np.full(slots, words[-1])  # Away from its own slot, a word matches nothing.
    _place(words, SEED, table)
    return table


def without_common(x: Array, equal_nan: bool) -> tuple[Array, Array, Array]:
    """Drop the repeats of common numbers. Returns what is left, in any order; those numbers; and how many each lost."""
    words, table = frozen(as_words(x)), _table_of_commonest(x, equal_nan)
    rows = launch.threads_for(x.size * SIFT_NS / 6)  # Each row's counts must also be cleared and summed.
    share = min(-(-x.size // rows), STRETCH)
    counts, others = np.zeros((rows, 2 * table.size), np.uint64), np.empty((rows, share), words.dtype)
    sizes, pieces = np.empty(rows, np.int64), []
    for start in range(0, x.size, others.size):
        _sift(rows, share * SIFT_NS, words[start:], SEED, table, counts, others, sizes)
        pieces += [kept[:size].copy() for kept, size in zip(others, sizes, strict=True)]
    totals = counts.view(np.int64).sum(axis=0)
    totals = totals[::2] + totals[1::2]
    seen = (totals > 0).nonzero()[0]
    return np.concatenate([table[seen], *pieces]).view(x.dtype), table[seen].view(x.dtype), totals[seen] - 1
