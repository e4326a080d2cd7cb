"""Weighted draws without replacement: which algorithm serves which request."""

from fastrand._core.compile import Array
from fastrand._core.streams import fold_in
from fastrand._core.tasks import DONE
from fastrand._kernels.common.search import WINDOW
from fastrand._kernels.sampling.floyd import MAX_K
from fastrand._kernels.sampling.successive import successive_rows
from fastrand._sampling.arguments import Weights, read_weights
from fastrand._sampling.race import run_race
from fastrand._sampling.urn import Urn

MAX_COPIED = 1 << 14  # The most weights that a row copies: with their totals, they stay in L2.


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
        done = all(run_race(fold_in(key, row), weights, out[row]) for row in range(rows))
    if not done:
        fill_weighted(key, _private(weights, k), out)
