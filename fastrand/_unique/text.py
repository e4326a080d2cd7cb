"""Strings of varying length as fixed-width UTF-8, which compares and sorts as they do.

Each function returns None for what that cannot stand in for: other objects, a NUL, which padding
would hide, or a few strings so long that the rows would be mostly padding.
"""

import sys
from typing import Any

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels.unique.text import padded
from fastrand._unique.objects import SLICE

MIN_STRINGS = 500  # A dict is quicker for fewer.


def from_objects(x: Array) -> Array | None:
    """For a 1-D array of objects or of StringDType."""
    if x.size < MIN_STRINGS or not isinstance(x[0], str):
        return None
    text = bytearray(b"\0")
    try:
        for start in range(0, x.size, SLICE):
            text += "\0".join([*x[start : start + SLICE].tolist(), ""]).encode(errors="surrogatepass")
    except TypeError:
        return None
    data = np.frombuffer(text, np.uint8)
    edges = np.flatnonzero(data == 0) + 1
    return padded(data, edges, terminated=True) if edges.size == x.size + 1 else None


def from_arrow(x: Any) -> tuple[Array, Any] | None:
    """For a long Arrow or pandas column of Arrow strings without nulls. Also returns it as one Arrow array."""
    arrow = sys.modules.get("pyarrow")
    if arrow is None:
        return None
    if getattr(getattr(x, "dtype", None), "storage", None) == "pyarrow":
        x = arrow.array(getattr(x, "array", x))
    if not isinstance(x, arrow.Array | arrow.ChunkedArray) or x.type not in (arrow.string(), arrow.large_string()):
        return None
    if len(x) < MIN_STRINGS or x.null_count:
        return None
    x = x.cast(arrow.large_string())
    if isinstance(x, arrow.ChunkedArray):
        x = x.chunk(0) if x.num_chunks == 1 else x.combine_chunks()
    _, offsets, characters = x.buffers()
    edges = np.frombuffer(offsets, np.int64)[x.offset : x.offset + len(x) + 1]
    rows = padded(np.frombuffer(characters or b"", np.uint8), edges, terminated=False)
    return None if rows is None else (rows, x)
