"""Grouping strings, and rows of several columns, by their fingerprints."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs.columns import Values
from fastrand._core.inputs.text import Text
from fastrand._kernels.common.packing import keys_of
from fastrand._kernels.common.take import take
from fastrand._kernels.hash.fingerprints import add_to_fingerprints, numbers_match, text_matches
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import SEED, Source, column_source, number_source
from fastrand._unique.numbers import Wanted, first_seen

TRIES = 8  # Among ten million distinct values, one try in 400,000 fails.
V = TypeVar("V", Array, Text, Values)


def seeds(after: int = SEED) -> Iterator[int]:
    """Seeds to try until no two fingerprints collide. They run out only if the values keep changing."""
    yield from range(after + 1, after + 1 + TRIES)
    raise RuntimeError("the keys changed while they were being read; copy them first if another thread writes to them")


def taken(values: V, positions: Array) -> V:
    if isinstance(values, Text):
        return Text(take(values.spans, positions), values.owner, values.binary)
    return take(values, positions)


def fingerprints(columns: Sequence[Values], seed: int) -> Source:
    """One key for each row of some 1-D columns of numbers or strings."""
    prints = scratch.empty(len(columns[0]), np.uint64)
    for number, column in enumerate(columns):
        add_to_fingerprints(column if isinstance(column, Text) else column_source(column), seed, not number, prints)
    return number_source(prints)


def _matches(column: Values, first: Array, inverse: Array) -> bool:
    if not isinstance(column, Text):
        return numbers_match(column_source(column), keys_of(column_source(take(column, first))), inverse)
    return text_matches(column, *taken(column, first).gathered(), inverse)  # Side by side, they take less cache.


def group_by_fingerprint(columns: Sequence[Values], wanted: Wanted) -> Groups:
    """Group the one or more rows of such columns in first-seen order, with NaNs equal."""
    inverse = scratch.empty(len(columns[0]), wanted.dtype)
    for seed in seeds():
        groups = first_seen(fingerprints(columns, seed), inverse)
        if groups.first.size == inverse.size or all(_matches(column, groups.first, inverse) for column in columns):
            break
    return groups if wanted.inverse else groups._replace(inverse=np.empty(0, wanted.dtype))
