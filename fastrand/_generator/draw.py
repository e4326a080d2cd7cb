"""From a method's arguments to a filled array, for every element-wise distribution."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import Size, allocate, as_dtype
from fastrand._core.compile import Array, by_address
from fastrand._core.inputs import frozen
from fastrand._core.llvm.generators import KEY
from fastrand._core.rng import source_of, take_key
from fastrand._core.tasks import DONE
from fastrand._generator import arguments
from fastrand._kernels.distributions.driver import BLOCK, block_filler, fill_blocks, fill_short
from fastrand._kernels.distributions.parameters import Parameters
from fastrand._kernels.distributions.spec import Distribution
from fastrand._kernels.distributions.tabulated import TABULATED

DType: TypeAlias = DTypeLike | None

# A table pays for itself from this many draws, and this many for each of its entries.
DRAWS_FOR_A_TABLE, DRAWS_PER_ENTRY = 4096, 8
BYTES = numba.types.Array(numba.uint8, 1, "C", readonly=True)


class Program(NamedTuple):
    """A block function compiled for one kind of parameters and one dtype."""

    address: int
    fill_short: Callable[..., int]  # Numba's entry point, which skips type dispatch and so trusts its arguments.
    dtype: np.dtype[Any]


def compile_program(filler: by_address, parameter_types: list[Any], dtype: np.dtype[Any]) -> Program:
    types = numba.types.Tuple(parameter_types), numba.types.Array(numba.from_dtype(dtype), 1, "C")
    short = fill_short.compile((numba.intp, numba.intp, *types))  # type: ignore[attr-defined]
    return Program(filler.address(KEY, numba.int64, *types), short, dtype)


@functools.cache
def _program(distribution: Distribution, dtype: np.dtype[Any], arrays: bool) -> Program:
    working = distribution.dtypes[dtype]
    kinds = [numba.from_dtype(domain.dtype) for domain in distribution.parameters.values()]
    if distribution is TABULATED:
        kinds = [numba.types.Array(numba.uint64, 1, "C", readonly=True), numba.int64]
    elif arrays:
        kinds = [numba.types.Tuple((BYTES, numba.int64, numba.int64, kind)) for kind in kinds]
    return compile_program(block_filler(distribution.tile, working, dtype != working), kinds, dtype)


def resolve_dtype(distribution: Distribution, dtype: DType, out: Array | None) -> np.dtype[Any]:
    """The result's dtype: the one asked for, or else that of `out`, or else the default."""
    if out is not None:
        arguments.check_out(out)
        if dtype is None:
            return as_dtype(out.dtype.newbyteorder("="), distribution.dtypes, "out's dtype")
    return distribution.default_dtype if dtype is None else as_dtype(dtype, distribution.dtypes)


class Drawing(np.random.Generator):
    """The plumbing that `Generator`'s distributions share."""

    __slots__ = ("_lock", "_source")

    def __init__(self, bit_generator: np.random.BitGenerator) -> None:
        super().__init__(bit_generator)
        self._lock, self._source = bit_generator.lock, source_of(bit_generator)

    def _draw(self, distribution: Distribution, values: Parameters, size: Size | None, dtype: DType, out: Any) -> Any:
        # A quick test that passes nearly all valid numbers; what fails it gets the full one.
        # It is written out here because a function call is a tenth of a scalar draw.
        plain = True
        for position, kinds, low, high in distribution.quick_tests:
            if type(values[position]) not in kinds or not low < values[position] <= high:
                plain = False
        for relation in distribution.relations:
            plain = plain and not relation.broken(*values)

        # The commonest call, a few values from plain numbers, takes the shortest way.
        if plain and out is None and (size is None or (type(size) is int and 0 < size < DRAWS_FOR_A_TABLE)):
            try:
                address, fill, dtype = distribution.ready[dtype]
            except (KeyError, TypeError):
                program = _program(distribution, resolve_dtype(distribution, dtype, None), False)
                distribution.ready[dtype] = address, fill, dtype = (*program,)  # A plain tuple unpacks faster.
            result = np.empty(size or 1, dtype)
            try:  # Half the cost of a `with`.
                self._lock.acquire()
                if fill(self._source, address, values, result):
                    raise _overflow(dtype)
            finally:
                self._lock.release()
            return result if size else result.item()

        dtype = resolve_dtype(distribution, dtype, out)
        checked, joint = (values, ()) if plain else arguments.check_parameters(distribution, values)
        shape = arguments.result_shape(out.shape if size is None and out is not None else size, joint)
        if out is not None:
            arguments.check_out(out, dtype, shape)
        # A draw that may yet overflow must not touch `out`.
        direct = out is not None and is_fillable(out) and not (distribution.may_overflow and dtype != np.int64)
        result = out if direct else allocate(shape, dtype)
        if result.size:
            self._fill(distribution, [_apart_from(out, value) for value in checked] if direct else checked, result)
        if out is None:
            return result.item() if size is None and not shape else result
        if not direct:
            out[...] = result
        return out

    def _fill(self, distribution: Distribution, checked: Sequence[Any], result: Array) -> None:
        varying, domains = np.ndarray in map(type, checked), distribution.parameters.values()
        values: Parameters
        if varying:
            values = tuple(map(arguments.as_source, checked, itertools.repeat(result.shape), domains))
        else:
            values = tuple(map(arguments.as_plain, checked, domains))
            tabulate = distribution.tabulate if result.size >= DRAWS_FOR_A_TABLE else None
            if tabulate and (table := tabulate(values, result.size // DRAWS_PER_ENTRY)):
                distribution, values = TABULATED, table
        program = _program(distribution, result.dtype, varying)
        self._run(program, values, result, -(-result.size // BLOCK), distribution.nanoseconds * (1 + varying))

    def _run(self, program: Program, values: Parameters, result: Array, blocks: int, nanoseconds: float) -> None:
        """Fill a C-contiguous array, whose values take about `nanoseconds` each."""
        flat = np.asarray(result).ravel()
        if blocks == 1:
            with self._lock:
                overflows = program.fill_short(self._source, program.address, values, flat)
        else:
            arguments = take_key(self), program.address, values, flat
            overflows = fill_blocks(blocks, nanoseconds * flat.size / blocks, *arguments) != DONE
        if overflows:
            raise _overflow(result.dtype)


def is_fillable(out: Array) -> bool:
    return out.flags.c_contiguous and out.flags.aligned and out.dtype.isnative


def require_contiguous(out: Array, alternative: str, parameter: Any = None) -> None:
    """Refuse the layouts that NumPy refuses, in the four methods where it has an `out` of its own."""
    arguments.check_out(out)
    if not (is_fillable(out) or (is_fillable(out.T) and np.ndim(parameter) == 0)):
        raise ValueError(
            "Supplied output array must be contiguous (in C order, with an array parameter), aligned and in native "
            f"byte order, as in NumPy; {alternative}(out=) takes any layout"
        )


def _apart_from(out: Array, parameter: Any) -> Any:
    """A parameter that filling `out` will not change."""
    if isinstance(parameter, np.ndarray) and np.may_share_memory(out, parameter):
        return frozen(parameter.copy())
    return parameter


def _overflow(dtype: DType) -> OverflowError:
    return OverflowError(f"a draw does not fit dtype={dtype}; use a wider one")
