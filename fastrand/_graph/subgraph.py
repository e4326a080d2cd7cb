"""Growing a subgraph a hop at a time. `_kernels/graph/hops.py` has the terms."""

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.streams import fold_in
from fastrand._core.tasks import blocks
from fastrand._graph.edges import Edges, Index
from fastrand._kernels.common.search import TILE
from fastrand._kernels.graph import hops
from fastrand._kernels.hash.table import MAX_KEYS, Tables, slots_for
from fastrand._kernels.sampling import neighbors, tabled_edges
from fastrand._kernels.sampling.floyd import long_table_words
from fastrand._sampling.arguments import MAX_ID
from fastrand._sampling.neighbors import EVERY_EDGE, locate_rows


def _draw(
    key: Array,
    index: Index,
    by_weight: bool,
    rows: tuple[Array, Array, Array],
    longest: int,
    replace: bool,
    positions: Array,
    out: Array,
) -> None:
    """Fill `out` with the entries drawn from `rows`, which are (starts, degrees, offsets)."""
    count, drawing = len(rows[0]), (key, *rows, replace, index.indices)
    if by_weight:
        by_totals, k = index.times is not None, 1 if replace else longest
        tables = index.weights, index.totals if by_totals else index.buckets, by_totals, k
        tasks, words = blocks(count, tabled_edges.ROWS), tabled_edges.scratch_words(k)
        nanoseconds = (10 * count + 15 * len(out)) / max(tasks, 1)
        tabled_edges.tabled_edges(tasks, nanoseconds, *drawing, positions, out, *tables, scratch=words)
    else:
        tasks, words = blocks(count, neighbors.ROWS), long_table_words(1 if replace else longest)
        nanoseconds = (10 * count + 5 * len(out)) / max(tasks, 1)
        neighbors.uniform_edges(tasks, nanoseconds, *drawing, MAX_ID, positions, out, scratch=words)


def _extended(array: Array, count: int) -> Array:
    """A copy with room for `count` more along the last axis."""
    length = array.shape[-1]
    longer = scratch.empty((*array.shape[:-1], length + count), np.int64)
    longer[..., :length] = array
    return longer


def grow(
    key: Array, edges: Edges, seeds: Array, fanouts: list[tuple[int, bool]], latest: Array | None
) -> tuple[Array, Array, Array, list[int], list[int]]:
    """The parts of a `Subgraph`. Each fan-out is (k, replace), and `latest` has a tick for each seed."""
    bits, node_mask = edges.node_bits, (1 << edges.node_bits) - 1
    members = seeds if latest is None else np.arange(len(seeds)) << bits | seeds
    possible = len(seeds) + edges.n * (1 if latest is None else len(seeds))
    edge_index, edge_ids = np.empty((2, 0), np.int64), np.empty(0, np.int64)
    known, nodes_per_hop, edges_per_hop = len(seeds), [len(seeds)], []
    for hop, (k, replace) in enumerate(fanouts):
        by_weight = edges.weights is not None and k != EVERY_EDGE
        index, frontier = edges.incoming(latest is not None, by_weight), members[known - nodes_per_hop[-1] : known]
        nodes = frontier if latest is None else frontier & node_mask
        starts, degrees = locate_rows(index.indptr, frozen(nodes), len(index.indices))
        if latest is not None and index.times is not None:
            hops.keep_earlier(
                blocks(len(nodes), TILE), 15 * TILE, index.times, latest[frontier >> bits], starts, degrees
            )
        offsets = np.empty(len(nodes) + 1, np.int64)
        total, longest = neighbors.lay_out(degrees, k, replace, offsets)
        if known + total + TILE > MAX_KEYS:
            raise ValueError(f"fanouts[{hop}] asks for {total} edges; use fewer seeds or smaller fanouts")

        edge_index, edge_ids = _extended(edge_index, total), _extended(edge_ids, total)
        new = slice(len(edge_ids) - total, None)
        sources, targets, ids = edge_index[0, new], edge_index[1, new], edge_ids[new]
        _draw(fold_in(key, hop), index, by_weight, (starts, degrees, offsets), longest, replace, ids, sources)
        most = min(known + total, possible)
        members, tasks = _extended(members[:known], most - known), blocks(len(nodes), hops.ROWS)
        hops.unpack(tasks, total / max(tasks, 1), members, known - len(nodes), bits, offsets, sources, targets, ids)
        table = Tables(1, min(known + total, most + TILE), slots_for(most))  # It wants room for a whole tile to be new.
        reached = hops.relabel(table.memory[0], members, known, sources)
        nodes_per_hop.append(reached - known)
        edges_per_hop.append(total)
        known = reached
    nodes = np.bitwise_and(members[:known], node_mask, out=scratch.empty(known, np.int64))
    return nodes, edge_index, edge_ids, nodes_per_hop, edges_per_hop
