"""The decorators that every compiled function in the package goes through.

=============  ====================  ==============  ======
Decorator      Called from           May allocate    Cached
=============  ====================  ==============  ======
``inline``     compiled code         no              no
``helper``     compiled code         no              no
``serial``     Python, or compiled   yes             yes
``entry``      Python                no              yes
``by_address`` compiled code         no              yes
=============  ====================  ==============  ======

Work for several threads goes through `tasks`. Functions that may not allocate keep no reference
counts, whose atomic updates would otherwise cost more than a short loop. They take scratch space
from `intrinsics.stack`, and must never return an array.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

from fastrand._core.llvm import compiler

Array: TypeAlias = NDArray[Any]
Address: TypeAlias = int  # Of memory or of code, as an int64.
Unsigned: TypeAlias = int  # A uint64. A plain `int` in compiled code is an int64.
F = TypeVar("F", bound=Callable[..., Any])

# Machine types, as conversions inside compiled code. Mixing u64 with i64 there gives float64.
u8: Callable[[Any], int] = numba.uint8
u16: Callable[[Any], int] = numba.uint16
u32: Callable[[Any], int] = numba.uint32
u64: Callable[[Any], Unsigned] = numba.uint64
i32: Callable[[Any], int] = numba.int32
i64: Callable[[Any], int] = numba.int64
f32: Callable[[Any], float] = numba.float32
f64: Callable[[Any], float] = numba.float64

INLINE_OPTIONS = {"forceinline": True, "error_model": "numpy", "_nrt": False}  # For overloads.
_INTERNAL = {"_nrt": False, "no_cpython_wrapper": True}


def inline(function: F) -> F:
    """Compile a few lines into each caller, so that the loop around them can be vectorised."""
    return cast(F, compiler.dispatcher(function, cached=False, forceinline=True, **_INTERNAL))


def helper(function: F) -> F:
    """Compile a function that other compiled code calls."""
    return cast(F, compiler.dispatcher(function, cached=False, **_INTERNAL))


def by_type(choose: Callable[..., Callable[..., Any]], face: F, *, forceinline: bool = False) -> F:
    """Make a call to `face` from compiled code run the plain function that `choose` picks for its Numba types."""
    compiler.overload(face, choose, INLINE_OPTIONS | {"forceinline": forceinline})
    return face


def serial(function: F) -> F:
    """Compile a function that Python calls, and that runs on the calling thread without the GIL."""
    return cast(F, compiler.dispatcher(function, cached=True, nogil=True))


def entry(function: F) -> F:
    """Like `serial`, but unable to allocate, which makes its array arguments cheaper to pass."""
    return cast(F, compiler.dispatcher(function, cached=True, nogil=True, _nrt=False))


def bind(template: F, **replacements: Any) -> F:
    """Copy a plain function with some of its globals replaced."""
    return cast(F, compiler.copy_of(template, **replacements))


class by_address:
    """Compile a large function once, for kernels to reach through `intrinsics.call`.

    Numba optimises a callee again inside every caller. Passing its address instead lets them all
    share one cached copy.
    """

    def __init__(self, function: Callable[..., int]) -> None:
        self._dispatcher = compiler.dispatcher(function, cached=True, _nrt=False)

    def address(self, *argument_types: Any) -> Address:
        """Compile for exactly these Numba types. The function must return an int64."""
        return compiler.code_address(self._dispatcher, argument_types)
