"""Python objects in compiled code, for calls so short that Numba's dispatch and unboxing would outlast the work.

An object is its address, and 0 means that an exception is set. The code holds the GIL and counts
references by hand. It reads the fields of an array as NumPy's own C macros do.
"""

import ctypes
import functools
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import llvmlite.binding
import numpy as np
from numba import types

from fastrand._core.compile import Address, Array, f64, i64, inline
from fastrand._core.llvm import compiler
from fastrand._core.llvm.emit import BYTE, INT64, Definition, intrinsic
from fastrand._core.llvm.intrinsics import address_of, memory_at
from fastrand._core.llvm.object_type import OBJECT

Object: TypeAlias = Address

HEADER = object.__basicsize__  # It ends with the object's type.
# Offsets in NumPy 2's PyArrayObject and PyArray_Descr.
DATA, NDIM, SHAPE, STRIDES, DTYPE, FLAGS = (HEADER + offset for offset in (0, 8, 16, 24, 40, 48))
KIND, BYTE_ORDER, ITEMSIZE = (HEADER + offset for offset in (8, 10, 24))
PLAIN, WRITEABLE = 0x101, 0x400  # C-contiguous and aligned; writeable.
FLOAT, SIGNED, UNSIGNED, BOOLEAN, NATIVE, ORDERLESS = b"fiub=|"
NEW_FROM_DESCR = 94  # A place in NumPy's table of C functions.
NOT_A_NUMBER, WHOLE, REAL = range(3)


def _numpy_function(place: int) -> Address:
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    capsule = importlib.import_module("numpy._core._multiarray_umath")._ARRAY_API
    table = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None)
    return ctypes.c_ssize_t.from_address(table + 8 * place).value


# Cached code cannot hold an address, so it asks the linker for these by name.
for _known in None, float, int, list, tuple, np.ndarray, np.float64, np.float32, np.integer:
    llvmlite.binding.add_symbol(f"fastrand.{getattr(_known, '__name__', None)}", id(_known))
llvmlite.binding.add_symbol("fastrand.PyArray_NewFromDescr", _numpy_function(NEW_FROM_DESCR))


def _c_function(name: str, returns: Any, *takes: Any) -> Callable[..., Any]:
    return types.ExternalFunction(name, returns(*takes))  # type: ignore[no-any-return]


_WORD = types.int64
incref = _c_function("Py_IncRef", types.void, _WORD)
decref = _c_function("Py_DecRef", types.void, _WORD)
call_object = _c_function("PyObject_CallNoArgs", _WORD, _WORD)
tuple_size = _c_function("PyTuple_Size", _WORD, _WORD)
tuple_item = _c_function("PyTuple_GetItem", _WORD, _WORD, _WORD)
_as_tuple = _c_function("PySequence_Tuple", _WORD, _WORD)
list_size = _c_function("PyList_Size", _WORD, _WORD)
set_list_item = _c_function("PyList_SetItem", types.int32, _WORD, _WORD, _WORD)
capsule_name = _c_function("PyCapsule_GetName", _WORD, _WORD)
capsule_pointer = _c_function("PyCapsule_GetPointer", _WORD, _WORD, _WORD)
new_float = _c_function("PyFloat_FromDouble", _WORD, types.float64)
new_int = _c_function("PyLong_FromLongLong", _WORD, _WORD)
new_unsigned = _c_function("PyLong_FromUnsignedLongLong", _WORD, _WORD)
new_bool = _c_function("PyBool_FromLong", _WORD, _WORD)
release_gil = _c_function("PyEval_SaveThread", _WORD)
regain_gil = _c_function("PyEval_RestoreThread", types.void, _WORD)
_is_subtype = _c_function("PyType_IsSubtype", types.int32, _WORD, _WORD)
_as_double = _c_function("PyFloat_AsDouble", types.float64, _WORD)
_as_long = _c_function("PyLong_AsLongLong", _WORD, _WORD)
_error_set = _c_function("PyErr_Occurred", _WORD)
clear_error = _c_function("PyErr_Clear", types.void)
_new_array = _c_function(
    "fastrand.PyArray_NewFromDescr", _WORD, _WORD, _WORD, types.int32, *[_WORD] * 3, types.int32, _WORD
)


def on_objects(function: Callable[..., Object]) -> Callable[[], Callable[..., Any]]:
    """Compile a function of borrowed objects that returns a new one. Calling the result gives it to Python."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    compiled = compiler.dispatcher(function, cached=True, _nrt=False, locals=dict.fromkeys(names, _WORD))
    return functools.cache(lambda: compiled.compile(OBJECT(*[OBJECT] * len(names))))


@intrinsic(int)
def known(_: Any, name: Any) -> Definition:
    """One of the objects named to the linker above."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        return b.ptrtoint(context.get_c_value(b, BYTE, f"fastrand.{name.literal_value}"), INT64)

    return _WORD(name), emit


@inline
def _word_at(address: Address) -> int:
    return memory_at(address, 1, np.int64)[0]  # type: ignore[no-any-return]


@inline
def type_of(value: Object) -> Object:
    return _word_at(value + HEADER - 8)


@inline
def new_none() -> Object:
    incref(known("None"))
    return known("None")


@inline
def snapshot(sequence: Object) -> Object:
    """A new tuple of the items of a list, which another thread may be changing; or 0, with no exception set."""
    items: Object = _as_tuple(sequence)
    if not items:
        clear_error()
    return items


@inline
def read_number(value: Object) -> tuple[int, int, float]:
    """(WHOLE, REAL or NOT_A_NUMBER; its value if WHOLE; its value), for Python's and NumPy's usual scalars."""
    kind = type_of(value)
    if kind == known("float") or kind == known("float64") or kind == known("float32"):
        return REAL, 0, _as_double(value)
    if kind == known("int") or _is_subtype(kind, known("integer")):
        whole = _as_long(value)
        if whole != -1 or not _error_set():
            return WHOLE, whole, f64(whole)
        clear_error()
    return NOT_A_NUMBER, 0, 0.0


class ArrayFields(NamedTuple):
    data: Address
    ndim: int
    shape: Address
    dtype: Object
    flags: int


@inline
def fields_of(array: Object) -> ArrayFields:
    ndim, flags = memory_at(array + NDIM, 1, np.int32)[0], memory_at(array + FLAGS, 1, np.int32)[0]
    return ArrayFields(_word_at(array + DATA), i64(ndim), _word_at(array + SHAPE), _word_at(array + DTYPE), i64(flags))


@inline
def strides_of(array: Object) -> Address:
    return _word_at(array + STRIDES)


@inline
def kind_and_size(dtype: Object) -> tuple[int, int]:
    """A dtype's `kind` as a byte, or 0 if its byte order is not native; and its `itemsize`."""
    raw = memory_at(dtype, ITEMSIZE, np.uint8)
    is_native = raw[BYTE_ORDER] == NATIVE or raw[BYTE_ORDER] == ORDERLESS
    return i64(raw[KIND]) if is_native else 0, _word_at(dtype + ITEMSIZE)


@inline
def new_array(shape: Array, dtype: Object) -> Object:
    """`np.empty`. `shape` is int64."""
    incref(dtype)
    return _new_array(known("ndarray"), dtype, shape.size, address_of(shape), 0, 0, 0, 0)  # type: ignore[no-any-return]


def data_address(array: Array) -> Address:
    """`array.ctypes.data`, several times sooner."""
    return ctypes.c_ssize_t.from_address(id(array) + DATA).value


def check_layout(shift: int = 0) -> None:
    """Raise unless arrays are laid out as assumed here. No pointer is followed until it is known to be one."""
    probe = np.empty((2, 3, 5), np.int16)[:, :, ::2]

    def word(address: Address) -> int:
        return ctypes.c_ssize_t.from_address(address).value

    data, shape, strides, dtype = (word(id(probe) + shift + offset) for offset in (DATA, SHAPE, STRIDES, DTYPE))
    found = (data, strides, dtype) == (probe.ctypes.data, shape + 8 * probe.ndim, id(probe.dtype))
    if not found or (word(shape), word(strides), word(dtype + ITEMSIZE)) != (len(probe), probe.strides[0], 2):
        raise ImportError(f"fastrand cannot read the arrays of NumPy {np.__version__} here; upgrade fastrand")


check_layout()
