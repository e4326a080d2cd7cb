"""Draws from one categorical distribution for each row."""

import math
from typing import NoReturn

import numpy as np

from fastrand._core.checks import allocate
from fastrand._core.compile import Array
from fastrand._core.streams import fold_in
from fastrand._core.tasks import DONE, blocks
from fastrand._kernels.common.search import WINDOW
from fastrand._kernels.sampling import categorical
from fastrand._sampling.alias import build_buckets, fill_from_buckets
from fastrand._sampling.arguments import check_weights, name_of, read_weights

MIN_ALIAS_DRAWS = 2048  # For each row. Fewer do not pay for a table, nor do fewer than an eighth of its length.


def _explain(values: Array, row: int, logits: bool) -> NoReturn:
    name = "logits" if logits else "weights"
    if not logits:
        check_weights(values, name)
    elif (bad := ~(values < np.inf)).any():
        place = int(np.argmax(bad))
        raise ValueError(f"{name_of(name, place, values.shape)}={values.flat[place]} must be finite or -inf")
    nothing = "-inf" if logits else "zero"
    raise ValueError(f"{name_of(name, row, values.shape[:-1])} is all {nothing}, so nothing can be drawn")


def fill_categorical(key: Array, values: Array, logits: bool, out: Array) -> None:
    """Fill the flat `out` with the same number of draws from each row of `values`, which is (..., n)."""
    n = values.shape[-1]
    rows = values.size // n
    draws = len(out) // rows
    by_alias = draws >= max(MIN_ALIAS_DRAWS, n // 8)
    direct = 0 if by_alias else draws  # With no draws, the kernel only checks.
    rows_each = max(1, categorical.TILE // (n + 4 * direct))
    nanoseconds = min(rows, rows_each) * (n * (1 if logits or draws > 1 else 0.2) + 10 * direct)
    kernel = categorical.from_logits if logits else categorical.from_weights
    scratch = n + WINDOW + logits * n * min(rows, rows_each)
    fault = kernel(
        blocks(rows, rows_each), nanoseconds, key, values.ravel(), n, out, direct, rows_each, scratch=scratch
    )
    if fault != DONE:
        _explain(values, fault, logits)
    if by_alias:
        for row, weights in enumerate(values.reshape(rows, n)):
            buckets = build_buckets(read_weights(categorical.exponentiate(weights) if logits else weights, copy=True))
            fill_from_buckets(fold_in(key, row), buckets, out[row * draws : (row + 1) * draws])


def draw_categorical(key: Array, values: Array, logits: bool, shape: tuple[int, ...]) -> Array:
    """Draws of `shape`, to which the leading axes of `values` broadcast."""
    batch = values.shape[:-1]
    if shape == batch or not batch or 0 in shape:
        out = allocate(shape, np.int64)
        if values.size:
            fill_categorical(key, values, logits, out.ravel())
        return out
    # The kernel keeps each row's draws together, so the axes that tell rows apart come first.
    padded = (1,) * (len(shape) - len(batch)) + batch
    axes = sorted(range(len(shape)), key=lambda axis: padded[axis] == 1)
    out = allocate(math.prod(shape), np.int64)
    fill_categorical(key, values, logits, out)
    return np.ascontiguousarray(out.reshape([shape[axis] for axis in axes]).transpose(np.argsort(axes)))
