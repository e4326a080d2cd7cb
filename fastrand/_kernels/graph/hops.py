"""The steps of one hop of a subgraph, around the draw itself.

An *entry* is an edge's id above its source node, in one int64, so that one cache miss fetches both. A
*member* is a node of the subgraph; where each seed has a subgraph of its own, the seed's number is
above it. In both, the node has the low `node_bits` bits.
"""

import numpy as np

from fastrand._core.compile import Array, entry, i64, u64
from fastrand._core.llvm.intrinsics import address_of, reinterpret, stack
from fastrand._core.tasks import step
from fastrand._kernels.common.search import TILE, search_tile
from fastrand._kernels.hash.table import first_of, key_of, look_up, size_of

ROWS = 64


@step
def keep_earlier(task: int, times: Array, latest: Array, starts: Array, degrees: Array) -> None:
    """Cut each row, which is in order of time, to its edges that are at most its `latest`. A task is a TILE."""
    ends, own = stack(TILE, np.int64), slice(task * TILE, (task + 1) * TILE)
    firsts, lengths = starts[own], degrees[own]
    for i in range(len(firsts)):
        ends[i] = firsts[i]
    search_tile(times, ends, lengths, latest[own], len(firsts))
    for i in range(len(firsts)):
        lengths[i] = ends[i] - firsts[i]


@step
def unpack(
    task: int,
    members: Array,
    first: int,
    node_bits: int,
    offsets: Array,
    sources: Array,
    targets: Array,
    edge_ids: Array,
) -> None:
    """Turn the entries in `sources` into members. `offsets` divides them among the members from the `first`."""
    node_mask = (1 << node_bits) - 1
    for row in range(task * ROWS, min((task + 1) * ROWS, len(offsets) - 1)):
        owner = members[u64(first + row)] & ~node_mask
        for i in range(u64(offsets[row]), u64(offsets[row + 1])):
            edge_ids[i], targets[i] = sources[i] >> node_bits, first + row
            sources[i] = sources[i] & node_mask | owner


@entry
def relabel(table: Array, members: Array, known: int, sources: Array) -> int:
    """Replace each of `sources` by its place in `members`, appending those that are new. Returns the new number known.

    `table` is empty, and has room for every distinct member.
    """
    ids = stack(TILE, np.uint32)
    for start in range(0, known, TILE):
        look_up(table, reinterpret(members[start : min(start + TILE, known)], np.uint64), start, ids, (0, 0))
    distinct = size_of(table)
    repeats = known - distinct  # Of seeds, which shift every later place.
    for start in range(0, len(sources), TILE):
        part = sources[start : start + TILE]
        coming = address_of(part) + part.nbytes
        look_up(table, reinterpret(part, np.uint64), start, ids, (coming, coming))
        for i in range(len(part)):
            part[i] = i64(ids[i]) - 1 + repeats
        for i in range(len(part) if repeats else 0):
            if ids[i] <= distinct:
                part[i] = first_of(table, ids[i])
    for found in range(distinct + 1, size_of(table) + 1):
        members[u64(found - 1 + repeats)] = key_of(table, found)
    return size_of(table) + repeats
