"""A graph's edges as they were given, and the indexes that are built from them on first use.

Two threads may build one index at once. They get equal ones, so nothing is locked, and a fork is safe.
An index is built once, so it uses NumPy's take: the shared one would take longer to compile than it saves.
"""

from functools import cached_property

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.tasks import DONE, blocks
from fastrand._graph.times import as_ticks
from fastrand._kernels.common.order import stable_order
from fastrand._kernels.common.search import rows_rise, searchable
from fastrand._kernels.graph import tables
from fastrand._kernels.unique.members import Members
from fastrand._sampling.sparse import index_type, row_of_each

CHANGED = "the graph's memory-mapped arrays have changed since the Graph was made"
NO_BUCKETS, NO_SHARES = frozen(np.empty(0, np.uint64)), frozen(np.empty(0))


class Index:
    """Edges in compressed rows. `weights` and `edge_ids` are in the same order; no ids means 0, 1, 2..."""

    def __init__(self, indptr: Array, indices: Array, weights: Array | None, edge_ids: Array | None = None) -> None:
        self.indptr, self.indices, self.weights, self.edge_ids = frozen(indptr), frozen(indices), weights, edge_ids
        self.times: Array | None = None  # Ticks, where the rows are in order of time.

    def _tasks(self, nanoseconds_an_edge: float) -> tuple[int, float]:
        tasks = blocks(len(self.indptr) - 1, tables.ROWS)
        return tasks, nanoseconds_an_edge * len(self.indices) / max(tasks, 1)

    @cached_property
    def buckets(self) -> Array:
        """An alias table for each row."""
        if self.weights is None:
            return NO_BUCKETS
        buckets, longest = np.zeros(len(self.weights), np.uint64), int(np.diff(self.indptr).max(initial=0))
        if tables.build_aliases(*self._tasks(8), self.indptr, self.weights, buckets, scratch=2 * longest) != DONE:
            raise ValueError(CHANGED)
        return frozen(buckets)

    @cached_property
    def shares(self) -> Array:
        if self.weights is None:
            return NO_SHARES
        shares = np.zeros(len(self.weights))
        tables.share_out(*self._tasks(3), self.indptr, self.weights, shares)
        return frozen(shares)

    @cached_property
    def totals(self) -> Array:
        """The bits of each row's running totals, which sort as the totals do."""
        assert self.weights is not None
        totals = np.zeros(len(self.weights))
        tables.accumulate_rows(*self._tasks(2), self.indptr, self.weights, totals)
        return searchable(totals.view(np.uint64))


def _by_time(ticks: Array, order: Array | None) -> Array | None:
    """`order`, which is every edge if None, sorted stably."""
    ticks = ticks if order is None else np.take(ticks, order)
    if (ticks[:-1] <= ticks[1:]).all():
        return order
    places = stable_order(ticks)[0]
    return places if order is None else np.take(order, places)


class Edges:
    """Checked edges. The sources are `src`, or else the rows of `indptr`. Weights are float64."""

    def __init__(
        self, n: int, src: Array | None, indptr: Array | None, dst: Array, weights: Array | None, times: Array | None
    ) -> None:
        self.n, self.src, self.indptr, self.dst, self.weights, self.times = n, src, indptr, dst, weights, times
        self.node_bits = max(n - 1, 0).bit_length()
        self._incoming: dict[tuple[bool, bool], Index] = {}

    def _sources(self) -> Array:
        if self.src is not None:
            return self.src
        assert self.indptr is not None
        sources = row_of_each(self.indptr)
        if len(sources) != len(self.dst):
            raise ValueError(CHANGED)
        return sources

    def _by_node(self, nodes: Array, order: Array | None) -> tuple[Array, Array]:
        """(indptr, `order` sorted stably by the edges' `nodes`)."""
        nodes = nodes.copy() if order is None else np.take(nodes, order)
        if nodes.size and not 0 <= nodes.min() <= nodes.max() < self.n:
            raise ValueError(CHANGED)
        rows = Members(nodes, self.n)
        return rows.indptr, rows.order() if order is None else np.take(order, rows.order())

    def _weights_in(self, order: Array) -> Array | None:
        return None if self.weights is None else frozen(np.take(self.weights, order))

    def _outgoing_in(self, order: Array | None) -> Index:
        (indptr, order), kind = self._by_node(self._sources(), order), index_type(max(self.n, len(self.dst)))
        indices = np.take(self.dst, order).astype(kind, copy=False)
        return Index(indptr.astype(kind, copy=False), indices, self._weights_in(order), order)

    @cached_property
    def outgoing(self) -> Index:
        """A row for each source, in the order given."""
        if self.indptr is not None:
            return Index(self.indptr, self.dst, self.weights)
        return self._outgoing_in(None)

    @cached_property
    def outgoing_sorted(self) -> Index:
        """The same with each row sorted, for searching."""
        if self.indptr is not None and rows_rise(self.indptr, self.dst, 0):
            return self.outgoing
        index = self._outgoing_in(self._by_node(self.dst, None)[1])
        index.edge_ids = None  # No walk reads them.
        return index

    @cached_property
    def has_zero_weight(self) -> bool:
        return self.weights is not None and not self.weights.all()

    def incoming(self, by_time: bool, only_positive: bool) -> Index:
        """A row for each target, whose `indices` are the entries of `_kernels/graph/hops.py`."""
        kind = by_time, only_positive and self.has_zero_weight
        if kind not in self._incoming:
            self._incoming[kind] = self._build_incoming(*kind)
        return self._incoming[kind]

    def _build_incoming(self, by_time: bool, only_positive: bool) -> Index:
        if len(self.dst) << self.node_bits >= 2**63:
            raise ValueError(f"{len(self.dst)} edges among {self.n} nodes are too many for sample_subgraph")
        order = np.flatnonzero(self.weights) if only_positive and self.weights is not None else None
        ticks = as_ticks(self.times) if by_time and self.times is not None else None
        indptr, order = self._by_node(self.dst, order if ticks is None else _by_time(ticks, order))
        entries = order << self.node_bits
        entries |= np.take(self._sources(), order)
        index = Index(indptr, entries, self._weights_in(order))
        if ticks is not None:
            index.times = searchable(np.take(ticks, order))
        return index
