"""`Generator.integers`, whose bounds span both int64 and uint64."""

from collections.abc import Callable, Hashable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size, as_dtype, as_shape, check_out
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType, routes_of
from fastrand._kernels.distributions.integers import LIMITS, integers_within
from fastrand._kernels.distributions.small import draw_small

# By spelling of dtype: `draw_small`, its routes, the type of a single result, and the dtype.
_ROUTES: dict[Any, tuple[Callable[..., Any], Array, type, np.dtype[Any]]] = {}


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


def _fits_int64(bound: Any) -> bool:
    return -(2**63) <= bound < 2**63 if isinstance(bound, int) else bound.dtype.kind == "i"


def _bit_patterns(bound: Any) -> Any:
    """The bound modulo 2^64, as signed integers."""
    if isinstance(bound, int) or bound.dtype.kind == "O":
        wrapped = (bound + 2**63) % 2**64 - 2**63
        return wrapped if isinstance(bound, int) else wrapped.astype(np.int64)
    return bound.view(np.int64) if bound.dtype.kind == "u" else bound


def _check_bounds(low: Any, high: Any, dtype: np.dtype[Any], endpoint: bool) -> None:
    least, most = LIMITS[dtype]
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
        """Draw integers from [`low`, `high`), or from [0, `low`) if there is no `high`, with no bias.

        Parameters
        ----------
        low, high : int or array_like
            The bounds.
        size, dtype, out : optional
            See `Generator`. The dtype may be bool too.
        endpoint : bool
            Whether the upper bound is included.

        Returns
        -------
        NumPy integer or ndarray

        Raises
        ------
        ValueError
            If a range is empty or does not fit the dtype, or the shapes do not broadcast.

        Examples
        --------
        >>> np.unique(fr.default_rng(0).integers(1, 6, 1000, endpoint=True))
        array([1, 2, 3, 4, 5, 6])
        """
        if high is None:
            low, high = 0, low
        try:
            draw, routes, scalar_type, resolved = _ROUTES[dtype]
        except (KeyError, TypeError):
            return self._any_integers(low, high, size, dtype, endpoint, out)
        closed = 1 if endpoint else 0
        result = draw(self._handle, routes, (low, high, closed), size, out)
        if result is None:
            are_wide = type(low) is type(high) is int and high >= 2**63 and out is None
            if not (are_wide and 0 <= low <= high - 1 + closed <= LIMITS[resolved][1]):  # type: ignore[operator]
                return self._any_integers(low, high, size, dtype, endpoint, out)
            bounds = _bit_patterns(low), _bit_patterns(high), closed  # Such as 2**63 or 2**64, for a seed.
            result = self._draw(integers_within(resolved, False), bounds, size, None, None)
        return result if type(result) is np.ndarray else scalar_type(result)

    def _any_integers(self, low: Any, high: Any, size: Size | None, asked: DType, endpoint: bool, out: Any) -> Any:
        if isinstance(asked, np.dtype | str) and not np.dtype(asked).isnative:
            raise ValueError(f"dtype={asked} is not in native byte order; convert the result instead")
        if asked is None and out is not None:
            asked = as_dtype(check_out(out).dtype.newbyteorder("="), LIMITS, "out's dtype")
        dtype = as_dtype(np.int64 if asked is None else asked, LIMITS)
        scalar_type = asked if asked is int or asked is bool else dtype.type
        if isinstance(asked, Hashable):
            _ROUTES[asked] = draw_small(), routes_of(integers_within(dtype), dtype), scalar_type, dtype
        low = low if type(low) is int else _as_bound(low, "low")
        high = high if type(high) is int else _as_bound(high, "high")
        if size is not None and 0 in as_shape(size):  # NumPy allows an empty draw from an empty range.
            low, high = 0, 1
        if _fits_int64(low) and _fits_int64(high):
            try:
                result = self._draw_any(integers_within(dtype), (low, high, 1 if endpoint else 0), size, dtype, out)
            except ValueError:
                _check_bounds(low, high, dtype, endpoint)  # For NumPy's words.
                raise
        else:
            _check_bounds(low, high, dtype, endpoint)
            bounds = _bit_patterns(low), _bit_patterns(high), 1 if endpoint else 0
            result = self._draw_any(integers_within(dtype, False), bounds, size, dtype, out)
        return result if isinstance(result, np.ndarray) else scalar_type(result)
