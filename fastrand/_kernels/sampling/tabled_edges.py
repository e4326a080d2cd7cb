"""Edges drawn by weight from rows that each have a table, in time that follows the sample and not the degree.

The tables are alias tables or, `by_totals`, the bits of running totals. Every weight is positive.
A repeat is rejected. A row that rejects too many finishes with a race among its other edges.
"""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import next_bits, open_lane
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, prefetch, reinterpret
from fastrand._core.streams import unit
from fastrand._core.tasks import DONE, runs
from fastrand._core.vmath import log, log_unit
from fastrand._kernels.common.alias import draw_one, toss
from fastrand._kernels.common.bounded import below
from fastrand._kernels.common.search import search
from fastrand._kernels.sampling.floyd import clear, probe, table_words
from fastrand._kernels.sampling.weights import GREATEST_TOTAL, LEAST_TOTAL

ROWS = 32  # In a task. Their tables are fetched together.
SHORT = 64  # The edges taken from a row of up to so many fit the bits of one word.
LINE = 8  # Words in a cache line.


def scratch_words(k: int) -> int:
    """A heap of `k` times, then a table of the edges taken."""
    return k + table_words(k)


@helper
def _race(
    lane: Array, weights: Array, taken: Array, edges: Array, start: int, done: int, stop: int, times: Array
) -> None:
    """Fill `edges[done:stop]` with the earliest arrivals of those not `taken`. They form a heap, latest first."""
    heap, count = edges[done:stop], stop - done
    for place in range(count):
        times[place] = math.inf
    for edge in range(len(weights)):
        time = log(-log_unit(next_bits(lane))) - log(weights[edge])
        if time < times[0] and (done == start or taken[probe(taken, edges, start, edge)] <= start):
            place, child = 0, 1
            while child < count:
                child += child + 1 < count and times[child + 1] > times[child]
                if times[child] <= time:
                    break
                times[place], heap[place] = times[child], heap[child]
                place, child = child, 2 * child + 1
            times[place], heap[place] = time, edge


@inline
def _draw(lane: Array, tables: Array, by_totals: bool, first: int, degree: int) -> int:
    if not by_totals:
        return draw_one(lane, tables[first : first + degree])
    target = unit(next_bits(lane)) * float_from_bits(tables[u64(first + degree - 1)])
    return search(reinterpret(tables, np.int64), first, degree - 1, i64(bits_from_float(target))) - first


@inline
def _note(taken: Array, edges: Array, start: int, done: int, edge: int) -> bool:
    """Put `edge` at `edges[done]`, and enter it in the table if it is new to its row."""
    slot = probe(taken, edges, start, edge)
    edges[u64(done)], is_new = edge, taken[slot] <= start
    if is_new:
        taken[slot] = done + 1
    return bool(is_new)


@runs
def tabled_edges(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    starts: Array,
    degrees: Array,
    offsets: Array,
    replace: bool,
    entries: Array,
    positions: Array,
    out: Array,
    weights: Array,
    tables: Array,
    by_totals: bool,
    k: int,
) -> int:
    """Write the `entries` of each row's sample to `out`. `positions` is scratch, and `k` the most that a row takes."""
    times, taken = reinterpret(scratch[:k], np.float64), reinterpret(scratch[k:], np.uint32)
    for task in range(first, stop):
        lane, low, high = open_lane(key, task), task * ROWS, min((task + 1) * ROWS, len(starts))
        base = offsets[low]
        edges = positions[base : offsets[high]]
        for r in range(low, low if by_totals else high):  # A long row draws its buckets now, and its coins later.
            origin, degree = starts[r], degrees[r]
            if degree > SHORT:
                for i in range(u64(offsets[r] - base), u64(offsets[r + 1] - base)):
                    edges[i] = below(lane, degree)
                    prefetch(tables, origin + edges[i])
            elif replace or degree > offsets[r + 1] - offsets[r]:
                for word in range(0, degree + LINE - 1, LINE):
                    prefetch(tables, origin + word)
        clear(taken)
        for r in range(low, high):
            origin, degree, start, end = starts[r], degrees[r], offsets[r] - base, offsets[r + 1] - base
            row, done, attempts = tables[origin : origin + degree], start, 8 * (end - start) + degree
            if by_totals and degree and not LEAST_TOTAL <= float_from_bits(row[degree - 1]) <= GREATEST_TOTAL:
                attempts = 0
            drawn = end if degree > SHORT and not by_totals else start
            for i in range(u64(start), u64(drawn)):
                edges[i] = toss(row, u64(edges[i]), next_bits(lane))
            if replace:
                for i in range(drawn, end):
                    if attempts:
                        edges[i] = _draw(lane, tables, by_totals, origin, degree)
                    else:
                        _race(lane, weights[origin : origin + degree], taken, edges, i, i, i + 1, times)
            elif end - start == degree:
                for i in range(degree):
                    edges[u64(start + i)] = i
            else:
                if degree <= SHORT:
                    mask = u64(0)
                    while done < end and attempts:
                        edge = _draw(lane, tables, by_totals, origin, degree)
                        edges[u64(done)], bit = edge, u64(1) << u64(edge)
                        done, mask, attempts = done + (mask & bit == 0), mask | bit, attempts - 1
                    if done < end:  # The race needs them in the table.
                        drawn, done = done, start
                for i in range(start, drawn):
                    done += _note(taken, edges, start, done, edges[u64(i)])
                while done < end and attempts:
                    done += _note(taken, edges, start, done, _draw(lane, tables, by_totals, origin, degree))
                    attempts -= 1
                if done < end:
                    _race(lane, weights[origin : origin + degree], taken, edges, start, done, end, times)
            for i in range(u64(start), u64(end)):
                edges[i] += origin
                prefetch(entries, edges[i])
        for i in range(len(edges)):
            out[u64(base + i)] = entries[u64(edges[i])]
    return DONE
