"""A graph to sample subgraphs and walks from."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import allocate, as_integer, as_real
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike, take_key
from fastrand._graph.edges import Index
from fastrand._graph.reading import read_edge_list, read_matrix
from fastrand._graph.subgraph import grow
from fastrand._graph.times import latest_ticks, read_times
from fastrand._graph.walking import fill_walks
from fastrand._sampling.arguments import as_id_vector, check_range
from fastrand._sampling.neighbors import read_fanout

LEAST_BIAS, GREATEST_BIAS = 1e-100, 1e100  # Of p and q, so that their ratios are ordinary floats.


class Subgraph(NamedTuple):
    """What `Graph.sample_subgraph` returns.

    Attributes
    ----------
    nodes : ndarray of int64
        The seeds as given, then the nodes that each hop reached first. PyG's ``n_id``.
    edge_index : ndarray of int64, of shape (2, edges)
        Each edge's source and target, as positions in `nodes`.
    edge_ids : ndarray of int64
        Each edge's position in the graph as it was given. PyG's ``e_id``.
    nodes_per_hop : list of int
        The number of seeds, then of the nodes that each hop added.
    edges_per_hop : list of int
    """

    nodes: NDArray[np.int64]
    edge_index: NDArray[np.int64]
    edge_ids: NDArray[np.int64]
    nodes_per_hop: list[int]
    edges_per_hop: list[int]


Subgraph.__module__ = "fastrand"


class Graph:
    """A directed graph, checked once, to sample subgraphs, walks and neighbours from.

    It builds the index that a call needs on first use, and keeps it. Threads may share it. So do
    forked workers, for each index that was built before the fork.

    Parameters
    ----------
    matrix : square SciPy or torch sparse matrix of any layout, or (indptr, indices)
        Each stored entry (i, j) is an edge i -> j, whatever its value. Edges are numbered in
        stored order; for layouts other than CSR, CSC and COO, in the order of the COO form. They
        are copied, unless they are a memory-mapped CSR.
    weights : array_like, one for each edge, optional
        Draw edges in proportion to these, such as ``matrix.data``, and not uniformly.
    times : array_like of numbers or datetimes, one for each edge, optional
        For `sample_subgraph`'s `before`.

    Raises
    ------
    TypeError
        If `matrix` is not sparse.
    ValueError
        If it is not square, an entry is out of range, a weight is negative, NaN or infinite, or a time is NaN.

    Examples
    --------
    >>> from scipy import sparse
    >>> matrix = sparse.csr_array([[0, 2, 1], [0, 0, 1], [1, 0, 0]])
    >>> fr.Graph(matrix, weights=matrix.data)
    <Graph of 3 nodes and 4 edges, weighted>
    """

    __module__ = "fastrand"

    def __init__(self, matrix: Any, *, weights: ArrayLike | None = None, times: ArrayLike | None = None) -> None:
        self._edges = read_matrix(matrix, weights, times)

    @classmethod
    def from_edges(
        cls,
        src: ArrayLike,
        dst: ArrayLike,
        *,
        num_nodes: SupportsIndex | None = None,
        weights: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Build from the edges ``src[i] -> dst[i]``, in any order. Repeats and self-loops are kept.

        Parameters
        ----------
        src, dst : array_like of ints, 1-D
            For an undirected graph, list each edge both ways. They are copied.
        num_nodes : int, optional
            By default, one more than the greatest id.
        weights : array_like, one for each edge, optional
        times : array_like of numbers or datetimes, one for each edge, optional

        Returns
        -------
        Graph

        Raises
        ------
        ValueError
            If a node is outside [0, num_nodes), or a weight or a time is not valid.

        Examples
        --------
        >>> fr.Graph.from_edges([0, 1], [1, 2], num_nodes=5)
        <Graph of 5 nodes and 2 edges, uniform>
        """
        graph = cls.__new__(cls)
        graph._edges = read_edge_list(src, dst, num_nodes, weights, times)
        return graph

    @property
    def num_nodes(self) -> int:
        """The number of nodes."""
        return self._edges.n

    @property
    def num_edges(self) -> int:
        """The number of edges."""
        return len(self._edges.dst)

    @property
    def _outgoing(self) -> Index:
        """For `sample_neighbors`."""
        return self._edges.outgoing

    def __repr__(self) -> str:
        kind = "uniform" if self._edges.weights is None else "weighted"
        timed = "" if self._edges.times is None else ", with times"
        return f"<Graph of {self.num_nodes} nodes and {self.num_edges} edges, {kind}{timed}>"

    def __getstate__(self) -> dict[str, Any]:
        e = self._edges
        return stored.pack(num_nodes=e.n, src=e.src, indptr=e.indptr, dst=e.dst, weights=e.weights, times=e.times)

    def __setstate__(self, state: dict[str, Any]) -> None:
        n, src, indptr, dst, *rest = stored.unpack(self, state, "num_nodes", "src", "indptr", "dst", "weights", "times")
        self._edges = read_edge_list(src, dst, n, *rest) if indptr is None else read_matrix((indptr, dst), *rest)

    def _read_nodes(self, value: ArrayLike, name: str) -> Array:
        nodes = as_id_vector(value, name).copy()
        check_range(nodes, name, self._edges.n)
        return nodes

    def _read_before(self, value: Any, seeds: int) -> Array:
        if self._edges.times is None:
            raise ValueError("before needs a graph with times; pass times= when making it")
        before = read_times(value, "before")
        if before.shape not in ((), (seeds,)):
            raise ValueError(f"before must be one time, or one for each of the {seeds} seeds, not shape {before.shape}")
        latest = latest_ticks(before.ravel(), self._edges.times.dtype) if self.num_edges else np.zeros(1, np.int64)
        return np.broadcast_to(latest, seeds)

    def sample_subgraph(
        self,
        seeds: ArrayLike,
        fanouts: Iterable[SupportsIndex],
        *,
        replace: bool = False,
        before: Any = None,
        rng: RngLike = None,
    ) -> Subgraph:
        """Draw edges into the seeds, then into the nodes that those reach, and so on, as PyG's `NeighborLoader` does.

        Each node is expanded once, at the hop after it is first reached. If the graph has weights,
        edges are drawn in proportion to them, and one of weight zero is never drawn.

        Parameters
        ----------
        seeds : array_like of ints, 1-D
            A seed that is listed twice gets independent draws. Edges from it use its first place.
        fanouts : sequence of ints
            For each hop, the most edges to draw into a node. -1 takes every edge, whatever its weight.
        replace : bool
            Whether an edge may be drawn again. A node with any edge then gets the whole fan-out.
        before : time, or one for each seed, optional
            Use only edges that are strictly earlier, at every hop. Each seed then gets a subgraph
            of its own, so a node appears once for each seed that reaches it.
        rng : seed, SeedSequence, BitGenerator or Generator, optional

        Returns
        -------
        Subgraph
            ``(nodes, edge_index, edge_ids, nodes_per_hop, edges_per_hop)``, such that
            ``nodes[edge_index]`` is ``(src[edge_ids], dst[edge_ids])``.

        Raises
        ------
        ValueError
            If a seed is out of range, a fan-out is below -1, or `before` is given and the graph has no times.

        Examples
        --------
        >>> graph = fr.Graph.from_edges([7, 8, 9], [0, 0, 8])
        >>> nodes, edge_index, edge_ids, nodes_per_hop, edges_per_hop = graph.sample_subgraph([0], [15, 10])
        >>> nodes, nodes_per_hop
        (array([0, 7, 8, 9]), [1, 2, 1])
        >>> edge_index
        array([[1, 2, 3],
               [0, 0, 2]])
        """
        nodes = self._read_nodes(seeds, "seeds")
        if not np.iterable(fanouts):
            raise TypeError(f"fanouts must have an integer for each hop, such as [15, 10], not {fanouts!r}")
        hops = [read_fanout(k, f"fanouts[{hop}]", replace) for hop, k in enumerate(fanouts)]
        latest = None if before is None else self._read_before(before, len(nodes))
        return Subgraph(*grow(take_key(rng), self._edges, nodes, hops, latest))

    def random_walks(
        self, starts: ArrayLike, length: SupportsIndex, *, p: float = 1.0, q: float = 1.0, rng: RngLike = None
    ) -> NDArray[np.int64]:
        """Walk along the edges from each of `starts`, by weight if the graph has weights.

        Parameters
        ----------
        starts : array_like of ints, 1-D
        length : int
            The number of steps.
        p, q : float
            node2vec's biases, which are exact. After a step from t, an edge's weight is divided by
            `p` if it leads back to t, and by `q` if it leads to any other node that t has no edge to.
        rng : seed, SeedSequence, BitGenerator or Generator, optional

        Returns
        -------
        ndarray of int64, of shape (len(starts), length + 1)
            Each row begins with its start. After a node with no edge to take, it is -1.

        Raises
        ------
        ValueError
            If a start is out of range, or `p` or `q` is not positive and finite.

        Examples
        --------
        >>> fr.Graph.from_edges([0, 1], [1, 2]).random_walks([0, 2], 3)
        array([[ 0,  1,  2, -1],
               [ 2, -1, -1, -1]])
        """
        nodes, length = self._read_nodes(starts, "starts"), as_integer(length, "length", 0)
        p, q = as_real(p, "p", LEAST_BIAS, GREATEST_BIAS), as_real(q, "q", LEAST_BIAS, GREATEST_BIAS)
        out = allocate((len(nodes), length + 1), np.int64, "length, for these starts,")
        fill_walks(take_key(rng), self._edges, nodes, p, q, out)
        return out
