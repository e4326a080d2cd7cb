"""Rows of weighted draws without replacement, from few enough items that each row may copy the weights."""

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.llvm.generators import open_lane
from fastrand._core.llvm.intrinsics import reinterpret
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.sampling.weights import copy_weights, draw_successively


@runs
def successive_rows(first: int, stop: int, scratch: Array, key: Array, weights: Array, out: Array, k: int) -> int:
    """A task is a row of `k`. `scratch` holds two words for each weight, and a WINDOW. Too few weights are a fault."""
    n, space = len(weights), reinterpret(scratch, np.float64)
    remaining, totals = space[:n], space[n:]
    for row in range(first, stop):
        copy_weights(weights, 0, remaining)
        if not draw_successively(open_lane(key, row), remaining, totals, out[row * k : (row + 1) * k]):
            return row
    return DONE
