"""Reading and copying bytes by address, aligned or not."""

from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import BYTE, INT32, INT64, Definition, call_llvm, intrinsic, raw_memcpy, voidptr_t
from fastrand._core.llvm.lanes import Lanes


@intrinsic(int)
def word_at(_: Any, address: Any) -> Definition:
    """The eight bytes at an address, as a uint64."""
    return types.uint64(types.intp), lambda context, b, sig, args: b.load(
        b.inttoptr(args[0], INT64.as_pointer()), align=1
    )


@intrinsic(int)
def half_word_at(_: Any, address: Any) -> Definition:
    """The four bytes at an address, as a uint64."""
    return types.uint64(types.intp), lambda context, b, sig, args: b.zext(
        b.load(b.inttoptr(args[0], INT32.as_pointer()), align=1), INT64
    )


@intrinsic(tuple)
def masked_words_at(_: Any, address: Any, length: Any) -> Definition:
    """Up to 16 bytes as two uint64, padded with zeros. It reads no others, and is quick only with AVX-512."""
    result = types.UniTuple(types.uint64, 2)

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        lanes = Lanes.of(b, BYTE, range(16))
        wanted, pointer = lanes.compare("<", args[1]).value, b.inttoptr(args[0], lanes.value.type.as_pointer())
        name, zeros = "llvm.masked.load.v16i8.p0", lanes.like(0).value
        words = Lanes(b, call_llvm(b, name, zeros.type, pointer, INT32(1), wanted, zeros)).view(INT64).value
        return context.make_tuple(b, result, [b.extract_element(words, INT32(half)) for half in range(2)])

    return result(types.intp, types.intp), emit


@intrinsic(object)
def copy_bytes(_: Any, target: Any, source: Any, length: Any) -> Definition:
    """C's memcpy, on addresses."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        raw_memcpy(b, b.inttoptr(args[0], voidptr_t), b.inttoptr(args[1], voidptr_t), args[2], 1)
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), emit


@intrinsic(int)
def call_c(_: Any, function: Any, arguments: Any) -> Definition:
    """Call the C function at an address, which takes a tuple of pointers or intptr_t and returns an int."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        values = [b.extract_value(args[1], number) for number in range(len(arguments))]
        return b.call(b.inttoptr(args[0], ir.FunctionType(INT32, [INT64] * len(values)).as_pointer()), values)

    return types.int32(types.intp, types.UniTuple(types.intp, len(arguments))), emit
