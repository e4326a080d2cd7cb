"""Weighted draws without replacement: which algorithm serves which request."""

import math

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.streams import row_key
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.common.search import TILE, WINDOW
from fastrand._kernels.sampling import race, sum_tree
from fastrand._kernels.sampling.floyd import MAX_K, table_words
from fastrand._kernels.sampling.negatives import weighted_negatives
from fastrand._kernels.sampling.successive import successive_rows
from fastrand._sampling.alias import build_buckets
from fastrand._sampling.arguments import Weights, read_weights

MAX_COPIED = 1 << 14  # The most weights that a row copies: with their totals, they stay in L2.
# One row without items, for draws that avoid nothing but each other.
EMPTY_INDPTR, NO_ITEMS = frozen(np.zeros(2, np.int64)), frozen(np.zeros(WINDOW, np.int32))


def row_tasks(rows: int, k: int, nanoseconds_a_draw: float) -> tuple[int, float, int]:
    """Group rows of k draws into tasks of about a TILE: (tasks, nanoseconds for each, rows in each)."""
    rows_each = max(1, TILE // max(k, 1))
    return blocks(rows, rows_each), min(rows, rows_each) * (k + 1) * nanoseconds_a_draw, rows_each


class Urn:
    """Fixed weights, prepared for draws that avoid a row's items and each other."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.buckets = build_buckets(weights)
        tree = np.zeros(2 * len(self.buckets))
        # Scaled up as far as it goes, so that the faintest weights are not subnormal.
        scale = 2.0 ** min(1000, 1001 - math.frexp(weights.total)[1])
        sum_tree.build_tree(weights.values, scale, tree)
        self.tree = frozen(tree)

    def fill_avoiding(
        self, key: Array, out: Array, rows: Array, indptr: Array, items: Array, most: int, replace: bool
    ) -> int:
        """Fill the 2-D `out`. Returns the place of a row that is out of range or has over `most` items, or DONE."""
        k = out.shape[1]
        tasks, nanoseconds, rows_each = row_tasks(len(rows), k, 15)
        unfinished = np.empty(len(rows), np.bool_)
        arguments = key, rows, indptr, items, out.ravel(), self.weights.positive, most, k, replace, rows_each
        scratch = table_words(1 if replace else min(k, self.weights.positive))
        fault = weighted_negatives(tasks, nanoseconds, *arguments, self.buckets, unfinished, scratch=scratch)
        if fault == DONE and np.count_nonzero(unfinished):
            rows, part = rows[unfinished], out[unfinished]
            drawn = np.sort(part[:, : 0 if replace else k])
            longest = int((indptr[rows + 1] - indptr[rows]).max()) + k
            arguments_left = key, self.tree, rows, indptr, items, drawn, part, replace
            sum_tree.finish_rows(len(rows), 100 * longest, *arguments_left, scratch=sum_tree.scratch_words(longest))
            out[unfinished] = part
        return fault

    def fill(self, key: Array, out: Array) -> None:
        """Fill each row of the 2-D `out` with successive draws."""
        self.fill_avoiding(key, out, frozen(np.zeros(len(out), np.int64)), EMPTY_INDPTR, NO_ITEMS, 0, False)


def _find_deadline(key: Array, weights: Weights, k: int, counts: Array) -> float:
    """The root of a deadline that surely k items meet, and not many more; `counts` is left as it gives them."""
    wanted = 1.05 * k + 4 * math.sqrt(k) + 4
    early, late = -math.inf, math.inf
    guess = math.log(wanted) - math.log(weights.total) if 2 * wanted < weights.positive else math.inf
    boldness = 1.5  # Heavy items take more than their share, so the count grows more slowly than the deadline.
    while True:
        root = math.exp(guess / 2) if guess < 1400 else math.inf
        race.count_arrivals(counts.shape[1], 0.4 * race.BLOCK, key, weights.values, root, counts)
        may, surely = counts.sum(axis=1).tolist()
        if root == math.inf:
            return root
        if surely < k and may < weights.positive:
            early = guess
        elif may > 4 * wanted and guess - early > 0.1:
            late = guess
        else:
            return root
        if late < math.inf and early > -math.inf:
            guess = (early + late) / 2 if late - early > 0.1 else late
        elif early == -math.inf:
            return root
        else:
            guess, boldness = guess + boldness * math.log(wanted / max(surely, 1)), 2 * boldness


def run_race(key: Array, weights: Weights, out: Array) -> bool:
    """Fill the 1-D `out` with successive draws, in a few passes over the weights. False if they changed between two."""
    counts = np.empty((2, blocks(len(weights.values), race.BLOCK)), np.int64)
    root = _find_deadline(key, weights, len(out), counts)
    ends = counts[0].cumsum()
    items, times = np.empty(ends[-1], np.int64), np.empty(ends[-1])
    nanoseconds = 0.4 * race.BLOCK + 10 * len(items) / len(ends)
    fault = race.time_arrivals(len(ends), nanoseconds, key, weights.values, root, ends, items, times)
    if fault != DONE or len(items) < len(out):
        return False
    packed = np.empty_like(items)
    race.pack_times(times, packed)
    packed.sort()
    race.list_winners(times, packed, items, out)
    return True


def _private(weights: Weights, k: int) -> Weights:
    """A copy that no other thread can change."""
    copy = read_weights(weights.values, copy=True)
    if copy.positive < k:
        raise ValueError(f"k={k} exceeds the {copy.positive} positive weights left after they changed during the call")
    return copy


def fill_weighted(key: Array, weights: Weights, out: Array) -> None:
    """Fill each row of the 2-D int64 `out` with successive draws. At least that many weights were positive."""
    (rows, k), n = out.shape, len(weights.values)
    if n <= MAX_COPIED and (rows < 16 or n <= 16 * k):
        done = successive_rows(rows, n + 20 * k, key, weights.values, out.ravel(), k, scratch=2 * n + WINDOW) == DONE
    elif rows >= 16 and n > 16 * k and k <= MAX_K:  # Enough rows to pay for an alias table, and few repeats.
        Urn(_private(weights, k)).fill(key, out)
        done = True
    else:
        done = all(run_race(row_key(key, row), weights, out[row]) for row in range(rows))
    if not done:
        fill_weighted(key, _private(weights, k), out)
