"""The vector code of `separable`: weighted sums of lines of bytes, and turning columns into lines.

It follows raw addresses. Sums are of integers, so every CPU gets the same ones.
"""

from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import (
    BYTE,
    INT32,
    INT64,
    Definition,
    alloca_once_value,
    call_llvm,
    for_range,
    for_range_slice,
    has_feature,
    intrinsic,
    unpack_tuple,
)
from fastrand._core.llvm.lanes import Lanes

INT16 = ir.IntType(16)
SIDE = 16  # x86 shuffles bytes cheaply only within each 16 of a vector.
WIDEST = 64
UNROLLED = 1, 2, 3  # Pairs of lines.


def _is_x86(context: Any) -> bool:
    return any(has_feature(context, name) for name in ("sse2", "avx2", "avx512bw"))


def _width(context: Any) -> int:
    return 64 if has_feature(context, "avx512bw") else 32 if has_feature(context, "avx2") else 16


@intrinsic(int)
def vector_bytes(_: Any) -> Definition:
    """The bytes that these functions take at a time, as a constant."""
    return types.int64(), lambda context, b, sig, args: INT64(_width(context))


def _load(b: Any, address: Any, kind: Any) -> Any:
    return b.load(b.inttoptr(address, kind.as_pointer()), align=1)


def _bytes_at(b: Any, address: Any, count: int) -> Lanes:
    return Lanes(b, _load(b, address, ir.VectorType(BYTE, count)))


def _store(values: Lanes, address: Any) -> None:
    values.b.store(values.value, values.b.inttoptr(address, values.value.type.as_pointer()), align=1)


def _zipped(first: Lanes, second: Lanes) -> list[Lanes]:
    """Alternate lanes of two vectors: from the lower half of each 16 bytes, then from the upper half."""
    count, run = first.count, SIDE * 8 // first.element.width
    lower = [start + i // 2 + i % 2 * count for start in range(0, count, run) for i in range(run)]
    return [first.pick((i + half for i in lower), second) for half in (0, run // 2)]


def _x86(name: str, element: Any, first: Lanes, second: Lanes) -> Lanes:
    """An instruction on two vectors, which LLVM does not find by itself."""
    bits = first.count * first.element.width
    if bits == 512:
        name = f"avx512.{'pmaddw.d' if name == 'pmadd.wd' else name}.512"
    else:
        name = f"avx2.{name}" if bits == 256 else f"sse2.{name}{'' if name == 'pmadd.wd' else '.128'}"
    kind = ir.VectorType(element, bits // element.width)
    return Lanes(first.b, call_llvm(first.b, f"llvm.x86.{name}", kind, first.value, second.value))


def _products(context: Any, upper: Lanes, lower: Lanes, weights: Lanes) -> list[Lanes]:
    """Four vectors of int32, in an order that `_levels` undoes. Each lane of `weights` holds two int16."""
    if _is_x86(context):
        pairs = _zipped(upper.view(INT16), lower.view(INT16))
        return [
            _x86("pmadd.wd", INT32, part, weights.view(INT16)) for pair in pairs for part in (pair & 255, pair >> 8)
        ]
    first, second = (weights << 16).signed_shift(16), weights.signed_shift(16)
    quarters = (range(start, start + weights.count) for start in range(0, upper.count, weights.count))
    return [upper.pick(part).to(INT32) * first + lower.pick(part).to(INT32) * second for part in quarters]


def _levels(context: Any, sums: list[Lanes]) -> Lanes:
    """The bytes that such vectors stand for, clipped to 0 to 255."""
    if _is_x86(context):
        even, odd = (_x86("packssdw", INT16, sums[parity], sums[2 + parity]) for parity in range(2))
        packed = _x86("packuswb", BYTE, even, odd)
        return packed.pick(i - i % SIDE + i % SIDE // 2 + i % 2 * SIDE // 2 for i in range(packed.count))
    return Lanes.joined([part.at_least(0).at_most(255).to(BYTE) for part in sums])


@intrinsic(object)
def weigh(_: Any, source: Any, stride: Any, taps: Any, target: Any, size: Any) -> Definition:
    """Write `size` bytes, at least a vector's, each the weighted sum of those at the same place in some lines.

    `taps` is their count, the address of their int16 weights (with a 0 after an odd count), what to
    add to each sum, and the bits to shift it by.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        source, stride, taps, target, size = args
        count, weights, bias, shift = unpack_tuple(b, taps)
        width, pairs = _width(context), b.lshr(b.add(count, INT64(1)), INT64(1))
        model = Lanes.of(b, INT32, [0] * (width // 4))
        start, by = model.like(bias), model.like(shift)

        def pair_of(index: Any) -> tuple[Any, Any, Lanes]:
            first = b.add(index, index)
            second = b.add(first, b.zext(b.icmp_signed("<", b.add(first, INT64(1)), count), INT64))
            both = model.like(_load(b, b.add(weights, b.mul(index, INT64(4))), INT32))
            return b.add(source, b.mul(first, stride)), b.add(source, b.mul(second, stride)), both

        def sweep(known: int | None) -> None:
            hoisted = [pair_of(INT64(index)) for index in range(known or 0)]
            homes = [alloca_once_value(b, start.value) for _ in range(4)]
            with for_range_slice(b, INT64(0), size, INT64(width)) as (place, _):
                last = b.sub(size, INT64(width))  # The last vector overlaps the one before.
                at = b.select(b.icmp_signed("<", place, last), place, last)

                def add(upper: Any, lower: Any, both: Lanes) -> None:
                    first, second = (_bytes_at(b, b.add(line, at), width) for line in (upper, lower))
                    for home, product in zip(homes, _products(context, first, second, both), strict=True):
                        b.store((product + Lanes(b, b.load(home))).value, home)

                for home in homes:
                    b.store(start.value, home)
                for pair in hoisted:
                    add(*pair)
                if known is None:
                    with for_range(b, pairs) as loop:
                        add(*pair_of(loop.index))
                _store(_levels(context, [Lanes(b, b.load(home)).signed_shift(by) for home in homes]), b.add(target, at))

        blocks, done = {known: b.append_basic_block() for known in (*UNROLLED, None)}, b.append_basic_block()
        switch = b.switch(pairs, blocks[None])
        for known, block in blocks.items():
            if known is not None:
                switch.add_case(INT64(known), block)
            b.position_at_end(block)
            sweep(known)
            b.branch(done)
        b.position_at_end(done)
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.UniTuple(types.int64, 4), types.intp, types.intp), emit


def _transposed(vectors: list[Lanes]) -> list[Lanes]:
    """Transpose each square of 16 bytes by 16 vectors. Four perfect shuffles do it."""
    for _ in range(4):
        vectors = [half for i in range(SIDE // 2) for half in _zipped(vectors[i], vectors[i + SIDE // 2])]
    return vectors


def _place_in_row(b: Any, rows: Any, row: int, column: Any) -> Any:
    return b.add(_load(b, b.add(rows, INT64(8 * row)), INT64), column)


@intrinsic(object)
def columns_to_lines(_: Any, rows: Any, column: Any, lines: Any) -> Definition:
    """Write 16 columns of bytes as 16 vectors. `rows` is the address of a row's address for each byte of a vector."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        width = _width(context)
        pieces = [_bytes_at(b, _place_in_row(b, args[0], row, args[1]), SIDE) for row in range(width)]
        for i, line in enumerate(_transposed([Lanes.joined(pieces[i::SIDE]) for i in range(SIDE)])):
            _store(line, b.add(args[2], INT64(i * width)))
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), emit


@intrinsic(object)
def lines_to_columns(_: Any, rows: Any, column: Any, lines: Any) -> Definition:
    """The reverse of `columns_to_lines`."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        width = _width(context)
        vectors = _transposed([_bytes_at(b, b.add(args[2], INT64(i * width)), width) for i in range(SIDE)])
        for i, vector in enumerate(vectors):
            for start in range(0, width, SIDE):
                _store(vector.pick(range(start, start + SIDE)), _place_in_row(b, args[0], start + i, args[1]))
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), emit
