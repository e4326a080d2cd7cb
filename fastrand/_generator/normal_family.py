"""The normal methods of `Generator`, and their close relatives."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType, require_contiguous
from fastrand._kernels.distributions.normal import LOGNORMAL, NORMAL, WALD
from fastrand._kernels.distributions.truncated_normal import TRUNCATED_NORMAL
from fastrand._kernels.distributions.vonmises import VONMISES


class NormalMethods(Drawing):
    __slots__ = ()

    @overload
    def standard_normal(self, size: None = None, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def standard_normal(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Array: ...
    def standard_normal(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from the normal distribution with mean 0 and standard deviation 1.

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
        >>> round(float(fr.default_rng(0).standard_normal(10**5).std()), 1)
        1.0
        """
        if out is not None:
            require_contiguous(out, "normal")
        return self._draw(NORMAL, (0.0, 1.0), size, dtype, out)

    @overload  # type: ignore[override]
    def normal(
        self, loc: float = 0.0, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the normal distribution.

        Parameters
        ----------
        loc : float or array_like
            The mean.
        scale : float or array_like
            The standard deviation, not negative.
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
        >>> round(float(fr.default_rng(0).normal(5, 2, size=10**5).mean()), 1)
        5.0
        """
        return self._draw(NORMAL, (loc, scale), size, dtype, out)

    @overload
    def truncated_normal(
        self,
        low: float,
        high: float,
        loc: float = 0.0,
        scale: float = 1.0,
        size: None = None,
        *,
        dtype: DType = None,
        out: None = None,
    ) -> float: ...
    @overload
    def truncated_normal(
        self,
        low: ArrayLike,
        high: ArrayLike,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def truncated_normal(
        self,
        low: ArrayLike,
        high: ArrayLike,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from a normal distribution, given that it falls in [`low`, `high`].

        Parameters
        ----------
        low, high : float or array_like
            In the result's own units, not in standard deviations as SciPy's are. Either may be infinite.
        loc, scale : float or array_like
            The whole normal's mean and standard deviation: finite, and `scale` positive.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If `low` is not below `high`, a parameter is out of range, or the shapes do not broadcast.

        Examples
        --------
        >>> 38 <= fr.default_rng(0).truncated_normal(38, np.inf) < 39
        True
        """
        return self._draw(TRUNCATED_NORMAL, (low, high, loc, scale), size, dtype, out)

    @overload  # type: ignore[override]
    def lognormal(
        self, mean: float = 0.0, sigma: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def lognormal(
        self,
        mean: ArrayLike = 0.0,
        sigma: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def lognormal(
        self,
        mean: ArrayLike = 0.0,
        sigma: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw values whose logarithm is normal.

        Parameters
        ----------
        mean, sigma : float or array_like
            The logarithm's mean, and its standard deviation, which is not negative.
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
        >>> round(float(np.log(fr.default_rng(0).lognormal(2, 1, size=10**5)).mean()), 1)
        2.0
        """
        return self._draw(LOGNORMAL, (mean, sigma), size, dtype, out)

    @overload  # type: ignore[override]
    def wald(self, mean: float, scale: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def wald(
        self,
        mean: ArrayLike,
        scale: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def wald(
        self,
        mean: ArrayLike,
        scale: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the inverse Gaussian distribution.

        Parameters
        ----------
        mean, scale : float or array_like
            Positive. The variance is ``mean**3 / scale``.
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
        >>> round(float(fr.default_rng(0).wald(2, 9, size=10**5).mean()), 1)
        2.0
        """
        return self._draw(WALD, (mean, scale), size, dtype, out)

    @overload  # type: ignore[override]
    def vonmises(
        self, mu: float, kappa: float, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def vonmises(
        self,
        mu: ArrayLike,
        kappa: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def vonmises(
        self,
        mu: ArrayLike,
        kappa: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw angles in [-pi, pi] from the von Mises distribution.

        Parameters
        ----------
        mu : float or array_like
            The mode.
        kappa : float or array_like
            The concentration, not negative.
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
        >>> round(float(fr.default_rng(0).vonmises(1, 50, size=10**5).mean()), 1)
        1.0
        """
        return self._draw(VONMISES, (mu, kappa), size, dtype, out)
