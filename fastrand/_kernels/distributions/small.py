"""Small draws, done in one trip from Python: reading the arguments, taking a key and making the result.

These functions return None, with the generator untouched, for whatever they do not recognise and
for any bad argument. The facade's general way then gives the same values, or words the error.
"""

import numpy as np

from fastrand._core import objects
from fastrand._core.compile import Address, Array, f64, helper, i64, inline, u64
from fastrand._core.llvm.intrinsics import address_of, bits_from_float, call, memory_at, reinterpret, stack
from fastrand._core.objects import (
    FLOAT,
    NOT_A_NUMBER,
    PLAIN,
    REAL,
    SIGNED,
    WHOLE,
    WRITEABLE,
    ArrayFields,
    Object,
    fields_of,
    known,
    new_none,
    read_number,
    tuple_item,
    type_of,
)
from fastrand._core.rng import is_current, key_of
from fastrand._kernels.distributions.driver import BLOCK, FILLED
from fastrand._kernels.distributions.loading import ENCODINGS, FLOAT32, FLOAT64, INT32, INT64
from fastrand._kernels.distributions.parameters import OPERAND_WORDS, Operand

# The int64 *routes* of one distribution and dtype: three fillers, each 0 until it is compiled; a bit for each
# parameter that is an integer; the most values to draw from plain parameters; the dtype; and `loading.LOADERS`.
SCALAR_FILLER, PLAIN_FILLER, VARYING_FILLER, INTEGER_PARAMETERS, MOST_PLAIN, RESULT_DTYPE, LOADER_TABLE = range(7)
ROUTE_WORDS, ENCODING_COUNT = 7, len(ENCODINGS)
MOST_AXES = 8
ROWS_AXES = MOST_AXES + 1
MOST_IN_ROWS = 256  # Values in all, where rows are drawn by a scalar sampler.
ALL_OPERAND_WORDS = 4 * OPERAND_WORDS
MOST_UNDER_THE_GIL = 256  # Values; releasing it takes about as long as drawing 50.
UNREADABLE = -1


@inline
def _encoding_of(array: ArrayFields) -> int:
    kind, itemsize = objects.kind_and_size(array.dtype)
    if array.flags & PLAIN != PLAIN or (itemsize != 8 and itemsize != 4) or (kind != FLOAT and kind != SIGNED):
        return UNREADABLE
    return (FLOAT64 if itemsize == 8 else FLOAT32) if kind == FLOAT else INT64 if itemsize == 8 else INT32


@inline
def _only_number(data: Address, encoding: int) -> tuple[int, int, float]:
    """`read_number`, for an array of one element."""
    if encoding == FLOAT64 or encoding == FLOAT32:
        return REAL, 0, memory_at(data, 1, np.float64)[0] if encoding == FLOAT64 else memory_at(data, 1, np.float32)[0]
    whole = memory_at(data, 1, np.int64)[0] if encoding == INT64 else memory_at(data, 1, np.int32)[0]
    return WHOLE, whole, f64(whole)


@inline
def _set_operand(operands: Array, k: int, operand: Operand) -> None:
    for word in range(OPERAND_WORDS):
        operands[u64(k * OPERAND_WORDS + word)] = operand[word]


@helper
def _read_size(size: Object, shape: Array) -> int:
    """Put an integer, or a tuple or list of them, at the end of `shape`, and return how many there were."""
    if type_of(size) != known("tuple") and type_of(size) != known("list"):
        form, shape[MOST_AXES - 1], _ = read_number(size)
        return 1 if form == WHOLE else UNREADABLE
    items = objects.snapshot(size)
    ndim: int = objects.tuple_size(items) if items and objects.tuple_size(items) <= MOST_AXES else UNREADABLE
    for axis in range(ndim):
        form, shape[MOST_AXES - ndim + axis], _ = read_number(tuple_item(items, axis))
        if form != WHOLE:
            ndim = UNREADABLE
            break
    objects.decref(items)
    return ndim


@helper
def _broadcast(array: ArrayFields, shape: Array, ndim: int, fixed: bool) -> int:
    """Broadcast the last `ndim` of `shape` with the array's, unless that would change a `fixed` one. Returns ndim."""
    if array.ndim > (ndim if fixed else MOST_AXES):
        return UNREADABLE
    for back in range(1, array.ndim + 1):
        length = memory_at(array.shape, array.ndim, np.int64)[array.ndim - back]
        if back > ndim or (shape[MOST_AXES - back] == 1 and not fixed):
            shape[MOST_AXES - back] = length
        elif length != 1 and length != shape[MOST_AXES - back]:
            return UNREADABLE
    return max(ndim, array.ndim)


@helper
def _cycle(array: ArrayFields, shape: Array) -> tuple[int, int]:
    """An `Operand`'s length and repeat. The length is 0 if the array repeats between two axes on which it varies."""
    length, repeat, covered = 1, 1, 1
    for back in range(1, array.ndim + 1):
        own = memory_at(array.shape, array.ndim, np.int64)[array.ndim - back]
        if own != 1:
            if length == 1:
                repeat = covered
            elif length * repeat != covered:
                return 0, 0
            length *= own
        covered *= shape[MOST_AXES - back]
    return length, repeat


@inline
def _count(shape: Array, most: int) -> int:
    """The product, or 0 if it is not from 1 to `most`."""
    count = 1
    for length in shape:
        count *= length
        if not (0 < length <= most and count <= most):
            return 0
    return count


@inline
def _as_object(cell: Array, dtype: Object) -> Object:
    """The Python number in `cell`, which holds an int64, a float64 or a float32."""
    kind, itemsize = objects.kind_and_size(dtype)
    if kind == FLOAT:
        real = reinterpret(cell, np.float64)[0] if itemsize == 8 else reinterpret(cell, np.float32)[0]
        return objects.new_float(real)  # type: ignore[no-any-return]
    if kind == objects.BOOLEAN:
        return objects.new_bool(cell[0])  # type: ignore[no-any-return]
    return objects.new_int(cell[0]) if kind == SIGNED else objects.new_unsigned(cell[0])  # type: ignore[no-any-return]


@inline
def _accepts(filler: Address, operands: Array, count: int) -> bool:
    return filler != 0 and call(filler, ((u64(0), u64(0)), 0, address_of(operands), 0, count)) == FILLED


@helper
def _filled(handle: Object, filler: Address, operands: Array, result: Object, count: int) -> Object:
    """Fill the array `result`, and pass on the reference to it."""
    if not result:
        return 0
    taken, key = key_of(handle)
    if taken:
        thread = objects.release_gil() if count > MOST_UNDER_THE_GIL else 0
        fault, data = FILLED, fields_of(result).data
        for block in range((count + BLOCK - 1) // BLOCK):  # Only a single block can have arrays, and so a fault.
            fault = call(filler, (key, block, address_of(operands), data, count))
        if thread:
            objects.regain_gil(thread)
        if fault == FILLED:
            return result
    objects.decref(result)
    return new_none() if taken else 0


@objects.on_objects
def draw_small(handle: Object, table: Object, values: Object, size: Object, out: Object) -> Object:
    """An element-wise draw too short for threads, from numbers and plain arrays."""
    routes = memory_at(fields_of(table).data, ROUTE_WORDS, np.int64)
    operands, shape = stack(ALL_OPERAND_WORDS, np.int64), stack(MOST_AXES, np.int64)
    has_size, has_out, ndim = size != known("None"), out != known("None"), 0
    if has_size:
        ndim = _read_size(size, shape)
    if has_out:
        if has_size or type_of(out) != known("ndarray"):
            return new_none()
        given = fields_of(out)
        if given.dtype != routes[RESULT_DTYPE] or given.flags & (PLAIN | WRITEABLE) != PLAIN | WRITEABLE:
            return new_none()
        ndim = _broadcast(given, shape, 0, False)
    for k in range(objects.tuple_size(values)):
        if ndim != UNREADABLE and type_of(tuple_item(values, k)) == known("ndarray"):  # It could overlap `out`.
            ndim = UNREADABLE if has_out else _broadcast(fields_of(tuple_item(values, k)), shape, ndim, has_size)
    if ndim == UNREADABLE or not is_current(handle):
        return new_none()

    varying = False
    for k in range(objects.tuple_size(values)):
        value, is_integer = tuple_item(values, k), routes[INTEGER_PARAMETERS] >> k & 1
        if type_of(value) != known("ndarray"):
            form, whole, real = read_number(value)
        else:
            array = fields_of(value)
            encoding, (length, repeat) = _encoding_of(array), _cycle(array, shape)
            if encoding == UNREADABLE or not length or (is_integer and encoding < INT64):
                return new_none()
            if length > 1:
                loader = memory_at(routes[LOADER_TABLE], 2 * ENCODING_COUNT, np.int64)[
                    is_integer * ENCODING_COUNT + encoding
                ]
                if not loader:
                    return new_none()
                _set_operand(operands, k, (array.data, length, loader, repeat, 0))
                varying = True
                continue
            form, whole, real = _only_number(array.data, encoding)
        if form == NOT_A_NUMBER or (is_integer and form == REAL and not abs(real) < 2.0**63):
            return new_none()
        number = i64(bits_from_float(real)) if not is_integer else whole if form == WHOLE else i64(real)
        _set_operand(operands, k, (0, 0, 0, 0, number))

    if not (ndim or has_size or has_out):
        if not _accepts(routes[SCALAR_FILLER], operands, 1):
            return new_none()
        cell, (taken, key) = stack(1, np.int64), key_of(handle)
        cell[0] = 0
        call(routes[SCALAR_FILLER], (key, 0, address_of(operands), address_of(cell), 1))
        return _as_object(cell, routes[RESULT_DTYPE]) if taken else 0

    count = _count(shape[MOST_AXES - ndim :], BLOCK if varying else routes[MOST_PLAIN])
    filler = routes[VARYING_FILLER if varying else PLAIN_FILLER]
    if not (count and _accepts(filler, operands, count)):
        return new_none()
    if has_out:
        objects.incref(out)
    result = i64(out) if has_out else objects.new_array(shape[MOST_AXES - ndim :], routes[RESULT_DTYPE])
    return _filled(handle, filler, operands, result, count)


@helper
def _read_row(row: Object, out: Array) -> tuple[int, int]:
    """Copy a vector, list or tuple of numbers. Returns its length, or 0; and the size of its floats, or 0 if none."""
    if type_of(row) == known("ndarray"):
        array = fields_of(row)
        encoding, itemsize = _encoding_of(array), objects.kind_and_size(array.dtype)[1]
        length = memory_at(array.shape, 1, np.int64)[0] if array.ndim == 1 and encoding != UNREADABLE else 0
        for i in range(min(length, out.size)):
            out[i] = _only_number(array.data + i * itemsize, encoding)[2]
        return length if length <= out.size else 0, itemsize if encoding < INT64 else 0
    is_sequence = type_of(row) == known("list") or type_of(row) == known("tuple")
    items, itemsize = objects.snapshot(row) if is_sequence else 0, 0
    length = objects.tuple_size(items) if items and objects.tuple_size(items) <= out.size else 0
    for i in range(length):
        form, _, out[i] = read_number(tuple_item(items, i))
        itemsize = 8 if form == REAL else itemsize
        if form == NOT_A_NUMBER or type_of(tuple_item(items, i)) == known("float32"):
            length = 0
            break
    objects.decref(items)
    return length, itemsize


@objects.on_objects
def draw_rows(handle: Object, table: Object, row: Object, total: Object, size: Object) -> Object:
    """A few short rows of one distribution, from a scalar filler that takes `rows.OPERANDS`."""
    routes, shape = memory_at(fields_of(table).data, ROUTE_WORDS, np.int64), stack(ROWS_AXES, np.int64)
    operands, items = stack(ALL_OPERAND_WORDS, np.int64), stack(MOST_IN_ROWS, np.float64)
    (length, itemsize), (form, whole, _) = _read_row(row, items), read_number(total)
    ndim = 0 if size == known("None") else _read_size(size, shape)
    if ndim == UNREADABLE or form != WHOLE or not is_current(handle):
        return new_none()
    shape[MOST_AXES] = length
    _set_operand(operands, 0, (address_of(items), length, 0, 0, 0))
    _set_operand(operands, 1, (0, 0, 0, 0, whole))
    _set_operand(operands, 2, (0, 0, 0, 0, itemsize))
    filler, count = routes[SCALAR_FILLER], _count(shape[MOST_AXES - ndim :], MOST_IN_ROWS)
    if not (count and _accepts(filler, operands, count)):
        return new_none()
    return _filled(handle, filler, operands, objects.new_array(shape[MOST_AXES - ndim :], routes[RESULT_DTYPE]), count)
