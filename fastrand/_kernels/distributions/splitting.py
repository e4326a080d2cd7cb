"""Multinomial and multivariate hypergeometric rows, by halving.

A row's total is split between the two halves of its categories, then each half's between its
quarters, and so on. All splits at one depth are independent, so they fill tiles however the work
is shaped: many short rows, or one long one. A part that got nothing costs no draw.
"""

from collections.abc import Callable

import numpy as np

from fastrand._core.compile import Address, Array, by_address, entry, f64, helper, i64, inline, u64
from fastrand._core.llvm.generators import open_stream
from fastrand._core.llvm.intrinsics import memory_at, stack
from fastrand._core.streams import Key
from fastrand._kernels.distributions.binomial import count_rarer
from fastrand._kernels.distributions.driver import BLOCK, FILLED
from fastrand._kernels.distributions.hypergeometric import hypergeometric
from fastrand._kernels.distributions.parameters import STEP, read_operands

OPERANDS = (0, 0, 0, 0, 0), (0, 0, 0, 0, 0), 0  # Each row's total; its halves; the number of categories.


@inline
def rounding_of(itemsize: int) -> float:
    """How far from 1 a sum of probabilities may be and count as 1: NumPy's figure, or for short floats `choice`'s."""
    return 2.0**-5 if itemsize == 2 else 2.0**-11.5 if itemsize == 4 else 1e-12


@inline
def add_exactly(total: float, lost: float, x: float) -> tuple[float, float]:
    """Add x to a sum, and what rounding takes from it to `lost` (Knuth's two-sum)."""
    grown = total + x
    added = grown - total
    return grown, lost + ((total - (grown - added)) + (x - added))


@inline
def last_share(pvals: Array, rounding: float) -> float:
    """The last category's probability, which is what the others leave; -1 if `pvals` are not probabilities.

    If all sum to 1 within `rounding` it is as given, so that rounding alone gives it no share.
    """
    others, lost, last, valid = 0.0, 0.0, 0.0, len(pvals) > 0
    for j in range(len(pvals)):
        others, lost = add_exactly(others, lost, last)
        last = f64(pvals[j])
        valid &= (last >= 0) & (last <= 1)
    left = (1.0 - others) - lost
    if not valid or left < -rounding:
        return -1.0
    return last if abs(left - last) <= rounding else max(left, 0.0)


@entry
def fill_halves(weights: Array, halves: Array, categories: int, rounding: float) -> bool:
    """For each split of each row, store the weights of its two halves, at the category where the second starts.

    A difference of running sums would lose a small weight beside large ones. `weights` is used up.
    Given any `rounding` they are probabilities, and the result is whether they are valid.
    """
    for start in range(0, weights.size, categories):
        own, pairs = weights[start : start + categories], halves[2 * start :]
        if rounding:
            own[-1] = last_share(own, rounding)
            if own[-1] < 0:
                return False
        half = 1
        while half < categories:
            for middle in range(half, categories, 2 * half):
                pairs[u64(2 * middle)], pairs[u64(2 * middle + 1)] = own[u64(middle - half)], own[u64(middle)]
                own[u64(middle - half)] += own[u64(middle)]
            half *= 2
    return True


@inline
def rows_per_block(categories: int) -> int:
    return max(1, BLOCK // categories)


def _row_filler(split: Callable[[Array, Array, Array, Array, Array], None], weight: type) -> by_address:
    """The filler whose ``split(stream, out, totals, lefts, rights)`` draws the right-hand shares.

    Both arrays among its OPERANDS repeat if they are short.
    """

    @by_address
    def fill_block(key: Key, block: int, address: Address, target: Address, length: int) -> int:
        of_totals, of_halves, categories = read_operands(address, OPERANDS)
        row_totals, halves = (
            memory_at(of_totals[0], of_totals[1], np.int64),
            memory_at(of_halves[0], of_halves[1], weight),
        )
        stream, out = open_stream(key, block), memory_at(target, length, np.int64)
        totals, shares, places = stack(STEP, np.int64), stack(STEP, np.int64), stack(STEP, np.uint64)
        lefts, rights = stack(STEP, weight), stack(STEP, weight)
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
            row, column, weights = 0, 0, 2 * first * categories % halves.size
            while row < counts.size:
                size = 0
                while size < STEP and row < counts.size:
                    slot, total, pair = u64(size), counts[u64(row + column)], u64(weights + 2 * (column + half))
                    totals[slot], places[slot] = total, row + column
                    lefts[slot], rights[slot] = halves[pair], halves[pair + u64(1)]
                    size += total > 0
                    column += 2 * half
                    if column + half >= categories:
                        row, column, weights = row + categories, 0, weights + 2 * categories
                        weights = weights if weights < halves.size else 0
                if size:
                    split(stream, shares[:size], totals, lefts, rights)
                for i in range(size):
                    counts[places[i]], counts[places[i] + u64(half)] = totals[i] - shares[i], shares[i]
            half //= 2
        return i64(FILLED)

    return fill_block


@helper
def _with_replacement(stream: Array, out: Array, totals: Array, lefts: Array, rights: Array) -> None:
    """The lighter half's share is drawn: the heavier one's probability could round to 1."""
    trials, odds = stack(STEP, np.float64), stack(STEP, np.float64)
    for i in range(out.size):
        trials[i], odds[i] = totals[i], min(lefts[i], rights[i]) / max(lefts[i], rights[i])
    count_rarer(stream, out, (trials, odds))
    for i in range(out.size):
        out[i] = totals[i] - out[i] if rights[i] > lefts[i] else out[i]


@helper
def _without_replacement(stream: Array, out: Array, totals: Array, lefts: Array, rights: Array) -> None:
    hypergeometric(stream, out, (rights, lefts, totals))


MULTINOMIAL = _row_filler(_with_replacement, np.float64)
MULTIVARIATE_HYPERGEOMETRIC = _row_filler(_without_replacement, np.int64)
