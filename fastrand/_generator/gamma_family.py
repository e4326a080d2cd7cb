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
        """Draw from the gamma distribution with `shape` >= 0 and scale 1.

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
        """Draw from the gamma distribution with `shape` >= 0 and `scale` >= 0.

        The mean is ``shape * scale``. `random_gamma` takes a rate, the reciprocal of this scale. With a tiny shape
        many draws underflow to 0; `loggamma` keeps them apart.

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
        """Draw the logarithm of a standard gamma with `shape` >= 0. It stays finite where the gamma would underflow.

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
        """Draw from the beta distribution on [0, 1], with `a` > 0 and `b` > 0, however tiny.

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
        """Draw from the chi-squared distribution with `df` > 0 degrees of freedom.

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
        """Draw from the chi-squared distribution with `df` > 0 and noncentrality `nonc` >= 0.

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
        """Draw from the F distribution with `dfnum` > 0 and `dfden` > 0 degrees of freedom.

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
        """Draw from the F distribution with `dfnum` > 0, `dfden` > 0 and noncentrality `nonc` >= 0.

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
        """Draw from Student's t distribution with `df` > 0 degrees of freedom.

        Examples
        --------
        >>> round(float(fr.default_rng(0).standard_t(12, size=10**5).var()), 1)
        1.2
        """
        return self._draw(STANDARD_T, (df,), size, dtype, out)
