"""Guessing the number of distinct keys, and their range, from a small sample.

The guess only picks an algorithm and a table size. A wrong one costs time, never the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from fastrand._core.compile import Array, i64, serial, u64
from fastrand._core.intrinsics import multiply_high, prefetch
from fastrand._kernels.unique.keys import Source, load, mix, number_source
from fastrand._kernels.unique.table import group_short

LOOKAHEAD = 16


class Estimate(NamedTuple):
    distinct: int
    lowest: int  # Of the keys in the sample.
    highest: int
    may_ascend: bool  # Whether the sampled keys rise with their positions.


@serial
def sample_keys(source: Source, size: int) -> Array:
    """The keys at `size` random positions. Even spacing would miss the repeats in sorted data."""
    n, keys = u64(source.length), np.empty(size, np.uint64)
    for i in range(size):
        prefetch(source.data, i64(multiply_high(mix(u64(i + LOOKAHEAD), 0), n)) * source.width)
        load(source, multiply_high(mix(u64(i), 0), n), keys[i : i + 1])
    return keys


@serial
def _rise_with_position(keys: Array) -> bool:
    for i in range(1, keys.size):
        if keys[i] != keys[i - 1] and (keys[i] > keys[i - 1]) != (mix(u64(i), 0) > mix(u64(i - 1), 0)):
            return False
    return True


def estimate(source: Source) -> Estimate:
    """Chao's estimate, from how many keys a sample holds once and how many twice."""
    keys = sample_keys(source, 4 * math.isqrt(source.length))  # Even among all-distinct keys, eight pairs repeat.
    counts = group_short(number_source(keys), np.empty(0, np.int64)).counts
    once, twice = np.bincount(counts, minlength=3)[1:3].tolist()
    distinct = min(counts.size + once * (once - 1) // (2 * twice + 2), source.length)
    return Estimate(distinct, int(keys.min()), int(keys.max()), _rise_with_position(keys))
