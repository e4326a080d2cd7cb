"""The methods of `Generator` whose inverse CDF is a short formula."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType
from fastrand._kernels.distributions.inversion import (
    CAUCHY,
    GUMBEL,
    LAPLACE,
    LOGISTIC,
    PARETO,
    POWER,
    RAYLEIGH,
    TRIANGULAR,
    WEIBULL,
)


class ClosedFormMethods(Drawing):
    __slots__ = ()

    @overload  # type: ignore[override]
    def gumbel(
        self, loc: float = 0.0, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def gumbel(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def gumbel(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the Gumbel distribution of maxima.

        Parameters
        ----------
        loc, scale : float or array_like
            The mode, and a scale that is not negative.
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
        >>> round(float(fr.default_rng(0).gumbel(size=10**5).mean()), 1)
        0.6
        """
        return self._draw(GUMBEL, (loc, scale), size, dtype, out)

    @overload  # type: ignore[override]
    def laplace(
        self, loc: float = 0.0, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def laplace(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def laplace(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the double exponential distribution.

        Parameters
        ----------
        loc, scale : float or array_like
            The mean, and a scale that is not negative.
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
        >>> round(float(fr.default_rng(0).laplace(3, 1, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(LAPLACE, (loc, scale), size, dtype, out)

    @overload  # type: ignore[override]
    def logistic(
        self, loc: float = 0.0, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def logistic(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def logistic(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the logistic distribution.

        Parameters
        ----------
        loc, scale : float or array_like
            The mean, and a scale that is not negative.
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
        >>> round(float(fr.default_rng(0).logistic(3, 1, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(LOGISTIC, (loc, scale), size, dtype, out)

    @overload  # type: ignore[override]
    def pareto(self, a: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def pareto(
        self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def pareto(self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from the Pareto II (Lomax) distribution, which starts at 0.

        Parameters
        ----------
        a : float or array_like
            The shape, positive.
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
        >>> round(float(fr.default_rng(0).pareto(6, size=10**5).mean()), 1)
        0.2
        """
        return self._draw(PARETO, (a,), size, dtype, out)

    @overload  # type: ignore[override]
    def power(self, a: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def power(
        self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def power(self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from [0, 1] with density ``a * x**(a - 1)``.

        Parameters
        ----------
        a : float or array_like
            Positive.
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
        >>> round(float(fr.default_rng(0).power(4, size=10**5).mean()), 1)
        0.8
        """
        return self._draw(POWER, (a,), size, dtype, out)

    @overload  # type: ignore[override]
    def rayleigh(self, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def rayleigh(
        self, scale: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def rayleigh(
        self, scale: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the Rayleigh distribution.

        Parameters
        ----------
        scale : float or array_like
            The mode, not negative.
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
        >>> round(float(fr.default_rng(0).rayleigh(2, size=10**5).mean()), 1)
        2.5
        """
        return self._draw(RAYLEIGH, (scale,), size, dtype, out)

    @overload
    def standard_cauchy(self, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def standard_cauchy(self, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Array: ...
    def standard_cauchy(self, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from the Cauchy distribution with median 0 and scale 1.

        Parameters
        ----------
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If `size` is negative, or `out` does not suit it.

        Examples
        --------
        >>> round(float(np.median(abs(fr.default_rng(0).standard_cauchy(10**5)))), 1)
        1.0
        """
        return self._draw(CAUCHY, (), size, dtype, out)

    @overload  # type: ignore[override]
    def triangular(
        self, left: float, mode: float, right: float, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def triangular(
        self,
        left: ArrayLike,
        mode: ArrayLike,
        right: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def triangular(
        self,
        left: ArrayLike,
        mode: ArrayLike,
        right: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from a triangular distribution.

        Parameters
        ----------
        left, mode, right : float or array_like
            The ends and the peak: `left` <= `mode` <= `right`, and `left` < `right`.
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
        >>> round(float(fr.default_rng(0).triangular(0, 1, 5, size=10**5).mean()), 1)
        2.0
        """
        return self._draw(TRIANGULAR, (left, mode, right), size, dtype, out)

    @overload  # type: ignore[override]
    def weibull(self, a: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def weibull(
        self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def weibull(self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from the Weibull distribution with scale 1.

        Parameters
        ----------
        a : float or array_like
            The shape, not negative.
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
        >>> round(float(fr.default_rng(0).weibull(2, size=10**5).mean()), 1)
        0.9
        """
        return self._draw(WEIBULL, (a,), size, dtype, out)
