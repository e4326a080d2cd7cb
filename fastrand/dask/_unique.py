"""`unique_with_counts` and `vocabulary` for arrays larger than memory.

Each chunk is summarised, and neighbouring summaries are merged in a tree, which keeps first-seen
order. The inverse then reads each chunk again and encodes it with a vocabulary of the final summary.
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
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.take import look_up
from fastrand._unique import api
from fastrand._unique.api import INDEX_TYPES, check_vector, narrowed, unique
from fastrand._unique.results import UniqueWithCountsResult
from fastrand._unique.vocabulary import Vocabulary

FAN_IN = 4  # A merge holds this many summaries at once.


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
def _index(total: Summary) -> tuple[Vocabulary, Array] | None:
    """A vocabulary of the values that are not NaN, and their places. None for what it would not tell apart."""
    values = total.values
    if values.dtype.hasobject and Text.from_objects(values) is None:
        return None
    places = np.flatnonzero(values == values)
    try:
        return Vocabulary(values[places]), places
    except TypeError:  # Long doubles, and structured values within others.
        return None


def _find(chunk: Array, known: Array, index: tuple[Vocabulary, Array] | None) -> Array:
    """Where each value of a chunk is in `known`, or -1."""
    if index is None:
        places = _first_seen(np.concatenate([known, chunk]), return_inverse=True)[2][known.size :]
        return np.where(places < known.size, places, -1)
    places = index[0].encode(chunk, unknown=index[1].size if index[1].size < known.size else -1)
    if index[1].size < known.size:
        look_up(np.append(index[1], -1), places)
    return places


@launch.single_threaded()
def _inverse(
    chunk: Array, number: int, total: Summary, index: tuple[Vocabulary, Array] | None, dtype: np.dtype[Any]
) -> Array:
    if total.edges[-1] > api.MAX_INT32:
        narrowed(total.counts, dtype)
    places = _find(chunk, total.values, index)
    if (unmatched := np.flatnonzero(places < 0)).size:
        if (chunk[unmatched] == chunk[unmatched]).any():
            raise ValueError("x gave other values when it was computed again; persist it, or seed what makes it")
        # A NaN equals nothing, but has an entry that was first seen just where it is.
        places[unmatched] = total.first.searchsorted(total.edges[number] + unmatched)
    return places.astype(dtype, copy=False)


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

    index = delayed(_index, pure=True)(summary)
    again = bind(x, index, seed=token)  # Sharing the first reading would keep every chunk until the last merge.
    inverses = [(_inverse, key, i, total, index.key, index_type) for i, key in enumerate(again.__dask_keys__())]
    return UniqueWithCountsResult(
        lazy("out", [(_values, total, x.dtype)], ((np.nan,),), x.dtype, summary),
        lazy("index", inverses, x.chunks, index_type, summary, index, again),
        lazy("count", [(_counts, total, index_type)], ((np.nan,),), index_type, summary),
    )


@launch.single_threaded()
def _count(chunk: Any) -> Vocabulary:
    return Vocabulary(chunk)


@launch.single_threaded()
def _merged(*parts: Vocabulary) -> Vocabulary:
    whole = Vocabulary()  # A task that is retried must find its inputs unchanged.
    for part in parts:
        whole.merge(part)
    return whole


def vocabulary(x: Any) -> Vocabulary:
    """Count a Dask collection now, on the current scheduler: each chunk by itself, merged in a tree.

    The input need not fit in memory, but its distinct keys must fit on one worker and on the client.

    Parameters
    ----------
    x
        A 1-D Dask array, a Dask Series, or a Dask DataFrame, whose rows are the keys.

    Returns
    -------
    fastrand.Vocabulary
        The same as that of the whole input in memory, order included.

    Raises
    ------
    ValueError
        If `x` is an array that is not 1-D.
    TypeError
        If `x` is not a Dask collection, or holds what a vocabulary cannot.

    Examples
    --------
    >>> import dask.array, fastrand.dask
    >>> x = dask.array.from_array(np.array([2, 3, 3, 1, 5, 3]), chunks=2)
    >>> v = fastrand.dask.vocabulary(x).prune(min_count=2)
    >>> x.map_blocks(v.encode).compute()
    array([-1,  0,  0, -1, -1,  0])
    """
    if not hasattr(x, "to_delayed"):
        raise TypeError(f"x must be a Dask collection, not {type(x).__name__}; fr.Vocabulary takes data in memory")
    if isinstance(x, da.Array) and x.ndim != 1:
        raise ValueError(f"x must be 1-D, not {x.ndim}-D; pass x.ravel()")
    parts = [delayed(_count, pure=True)(chunk) for chunk in x.to_delayed()]
    while len(parts) > 1:
        parts = [delayed(_merged, pure=True)(*parts[i : i + FAN_IN]) for i in range(0, len(parts), FAN_IN)]
    whole: Vocabulary = parts[0].compute()
    return whole
