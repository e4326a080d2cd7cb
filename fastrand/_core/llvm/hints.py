"""Advice to the optimiser."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types

from fastrand._core.llvm import compiler
from fastrand._core.llvm.emit import INT64, Definition, call_llvm, intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def out_of_line(function: F) -> F:
    """Compile a rare branch of an inline function. A `helper` would inherit `forceinline` from that caller."""
    return cast(F, compiler.dispatcher(function, cached=False, forceinline=False, _nrt=False, no_cpython_wrapper=True))


@intrinsic(bool)
def likely(_: Any, condition: Any) -> Definition:
    """`condition`, with the other branch laid out of the way and made to bear the spills around its calls."""
    return types.boolean(types.boolean), lambda context, b, sig, args: call_llvm(
        b, "llvm.expect.i1", args[0].type, args[0], args[0].type(1)
    )


@intrinsic(float)
def choose(_: Any, condition: Any, first: Any, second: Any) -> Definition:
    """``first if condition else second`` with no branch: for floats and a condition that no CPU could predict."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        chosen = b.select(args[0], b.bitcast(args[1], INT64), b.bitcast(args[2], INT64))
        chosen.set_metadata("unpredictable", b.module.add_metadata([]))
        return b.bitcast(chosen, args[1].type)

    return types.float64(types.boolean, types.float64, types.float64), emit
