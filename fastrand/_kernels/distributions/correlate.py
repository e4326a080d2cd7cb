"""Turning independent normals into rows of a multivariate normal."""

import numpy as np

from fastrand._core.compile import Array, u64
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.tasks import blocks, step

MOST_DIMENSIONS = 32  # Beyond this a matrix product in BLAS is faster.
ROWS = 64  # With that many dimensions, their normals fill half of L1.
CAPACITY = ROWS * MOST_DIMENSIONS


@step
def _correlate(group: int, whole: Array, factor: Array, mean: Array) -> None:
    values = whole[group * ROWS * mean.size : (group + 1) * ROWS * mean.size]
    normals, sums = stack(CAPACITY, np.float64), stack(ROWS, np.float64)
    rows = values.size // mean.size
    for i in range(values.size):
        normals[i] = values[i]
    for column in range(mean.size):
        for row in range(rows):
            sums[row] = mean[column]
        for k in range(mean.size):
            weight = factor[k, column]
            for row in range(rows):  # The normals are all alike, so they may be read as if transposed.
                sums[row] = fma(weight, normals[u64(k * rows + row)], sums[row])
        for row in range(rows):
            values[u64(row * mean.size + column)] = sums[row]


def correlate_rows(values: Array, factor: Array, mean: Array) -> None:
    """Replace the flat standard normals by rows distributed as ``mean + normals @ factor``."""
    _correlate(blocks(values.size, ROWS * mean.size), 0.1 * ROWS * factor.size, values, factor, mean)
