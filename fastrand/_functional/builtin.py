"""The built-in ops: each a schema over a public function."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, ParamSpec, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fastrand._core.checks import Size, as_dtype, as_integer, as_real, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.rng import RngLike, bit_generator_of
from fastrand._functional.registry import make_op
from fastrand._functional.results import Outputs
from fastrand._functional.schemas import CountSpec, read_schema
from fastrand._generator.generator import Generator
from fastrand._generator.random_gamma import random_gamma
from fastrand._sampling.distinct import sample_unique, uniform_sampling
from fastrand._unique.api import unique, unique_with_counts
from fastrand.vision._subpolicy import RandomSelectSubpolicy

P = ParamSpec("P")
_NO_AXES = ()
FLOAT32_MAX = float(np.finfo(np.float32).max)


class Device(TypedDict, total=False):
    device_option: Literal["cpu"] | None


class Common(Device, total=False):
    """What every op takes, spelled out for type checkers. These never reach the functions below."""

    num_output: int | None


def _op(
    *outputs: str, inputs: CountSpec | None = None, counts: CountSpec | None = None, in_place: Mapping[int, int] = {}
) -> Callable[[Callable[P, Any]], Callable[P, Outputs]]:
    return lambda function: make_op(
        function, read_schema(function, function.__name__, outputs, inputs, counts, in_place)
    )


def _generator(rng: RngLike) -> Generator:
    return rng if isinstance(rng, Generator) else Generator(bit_generator_of(rng))


def _fill_shape(input: Any, shape: Size | None, input_as_shape: bool, extra_shape: Size) -> int | tuple[int, ...]:
    if input is None:
        if input_as_shape:
            raise ValueError("input_as_shape=True needs an input")
        leading = () if shape is None else as_shape(shape, "shape")
    elif shape is not None:
        raise ValueError("shape= cannot be given with an input, which sets the shape itself")
    else:
        leading = as_shape(input, "input") if input_as_shape else tuple(np.shape(input))
    shape = leading if extra_shape is _NO_AXES else leading + as_shape(extra_shape, "extra_shape")
    return shape[0] if len(shape) == 1 else shape  # A plain length takes the generator's shortest path.


def _integer_range(least: Any, most: Any, dtype: np.dtype[Any]) -> tuple[int, int]:
    limit = 2 ** (8 * dtype.itemsize - 1)
    least = as_integer(least, "min", -limit, limit - 1)
    return least, as_integer(most, "max", least, limit - 1)


class BuiltinOps:
    __slots__ = ()

    @staticmethod
    @_op("out", "index", "count")
    def UniqueWithCounts(x: ArrayLike, /, *, dtype: DTypeLike = np.int64, **_: Unpack[Common]) -> Any:
        """Count a 1-D array in first-seen order.

        Parameters
        ----------
        x, dtype
            As for `fastrand.unique_with_counts`.

        Returns
        -------
        Outputs
            (out, index, count).

        Examples
        --------
        >>> fr.Functional.UniqueWithCounts([7, 7, 3]).count
        array([2, 1])
        """
        return unique_with_counts(x, dtype)

    @staticmethod
    @_op("unique", "remapping", counts=(1, 2))
    def Unique(x: ArrayLike, /, *, num_output: int | None = None, **_: Unpack[Device]) -> Any:
        """Find the sorted distinct values.

        Parameters
        ----------
        x
            As for `fastrand.unique`.
        num_output
            1 for the values alone, which is quicker.

        Returns
        -------
        Outputs
            (unique, remapping): the values, and each element's place in them.

        Examples
        --------
        >>> fr.Functional.Unique([7, 7, 3]).remapping
        array([1, 1, 0])
        """
        return unique(x) if num_output == 1 else unique(x, return_inverse=True)

    @staticmethod
    @_op("samples")
    def RandomGamma(
        shape: Size,
        alpha: ArrayLike,
        beta: ArrayLike = 1.0,
        /,
        *,
        dtype: DTypeLike | None = None,
        rng: RngLike = None,
        **_: Unpack[Common],
    ) -> Any:
        """Draw from gamma distributions.

        Parameters
        ----------
        shape, alpha, beta, dtype, rng
            As for `fastrand.random_gamma`. `beta` is a rate.

        Returns
        -------
        Outputs
            (samples,).

        Examples
        --------
        >>> fr.Functional.RandomGamma([4], [1.0, 2.0], rng=0).samples.shape
        (4, 2)
        """
        return random_gamma(shape, alpha, beta, dtype=dtype, rng=rng)

    @staticmethod
    @_op("samples", "sampling_prob")
    def UniformSampling(
        input_record: ArrayLike, /, *, num_samples: int, num_elements: int, rng: RngLike = None, **_: Unpack[Common]
    ) -> Any:
        """Add distinct other ids to some given ones.

        Parameters
        ----------
        input_record, num_samples, num_elements, rng
            As for `fastrand.uniform_sampling`.

        Returns
        -------
        Outputs
            (samples, sampling_prob).

        Examples
        --------
        >>> fr.Functional.UniformSampling([9], num_samples=3, num_elements=10).samples[0].item()
        9
        """
        return uniform_sampling(input_record, num_samples, num_elements, rng=rng)

    @staticmethod
    @_op("output")
    def UniqueUniformFill(
        input: ArrayLike | None = None,
        avoid: ArrayLike | None = None,
        /,
        *,
        min: int,
        max: int,
        dtype: DTypeLike = np.int32,
        shape: Size | None = None,
        input_as_shape: bool = False,
        extra_shape: Size = _NO_AXES,
        rng: RngLike = None,
        **_: Unpack[Common],
    ) -> Any:
        """Fill an array with distinct integers.

        Parameters
        ----------
        input, shape, input_as_shape, extra_shape
            The shape, as for every fill op.
        avoid
            Integers that are never drawn.
        min, max
            The range, with both included.
        dtype
            int32 or int64.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            (output,).

        Raises
        ------
        ValueError
            If the range, less `avoid`, is too small for the shape.

        Examples
        --------
        >>> sorted(fr.Functional.UniqueUniformFill(shape=[3], min=4, max=6).output.tolist())
        [4, 5, 6]
        """
        size, dtype = _fill_shape(input, shape, input_as_shape, extra_shape), as_dtype(dtype, (np.int32, np.int64))
        min, max = _integer_range(min, max, dtype)
        if avoid is not None:
            ids = as_array(avoid, "avoid", "iu")
            avoid = ids[(ids >= min) & (ids <= max)].astype(np.int64) - min
        try:
            drawn = sample_unique(max - min + 1, math.prod(as_shape(size)), exclude=avoid, rng=rng)
        except ValueError as error:
            raise ValueError(f"shape {size} cannot be filled from min={min} to max={max}: {error}") from None
        drawn += min
        return drawn.astype(dtype, copy=False).reshape(size)

    @staticmethod
    @_op("output")
    def UniformFill(
        input: ArrayLike | None = None,
        /,
        *,
        min: float = 0.0,
        max: float = 1.0,
        shape: Size | None = None,
        input_as_shape: bool = False,
        extra_shape: Size = _NO_AXES,
        rng: RngLike = None,
        **_: Unpack[Common],
    ) -> Any:
        """Fill an array with uniform float32.

        Parameters
        ----------
        input, shape, input_as_shape, extra_shape
            The shape, as for every fill op.
        min, max
            The range, with `max` left out.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            (output,).

        Raises
        ------
        ValueError
            If `max` is below `min`, or either is beyond float32.

        Examples
        --------
        >>> fr.Functional.UniformFill(shape=[2, 3], max=5).output.shape
        (2, 3)
        """
        min = as_real(min, "min", -FLOAT32_MAX, FLOAT32_MAX)
        max = as_real(max, "max", min, FLOAT32_MAX)
        return _generator(rng).uniform(
            min, max, _fill_shape(input, shape, input_as_shape, extra_shape), dtype=np.float32
        )

    @staticmethod
    @_op("output")
    def UniformIntFill(
        input: ArrayLike | None = None,
        /,
        *,
        min: int = 0,
        max: int = 1,
        shape: Size | None = None,
        input_as_shape: bool = False,
        extra_shape: Size = _NO_AXES,
        rng: RngLike = None,
        **_: Unpack[Common],
    ) -> Any:
        """Fill an array with uniform int32.

        Parameters
        ----------
        input, shape, input_as_shape, extra_shape
            The shape, as for every fill op.
        min, max
            The range, with both included.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            (output,).

        Raises
        ------
        ValueError
            If `max` is below `min`, or either is beyond int32.

        Examples
        --------
        >>> fr.Functional.UniformIntFill(shape=[2], min=4, max=4).output
        array([4, 4], dtype=int32)
        """
        min, max = _integer_range(min, max, np.dtype(np.int32))
        return _generator(rng).integers(
            min, max, _fill_shape(input, shape, input_as_shape, extra_shape), np.int32, True
        )

    @staticmethod
    @_op("output")
    def GaussianFill(
        input: ArrayLike | None = None,
        /,
        *,
        mean: float = 0.0,
        std: float = 1.0,
        shape: Size | None = None,
        input_as_shape: bool = False,
        extra_shape: Size = _NO_AXES,
        rng: RngLike = None,
        **_: Unpack[Common],
    ) -> Any:
        """Fill an array with normal float32.

        Parameters
        ----------
        input, shape, input_as_shape, extra_shape
            The shape, as for every fill op.
        mean, std
            The mean and the standard deviation.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            (output,).

        Raises
        ------
        ValueError
            If `std` is negative, or either is beyond float32.

        Examples
        --------
        >>> fr.Functional.GaussianFill(np.zeros((2, 3)), std=0.1).output.shape
        (2, 3)
        """
        mean, std = as_real(mean, "mean", -FLOAT32_MAX, FLOAT32_MAX), abs(as_real(std, "std", 0, FLOAT32_MAX))
        return _generator(rng).normal(
            mean, std, _fill_shape(input, shape, input_as_shape, extra_shape), dtype=np.float32
        )

    @staticmethod
    @_op(inputs=(1, None), counts=(1, None))
    def RandomSelectSubpolicy(
        *columns: Any, policy: RandomSelectSubpolicy | Sequence[Any], rng: RngLike = None, **_: Unpack[Common]
    ) -> Any:
        """Apply one random sub-policy to a row.

        Parameters
        ----------
        *columns
            The row's columns.
        policy
            A `RandomSelectSubpolicy`, or its list.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            The columns afterwards.

        Examples
        --------
        >>> fr.Functional.RandomSelectSubpolicy(-2, policy=[[(abs, 1.0)]], num_output=1)[0]
        2
        """
        if not isinstance(policy, RandomSelectSubpolicy):
            policy = RandomSelectSubpolicy(policy, rng=rng)
        elif rng is not None:
            policy = RandomSelectSubpolicy(policy.policy, rng=rng)
        return policy(*columns)

    @staticmethod
    @_op("x", in_place={0: 0})
    def Shuffle(x: Array | list[Any], /, *, axis: int = 0, rng: RngLike = None, **_: Unpack[Common]) -> Any:
        """Shuffle in place.

        Parameters
        ----------
        x, axis
            As for `fastrand.Generator.shuffle`.
        rng
            A seed or a generator.

        Returns
        -------
        Outputs
            (x,).

        Examples
        --------
        >>> sorted(fr.Functional.Shuffle([3, 1, 2]).x)
        [1, 2, 3]
        """
        _generator(rng).shuffle(x, axis)
        return (x,)
