"""Items that a row does not have: uniformly by rank, or by weight with rejection.

Rows are CSR: `indptr`, and a padded table of each row's sorted entries. Of the `population`
that can be drawn, a row has left all but its entries.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, serial, u64
from fastrand._core.llvm.generators import open_lane, open_stream
from fastrand._core.llvm.intrinsics import prefetch, reinterpret, stack
from fastrand._core.streams import phase
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.alias import draw_many, draw_one
from fastrand._kernels.common.bounded import below
from fastrand._kernels.common.search import TILE, ends_in, holds, search_tile
from fastrand._kernels.sampling.floyd import MIN_SLOTS, clear, fill_pool, probe, sample_row

PADDING, PENDING = -1, -2
ROUNDS = 6  # Of redrawing a tile's positives together. What is left goes row by row.


@serial
def add_places(indptr: Array, table: Array, sign: int) -> None:
    """Add to each entry `sign` times its place in its row: -1 turns items into gaps, and 1 turns them back."""
    for row in range(len(indptr) - 1):
        for place in range(indptr[row + 1] - indptr[row]):
            table[u64(indptr[row] + place)] += sign * place


@inline
def _locate(rows: Array, indptr: Array, most: int, row_starts: Array, degrees: Array) -> int:
    """Look up each row. Returns the place of the first that is out of range or has over `most` entries, or -1."""
    for r in range(len(rows)):
        prefetch(indptr, rows[r])
    for r in range(len(rows)):
        row = u64(rows[r])
        if row >= u64(len(indptr) - 1):
            return r
        row_starts[r], degrees[r] = indptr[row], indptr[row + u64(1)] - indptr[row]
        if degrees[r] > most:
            return r
    return -1


@inline
def _spread(by_row: Array, k: int, first: int, count: int, by_draw: Array) -> None:
    """Give each of `count` draws, from the `first`, the value of its row."""
    row, column = divmod(first, k)
    for i in range(count):
        by_draw[i] = by_row[u64(row)]
        column += 1
        row, column = row + (column == k), 0 if column == k else column


@inline
def _filled(k: int, left: int, replace: bool) -> int:
    return k if replace and left > 0 else min(k, left)


@runs
def uniform_negatives(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    rows: Array,
    indptr: Array,
    gaps: Array,
    out: Array,
    population: int,
    most: int,
    k: int,
    replace: bool,
    rows_each: int,
) -> int:
    """Draw ranks among the items left, then turn them into items. A task is `rows_each` <= TILE rows."""
    row_starts, degrees = stack(TILE, np.int64), stack(TILE, np.int64)
    origins, starts, lengths = stack(TILE, np.int64), stack(TILE, np.int64), stack(TILE, np.int64)
    pool, table = stack(MIN_SLOTS, np.uint32), reinterpret(scratch, np.uint32)
    fill_pool(pool)
    for task in range(first, stop):
        base = task * rows_each
        asked, part = rows[base : base + rows_each], out[base * k : (base + rows_each) * k]
        fault = _locate(asked, indptr, most, row_starts, degrees)
        if fault >= 0:
            return base + fault
        lane = open_lane(key, task)
        clear(table)
        for r in range(len(asked)):
            left = population - degrees[r]
            if (replace or k == 1) and left > 0:
                for i in range(r * k, (r + 1) * k):
                    part[u64(i)] = below(lane, left)
            else:
                sample_row(lane, pool, table, part, r * k, min(k, left), left)
                for i in range(r * k + left if left < k else len(part), (r + 1) * k):
                    part[i] = PADDING  # Below every gap, so the search leaves it alone.
        for at in range(0, len(part), TILE):
            ranks = part[at : at + TILE]
            _spread(row_starts, k, at, len(ranks), origins)
            _spread(degrees, k, at, len(ranks), lengths)
            for i in range(len(ranks)):
                starts[i] = origins[i]
            search_tile(gaps, starts, lengths, ranks, len(ranks))
            for i in range(len(ranks)):
                ranks[i] += starts[i] - origins[i]
    return DONE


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


@helper
def _accept(
    lane: Array, buckets: Array, items: Array, origin: int, degree: int, table: Array, out: Array, start: int, stop: int
) -> int:
    """Redraw the PENDING of one row, and its repeats unless `table` is empty. Returns where it gave up, or `stop`."""
    attempts = 4 * (stop - start + degree) + 32  # About what sum_tree.py would cost instead.
    for i in range(start, stop):
        item = out[u64(i)]
        while True:
            if item >= 0:
                if len(table) == 0:
                    break
                slot = probe(table, out, start, item)
                if table[slot] <= start:
                    table[slot] = i + 1
                    break
            attempts -= 1
            if attempts < 0:
                return i
            item = draw_one(lane, buckets)
            item = PENDING if holds(items, origin, degree, item) else item
        out[u64(i)] = item
    return stop


@runs
def weighted_negatives(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    rows: Array,
    indptr: Array,
    items: Array,
    out: Array,
    population: int,
    most: int,
    k: int,
    replace: bool,
    rows_each: int,
    buckets: Array,
    unfinished: Array,
) -> int:
    """Draw from an alias table, and reject. A row that takes too long is `unfinished`, and ends in PENDING."""
    row_starts, degrees = stack(TILE, np.int64), stack(TILE, np.int64)
    origins, lengths = stack(TILE, np.int64), stack(TILE, np.int64)
    table = reinterpret(scratch, np.uint32)[: 0 if replace or k == 1 else 2 * len(scratch)]
    for task in range(first, stop):
        base = task * rows_each
        asked, part = rows[base : base + rows_each], out[base * k : (base + rows_each) * k]
        fault = _locate(asked, indptr, most, row_starts, degrees)
        if fault >= 0:
            return base + fault
        stream, lane = open_stream(key, task), open_lane(phase(key, 1), task)
        for at in range(0, len(part), TILE):
            tile = part[at : at + TILE]
            _spread(row_starts, k, at, len(tile), origins)
            _spread(degrees, k, at, len(tile), lengths)
            _propose(stream, buckets, items, origins, lengths, tile)
        clear(table)
        for r in range(len(asked)):
            end = r * k + _filled(k, population - degrees[r], replace)
            reached = _accept(lane, buckets, items, row_starts[r], degrees[r], table, part, i64(r * k), end)
            unfinished[base + r] = reached < end
            for i in range(reached, (r + 1) * k):
                part[i] = PENDING if i < end else PADDING
    return DONE
