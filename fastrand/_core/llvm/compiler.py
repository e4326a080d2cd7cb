"""Numba's dispatchers, its compiler lock and its pool."""

import functools
import importlib
import os
import sys
import types
from collections.abc import Callable
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import TypingError as TypingError
from numba.core.registry import cpu_target

from fastrand._core.llvm.cache import KernelCache, Uncached, give_name

# A fork waits for whatever is done under this lock, which the child would otherwise inherit held.
lock = global_compiler_lock
if sys.platform != "win32":
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    # Numba imports this for the first array that it meets, outside its lock.
    os.register_at_fork(before=lambda: importlib.import_module("numpy.ma"))


def copy_of(function: Any, **replacements: Any) -> Any:
    """A copy of a plain function, with some of its globals replaced."""
    namespace = function.__globals__ | replacements if replacements else function.__globals__
    copy = types.FunctionType(function.__code__, namespace, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def dispatcher(function: Any, *, cached: bool, **options: Any) -> Any:
    """`numba.njit`, with a derived name and with our cache."""
    compiled = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(copy_of(function))
    compiled._cache = (KernelCache if cached else Uncached)(compiled)
    return compiled


def overload(face: Any, choose: Callable[..., Any], options: dict[str, Any]) -> None:
    """`numba.extending.overload`, with derived names."""

    @functools.wraps(choose)
    def choose_and_name(*kinds: Any, **named_kinds: Any) -> Any:
        if (chosen := choose(*kinds, **named_kinds)) is not None:
            give_name(chosen := copy_of(chosen), options)
        return chosen

    face.overloaded_by = choose, options  # For `identity` to find.
    numba.extending.overload(face, jit_options=options, strict=False)(choose_and_name)


def code_address(compiled: Any, argument_types: tuple[Any, ...]) -> int:
    """Compile a function that returns an int64 for exactly these types, and say where its code is."""
    with lock:
        compiled.compile(argument_types)
        result = compiled.overloads[argument_types]
        if numba.types.unliteral(result.signature.return_type) != numba.int64:
            raise TypeError(f"{result.fndesc.qualname} returns {result.signature.return_type}, not int64")
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def target() -> tuple[str, list[str]]:
    """The CPU that code is compiled for, and its features."""
    _, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    return cpu, [feature[1:] for feature in features.split(",") if feature.startswith("+")]


def swap_pool_threads(threads: int) -> int:
    """Set how many threads of the running pool this Python thread's launches use, and return what it was.

    The public functions take two locks each, which would cost a tenth of a short launch.
    """
    pool = numba.np.ufunc.parallel
    before: int = pool._get_num_threads()
    if before != threads:
        pool._set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    return before
