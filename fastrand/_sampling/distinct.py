"""Samples without replacement."""

import math
from collections.abc import Set
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastrand._core import launch
from fastrand._core.checks import Size, allocate, as_integer, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.rng import RngLike, take_key
from fastrand._core.streams import fold_in
from fastrand._core.tasks import blocks
from fastrand._kernels.common.search import TILE, WINDOW
from fastrand._kernels.sampling import exclusion, floyd, shuffle
from fastrand._kernels.sampling.floyd_parallel import settle_in_buckets
from fastrand._sampling.arguments import MAX_ID, as_id_vector, check_range, read_weights, sum_weights
from fastrand._sampling.reorder import positions
from fastrand._sampling.weighted import fill_weighted

MIN_PARTITIONED = 1 << 19  # Shorter rows settle faster on one thread than in buckets on several.
MAX_TABLED = 1 << 21  # Longer rows' tables outgrow the last-level cache.
NO_GAPS = np.empty(0, np.int64)


def fill_distinct(key: Array, n: int, k: int, out: Array) -> None:
    """Fill each row of `k` in the flat `out` with distinct values of [0, n), in random order."""
    if not out.size:
        return
    rows = len(out) // k
    if k > shuffle.MAX_DIRECT and n <= 3 * k:  # Most targets would collide.
        for row in range(rows):
            out[row * k : (row + 1) * k] = positions(fold_in(key, row), n)[:k]
        return
    if k > MAX_TABLED or (k >= MIN_PARTITIONED and launch.threads_for(2 * k) > rows):
        tasks = blocks(k, floyd.BLOCK)
        for row, targets in enumerate(out.reshape(rows, k)):
            floyd.draw_targets(tasks, floyd.BLOCK, key, row * tasks, targets, k, n - k + 1)
            settle_in_buckets(targets, n)
    else:
        rows_each = max(1, floyd.BLOCK // k)
        nanoseconds, words = 3 * k * min(rows, rows_each), 0 if k < floyd.MIN_LONG else floyd.row_words(k)
        floyd.sample_rows(blocks(rows, rows_each), nanoseconds, key, out, k, n, rows_each, scratch=words)


def _read_excluded(exclude: Any, n: int) -> Array:
    """The excluded values as a flat int64 array, which may still hold repeats and values outside [0, n)."""
    if isinstance(exclude, Set):
        exclude = list(exclude)
    array = as_array(exclude, "exclude")
    if array.dtype.kind in "fO" and isinstance(exclude, list | tuple):  # NumPy has no type for 2**64 - 1 beside -1.
        values = (as_integer(item, "each of exclude") for item in np.array(exclude, object).flat)
        array = np.array([value for value in values if 0 <= value < n], np.int64)
    return as_array(array, "exclude", "iu").astype(np.int64, copy=False).ravel()  # Beyond int64 turns negative.


def _find_gaps(excluded: Array, n: int) -> tuple[Array, int]:
    """The padded gaps of `excluded`, and their number."""
    gaps = np.zeros(len(excluded) + WINDOW, np.int64)
    return frozen(gaps), exclusion.find_gaps(np.sort(excluded), n, gaps)


def _fill_avoiding(key: Array, n: int, k: int, gaps: Array, excluded: int, out: Array) -> None:
    fill_distinct(key, n - excluded, k, out)
    if excluded:
        shift = min(((n - excluded) // (excluded // 8 + 1)).bit_length(), 63)
        guide = np.zeros(((n - excluded) >> shift) + 2, np.int64)
        exclusion.fill_guide(gaps, excluded, shift, guide)
        nanoseconds = 3 * min(len(out), TILE)
        exclusion.skip_excluded(blocks(len(out), TILE), nanoseconds, gaps, guide, shift, out)


def _read_dtype(dtype: DTypeLike, n: int) -> np.dtype[Any]:
    try:
        result = np.dtype(dtype)
    except TypeError:
        raise TypeError(f"dtype={dtype!r} is not an integer type") from None
    if result.kind not in "iu":
        raise TypeError(f"dtype={result} is not an integer type")
    if n > 1 << (8 * result.itemsize - (result.kind == "i")):
        raise ValueError(f"dtype={result} cannot hold values up to n - 1 = {n - 1}")
    return result


def _working_type(dtype: np.dtype[Any]) -> type[np.signedinteger[Any]]:
    """The kernels are compiled for two types; the rarer ones are converted afterwards."""
    return np.int32 if dtype == np.int32 else np.int64


def _check_supply(k: int, available: int, what: str) -> None:
    if k > available:
        raise ValueError(f"k={k} exceeds the {available} {what}")


def sample_unique(
    n: SupportsIndex,
    k: SupportsIndex,
    *,
    size: Size | None = None,
    exclude: ArrayLike | Set[int] | None = None,
    weights: ArrayLike | None = None,
    shuffle: bool = True,
    dtype: DTypeLike = np.int64,
    rng: RngLike = None,
) -> NDArray[np.integer[Any]]:
    """Draw `k` distinct integers from [0, n).

    Without weights, time and memory follow `k` and the exclusions, never `n`.

    Parameters
    ----------
    n : int
        The number of values to choose from, at most ``2**63 - 1``.
    k : int
        The number to draw.
    size : int or tuple of ints, optional
        Draw this many independent samples.
    exclude : array_like or set of ints, optional
        Values never to draw, in any order. Repeats and values outside [0, n) are ignored.
    weights : array_like of length n, optional
        Draw one value after another, each in proportion to its weight among those left.
        The sample is in the order drawn. Weights need not add up to 1.
    shuffle : bool
        Whether the order must be random. False promises only a random set. Floyd's algorithm
        gives a random order here at no cost, so False is no faster.
    dtype : integer dtype
    rng : seed, SeedSequence, BitGenerator or Generator, optional

    Returns
    -------
    ndarray
        Of shape ``size + (k,)``. The values along the last axis are distinct.

    Raises
    ------
    ValueError
        If fewer than `k` values can be drawn, `dtype` cannot hold ``n - 1``, or a weight is
        negative, NaN or infinite.

    Examples
    --------
    >>> fr.sample_unique(10**18, 5, size=3).shape
    (3, 5)
    >>> np.sort(fr.sample_unique(6, 4, exclude=[0, 3]))
    array([1, 2, 4, 5])
    >>> fr.sample_unique(3, 2, weights=[1e-30, 0, 1])
    array([2, 0])
    """
    n, k = as_integer(n, "n", 0, MAX_ID), as_integer(k, "k", 0)
    shape = (k,) if size is None else as_shape(size) + (k,)
    dtype = _read_dtype(dtype, n)
    _check_supply(k, n, "values in [0, n)")
    excluded = None if exclude is None else _read_excluded(exclude, n)
    if weights is None:
        gaps, count = (NO_GAPS, 0) if excluded is None else _find_gaps(excluded, n)
        _check_supply(k, n - count, "values in [0, n) that are not excluded")
        out = allocate(shape, _working_type(dtype), "k" if size is None else "size, with k,")
        _fill_avoiding(take_key(rng), n, k, gaps, count, out.ravel())
        return out.astype(dtype, copy=False)

    checked = read_weights(weights, length=n)
    if excluded is not None:
        values = checked.values.copy()
        values[excluded[(excluded >= 0) & (excluded < n)]] = 0
        checked = read_weights(values) if values.any() else sum_weights(frozen(values), "weights")
    _check_supply(k, checked.positive, "values that have a positive weight and are not excluded")
    out = allocate(shape, np.int64, "k" if size is None else "size, with k,")
    key = take_key(rng)
    if out.size:
        fill_weighted(key, checked, out.reshape(math.prod(shape[:-1]), k))
    return out.astype(dtype, copy=False)


class UniformSamplingResult(NamedTuple):
    """What `uniform_sampling` returns.

    Attributes
    ----------
    samples
        The inputs, then the ids drawn.
    sampling_prob
        ``num_samples / num_elements``, for each.
    """

    samples: NDArray[np.integer[Any]]
    sampling_prob: NDArray[np.float32]


UniformSamplingResult.__module__ = "fastrand"


def uniform_sampling(
    input_record: ArrayLike, num_samples: SupportsIndex, num_elements: SupportsIndex, *, rng: RngLike = None
) -> UniformSamplingResult:
    """Extend distinct ids with uniformly drawn others, as candidates for a sampled softmax.

    Parameters
    ----------
    input_record : array_like of ints, 1-D
        Distinct ids in [0, num_elements). `CandidateSampler` allows repeats.
    num_samples : int
        The length of the result, inputs included.
    num_elements : int
        The number of ids there are.
    rng : seed, SeedSequence, BitGenerator or Generator, optional

    Returns
    -------
    samples : ndarray
        The inputs in their order, then distinct other ids in random order. It has the dtype of
        `input_record`, widened if `num_elements` needs that.
    sampling_prob : ndarray of float32
        ``num_samples / num_elements``, for each sample.

    Raises
    ------
    ValueError
        If an input is repeated or out of range, or unless
        ``max(1, len(input_record)) <= num_samples <= num_elements``.

    Examples
    --------
    >>> samples, sampling_prob = fr.uniform_sampling([3, 10, 99], 20, 100)
    >>> samples[:3], len(set(samples)), sampling_prob[:2]
    (array([ 3, 10, 99]), 20, array([0.2, 0.2], dtype=float32))
    """
    k, n = as_integer(num_samples, "num_samples", 1), as_integer(num_elements, "num_elements", 1, MAX_ID)
    record = as_array(input_record, "input_record", "iu")
    ids = as_id_vector(record, "input_record")
    if k > n:
        raise ValueError(f"num_samples={k} exceeds num_elements={n}")
    if len(ids) > k:
        raise ValueError(f"input_record has {len(ids)} ids, more than num_samples={k}")
    gaps, count = _find_gaps(ids, n)
    if count < len(ids):
        check_range(ids, "input_record", n)
        ordered = np.sort(ids)
        raise ValueError(f"input_record repeats {ordered[np.argmax(ordered[1:] == ordered[:-1])]}; ids must differ")
    kind, itemsize = record.dtype.kind, record.itemsize
    while n > 1 << (8 * itemsize - (kind == "i")):
        itemsize *= 2
    dtype = np.dtype(f"{kind}{itemsize}")
    samples = allocate(k, _working_type(dtype), "num_samples")
    samples[:count] = ids
    _fill_avoiding(take_key(rng), n, k - count, gaps, count, samples[count:])
    sampling_prob = np.empty(k, np.float32)
    sampling_prob.fill(k / n)
    return UniformSamplingResult(samples.astype(dtype, copy=False), sampling_prob)
