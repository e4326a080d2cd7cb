"""Items that a user has not interacted with."""

from collections.abc import Collection, Sequence, Set
from typing import Any, Literal, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import Size, allocate, as_integer
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import DONE
from fastrand._kernels.common.packing import bits_for, key_ranges, packed, unpacked
from fastrand._kernels.common.search import WINDOW, rows_rise
from fastrand._kernels.common.sort import sorted_copy
from fastrand._kernels.hash.keys import number_source
from fastrand._kernels.sampling import negatives
from fastrand._kernels.sampling.floyd import MAX_K, long_table_words
from fastrand._sampling.arguments import as_id_vector, as_ids, check_range, read_weights
from fastrand._sampling.sparse import (
    as_pairs,
    as_rows,
    check_rows,
    index_type,
    indptr_of,
    layout_of,
    read_shape,
    row_of_each,
)
from fastrand._sampling.urn import NO_EXTRAS, NO_SPANS, Avoided, Urn, row_tasks


def _compress(rows: Array, cols: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """(indptr, items) of pairs that are in range, each row sorted and without repeats."""
    sources = [number_source(rows), number_source(cols)]
    ranges = key_ranges(sources) if len(rows) else []
    if ranges and bits_for(ranges) <= 64:
        pairs = sorted_copy(packed(sources, ranges), overwrite=True)
        pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
        rows, cols = (unpacked(pairs, ranges, [column], ids.dtype).ravel() for column, ids in enumerate((rows, cols)))
    else:
        rows, cols = np.unique(np.column_stack([rows, cols]), axis=0).T
    check_range(rows, "rows", shape[0])  # Another thread may have changed them.
    check_range(cols, "cols", shape[1])
    return indptr_of(rows, shape[0], np.int64, "shape"), cols


def _read_pairs(rows: Any, cols: Any, shape: tuple[int, int]) -> tuple[Array, Array]:
    rows, cols = as_id_vector(rows, "rows"), as_id_vector(cols, "cols")
    if len(rows) != len(cols):
        raise ValueError(f"rows has {len(rows)} entries but cols has {len(cols)}")
    check_range(rows, "rows", shape[0])
    check_range(cols, "cols", shape[1])
    return _compress(rows, cols, shape)


def _read_rows(indptr: Array, items: Array, columns: int) -> tuple[Array, Array]:
    indptr = frozen(indptr.astype(np.int64))  # A copy, as is the next.
    items = frozen(check_rows(indptr, items, columns).astype(index_type(columns)))
    if rows_rise(indptr, items, 1):
        return indptr, items
    return _compress(row_of_each(indptr), items, (len(indptr) - 1, columns))


def _read_excluded(exclude: Any, count: int) -> tuple[Array, Array]:
    """(The ids, sorted for each row and padded for a search; how many belong to each of `count` rows)."""
    if getattr(getattr(exclude, "dtype", None), "hasobject", False):  # Such as a pandas Series of lists.
        exclude = list(exclude)
    if isinstance(exclude, list | tuple) and len(exclude) == count and count and isinstance(exclude[0], Collection):
        runs = [list(ids) if isinstance(ids, Set) else ids for ids in exclude]
        runs = [np.sort(as_ids(ids, f"exclude[{r}]"), axis=None) for r, ids in enumerate(runs)]
        return np.concatenate([*runs, NO_EXTRAS]), np.array([len(run) for run in runs])
    ids = as_ids(exclude, "exclude")
    if ids.ndim not in (1, 2) or len(ids) != count:
        raise ValueError(f"exclude must have an id or a row of ids for each of the {count} rows, not shape {ids.shape}")
    extras = np.concatenate([ids.ravel(), NO_EXTRAS])
    if ids.ndim == 2:
        extras[: ids.size].reshape(ids.shape).sort()
    return extras, np.full(count, ids.shape[1] if ids.ndim == 2 else 1)


class NegativeSampler:
    """Draw, for each of some rows, items that the row does not have.

    Parameters
    ----------
    interactions : SciPy or torch sparse matrix, of shape (rows, items)
        Every stored entry is a positive, even a stored zero. Entries may be unsorted or
        repeated. They are copied. `from_pairs` needs no SciPy.
    weights : array_like, one for each item, optional
        Draw in proportion to these, and not uniformly. An item of weight zero is never drawn.

    Attributes
    ----------
    shape : (int, int)
        The numbers of rows and of items.

    Raises
    ------
    TypeError
        If `interactions` is not sparse.
    ValueError
        If an entry is out of range, a weight is negative, NaN or infinite, or none is positive.

    Examples
    --------
    >>> from scipy import sparse
    >>> sampler = fr.NegativeSampler(sparse.csr_array([[1, 0, 1], [0, 1, 1]]))
    >>> sampler.sample([0, 1, 0], 1).ravel()
    array([1, 0, 1])
    """

    __module__ = "fastrand"

    def __init__(self, interactions: Any, *, weights: ArrayLike | None = None) -> None:
        if not layout_of(interactions):
            raise TypeError(
                f"interactions must be a SciPy or torch sparse matrix, not {type(interactions).__name__}; "
                "for anything else use NegativeSampler.from_pairs(rows, cols, shape=...)"
            )
        shape, csr = read_shape(interactions.shape), as_rows(interactions)
        rows = _read_rows(csr.indptr, csr.indices, shape[1]) if csr else _read_pairs(*as_pairs(interactions), shape)
        self._build(*rows, shape, weights)

    @classmethod
    def from_pairs(cls, rows: ArrayLike, cols: ArrayLike, *, shape: Size, weights: ArrayLike | None = None) -> Self:
        """Build from the positives ``(rows[i], cols[i])``, which may be unsorted or repeated.

        Parameters
        ----------
        rows, cols : array_like of ints, 1-D
        shape : (int, int)
            The numbers of rows and of items.
        weights : array_like, one for each item, optional

        Returns
        -------
        NegativeSampler

        Raises
        ------
        ValueError
            If a pair is outside `shape`, or the weights are not valid.

        Examples
        --------
        >>> fr.NegativeSampler.from_pairs([0, 0, 1], [5, 2, 7], shape=(2, 10))
        <NegativeSampler of 2 rows and 10 items, uniform>
        """
        sampler, dimensions = cls.__new__(cls), read_shape(shape)
        sampler._build(*_read_pairs(rows, cols, dimensions), dimensions, weights)
        return sampler

    def _build(self, indptr: Array, items: Array, shape: tuple[int, int], weights: ArrayLike | None) -> None:
        self._urn, self._items, self._population = None, shape[1], shape[1]
        if weights is not None:
            checked = read_weights(weights, length=shape[1], copy=True)
            self._urn = Urn(checked)
            self._population = checked.positive
            if checked.positive < shape[1]:  # Keep only the positives that reduce what a row has left.
                drawable = checked.values[items] > 0
                indptr, items = np.concatenate([[0], drawable.cumsum()])[indptr], items[drawable]
        self._indptr = frozen(indptr)
        table = np.zeros(len(items) + WINDOW, index_type(shape[1]))
        table[: len(items)] = items
        if weights is None:
            negatives.add_places(self._indptr, table, -1)
        self._table = frozen(table)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._indptr) - 1, self._items

    def __repr__(self) -> str:
        kind = "weighted" if self._urn else "uniform"
        return f"<NegativeSampler of {self.shape[0]} rows and {self.shape[1]} items, {kind}>"

    def __getstate__(self) -> dict[str, Any]:
        items = self._table[:-WINDOW].copy()
        if self._urn is None:
            negatives.add_places(self._indptr, items, 1)
        weights = self._urn.weights.values if self._urn else None
        return stored.pack(shape=self.shape, indptr=self._indptr, indices=items, weights=weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        shape, indptr, items, weights = stored.unpack(self, state, "shape", "indptr", "indices", "weights")
        self._build(*_read_rows(indptr, items, shape[1]), shape, weights)

    def _avoiding(self, rows: Array, exclude: Any) -> Avoided:
        check_range(rows, "rows", self.shape[0])
        extras, counts = _read_excluded(exclude, len(rows))
        if self._urn:  # An item of weight zero does not reduce what a row has left.
            extras[self._urn.weights.values.take(extras, mode="clip") == 0] = negatives.PADDING
        avoided = Avoided(rows, self._indptr, self._table, np.column_stack([counts.cumsum() - counts, counts]), extras)
        negatives.narrow_extras(
            len(rows), 20 * len(extras) / max(len(rows), 1), *avoided, self._items, int(not self._urn)
        )
        return avoided

    def sample(
        self,
        rows: ArrayLike,
        k: SupportsIndex,
        *,
        exclude: ArrayLike | Sequence[Collection[int]] | None = None,
        replace: bool = False,
        on_short: Literal["raise", "pad"] = "raise",
        rng: RngLike = None,
    ) -> NDArray[np.int64]:
        """Draw `k` negatives for each of `rows`.

        Parameters
        ----------
        rows : array_like of ints, 1-D
            A row that is listed twice gets independent draws.
        k : int
        exclude : array_like of ints, or a list of lists or sets, optional
            One more item for each of `rows` to avoid, or several, such as those held out for a
            test. Repeats, positives and ids out of range are ignored, so -1 can pad a 2-D array.
        replace : bool
            Whether a row's negatives may repeat. If not, they are successive draws, in order.
        on_short : "raise" or "pad"
            What to do when a row has too few items left: raise, or end its sample with -1.
        rng : seed, SeedSequence, BitGenerator or Generator, optional

        Returns
        -------
        ndarray of int64, of shape (len(rows), k)

        Raises
        ------
        ValueError
            If a row is out of range, or is short and `on_short` is "raise".

        Examples
        --------
        >>> sampler = fr.NegativeSampler.from_pairs([0, 0], [0, 2], shape=(1, 3))
        >>> sampler.sample([0], 3, on_short="pad")
        array([[ 1, -1, -1]])
        >>> fr.NegativeSampler.from_pairs([0], [0], shape=(1, 3)).sample([0, 0], 1, exclude=[1, 2]).ravel()
        array([2, 1])
        """
        rows, k, replace = as_id_vector(rows, "rows"), as_integer(k, "k", 0, MAX_K), bool(replace)
        if on_short not in ("raise", "pad"):
            raise ValueError(f'on_short={on_short!r} must be "raise" or "pad"')
        needed = 0 if on_short == "pad" else min(k, 1) if replace else k
        most = self._population - needed
        if self._urn or exclude is not None:
            rows = frozen(rows.copy())  # These read a row more than once.
        plain = rows, self._indptr, self._table, NO_SPANS, NO_EXTRAS
        avoided = plain if exclude is None else self._avoiding(rows, exclude)
        out = allocate((len(rows), k), np.int64, "k, for these rows,")
        key = take_key(rng)
        if self._urn:
            fault = self._urn.fill_avoiding(key, out, Avoided(*avoided), most, replace)
        else:
            tasks, nanoseconds, rows_each = row_tasks(len(rows), k, 6)
            arguments = key, *avoided, out.ravel(), self._population, most, k, replace, rows_each
            scratch = long_table_words(1 if replace else min(k, self._population))
            fault = negatives.uniform_negatives(tasks, nanoseconds, *arguments, scratch=scratch)
        if fault == DONE:
            return out
        short = Avoided(*avoided)._replace(rows=rows.copy())
        check_range(short.rows, "rows", self.shape[0])
        left = self._population - short.counts()[fault]
        way_out = 'replace=True or on_short="pad"' if left else 'on_short="pad"'
        raise ValueError(f"k={k} exceeds the {left} items left for row {short.rows[fault]}; pass {way_out}")
