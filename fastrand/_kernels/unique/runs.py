"""Grouping sorted values: each run of equal keys is a group."""

import numpy as np

from fastrand._core.compile import Array, helper, i64, serial, u64
from fastrand._core.intrinsics import count_ones, flag_mask, leading_zeros, prefetch, stack, trailing_zeros
from fastrand._kernels.tasks import step
from fastrand._kernels.unique.keys import TILE, Source, load

BLOCK = 1 << 16
LOOKAHEAD = 48
TILE_AND_PREVIOUS = TILE + 1
FIND_NS, WRITE_NS = 0.4, 1.0


@helper
def _find_heads(source: Source, start: int, stop: int, heads: Array) -> tuple[int, int]:
    """Set a bit in `heads` for each position that begins a run. Returns their number and the last, or 0."""
    keys, differs = stack(TILE_AND_PREVIOUS, np.uint64), stack(TILE, np.uint8)
    found = last = 0
    for position in range(start, stop, TILE):
        length = min(TILE, stop - position)
        opening = i64(position == 0)
        load(source, position - 1 + opening, keys[opening : length + 1])
        for i in range(TILE):
            differs[i] = (keys[i] != keys[i + 1]) & (i < length)
        differs[0] |= opening
        for base in range(0, length, 64):
            bits = heads[(position + base) >> 6] = flag_mask(differs, base)
            found += count_ones(bits)
            last = position + base + 63 - leading_zeros(bits) if bits else last
    return found, last


@helper
def _write_runs(
    start: int, stop: int, heads: Array, group: int, last: int, words: Array, out: tuple[Array, ...]
) -> None:
    """Write the value of each run that begins in a span, and the length of the run before it."""
    values, counts = out
    for base in range(start, stop, 64):
        bits = heads[base >> 6]
        while bits:
            head = base + trailing_zeros(bits)
            bits &= bits - u64(1)
            values[u64(group)] = words[u64(head)]
            if counts.size and group:
                counts[u64(group - 1)] = head - last
            group, last = group + 1, head
    if counts.size and stop == words.size:
        counts[-1] = stop - last


@helper
def _write_places(start: int, stop: int, heads: Array, group: int, order: Array, first: Array, inverse: Array) -> None:
    """Carry the groups of a span back to the positions in `order`. An empty output is skipped."""
    for i in range(start, stop):
        is_head, origin = i64((heads[u64(i >> 6)] >> u64(i & 63)) & u64(1)), order[u64(i)]
        if first.size and is_head:
            first[u64(group)] = origin
        group += is_head
        if inverse.size:
            prefetch(inverse, order[u64(min(i + LOOKAHEAD, stop - 1))])
            inverse[u64(origin)] = group - 1


@serial
def runs_at_once(source: Source, words: Array) -> tuple[Array, Array, Array]:
    """The `values` and `counts` of a short source whose elements are `words`, and the bits of its heads."""
    heads = np.empty((words.size >> 6) + 1, np.uint64)
    found, _ = _find_heads(source, i64(0), words.size, heads)
    values, counts = np.empty(found, words.dtype), np.empty(found, np.int64)
    _write_runs(i64(0), words.size, heads, i64(0), i64(0), words, (values, counts))
    return values, counts, heads


@serial
def places_at_once(heads: Array, order: Array, first: Array, inverse: Array) -> None:
    """`Runs.places`, for the heads that `runs_at_once` gave."""
    _write_places(i64(0), order.size, heads, i64(0), order, first, inverse)


@step
def _find(block: int, source: Source, heads: Array, before: Array) -> None:
    found, last = _find_heads(source, block * BLOCK, min((block + 1) * BLOCK, source.length), heads)
    before[0, block + 1], before[1, block + 1] = found, last


@step
def _write(block: int, heads: Array, before: Array, words: Array, out: tuple[Array, ...]) -> None:
    stop = min((block + 1) * BLOCK, words.size)
    _write_runs(block * BLOCK, stop, heads, before[0, block], before[1, block], words, out)


@step
def _place(block: int, heads: Array, before: Array, order: Array, first: Array, inverse: Array) -> None:
    _write_places(block * BLOCK, min((block + 1) * BLOCK, order.size), heads, before[0, block], order, first, inverse)


class Runs:
    """The runs of a long sorted source, found in parallel."""

    def __init__(self, source: Source) -> None:
        self._blocks = -(-source.length // BLOCK)
        self._heads = np.empty((source.length >> 6) + 1, np.uint64)
        self._before = np.zeros((2, self._blocks + 1), np.int64)  # For each block: earlier runs, and the last head.
        _find(self._blocks, BLOCK * FIND_NS, source, self._heads, self._before)
        self._before[0], self._before[1] = self._before[0].cumsum(), np.maximum.accumulate(self._before[1])
        self.size = int(self._before[0, -1])

    def values(self, words: Array, counts: Array) -> Array:
        """The first of `words` in each run. Fills `counts` unless it is empty."""
        if self.size == words.size and not counts.size:
            return words
        values = np.empty(self.size, words.dtype)
        _write(self._blocks, BLOCK * WRITE_NS, self._heads, self._before, words, (values, counts))
        return values

    def places(self, order: Array, first: Array, inverse: Array) -> None:
        """Given the stable order that sorted the source, fill whichever of `first` and `inverse` is not empty."""
        _place(self._blocks, BLOCK * 2 * WRITE_NS, self._heads, self._before, order, first, inverse)
