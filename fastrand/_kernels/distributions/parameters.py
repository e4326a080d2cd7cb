"""Parameters inside a tile.

A parameter is one number for all elements, or a writable array with a number for each. These
intrinsics hide the difference, so one source compiles to both forms; with plain numbers, LLVM
moves whatever depends on them alone out of the loop.
"""

import functools
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types

from fastrand._core.llvm.compiler import TypingError
from fastrand._core.llvm.emit import (
    INT64,
    Definition,
    for_range,
    get_item_pointer,
    intrinsic,
    stack_array,
    unpack_tuple,
)

STEP = 512  # Values in flight; the scratch arrays of a tile together fit in L1.
TILE = STEP + 64  # The length of scratch arrays, with room for a rejection sampler's spare candidates.

Parameters: TypeAlias = tuple[Any, ...]
# A parameter as a filler receives it: an array's address and length, its `loading.loader`, how many
# elements in a row share each of its values, and a number of the type that the tile takes. With a length of 0,
# that number is its value.
Operand: TypeAlias = tuple[int, int, int, int, float]
OPERAND_WORDS = 5


def _varies(kind: Any) -> bool:
    return isinstance(kind, types.Array) and bool(kind.mutable)


def are_plain(kinds: Any) -> bool:
    """Whether a tuple of Numba types is of parameters that are the same for all elements."""
    return not any(map(_varies, kinds))


def _element_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.Tuple([_element_type(member) for member in kind])
    return kind.dtype if _varies(kind) else types.unliteral(kind)


def _emit_element(context: Any, b: Any, kind: Any, value: Any, index: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, unpack_tuple(b, value), strict=True)
        return context.make_tuple(b, _element_type(kind), [_emit_element(context, b, *m, index) for m in members])
    if not _varies(kind):
        return value
    array = context.make_array(kind)(context, b, value)
    return b.load(get_item_pointer(context, b, kind, array, [index], boundscheck=context.enable_boundscheck))


@intrinsic(tuple[Any, ...])
def at(_: Any, parameters: Any, i: Any) -> Definition:
    """The parameters of element i."""
    signature = _element_type(parameters)(parameters, types.intp)
    return signature, lambda context, b, sig, args: _emit_element(context, b, parameters, *args)


@intrinsic(object)
def derived(typing: Any, function: Any, parameters: Any, count: Any) -> Definition:
    """A new parameter: `function` of the `parameters`, for the first `count` elements."""
    inner = typing.resolve_function_type(function, tuple(_element_type(parameters)), {})
    varies = not are_plain(parameters)
    kind = types.Array(inner.return_type, 1, "C") if varies else inner.return_type

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        def evaluate(index: Any) -> Any:
            values = unpack_tuple(b, _emit_element(context, b, parameters, args[1], index))
            return context.get_function(function, inner)(b, values)

        if not varies:
            return evaluate(None)
        result = stack_array(context, b, kind, TILE)
        with for_range(b, args[2]) as loop:
            cell = b.gep(context.make_array(kind)(context, b, result).data, [loop.index])
            context.pack_value(b, kind.dtype, evaluate(loop.index), cell)
        return result

    return kind(function, parameters, types.intp), emit


@intrinsic(tuple[Any, ...])
def read_operands(_: Any, address: Any, model: Any) -> Definition:
    """The operands at `address`, typed like `model`: each a whole `Operand`, or only its number."""
    kinds = [types.unliteral(kind) for kind in model]

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        values = []
        for k, kind in enumerate(kinds):
            word = k * OPERAND_WORDS + (0 if isinstance(kind, types.BaseTuple) else OPERAND_WORDS - 1)
            cell = b.inttoptr(b.add(args[0], INT64(8 * word)), context.get_value_type(kind).as_pointer())
            values.append(b.load(cell))
        return context.make_tuple(b, sig.return_type, values)

    return types.Tuple(kinds)(types.intp, model), emit


@intrinsic(tuple[Any, ...])
def converted(_: Any, values: Any, model: Any) -> Definition:
    """Numbers in the types of `model`. -0.0 becomes 0.0, and a float that fits no int64 becomes the least."""
    if not all(isinstance(kind, types.Integer | types.Float | types.Boolean) for kind in values):
        raise TypingError(f"a distribution's parameters must be real numbers, not {values}")

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        results = []
        for value, kind, wanted in zip(unpack_tuple(b, args[0]), values, model, strict=True):
            result = context.cast(b, value, kind, wanted)
            if wanted == types.float64:
                result = b.fadd(result, result.type(0.0))
            elif isinstance(kind, types.Float):
                fits = b.and_(
                    b.fcmp_ordered(">", value, value.type(-(2.0**63))), b.fcmp_ordered("<", value, value.type(2.0**63))
                )
                result = b.select(fits, result, INT64(-(2**63)))
            results.append(result)
        return context.make_tuple(b, model, results)

    return model(values, model), emit


@intrinsic(bool)
def any_outside(_: Any, values: Any, limits: Any) -> Definition:
    """Whether any number is outside its (low, high, whether NaN is allowed), as `Domain` means them. No branches."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        found = ir.IntType(1)(False)
        for x, bounds in zip(unpack_tuple(b, args[0]), unpack_tuple(b, args[1]), strict=True):
            low, high, nan = unpack_tuple(b, bounds)
            if x.type == INT64:
                faults = [b.icmp_signed("<", x, low), b.icmp_signed(">", x, high)]
            else:
                is_minus_zero = b.icmp_signed("==", b.bitcast(x, INT64), INT64(-(2**63)))
                faults = [
                    b.fcmp_ordered("<", x, low),
                    b.fcmp_ordered(">", x, high),
                    b.and_(b.fcmp_unordered("uno", x, x), b.not_(nan)),
                    b.and_(is_minus_zero, b.icmp_signed("==", b.bitcast(low, INT64), INT64(0))),
                ]
            found = functools.reduce(b.or_, faults, found)
        return found

    return types.boolean(values, limits), emit


@intrinsic(tuple[Any, ...])
def blank(_: Any, parameters: Any) -> Definition:
    """The same parameters, with fresh scratch space in place of each that varies.

    An `Operand` among them varies.
    """
    kinds = [types.Array(p[-1], 1, "C") if isinstance(p, types.BaseTuple) else p for p in parameters]

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        members = zip(kinds, unpack_tuple(b, args[0]), strict=True)
        values = [stack_array(context, b, kind, TILE) if _varies(kind) else value for kind, value in members]
        return context.make_tuple(b, sig.return_type, values)

    return types.Tuple(kinds)(parameters), emit


@intrinsic(object)
def for_each(typing: Any, function: Any, targets: Any, sources: Any, rest: Any) -> Definition:
    """Call ``function(target, source, *rest)`` for each parameter of `targets` that varies."""
    calls = {
        k: typing.resolve_function_type(function, (target, sources[k], *map(types.unliteral, rest)), {})
        for k, target in enumerate(targets)
        if _varies(target)
    }

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        target_values, source_values, rest_values = (unpack_tuple(b, arg) for arg in args[1:])
        for k, inner in calls.items():
            context.get_function(function, inner)(b, [target_values[k], source_values[k], *rest_values])
        return context.get_dummy_value()

    return types.void(function, targets, sources, rest), emit
