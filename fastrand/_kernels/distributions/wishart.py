"""Small Wishart matrices by Bartlett's decomposition (1933), with a vector lane for each matrix.

A draw is (L A)(L A)ᵀ. L is the scale's Cholesky factor, and A is lower triangular: standard normals,
under a diagonal whose squares are chi-squared with df, df - 1... degrees of freedom.
"""

import math

import numpy as np

from fastrand._core.compile import Address, Array, by_address, i64, inline, u64
from fastrand._core.llvm.generators import open_stream
from fastrand._core.llvm.intrinsics import fma, memory_at, stack
from fastrand._core.streams import Key
from fastrand._kernels.distributions.driver import FILLED
from fastrand._kernels.distributions.gamma import chisquare
from fastrand._kernels.distributions.normal import fill_normals
from fastrand._kernels.distributions.parameters import read_operands

MOST_DIMENSIONS = 16  # Beyond this, matrix products in BLAS are faster.
TOGETHER = 32  # Matrices. With that many dimensions, their triangles fill most of L1.
MATRICES_PER_BLOCK = 16 * TOGETHER
CAPACITY = TOGETHER * MOST_DIMENSIONS * (MOST_DIMENSIONS + 1) // 2
OPERANDS = (0, 0, 0, 0, 0), 0, 0.0  # L, the dimension, df.


@inline
def _start(row: int, column: int) -> int:
    """Where the matrices' entries at this place lie side by side."""
    return u64(TOGETHER * ((row * (row + 1) >> 1) + column))


@inline
def _clear(sums: Array) -> None:
    for m in range(TOGETHER):
        sums[m] = 0.0


@by_address
def fill_wisharts(key: Key, block: int, address: Address, out: Address, size: int) -> int:
    given, p, df = read_operands(address, OPERANDS)
    factor, matrices = memory_at(given[0], p * p, np.float64), memory_at(out, size, np.float64)
    stream, triangles, sums = open_stream(key, block), stack(CAPACITY, np.float64), stack(TOGETHER, np.float64)
    stop = min(size // (p * p), (block + 1) * MATRICES_PER_BLOCK)
    for first in range(block * MATRICES_PER_BLOCK, stop, TOGETHER):
        for row in range(p):
            if row:
                fill_normals(stream, triangles[_start(row, 0) :], row * TOGETHER)
            chisquare(stream, sums, (df - row,))
            for m in range(TOGETHER):
                triangles[_start(row, row) + u64(m)] = math.sqrt(sums[m])
        for row in range(p - 1, -1, -1):  # A becomes L A, from the last row, which no other needs.
            for column in range(row + 1):
                _clear(sums)
                for k in range(column, row + 1):
                    weight, start = factor[u64(row * p + k)], _start(k, column)
                    for m in range(TOGETHER):
                        sums[m] = fma(weight, triangles[start + u64(m)], sums[m])
                for m in range(TOGETHER):
                    triangles[_start(row, column) + u64(m)] = sums[m]
        for row in range(p):
            for column in range(row + 1):
                _clear(sums)
                for k in range(column + 1):
                    left, right = _start(row, k), _start(column, k)
                    for m in range(TOGETHER):
                        sums[m] = fma(triangles[left + u64(m)], triangles[right + u64(m)], sums[m])
                for m in range(min(TOGETHER, stop - first)):
                    corner = (first + m) * p * p
                    matrices[u64(corner + row * p + column)] = matrices[u64(corner + column * p + row)] = sums[m]
    return i64(FILLED)
