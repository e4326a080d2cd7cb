"""The Numba types of the objects that users' own kernels handle: a stream, and an alias table."""

import functools
from collections.abc import Callable
from typing import Any

from numba import extending, types
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant

from fastrand._core.llvm.emit import stack_array
from fastrand._core.llvm.generators import KEY, LANE_WORDS, STATE

BUCKETS = types.Array(types.uint64, 1, "C", readonly=True)


class _StreamType(types.Type):  # type: ignore[misc]
    pass


class _AliasTableType(types.Type):  # type: ignore[misc]
    pass


STREAM, ALIAS_TABLE = _StreamType("fastrand.jit.Stream"), _AliasTableType("fastrand.AliasTable")


class _StreamModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("lane", STATE)])

    def get_data_type(self) -> Any:
        """Numba asks for this whenever a value leaves its frame."""
        raise TypingError(
            "a fastrand stream cannot be returned, stored, or shared by the iterations of a prange; "
            "open it where it is used, and pass it down"
        )


class _AliasTableModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("buckets", BUCKETS)])


def _holding(context: Any, b: Any, kind: Any, member: Any) -> Any:
    """Emit a value of one of these types, from its only member."""
    return b.insert_value(context.get_constant_undef(kind), member, 0)


def _unbox_alias_table(kind: Any, table: Any, c: Any) -> Any:
    array = c.pyapi.object_getattr_string(table, "_buckets")
    buckets = c.unbox(BUCKETS, array)
    c.pyapi.decref(array)
    return extending.NativeValue(_holding(c.context, c.builder, kind, buckets.value), buckets.is_error)


def _freeze_alias_table(context: Any, b: Any, kind: Any, table: Any) -> Any:
    return _holding(context, b, kind, context.make_constant_array(b, BUCKETS, table._buckets))


def define_opener(stream: Callable[..., Any], seed: Callable[..., Any]) -> None:
    """Make ``stream(key, i, j)`` give a STREAM whose lane the compiled ``seed(lane, key, i, j)`` fills.

    Without a `j`, that gets -1.
    """

    def typer(key: Any, i: Any, j: Any = None) -> Any:
        if key != KEY:
            raise TypingError(f"key must be what Generator.key() returns, not {key}")
        for name, index in ("i", i), ("j", types.int64 if j in (None, types.none) else j):
            if not isinstance(index, types.Integer):
                raise TypingError(f"{name} must be an integer, not {index}")
        return STREAM

    def lower(context: Any, b: Any, signature: Any, args: Any) -> Any:
        """Emit the stream into the caller itself, whose frame must hold its state."""
        given = [
            (value, kind) for value, kind in zip(args, signature.args, strict=True) if isinstance(kind, types.Integer)
        ]
        indices = [context.cast(b, value, kind, types.int64) for value, kind in given]
        lane, seeder = stack_array(context, b, STATE, LANE_WORDS), types.Dispatcher(seed)
        seeding = context.typing_context.resolve_function_type(seeder, (STATE, KEY, types.int64, types.int64), {})
        context.get_function(seeder, seeding)(b, [lane, args[0], *indices, context.get_constant(types.int64, -1)][:4])
        return _holding(context, b, STREAM, lane)

    extending.type_callable(stream)(lambda context: typer)
    extending.lower_builtin(stream, types.UniTuple, types.Integer)(lower)
    extending.lower_builtin(stream, types.UniTuple, types.Integer, types.Any)(lower)


def define_method(method: Callable[..., Any], options: dict[str, Any]) -> None:
    """Give STREAM a method, which is compiled from the plain function `method`."""

    @functools.wraps(method)
    def choose(*kinds: Any, **named_kinds: Any) -> Any:
        return method

    extending.overload_method(_StreamType, method.__name__, jit_options=options, strict=False)(choose)


extending.register_model(_StreamType)(_StreamModel)
extending.register_model(_AliasTableType)(_AliasTableModel)
extending.make_attribute_wrapper(_StreamType, "lane", "_lane")
extending.make_attribute_wrapper(_AliasTableType, "buckets", "_buckets")
extending.unbox(_AliasTableType)(_unbox_alias_table)
lower_constant(_AliasTableType)(_freeze_alias_table)
