"""Turning rows of gammas, or of their logarithms, into Dirichlet rows."""

import numpy as np

from fastrand._core.compile import Array, f64, serial, u64
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits
from fastrand._core.tasks import blocks, step
from fastrand._core.vmath import exp

GROUP = 2048  # Values taken through every pass together, while they are in L1.


@step
def _normalise(group: int, size: int, whole: Array, categories: int, logarithms: bool) -> None:
    values = whole[group * size : (group + 1) * size]
    if logarithms:
        for start in range(0, values.size, categories):
            top = -np.finfo(np.float64).max  # Finite, so that a row of -inf becomes zeros.
            for j in range(categories):
                top = max(top, values[u64(start + j)])
            for j in range(categories):
                values[u64(start + j)] -= top
        for i in range(values.size):
            values[i] = exp(values[i])
    for start in range(0, values.size, categories):
        row = values[start : start + categories]
        # Four sums in a fixed order: faster than one, and the same on every CPU.
        a = b = c = d = 0.0
        for j in range(0, categories - 3, 4):
            a, b, c, d = a + row[u64(j)], b + row[u64(j + 1)], c + row[u64(j + 2)], d + row[u64(j + 3)]
        for j in range(categories & -4, categories):
            a += f64(row[u64(j)])
        total = (a + b) + (c + d)
        factor = 1.0 / total if total > 0 else 0.0
        for j in range(categories):
            row[j] *= factor


def normalise_rows(values: Array, categories: int, logarithms: bool) -> None:
    """Scale each row of the flat `values` to sum to 1, in place."""
    size = categories * max(1, GROUP // categories)
    _normalise(blocks(values.size, size), size * (1 + logarithms), size, values, categories, logarithms)


@serial
def peak_range(alpha: Array, categories: int) -> tuple[float, float]:
    """The least and the greatest of the rows' largest concentrations. The greatest is not finite if any is bad."""
    # Doubles from 0 up order as their bits do, with NaN and negatives after them; and integers vectorise.
    least, most = bits_from_float(np.inf), u64(0)
    for start in range(0, alpha.size, max(categories, 1)):
        peak = u64(0)
        for j in range(categories):
            peak = max(peak, bits_from_float(alpha[u64(start + j)]))
        least, most = min(least, peak), max(most, peak)
    return float_from_bits(least), float_from_bits(min(most, bits_from_float(np.inf)))
