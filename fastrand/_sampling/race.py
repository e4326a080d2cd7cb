"""One weighted sample without replacement from many items: setting the deadline of a race, and running it."""

import math

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.sampling import race
from fastrand._sampling.arguments import Weights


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
