"""Items that a row does not have, drawn uniformly by rank. rejection.py draws them by weight.

Rows are CSR: `indptr`, and a table of each row's sorted entries. A call may add *extras* to avoid:
for the r-th row asked, ``spans[r]`` is the START and the COUNT of a sorted run of `extras`. Without
any, `spans` is empty. Of the `population` that can be drawn, a row has left all but these two sets.
"""

import numpy as np

from fastrand._core.compile import Array, inline, serial, u64
from fastrand._core.llvm.generators import open_lane
from fastrand._core.llvm.intrinsics import prefetch, reinterpret, stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.bounded import below
from fastrand._kernels.common.search import TILE, search, search_tile, unpredictable
from fastrand._kernels.sampling.floyd import MIN_SLOTS, clear, fill_pool, sample_row

PADDING = -1
START, COUNT = 0, 1
LOOKAHEAD = 8
LINE = 16  # Gaps in a cache line.
FEW, MANY = 2, 64  # With a k between these, a row is fetched while it draws, and then searched on its own.


@serial
def add_places(indptr: Array, table: Array, sign: int) -> None:
    """Add to each entry `sign` times its place in its row: -1 turns items into gaps, and 1 turns them back."""
    for row in range(len(indptr) - 1):
        for place in range(indptr[row + 1] - indptr[row]):
            table[u64(indptr[row] + place)] += sign * place


@inline
def _find_item(table: Array, start: int, length: int, item: int, of_gaps: int) -> int:
    """How many of a row's items are below `item`, or -1 if it is one. `of_gaps` is 1 for a table of gaps, else 0."""
    if not length:
        return 0
    place = 0
    while length > 1:
        middle = place + (length >> 1)
        place = unpredictable(table[u64(start + middle)] + of_gaps * middle <= item, middle, place)
        length -= length >> 1
    nearest = table[u64(start + place)] + of_gaps * place
    return -1 if nearest == item else place + (nearest < item)


@runs
def narrow_extras(
    first: int,
    stop: int,
    _: Array,
    rows: Array,
    indptr: Array,
    table: Array,
    spans: Array,
    extras: Array,
    items: int,
    of_gaps: int,
) -> int:
    """Keep of each run the distinct values of [0, items) that its row lacks. A task is one of the checked `rows`.

    Beside a table of gaps they become gaps too, among the ranks of the items that the row lacks.
    """
    for r in range(first, stop):
        prefetch(indptr, rows[min(r + 2 * LOOKAHEAD, stop - 1)])
        coming = rows[min(r + LOOKAHEAD, stop - 1)]
        for quarter in range(1, 4):
            prefetch(table, indptr[coming] + (indptr[coming + 1] - indptr[coming]) * quarter // 4)
        start, degree = indptr[rows[r]], indptr[rows[r] + 1] - indptr[rows[r]]
        run, kept, previous = extras[spans[r, START] : spans[r, START] + spans[r, COUNT]], 0, -1
        for i in range(len(run)):
            if previous < run[i] < items:
                previous = run[i]
                passed = _find_item(table, start, degree, previous, of_gaps)
                run[kept] = previous - of_gaps * (passed + kept)
                kept += passed >= 0
        spans[r, COUNT] = kept
    return DONE


@inline
def span_of(spans: Array, r: int) -> tuple[int, int]:
    return (spans[u64(r), START], spans[u64(r), COUNT]) if len(spans) else (0, 0)


@inline
def locate(rows: Array, indptr: Array, spans: Array, most: int, row_starts: Array, degrees: Array) -> int:
    """Look up each row. Returns the place of the first that is out of range or avoids over `most` items, or -1."""
    for r in range(len(rows)):
        prefetch(indptr, rows[r])
    for r in range(len(rows)):
        row = u64(rows[r])
        if row >= u64(len(indptr) - 1):
            return r
        row_starts[r], degrees[r] = indptr[row], indptr[row + u64(1)] - indptr[row]
        if degrees[r] + span_of(spans, r)[COUNT] > most:
            return r
    return -1


@inline
def spread(by_row: Array, k: int, first: int, count: int, by_draw: Array) -> None:
    """Give each of `count` draws, from the `first`, the value of its row."""
    if k == 1:
        for i in range(count):
            by_draw[i] = by_row[u64(first + i)]
        return
    row, column = divmod(first, k)
    for i in range(count):
        by_draw[i] = by_row[u64(row)]
        column += 1
        row, column = row + (column == k), 0 if column == k else column


@runs
def uniform_negatives(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    rows: Array,
    indptr: Array,
    gaps: Array,
    spans: Array,
    extras: Array,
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
    pool = stack(MIN_SLOTS, np.uint32)
    table = reinterpret(scratch, np.uint32) if len(scratch) else stack(MIN_SLOTS, np.uint32)
    fill_pool(pool)
    for task in range(first, stop):
        base = task * rows_each
        asked, part, own_spans = rows[base : base + rows_each], out[base * k : (base + rows_each) * k], spans[base:]
        fault = locate(asked, indptr, own_spans, most, row_starts, degrees)
        if fault >= 0:
            return base + fault
        lane = open_lane(key, task)
        clear(table)
        for r in range(len(asked)):
            if k > FEW:
                for ahead in range(0, min(degrees[r] + LINE, LINE * k), LINE):
                    prefetch(gaps, row_starts[r] + ahead)
            left = population - degrees[r] - span_of(own_spans, r)[COUNT]
            if k == 1 and left > 0:
                part[u64(r)] = below(lane, left)
            elif replace and left > 0:
                for i in range(r * k, (r + 1) * k):
                    part[u64(i)] = below(lane, left)
            else:
                sample_row(lane, pool, table, part, r * k, min(k, left), left)
                for i in range(r * k + left if left < k else len(part), (r + 1) * k):
                    part[i] = PADDING  # Below every gap, so the searches leave it alone.
        for r in range(len(asked) if len(spans) else 0):
            start, count = span_of(own_spans, r)
            for i in range(u64(r * k), u64((r + 1) * k)):
                part[i] += search(extras, start, count, part[i]) - start
        if FEW < k <= MANY:
            for r in range(len(asked)):
                for i in range(u64(r * k), u64((r + 1) * k)):
                    part[i] += search(gaps, row_starts[r], degrees[r], part[i]) - row_starts[r]
            continue
        for at in range(0, len(part), TILE):
            ranks = part[at : at + TILE]
            spread(row_starts, k, at, len(ranks), origins)
            spread(degrees, k, at, len(ranks), lengths)
            for i in range(len(ranks)):
                starts[i] = origins[i]
            search_tile(gaps, starts, lengths, ranks, len(ranks))
            for i in range(len(ranks)):
                ranks[i] += starts[i] - origins[i]
    return DONE
