"""The methods of `Generator` that share something out among categories."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size, as_integer
from fastrand._core.compile import Array, by_address
from fastrand._core.inputs import as_array, frozen
from fastrand._core.tasks import DONE
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType, new_routes, resolve_dtype
from fastrand._generator.row_results import deliver, shape_of, workspace
from fastrand._kernels.distributions import dirichlet, rows, splitting
from fastrand._kernels.distributions.binomial import BINOMIAL
from fastrand._kernels.distributions.driver import BLOCK, filler_address
from fastrand._kernels.distributions.gamma import GAMMA, LOGGAMMA
from fastrand._kernels.distributions.hypergeometric import HYPERGEOMETRIC, MAX_BALLS
from fastrand._kernels.distributions.small import MOST_IN_ROWS, draw_rows
from fastrand._kernels.distributions.spec import COUNT, GREATEST, PROBABILITY, Domain

_CONCENTRATION = Domain("non-negative and finite", -0.0, GREATEST)
_COLOR = HYPERGEOMETRIC.parameters["ngood"]
# Below this a Dirichlet row is a vertex to the last bit, whatever its scale.
_VERTEX = 1e-100
_address_of = functools.cache(filler_address)
_ROUTES: dict[by_address, tuple[Callable[..., Any], Array]] = {}  # `draw_rows` and its routes, once they are compiled.


def _categories(weights: Array, name: str) -> int:
    if weights.ndim == 0:
        raise ValueError(f"{name} must have at least one dimension, with a value for each category")
    return int(weights.shape[-1])


def _halves(weights: Array, dtype: type[np.generic], rounding: float) -> Array | None:
    """What `splitting` reads of each row; None if they are meant as probabilities, and are not."""
    halves = np.zeros((*weights.shape, 2), dtype)
    used_up = weights.astype(dtype, order="C").ravel()
    return halves if splitting.fill_halves(used_up, halves.ravel(), max(weights.shape[-1], 1), rounding) else None


def _periodic(array: Array, shape: tuple[int, ...]) -> Array:
    """Flat values that, repeated end to end, are `array` broadcast to `shape`."""
    ending = shape[len(shape) - array.ndim :]
    return array.ravel() if array.shape == ending else np.broadcast_to(array, ending).flatten()


class MultivariateMethods(Drawing):
    __slots__ = ()

    def dirichlet(
        self, alpha: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array:
        """Draw rows that sum to 1.

        Parameters
        ----------
        alpha : array_like, of shape (..., K)
            The concentrations, finite and not negative, however tiny. Each row is a distribution.
        size, dtype, out : optional
            See `Generator`. `size` leaves out the last axis.

        Returns
        -------
        ndarray
            Of shape ``size + (K,)``, and exactly 0 wherever `alpha` is.

        Raises
        ------
        ValueError
            If a concentration is out of range, or the rows do not broadcast to `size`.

        Examples
        --------
        >>> fr.default_rng(0).dirichlet([[1, 2, 0], [5, 5, 5]]).sum(axis=1).round(12)
        array([1., 1.])
        """
        if dtype is None and out is None and rows.fill_dirichlets in _ROUTES:
            draw, routes = _ROUTES[rows.fill_dirichlets]
            if (row := draw(self._handle, routes, alpha, 0, size)) is not None:
                return row  # type: ignore[no-any-return]
        dtype, alpha = resolve_dtype(GAMMA, dtype, out), arguments.as_numbers(alpha, "alpha")
        shape = shape_of(size, alpha.shape[:-1], (_categories(alpha, "alpha"),), out)
        least, most = dirichlet.peak_range(frozen(alpha, np.float64).reshape(-1), shape[-1])
        if not most <= GREATEST:
            arguments.check_domain(alpha, "alpha", _CONCENTRATION)
            return self.dirichlet(alpha + 0.0, size, dtype=dtype, out=out)  # It held -0.0.
        # Plain gammas will do unless a whole row could underflow, or its sum overflow.
        logarithms = least < (0.1 if dtype == np.float64 else rows.SAFE_PEAK) or most > 1e20
        are_few = alpha.ndim == 1 and 0 < math.prod(shape) <= MOST_IN_ROWS
        result = workspace(shape, np.float64 if logarithms or are_few else dtype, dtype, out)
        if are_few:
            self._few_rows(rows.fill_dirichlets, alpha, 0, 0, result)
        elif result.size:
            if least < _VERTEX:
                peaks = alpha.max(axis=-1, keepdims=True, initial=0).astype(np.float64)
                alpha = alpha / np.where((peaks > 0) & (peaks < _VERTEX), peaks / _VERTEX, 1)
            values = frozen(alpha if out is None else alpha.copy()) if alpha.size > 1 else float(alpha.item())
            self._fill(LOGGAMMA if logarithms else GAMMA, (values,) if logarithms else (values, 1.0), result)
            dirichlet.normalise_rows(result.reshape(-1), shape[-1], logarithms)
        return deliver(result, dtype, out)

    def multinomial(
        self, n: ArrayLike, pvals: ArrayLike, size: Size | None = None, *, dtype: DType = None, out: Array | None = None
    ) -> Array:
        """Draw how `n` trials fall among categories.

        Parameters
        ----------
        n : int or array_like
            Not negative. It broadcasts with the leading axes of `pvals`.
        pvals : array_like, of shape (..., K)
            The probabilities. A row that sums to 1 within the rounding of its dtype is taken as it
            is. Otherwise, as in NumPy, the last category gets whatever the others leave.
        size, dtype, out : optional
            See `Generator`. `size` leaves out the last axis.

        Returns
        -------
        ndarray
            Of shape ``size + (K,)``.

        Raises
        ------
        ValueError
            If `n` or a probability is out of range, or all but the last sum to more than 1.
        OverflowError
            If `n` does not fit `dtype`.

        Examples
        --------
        >>> fr.default_rng(0).multinomial([5, 20], [0.2, 0.3, 0.5]).sum(axis=1)
        array([ 5, 20])
        """
        if dtype is None and out is None and rows.fill_multinomials in _ROUTES:
            draw, routes = _ROUTES[rows.fill_multinomials]
            if (row := draw(self._handle, routes, pvals, n, size)) is not None:
                return row  # type: ignore[no-any-return]
        given = as_array(pvals, "pvals")
        pvals, itemsize = arguments.as_numbers(given, "pvals"), given.itemsize if given.dtype.kind == "f" else 8
        if not _categories(pvals, "pvals"):
            raise ValueError("pvals must have at least one category")
        if (halves := _halves(pvals, np.float64, splitting.rounding_of.py_func(itemsize))) is None:  # type: ignore[attr-defined]
            arguments.check_domain(pvals, "pvals", PROBABILITY)
            raise ValueError("sum(pvals[:-1]) > 1.0; divide pvals by its sum")
        totals, result, dtype = _prepare_counts("n", n, pvals, size, dtype, out)
        if pvals.ndim == 1 and not totals.ndim and 0 < result.size <= MOST_IN_ROWS:
            self._few_rows(rows.fill_multinomials, pvals, totals.item(), itemsize, result)
        else:
            self._split(splitting.MULTINOMIAL, totals, halves, result)
        return deliver(result, dtype, out)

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
        """Draw how many of each colour are among items taken without replacement.

        Parameters
        ----------
        colors : array_like of ints, of shape (K,)
            The items of each colour, fewer than 10^9 in all.
        nsample : int
            How many are taken.
        size, dtype, out : optional
            See `Generator`. `size` leaves out the last axis.
        method : {"marginals", "count"}
            Both of NumPy's are accepted, and give the same values.

        Returns
        -------
        ndarray
            Of shape ``size + (K,)``.

        Raises
        ------
        ValueError
            If a count is not a whole number in range, or `nsample` exceeds their sum.

        Examples
        --------
        >>> fr.default_rng(0).multivariate_hypergeometric([3, 0, 5], 8)
        array([3, 0, 5])
        """
        if method not in ("marginals", "count"):
            raise ValueError(f'method={method!r} must be "marginals" or "count"')
        if dtype is None and out is None and rows.fill_hypergeometrics in _ROUTES:
            draw, routes = _ROUTES[rows.fill_hypergeometrics]
            if (row := draw(self._handle, routes, colors, nsample, size)) is not None:
                return row  # type: ignore[no-any-return]
        try:
            colors = arguments.as_numbers(as_array(colors, "colors", "iu"), "colors", np.int64).astype(np.int64)
            nsample = as_integer(nsample, "nsample", 0)
        except (TypeError, OverflowError) as error:  # As NumPy does.
            raise ValueError(str(error)) from None
        if colors.ndim != 1:
            raise ValueError(f"colors must have one dimension, not shape {colors.shape}")
        if colors.view(np.uint64).max(initial=0) > MAX_BALLS:
            arguments.check_domain(colors, "colors", _COLOR)
        if (total := int(colors.sum())) > MAX_BALLS:
            raise ValueError(f"sum(colors)={total} must be at most {MAX_BALLS}")
        if nsample > total:
            raise ValueError(f"nsample={nsample} exceeds sum(colors)={total}")
        totals, result, dtype = _prepare_counts("nsample", nsample, colors, size, dtype, out)
        if 0 < result.size <= MOST_IN_ROWS:
            self._few_rows(rows.fill_hypergeometrics, colors, nsample, 0, result)
        else:
            self._split(splitting.MULTIVARIATE_HYPERGEOMETRIC, totals, _halves(colors, np.int64, 0.0), result)
        return deliver(result, dtype, out)

    def _few_rows(self, filler: by_address, row: Array, total: int, itemsize: int, result: Array) -> None:
        """What `draw_rows` would have drawn, had it recognised the arguments."""
        if filler not in _ROUTES:
            _ROUTES[filler] = draw_rows(), new_routes(result.dtype, _address_of(filler))
        operands = arguments.Operands((row.astype(np.float64), total, itemsize))
        if self._run(_address_of(filler), operands, result, MOST_IN_ROWS, 20) != DONE:
            raise ValueError("the categories' array changed during the call; pass a copy")

    def _split(self, filler: by_address, totals: Array, halves: Any, result: Array) -> None:
        if result.size:
            categories = result.shape[-1]
            values = _periodic(totals, result.shape[:-1]), _periodic(halves, (*result.shape, 2)), categories
            self._run(
                _address_of(filler), arguments.Operands(values), result, max(1, BLOCK // categories) * categories, 8
            )


def _prepare_counts(
    name: str, n: ArrayLike, weights: Array, size: Size | None, dtype: DType, out: Array | None
) -> tuple[Array, Array, np.dtype[Any]]:
    """(Each row's total, an int64 array to fill, the result's dtype)."""
    dtype = resolve_dtype(BINOMIAL, dtype, out)
    if type(n) is int and 0 <= n < 2**63:
        totals, joint = np.array(n), weights.shape[:-1]
    else:
        totals = arguments.as_numbers(n, name, np.int64).astype(np.int64, order="C")
        if totals.min(initial=0) < 0:
            arguments.check_domain(totals, name, COUNT)
        joint = arguments.joint_shape({name: totals.shape, "the rows": weights.shape[:-1]})
    shape = shape_of(size, joint, weights.shape[-1:], out)
    if dtype != np.int64 and totals.max(initial=0) > np.iinfo(dtype).max:
        raise OverflowError(f"{name}={totals.max()} does not fit dtype={dtype}; use a wider one")
    return totals, workspace(shape, np.int64, dtype, out), dtype
