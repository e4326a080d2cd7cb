"""The methods of `Generator` that rest on the gamma distribution."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType, require_contiguous
from fastrand._kernels.distributions.gamma import CHISQUARE, GAMMA, LOGGAMMA
from fastrand._kernels.distributions.gamma_ratios import BETA, NONCENTRAL_CHISQUARE, NONCENTRAL_F, STANDARD_T, F


class GammaMethods(Drawing):
    __slots__ = ()

    @overload  # type: ignore[override]
    def standard_gamma(self, shape: float, size: None = None, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def standard_gamma(
        self, shape: ArrayLike, size: Size | None = None, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def standard_gamma(
        self, shape: ArrayLike, size: Size | None = None, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the gamma distribution with scale 1.

        Parameters
        ----------
        shape : float or array_like
            Not negative. It is also the mean.
        size, dtype, out : optional
            See `Generator`. As in NumPy, `out` must be contiguous.

        Returns
        -------
        float or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.

        Examples
        --------
        >>> round(float(fr.default_rng(0).standard_gamma(2.5, 10**5).mean()), 1)
        2.5
        """
        if out is not None:
            require_contiguous(out, "gamma", shape)
        return self._draw(GAMMA, (shape, 1.0), size, dtype, out)

    @overload  # type: ignore[override]
    def gamma(
        self, shape: float, scale: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def gamma(
        self,
        shape: ArrayLike,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def gamma(
        self,
        shape: ArrayLike,
        scale: ArrayLike = 1.0,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the gamma distribution with mean ``shape * scale``.

        Parameters
        ----------
        shape : float or array_like
            Not negative. With a tiny one many draws underflow to 0; `loggamma` keeps them apart.
        scale : float or array_like
            Not negative. `random_gamma` takes a rate, the reciprocal of this.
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
        >>> round(float(fr.default_rng(0).gamma(2.5, 2, size=10**5).mean()), 1)
        5.0
        """
        return self._draw(GAMMA, (shape, scale), size, dtype, out)

    @overload
    def loggamma(self, shape: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def loggamma(
        self, shape: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def loggamma(
        self, shape: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw the logarithm of a standard gamma. It stays finite where the gamma would underflow.

        Parameters
        ----------
        shape : float or array_like
            Not negative.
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
        >>> round(float(fr.default_rng(0).loggamma(0.001, size=10**5).mean()), -2)
        -1000.0
        """
        return self._draw(LOGGAMMA, (shape,), size, dtype, out)

    @overload  # type: ignore[override]
    def beta(self, a: float, b: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def beta(
        self, a: ArrayLike, b: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def beta(
        self, a: ArrayLike, b: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the beta distribution on [0, 1], with mean ``a / (a + b)``.

        Parameters
        ----------
        a, b : float or array_like
            Positive, however tiny.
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
        >>> round(float(fr.default_rng(0).beta(2, 3, size=10**5).mean()), 1)
        0.4
        """
        return self._draw(BETA, (a, b), size, dtype, out)

    @overload  # type: ignore[override]
    def chisquare(self, df: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def chisquare(
        self, df: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def chisquare(
        self, df: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the chi-squared distribution.

        Parameters
        ----------
        df : float or array_like
            The degrees of freedom, positive.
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
        >>> round(float(fr.default_rng(0).chisquare(3, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(CHISQUARE, (df,), size, dtype, out)

    @overload  # type: ignore[override]
    def noncentral_chisquare(
        self, df: float, nonc: float, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the noncentral chi-squared distribution, with mean ``df + nonc``.

        Parameters
        ----------
        df : float or array_like
            The degrees of freedom, positive.
        nonc : float or array_like
            The noncentrality, not negative.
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
        >>> round(float(fr.default_rng(0).noncentral_chisquare(3, 1, size=10**5).mean()), 1)
        4.0
        """
        return self._draw(NONCENTRAL_CHISQUARE, (df, nonc), size, dtype, out)

    @overload  # type: ignore[override]
    def f(self, dfnum: float, dfden: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the F distribution.

        Parameters
        ----------
        dfnum, dfden : float or array_like
            The numerator's and the denominator's degrees of freedom, positive.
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
        >>> round(float(fr.default_rng(0).f(5, 12, size=10**5).mean()), 1)
        1.2
        """
        return self._draw(F, (dfnum, dfden), size, dtype, out)

    @overload  # type: ignore[override]
    def noncentral_f(
        self, dfnum: float, dfden: float, nonc: float, size: None = None, *, dtype: DType = None, out: None = None
    ) -> float: ...
    @overload
    def noncentral_f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        nonc: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def noncentral_f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        nonc: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw from the noncentral F distribution.

        Parameters
        ----------
        dfnum, dfden : float or array_like
            The numerator's and the denominator's degrees of freedom, positive.
        nonc : float or array_like
            The numerator's noncentrality, not negative.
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
        >>> round(float(fr.default_rng(0).noncentral_f(5, 12, 5, size=10**5).mean()), 1)
        2.4
        """
        return self._draw(NONCENTRAL_F, (dfnum, dfden, nonc), size, dtype, out)

    @overload  # type: ignore[override]
    def standard_t(self, df: float, size: None = None, *, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def standard_t(
        self, df: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def standard_t(
        self, df: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from Student's t distribution.

        Parameters
        ----------
        df : float or array_like
            The degrees of freedom, positive.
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
        >>> round(float(fr.default_rng(0).standard_t(12, size=10**5).var()), 1)
        1.2
        """
        return self._draw(STANDARD_T, (df,), size, dtype, out)
