"""Parameters inside a tile.

A parameter is one number for all elements, or a writable array with a number for each. These
intrinsics hide the difference, so one source compiles to both forms; with plain numbers, LLVM
moves whatever depends on them alone out of the loop.
"""

from typing import Any, TypeAlias

from numba import types

from fastrand._core.llvm.emit import Definition, for_range, get_item_pointer, intrinsic, stack_array, unpack_tuple

STEP = 512  # Values in flight; the scratch arrays of a tile together fit in L1.
TILE = STEP + 64  # The length of scratch arrays, with room for a rejection sampler's spare candidates.

Parameters: TypeAlias = tuple[Any, ...]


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
def blank(_: Any, parameters: Any) -> Definition:
    """The same parameters, with fresh scratch space in place of each that varies.

    A tuple among them is the driver's description of an array; it ends with a number of the tile's type.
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
