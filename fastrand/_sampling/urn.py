"""Fixed weights, prepared for draws that avoid a row's items and each other."""

import math
from typing import NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._core.streams import fold_in
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.common.search import TILE, WINDOW
from fastrand._kernels.sampling import remainder, sum_tree
from fastrand._kernels.sampling.floyd import long_table_words
from fastrand._kernels.sampling.negatives import COUNT, PADDING, START
from fastrand._kernels.sampling.rejection import FROM_COPIES, ON_TREE, PENDING, SECOND_TRY, weighted_negatives
from fastrand._sampling.alias import build_buckets, fill_from_buckets
from fastrand._sampling.arguments import Weights, read_weights
from fastrand._sampling.race import run_race

# A kernel cannot be interrupted within a row. One that is longer than these is drawn from a copy of the weights.
MAX_REJECTING, MAX_ON_TREE = 1 << 21, 1 << 19
NO_SPANS, NO_EXTRAS = np.empty((0, 2), np.int64), np.zeros(WINDOW, np.int64)


class Avoided(NamedTuple):
    """What each row of a call must not draw. `_kernels/sampling/negatives.py` explains the fields."""

    rows: Array
    indptr: Array
    table: Array
    spans: Array = NO_SPANS
    extras: Array = NO_EXTRAS

    def of(self, chosen: Array) -> "Avoided":
        """The same for some of the rows."""
        return self._replace(rows=frozen(self.rows[chosen]), spans=self.spans[chosen] if len(self.spans) else NO_SPANS)

    def counts(self) -> Array:
        degrees: Array = self.indptr[self.rows + 1] - self.indptr[self.rows]
        return degrees + self.spans[:, COUNT] if len(self.spans) else degrees

    def padded_extras(self) -> Array:
        """A row of extras for each row, filled out with PADDING."""
        if not len(self.spans):
            return np.empty((len(self.rows), 0), np.int64)
        places = np.arange(self.spans[:, COUNT].max())
        extras = self.extras.take(self.spans[:, [START]] + places, mode="clip")
        return np.where(places < self.spans[:, [COUNT]], extras, PADDING)


EMPTY_ROW = frozen(np.zeros(2, np.int64)), frozen(np.zeros(WINDOW, np.int32))


def row_tasks(rows: int, k: int, nanoseconds_a_draw: float) -> tuple[int, float, int]:
    """Group rows of k draws into tasks of about a TILE: (tasks, nanoseconds for each, rows in each)."""
    rows_each = max(1, TILE // max(k, 1))
    return blocks(rows, rows_each), min(rows, rows_each) * (k + 1) * nanoseconds_a_draw, rows_each


class Urn:
    """Draws by rejection; then, for rows that reject too many, on a sum tree. The weights must be a private copy."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.buckets = build_buckets(weights)
        tree = np.zeros(2 * len(self.buckets))
        # Scaled up as far as it goes, so that the faintest weights are not subnormal.
        scale = 2.0 ** min(1000, 1001 - math.frexp(weights.total)[1])
        sum_tree.build_tree(weights.values, scale, tree)
        self.tree = frozen(tree)

    def fill(self, key: Array, out: Array) -> None:
        """Fill each row of the 2-D `out` with successive draws."""
        self.fill_avoiding(key, out, Avoided(frozen(np.zeros(len(out), np.int64)), *EMPTY_ROW), 0, False)

    def fill_avoiding(self, key: Array, out: Array, avoided: Avoided, most: int, replace: bool) -> int:
        """Fill the 2-D `out`. Returns the place of a row that is out of range or avoids over `most` items, or DONE."""
        is_long = out.shape[1] > MAX_REJECTING
        fault, unfinished = self._reject(key, out[:, :0] if is_long else out, avoided, most, replace, False)
        if fault == DONE and is_long:
            for row, left in zip(out, self.weights.positive - avoided.counts(), strict=True):
                row[:] = PADDING
                row[: len(row) if replace and left else left] = PENDING
            self._finish_from_copies(fold_in(key, FROM_COPIES), out, avoided, replace)
        elif fault == DONE and np.count_nonzero(unfinished):
            part = out[unfinished]
            self._finish(key, part, avoided.of(unfinished), replace)
            out[unfinished] = part
        return fault

    def _reject(
        self, key: Array, out: Array, avoided: Avoided, most: int, replace: bool, again: bool
    ) -> tuple[int, Array]:
        """(The fault, whether each row is unfinished)."""
        (rows, k), population = out.shape, self.weights.positive
        tasks, nanoseconds, rows_each = (
            (rows, 100 * (k + avoided.counts().max()), 1) if again else row_tasks(rows, k, 15)
        )
        unfinished = np.empty(rows, np.bool_)
        arguments = key, *avoided, out.ravel(), population, most, k, replace, rows_each, self.buckets, unfinished, again
        scratch = long_table_words(1 if replace else min(k, population))
        return weighted_negatives(tasks, nanoseconds, *arguments, scratch=scratch), unfinished

    def _finish(self, key: Array, out: Array, avoided: Avoided, replace: bool) -> None:
        """Replace each PENDING."""
        k = out.shape[1]
        unfinished = self._reject(fold_in(key, SECOND_TRY), out, avoided, self.weights.positive, replace, True)[1]
        is_long = avoided.counts() + k > MAX_ON_TREE
        for stage, finish, chosen in (
            (ON_TREE, self._finish_on_tree, unfinished & ~is_long),
            (FROM_COPIES, self._finish_from_copies, unfinished & is_long),
        ):
            if chosen.any():
                part = out[chosen]
                finish(fold_in(key, stage), part, avoided.of(chosen), replace)
                out[chosen] = part

    def _finish_on_tree(self, key: Array, out: Array, avoided: Avoided, replace: bool) -> None:
        taken = np.sort(np.hstack([out[:, : 0 if replace else None], avoided.padded_extras()]))
        longest = int(avoided.counts().max()) + taken.shape[1] + out.shape[1]
        arguments = key, self.tree, avoided.rows, avoided.indptr, avoided.table, taken, out, replace
        remainder.finish_rows(len(out), 100 * longest, *arguments, scratch=remainder.scratch_words(longest))

    def _finish_from_copies(self, key: Array, out: Array, avoided: Avoided, replace: bool) -> None:
        for r, (row, extras, sample) in enumerate(zip(avoided.rows, avoided.padded_extras(), out, strict=True)):
            done, stop = np.count_nonzero(sample >= 0), np.count_nonzero(sample != PADDING)
            if done == stop:
                continue
            values = self.weights.values.copy()
            values[avoided.table[avoided.indptr[row] : avoided.indptr[row + 1]]] = 0
            values[extras[extras >= 0]] = 0
            if replace:
                fill_from_buckets(fold_in(key, r), build_buckets(read_weights(values)), sample[done:stop])
            else:
                values[sample[:done]] = 0
                run_race(fold_in(key, r), read_weights(values), sample[done:stop])
