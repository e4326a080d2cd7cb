"""`unique_with_counts` for arrays larger than memory.

Each chunk is summarised, and neighbouring summaries are merged in a tree, which keeps first-seen
order. The inverse then reads each chunk again and looks its values up in the final summary.
"""

from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed, delayed
from dask.graph_manipulation import bind
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import DTypeLike

from fastrand._core import checks, launch
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._kernels.common.take import look_up
from fastrand._unique import api
from fastrand._unique.api import INDEX_TYPES, check_vector, narrowed, unique
from fastrand._unique.lexical import lexical_order
from fastrand._unique.results import UniqueWithCountsResult

FAN_IN = 4  # A merge holds this many summaries at once.
# Hashing the whole summary again for each chunk costs more than binary searches once it is this many times longer.
SEARCH_RATIO = 32
MIN_SEARCHED = 1 << 16


class Summary(NamedTuple):
    """The distinct values of some consecutive chunks, in first-seen order."""

    values: Array
    first: Array
    counts: Array
    edges: Array  # Where each chunk begins, and where the last ends.


def _first_seen(x: Array, **parts: Any) -> tuple[Array, ...]:
    return tuple(unique(x, **parts, return_index=True, equal_nan=False, sorted=False))


@launch.single_threaded()
def _summarise(chunk: Array) -> Summary:
    values, first, counts = _first_seen(chunk, return_counts=True)
    return Summary(values, first, counts, np.array([0, len(chunk)]))


@launch.single_threaded()
def _merge(*parts: Summary) -> Summary:
    starts = np.cumsum([0] + [part.edges[-1] for part in parts[:-1]])
    values, kept, inverse = _first_seen(np.concatenate([part.values for part in parts]), return_inverse=True)
    counts = np.zeros(values.size, np.int64)
    np.add.at(counts, inverse, np.concatenate([part.counts for part in parts]))
    first = np.concatenate([part.first + start for part, start in zip(parts, starts, strict=True)])
    edges = np.concatenate([[0]] + [part.edges[1:] + start for part, start in zip(parts, starts, strict=True)])
    return Summary(values, first[kept], counts, edges)


@launch.single_threaded()
def _search_order(total: Summary) -> Array | None:
    """The ascending order of the values, if it could pay and NumPy can search them."""
    searchable = total.values.size >= MIN_SEARCHED and total.values.dtype.kind in "iufcmMSU"
    return lexical_order(total.values) if searchable else None


def _find(values: Array, known: Array, order: Array | None) -> tuple[Array, Array]:
    """Where each of `values` is in `known`, and whether it equals nothing there."""
    if order is not None and known.size > SEARCH_RATIO * values.size:
        places = order.take(known.searchsorted(values, sorter=order), mode="clip")
        return places, known[places] != values
    places = _first_seen(np.concatenate([known, values]), return_inverse=True)[2][known.size :]
    return places, places >= known.size


@launch.single_threaded()
def _inverse(chunk: Array, number: int, total: Summary, order: Array | None, dtype: np.dtype[Any]) -> Array:
    if total.edges[-1] > api.MAX_INT32:
        narrowed(total.counts, dtype)
    values, first, inverse = _first_seen(chunk, return_inverse=True)
    places, unmatched = _find(values, total.values, order)
    strays = values[unmatched]
    if (strays == strays).any():
        raise ValueError("x gave other values when it was computed again; persist it, or seed what makes it")
    # A NaN equals nothing, but has an entry that was first seen just where it is.
    places[unmatched] = total.first.searchsorted(total.edges[number] + first[unmatched])
    look_up(places, inverse)
    return inverse.astype(dtype, copy=False)


def _values(total: Summary, dtype: np.dtype[Any]) -> Array:
    return total.values.astype(dtype, copy=False)


def _counts(total: Summary, dtype: np.dtype[Any]) -> Array:
    return narrowed(total.counts, dtype)


def _summary_tree(x: Any, name: str) -> tuple[dict[Any, Any], Any]:
    """The tasks that summarise `x`, and the key of the last."""
    keys: list[Any] = [(name, 0, number) for number in range(x.numblocks[0])]
    tasks: dict[Any, Any] = {key: (_summarise, chunk) for key, chunk in zip(keys, x.__dask_keys__(), strict=True)}
    while len(keys) > 1:
        level = keys[0][1] + 1
        merges = {(name, level, i): (_merge, *keys[i : i + FAN_IN]) for i in range(0, len(keys), FAN_IN)}
        tasks |= merges
        keys = list(merges)
    return tasks, keys[0]


def unique_with_counts(x: Any, dtype: DTypeLike = np.int64) -> UniqueWithCountsResult:
    """Find the distinct values of a 1-D Dask array in first-seen order, with the inverse map and the counts.

    The results equal those of `fastrand.unique_with_counts` on the whole array. The array need
    not fit in memory, but its distinct values must fit on one worker. Computing `index` reads `x`
    twice, so that no chunk is held meanwhile; persist `x` first if it is costly to make and fits.

    Parameters
    ----------
    x
        A 1-D Dask array, whose chunk sizes may be unknown. Anything else goes through `dask.array.asarray`.
    dtype
        int32 or int64: the type of `index` and `count`.

    Returns
    -------
    out, index, count
        Three lazy arrays. `index` has the chunks of `x`; the others are one chunk of unknown length.

    Raises
    ------
    ValueError
        If `x` is not 1-D. When computing, if it has masked entries or the result does not fit `dtype`.
    TypeError
        If `dtype` is not int32 or int64.

    Examples
    --------
    >>> import dask, dask.array, fastrand.dask
    >>> x = dask.array.from_array(np.array([2, 3, 3, 1, 5, 3]), chunks=2)
    >>> dask.compute(*fastrand.dask.unique_with_counts(x))
    (array([2, 3, 1, 5]), array([0, 1, 1, 2, 3, 1]), array([1, 3, 1, 1]))
    """
    x = da.asarray(x if hasattr(x, "dask") else as_array(x, "x"))
    check_vector(x.ndim)
    index_type = checks.as_dtype(dtype, INDEX_TYPES)
    token = tokenize(x, index_type)
    tree, total = _summary_tree(x, f"unique-summary-{token}")
    summary = Delayed(total, HighLevelGraph.from_collections(total[0], tree, [x]), layer=total[0])

    def lazy(label: str, tasks: list[Any], chunks: Any, kind: np.dtype[Any], *sources: Any) -> Any:
        name = f"unique-{label}-{token}"
        layer = {(name, number): task for number, task in enumerate(tasks)}
        return da.Array(HighLevelGraph.from_collections(name, layer, sources), name, chunks, meta=np.empty(0, kind))

    order = delayed(_search_order, pure=True)(summary)
    again = bind(x, order, seed=token)  # Sharing the first reading would keep every chunk until the last merge.
    inverses = [(_inverse, key, i, total, order.key, index_type) for i, key in enumerate(again.__dask_keys__())]
    return UniqueWithCountsResult(
        lazy("out", [(_values, total, x.dtype)], ((np.nan,),), x.dtype, summary),
        lazy("index", inverses, x.chunks, index_type, summary, order, again),
        lazy("count", [(_counts, total, index_type)], ((np.nan,),), index_type, summary),
    )
