"""What is prepared once for weighted draws from each row of a CSR graph. A task is ROWS rows."""

import numpy as np

from fastrand._core.compile import Array, i64, u64
from fastrand._core.llvm.intrinsics import leading_zeros, reinterpret
from fastrand._core.tasks import DONE, runs, step
from fastrand._kernels.common.alias import fill_table

ROWS = 256


@runs
def build_aliases(first: int, stop: int, scratch: Array, indptr: Array, weights: Array, buckets: Array) -> int:
    """An alias table for each row. One of zeros gets a table whose every draw is beyond its end.

    `scratch` has two words for each edge of the longest row.
    """
    scaled, order = reinterpret(scratch[: len(scratch) // 2], np.float64), scratch[len(scratch) // 2 :]
    for row in range(first * ROWS, min(stop * ROWS, len(indptr) - 1)):
        start, end = i64(indptr[row]), i64(indptr[row + 1])
        given, table, greatest, total = weights[start:end], buckets[start:end], 0.0, 0.0
        if len(given) > len(scaled):
            return row
        for weight in given:
            greatest = max(greatest, weight)
        if greatest == 0:
            for i in range(len(table)):
                table[i] = ~u64(0) >> u64(leading_zeros(u64(len(table))))
            continue
        for i in range(len(given)):
            scaled[i] = given[i] / greatest
            total += scaled[i]
        fill_table(scaled, total, table, reinterpret(order, np.int64))
    return DONE


@step
def share_out(task: int, indptr: Array, weights: Array, shares: Array) -> None:
    """Each edge's share of its row's weight."""
    for row in range(task * ROWS, min((task + 1) * ROWS, len(indptr) - 1)):
        start, end = i64(indptr[row]), i64(indptr[row + 1])
        given, out, greatest, total = weights[start:end], shares[start:end], 0.0, 0.0
        for weight in given:
            greatest = max(greatest, weight)
        for i in range(len(given)):
            out[i] = given[i] / greatest if greatest else 0.0
            total += out[i]
        for i in range(len(given)):
            out[i] /= max(total, 1.0)


@step
def accumulate_rows(task: int, indptr: Array, weights: Array, totals: Array) -> None:
    """Each row's running totals, which serve any first part of it as an alias table cannot."""
    for row in range(task * ROWS, min((task + 1) * ROWS, len(indptr) - 1)):
        total = 0.0
        for edge in range(u64(indptr[row]), u64(indptr[row + 1])):
            total += weights[edge]
            totals[edge] = total
