"""The uniform, normal and exponential methods of `Generator`, and their close relatives."""

from typing import Any, overload

from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Array
from fastrand._generator.draw import Drawing, DType, require_contiguous
from fastrand._kernels.distributions.inversion import EXPONENTIAL
from fastrand._kernels.distributions.normal import LOGNORMAL, NORMAL, WALD
from fastrand._kernels.distributions.truncated_normal import TRUNCATED_NORMAL
from fastrand._kernels.distributions.uniform import RANDOM, UNIFORM
from fastrand._kernels.distributions.vonmises import VONMISES


class ElementaryMethods(Drawing):
    __slots__ = ()

    @overload
    def random(self, size: None = None, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def random(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Array: ...
    def random(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw uniformly from [0, 1), in steps of 2^-53, or 2^-24 for float32.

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

        Raises ValueError if `high` is below `low`, and OverflowError if the range is not finite.

        Examples
        --------
        >>> round(float(fr.default_rng(0).uniform(2, 4, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(UNIFORM, (low, high), size, dtype, out)

    @overload
    def standard_normal(self, size: None = None, dtype: DType = None, out: None = None) -> float: ...
    @overload
    def standard_normal(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Array: ...
    def standard_normal(self, size: Size | None = None, dtype: DType = None, out: Array | None = None) -> Any:
        """Draw from the normal distribution with mean 0 and standard deviation 1.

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
        """Draw from the normal distribution with mean `loc` and standard deviation `scale` >= 0.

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
        """Draw from the normal of `loc` and `scale` > 0, given that it falls in [`low`, `high`].

        The bounds are in the result's own units, not in standard deviations as SciPy's are. Either may be infinite,
        and `low` must be below `high`.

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
        """Draw values whose logarithm is normal, with this `mean` and standard deviation `sigma` >= 0.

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
        """Draw from the inverse Gaussian distribution, with `mean` > 0 and `scale` > 0.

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
        """Draw angles in [-pi, pi], gathered around `mu` with concentration `kappa` >= 0.

        Examples
        --------
        >>> round(float(fr.default_rng(0).vonmises(1, 50, size=10**5).mean()), 1)
        1.0
        """
        return self._draw(VONMISES, (mu, kappa), size, dtype, out)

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

        Both of NumPy's methods, "zig" and "inv", are accepted and give the same values.

        Examples
        --------
        >>> round(float(fr.default_rng(0).standard_exponential(10**5).mean()), 1)
        1.0
        """
        if method not in ("zig", "inv"):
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
        """Draw from the exponential distribution with mean `scale` >= 0.

        Examples
        --------
        >>> round(float(fr.default_rng(0).exponential(3, size=10**5).mean()), 1)
        3.0
        """
        return self._draw(EXPONENTIAL, (scale,), size, dtype, out)
