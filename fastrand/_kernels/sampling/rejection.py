"""Items that a row does not have, by weight: draw from an alias table, and reject. negatives.py has the terms.

A row that runs out of attempts is left `unfinished`, and ends in PENDING. Rejected draws say
nothing about the next one, so any exact method may carry on from there.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import open_lane, open_stream
from fastrand._core.llvm.intrinsics import reinterpret, stack
from fastrand._core.streams import fold_in
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.alias import draw_many, draw_one
from fastrand._kernels.common.search import TILE, ends_in, holds, search_tile
from fastrand._kernels.sampling.floyd import MIN_SLOTS, clear, probe
from fastrand._kernels.sampling.negatives import COUNT, PADDING, locate, span_of, spread

PENDING = -2
REDRAWS, SECOND_TRY, ON_TREE, FROM_COPIES, WAITS = range(5)  # Stages of one call, with keys of their own.
ROUNDS = 6  # Of redrawing a tile's positives together. What is left goes row by row.
MAX_ATTEMPTS = 1 << 20  # For one row at a time: well under a second, so that Ctrl-C lands.


@helper
def _propose(stream: Array, buckets: Array, items: Array, origins: Array, degrees: Array, out: Array) -> None:
    """Fill a tile with weighted draws that are not among their rows' items, or PENDING after ROUNDS tries."""
    starts, lengths = stack(TILE, np.int64), stack(TILE, np.int64)
    draws, places = stack(TILE, np.int64), stack(TILE, np.uint16)
    count = len(out)
    for i in range(count):
        places[i] = i
    for _ in range(ROUNDS):
        draw_many(stream, buckets, draws[:count])
        for i in range(count):
            starts[i], lengths[i] = origins[places[i]], degrees[places[i]]
        search_tile(items, starts, lengths, draws, count)
        kept = 0
        for i in range(count):
            place = places[i]
            positive = ends_in(items, origins[place], starts[i], draws[i])
            out[place] = PENDING if positive else draws[i]
            places[u64(kept)] = place
            kept += positive
        count = kept


@inline
def _accept(
    lane: Array,
    buckets: Array,
    items: Array,
    row: tuple[int, int],
    extras: Array,
    span: tuple[int, int],
    table: Array,
    out: Array,
    start: int,
    stop: int,
    attempts: int,
) -> bool:
    """Redraw the PENDING and the extras in one row, and its repeats unless `table` is empty. False if it gave up."""
    for i in range(start, stop):
        item = out[u64(i)]
        while True:
            if item >= 0 and not (span[COUNT] and holds(extras, *span, item)):
                if len(table) == 0:
                    break
                slot = probe(table, out, start, item)
                if table[slot] <= start:
                    table[slot] = i + 1
                    break
            attempts -= 1
            if attempts < 0:
                for rest in range(i, stop):
                    out[rest] = PENDING
                return False
            item = draw_one(lane, buckets)
            item = PENDING if holds(items, *row, item) else item
        out[u64(i)] = item
    return True


@runs
def weighted_negatives(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    rows: Array,
    indptr: Array,
    items: Array,
    spans: Array,
    extras: Array,
    out: Array,
    population: int,
    most: int,
    k: int,
    replace: bool,
    rows_each: int,
    buckets: Array,
    unfinished: Array,
    again: bool,
) -> int:
    """A task is `rows_each` <= TILE rows, and takes time in proportion to `k`.

    Run `again` on unfinished rows, it keeps their draws, and tries for as long as remainder.py would take.
    """
    row_starts, degrees = stack(TILE, np.int64), stack(TILE, np.int64)
    origins, lengths = stack(TILE, np.int64), stack(TILE, np.int64)
    table = reinterpret(scratch, np.uint32) if len(scratch) else stack(MIN_SLOTS, np.uint32)
    table = table[: 0 if replace or k == 1 else len(table)]
    for task in range(first, stop):
        base = task * rows_each
        asked, part, own_spans = rows[base : base + rows_each], out[base * k : (base + rows_each) * k], spans[base:]
        fault = locate(asked, indptr, own_spans, most, row_starts, degrees)
        if fault >= 0:
            return base + fault
        stream, lane = open_stream(key, task), open_lane(fold_in(key, REDRAWS), task)
        for at in range(0, 0 if again else len(part), TILE):
            tile = part[at : at + TILE]
            spread(row_starts, k, at, len(tile), origins)
            spread(degrees, k, at, len(tile), lengths)
            _propose(stream, buckets, items, origins, lengths, tile)
        clear(table)
        for r in range(len(asked)):
            row, span, start = (row_starts[r], degrees[r]), span_of(own_spans, r), i64(r * k)
            avoided = degrees[r] + span[COUNT]
            end = start + (k if replace and population > avoided else min(k, population - avoided))
            attempts = min(4 * (avoided if again else k) + 32, MAX_ATTEMPTS)
            done = _accept(lane, buckets, items, row, extras, span, table, part, start, end, attempts)
            unfinished[base + r] = not done
            for i in range(end, start + k):
                part[i] = PADDING
    return DONE
