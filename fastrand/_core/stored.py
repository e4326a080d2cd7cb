"""The samplers' pickled state: a versioned dict of built-in types, from which their tables are rebuilt."""

from typing import Any

import numpy as np

from fastrand._core.compile import Array

VERSION = 1


def pack(**fields: Any) -> dict[str, Any]:
    """Each array, which is 1-D, becomes its little-endian type code and bytes."""
    return {"version": VERSION} | {
        name: _pack_array(value) if isinstance(value, np.ndarray) else value for name, value in fields.items()
    }


def _pack_array(array: Array) -> dict[str, Any]:
    little = array.astype(array.dtype.newbyteorder("<"), copy=False)
    return {"dtype": little.dtype.str, "data": little.tobytes()}


def unpack(state: dict[str, Any], *names: str) -> list[Any]:
    if state.get("version") != VERSION:
        raise ValueError(f"this sampler was stored in format {state.get('version')!r}; upgrade fastrand to read it")
    values = (state[name] for name in names)
    return [np.frombuffer(value["data"], value["dtype"]) if isinstance(value, dict) else value for value in values]
