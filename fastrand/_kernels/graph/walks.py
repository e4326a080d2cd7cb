"""Random walks, a tile at a time and in lockstep, so that the cache misses of one step overlap.

A walk is a row of `out` that starts at its place in `origins`. A kernel fills it from the column `begin` to
`end`. `buckets` has an alias table for each row of the graph, or is empty. Nothing read from the graph
is trusted, since a memory-mapped file may change: a node or a row that is out of range is a dead end.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import fill_bits, open_stream
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.tasks import step
from fastrand._kernels.common.alias import toss
from fastrand._kernels.common.bounded import below_from

TILE = 256
LAG = 16  # Walks between asking for a node's row and reading it.
ENDED = -1


@inline
def row_of(indptr: Array, edges: int, node: int) -> tuple[int, int]:
    """(The node's first edge, its degree), without a branch."""
    row = min(u64(node), u64(len(indptr) - 2))
    start, end = u64(i64(indptr[row])), u64(i64(indptr[row + u64(1)]))
    is_valid = (row == u64(node)) & (start <= end) & (end <= u64(edges))
    return i64(start) * is_valid, i64(end - start) * is_valid


@inline
def trusted(indptr: Array, node: int) -> int:
    return node if u64(node) < u64(len(indptr) - 1) else ENDED


@helper
def propose(stream: Array, indices: Array, buckets: Array, starts: Array, degrees: Array, nodes: Array) -> None:
    """Fill `nodes` with a neighbour from each row, none of which is empty; ENDED if all its weights are zero."""
    bits, count = stack(TILE, np.uint64), len(nodes)
    fill_bits(stream, bits, count)
    if len(buckets):
        for i in range(count):
            nodes[i] = below_from(stream, bits[i], degrees[i])
            prefetch(buckets, starts[i] + nodes[i])
        fill_bits(stream, bits, count)
        for i in range(count):
            place = toss(buckets[starts[i] : starts[i] + degrees[i]], u64(nodes[i]), bits[i])
            nodes[i] = starts[i] + place if place < degrees[i] else ENDED
            prefetch(indices, nodes[i])
    else:
        for i in range(count):
            nodes[i] = starts[i] + i64(below_from(stream, bits[i], degrees[i]))
            prefetch(indices, nodes[i])
    for i in range(count):
        nodes[i] = indices[u64(nodes[i])] if nodes[i] >= 0 else ENDED


@inline
def open_walks(walks: Array, origins: Array, begin: int, end: int, walkers: Array, nodes: Array) -> None:
    """End every walk, so that one that stops needs no more writing, and note where each stands."""
    for w in range(len(walks)):
        walks[w, 0] = origins[w]
        walkers[w], nodes[w] = w, walks[w, begin]
        rest = walks[w, begin + 1 : end + 1]
        for i in range(len(rest)):
            rest[i] = ENDED


@helper
def _uniform_steps(
    stream: Array, indptr: Array, indices: Array, walks: Array, nodes: Array, begin: int, end: int
) -> None:
    """One loop arrives at nodes and, LAG walks behind, leaves them. Unlike `propose`, it never lets memory idle."""
    bits, edges, count = stack(TILE, np.uint64), stack(TILE, np.int64), len(walks)
    for column in range(u64(begin), u64(end + 1)):
        fill_bits(stream, bits, count)
        for i in range(count + LAG):
            if i < count and column > begin:
                node = indices[u64(edges[i])] if edges[i] >= 0 else ENDED
                prefetch(indptr, node)
                nodes[i] = walks[i, column] = trusted(indptr, node)
            if i >= LAG:
                w = u64(i - LAG)
                start, degree = row_of(indptr, len(indices), nodes[w])
                edges[w] = start + i64(below_from(stream, bits[w], degree)) if degree else ENDED
                prefetch(indices, edges[w])


@step
def first_order(
    task: int,
    key: Array,
    indptr: Array,
    indices: Array,
    buckets: Array,
    out: Array,
    origins: Array,
    begin: int,
    end: int,
) -> None:
    """Each step depends on the node alone. A task is a TILE of walks."""
    stream, walks = open_stream(key, task), out[task * TILE : (task + 1) * TILE]
    walkers, nodes = stack(TILE, np.uint16), stack(TILE, np.int64)
    open_walks(walks, origins[task * TILE :], begin, end, walkers, nodes)
    if not len(buckets):
        _uniform_steps(stream, indptr, indices, walks, nodes, begin, end)
        return
    starts, degrees, count = stack(TILE, np.int64), stack(TILE, np.int64), len(walks)
    for column in range(u64(begin + 1), u64(end + 1)):
        kept = u64(0)
        for i in range(count):
            start, degree = row_of(indptr, len(indices), nodes[i])
            walkers[kept], starts[kept], degrees[kept] = walkers[i], start, degree
            kept += u64(degree > 0)
        count = i64(kept)
        propose(stream, indices, buckets, starts, degrees, nodes[:count])
        for i in range(count):
            prefetch(indptr, nodes[i])
            walks[walkers[i], column] = trusted(indptr, nodes[i])
