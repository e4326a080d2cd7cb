"""Strings of any lengths, left where they lie: an address and a length for each.

Every span is checked against its buffer as it is made, so the kernels that follow spans check nothing.
"""

import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Array, i64, u8, u64
from fastrand._core.llvm.bytes import copy_bytes
from fastrand._core.llvm.intrinsics import address_of, memory_at, prefetch
from fastrand._core.tasks import blocks, step

ADDRESS, LENGTH = 0, 1  # The columns of `Text.spans`.
BLOCK, LOOKAHEAD = 1 << 13, 16
SLICE = 1 << 16  # Python encodes this many strings at a time.
VIEW_BYTES, INLINE_BYTES = 16, 12  # An Arrow view is a length and then the string, or a prefix, a buffer and an offset.
SPAN_NS, COPY_NS = 0.8, 4.0


@step
def _between(block: int, edges: Array, data: int, size: int, gap: int, spans: Array) -> None:
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(spans)))):
        start = min(max(i64(edges[i]), 0), size)
        spans[i, ADDRESS], spans[i, LENGTH] = data + start, max(min(i64(edges[i + u64(1)]) - gap, size) - start, 0)


@step
def _viewed(block: int, views: Array, buffers: Array, spans: Array) -> None:
    """`buffers` are spans too. The view under a null holds anything."""
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(spans)))):
        length, buffer, offset = i64(views[i, 0]), min(u64(views[i, 2]), u64(len(buffers) - 1)), i64(views[i, 3])
        is_inline, fits = length <= INLINE_BYTES, offset + length <= buffers[buffer, LENGTH]
        inline, outside = address_of(views) + VIEW_BYTES * i64(i) + 4, buffers[buffer, ADDRESS] + offset
        spans[i, ADDRESS], spans[i, LENGTH] = inline if is_inline else outside, length * (is_inline | fits)


@step
def _encode(block: int, characters: Array, out: Array, spans: Array) -> None:
    """Write rows of NUL-padded code points as UTF-8. Each block packs its own from where its rows begin in `out`."""
    width = characters.shape[1]
    at = u64(4 * width * block * BLOCK)
    for i in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(spans)))):
        length, bits, start = 0, 0, at
        for j in range(width):
            point = characters[i, j]
            out[at + u64(j)], bits, length = point, bits | point, j + 1 if point else length
        if bits < 0x80:
            at += u64(length)
        else:
            for j in range(length):
                point = i64(characters[i, j])
                more = i64(point >= 0x80) + i64(point >= 0x800) + i64(point >= 0x10000)
                out[at] = u8(0xFF80 >> more | point >> 6 * more) if more else u8(point)
                for byte in range(1, more + 1):
                    out[at + u64(byte)] = 0x80 | point >> 6 * (more - byte) & 0x3F
                at += u64(more + 1)
        spans[i, ADDRESS], spans[i, LENGTH] = address_of(out) + i64(start), i64(at - start)


@step
def _copy(block: int, spans: Array, edges: Array, out: Array) -> None:
    stop = min((block + 1) * BLOCK, len(spans))
    for i in range(u64(block * BLOCK), u64(stop)):
        prefetch(memory_at(spans[min(i + u64(LOOKAHEAD), u64(stop - 1)), ADDRESS], 0, np.uint8), 0)
        copy_bytes(address_of(out) + edges[i], spans[i, ADDRESS], spans[i, LENGTH])


def address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _readable(array: Array) -> Array:
    array = np.require(array, requirements=["C", "A"]).view()
    array.setflags(write=False)
    return array


class Text:
    """A 1-D sequence of strings, as UTF-8, or of bytes if `binary`. `owner` keeps what `spans` point to alive."""

    __slots__ = "binary", "owner", "spans"

    def __init__(self, spans: Array, owner: object, binary: bool) -> None:
        self.spans, self.owner, self.binary = spans, owner, binary

    @classmethod
    def between(cls, data: Array, edges: Array, binary: bool, gap: int = 0) -> Self:
        """String i is ``data[edges[i] : edges[i + 1] - gap]``."""
        spans = scratch.empty((edges.size - 1, 2), np.int64)
        _between(blocks(len(spans), BLOCK), BLOCK * SPAN_NS, _readable(edges), address(data), data.size, gap, spans)
        return cls(spans, data, binary)

    @classmethod
    def from_views(cls, views: Array, buffers: Sequence[Array], binary: bool) -> Self:
        """From Arrow's views, as rows of four uint32."""
        views, spans = _readable(views), scratch.empty((len(views), 2), np.int64)
        places = np.array([(address(buffer), buffer.size) for buffer in buffers] + [(0, 0)], np.int64)
        _viewed(blocks(len(views), BLOCK), BLOCK * SPAN_NS, views, places, spans)
        return cls(spans, (views, buffers), binary)

    @classmethod
    def from_padded(cls, x: Array) -> Self:
        """From a 1-D array of NumPy's fixed-width str or bytes."""
        x = _readable(x.astype(x.dtype.newbyteorder("="), copy=False))
        spans = scratch.empty((x.size, 2), np.int64)
        if x.dtype.kind == "S":
            spans[:, ADDRESS], spans[:, LENGTH] = address(x) + x.itemsize * np.arange(x.size), np.strings.str_len(x)
            return cls(spans, x, True)
        characters, data = x.view(np.uint32).reshape(x.size, x.itemsize // 4), scratch.empty(x.nbytes, np.uint8)
        _encode(blocks(x.size, BLOCK), min(x.size, BLOCK) * x.itemsize / 8, characters, data, spans)
        return cls(spans, data, False)

    @classmethod
    def from_objects(cls, x: Array) -> Self | None:
        """From a 1-D array of objects or StringDType; None unless all are str, or all bytes."""
        binary, data = bool(x.size) and isinstance(x[0], bytes), bytearray(1)
        try:
            for start in range(0, x.size, SLICE):
                items = x[start : start + SLICE].tolist()
                if binary and set(map(type, items)) - {bytes, np.bytes_}:  # Joining takes any buffer.
                    return None
                data += b"\0".join(items) if binary else "\0".join(items).encode(errors="surrogatepass")
                data.append(0)
        except TypeError:
            return None
        flat = np.frombuffer(data, np.uint8)
        edges = np.flatnonzero(flat == 0) + 1
        if edges.size != x.size + 1:  # Some hold a NUL of their own.
            sizes = (len(item if binary else item.encode(errors="surrogatepass")) + 1 for item in x)
            edges = np.cumsum([1, *sizes])
        return cls.between(flat, edges, binary, gap=1)

    @classmethod
    def concatenate(cls, parts: Sequence["Text"]) -> Self:
        spans = scratch.empty((sum(map(len, parts)), 2), np.int64)
        return cls(np.concatenate([part.spans for part in parts], out=spans), [p.owner for p in parts], parts[0].binary)

    @property
    def shape(self) -> tuple[int]:
        return (len(self.spans),)

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, positions: Array | slice) -> Self:
        spans = self.spans[positions] if isinstance(positions, slice) else self.spans.take(positions, axis=0)
        return type(self)(spans, self.owner, self.binary)

    def edges(self, gap: int = 0) -> Array:
        """Where each string would begin, and the last end, if they lay `gap` bytes apart."""
        edges = np.zeros(len(self) + 1, np.int64)
        np.cumsum(self.spans[:, LENGTH] + gap if gap else self.spans[:, LENGTH], out=edges[1:])
        return edges

    def copy_to(self, out: Array, edges: Array) -> None:
        """Write string i to `out` at `edges[i]`. There must be room."""
        _copy(blocks(len(self), BLOCK), min(len(self), BLOCK) * COPY_NS, self.spans, edges, out)

    def gathered(self, gap: int = 0) -> tuple[Array, Array]:
        """A copy of the strings side by side, each followed by `gap` NULs, and their edges in it."""
        edges = self.edges(gap)
        data = scratch.empty(edges[-1], np.uint8)
        if gap:
            data.fill(0)
        self.copy_to(data, edges)
        return data, edges

    def objects(self) -> Array:
        """The strings as Python objects."""
        data, edges = self.gathered(gap=1)
        items: list[Any]
        if data.size - np.count_nonzero(data) == len(self):
            items = data.tobytes().split(b"\0") if self.binary else str(data.data, "utf-8", "surrogatepass").split("\0")
        else:
            items = [data[start : stop - 1].tobytes() for start, stop in itertools.pairwise(edges)]
            items = items if self.binary else [item.decode(errors="surrogatepass") for item in items]
        return np.fromiter(items, object, len(self))
