"""What the driver and the facade need to know about a distribution."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastrand._kernels.distributions.tiles import Tile

LEAST = math.ulp(0.0)
GREATEST = float(np.finfo(np.float64).max)


class Domain(NamedTuple):
    """The values that a parameter may take, ends included. A `low` of 0.0 excludes -0.0, as NumPy does."""

    text: str
    low: float = -math.inf
    high: float = math.inf
    nan: bool = False  # Whether NaN is let through, to give NaN.
    dtype: type[np.generic] = np.float64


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


class Distribution:
    """A tile function, with the names and domains of its parameters in order.

    `nanoseconds` is the rough cost of a value, which decides when threads are worth waking.
    `tabulate`, given plain parameters and a limit on its length, may return `table.TABULATED`'s.
    """

    def __init__(
        self,
        tile: Tile,
        nanoseconds: float,
        parameters: Mapping[str, Domain],
        *relations: Relation,
        dtypes: Mapping[Any, Any] = FLOATS,
        tabulate: Callable[..., tuple[Any, ...] | None] | None = None,
    ) -> None:
        self.tile, self.nanoseconds, self.parameters, self.relations = tile, nanoseconds, parameters, relations
        self.dtypes = {np.dtype(asked): filled for asked, filled in dtypes.items()}
        self.default_dtype = next(iter(self.dtypes))
        self.tabulate, self.may_overflow = tabulate, dtypes is COUNTS
        # For the facade's shortest path: what a plain parameter looks like, and programs by spelling of dtype.
        self.quick_tests = tuple(
            (position, {int, float}, max(domain.low, -GREATEST), min(domain.high, GREATEST))
            if domain.dtype is np.float64
            else (position, {int}, int(max(domain.low, -(2**63))) - 1, min(domain.high, 2**63 - 1))
            for position, domain in enumerate(parameters.values())
        )
        self.ready: dict[Any, Any] = {}
