"""Searching sorted runs of signed integers: halve without branches, then compare a whole window at once.

A table must have at least WINDOW entries; `searchable` pads a shorter one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import Array, helper, i64, inline, serial, u64
from fastrand._core.llvm.emit import INT64, Definition, intrinsic
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.llvm.lanes import Lanes

TILE = 512
WINDOW = 32


def searchable(table: Array) -> Array:
    """A read-only view of `table`, or a copy with zeros after it."""
    table = table.view() if len(table) >= WINDOW else np.concatenate([table, np.zeros(WINDOW, table.dtype)])
    table.setflags(write=False)
    return table


@serial
def rows_rise(indptr: Array, table: Array, least_step: int) -> bool:
    """Whether every row of a CSR table is sorted: with repeats if `least_step` is 0, or without if it is 1."""
    for row in range(len(indptr) - 1):
        entries, rises = table[indptr[row] : indptr[row + 1]], True
        for i in range(len(entries) - 1):
            rises &= i64(entries[i + 1]) - entries[i] >= least_step
        if not rises:
            return False
    return True


@intrinsic(int)
def _count_up_to(_: Any, table: Any, window: Any, skipped: Any, length: Any, value: Any) -> Definition:
    """How many of `length` entries are at most `value`, after `skipped` of the window at `table[window]`."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        entries = Lanes.load(context, b, table, args[0], args[1], WINDOW)
        at_most = entries.compare("<=", context.cast(b, args[4], types.int64, table.dtype))
        hits = b.lshr(b.zext(b.bitcast(at_most.value, ir.IntType(WINDOW)), INT64), args[2])
        return b.ctpop(b.and_(hits, b.sub(b.shl(INT64(1), args[3]), INT64(1))))

    return types.int64(table, *[types.int64] * 4), emit


@intrinsic(int)
def unpredictable(_: Any, condition: Any, yes: Any, no: Any) -> Definition:
    """`yes if condition else no`, marked so that LLVM does not turn it into a branch."""
    kind = types.float64 if isinstance(yes, types.Float) else types.int64

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        chosen = b.select(*args)
        chosen.set_metadata("unpredictable", b.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), emit


@inline
def _halve(table: Array, start: int, length: int, value: int) -> tuple[int, int]:
    half = length >> 1
    return unpredictable(table[u64(start + half)] <= value, start + half, start), length - half


@inline
def _finish(table: Array, start: int, length: int, value: int) -> int:
    window = min(start, len(table) - WINDOW)
    return start + _count_up_to(table, window, start - window, length, value)


@inline
def search(table: Array, start: int, length: int, value: int) -> int:
    """`start`, advanced past the entries of a sorted run that are at most `value`."""
    while length > WINDOW:
        start, length = _halve(table, start, length, value)
    return _finish(table, start, length, value)


@inline
def ends_in(table: Array, start: int, stop: int, value: int) -> bool:
    """Whether `table[start:stop]` ends in `value`, without a branch. After a search, whether it was found."""
    return bool((stop > start) & (table[u64(max(stop - 1, 0))] == value))


@inline
def holds(table: Array, start: int, length: int, value: int) -> bool:
    return ends_in(table, start, search(table, start, length, value), value)


@helper
def search_tile(table: Array, starts: Array, lengths: Array, values: Array, count: int) -> None:
    """`search` for up to a TILE of values, updating `starts` and spoiling `lengths`.

    All the binary searches take one step at a time, so their cache misses overlap.
    """
    active = stack(TILE, np.uint16)
    remaining = 0
    for i in range(count):
        long = lengths[i] > WINDOW
        prefetch(table, starts[i] + (lengths[i] >> 1) * long)
        active[u64(remaining)] = i
        remaining += long
    while remaining:
        kept = 0
        for place in range(remaining):
            i = active[place]
            start, length = _halve(table, starts[i], lengths[i], values[i])
            starts[i], lengths[i] = start, length
            prefetch(table, start + (length >> 1))
            active[u64(kept)] = i
            kept += length > WINDOW
        remaining = kept
    for i in range(count):
        starts[i] = _finish(table, starts[i], lengths[i], values[i])
