"""Lazy random arrays."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks

from fastrand._core import launch
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.rng import RngLike, take_key
from fastrand._generator import arguments, generator
from fastrand._generator.closed_form import ClosedFormMethods
from fastrand._generator.discrete import DiscreteMethods
from fastrand._generator.elementary import ElementaryMethods
from fastrand._generator.gamma_family import GammaMethods
from fastrand._generator.integers import IntegerMethods
from fastrand._generator.normal_family import NormalMethods

_ELEMENT_WISE = ElementaryMethods, NormalMethods, GammaMethods, ClosedFormMethods, IntegerMethods, DiscreteMethods
_OPTIONS = "dtype", "endpoint", "method"  # The arguments that are not parameters of a distribution.


class Generator:
    """Lazy Dask arrays from each element-wise distribution of `fastrand.Generator`. Make one with `default_rng`.

    Each method takes the same arguments, with `chunks` (as in `dask.array`, "auto" by default) in
    place of `out`. A parameter may itself be a Dask array, whose values are checked when it is
    computed. For given chunks, the values are the same on every scheduler and on every computation.

    Parameters
    ----------
    bit_generator : numpy.random.BitGenerator
        Each call takes one key from it, when the lazy array is made.

    Examples
    --------
    >>> import fastrand.dask
    >>> fastrand.dask.Generator(np.random.PCG64(0)).poisson(3.0, size=10, chunks=5).chunks
    ((5, 5),)
    """

    __module__ = "fastrand.dask"

    def __init__(self, bit_generator: np.random.BitGenerator) -> None:
        self.bit_generator = bit_generator

    def spawn(self, n_children: int) -> list["Generator"]:
        """Make independent generators.

        Parameters
        ----------
        n_children : int

        Returns
        -------
        list of Generator

        Examples
        --------
        >>> import fastrand.dask
        >>> len(fastrand.dask.default_rng(0).spawn(2))
        2
        """
        return [type(self)(child) for child in self.bit_generator.spawn(n_children)]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bit_generator,)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


def default_rng(seed: RngLike = None) -> Generator:
    """Make a lazy `Generator`.

    Parameters
    ----------
    seed : None, int, sequence of ints, SeedSequence, BitGenerator or Generator
        As for `fastrand.default_rng`.

    Returns
    -------
    Generator

    Raises
    ------
    TypeError, ValueError
        If `seed` is none of these, or is negative.

    Examples
    --------
    >>> import fastrand.dask
    >>> x = fastrand.dask.default_rng(0).gamma(2.5, size=10**6, chunks=10**5)
    >>> round(float(x.mean().compute()), 1)
    2.5
    """
    return seed if isinstance(seed, Generator) else Generator(generator.default_rng(seed).bit_generator)


def _draw_chunk(
    *blocks: Array, method: str, key: Array, names: list[str], fixed: dict[str, Any], block_info: Any
) -> Any:
    own = block_info[None]
    number = np.ravel_multi_index(own["chunk-location"], own["num-chunks"]) if own["num-chunks"] else 0
    rng = generator.Generator(np.random.Philox(key=key, counter=[0, number, 0, 0]))
    with launch.single_threaded():
        return getattr(rng, method)(**dict(zip(names, blocks, strict=True)), **fixed, size=own["chunk-shape"])


def _lazy(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method, ("__name__", "__doc__"))
    def draw(self: Generator, *args: Any, chunks: Any = "auto", **kwargs: Any) -> Any:
        fixed = signature.bind(self, *args, **kwargs).arguments
        del fixed["self"]
        if fixed.pop("out", None) is not None:
            raise TypeError("out= cannot be given for a lazy array; use dask.array.store")
        size = fixed.pop("size", None)
        arrays = {
            name: fixed.pop(name) if isinstance(value, da.Array) else as_array(fixed.pop(name), name)
            for name, value in list(fixed.items())
            if name not in _OPTIONS and (isinstance(value, da.Array) or np.ndim(value))
        }
        if any(np.isnan(array.shape).any() for array in arrays.values()):
            raise ValueError("a parameter has unknown chunk sizes; call compute_chunk_sizes() on it first")
        shape = arguments.result_shape(size, arguments.joint_shape({name: a.shape for name, a in arrays.items()}))

        # A trial on no elements finds the dtype, and every fault that can be known before computing.
        nothing = (0,) + (1,) * len(shape)
        trial = {name: np.empty(nothing, a.dtype) if isinstance(a, da.Array) else a for name, a in arrays.items()}
        dtype = method(generator.default_rng(0), **trial, **fixed, size=(0, *shape) if arrays else ()).dtype

        chunks = normalize_chunks(chunks, shape, dtype=dtype)
        blocks = [_in_step(array, chunks) for array in arrays.values()]
        key = take_key(self.bit_generator)
        task = functools.partial(_draw_chunk, method=method.__name__, key=key, names=list(arrays), fixed=fixed)
        meta = np.empty((0,) * len(shape), dtype)
        return da.map_blocks(task, *blocks, chunks=chunks, dtype=dtype, meta=meta, token=method.__name__)

    draw.__qualname__ = f"Generator.{method.__name__}"
    kept = [parameter for parameter in signature.parameters.values() if parameter.name != "out"]
    chunks = inspect.Parameter("chunks", inspect.Parameter.KEYWORD_ONLY, default="auto")
    draw.__signature__ = inspect.Signature([*kept, chunks])  # type: ignore[attr-defined]
    return draw


def _in_step(parameter: Any, chunks: tuple[tuple[int, ...], ...]) -> Any:
    """The parameter as a Dask array with the result's chunks. Along axes where it repeats, its blocks are views."""
    parameter = parameter[(None,) * (len(chunks) - parameter.ndim)]
    own = tuple(cuts if length != 1 else (1,) for length, cuts in zip(parameter.shape, chunks, strict=True))
    lazy = parameter.rechunk(own) if isinstance(parameter, da.Array) else da.from_array(parameter, own)
    return da.broadcast_to(lazy, tuple(map(sum, chunks)), chunks)


for _family in _ELEMENT_WISE:
    for _name, _method in vars(_family).items():
        if not _name.startswith("_"):
            setattr(Generator, _name, _lazy(_method))
