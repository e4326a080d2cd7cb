"""The shape, dtype and `out` of a result whose last axes belong to one draw."""

from typing import Any

import numpy as np

from fastrand._core.checks import Size, allocate, check_out, is_plain
from fastrand._core.compile import Array
from fastrand._generator.arguments import result_shape


def shape_of(size: Size | None, joint: tuple[int, ...], own: tuple[int, ...], out: Array | None) -> tuple[int, ...]:
    """The draws' shape, to which the parameters' `joint` one broadcasts, followed by each draw's `own`."""
    return result_shape(out.shape[: -len(own)] if size is None and out is not None else size, joint) + own


def workspace(shape: tuple[int, ...], working: Any, dtype: np.dtype[Any], out: Array | None) -> Array:
    """Check `out`, and return it if the work can be done there, or else a new array."""
    if out is not None and is_plain(check_out(out, dtype, shape)) and dtype == working:
        return np.asarray(out)
    return allocate(shape, working)


def deliver(result: Array, dtype: np.dtype[Any], out: Array | None) -> Array:
    if out is None:
        return result.astype(dtype, copy=False)
    if not np.may_share_memory(result, out):
        out[...] = result
    return out
