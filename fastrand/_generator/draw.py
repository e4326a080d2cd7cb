"""From a method's arguments to a filled array, for every element-wise distribution."""

import functools
import math
from collections.abc import Hashable
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core import launch
from fastrand._core.checks import Size, allocate, as_dtype, check_out, is_plain
from fastrand._core.compile import Address, Array
from fastrand._core.inputs import as_array
from fastrand._core.objects import data_address
from fastrand._core.rng import WorkerAware, take_key
from fastrand._core.tasks import DONE, blocks
from fastrand._generator import arguments
from fastrand._generator.arguments import Operands
from fastrand._kernels.distributions import small
from fastrand._kernels.distributions.driver import BLOCK, OVERFLOWED, block_filler, fill_blocks, scalar_filler
from fastrand._kernels.distributions.loading import LOADERS
from fastrand._kernels.distributions.parameters import Parameters
from fastrand._kernels.distributions.spec import Distribution
from fastrand._kernels.distributions.tabulated import TABULATED

DType: TypeAlias = DTypeLike | None

# A table pays for itself from this many draws, and this many for each of its entries.
DRAWS_FOR_A_TABLE, DRAWS_PER_ENTRY = 4096, 8
TESTING_NANOSECONDS = 0.3  # For one element's parameters.
UNTHREADED = 2 * launch.MIN_NANOSECONDS_PER_THREAD  # Shorter work never gets a second thread.
_NO_KEY = np.zeros(2, np.uint64)


def new_routes(dtype: np.dtype[Any], scalar: Address = 0) -> Array:
    """Routes for `small`, with no other filler yet."""
    routes = np.zeros(small.ROUTE_WORDS, np.int64)
    routes[small.SCALAR_FILLER], routes[small.LOADER_TABLE] = scalar, data_address(LOADERS)
    routes[small.RESULT_DTYPE] = id(np.dtype(dtype.type))  # NumPy's own, which is never freed.
    return routes


@functools.cache
def routes_of(distribution: Distribution, dtype: np.dtype[Any]) -> Array:
    routes, domains = new_routes(dtype), enumerate(distribution.parameters.values())
    routes[small.INTEGER_PARAMETERS] = sum(1 << k for k, domain in domains if domain.dtype is np.int64)
    routes[small.MOST_PLAIN] = DRAWS_FOR_A_TABLE - 1 if distribution.tabulate else UNTHREADED / distribution.nanoseconds
    return routes


def resolve_dtype(distribution: Distribution, dtype: DType, out: Array | None) -> np.dtype[Any]:
    """The result's dtype: the one asked for, or else that of `out`, or else the default."""
    if out is not None:
        check_out(out)
        if dtype is None:
            return as_dtype(out.dtype.newbyteorder("="), distribution.dtypes, "out's dtype")
    return distribution.default_dtype if dtype is None else as_dtype(dtype, distribution.dtypes)


class Drawing(WorkerAware):
    """The plumbing that `Generator`'s distributions share."""

    __slots__ = ()

    def _draw(self, distribution: Distribution, values: Parameters, size: Size | None, dtype: DType, out: Any) -> Any:
        try:
            draw_small, routes = distribution.routes[dtype]
        except (KeyError, TypeError):
            return self._draw_any(distribution, values, size, dtype, out)
        result = draw_small(self._handle, routes, values, size, out)
        if result is None and list in map(type, values):
            named = zip(values, distribution.parameters, strict=True)
            values = tuple(as_array(value, name) if type(value) is list else value for value, name in named)
            result = draw_small(self._handle, routes, values, size, out)
        return self._draw_any(distribution, values, size, dtype, out) if result is None else result

    def _draw_any(
        self, distribution: Distribution, values: Parameters, size: Size | None, asked: DType, out: Any
    ) -> Any:
        dtype = resolve_dtype(distribution, asked, out)
        parameters, joint = arguments.read_parameters(distribution, values)
        shape = arguments.result_shape(out.shape if size is None and out is not None else size, joint)
        is_scalar, may_overflow = (
            size is None and out is None and not shape,
            distribution.may_overflow and dtype != np.int64,
        )
        if not may_overflow and 0 < math.prod(shape) <= max(BLOCK, UNTHREADED / distribution.nanoseconds):
            routes = _open_route(distribution, dtype, parameters, is_scalar)
            if isinstance(asked, Hashable) and (asked is not None or dtype == distribution.default_dtype):
                distribution.routes[asked] = small.draw_small(), routes
            if out is None:
                result = small.draw_small()(
                    self._current_handle(), routes, parameters, None if is_scalar else shape, None
                )
                if result is not None:
                    return result
        if out is None:
            result = allocate(shape, dtype, "broadcasting the parameters" if size is None else "size")
        else:  # A draw that may yet overflow must not touch `out`.
            result = out if is_plain(check_out(out, dtype, shape)) and not may_overflow else allocate(shape, dtype)
        if not result.size:
            arguments.check_parameters(distribution, parameters)
            return result if out is None else out
        if result is out:
            parameters = tuple(_apart_from(out, value) for value in parameters)
        if result is out or math.prod(joint) <= BLOCK:  # Otherwise the filler's own test is soon enough.
            _test(distribution, parameters, joint, dtype)
        self._fill(distribution, parameters, result)
        if out is None:
            return result.item() if is_scalar else result
        if result is not out:
            out[...] = result
        return out

    def _fill(self, distribution: Distribution, parameters: Parameters, result: Array) -> None:
        """Fill a plain array, from what `read_parameters` gives."""
        varying = np.ndarray in map(type, parameters)
        tabulate = distribution.tabulate if result.size >= DRAWS_FOR_A_TABLE and not varying else None
        if tabulate and (table := tabulate(parameters, result.size // DRAWS_PER_ENTRY)):
            entries, first = table
            distribution, parameters = TABULATED, (data_address(entries), entries.size, first)
        filler, nanoseconds = (
            block_filler(distribution, result.dtype, varying),
            distribution.nanoseconds * (1 + varying),
        )
        fault = self._run(filler, Operands(parameters, distribution, result.shape), result, BLOCK, nanoseconds)
        if fault == OVERFLOWED:
            raise OverflowError(f"a draw does not fit dtype={result.dtype}; use a wider one")
        if fault != DONE:
            _refuse(distribution, parameters)

    def _run(self, filler: Address, operands: Operands, result: Array, block: int, nanoseconds: float) -> int:
        """Fill a plain array in blocks of this many values, which take about `nanoseconds` each. Returns any fault."""
        count = blocks(result.size, block)
        work = take_key(self), filler, operands.words, data_address(result), result.size
        return fill_blocks(count, nanoseconds * result.size / count, *work)


def _open_route(distribution: Distribution, dtype: np.dtype[Any], parameters: Parameters, is_scalar: bool) -> Array:
    """The routes, with the filler compiled that this call needs. Scalar samplers give only the default dtype."""
    routes, varying = routes_of(distribution, dtype), np.ndarray in map(type, parameters)
    route = small.SCALAR_FILLER if is_scalar else small.VARYING_FILLER if varying else small.PLAIN_FILLER
    if not routes[route]:
        has_sampler = is_scalar and dtype == distribution.default_dtype
        routes[route] = scalar_filler(distribution) if has_sampler else block_filler(distribution, dtype, varying)
    return routes


def _test(distribution: Distribution, parameters: Parameters, joint: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    """Raise for bad parameters, with no key taken and nothing written."""
    varying, operands = np.ndarray in map(type, parameters), Operands(parameters, distribution, joint)
    size, filler = math.prod(joint) if varying else 1, block_filler(distribution, dtype, varying)
    if fill_blocks(blocks(size, BLOCK), TESTING_NANOSECONDS * BLOCK, _NO_KEY, filler, operands.words, 0, size) != DONE:
        _refuse(distribution, parameters)


def _refuse(distribution: Distribution, parameters: Parameters) -> NoReturn:
    arguments.check_parameters(distribution, parameters)
    raise ValueError(f"{' or '.join(distribution.parameters)} changed during the call; pass a copy")


def require_contiguous(out: Array, alternative: str, parameter: Any = None) -> None:
    """Refuse the layouts that NumPy refuses, in the four methods where it has an `out` of its own."""
    if type(out) is np.ndarray and out.flags.carray and out.dtype.isnative:
        return
    if not (is_plain(check_out(out)) or (is_plain(out.T) and np.ndim(parameter) == 0)):
        raise ValueError(
            "Supplied output array must be contiguous (in C order, with an array parameter), aligned and in native "
            f"byte order, as in NumPy; {alternative}(out=) takes any layout"
        )


def _apart_from(out: Array, parameter: Any) -> Any:
    """A parameter that filling `out` will not change."""
    return parameter.copy() if isinstance(parameter, np.ndarray) and np.may_share_memory(out, parameter) else parameter
