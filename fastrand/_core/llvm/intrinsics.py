"""The few machine operations that Numba has no spelling for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastrand._core.llvm.emit import (
    INT32,
    INT64,
    Definition,
    array_over,
    call_llvm,
    has_feature,
    intrinsic,
    stack_array,
)


@intrinsic(np.ndarray)
def stack(_: Any, length: Any, dtype: Any) -> Definition:
    """An uninitialised array that lives until the function returns. `length` is a global or a literal.

    LLVM knows that it overlaps nothing else. Keep a call chain under 128 KiB, which is all the
    stack that some platforms give a thread.
    """
    kind = types.Array(dtype.dtype, 1, "C")
    return kind(length, dtype), lambda context, b, sig, args: stack_array(context, b, kind, length.literal_value)


@intrinsic(float)
def like(_: Any, model: Any, value: Any) -> Definition:
    """`value` converted to the type of `model`, or of its elements. Keeps float32 code from widening."""
    target = types.unliteral(getattr(model, "dtype", model))
    return target(model, value), lambda context, b, sig, args: context.cast(b, args[1], value, target)


@intrinsic(type)
def word_type(_: Any, array: Any) -> Definition:
    """The unsigned dtype as wide as an array's elements."""
    kind = types.NumberClass(types.Integer.from_bitwidth(array.dtype.bitwidth, signed=False))
    return kind(array), lambda context, b, sig, args: context.get_dummy_value()


@intrinsic(float)
def float_from_bits(_: Any, bits: Any) -> Definition:
    """Reinterpret a 64-bit or 32-bit integer as the float of that width."""
    target = types.float64 if bits.bitwidth == 64 else types.float32
    return target(bits), lambda context, b, sig, args: b.bitcast(args[0], context.get_value_type(target))


@intrinsic(int)
def bits_from_float(_: Any, value: Any) -> Definition:
    """Reinterpret a float as the unsigned integer of its width."""
    target = types.Integer.from_bitwidth(value.bitwidth, signed=False)
    return target(value), lambda context, b, sig, args: b.bitcast(args[0], ir.IntType(value.bitwidth))


@intrinsic(float)
def fma(_: Any, x: Any, y: Any, z: Any) -> Definition:
    """x * y + z with one rounding, the same on every CPU, in the type of x."""
    return x(x, x, x), lambda context, b, sig, args: b.fma(*args)


@intrinsic(float)
def horner(_: Any, x: Any, coefficients: Any) -> Definition:
    """A polynomial in x's type. `coefficients` is a tuple of floats, the highest power first."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        total, *rest = (context.cast(b, c, coefficients.dtype, x) for c in cgutils.unpack_tuple(b, args[1]))
        for coefficient in rest:
            total = b.fma(total, args[0], coefficient)
        return total

    return x(x, coefficients), emit


@intrinsic(int)
def multiply_high(_: Any, x: Any, y: Any) -> Definition:
    """The upper 64 bits of an unsigned 128-bit product."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        return b.trunc(b.lshr(b.mul(b.zext(args[0], wide), b.zext(args[1], wide)), wide(64)), INT64)

    return types.uint64(types.uint64, types.uint64), emit


@intrinsic(int)
def trailing_zeros(_: Any, x: Any) -> Definition:
    """The zero bits below the lowest set bit of a uint64; 64 for 0."""
    return types.int64(types.uint64), lambda context, b, sig, args: b.cttz(args[0], cgutils.false_bit)


@intrinsic(int)
def leading_zeros(_: Any, x: Any) -> Definition:
    """The zero bits above the highest set bit of a uint64; 64 for 0."""
    return types.int64(types.uint64), lambda context, b, sig, args: b.ctlz(args[0], cgutils.false_bit)


@intrinsic(int)
def count_ones(_: Any, x: Any) -> Definition:
    """The set bits of a uint64."""
    return types.int64(types.uint64), lambda context, b, sig, args: b.ctpop(args[0])


@intrinsic(int)
def flag_mask(_: Any, flags: Any, start: Any) -> Definition:
    """The 64 bytes from `flags[start]` as a uint64, with bit i set where byte i is not zero."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        row = ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(flags)(context, b, args[0]).data
        loaded = b.load(b.bitcast(b.gep(data, [args[1]]), row.as_pointer()), align=1)
        return b.bitcast(b.icmp_unsigned("!=", loaded, row(None)), INT64)

    return types.uint64(flags, types.intp), emit


@intrinsic(object)
def prefetch(_: Any, array: Any, index: Any) -> Definition:
    """Start loading `array[index]` of a contiguous array into cache. A wild index is harmless."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(array)(context, b, args[0]).data
        address = b.bitcast(b.gep(data, [args[1]]), cgutils.voidptr_t)
        read, keep_close, is_data = INT32(0), INT32(3), INT32(1)
        call_llvm(b, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_close, is_data)
        return context.get_dummy_value()

    return types.void(array, types.intp), emit


@intrinsic(int)
def call(_: Any, address: Any, arguments: Any) -> Definition:
    """Call a `by_address` function with a tuple of arguments, of exactly the types it was compiled for."""
    kinds = [types.unliteral(kind) for kind in arguments]

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        convention = context.call_conv
        function = b.inttoptr(args[0], convention.get_function_type(types.int64, kinds).as_pointer())
        status, result = convention.call_function(b, function, types.int64, kinds, cgutils.unpack_tuple(b, args[1]))
        with cgutils.if_unlikely(b, status.is_error):
            convention.return_status_propagate(b, status)
        return result

    return types.int64(types.intp, arguments), emit


@intrinsic(np.ndarray)
def reinterpret(_: Any, array: Any, dtype: Any) -> Definition:
    """The bytes of a contiguous array as a 1-D array of `dtype`; a partial last element is dropped."""
    kind = types.Array(dtype.dtype, 1, "C", readonly=not array.mutable)

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        source = context.make_array(array)(context, b, args[0])
        old, new = (cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(t.dtype))) for t in (array, kind))
        return array_over(context, b, kind, source.data, b.udiv(b.mul(source.nitems, old), new))

    return kind(array, dtype), emit


@intrinsic(np.ndarray)
def memory_at(_: Any, address: Any, length: Any, dtype: Any) -> Definition:
    """A 1-D array over memory that something else keeps alive."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        return array_over(context, b, kind, b.inttoptr(args[0], cgutils.voidptr_t), args[1])

    return kind(types.intp, types.intp, dtype), emit


@intrinsic(int)
def address_of(_: Any, array: Any) -> Definition:
    """Where an array starts."""
    return types.intp(array), lambda context, b, sig, args: b.ptrtoint(
        context.make_array(array)(context, b, args[0]).data, INT64
    )


@intrinsic(int)
def fetch_add(_: Any, address: Any, amount: Any) -> Definition:
    """Add to the int64 at `address` atomically, and return what it was."""
    return types.int64(types.intp, types.int64), lambda context, b, sig, args: b.atomic_rmw(
        "add", b.inttoptr(args[0], INT64.as_pointer()), args[1], "monotonic"
    )


@intrinsic(bool)
def cpu_has(_: Any, name: Any) -> Definition:
    """Whether the CPU has a feature, as a constant. Results must not depend on it."""
    return types.boolean(name), lambda context, b, sig, args: ir.IntType(1)(has_feature(context, name.literal_value))
