"""Tables that are part of the compiled code."""

import decimal
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from fastrand._core.llvm.emit import Definition, intrinsic

TABLE = types.Array(types.float64, 1, "C", readonly=True)


@functools.cache
def computed(make: Callable[[], Sequence[Any]]) -> NDArray[Any]:
    """``make()`` as float64. Its decimal arithmetic, unlike the math library's, is the same on every system."""
    with decimal.localcontext(decimal.Context(prec=24, rounding=decimal.ROUND_HALF_EVEN, traps=[])):
        return np.array(make(), np.float64)


def constant_table(make: Callable[[], Sequence[Any]]) -> Callable[[], NDArray[Any]]:
    """An intrinsic that gives `computed`'s array, which only a process that compiles has to work out."""

    @intrinsic(np.ndarray)
    def table(_: Any) -> Definition:
        return TABLE(), lambda context, b, sig, args: context.make_constant_array(b, TABLE, computed(make))

    return table
