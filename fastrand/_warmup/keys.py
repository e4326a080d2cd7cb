"""Calls that reach the kernels of `Vocabulary`, `isin` and the groups."""

from functools import partial
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._unique.group_sampling import sample_groups
from fastrand._unique.grouping import group_indices
from fastrand._unique.membership import isin
from fastrand._unique.vocabulary import Vocabulary
from fastrand._warmup._table import Example, integers
from fastrand._warmup.unique import long_tail


def _encoded(known: Any, asked: Any) -> Array:
    return Vocabulary(known).encode(asked)


def _pruned(known: Any, asked: Any) -> tuple[Array, ...]:
    v = Vocabulary(known).prune(min_count=2)
    return v.values, v.counts, v.encode(asked, dtype=np.int32)


def _ids(size: int) -> tuple[Array, Array]:
    return long_tail(size), long_tail(size // 4 + 1, seed=1)


def _strings(size: int) -> tuple[Array, ...]:
    return tuple(ids.astype(str).astype(object) for ids in _ids(size))


def _rows(size: int) -> tuple[dict[str, Array], ...]:
    return tuple({"a": ids % 100, "b": (ids % 7).astype("U1")} for ids in _ids(size))


def _users(size: int) -> tuple[Array]:
    return (integers(size // 12 + 1, size),)


EXAMPLES = [
    Example("Vocabulary of ids", _encoded, _ids),
    Example("Vocabulary of strings", _encoded, _strings),
    Example("Vocabulary of rows, pruned", _pruned, _rows, (10, 5000)),
    Example("isin", isin, _ids),
    Example("group_indices", group_indices, _users),
    Example("sample_groups, k", partial(sample_groups, k=3, rng=0), _users),
    Example("sample_groups, fraction", partial(sample_groups, fraction=0.3, rng=0), _users),
    Example("sample_groups, with replacement", partial(sample_groups, k=3, replace=True, rng=0), _users),
]
