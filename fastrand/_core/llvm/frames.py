"""A frame: the address of a function and its arguments, in an int64 array that any compiled code can run."""

from typing import Any

from numba import types
from numba.core import cgutils

from fastrand._core.llvm.emit import INT64, Definition, call_llvm, intrinsic

ADDRESS, ARGUMENTS, FRAME_WORDS = 0, 1, 160
DONE = 2**63 - 1  # What a body returns when nothing was at fault.


@intrinsic(object)
def store_call(typing: Any, frame: Any, body: Any, one_task: Any, scratch: Any, arguments: Any) -> Definition:
    """Write `arguments` to the frame, with the address of code that takes (frame, first, stop, scratch).

    That code returns ``body(first, stop, scratch, *arguments)``. Or, if `one_task`, it calls
    ``body(task, *arguments)`` for each task and returns DONE.
    """
    kinds = frame, types.int64, types.int64, scratch
    leading = kinds[1:2] if one_task.literal_value else kinds[1:]
    signature = typing.resolve_function_type(body, (*leading, *arguments), {})

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        def word(builder: Any, array: Any, index: int) -> Any:
            return builder.gep(context.make_array(frame)(context, builder, array).data, [INT64(index)])

        stored = args[4].type
        if context.get_abi_sizeof(stored) > 8 * (FRAME_WORDS - ARGUMENTS):
            raise TypeError(f"the arguments of {body} do not fit a frame")
        convention, run = context.call_conv, context.get_function(body, signature)
        name = f"{b.function.name}.tasks"
        code = cgutils.get_or_insert_function(b.module, convention.get_function_type(types.int64, kinds), name)
        inner = type(b)(code.append_basic_block())
        own_frame, first, stop, space = convention.decode_arguments(inner, kinds, code)
        loaded = inner.load(inner.bitcast(word(inner, own_frame, ARGUMENTS), stored.as_pointer()))
        values = cgutils.unpack_tuple(inner, loaded)
        if one_task.literal_value:
            with cgutils.for_range(inner, stop, start=first) as loop:
                run(inner, [loop.index, *values])
            convention.return_value(inner, INT64(DONE))
        else:
            convention.return_value(inner, run(inner, [first, stop, space, *values]))

        b.store(args[4], b.bitcast(word(b, args[0], ARGUMENTS), stored.as_pointer()))
        b.store(b.ptrtoint(code, INT64), word(b, args[0], ADDRESS))
        return context.get_dummy_value()

    return types.void(frame, body, one_task, scratch, arguments), emit


@intrinsic(int)
def ticks(_: Any) -> Definition:
    """The CPU's counter of time, in a unit of its own."""
    return types.int64(), lambda context, b, sig, args: call_llvm(b, "llvm.readcyclecounter", INT64)
