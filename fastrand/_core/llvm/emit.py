"""What an intrinsic is written with. All of it runs at compile time, and emits LLVM IR."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import extending
from numba.core import cgutils

# Numba's own helpers, for intrinsics outside this folder.
alloca_once_value = cgutils.alloca_once_value
do_boundscheck = cgutils.do_boundscheck
for_range = cgutils.for_range
for_range_slice = cgutils.for_range_slice
gep_inbounds = cgutils.gep_inbounds
get_item_pointer = cgutils.get_item_pointer
get_or_insert_function = cgutils.get_or_insert_function
if_unlikely = cgutils.if_unlikely
is_not_null = cgutils.is_not_null
raw_memcpy = cgutils.raw_memcpy
unpack_tuple = cgutils.unpack_tuple
voidptr_t = cgutils.voidptr_t

R = TypeVar("R")
# A definition maps Numba's argument types to a signature and a function that emits LLVM code.
Definition: TypeAlias = tuple[Any, Callable[[Any, Any, Any, Any], Any]]

CACHE_LINE = 64
BYTE, INT32, INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def intrinsic(returns: type[R]) -> Callable[[Callable[..., Definition]], Callable[..., R]]:
    """Declare an intrinsic. `returns` tells the type checker what its callers get."""
    return lambda define: cast(Callable[..., R], extending.intrinsic(prefer_literal=True)(define))


def call_llvm(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    """Emit a call to one of LLVM's own intrinsics."""
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def array_over(context: Any, builder: Any, kind: Any, data: Any, length: Any) -> Any:
    """Emit a 1-D array of Numba type `kind` over memory that it does not own."""
    array = context.make_array(kind)(context, builder)
    itemsize = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=[length], strides=[itemsize], itemsize=itemsize, meminfo=None)
    return array._getvalue()


def stack_array(context: Any, builder: Any, kind: Any, length: int) -> Any:
    """Emit a 1-D array in the current function's frame."""
    with builder.goto_entry_block():  # Numba's alloca_once would zero it, in a store that takes seconds to compile.
        data = builder.alloca(ir.ArrayType(context.get_data_type(kind.dtype), length))
    data.align = CACHE_LINE
    return array_over(context, builder, kind, data, cgutils.intp_t(length))


def pointer_into(context: Any, b: Any, kind: Any, array: Any, start: Any, count: Any, cell: Any = BYTE) -> Any:
    """Emit a pointer to `count` bytes from `array[start]`, checked when Numba's bounds checks are on."""
    view = context.make_array(kind)(context, b, array)
    if context.enable_boundscheck:
        for edge in start, b.add(start, count):
            cgutils.do_boundscheck(context, b, edge, b.add(view.nitems, INT64(1)))
    return b.bitcast(b.gep(view.data, [start]), cell.as_pointer())


def has_feature(context: Any, names: str) -> bool:
    """Whether the CPU has all of some features, given with commas between them."""
    return {f"+{name}" for name in names.split(",")} <= set(context.codegen().magic_tuple()[2].split(","))
