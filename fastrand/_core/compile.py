"""The decorators that every compiled function in the package goes through.

=============  ====================  ==============  ======
Decorator      Called from           May allocate    Cached
=============  ====================  ==============  ======
``inline``     compiled code         no              no
``helper``     compiled code         no              no
``serial``     Python, or compiled   yes             yes
``entry``      Python                no              yes
``kernel``     Python                yes             yes
``by_address`` compiled code         no              yes
=============  ====================  ==============  ======

Functions that may not allocate keep no reference counts, whose atomic updates would otherwise
cost more than a short loop. They take scratch space from `intrinsics.stack`, and must never
return an array.
"""

import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar, cast

import numba
from numba import extending
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from fastrand._core import launch
from fastrand._core.llvm.cache import KernelCache

Array: TypeAlias = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

# Inside a parallel kernel the index is unsigned: convert it with i64() before any arithmetic.
prange: Callable[..., range] = numba.prange

# Machine types, as conversions inside compiled code. Mixing u64 with i64 there gives float64.
u8: Callable[[Any], int] = numba.uint8
u16: Callable[[Any], int] = numba.uint16
u32: Callable[[Any], int] = numba.uint32
u64: Callable[[Any], int] = numba.uint64
i32: Callable[[Any], int] = numba.int32
i64: Callable[[Any], int] = numba.int64
f32: Callable[[Any], float] = numba.float32
f64: Callable[[Any], float] = numba.float64

INLINE_OPTIONS = {"forceinline": True, "error_model": "numpy", "_nrt": False}  # For overloads.
_INTERNAL = {"_nrt": False, "no_cpython_wrapper": True}
# Numba would also spread every array expression over threads, each with a launch of its own.
_NOT_PARALLEL = "comprehension", "reduction", "inplace_binop", "setitem", "numpy", "stencil", "fusion"


def _jit(function: Any, *, cached: bool, **options: Any) -> Any:
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if cached:
        dispatcher._cache = KernelCache(function)
    return dispatcher


def inline(function: F) -> F:
    """Compile a few lines into each caller, so that the loop around them can be vectorised."""
    return cast(F, _jit(function, cached=False, forceinline=True, **_INTERNAL))


def helper(function: F) -> F:
    """Compile a function that other compiled code calls."""
    return cast(F, _jit(function, cached=False, **_INTERNAL))


def by_type(choose: Callable[..., Callable[..., Any]], face: F, *, forceinline: bool = False) -> F:
    """Make a call to `face` from compiled code run the plain function that `choose` picks for its Numba types."""
    extending.overload(face, jit_options=INLINE_OPTIONS | {"forceinline": forceinline}, strict=False)(choose)
    return face


def serial(function: F) -> F:
    """Compile a function that Python calls, and that runs on the calling thread without the GIL."""
    return cast(F, _jit(function, cached=True, nogil=True))


def entry(function: F) -> F:
    """Like `serial`, but unable to allocate, which makes its array arguments cheaper to pass."""
    return cast(F, _jit(function, cached=True, nogil=True, _nrt=False))


def named(*captured: Any) -> Callable[[F], F]:
    """Name a closure after all that it captures, before compiling it.

    The name identifies compiled code on disk and in the linker, where two bodies must never share one.
    """

    def rename(closure: F) -> F:
        parts = [
            part if isinstance(part, str) else f"{part.__module__.rpartition('.')[2]}.{part.__qualname__}"
            for part in captured
        ]
        closure.__qualname__ = "_".join([closure.__qualname__.partition(".")[0], *parts])
        return closure

    return rename


def bind(template: F, name: str, **replacements: Any) -> F:
    """Copy a plain function with some of its globals replaced.

    The copy caches, which a closure over compiled functions never does. `name` identifies it on
    disk and in the linker, so it must differ whenever the replacements do.
    """
    source = cast(types.FunctionType, template)
    namespace = {**source.__globals__, **replacements} if replacements else source.__globals__
    copy = types.FunctionType(source.__code__, namespace, source.__name__, source.__defaults__)
    copy.__qualname__, copy.__doc__ = f"{source.__qualname__}_{name}", source.__doc__
    return cast(F, copy)


class kernel(Generic[P, R]):
    """Compile a function with `prange` loops twice, as a serial and a parallel twin.

    Call it as ``name[threads](*arguments)``, with a count from `launch.threads_for`. Each twin
    compiles on first use. Never raise inside `prange`, where exceptions vanish: return a status.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.serial: Callable[P, R] = serial(function)
        self._function = function
        self._parallel: Callable[P, R] | None = None

    def __getitem__(self, threads: int) -> Callable[P, R]:
        if threads <= 1:
            return self.serial
        if self._parallel is None:
            only_prange = numba.core.cpu_options.ParallelOptions({"prange": True} | dict.fromkeys(_NOT_PARALLEL, False))
            self._parallel = _jit(bind(self._function, "parallel"), cached=True, nogil=True, parallel=only_prange)
        return launch.on_threads(threads, self._parallel)


class by_address:
    """Compile a large function once, for kernels to reach through `intrinsics.call`.

    Numba optimises a callee again inside every caller, and three times more inside a parallel
    one. Passing its address instead lets both twins share one cached copy.
    """

    def __init__(self, function: Callable[..., int]) -> None:
        self._dispatcher: CPUDispatcher = _jit(function, cached=True, _nrt=False)

    def address(self, *argument_types: Any) -> int:
        """Compile for exactly these Numba types. The function must return an int64."""
        self._dispatcher.compile(argument_types)
        result = self._dispatcher.overloads[argument_types]
        if numba.types.unliteral(result.signature.return_type) != numba.int64:
            raise TypeError(f"{result.fndesc.qualname} returns {result.signature.return_type}, not int64")
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
