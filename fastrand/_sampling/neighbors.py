"""Neighbours of nodes in a graph."""

from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core.checks import allocate, as_integer, is_plain
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.common.search import WINDOW
from fastrand._kernels.common.take import take
from fastrand._kernels.sampling import neighbors
from fastrand._kernels.sampling.floyd import MAX_K, long_table_words
from fastrand._sampling.arguments import MAX_ID, as_floats, as_id_vector, check_range
from fastrand._sampling.sparse import INDEX_TYPES, Rows, as_rows, layout_of

# The kernels read these in place. Anything else is gathered for the rows asked, never converted whole.
WEIGHT_TYPES = np.dtype(np.float32), np.dtype(np.float64)
EVERY_EDGE = MAX_ID  # A fan-out that no other request is turned into.
GATHER_LATER = frozen(np.empty(0, np.int64))


class Neighbors(NamedTuple):
    """What `sample_neighbors` returns.

    Attributes
    ----------
    indptr
        The sample of the i-th row asked is at ``indptr[i]:indptr[i + 1]`` of the other two.
    indices, edge_ids
        The neighbours, and their edges' positions in the graph.
    """

    indptr: NDArray[np.int64]
    indices: NDArray[np.int64]
    edge_ids: NDArray[np.int64]


Neighbors.__module__ = "fastrand"


def _is_one_of(array: Array, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    return array.dtype in dtypes and is_plain(array)


def _read_graph(graph: Any) -> Rows:
    if (csr := as_rows(graph)) is None:
        hint = "; convert it once with .tocsr(), or make a Graph of it" if layout_of(graph) else ""
        raise TypeError(
            f"graph must be a Graph, a 2-D CSR matrix or (indptr, indices), not {type(graph).__name__}{hint}"
        )
    return csr


def read_fanout(k: Any, name: str, replace: bool) -> tuple[int, bool]:
    """(k, replace), with -1 turned into EVERY_EDGE."""
    k = as_integer(k, name, -1, MAX_K if replace else None)
    return (EVERY_EDGE, False) if k == -1 else (min(k, EVERY_EDGE - 1), bool(replace))


def locate_rows(indptr: Array, rows: Array, edges: int) -> tuple[Array, Array]:
    """Each row's first edge, and its degree."""
    bounds, places = indptr, rows
    if not _is_one_of(indptr, INDEX_TYPES):
        check_range(rows, "rows", len(indptr) - 1)
        bounds = indptr[rows[:, np.newaxis] + [0, 1]].astype(np.int64).ravel()
        places = frozen(np.arange(0, len(bounds) + 1, 2)[:-1])
    starts, degrees = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    tasks = blocks(len(rows), neighbors.ROWS)
    fault = neighbors.locate_rows(tasks, 3 * neighbors.ROWS, places, frozen(bounds), edges, starts, degrees)
    if fault != DONE:
        check_range(rows, "rows", len(indptr) - 1)
        row = rows[fault]
        raise ValueError(f"indptr gives row {row} the edges {indptr[row]}:{indptr[row + 1]}, but there are {edges}")
    return starts, degrees


def _read_edge_weights(
    value: Any, order: Array | None, edges: int, starts: Array, degrees: Array
) -> tuple[Array, Array, Array]:
    """(the weights, where each row's begin in them, how many of each row's are positive)."""
    given = as_array(value, "weights", "biuf")
    if given.shape != (edges,):
        raise ValueError(f"weights must have one entry for each of the {edges} edges, not shape {given.shape}")
    weights, weight_starts, total = given, starts, int(degrees.sum())
    if order is not None or (not _is_one_of(given, WEIGHT_TYPES) and total < edges):
        weight_starts = degrees.cumsum() - degrees
        positions = np.repeat(starts - weight_starts, degrees) + np.arange(total)
        weights = given[positions if order is None else order[positions]]
    weights, positive = as_floats(weights, "weights"), np.empty_like(degrees)
    tasks = blocks(len(starts), neighbors.ROWS)
    nanoseconds = 10 * neighbors.ROWS + 0.3 * total / max(tasks, 1)
    fault = neighbors.count_positive(tasks, nanoseconds, weights, weight_starts, degrees, positive)
    if fault != DONE:
        row = weights[weight_starts[fault] :][: degrees[fault]]
        edge = starts[fault] + np.argmin((row >= 0) & (row < np.inf))
        edge = edge if order is None else order[edge]
        raise ValueError(f"weights[{edge}]={given[edge]} must be finite and not negative")
    return weights, weight_starts, positive


def sample_neighbors(
    graph: Any,
    rows: ArrayLike,
    k: SupportsIndex,
    *,
    replace: bool = False,
    weights: ArrayLike | None = None,
    rng: RngLike = None,
) -> Neighbors:
    """Draw up to `k` of the edges of each of `rows`.

    Only those rows are read or checked, so the cost does not depend on the size of the graph.

    Parameters
    ----------
    graph : Graph, SciPy or torch CSR matrix, or (indptr, indices)
        Each stored entry is an edge. Row i has the edges out of node i.
    rows : array_like of ints, 1-D
        A row that is listed twice gets independent draws.
    k : int
        Without replacement, a row gives ``min(k, degree)`` edges; one that gives all its edges
        gives them in stored order. With replacement it gives `k`, or none if it is empty.
        -1 gives every edge once, whatever `replace` says.
    replace : bool
    weights : array_like, one for each edge, optional
        Draw in proportion to these, such as ``graph.data``. An edge of weight zero is never
        drawn, and does not count towards the degree. By default, those of a `Graph` that has any.
    rng : seed, SeedSequence, BitGenerator or Generator, optional

    Returns
    -------
    indptr : ndarray of int64
        The sample of ``rows[i]`` is at ``indptr[i]:indptr[i + 1]`` of the other two.
    indices : ndarray of int64
        The neighbours.
    edge_ids : ndarray of int64
        The edges' positions in the graph as it was given, to look up their features.

    Raises
    ------
    ValueError
        If a row, its bounds or a neighbour drawn is out of range, or one of its weights is
        negative, NaN or infinite.

    Examples
    --------
    >>> graph = [0, 2, 2, 5], [1, 2, 0, 1, 2]
    >>> indptr, indices, edge_ids = fr.sample_neighbors(graph, [0, 1, 2], 2)
    >>> indptr, indices[:2]
    (array([0, 2, 2, 4]), array([1, 2]))
    """
    rows, (k, replace) = as_id_vector(rows, "rows"), read_fanout(k, "k", replace)
    if (index := getattr(graph, "_outgoing", None)) is None:
        return _sample(_read_graph(graph), rows, k, replace, weights, None, take_key(rng))
    csr = Rows(index.indptr, index.indices, len(index.indptr) - 1)
    given, order = (index.weights, None) if weights is None else (weights, index.edge_ids)
    result = _sample(csr, rows, k, replace, given, order, take_key(rng))
    return result if index.edge_ids is None else result._replace(edge_ids=take(index.edge_ids, result.edge_ids))


def _sample(csr: Rows, rows: Array, k: int, replace: bool, weights: Any, order: Array | None, key: Array) -> Neighbors:
    """The edge at position i has the weight ``weights[order[i]]``, or ``weights[i]`` if there is no order."""
    indptr, indices, columns = csr
    highest = MAX_ID if columns is None else columns - 1
    starts, degrees = locate_rows(indptr, rows, len(indices))
    available = degrees
    if weights is not None:
        values, weight_starts, available = _read_edge_weights(weights, order, len(indices), starts, degrees)
    offsets = np.empty(len(rows) + 1, np.int64)
    total, longest = neighbors.lay_out(available, k, replace, offsets)
    as_integer(longest, "k", 0, MAX_K)
    edge_ids, out = allocate(total, np.int64, "k, for these rows,"), allocate(total, np.int64, "k, for these rows,")

    in_place = _is_one_of(indices, INDEX_TYPES) and highest >= 0
    source = frozen(indices) if in_place else GATHER_LATER
    arguments = key, starts, degrees, offsets, replace, source, highest, edge_ids, out
    tasks = blocks(len(rows), neighbors.ROWS)
    nanoseconds = (10 * len(rows) + 3 * total) / max(tasks, 1)
    if not total:
        fault = DONE
    elif weights is None:
        fault = neighbors.uniform_edges(
            tasks, nanoseconds, *arguments, scratch=long_table_words(1 if replace else longest)
        )
    else:
        nanoseconds = 4 * nanoseconds + int(degrees.sum()) / tasks
        scratch = 2 * int(degrees.max()) + WINDOW
        fault = neighbors.weighted_edges(
            tasks, nanoseconds, *arguments, values, weight_starts, available, scratch=scratch
        )
    if fault == neighbors.CHANGED:
        return _sample(csr, rows, k, replace, np.array(as_array(weights, "weights")), order, key)
    if not in_place:
        out[:] = indices[edge_ids]
        bad = (out < 0) | (out > highest)
        fault = int(np.argmax(bad)) if bad.any() else DONE
    if fault != DONE:
        raise ValueError(f"indices[{edge_ids[fault]}]={indices[edge_ids[fault]]} is outside [0, {highest + 1})")
    return Neighbors(offsets, out, edge_ids)
