"""Weighted draws with replacement, in constant time each."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import Size, allocate, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.llvm.user_types import ALIAS_TABLE
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import blocks
from fastrand._kernels.common import alias
from fastrand._sampling.arguments import Weights, read_weights


def build_buckets(weights: Weights) -> Array:
    n = len(weights.values)
    buckets = np.empty(n, np.uint64)
    alias.build_table(weights.values, weights.total, buckets, np.empty(n, np.uint32 if n < 2**32 else np.int64))
    return frozen(buckets)


def fill_from_buckets(key: Array, buckets: Array, out: Array) -> None:
    alias.alias_draws(blocks(len(out), alias.BLOCK), 1.5 * min(len(out), alias.BLOCK), key, buckets, out)


class AliasTable:
    """Draw indices in proportion to fixed weights, in constant time each.

    Parameters
    ----------
    weights : array_like, 1-D
        Finite and not negative; they need not add up to 1. They are copied. An index of weight
        zero is never drawn.

    Raises
    ------
    ValueError
        If a weight is negative, NaN or infinite, or none is positive.

    Examples
    --------
    >>> table = fr.AliasTable([0, 3, 1])
    >>> (np.bincount(table.sample(1_000_000, rng=0)) / 1_000_000).round(2)
    array([0.  , 0.75, 0.25])
    """

    __module__ = "fastrand"
    _numba_type_ = ALIAS_TABLE  # Lets it be passed into compiled code, for fr.jit.

    def __init__(self, weights: ArrayLike) -> None:
        checked = read_weights(weights, copy=True)
        self._weights = checked.values
        self._buckets = build_buckets(checked)

    def __len__(self) -> int:
        return len(self._buckets)

    def __repr__(self) -> str:
        return f"<AliasTable of {len(self)} weights>"

    def __getstate__(self) -> dict[str, Any]:
        return stored.pack(weights=self._weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        AliasTable.__init__(self, *stored.unpack(self, state, "weights"))

    @overload
    def sample(self, size: None = None, *, rng: RngLike = None) -> int: ...
    @overload
    def sample(self, size: Size, *, rng: RngLike = None) -> NDArray[np.int64]: ...
    def sample(self, size: Size | None = None, *, rng: RngLike = None) -> int | NDArray[np.int64]:
        """Draw independent indices.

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
        TypeError, ValueError
            If `size` is not a shape.

        Examples
        --------
        >>> fr.AliasTable([0, 0, 5]).sample((1, 3))
        array([[2, 2, 2]])
        """
        out = allocate(() if size is None else as_shape(size), np.int64)
        fill_from_buckets(take_key(rng), self._buckets, out.ravel())
        return int(out) if size is None else out
