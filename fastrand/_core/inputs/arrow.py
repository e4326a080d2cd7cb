"""Reading the Arrow C data and stream interfaces, which pyarrow, polars, DuckDB and others export.

https://arrow.apache.org/docs/format/CDataInterface.html has the structures and the format strings.
"""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.compile import Array
from fastrand._core.inputs.columns import Column, Table, either
from fastrand._core.inputs.text import Text

UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
NUMBERS = dict(zip("cCsSiIlLefg", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"], strict=True))
NUMBERS |= {"tdm": "M8[ms]"} | {f"t{c}{u}": f"{k}8[{UNITS[u]}]" for c, k in ("sM", "Dm") for u in UNITS}
WIDE_INTEGERS = {"_pli128": True, "_plu128": False}  # polars' own formats, and whether each is signed.


class Schema(ctypes.Structure):
    pass


class Data(ctypes.Structure):
    pass


Release = ctypes.PYFUNCTYPE(None, c_void_p)
Schema._fields_ = (
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(Schema))),
    ("dictionary", POINTER(Schema)),
    ("release", Release),
    ("private_data", c_void_p),
)
Data._fields_ = (
    *((field, c_int64) for field in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(Data))),
    ("dictionary", POINTER(Data)),
    ("release", Release),
    ("private_data", c_void_p),
)


class Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", ctypes.CFUNCTYPE(c_char_p, c_void_p)),
    )


_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Received:
    """A structure for a stream to fill, released when nothing refers to it."""

    def __init__(self, structure: Any) -> None:
        self.structure, self.address = structure, ctypes.addressof(structure)

    def __del__(self) -> None:
        if self.structure.release:
            self.structure.release(self.address)


class _Memory:
    """What NumPy takes as the base of an array over an exporter's buffer."""

    def __init__(self, address: int, size: int, owner: object) -> None:
        self.__array_interface__ = {"data": (address, True), "shape": (size,), "typestr": "|u1", "version": 3}
        self.owner = owner


class _Chunk:
    """`length` entries of an exported array, from `start` on. Without `data`, it is an empty one."""

    def __init__(self, schema: Any, data: Any, owner: object, start: int = 0, length: int | None = None) -> None:
        self.schema, self.data, self.owner, self.format = schema, data, owner, schema.format.decode()
        self.start = start + data.offset if data else 0
        self.length: int = 0 if not data else data.length if length is None else length

    def buffer(self, number: int, dtype: DTypeLike, start: int, length: int) -> Array:
        size = np.dtype(dtype).itemsize
        if not (length and self.data and (address := self.data.buffers[number])):
            return np.zeros(length, dtype)
        return np.asarray(_Memory(address + start * size, length * size, self.owner)).view(dtype)

    def entries(self, dtype: DTypeLike, extra: int = 0) -> Array:
        return self.buffer(1, dtype, self.start, self.length + extra)

    def bits(self, number: int) -> Array:
        skipped = self.start % 8
        packed = self.buffer(number, np.uint8, self.start // 8, (skipped + self.length + 7) // 8)
        return np.unpackbits(packed, bitorder="little")[skipped : skipped + self.length].view(np.bool_)

    def nulls(self) -> Array | None:
        if self.format == "n":
            return np.ones(self.length, np.bool_) if self.length else None
        if not (self.length and self.data.null_count and self.data.n_buffers and self.data.buffers[0]):
            return None
        return _if_any(~self.bits(0))

    def child(self, number: int, start: int = 0, length: int | None = None) -> "_Chunk":
        data = self.data.children[number][0] if self.data else None
        return _Chunk(self.schema.children[number][0], data, self.owner, start, length)


def _if_any(mask: Array) -> Array | None:
    return mask if mask.any() else None


def _is_extension(schema: Any) -> bool:
    """Metadata is a count of pairs, and then each key and value after its length."""
    at = (schema.metadata or 0) + 4
    for _ in range(2 * ctypes.c_int32.from_address(schema.metadata).value if schema.metadata else 0):
        size = ctypes.c_int32.from_address(at).value
        if ctypes.string_at(at + 4, size) == b"ARROW:extension:name":
            return True
        at += 4 + size
    return False


def _values(chunk: _Chunk) -> Array | Text:
    form = chunk.format
    if dtype := NUMBERS.get(form.partition(":")[0]):  # After the colon comes a time zone; the ticks are UTC.
        return chunk.entries(dtype)
    if form in ("u", "U", "z", "Z"):
        edges = chunk.entries(np.int32 if form.islower() else np.int64, extra=1)
        return Text.between(chunk.buffer(2, np.uint8, 0, int(edges[-1])), edges, form in "zZ")
    if form in ("vu", "vz"):
        last = chunk.data.n_buffers - 1 if chunk.data else 2
        sizes = chunk.buffer(last, np.int64, 0, last - 2).tolist()
        buffers = [chunk.buffer(2 + number, np.uint8, 0, size) for number, size in enumerate(sizes)]
        return Text.from_views(chunk.entries("V16").view(np.uint32).reshape(-1, 4), buffers, form == "vz")
    if form.startswith("w:") and form != "w:8":  # polars exports its Python objects so, as addresses.
        width = int(form[2:])
        data = chunk.buffer(1, np.uint8, chunk.start * width, chunk.length * width)
        return Text.between(data, np.arange(chunk.length + 1) * width, True)
    if form in WIDE_INTEGERS:
        signed = WIDE_INTEGERS[form]
        return np.array([int.from_bytes(i, "little", signed=signed) for i in chunk.entries("V16").tolist()], object)
    if form == "tdD":
        return chunk.entries(np.int32).astype("M8[D]")
    if form == "b":
        return chunk.bits(1)
    if form == "n":
        return np.zeros(chunk.length)
    raise NotImplementedError(form)


def _coded(dictionary: Column, codes: Array, nulls: Array | None) -> Column:
    size, codes = dictionary.shape[0], codes if nulls is None else np.where(nulls, 0, codes)
    if not size and (nulls is not None or not codes.size):
        return Column(np.zeros(codes.size) if codes.size else dictionary.decoded(), None, nulls)
    if codes.size and int(codes.view(f"u{codes.itemsize}").max()) >= size:
        raise ValueError("it has a code outside its dictionary")
    if dictionary.nulls is not None:
        nulls = either(nulls, _if_any(dictionary.nulls[codes]))
    return Column(dictionary.decoded(), codes, nulls)


def _column(chunk: _Chunk) -> Column:
    """Raises NotImplementedError for a type that only its own library can convert."""
    if _is_extension(chunk.schema):
        raise NotImplementedError("an extension type")
    if chunk.schema.dictionary:
        dictionary = _Chunk(chunk.schema.dictionary[0], chunk.data.dictionary[0] if chunk.data else None, chunk.owner)
        return _coded(_column(dictionary), chunk.entries(NUMBERS[chunk.format]), chunk.nulls())
    if chunk.format == "+r":  # Runs.
        ends = _column(chunk.child(0)).dense().astype(np.int64).clip(chunk.start, chunk.start + chunk.length)
        return _coded(_column(chunk.child(1)), np.arange(ends.size).repeat(np.diff(ends, prepend=chunk.start)), None)
    if chunk.format.startswith("+w:"):  # Lists of one length.
        width, nulls = int(chunk.format[3:]), chunk.nulls()
        inner = _column(chunk.child(0, chunk.start * width, chunk.length * width))
        shape = chunk.length, width, *inner.shape[1:]
        if nulls is not None:
            nulls = np.broadcast_to(nulls.reshape(-1, *[1] * (len(shape) - 1)), shape)
        inner_nulls = None if inner.nulls is None else inner.nulls.reshape(shape)
        return Column(inner.dense().reshape(shape), None, either(nulls, inner_nulls))
    return Column(_values(chunk), None, chunk.nulls())


def _joined_nulls(parts: list[tuple[Array | None, tuple[int, ...]]]) -> Array | None:
    if all(nulls is None for nulls, _ in parts):
        return None
    return np.concatenate([np.zeros(shape, np.bool_) if nulls is None else nulls for nulls, shape in parts])


def _joined(parts: list[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    nulls = _joined_nulls([(part.nulls, part.shape) for part in parts])
    known = [part for part in parts if part.nulls is None or not part.nulls.all()] or parts[:1]
    # A chunk of nothing but nulls may lack a dictionary, and so a type. Any entry will do in its place.
    model = max(known, key=lambda part: part.shape[0])
    if model.codes is not None:
        parts = [p if p.codes is not None else Column(model.values[:1], np.zeros(p.shape, np.int64)) for p in parts]
    values: list[Any] = [part.values for part in parts]
    whole = Text.concatenate(values) if isinstance(model.values, Text) else np.concatenate(values)
    if model.codes is None:
        return Column(whole, None, nulls)
    codes, start = [], 0
    for part in parts:
        codes.append(np.asarray(part.codes, np.int64) + start)
        start += len(part.values)
    return Column(whole, np.concatenate(codes), nulls)


def _whole(chunks: list[_Chunk], convert: Callable[[], Array]) -> Column:
    try:
        return _joined([_column(chunk) for chunk in chunks])
    except NotImplementedError:
        return Column(convert(), None, _joined_nulls([(chunk.nulls(), (chunk.length,)) for chunk in chunks]))


def _fields(chunks: list[_Chunk], holder: Any, prefix: str = "") -> list[tuple[str, Column]]:
    """The columns of a struct. Those of a struct inside it are named with a dot."""
    found, missing = [], _joined_nulls([(chunk.nulls(), (chunk.length,)) for chunk in chunks])
    for number in range(chunks[0].schema.n_children):
        children = [chunk.child(number, chunk.start, chunk.length) for chunk in chunks]
        name = (children[0].schema.name or b"").decode()
        if children[0].format == "+s":
            found += _fields(children, None, f"{prefix}{name}.")
        else:
            found.append((prefix + name, _whole(children, lambda name=name: np.asarray(holder[name]))))  # type: ignore[misc]
    if missing is not None:
        for number, (name, column) in enumerate(found):
            spread = np.broadcast_to(missing, column.shape[::-1]).T
            found[number] = name, column._replace(nulls=either(column.nulls, spread))
    return found


def _chunks(holder: Any) -> list[_Chunk]:
    if hasattr(holder, "__arrow_c_array__"):
        capsules = holder.__arrow_c_array__()
        schema = Schema.from_address(_capsule_pointer(capsules[0], b"arrow_schema"))
        return [_Chunk(schema, Data.from_address(_capsule_pointer(capsules[1], b"arrow_array")), capsules)]
    capsule = holder.__arrow_c_stream__()
    address = _capsule_pointer(capsule, b"arrow_array_stream")
    stream = Stream.from_address(address)

    def receive(function: Any, structure: Any) -> _Received:
        received = _Received(structure)
        if function(address, received.address):
            raise ValueError((stream.get_last_error(address) or b"its stream failed").decode(errors="replace"))
        return received

    kind, chunks = receive(stream.get_schema, Schema()), []
    while (batch := receive(stream.get_next, Data())).structure.release:
        chunks.append(_Chunk(kind.structure, batch.structure, (kind, batch)))
    return chunks or [_Chunk(kind.structure, None, kind)]


def from_arrow(holder: Any) -> Column | Table:
    """Read an object that has ``__arrow_c_array__`` or ``__arrow_c_stream__``, in place where it can be."""
    chunks = _chunks(holder)
    if chunks[0].format != "+s":
        return _whole(chunks, lambda: np.asarray(holder))
    fields, length = _fields(chunks, holder), sum(chunk.length for chunk in chunks)
    return Table(tuple(name for name, _ in fields), tuple(column for _, column in fields), length)
