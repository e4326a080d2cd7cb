"""Checking a graph as it is made. What is kept is a private copy, unless it is a memory-mapped CSR."""

import mmap
from typing import Any

import numpy as np

from fastrand._core.checks import allocate, as_integer, is_plain
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._graph.edges import Edges
from fastrand._graph.times import EARLIEST, read_times
from fastrand._sampling.arguments import check_range, check_weights
from fastrand._sampling.sparse import as_pairs, as_rows, check_rows, index_type, layout_of, read_shape

MAX_NODES = 2**32


def _is_mapped(array: Any) -> bool:
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return isinstance(array, mmap.mmap)


def _kept(ids: Array, stop: int) -> Array:
    """Checked integers of [0, stop], in a type that the kernels take."""
    if _is_mapped(ids) and is_plain(ids) and ids.itemsize >= np.dtype(index_type(stop)).itemsize:
        return frozen(ids.view(f"i{ids.itemsize}"))
    return frozen(ids.astype(index_type(stop)))


def _for_each_edge(values: Array, name: str, count: int) -> Array:
    if values.shape != (count,):
        raise ValueError(f"{name} must have one entry for each of the {count} edges, not shape {values.shape}")
    return values


def _features(weights: Any, times: Any, count: int) -> tuple[Array | None, Array | None]:
    if weights is not None:
        weights = frozen(_for_each_edge(as_array(weights, "weights", "biuf"), "weights", count).astype(np.float64))
        check_weights(weights, "weights")
    if times is not None:
        times = frozen(_for_each_edge(read_times(times, "times"), "times", count).copy())
        if times.dtype.kind == "i" and times.min(initial=0) == EARLIEST:
            raise ValueError(f"times[{times.argmin()}]={EARLIEST} is not a time, but NaT as an integer")
    return weights, times


def read_edge_list(src: Any, dst: Any, num_nodes: Any, weights: Any, times: Any) -> Edges:
    src, dst = as_array(src, "src", "iu"), as_array(dst, "dst", "iu")
    if src.ndim != 1 or src.shape != dst.shape:
        raise ValueError(f"src and dst must be 1-D and of one length, not of shapes {src.shape} and {dst.shape}")
    src, dst = src.copy(), dst.copy()  # No other thread can then change what is checked.
    if num_nodes is None:
        num_nodes = 1 + max(int(src.max()), int(dst.max()), 0) if len(src) else 0
        if num_nodes > MAX_NODES:
            raise ValueError(f"a node's id is {num_nodes - 1}; number them from 0 first, with unique_with_counts")
    n = as_integer(num_nodes, "num_nodes", 0, MAX_NODES)
    allocate(n + 1, np.int64, "num_nodes")  # Refuses now what no index could hold.
    check_range(src, "src", n)
    check_range(dst, "dst", n)
    kind = index_type(n)
    return Edges(n, frozen(src, kind), None, frozen(dst, kind), *_features(weights, times, len(src)))


def read_matrix(matrix: Any, weights: Any, times: Any) -> Edges:
    csr = as_rows(matrix)
    if layout_of(matrix):
        n, columns = read_shape(matrix.shape)
        if n != columns:
            raise ValueError(
                f"matrix must be square, not {n} by {columns}; number the columns' nodes after the rows', "
                "and use Graph.from_edges"
            )
    elif csr is None:
        raise TypeError(
            f"matrix must be a SciPy or torch sparse matrix, or (indptr, indices), not {type(matrix).__name__}; "
            "for an edge list use Graph.from_edges(src, dst)"
        )
    if csr is None:
        return read_edge_list(*as_pairs(matrix), n, weights, times)
    n = as_integer(len(csr.indptr) - 1, "the number of nodes", 0, MAX_NODES)
    indices = check_rows(csr.indptr, csr.indices, n)
    indptr, indices = _kept(csr.indptr, len(indices)), _kept(indices, n)
    return Edges(n, None, indptr, indices, *_features(weights, times, len(indices)))
