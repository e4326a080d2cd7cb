"""Multinomial and multivariate hypergeometric rows, by halving.

A row's total is split between the two halves of its categories, then each half's between its
quarters, and so on. All splits at one depth are independent, so they fill tiles however the work
is shaped: many short rows, or one long one. A part that got nothing costs no draw.
"""

from collections.abc import Callable

import numpy as np

from fastrand._core.compile import Array, by_address, entry, helper, i64, inline, u64
from fastrand._core.llvm.generators import open_stream
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.streams import Key
from fastrand._kernels.distributions.binomial import binomial
from fastrand._kernels.distributions.driver import BLOCK
from fastrand._kernels.distributions.hypergeometric import hypergeometric
from fastrand._kernels.distributions.parameters import STEP, Parameters

ROUNDING = 1e-12  # How far from 1 a sum of probabilities may be and still count as 1, as in NumPy.


@entry
def fill_sums(weights: Array, sums: Array, categories: int, limit: float) -> float:
    """Fill each row of `sums` with the running sums of its weights, from 0.

    Returns the greatest sum short of a last weight, or -1 if a weight is not between 0 and `limit`.
    A limit of 1 means probabilities, of which the last is made up to 1.
    """
    most = 0.0
    for row in range(sums.size // (categories + 1)):
        own, target = weights[row * categories : (row + 1) * categories], sums[row * (categories + 1) :]
        total = lost = 0.0
        target[0] = 0
        for j in range(categories):
            if not 0 <= own[j] <= limit:
                return -1.0
            most = max(most, total + lost)
            grown = total + own[j]
            lost += (total - grown) + own[j] if total > own[j] else (own[j] - grown) + total  # Neumaier's sum.
            total = grown
            target[j + 1] = max(total + lost, target[j])
        # Rounding alone must not give a share to a last category of probability 0.
        if limit == 1 and categories and abs(total + lost - 1) > ROUNDING:
            target[categories] = max(target[categories - 1], 1)
    return most


@inline
def rows_per_block(categories: int) -> int:
    return max(1, BLOCK // categories)


def _row_filler(split: Callable[[Array, Array, Array, Array, Array], None]) -> by_address:
    """The block function whose ``split(stream, out, totals, lefts, rights)`` draws the right-hand shares.

    Its parameters are each row's total, the running sums of each row's weights from 0, and the
    number of categories. Both arrays repeat if they are short.
    """

    @by_address
    def fill_block(key: Key, block: int, parameters: Parameters, out: Array) -> int:
        row_totals, sums, categories = parameters
        stream = open_stream(key, block)
        totals, shares, places = stack(STEP, np.int64), stack(STEP, np.int64), stack(STEP, np.uint64)
        lefts, rights = stack(STEP, sums.dtype), stack(STEP, sums.dtype)
        first = block * rows_per_block(categories)
        counts = out[first * categories : (first + rows_per_block(categories)) * categories]
        for i in range(counts.size):
            counts[i] = 0
        index = first % row_totals.size
        for row in range(0, counts.size, categories):
            counts[u64(row)] = row_totals[u64(index)]
            index = index + 1 if index + 1 < row_totals.size else 0

        half = 1
        while 2 * half < categories:
            half *= 2
        while half and categories > 1:
            row, column, weights = 0, 0, first * (categories + 1) % sums.size
            while row < counts.size:
                size = 0
                while size < STEP and row < counts.size:
                    start, middle = sums[u64(weights + column)], sums[u64(weights + column + half)]
                    end = sums[u64(weights + min(column + 2 * half, categories))]
                    slot, total = u64(size), counts[u64(row + column)]
                    totals[slot], lefts[slot], rights[slot], places[slot] = (
                        total,
                        middle - start,
                        end - middle,
                        row + column,
                    )
                    size += total > 0
                    column += 2 * half
                    if column + half >= categories:
                        row, column, weights = row + categories, 0, weights + categories + 1
                        weights = weights if weights < sums.size else 0
                if size:
                    split(stream, shares[:size], totals, lefts, rights)
                for i in range(size):
                    counts[places[i]], counts[places[i] + u64(half)] = totals[i] - shares[i], shares[i]
            half //= 2
        return i64(0)

    return fill_block


@helper
def _with_replacement(stream: Array, out: Array, totals: Array, lefts: Array, rights: Array) -> None:
    for i in range(out.size):
        rights[i] /= lefts[i] + rights[i]
    binomial(stream, out, (totals, rights))


@helper
def _without_replacement(stream: Array, out: Array, totals: Array, lefts: Array, rights: Array) -> None:
    hypergeometric(stream, out, (rights, lefts, totals))


MULTINOMIAL = _row_filler(_with_replacement)
MULTIVARIATE_HYPERGEOMETRIC = _row_filler(_without_replacement)
