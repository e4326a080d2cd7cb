"""Edges drawn from rows of a CSR graph: count each row's share, add up, then draw and gather."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64, serial, u64
from fastrand._core.llvm.generators import open_lane
from fastrand._core.llvm.intrinsics import prefetch, reinterpret, stack
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.bounded import below
from fastrand._kernels.sampling.floyd import MIN_SLOTS, clear, fill_pool, sample_row
from fastrand._kernels.sampling.weights import accumulate, copy_weights, draw_from_totals, draw_successively

ROWS = 64  # In a task. Their edges are still in cache when they are gathered.
LOOKAHEAD = 16
CHANGED = -1  # The fault of a row that has fewer positive weights than were counted.


@runs
def locate_rows(
    first: int, stop: int, _: Array, rows: Array, indptr: Array, edges: int, starts: Array, degrees: Array
) -> int:
    """A row out of range is a fault, and so are bounds that do not lie in order within the `edges`."""
    for r in range(first * ROWS, min(stop * ROWS, len(rows))):
        prefetch(indptr, rows[u64(min(r + LOOKAHEAD, len(rows) - 1))])
        row = u64(rows[u64(r)])
        if row >= u64(len(indptr) - 1):
            return r
        start, end = i64(indptr[row]), i64(indptr[row + u64(1)])
        if not 0 <= start <= end <= edges:
            return r
        starts[u64(r)], degrees[u64(r)] = start, end - start
    return DONE


@runs
def count_positive(first: int, stop: int, _: Array, weights: Array, starts: Array, degrees: Array, out: Array) -> int:
    """Count each row's positive weights. A row with a negative, NaN or infinite one is a fault."""
    for r in range(first * ROWS, min(stop * ROWS, len(starts))):
        prefetch(weights, starts[min(r + LOOKAHEAD, len(starts) - 1)])
        row, positive, valid = weights[starts[r] : starts[r] + degrees[r]], 0, 0
        for i in range(len(row)):
            positive += row[i] > 0
            valid += (row[i] >= 0) & (row[i] < math.inf)
        if valid < len(row):
            return r
        out[r] = positive
    return DONE


@serial
def lay_out(available: Array, k: int, replace: bool, offsets: Array) -> tuple[int, int]:
    """Write where each row's sample starts. Returns their total length, and the longest."""
    total, longest = 0, 0
    for r in range(len(available)):
        offsets[r] = total
        count = k * (available[r] > 0) if replace else min(k, available[r])
        total, longest = total + count, max(longest, count)
    offsets[len(available)] = total
    return total, longest


@helper
def _gather(indices: Array, highest: int, edge_ids: Array, out: Array, start: int, stop: int) -> int:
    """Look up the neighbours, unless the caller will. Returns the position of one outside [0, highest], or DONE."""
    if len(indices):
        for i in range(start, stop):
            neighbor = i64(indices[u64(edge_ids[u64(i)])])
            out[u64(i)] = neighbor
            if u64(neighbor) > u64(highest):
                return i
    return DONE


@runs
def uniform_edges(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    starts: Array,
    degrees: Array,
    offsets: Array,
    replace: bool,
    indices: Array,
    highest: int,
    edge_ids: Array,
    out: Array,
) -> int:
    pool = stack(MIN_SLOTS, np.uint32)
    table = reinterpret(scratch, np.uint32) if len(scratch) else stack(MIN_SLOTS, np.uint32)
    fill_pool(pool)
    for task in range(first, stop):
        lane, low, high = open_lane(key, task), task * ROWS, min((task + 1) * ROWS, len(starts))
        for r in range(low, high):
            start, degree, edges = starts[r], degrees[r], edge_ids[offsets[r] : offsets[r + 1]]
            if replace:
                for i in range(len(edges)):
                    edges[i] = start + i64(below(lane, degree))
                    prefetch(indices, edges[i])
            elif len(edges) == degree:
                prefetch(indices, start)
                for i in range(degree):
                    edges[i] = start + i
            else:
                if degree > len(pool):
                    clear(table)
                sample_row(lane, pool, table, edges, i64(0), len(edges), degree)
                for i in range(len(edges)):
                    edges[i] += start
                    prefetch(indices, edges[i])
        fault = _gather(indices, highest, edge_ids, out, offsets[low], offsets[high])
        if fault != DONE:
            return fault
    return DONE


@runs
def weighted_edges(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    starts: Array,
    degrees: Array,
    offsets: Array,
    replace: bool,
    indices: Array,
    highest: int,
    edge_ids: Array,
    out: Array,
    weights: Array,
    weight_starts: Array,
    positive: Array,
) -> int:
    """`scratch` holds two words for each edge of the longest row, and a WINDOW."""
    space = reinterpret(scratch, np.float64)
    for task in range(first, stop):
        lane, low, high = open_lane(key, task), task * ROWS, min((task + 1) * ROWS, len(starts))
        for r in range(low, high):
            prefetch(weights, weight_starts[min(r + 2, len(starts) - 1)])
            degree, edges = degrees[r], edge_ids[offsets[r] : offsets[r + 1]]
            row, totals = space[:degree], space[degree:]
            copy_weights(weights, weight_starts[r], row)
            if replace:
                accumulate(row, totals)
                for i in range(len(edges)):
                    edges[i] = draw_from_totals(lane, totals, degree)
            elif len(edges) == positive[r]:
                found = 0
                for i in range(degree):
                    if found < len(edges):
                        edges[found] = i
                        found += row[i] > 0
                if found < len(edges):
                    return CHANGED
            elif not draw_successively(lane, row, totals, edges):
                return CHANGED
            for i in range(len(edges)):
                edges[i] += starts[r]
                prefetch(indices, edges[i])
        fault = _gather(indices, highest, edge_ids, out, offsets[low], offsets[high])
        if fault != DONE:
            return fault
    return DONE
