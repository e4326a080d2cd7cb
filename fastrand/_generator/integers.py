"""`Generator.integers`, whose bounds span both int64 and uint64."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType, resolve_dtype
from fastrand._kernels.distributions.integers import INTEGERS

_LIMITS = {
    dtype: (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in INTEGERS.dtypes
}


def _as_bound(value: Any, name: str) -> Any:
    """A Python int, or an array of signed integers, uint64 or Python ints. Floats are cut towards zero, as in NumPy."""
    array = as_array(value, name)
    if array.dtype.kind == "f" and isinstance(value, list | tuple):  # NumPy makes floats of [-1, 2**63].
        array = np.array(value, object)
    if array.ndim and array.dtype.kind in "biu":
        if array.dtype.kind == "i":
            return array
        return array.astype(np.uint64 if array.itemsize == 8 else np.int64, copy=False)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if array.ndim and array.dtype.kind == "f" and (abs(array.astype(np.float64)) < 2**63).all():
        return array.astype(np.int64)
    try:
        return np.frompyfunc(int, 1, 1)(array)
    except (TypeError, ValueError, OverflowError) as error:
        raise type(error)(f"{name} must hold integers: {error}") from None


def _bit_patterns(bound: Any) -> Any:
    """The bound modulo 2^64, as signed integers."""
    if isinstance(bound, int) or bound.dtype.kind == "O":
        wrapped = (bound + 2**63) % 2**64 - 2**63
        return wrapped if isinstance(bound, int) else wrapped.astype(np.int64)
    return bound.view(np.int64) if bound.dtype.kind == "u" else bound


def _check_bounds(low: Any, high: Any, dtype: np.dtype[Any], endpoint: bool) -> None:
    least, most = _LIMITS[dtype]
    arguments.joint_shape({"low": getattr(low, "shape", ()), "high": getattr(high, "shape", ())})
    for name, bound in (("low", low), ("high", high)):
        if isinstance(bound, np.ndarray):
            if bound.size == 0 or np.can_cast(bound.dtype, dtype):
                continue
            bound = int(bound.min() if name == "low" else bound.max())
        if bound < least if name == "low" else bound > most + (not endpoint):
            raise ValueError(f"{name}={bound} is out of bounds for {dtype}")
    if np.count_nonzero(low > high if endpoint else low >= high):
        if np.any(low):
            raise ValueError(f"{'low > high' if endpoint else 'low >= high'}, which leaves nothing to draw")
        raise ValueError(f"{'high < 0' if endpoint else 'high <= 0'}, which leaves nothing to draw")


class IntegerMethods(Drawing):
    __slots__ = ()

    @overload  # type: ignore[override]
    def integers(
        self,
        low: int,
        high: int | None = None,
        size: None = None,
        dtype: DType = None,
        endpoint: bool = False,
        *,
        out: None = None,
    ) -> np.integer[Any]: ...
    @overload
    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size | None = None,
        dtype: DType = None,
        endpoint: bool = False,
        *,
        out: Array | None = None,
    ) -> Array: ...
    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size | None = None,
        dtype: DType = None,
        endpoint: bool = False,
        *,
        out: Array | None = None,
    ) -> Any:
        """Draw integers from [`low`, `high`), or [0, `low`) if there is no `high`, with no bias.

        `endpoint` includes the upper bound. The dtype is int64, or any other integer type or bool.
        Raises ValueError if the range is empty or does not fit the dtype.

        Examples
        --------
        >>> np.unique(fr.default_rng(0).integers(1, 6, 1000, endpoint=True))
        array([1, 2, 3, 4, 5, 6])
        """
        if high is None:
            low, high = 0, low
        if isinstance(dtype, np.dtype | str) and not np.dtype(dtype).isnative:
            raise ValueError(f"dtype={dtype} is not in native byte order; convert the result instead")
        resolved = resolve_dtype(INTEGERS, dtype, out)
        least, most = _LIMITS[resolved]
        less = 0 if endpoint else 1
        start: Any = low if type(low) is int else _as_bound(low, "low")
        stop: Any = high if type(high) is int else _as_bound(high, "high")
        if not (type(start) is type(stop) is int and least <= start <= stop - less <= most):
            if size is not None and 0 in as_shape(size):  # NumPy allows an empty draw from an empty range.
                start = stop = 0
            else:
                _check_bounds(start, stop, resolved, endpoint)
        result = self._draw(INTEGERS, (_bit_patterns(start), _bit_patterns(stop), 1 - less), size, resolved, out)
        return result if isinstance(result, np.ndarray) or dtype is int or dtype is bool else resolved.type(result)
