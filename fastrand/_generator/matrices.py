"""The methods of `Generator` that take a covariance matrix."""

import functools
import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size
from fastrand._core.compile import Address, Array
from fastrand._core.inputs import as_array, frozen
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType, resolve_dtype
from fastrand._generator.row_results import deliver, shape_of, workspace
from fastrand._kernels.distributions import correlate, wishart
from fastrand._kernels.distributions.driver import BLOCK, filler_address
from fastrand._kernels.distributions.normal import NORMAL
from fastrand._kernels.distributions.spec import FINITE, GREATEST, Domain

SYMMETRY = 1e-5  # How far a scale may be from its transpose, as a correlation. An inverse in float32 is within it.


@functools.cache
def _wishart_filler() -> Address:
    return filler_address(wishart.fill_wisharts)


def _reals(value: ArrayLike, name: str) -> Array:
    array = as_array(value, name)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} must not be complex")
    return arguments.as_numbers(array, name).astype(np.float64)


def _first(flags: Array, name: str) -> str:
    """Such as ``cov[3]``, for the first flagged matrix of a stack."""
    return f"{name}{np.argwhere(flags)[0].tolist() if flags.ndim else ''}"


def _factor(cov: Array, method: str, check_valid: str, tol: float) -> Array:
    """F with ``F.T @ F == cov``, for each matrix, by NumPy's methods and with its tests."""
    if method == "cholesky":
        return np.linalg.cholesky(cov).mT
    if method == "svd":
        left, values, right = np.linalg.svd(cov)
        fine = abs((right.mT * values[..., None, :]) @ right - cov) <= tol + tol * abs(cov)
        faulty = np.asarray(~fine.all(axis=(-2, -1)))
    else:
        values, left = np.linalg.eigh(cov)
        faulty = np.asarray((values < -tol).any(axis=-1))
    if check_valid != "ignore" and faulty.any():
        message = f"{_first(faulty, 'cov')}: the covariance is not symmetric positive-semidefinite."
        if check_valid == "raise":
            raise ValueError(message)
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return (left * np.sqrt(abs(values))[..., None, :]).mT  # type: ignore[no-any-return]


def _scale_factor(scale: Array) -> Array:
    """The Cholesky factor of each Wishart scale."""
    if scale.ndim < 2:
        scale = np.diag(scale.reshape(-1))
    if scale.shape[-1] != scale.shape[-2] or not scale.shape[-1]:
        raise ValueError(f"scale must be a square matrix or a stack of them, not of shape {scale.shape}")
    if not np.isfinite(scale).all():
        arguments.check_domain(scale, "scale", FINITE)
    if (scale != scale.mT).any():
        deviations = np.sqrt(abs(scale.diagonal(0, -2, -1)))
        skewed = abs(scale - scale.mT) > SYMMETRY * deviations[..., None] * deviations[..., None, :]
        if skewed.any():
            raise ValueError(f"{_first(skewed.any(axis=(-2, -1)), 'scale')} must be symmetric")
    try:
        return np.linalg.cholesky(scale)
    except np.linalg.LinAlgError:
        raise np.linalg.LinAlgError("scale must be positive definite") from None


class MatrixMethods(Drawing):
    __slots__ = ()

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size | None = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        """Draw rows from a multivariate normal distribution, or from a stack of them.

        Parameters
        ----------
        mean : array_like, of shape (..., K)
        cov : array_like, of shape (..., K, K)
            Symmetric and positive-semidefinite. Its leading axes broadcast with those of `mean`.
        size, dtype, out : optional
            See `Generator`. `size` leaves out the last axis.
        check_valid : {"warn", "raise", "ignore"}
            What to do about a `cov` that is not positive-semidefinite.
        tol : float
            The tolerance of that test.
        method : {"svd", "eigh", "cholesky"}
            How LAPACK factorises `cov`, on which the last bits depend. "cholesky" is the quickest.

        Returns
        -------
        ndarray
            Of shape ``size + (K,)``.

        Raises
        ------
        ValueError
            If the shapes do not match, or `check_valid` says so.
        numpy.linalg.LinAlgError
            If `method` is "cholesky" and `cov` is not positive definite.

        Examples
        --------
        >>> rng = fr.default_rng(0)
        >>> rng.multivariate_normal([1, 2], [[1, 0.5], [0.5, 1]], 10**5).mean(axis=0).round(1)
        array([1., 2.])
        >>> rng.multivariate_normal(np.zeros((7, 2)), np.eye(2)).shape
        (7, 2)
        """
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f'method={method!r} must be one of "svd", "eigh" and "cholesky"')
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f'check_valid={check_valid!r} must be "warn", "raise" or "ignore"')
        dtype, mean, cov = resolve_dtype(NORMAL, dtype, out), _reals(mean, "mean"), _reals(cov, "cov")
        if not mean.ndim or cov.shape[-2:] != mean.shape[-1:] * 2:
            raise ValueError(
                f"mean and cov must have shapes (..., K) and (..., K, K), not {mean.shape} and {cov.shape}"
            )
        joint = arguments.joint_shape({"the rows of mean": mean.shape[:-1], "the stack of cov": cov.shape[:-2]})
        result = workspace(shape_of(size, joint, mean.shape[-1:], out), np.float64, dtype, out)
        factor, dimensions = _factor(cov, method, check_valid, tol), mean.shape[-1]
        if not result.size:
            return deliver(result, dtype, out)
        self._draw(NORMAL, (0.0, 1.0), None, None, result)
        if cov.ndim == 2 and result.size >= BLOCK and dimensions <= correlate.MOST_DIMENSIONS:
            correlate.correlate_rows(result.ravel(), frozen(factor), mean if mean.ndim == 1 else np.zeros(dimensions))
            if mean.ndim > 1:
                result += mean
        else:
            np.add(
                result @ factor if cov.ndim == 2 else np.einsum("...k,...kj->...j", result, factor), mean, out=result
            )
        return deliver(result, dtype, out)

    def wishart(
        self,
        df: ArrayLike,
        scale: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        """Draw matrices from the Wishart distribution, whose mean is ``df * scale``, as `scipy.stats.wishart` does.

        Parameters
        ----------
        df : float or array_like
            The degrees of freedom, above K - 1. It broadcasts with the leading axes of `scale`.
        scale : array_like, of shape (..., K, K)
            Symmetric and positive definite. A vector is a diagonal, and a number a 1 x 1 matrix.
        size, dtype, out : optional
            See `Generator`. `size` leaves out the last two axes.

        Returns
        -------
        ndarray
            Of shape ``size + (K, K)``, each exactly symmetric. Unlike SciPy's, it keeps axes of length 1.

        Raises
        ------
        ValueError
            If `df` is too small, or `scale` is not square, finite and symmetric.
        numpy.linalg.LinAlgError
            If `scale` is not positive definite.

        Examples
        --------
        >>> fr.default_rng(0).wishart(4, [[1, 0.5], [0.5, 2]], 10**5).mean(axis=0).round()
        array([[4., 2.],
               [2., 8.]])
        """
        dtype, df, factor = resolve_dtype(NORMAL, dtype, out), _reals(df, "df"), _scale_factor(_reals(scale, "scale"))
        p = factor.shape[-1]
        if not ((df > p - 1) & (df <= GREATEST)).all():
            arguments.check_domain(df, "df", Domain(f"finite and above {p - 1}", np.nextafter(p - 1, p), GREATEST))
        joint = arguments.joint_shape({"df": df.shape, "the stack of scale": factor.shape[:-2]})
        result = workspace(shape_of(size, joint, (p, p), out), np.float64, dtype, out)
        if result.size and not joint and p <= wishart.MOST_DIMENSIONS:
            operands = arguments.Operands((frozen(factor), p, float(df)))
            self._run(_wishart_filler(), operands, result, wishart.MATRICES_PER_BLOCK * p * p, 1.5)
        elif result.size:
            self._bartlett(df, factor, result)
        return deliver(result, dtype, out)

    def _bartlett(self: Any, df: Array, factor: Array, result: Array) -> None:
        """The decomposition of `wishart`'s kernel by matrix products, for large matrices and for stacks."""
        places = np.arange(result.shape[-1])
        triangles = self.standard_normal(result.shape)
        triangles *= places[:, None] > places
        triangles[..., places, places] = np.sqrt(self.chisquare(df[..., None] - places, result.shape[:-1]))
        roots = factor @ triangles
        np.matmul(roots, roots.mT, out=triangles)
        np.add(triangles, triangles.mT, out=result)
        result *= 0.5
