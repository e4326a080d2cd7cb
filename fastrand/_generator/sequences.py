"""The Generator's methods that choose from and reorder sequences."""

import math
import operator
import warnings
from collections.abc import Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from fastrand._core.checks import Size, allocate, as_shape, check_out
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.rng import take_key
from fastrand._generator.draw import Drawing
from fastrand._kernels.sampling.short_shuffle import LONGEST, shuffle_short
from fastrand._kernels.sampling.shuffle import is_direct, shuffle_direct
from fastrand._sampling.arguments import MAX_ID, Weights, as_floats, sum_weights
from fastrand._sampling.categorical import draw_categorical
from fastrand._sampling.distinct import fill_distinct
from fastrand._sampling.reorder import WORDS, is_words, positions, reorder_in_place, shuffle_last_axis, take_along
from fastrand._sampling.weighted import fill_weighted

# How far from 1 NumPy lets probabilities add up, by their size in bytes: the root of the type's epsilon.
TOLERANCES = {2: 2.0**-5, 4: 2.0**-11.5}
TOLERANCE = 2.0**-26
_COUNTING = np.empty(0, np.int64)  # The source that stands for 0, 1, 2...


def _keeping_mask(value: Any, name: str = "x") -> Array:
    """`value` as a plain array, or as the masked array that it is: hidden entries must stay hidden."""
    if type(value) is np.ndarray or (isinstance(value, np.ndarray) and hasattr(value, "mask")):
        return value
    if hasattr(value, "iloc") and value.ndim == 1 and value.dtype.kind == "O":  # Missing values move as they are.
        return np.asarray(value)
    return as_array(value, name)


def _read_population(a: Any, axis: SupportsIndex, count: int) -> tuple[Array | None, int, int]:
    """(the array to choose from, or None for a range; its axis; the number of choices)."""
    if type(a) is not int:
        array = _keeping_mask(a, "a")
        if array.ndim:
            axis = normalize_axis_index(operator.index(axis), array.ndim)
            if count and not array.shape[axis]:
                raise ValueError("a cannot be empty unless no samples are taken")
            return array, axis, array.shape[axis]
        try:
            a = operator.index(array.item())
        except TypeError:
            raise ValueError(f"a must be a sequence or an integer, not {type(a)}") from None
    if count and not 0 < a <= MAX_ID:
        raise ValueError(f"a must be a positive integer below 2**63 unless no samples are taken, not {a}")
    return None, 0, a


def _read_probabilities(p: Any, n: int) -> Weights:
    array = as_array(p, "p")
    tolerance = TOLERANCES.get(array.itemsize, TOLERANCE) if array.dtype.kind == "f" else TOLERANCE
    values = as_floats(array.astype(np.float64) if array.dtype.kind == "O" else array, "p")
    if values.ndim != 1:
        raise ValueError(f"p must be 1-dimensional, not of shape {values.shape}")
    if len(values) != n:
        raise ValueError(f"a and p must have the same size, not {n} and {len(values)}")
    weights = sum_weights(values, "p")
    if abs(weights.total - 1) > tolerance:
        raise ValueError(f"the probabilities in p do not sum to 1, but to {weights.total}; divide p by its sum")
    return weights


class SequenceMethods(Drawing):
    """`choice`, `categorical` and the shuffles, as a base of `Generator`."""

    def _positions(self, n: int) -> Array:
        """[0, n) in random order."""
        if n <= LONGEST and (short := shuffle_short()(self._handle, np.arange(n, dtype=np.int64))) is not None:
            return short  # type: ignore[no-any-return]
        if not is_direct(n, n):
            return positions(take_key(self), n)
        out = np.empty(n, np.int64)
        shuffle_direct(take_key(self), _COUNTING, out, n)
        return out

    def _shuffle_lines(self, source: Array, out: Array) -> None:
        """Shuffle each line along the last axis on its own. `out` is `source`, or one like it and apart."""
        n = out.shape[-1]
        if not (is_direct(out.size, n) and is_words(out)):
            shuffle_last_axis(take_key(self), source, out)
            return
        if out is not source:
            out[...] = source
        plain = out if out.flags.carray else out.copy()
        words = plain.ravel().view(WORDS[out.itemsize])
        shuffle_direct(take_key(self), words, words, n)
        if plain is not out:
            out[...] = plain

    def _shuffle_sequence(self, x: Any) -> None:
        if type(x) is list:
            items = np.fromiter(x, object, len(x))
            pointers = np.frombuffer(items, np.intp)  # Nothing else sees `items`, and moving these keeps every count.
            self._shuffle_lines(pointers, pointers)
            x[:] = items.tolist()
        elif hasattr(type(x), "columns"):  # A table's brackets take the names of columns.
            rows = "x.iloc[order]" if hasattr(x, "iloc") else "x.take(order)" if hasattr(x, "take") else "x[order]"
            raise TypeError(
                f"a {type(x).__name__} cannot be shuffled in place; use {rows}, with order = rng.permutation(len(x))"
            )
        elif hasattr(x, "__dlpack__"):  # A tensor's items are views, which must not be moved one by one.
            x[:] = x[self._positions(len(x))]
        elif hasattr(x, "iloc"):  # A Series' brackets take labels.
            x.iloc[:] = x.array.take(self._positions(len(x)))
        else:
            if not isinstance(x, Sequence):
                message = f"shuffling a {type(x).__name__}, which is not a Sequence: views among its items may repeat"
                warnings.warn(message, UserWarning, stacklevel=3)
            for place, item in enumerate([x[i] for i in self._positions(len(x)).tolist()]):
                x[place] = item

    def choice(
        self,
        a: ArrayLike,
        size: Size | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: SupportsIndex = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draw from an array along `axis`, or from ``range(a)``, as NumPy's method does.

        Without replacement the sample is in random order whatever `shuffle` says, as that costs
        nothing; with `p` it is in the order drawn. For many calls with one `p`, use `AliasTable`.

        Parameters
        ----------
        a : array_like or int
        size : int or tuple of ints, optional
        replace : bool
            Whether an item may be drawn again.
        p : array_like, 1-D, optional
            Each item's probability. They must add up to 1, within the rounding of their dtype.
        axis : int
        shuffle : bool

        Returns
        -------
        ndarray, or one item if `size` is None

        Raises
        ------
        ValueError
            If `a` is empty, `p` is not a probability for each item, or there are too few items
            to draw without replacement.

        Examples
        --------
        >>> fr.default_rng().choice(["a", "b", "c"], 2, p=[0, 1, 0])
        array(['b', 'b'], dtype='<U1')
        """
        shape = () if size is None else as_shape(size)
        count = math.prod(shape)
        array, axis, n = _read_population(a, axis, count)
        weights = None if p is None else _read_probabilities(p, n)
        if not count:
            order = allocate(shape, np.int64)
        elif replace and weights is None:
            if size is None and array is None:
                return int(self.integers(n))
            order = self.integers(0, n, shape)
        elif replace and weights is not None:
            order = draw_categorical(take_key(self), weights.values, False, shape)
        elif count > (available := n if weights is None else weights.positive):
            what = "items in a" if weights is None else "non-zero entries in p"
            raise ValueError(f"cannot take a larger sample ({count}) than the {available} {what} when replace is False")
        else:
            order = allocate(shape, np.int64)
            if weights is None:
                fill_distinct(take_key(self), n, count, order.ravel())
            else:
                fill_weighted(take_key(self), weights, order.reshape(1, count))

        if array is None:
            return int(order) if size is None else order
        if shape:
            return take_along(array, order, axis)
        chosen = take_along(array, order.reshape(1), axis).squeeze(axis)
        return chosen[()] if size is None and array.ndim == 1 else chosen

    @overload
    def categorical(
        self, weights: ArrayLike | None = None, size: None = None, *, logits: ArrayLike | None = None
    ) -> Any: ...
    @overload
    def categorical(
        self, weights: ArrayLike | None = None, size: Size = ..., *, logits: ArrayLike | None = None
    ) -> NDArray[np.int64]: ...
    def categorical(
        self, weights: ArrayLike | None = None, size: Size | None = None, *, logits: ArrayLike | None = None
    ) -> Any:
        """Draw an index from each row of weights, or of logits.

        Parameters
        ----------
        weights : array_like, of shape (..., K)
            Finite and not negative. A row need not add up to 1.
        size : int or tuple of ints, optional
            The shape of the result, to which the rows' shape must broadcast. ``(m, R)`` draws
            m times from each of R rows.
        logits : array_like, of shape (..., K)
            The logarithms of the weights, in their place. -inf is never drawn.

        Returns
        -------
        ndarray of int64, or int
            Indices in [0, K); an int for one row and no `size`.

        Raises
        ------
        TypeError
            Unless exactly one of `weights` and `logits` is given.
        ValueError
            If a weight is negative, NaN or infinite, or a row has none that is positive.

        Examples
        --------
        >>> fr.default_rng().categorical([[0, 2, 0], [0, 0, 5]])
        array([1, 2])
        >>> fr.default_rng().categorical(logits=[-np.inf, 3.0], size=3)
        array([1, 1, 1])
        """
        if (weights is None) == (logits is None):
            raise TypeError("pass exactly one of weights and logits")
        name = "weights" if logits is None else "logits"
        values = as_floats(weights if logits is None else logits, name)
        if not values.ndim or not values.shape[-1]:
            raise ValueError(f"{name} must have a last axis of at least one category, not shape {values.shape}")
        batch = values.shape[:-1]
        shape = batch if size is None else as_shape(size)
        if shape != batch and not _broadcasts(batch, shape):
            raise ValueError(f"the rows of {name}, of shape {batch}, do not broadcast to size={shape}")
        out = draw_categorical(take_key(self), values, logits is not None, shape)
        return int(out) if size is None and not batch else out

    def permutation(self, x: ArrayLike, axis: SupportsIndex = 0) -> NDArray[Any]:
        """Return ``range(x)``, or a copy of an array, in random order along `axis`, as NumPy's method does.

        The order depends on the generator's state and the length alone, and is that of `shuffle`.

        Parameters
        ----------
        x : array_like or int
        axis : int

        Returns
        -------
        ndarray

        Raises
        ------
        numpy.exceptions.AxisError
            If `x` has no such axis.

        Examples
        --------
        >>> np.sort(fr.default_rng().permutation(4))
        array([0, 1, 2, 3])
        """
        if isinstance(x, int | np.integer):
            return self._positions(max(int(x), 0))
        array = _keeping_mask(x)
        axis = normalize_axis_index(operator.index(axis), array.ndim)
        if (
            array.ndim == 1
            and len(array) <= LONGEST
            and (short := shuffle_short()(self._handle, array.copy())) is not None
        ):
            return short  # type: ignore[no-any-return]
        if array.ndim == 1 and is_words(array):
            out = np.empty(len(array), array.dtype)
            self._shuffle_lines(array, out)
            return out
        return take_along(array, self._positions(array.shape[axis]), axis)

    def shuffle(self, x: Any, axis: SupportsIndex = 0) -> None:
        """Put an array or a mutable sequence in random order along `axis`, in place, as NumPy's method does.

        Parameters
        ----------
        x : ndarray, tensor or mutable sequence
        axis : int

        Returns
        -------
        None

        Raises
        ------
        TypeError
            If `x` is a data frame. Index it by ``rng.permutation(len(x))`` instead.
        ValueError
            If `x` is read-only.
        numpy.exceptions.AxisError
            If `x` has no such axis.
        NotImplementedError
            If `x` is not an array and `axis` is not 0.

        Examples
        --------
        >>> cards = ["ace", "king", "queen"]
        >>> fr.default_rng().shuffle(cards)
        >>> sorted(cards)
        ['ace', 'king', 'queen']
        """
        if type(axis) is int and not axis and shuffle_short()(self._handle, x) is not None:
            return
        len(x)  # A scalar gets NumPy's TypeError.
        if not isinstance(x, np.ndarray):
            if axis != 0:
                raise NotImplementedError(f"axis={axis} needs an ndarray, not a {type(x).__name__}")
            self._shuffle_sequence(x)
            return
        if not x.flags.writeable:
            raise ValueError("x is read-only; shuffle a copy, or use permutation")
        axis = normalize_axis_index(operator.index(axis), x.ndim)
        array = _keeping_mask(x)
        if array.ndim == 1 and is_words(array):
            self._shuffle_lines(array, array)
        else:
            reorder_in_place(array.swapaxes(0, axis), self._positions(array.shape[axis]))

    def permuted(
        self, x: ArrayLike, *, axis: SupportsIndex | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Shuffle each line along `axis` on its own, or all the elements if that is None, as NumPy's method does.

        Parameters
        ----------
        x : array_like
        axis : int, optional
        out : ndarray, optional

        Returns
        -------
        ndarray
            `out`, which may be `x`, or a new array.

        Raises
        ------
        TypeError, ValueError
            Unless `out` is a writable array of the shape of `x`, to whose dtype `x` casts safely.
        numpy.exceptions.AxisError
            If `x` has no such axis.

        Examples
        --------
        >>> np.sort(fr.default_rng().permuted([[1, 2, 3], [4, 5, 6]], axis=1))
        array([[1, 2, 3],
               [4, 5, 6]])
        """
        source = _keeping_mask(x)
        if axis is not None:
            axis = normalize_axis_index(operator.index(axis), source.ndim)
        elif not source.ndim:
            raise TypeError("x must have at least one axis to permute")
        result = np.empty_like(source) if out is None else _check_out(out, source)
        target = _keeping_mask(result)
        if out is not None and out is not x and (out.dtype != source.dtype or np.may_share_memory(source, out)):
            target[...] = source
            source = target
        if axis == source.ndim - 1:
            self._shuffle_lines(source, target)
        elif axis is not None:
            self._shuffle_lines(source.swapaxes(axis, -1), target.swapaxes(axis, -1))
        elif target.flags.c_contiguous and type(target) is np.ndarray:
            self._shuffle_lines(source.ravel(), target.ravel())
        else:
            flat = source.flatten()
            self._shuffle_lines(flat, flat)
            target[...] = flat.reshape(target.shape)
        return result


def _broadcasts(batch: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    return len(batch) <= len(shape) and all(b in (1, s) for b, s in zip(batch[::-1], shape[::-1], strict=False))


def _check_out(out: Array, source: Array) -> Array:
    check_out(out)
    if out.shape != source.shape:
        raise ValueError(f"out must have the same shape as x, {source.shape}, not {out.shape}")
    if not np.can_cast(source.dtype, out.dtype):
        raise TypeError(f"Cannot cast x from {source.dtype} to the {out.dtype} of out safely")
    if not hasattr(out, "mask"):
        as_array(source, "x")  # Refuses masked entries, which would be exposed.
    return out
