"""Weighted draws from weights that change."""

import sys
import threading
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import Size, allocate, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.llvm.emit import CACHE_LINE
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.sampling import sum_tree
from fastrand._sampling.arguments import as_floats, as_ids, check_range, check_weights, name_of


class SumTree:
    """Draw indices in proportion to weights that change, as in prioritised replay.

    A draw and an update each take O(log n). For weights that stay fixed, `AliasTable` is quicker.

    Parameters
    ----------
    weights : array_like, 1-D
        Finite and not negative, and perhaps all zero. They are copied, as float64. An index of
        weight zero is never drawn.

    Raises
    ------
    ValueError
        If there is no weight, or one is negative, NaN, or so large that n of them could overflow.

    Examples
    --------
    >>> tree = fr.SumTree(np.zeros(1000))
    >>> tree.update([3, 7], [1.0, 0.0])
    >>> tree.sample(4), tree.total
    (array([3, 3, 3, 3]), 1.0)
    """

    __module__ = "fastrand"

    def __init__(self, weights: ArrayLike) -> None:
        values = as_floats(weights, "weights")
        if values.ndim != 1 or not len(values):
            raise ValueError(f"weights must be 1-D and not empty, not of shape {values.shape}")
        self._n, self._greatest = len(values), sys.float_info.max / (2 * len(values))
        groups = blocks(self._n, sum_tree.GROUP)
        memory = np.zeros((groups + 1) * sum_tree.GROUP)
        self._weights = memory[-memory.ctypes.data % CACHE_LINE // memory.itemsize :][: groups * sum_tree.GROUP]
        self._weights[: self._n] = values
        self._check(self.weights)
        self._tree, self._lock = np.zeros(2 * groups), threading.Lock()
        sum_tree.build_over_groups(self._weights, self._tree)

    def _check(self, weights: Array) -> None:
        check_weights(weights, "weights")
        if float(weights.max()) > self._greatest:
            name = name_of("weights", int(weights.argmax()), weights.shape)
            raise ValueError(f"{name}={weights.max()} is above {self._greatest:.3g}, so the total could overflow")

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weights, as a read-only view that follows later updates."""
        return frozen(self._weights[: self._n])

    @property
    def total(self) -> float:
        """The sum of the weights."""
        return float(self._tree[1])

    def __len__(self) -> int:
        return self._n

    def __repr__(self) -> str:
        return f"<SumTree of {self._n} weights>"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return stored.pack(weights=self.weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        SumTree.__init__(self, *stored.unpack(self, state, "weights"))

    def update(self, indices: ArrayLike, weights: ArrayLike) -> None:
        """Set the weight of each index. If one is repeated, its last weight wins.

        Parameters
        ----------
        indices : int or array_like of ints
            In [0, n).
        weights : float or array_like
            One for each index, or broadcast to them.

        Returns
        -------
        None

        Raises
        ------
        ValueError
            If an index or a weight is not valid. The tree is then unchanged.

        Examples
        --------
        >>> tree = fr.SumTree([1, 1, 1])
        >>> tree.update([0, 2, 0], [5, 0, 3])
        >>> tree.weights
        array([3., 1., 0.])
        """
        indices, given = as_ids(indices, "indices"), as_array(weights, "weights", "biuf")
        values = given
        if given.shape != indices.shape:
            values = np.empty(indices.shape)
            try:
                values[...] = given
            except ValueError:
                raise ValueError(f"weights has shape {given.shape}, but indices has {indices.shape}") from None
        flat = indices.ravel(), values.astype(np.float64).ravel()  # A copy: it may be a view of this very tree.
        with self._lock:
            fault = sum_tree.set_weights(self._tree, self._weights, self._n, *flat, self._greatest)
        if fault != DONE:
            self._check(given)
            check_range(indices, "indices", self._n)
            raise ValueError("indices or weights changed during the update")

    @overload
    def sample(self, size: None = None, *, rng: RngLike = None) -> int: ...
    @overload
    def sample(self, size: Size, *, rng: RngLike = None) -> NDArray[np.int64]: ...
    def sample(self, size: Size | None = None, *, rng: RngLike = None) -> int | NDArray[np.int64]:
        """Draw independent indices, each with the probability ``weights[i] / total``.

        Parameters
        ----------
        size : int or tuple of ints, optional
        rng : seed, SeedSequence, BitGenerator or Generator, optional

        Returns
        -------
        ndarray of int64, or int
            Of shape `size`; one int if that is None.

        Raises
        ------
        ValueError
            If every weight is zero.

        Examples
        --------
        >>> fr.SumTree([0, 0, 5]).sample((1, 3))
        array([[2, 2, 2]])
        """
        out = allocate(() if size is None else as_shape(size), np.int64)
        count, key = out.size, take_key(rng)
        with self._lock:
            if count and not self._tree[1]:
                raise ValueError("every weight is zero, so nothing can be drawn; update some first")
            tasks, nanoseconds = blocks(count, sum_tree.BLOCK), self._n.bit_length() * min(count, sum_tree.BLOCK)
            sum_tree.draw_indices(tasks, nanoseconds, key, self._tree, self._weights, out.ravel())
        return int(out) if size is None else out
