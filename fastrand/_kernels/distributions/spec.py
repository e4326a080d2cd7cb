"""What the driver and the facade need to know about a distribution."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array, inline
from fastrand._core.llvm.hints import likely
from fastrand._kernels.distributions.parameters import Parameters, any_outside, converted
from fastrand._kernels.distributions.tiles import ScalarSampler, TileSampler

LEAST = math.ulp(0.0)
GREATEST = float(np.finfo(np.float64).max)


class Domain(NamedTuple):
    """The values that a parameter may take, ends included. A `low` of 0.0 excludes -0.0, as NumPy does."""

    text: str
    low: float = -math.inf
    high: float = math.inf
    nan: bool = False  # Whether NaN is let through, to give NaN.
    dtype: type[np.generic] = np.float64

    def limits(self) -> tuple[float, float, bool]:
        """For `any_outside`, in the parameter's own type."""
        if self.dtype is np.float64:
            return float(self.low), float(self.high), self.nan
        return np.int64(max(self.low, -(2**63))), np.int64(min(self.high, 2**63 - 1)), False  # type: ignore[return-value]


ANY = Domain("a number", nan=True)
FINITE = Domain("finite", -GREATEST, GREATEST)
NON_NEGATIVE = Domain("non-negative", 0.0, nan=True)
POSITIVE = Domain("positive", LEAST, nan=True)
POSITIVE_FINITE = Domain("positive and finite", LEAST, GREATEST)
PROBABILITY = Domain("between 0 and 1", -0.0, 1.0)
POSITIVE_PROBABILITY = Domain("above 0 and at most 1", LEAST, 1.0)
BITS = Domain("an integer", dtype=np.int64)
COUNT = Domain("non-negative", 0.0, dtype=np.int64)


class Relation(NamedTuple):
    """A condition on several parameters. `broken` takes them all, as numbers or as arrays."""

    broken: Callable[..., Any]
    text: str
    error: type[Exception] = ValueError


# Each maps the dtypes that users may ask for, the default first, to the one that the tile fills.
FLOATS = {np.float64: np.float64, np.float32: np.float64}
NATIVE_FLOATS = {np.float64: np.float64, np.float32: np.float32}
INTEGER_TYPES = np.int64, np.int32, np.int16, np.int8, np.uint64, np.uint32, np.uint16, np.uint8
COUNTS = dict.fromkeys(INTEGER_TYPES, np.int64)


def _or_broken(refuses: Callable[[Parameters], bool], relation: Relation) -> Callable[[Parameters], bool]:
    broken = inline(relation.broken)
    return inline(lambda values: refuses(values) | broken(*values))


class Distribution:
    """A law's two samplers, with the names and domains of its parameters in order.

    `nanoseconds` is the rough cost of a value, which decides when threads are worth waking.
    `tabulate`, given plain parameters and a limit on its length, may return an alias table and its first count.
    """

    def __init__(
        self,
        tile: TileSampler,
        one: ScalarSampler | None,
        nanoseconds: float,
        parameters: Mapping[str, Domain],
        *relations: Relation,
        dtypes: Mapping[Any, Any] = FLOATS,
        tabulate: Callable[..., tuple[Any, ...] | None] | None = None,
    ) -> None:
        self.tile, self.nanoseconds, self.parameters, self.relations = tile, nanoseconds, parameters, relations
        self.one: Any = one
        self.dtypes = {np.dtype(asked): filled for asked, filled in dtypes.items()}
        self.default_dtype = next(iter(self.dtypes))
        self.tabulate, self.may_overflow = tabulate, dtypes is COUNTS
        self.zeros = tuple(domain.dtype(0) for domain in parameters.values())
        self.routes: dict[Any, Any] = {}  # The facade's, for `small.draw_small`, by spelling of dtype.

    @functools.cached_property
    def refuses(self) -> Callable[[Parameters], bool]:
        """The compiled test of one element's parameters."""
        limits = tuple(domain.limits() for domain in self.parameters.values())
        return functools.reduce(_or_broken, self.relations, inline(lambda values: any_outside(values, limits)))

    @functools.cached_property
    def one_or_fault(self) -> ScalarSampler:
        """The scalar sampler for numbers of any type. Bad ones give NaN, -1 or False."""
        one, refuses, zeros = self.one, self.refuses, self.zeros
        fault = {"f": math.nan, "i": -1, "b": False}[self.default_dtype.kind]

        @inline
        def guarded(lane: Array, *given: float) -> Any:
            values = converted(given, zeros)
            return one(lane, *values) if likely(not refuses(values)) else fault

        return guarded
