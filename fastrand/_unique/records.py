"""Grouping what is not one number: strings, complex numbers, structured values and rows.

Each becomes a row of bytes that are equal exactly when the values are.
"""

import math
from collections.abc import Iterator

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array
from fastrand._core.inputs import frozen
from fastrand._kernels.common.packing import keys_of
from fastrand._kernels.hash.groups import Groups
from fastrand._kernels.hash.keys import WORDS, is_number, number_source
from fastrand._kernels.unique.rows import bytes_decide, groups_are_exact, row_source
from fastrand._unique.fingerprinted import seeds
from fastrand._unique.numbers import Wanted, first_seen
from fastrand._unique.objects import object_codes

FEW_FLOATS = 1 << 12  # For fewer, NumPy's three passes cost less than a launch.
X87_MANTISSA_BITS, X87_BYTES = 63, 10  # The rest of such a long double is padding, and holds anything.


def fields(x: Array) -> Iterator[Array]:
    """The unstructured parts of `x` in order, each with a row for every `x[i]`."""
    if x.dtype.names is None:
        yield x.reshape(len(x), math.prod(x.shape[1:]))
        return
    for place in np.ndindex(x.shape[1:]):
        for name in x.dtype.names:
            yield from fields(x[(slice(None), *place)][name])


def _bytes_of(field: Array) -> Array:
    return np.ascontiguousarray(field).view(np.uint8) if field.itemsize else np.empty((len(field), 0), np.uint8)


def _canonical(field: Array, equal_nan: bool) -> tuple[Array, Array | None]:
    """A field's bytes, with one zero and one NaN; and where its NaNs are, if they must be told apart."""
    if field.dtype.kind in "OT":
        field = object_codes(field.reshape(-1)).reshape(field.shape)
    if field.dtype.kind in "mM" and not equal_nan:
        return _bytes_of(field), np.isnat(field)
    if field.dtype.kind not in "fc":
        return _bytes_of(field.view(np.uint8) != 0 if field.dtype.kind == "b" else field), None
    if is_number(field.dtype) and field.size >= FEW_FLOATS:
        if bytes_decide(flat := frozen(field).reshape(-1)):
            return _bytes_of(flat.reshape(field.shape)), None
        keys = keys_of(number_source(flat), WORDS[field.itemsize])
        return _bytes_of(keys.reshape(field.shape)), None if equal_nan else np.isnan(field)
    with np.errstate(invalid="ignore"):  # A signalling NaN.
        field = np.add(field, 0, order="C")  # -0.0 + 0 is 0.0.
    is_nan = np.isnan(field)
    np.copyto(field, np.nan, where=is_nan)
    data, precision = _bytes_of(field), np.finfo(field.dtype)
    if precision.nmant == X87_MANTISSA_BITS:
        data = data.reshape(len(data), -1, precision.dtype.itemsize)[..., :X87_BYTES].reshape(len(data), -1)
    return data, None if equal_nan else is_nan


def _row_bytes(x: Array, equal_nan: bool) -> Array:
    parts, apart = [], None
    for field in fields(x):
        if field.size:
            data, is_nan = _canonical(field, equal_nan)
            parts.append(data)
            if is_nan is not None and is_nan.any():
                apart = is_nan.any(axis=1) if apart is None else apart | is_nan.any(axis=1)
    if apart is not None:
        parts.append(_bytes_of(np.where(apart, np.arange(len(x)), -1)[:, None]))
    width = sum(part.shape[1] for part in parts)
    if width < 8 and width not in WORDS:
        parts.append(np.zeros((len(x), min(size for size in WORDS if size > width) - width), np.uint8))
    if len(parts) == 1:
        return np.ascontiguousarray(parts[0])
    # Copying each part as one wide element is several times quicker than concatenating short rows.
    packed = np.empty(len(x), [("", f"V{part.shape[1]}") for part in parts if part.size])
    for name, part in zip(packed.dtype.names or (), (part for part in parts if part.size), strict=True):
        packed[name] = np.ascontiguousarray(part).view(packed.dtype[name])[:, 0]
    return _bytes_of(packed[:, None])


def group_records(x: Array, equal_nan: bool, wanted: Wanted) -> Groups:
    """Group the one or more entries along the first axis, in first-seen order."""
    rows = _row_bytes(x, equal_nan)
    n, width = rows.shape
    if width in WORDS:
        words = np.require(rows.reshape(-1).view(WORDS[width]), requirements="A")
        return first_seen(number_source(words), wanted.new_inverse(n))
    inverse = scratch.empty(n, wanted.dtype)
    for seed in seeds():
        source = row_source(rows, seed)
        groups = first_seen(source, inverse)
        if groups_are_exact(source, groups.first, inverse):
            break
    return groups if wanted.inverse else groups._replace(inverse=np.empty(0, wanted.dtype))
