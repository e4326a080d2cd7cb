"""The methods of `Generator` that draw counts."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType
from fastrand._kernels.distributions.binomial import BINOMIAL
from fastrand._kernels.distributions.geometric import GEOMETRIC, LOGSERIES
from fastrand._kernels.distributions.hypergeometric import HYPERGEOMETRIC
from fastrand._kernels.distributions.poisson import NEGATIVE_BINOMIAL, POISSON
from fastrand._kernels.distributions.uniform import BERNOULLI
from fastrand._kernels.distributions.zipf import ZIPF


class DiscreteMethods(Drawing):
    __slots__ = ()

    @overload
    def bernoulli(self, p: float, size: None = None, *, dtype: DType = None, out: None = None) -> bool: ...
    @overload
    def bernoulli(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def bernoulli(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw True with probability `p`. The dtype is bool, or any integer type, float32 or float64.

        Parameters
        ----------
        p : float or array_like
            From 0 to 1.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        bool or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.

        Examples
        --------
        >>> round(float(fr.default_rng(0).bernoulli(0.3, size=10**5).mean()), 1)
        0.3
        """
        return self._draw(BERNOULLI, (p,), size, dtype, out)

    @overload  # type: ignore[override]
    def binomial(self, n: int, p: float, size: None = None, *, dtype: DType = None, out: None = None) -> int: ...
    @overload
    def binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw the successes in `n` trials.

        Parameters
        ----------
        n : int or array_like
            Not negative.
        p : float or array_like
            Each trial's chance, from 0 to 1.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).binomial(10, 0.3, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(BINOMIAL, (n, p), size, dtype, out)

    @overload  # type: ignore[override]
    def negative_binomial(
        self, n: float, p: float, size: None = None, *, dtype: DType = None, out: None = None
    ) -> int: ...
    @overload
    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw the failures before `n` successes.

        Parameters
        ----------
        n : float or array_like
            Positive. It may be a fraction.
        p : float or array_like
            Each trial's chance, above 0 and at most 1. The draws must fit int64.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).negative_binomial(3, 0.5, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(NEGATIVE_BINOMIAL, (n, p), size, dtype, out)

    @overload  # type: ignore[override]
    def poisson(self, lam: float = 1.0, size: None = None, *, dtype: DType = None, out: None = None) -> int: ...
    @overload
    def poisson(
        self, lam: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def poisson(
        self, lam: ArrayLike = 1.0, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw from the Poisson distribution.

        Parameters
        ----------
        lam : float or array_like
            The mean, from 0 to about 9.2e18.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).poisson(4, size=10**5).mean()), 1)
        4.0
        """
        return self._draw(POISSON, (lam,), size, dtype, out)

    @overload  # type: ignore[override]
    def geometric(self, p: float, size: None = None, *, dtype: DType = None, out: None = None) -> int: ...
    @overload
    def geometric(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def geometric(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw the trials up to and including the first success.

        Parameters
        ----------
        p : float or array_like
            Each trial's chance, above 0 and at most 1.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).geometric(0.5, size=10**5).mean()), 1)
        2.0
        """
        return self._draw(GEOMETRIC, (p,), size, dtype, out)

    @overload
    def hypergeometric(
        self, ngood: int, nbad: int, nsample: int, size: None = None, *, dtype: DType = None, out: None = None
    ) -> int: ...
    @overload
    def hypergeometric(
        self,
        ngood: ArrayLike,
        nbad: ArrayLike,
        nsample: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array: ...
    def hypergeometric(
        self,
        ngood: ArrayLike,
        nbad: ArrayLike,
        nsample: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Any:
        """Draw the good items among some taken without replacement.

        Parameters
        ----------
        ngood, nbad : int or array_like
            The items of each kind, from 0 to below 10^9.
        nsample : int or array_like
            How many are taken, at most all.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).hypergeometric(30, 70, 10, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(HYPERGEOMETRIC, (ngood, nbad, nsample), size, dtype, out)

    @overload  # type: ignore[override]
    def logseries(self, p: float, size: None = None, *, dtype: DType = None, out: None = None) -> int: ...
    @overload
    def logseries(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def logseries(
        self, p: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Any:
        """Draw k >= 1 with probability proportional to ``p**k / k``.

        Parameters
        ----------
        p : float or array_like
            At least 0 and below 1.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).logseries(0.5, size=10**5).mean()), 1)
        1.4
        """
        return self._draw(LOGSERIES, (p,), size, dtype, out)

    @overload  # type: ignore[override]
    def zipf(self, a: float, size: None = None, *, dtype: DType = None, out: None = None) -> int: ...
    @overload
    def zipf(
        self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array: ...
    def zipf(self, a: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw k from 1 to 2^63 - 1 with probability proportional to ``k**-a``.

        Parameters
        ----------
        a : float or array_like
            Above 1.
        size, dtype, out : optional
            See `Generator`.

        Returns
        -------
        int or ndarray

        Raises
        ------
        ValueError
            If a parameter is out of range, or the shapes do not broadcast.
        OverflowError
            If a draw does not fit `dtype`.

        Examples
        --------
        >>> round(float(fr.default_rng(0).zipf(4, size=10**5).mean()), 1)
        1.1
        """
        return self._draw(ZIPF, (a,), size, dtype, out)
