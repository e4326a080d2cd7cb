"""Grouping keys that already ascend, as ids in a sorted log do. Their runs are the groups, in either order."""

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.tasks import step
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import TILE, Source, load
from fastrand._kernels.unique.runs import BLOCK, FIND_NS, Runs


@step
def _find_descent(block: int, source: Source, found: Array) -> None:
    keys = stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, source.length), TILE - 1):  # Tiles overlap by one.
        if found[0]:
            return
        length, descents = min(TILE, source.length - start), 0
        load(source, start, keys[:length])
        for i in range(length - 1):
            descents += keys[i] > keys[i + 1]
        if descents:
            found[0] = True


def group_presorted(source: Source, inverse: Array) -> Groups | None:
    """Group a source if its keys ascend. Fills `inverse` unless it is empty; counts take its dtype."""
    found = np.zeros(1, np.bool_)
    _find_descent(-(-source.length // BLOCK), BLOCK * FIND_NS, source, found)
    if found[0]:
        return None
    first, counts = Runs(source).in_place(inverse)
    return Groups(first, inverse, counts.astype(inverse.dtype, copy=False))
