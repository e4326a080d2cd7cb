"""Reading sparse matrices, for `sample_neighbors`, `NegativeSampler` and `Graph`. Values are never read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import allocate, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._sampling.arguments import MAX_ID, check_range

INDEX_TYPES = np.dtype(np.int32), np.dtype(np.int64)  # The kernels read these in place.


class Rows(NamedTuple):
    """Compressed rows: row i holds ``indices[indptr[i] : indptr[i + 1]]``."""

    indptr: Array
    indices: Array
    columns: int | None  # None where no shape was given.


def layout_of(matrix: Any) -> str:
    """The name of a SciPy or torch sparse layout, such as "csr". Empty for anything else."""
    if hasattr(matrix, "tocoo"):
        return str(matrix.format)
    return str(getattr(matrix, "layout", "")).partition("torch.sparse_")[2]


def read_shape(shape: Any) -> tuple[int, int]:
    dimensions = as_shape(shape, "shape")
    if len(dimensions) != 2 or max(dimensions) > MAX_ID:
        raise ValueError(f"shape={shape!r} must be (number of rows, number of columns), each below 2**63")
    return dimensions[0], dimensions[1]


def index_type(stop: int) -> type[np.signedinteger[Any]]:
    """The narrower of the kernels' two types that holds `stop`."""
    return np.int32 if stop < 2**31 else np.int64


def as_rows(matrix: Any) -> Rows | None:
    """The arrays of a CSR matrix or of (indptr, indices), neither copied nor scanned. None for anything else."""
    if isinstance(matrix, tuple | list) and len(matrix) == 2:
        (indptr, indices), shape = matrix, None
    elif layout_of(matrix) == "csr" and len(shape := matrix.shape) == 2:
        is_scipy = hasattr(matrix, "indptr")
        indptr, indices = (matrix.indptr, matrix.indices) if is_scipy else (matrix.crow_indices(), matrix.col_indices())
    else:
        return None
    indptr, indices = as_array(indptr, "indptr", "iu"), as_array(indices, "indices", "iu")
    if indptr.ndim != 1 or indices.ndim != 1 or not len(indptr):
        raise ValueError(f"indptr and indices must be 1-D, and indptr not empty; got {indptr.shape}, {indices.shape}")
    if shape is not None:
        if len(indptr) != shape[0] + 1:
            raise ValueError(f"indptr has {len(indptr)} entries for a matrix of {shape[0]} rows")
        return Rows(indptr, indices, shape[1])
    if indptr[-1] != len(indices) or (len(indptr) == len(indices) and indptr[0]):
        raise ValueError(
            f"indptr runs from {indptr[0]} to {indptr[-1]}, but there are {len(indices)} indices, so this pair is "
            "not (indptr, indices); for an edge list, use Graph.from_edges(src, dst)"
        )
    return Rows(indptr, indices, None)


def check_rows(indptr: Array, indices: Array, columns: int) -> Array:
    """Check every entry. Returns the `indices` that belong to a row: SciPy allows spare ones after them."""
    falls = indptr[1:] < indptr[:-1]
    if indptr[0] or indptr[-1] > len(indices) or falls.any():
        place = 0 if indptr[0] else int(falls.argmax()) + 1 if falls.any() else len(indptr) - 1
        raise ValueError(f"indptr[{place}]={indptr[place]}, but indptr must rise from 0 to at most {len(indices)}")
    check_range(indices[: indptr[-1]], "indices", columns)
    return indices[: indptr[-1]]


def row_of_each(indptr: Array) -> Array:
    """The row of each entry."""
    return frozen(np.repeat(np.arange(len(indptr) - 1, dtype=index_type(len(indptr))), np.diff(indptr)))


def indptr_of(rows: Array, count: int, dtype: DTypeLike, name: str) -> Array:
    """The bounds of `count` rows, from the row of each entry. `name` is the argument that gave the count."""
    indptr = allocate(count + 1, dtype, name)
    indptr[0] = 0
    np.cumsum(np.bincount(rows, minlength=count), out=indptr[1:])
    return indptr


def as_pairs(matrix: Any) -> tuple[Any, Any]:
    """The row and the column of every stored entry of a 2-D sparse matrix, repeats and zeros too. Unchecked."""
    if not hasattr(matrix, "tocoo"):
        if matrix.dense_dim():
            raise ValueError(f"a sparse tensor must be sparse in both dimensions, but {matrix.dense_dim()} is dense")
        if layout_of(matrix) == "csc":  # Converting it would reorder the entries.
            return matrix.row_indices(), row_of_each(as_array(matrix.ccol_indices(), "ccol_indices"))
        rows, cols = matrix.detach().to_sparse_coo()._indices()  # indices() would have the repeats merged first.
        return rows, cols
    if matrix.format == "dia":  # Its conversion drops stored zeros.
        matrix = type(matrix)((np.ones_like(matrix.data), matrix.offsets), shape=matrix.shape)
    pairs = matrix.tocoo(copy=False)
    return pairs.row, pairs.col
