"""The methods of `Generator` that draw whole rows."""

import functools
import math
from typing import Any, Literal

import numba
import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size, allocate, as_integer
from fastrand._core.compile import Array, by_address
from fastrand._core.inputs import as_array, frozen
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType, Program, compile_program, is_fillable, resolve_dtype
from fastrand._kernels.distributions import correlate, dirichlet, splitting
from fastrand._kernels.distributions.binomial import BINOMIAL
from fastrand._kernels.distributions.driver import BLOCK
from fastrand._kernels.distributions.gamma import GAMMA, LOGGAMMA
from fastrand._kernels.distributions.hypergeometric import HYPERGEOMETRIC, MAX_BALLS
from fastrand._kernels.distributions.normal import NORMAL
from fastrand._kernels.distributions.spec import COUNT, GREATEST, PROBABILITY, Domain

_CONCENTRATION = Domain("non-negative and finite", 0.0, GREATEST)
_COLOR = HYPERGEOMETRIC.parameters["ngood"]
# Below this a Dirichlet row is a vertex to the last bit, whatever its scale.
_VERTEX = 1e-100


@functools.cache
def _splitting_program(filler: by_address, weights: np.dtype[Any]) -> Program:
    arrays = [numba.types.Array(kind, 1, "C") for kind in (numba.int64, numba.from_dtype(weights))]
    return compile_program(filler, [*arrays, numba.int64], np.dtype(np.int64))


def _running_sums(weights: Array, name: str, domain: Domain) -> tuple[Array, float]:
    """Each row's sums from 0, and the most that any row comes to without its last weight."""
    if weights.ndim == 0:
        raise ValueError(f"{name} must have at least one dimension, with a value for each category")
    sums = np.empty((*weights.shape[:-1], weights.shape[-1] + 1), domain.dtype)
    most = splitting.fill_sums(frozen(weights, domain.dtype).ravel(), sums.ravel(), weights.shape[-1], domain.high)
    if most < 0:
        arguments.check_domain(weights, name, domain)
    return sums, most


def _rows_shape(size: Size | None, joint: tuple[int, ...], categories: int, out: Array | None) -> tuple[int, ...]:
    return (*arguments.result_shape(out.shape[:-1] if size is None and out is not None else size, joint), categories)


def _workspace(shape: tuple[int, ...], working: Any, dtype: np.dtype[Any], out: Array | None) -> Array:
    """Check `out`, and return it if the work can be done there, or else a new array."""
    if out is not None:
        arguments.check_out(out, dtype, shape)
        if dtype == working and is_fillable(out):
            return out
    return allocate(shape, working)


def _deliver(result: Array, dtype: np.dtype[Any], out: Array | None) -> Array:
    if out is None:
        return result.astype(dtype, copy=False)
    if result is not out:
        out[...] = result
    return out


class MultivariateMethods(Drawing):
    __slots__ = ()

    def dirichlet(
        self, alpha: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array:
        """Draw rows that sum to 1, with concentrations `alpha` >= 0, however tiny.

        `alpha` has shape (K,), or (..., K) for a distribution a row. The result has shape
        ``size + (K,)``, and is exactly 0 wherever `alpha` is.

        Examples
        --------
        >>> fr.default_rng(0).dirichlet([[1, 2, 0], [5, 5, 5]]).sum(axis=1).round(12)
        array([1., 1.])
        """
        dtype = resolve_dtype(GAMMA, dtype, out)
        alpha = arguments.as_numbers(alpha, "alpha")
        if alpha.ndim == 0:
            raise ValueError("alpha must have at least one dimension, with a value for each category")
        shape = _rows_shape(size, alpha.shape[:-1], alpha.shape[-1], out)
        least, most = dirichlet.peak_range(frozen(alpha, np.float64).reshape(-1), shape[-1])
        if not most <= GREATEST:
            arguments.check_domain(alpha, "alpha", _CONCENTRATION)
        # Plain gammas will do unless a whole row could underflow, or its sum overflow.
        logarithms = least < (0.1 if dtype == np.float64 else 0.5) or most > 1e20
        if least < _VERTEX:
            peaks = alpha.max(axis=-1, keepdims=True, initial=0).astype(np.float64)
            alpha = alpha / np.where((peaks > 0) & (peaks < _VERTEX), peaks / _VERTEX, 1)
        result = _workspace(shape, np.float64 if logarithms else dtype, dtype, out)
        if result.size:
            values = frozen(alpha if out is None else alpha.copy()) if alpha.size > 1 else alpha.item()
            self._fill(LOGGAMMA if logarithms else GAMMA, [values] if logarithms else [values, 1.0], result)
            dirichlet.normalise_rows(np.asarray(result).reshape(-1), shape[-1], logarithms)
        return _deliver(result, dtype, out)

    def multinomial(
        self, n: ArrayLike, pvals: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array:
        """Draw how `n` trials fall among categories with probabilities `pvals`.

        `pvals` has shape (..., K), and its leading axes broadcast with `n`. As in NumPy, the last
        category takes whatever probability the others leave, and it is a ValueError if they sum
        to more than 1. The result has shape ``size + (K,)``.

        Examples
        --------
        >>> fr.default_rng(0).multinomial([5, 20], [0.2, 0.3, 0.5]).sum(axis=1)
        array([ 5, 20])
        """
        pvals = arguments.as_numbers(pvals, "pvals")
        sums, most = _running_sums(pvals, "pvals", PROBABILITY)
        if pvals.shape[-1] == 0:
            raise ValueError("pvals must have at least one category")
        if most > 1 + splitting.ROUNDING:
            hint = "; the pvals array is cast to 64-bit floating point, so normalise it there"
            raise ValueError(f"sum(pvals[:-1]) > 1.0{'' if pvals.itemsize == 8 else hint}")
        return self._split(splitting.MULTINOMIAL, "n", n, sums, size, dtype, out)

    def multivariate_hypergeometric(
        self,
        colors: ArrayLike,
        nsample: int,
        size: Size | None = None,
        method: Literal["marginals", "count"] = "marginals",
        *,
        dtype: DType = None,
        out: Array | None = None,
    ) -> Array:
        """Draw how many of each colour are among `nsample` items taken without replacement.

        `colors` holds the K counts, which must sum to less than 10^9. Both of NumPy's methods are
        accepted and give the same values. The result has shape ``size + (K,)``.

        Examples
        --------
        >>> fr.default_rng(0).multivariate_hypergeometric([3, 0, 5], 8)
        array([3, 0, 5])
        """
        if method not in ("marginals", "count"):
            raise ValueError(f'method={method!r} must be "marginals" or "count"')
        try:
            colors = arguments.as_numbers(as_array(colors, "colors", "iu"), "colors", np.int64)
            nsample = as_integer(nsample, "nsample", 0)
        except (TypeError, OverflowError) as error:  # As NumPy does.
            raise ValueError(str(error)) from None
        if colors.ndim != 1:
            raise ValueError(f"colors must have one dimension, not shape {colors.shape}")
        sums, _ = _running_sums(colors, "colors", _COLOR)
        if (total := sums.item(-1)) > MAX_BALLS:
            raise ValueError(f"sum(colors)={total} must be at most {MAX_BALLS}")
        if nsample > total:
            raise ValueError(f"nsample={nsample} exceeds sum(colors)={total}")
        return self._split(splitting.MULTIVARIATE_HYPERGEOMETRIC, "nsample", nsample, sums, size, dtype, out)

    def _split(
        self,
        filler: by_address,
        name: str,
        n: ArrayLike,
        sums: Array,
        size: Size | None,
        dtype: DType,
        out: Array | None,
    ) -> Array:
        dtype, categories = resolve_dtype(BINOMIAL, dtype, out), sums.shape[-1] - 1
        if type(n) is int and 0 <= n < 2**63:
            totals, joint = np.array(n), sums.shape[:-1]
        else:
            totals = arguments.as_numbers(n, name, np.int64)
            arguments.check_domain(totals, name, COUNT)
            totals, joint = (
                totals.astype(np.int64),
                arguments.joint_shape({name: totals.shape, "the rows": sums.shape[:-1]}),
            )
        shape = _rows_shape(size, joint, categories, out)
        if dtype != np.int64 and totals.max(initial=0) > np.iinfo(dtype).max:
            raise OverflowError(f"{name}={totals.max()} does not fit dtype={dtype}; use a wider one")
        result = _workspace(shape, np.int64, dtype, out)
        if result.size:
            values = _periodic(totals, shape[:-1]), _periodic(sums, (*shape[:-1], categories + 1)), categories
            blocks = math.ceil(result.size // categories / splitting.rows_per_block.py_func(categories))  # type: ignore[attr-defined]
            self._run(_splitting_program(filler, sums.dtype), values, result, blocks, 8)
        return _deliver(result, dtype, out)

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
        """Draw rows from the normal distribution with this `mean` (K,) and covariance `cov` (K, K).

        The factorisation and its checks are NumPy's, so the last bits depend on the LAPACK in
        use. The result has shape ``size + (K,)``.

        Examples
        --------
        >>> fr.default_rng(0).multivariate_normal([1, 2], [[1, 0.5], [0.5, 1]], 10**5).mean(axis=0).round(1)
        array([1., 2.])
        """
        dtype, mean, cov = resolve_dtype(NORMAL, dtype, out), as_array(mean, "mean"), as_array(cov, "cov")
        shape = _rows_shape(size, (), mean.size, out)
        result = _workspace(shape, np.float64, dtype, out)
        if result.size < BLOCK or mean.size > correlate.MOST_DIMENSIONS:
            # NumPy's code gets its normals from self.standard_normal, which is ours.
            result = super().multivariate_normal(mean, cov, shape[:-1], check_valid, tol, method=method)
        else:
            basis = _UnitVectors(self.bit_generator)
            factor = basis.multivariate_normal(np.zeros_like(mean), cov, mean.size, check_valid, tol, method=method)
            centre = mean.astype(np.float64)
            self._fill(NORMAL, (0.0, 1.0), result)
            correlate.correlate_rows(np.asarray(result).ravel(), frozen(factor), centre)
        return _deliver(result, dtype, out)


class _UnitVectors(np.random.Generator):
    """With unit vectors for its normals, NumPy's `multivariate_normal` returns its factor of the covariance."""

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return np.eye(size[-1])


def _periodic(array: Array, shape: tuple[int, ...]) -> Array:
    """Flat values that, repeated end to end, are `array` broadcast to `shape`."""
    ending = shape[len(shape) - array.ndim :]
    return array.ravel() if array.shape == ending else np.broadcast_to(array, ending).flatten()
