"""How the methods of a stream reach their samplers, and check the types of their arrays."""

import importlib
from typing import Any

from numba import types

from fastrand._core.compile import Array, by_type
from fastrand._core.llvm import user_types
from fastrand._core.llvm.compiler import TypingError
from fastrand._core.llvm.emit import Definition, intrinsic, unpack_tuple


def _call_sampler(typing: Any, name: Any, arguments: Any) -> Any:
    """Call the scalar sampler or the distribution named "module.NAME", which is imported only now."""
    if not isinstance(name, types.Literal):  # After an error, Numba tries again without literals.
        return None
    module, _, attribute = name.literal_value.partition(".")
    found = getattr(importlib.import_module(f"fastrand._kernels.distributions.{module}"), attribute)
    sampler, kinds = types.Dispatcher(getattr(found, "one_or_fault", found)), [*map(types.unliteral, arguments)]
    inner = typing.resolve_function_type(sampler, kinds, {})

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        lane, *rest = unpack_tuple(b, args[1])
        is_starred = isinstance(inner.args[-1], types.BaseTuple)
        return context.get_function(sampler, inner)(
            b, [lane, *([context.make_tuple(b, inner.args[-1], rest)] if is_starred else rest)]
        )

    return inner.return_type(name, types.Tuple(kinds)), emit


draw_real, draw_count = intrinsic(float)(_call_sampler), intrinsic(int)(_call_sampler)
draw_flag, run_sampler = intrinsic(bool)(_call_sampler), intrinsic(object)(_call_sampler)


@intrinsic(object)
def require_vector(_: Any, array: Any, name: Any, holding: Any) -> Any:
    """Refuse to compile unless `array` is 1-D and holds "floats", "integers" or any real "numbers"."""
    if not isinstance(name, types.Literal):  # After an error, Numba tries again without literals.
        return None
    kinds = {"floats": types.Float, "integers": types.Integer}.get(holding.literal_value, types.Float | types.Integer)
    if not (isinstance(array, types.Array) and array.ndim == 1 and isinstance(array.dtype, kinds)):
        raise TypingError(f"{name.literal_value} must be a 1-D array of {holding.literal_value}, not {array}")
    return types.void(array, name, holding), lambda context, b, sig, args: context.get_dummy_value()


@intrinsic(object)
def require_shufflable(_: Any, x: Any) -> Definition:
    """A record or a string is a view into its array, so a swap would lose one."""
    numbers = types.Number | types.Boolean | types.NPDatetime | types.NPTimedelta
    if not (isinstance(x, types.Array) and x.ndim and isinstance(x.dtype, numbers)):
        raise TypingError(f"x must be an array of numbers or times, not {x}; shuffle an array of positions instead")
    return types.void(x), lambda context, b, sig, args: context.get_dummy_value()


def weighted_index(lane: Array, weights: Any) -> int:
    require_vector(weights, "weights", "numbers")
    return draw_count("rows.one_index", (lane, weights))


def _index_from_table(lane: Array, weights: Any) -> int:
    return draw_count("rows.one_from_table", (lane, weights))


by_type(
    lambda lane, weights: _index_from_table if weights == user_types.ALIAS_TABLE else weighted_index,
    weighted_index,
    forceinline=True,
)
