"""Grouping sorted values: each run of equal keys is a group."""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, helper, i64, serial, u64
from fastrand._core.llvm.intrinsics import count_ones, flag_mask, leading_zeros, prefetch, stack, trailing_zeros
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import TILE, Fields, Source, load

BLOCK = 1 << 16
LOOKAHEAD = 48
TILE_AND_PREVIOUS = TILE + 1
FIND_NS, WRITE_NS = 0.4, 1.0
NO_WORDS = np.empty(0, np.uint64)


@helper
def _find_heads(source: Source, start: int, stop: int, heads: Array) -> tuple[int, int]:
    """Set a bit in `heads` for each position that begins a run. Returns their number and the last, or 0."""
    keys, differs = stack(TILE_AND_PREVIOUS, np.uint64), stack(TILE, np.uint8)
    found = last = 0
    for position in range(start, stop, TILE):
        length = min(TILE, stop - position)
        opening = i64(position == 0)
        load(source, position - 1 + opening, keys[opening : length + 1])
        for i in range(length):
            differs[i] = keys[i] != keys[i + 1]
        differs[0] |= opening
        for base in range(0, length, 64):
            bits = flag_mask(differs, base) & (u64(-1) >> u64(max(base + 64 - length, 0)))
            heads[(position + base) >> 6] = bits
            found += count_ones(bits)
            last = position + base + 63 - leading_zeros(bits) if bits else last
    return found, last


@helper
def _write_values(start: int, stop: int, heads: Array, group: int, words: Array, values: Array) -> None:
    """Write the value of each run that begins in a span. `values` may be `words`."""
    for base in range(start, stop, 64):
        bits = heads[base >> 6]
        if count_ones(bits) == 64:
            for i in range(64):
                values[u64(group + i)] = words[u64(base + i)]
            group += 64
            continue
        while bits:
            values[u64(group)] = words[u64(base + trailing_zeros(bits))]
            bits &= bits - u64(1)
            group += 1


@helper
def _write_counts(start: int, stop: int, heads: Array, group: int, last: int, counts: Array) -> int:
    """For each run that begins in a span, write the length of the run before it. Returns the last head."""
    for base in range(start, stop, 64):
        bits = heads[base >> 6]
        if count_ones(bits) == 64 and last == base - 1:
            for i in range(64):
                counts[u64(group - 1 + i)] = 1
            group, last = group + 64, base + 63
            continue
        if not base:  # No run lies before the first.
            bits, group = bits - u64(1), 1
        while bits:
            head = base + trailing_zeros(bits)
            bits &= bits - u64(1)
            counts[u64(group - 1)] = head - last
            group, last = group + 1, head
    return last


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
def runs_at_once(fields: Fields, words: Array, parts: Array) -> int:
    """Move the value of each run of a short source to the front of `words`, and return their number.

    `parts` has rows as long as `words`: none; or one, for the counts; or four, of which the second
    holds the order that sorted the source, and the others get the counts, firsts and inverse.
    """
    zero, n = i64(0), words.size
    heads = np.empty((n >> 6) + 1, np.uint64)
    found, _ = _find_heads(Source(*fields), zero, n, heads)
    if found < n:
        _write_values(zero, n, heads, zero, words, words)
    if len(parts):
        parts[0, found - 1] = n - _write_counts(zero, n, heads, zero, zero, parts[0])
    if len(parts) > 1:
        _write_places(zero, n, heads, zero, parts[1], parts[2], parts[3])
    return found


@step
def _find(block: int, source: Source, heads: Array, before: Array) -> None:
    found, last = _find_heads(source, block * BLOCK, min((block + 1) * BLOCK, source.length), heads)
    before[0, block + 1], before[1, block + 1] = found, last


@step
def _write(block: int, heads: Array, before: Array, n: int, words: Array, values: Array, counts: Array) -> None:
    start, stop = block * BLOCK, min((block + 1) * BLOCK, n)
    if values.size:
        _write_values(start, stop, heads, before[0, block], words, values)
    if counts.size:
        last = _write_counts(start, stop, heads, before[0, block], before[1, block], counts)
        if stop == n:
            counts[-1] = stop - last


@step
def _place(block: int, heads: Array, before: Array, order: Array, first: Array, inverse: Array) -> None:
    _write_places(block * BLOCK, min((block + 1) * BLOCK, order.size), heads, before[0, block], order, first, inverse)


@step
def _number(block: int, heads: Array, before: Array, n: int, first: Array, inverse: Array) -> None:
    group = before[0, block]
    for base in range(block * BLOCK, min((block + 1) * BLOCK, n), 64):
        bits, part = heads[base >> 6], inverse[base : base + 64]
        for i in range(part.size):
            part[i] = group - 1 + count_ones(bits << u64(63 - i))
        while bits:
            first[u64(group)] = base + trailing_zeros(bits)
            bits &= bits - u64(1)
            group += 1


class Runs:
    """The runs of a long sorted source, found in parallel."""

    def __init__(self, source: Source) -> None:
        self._length, self._blocks = source.length, -(-source.length // BLOCK)
        self._heads = np.empty((source.length >> 6) + 1, np.uint64)
        self._before = np.zeros((2, self._blocks + 1), np.int64)  # For each block: earlier runs, and the last head.
        _find(self._blocks, BLOCK * FIND_NS, source, self._heads, self._before)
        self._before[0], self._before[1] = self._before[0].cumsum(), np.maximum.accumulate(self._before[1])
        self.size = int(self._before[0, -1])

    def values(self, words: Array, counts: Array) -> Array:
        """The first of `words` in each run, unless there are no words. Fills `counts` unless it is empty."""
        values = scratch.empty(self.size if self.size < words.size else 0, words.dtype)
        _write(self._blocks, BLOCK * WRITE_NS, self._heads, self._before, self._length, words, values, counts)
        return values if values.size else words

    def in_place(self, inverse: Array) -> tuple[Array, Array]:
        """Where each run begins, and its length. Fills `inverse` unless it is empty."""
        first, counts = scratch.empty(self.size, np.int64), scratch.empty(self.size, np.int64)
        _number(self._blocks, BLOCK * WRITE_NS, self._heads, self._before, self._length, first, inverse)
        _write(self._blocks, BLOCK * WRITE_NS, self._heads, self._before, self._length, NO_WORDS, NO_WORDS, counts)
        return first, counts

    def places(self, order: Array, first: Array, inverse: Array) -> None:
        """Given the stable order that sorted the source, fill whichever of `first` and `inverse` is not empty."""
        _place(self._blocks, BLOCK * 2 * WRITE_NS, self._heads, self._before, order, first, inverse)
