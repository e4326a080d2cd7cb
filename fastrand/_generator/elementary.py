"""The uniform and exponential methods of `Generator`."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType, require_contiguous
from fastrand._kernels.distributions.inversion import EXPONENTIAL
from fastrand._kernels.distributions.uniform import RANDOM, UNIFORM


class ElementaryMethods(Drawing):
    __slots__ = ()

    @overload
    def random(self, size: None = None, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def random(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Array: ...
    def random(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw uniformly from [0, 1), in steps of 2^-53, or 2^-24 for float32.

        Parameters
        ----------
        size, dtype, out : optional
            See `Generator`. As in NumPy, `out` must be contiguous.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If `size` is negative, or `out` does not suit it.

        Examples
        --------
        >>> round(float(fr.default_rng(0).random(10**5).mean()), 1)
        0.5
        """
        if out is not None:
            require_contiguous(out, "uniform")
        return self._draw(RANDOM, (), size, dtype, out)

    @overload  # type: ignore[override]
    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def uniform(
        self,
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def uniform(
        self,
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw uniformly from [`low`, `high`). No value is rounded up to `high`.

        Parameters
        ----------
        low, high : float or array_like
            The bounds.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If `high` is below `low`, or the shapes do not broadcast.
        OverflowError
            If the range is not finite.

        Examples
        --------
        >>> round(float(fr.default_rng(0).uniform(2, 4, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(UNIFORM, (low, high), size, dtype, out)

    @overload
    def standard_exponential(
        self, size: None = None, dtype: DType = None, method: str = "zig", out: None = None
    ) -> float: ...
    @overload
    def standard_exponential(
        self, size: Size | None = None, dtype: DType = None, method: str = "zig", out: Array | None = None
    ) -> Array: ...
    def standard_exponential(
        self, size: Size | None = None, dtype: DType = None, method: str = "zig", out: Array | None = None
    ) -> Any:
        """Draw from the exponential distribution with mean 1.

        Parameters
        ----------
        size, dtype, out : optional
            See `Generator`. As in NumPy, `out` must be contiguous.
        method : {"zig", "inv"}
            Both of NumPy's are accepted, and give the same values.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If `size` is negative, or `out` does not suit it.

        Examples
        --------
        >>> round(float(fr.default_rng(0).standard_exponential(10**5).mean()), 1)
        1.0
        """
        if method != "zig" and method != "inv":
            raise ValueError(f'method={method!r} must be "zig" or "inv"')
        if out is not None:
            require_contiguous(out, "exponential")
        return self._draw(EXPONENTIAL, (1.0,), size, dtype, out)

    @overload  # type: ignore[override]
    def exponential(self, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def exponential(
        self, scale: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def exponential(
        self, scale: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the exponential distribution.

        Parameters
        ----------
        scale : float or array_like
            The mean, not negative.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.

        Examples
        --------
        >>> round(float(fr.default_rng(0).exponential(3, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(EXPONENTIAL, (scale,), size, dtype, out)
