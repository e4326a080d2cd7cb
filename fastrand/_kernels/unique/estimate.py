"""Guessing the number of distinct keys, and their range, from a small sample.

The guess only picks an algorithm and a table size. A wrong one costs time, never the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from fastrand._core.compile import Array, serial, u64
from fastrand._kernels.hash.groups import group_at_once
from fastrand._kernels.hash.keys import Source, mix, number_source, sample_keys

MAX_SAMPLE = 1 << 17
MATTERS = 0.3  # A tail that holds less of the values than this is not worth a closer look.
CLOSER_LOOK = 100  # A long tail is judged on one value in this many; fewer cannot show where it ends.


class Estimate(NamedTuple):
    distinct: int  # Too low if the keys have a long tail of rare ones.
    likely: int  # With such a tail allowed for.
    common: float  # The share of the values whose keys the sample holds (Good, 1953).
    lowest: int  # Of the keys in the sample.
    highest: int
    may_ascend: bool  # Whether the sampled keys rise with their positions.


@serial
def _rise_with_position(keys: Array) -> bool:
    for i in range(1, keys.size):
        if keys[i] != keys[i - 1] and (keys[i] > keys[i - 1]) != (mix(u64(i), 0) > mix(u64(i - 1), 0)):
            return False
    return True


def _frequencies(keys: Array) -> list[int]:
    """How many keys a sample holds; then how many once, twice and three times."""
    counts = group_at_once(number_source(keys), np.empty(0, np.int64)).counts
    return [counts.size, *np.bincount(np.minimum(counts, 4), minlength=4)[1:4].tolist()]


def _skew(once: int, twice: int, thrice: int) -> float:
    """0 if the rare keys are equally common, and 1 if they follow a power law."""
    return min(3 * thrice / twice - 2 * twice / once, 1) if once > twice >= 20 else 0


def _with_long_tail(frequencies: list[int], scale: float) -> float:
    """Extrapolate from a sample, taking the keys' rates as gamma distributed (Fisher, Corbet and Williams, 1943)."""
    seen, once, twice, thrice = frequencies
    if (skew := _skew(once, twice, thrice)) < 0.1:
        return 0
    shape = 2 * twice / once / skew - 1 or 1e-9
    return float(seen + once * (1 - (1 + skew * (scale - 1)) ** -shape) / (shape * skew))


def estimate(source: Source) -> Estimate:
    """Chao's estimate, from how many keys a sample holds once and how many twice."""
    keys = sample_keys(source, 4 * math.isqrt(source.length))  # Even among all-distinct keys, eight pairs repeat.
    seen, once, twice, thrice = frequencies = _frequencies(keys)
    likely = distinct = min(seen + once * (once - 1) // (2 * twice + 2), source.length)
    if _skew(once, twice, thrice) > 0.25:
        size = min(source.length // CLOSER_LOOK, MAX_SAMPLE) if once > MATTERS * keys.size else 0
        frequencies = _frequencies(sample_keys(source, size)) if size > 2 * keys.size else frequencies
        scale = source.length / (size if size > 2 * keys.size else keys.size)
        likely = min(max(distinct, int(_with_long_tail(frequencies, scale))), source.length)
    return Estimate(distinct, likely, 1 - once / keys.size, int(keys.min()), int(keys.max()), _rise_with_position(keys))
