"""Random streams inside your own Numba code.

Examples
--------
>>> import numba
>>> @numba.njit(parallel=True)
... def walks(key, count, steps):
...     ends = np.zeros(count)
...     for i in numba.prange(count):
...         s = fr.jit.stream(key, i)
...         for _ in range(steps):
...             ends[i] += s.normal()
...     return ends
>>> round(float(walks(fr.default_rng(0).key(), 10_000, 100).std()))
10
"""

import functools
from typing import Any

import numpy as np
from numba import extending, types

from fastrand._core.compile import INLINE_OPTIONS, Array, f64, i64, inline
from fastrand._core.llvm.compiler import TypingError
from fastrand._core.llvm.emit import stack_array
from fastrand._core.llvm.generators import KEY, STATE, open_lane
from fastrand._kernels.distributions import scalar

__all__ = ["Stream", "stream"]

Key = tuple[np.uint64, np.uint64]


class Stream:
    """What `stream` returns inside compiled code.

    Its methods never raise, because Numba loses an exception raised inside a `prange`. A negative
    scale or shape gives NaN, and an empty range gives ``low - 1``: -1 for ``integers(0)``.
    """

    _lane: Array

    def random(self) -> float:
        """Draw uniformly from [0, 1)."""
        return scalar.random(self._lane)

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`."""
        return scalar.normal(self._lane, f64(loc), f64(scale))

    def exponential(self, scale: float = 1.0) -> float:
        """Draw from the exponential distribution with mean `scale`."""
        return scalar.exponential(self._lane, f64(scale))

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        """Draw from the gamma distribution with mean ``shape * scale``."""
        return scalar.gamma(self._lane, f64(shape), f64(scale))

    def integers(self, low: int, high: int | None = None) -> int:
        """Draw an int64 from [`low`, `high`), or from [0, `low`) if there is no `high`, with no bias."""
        if high is None:
            return scalar.integers(self._lane, i64(0), i64(low))
        return scalar.integers(self._lane, i64(low), i64(high))


def stream(key: Key, i: int) -> Stream:
    """Open stream number `i` of a key. It can be called only from Numba-compiled code.

    The draws depend on `key` and `i` alone, so a loop that opens a stream for each iteration gives
    the same result on any number of threads. Different keys or numbers give independent streams.

    The stream lives on the stack, until the function that opened it returns or reaches the same
    line again. It can be passed to other compiled functions, but not returned or stored.

    Parameters
    ----------
    key : tuple
        From `fastrand.Generator.key`.
    i : int
        From 0 to 2^63 - 1.
    """
    raise TypeError("fastrand.jit.stream works only inside a Numba-compiled function; elsewhere use a Generator")


class _StreamType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("fastrand.jit.Stream")


class _StreamModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("lane", STATE)])

    def get_data_type(self) -> Any:
        """Numba asks for this whenever a value leaves its frame."""
        raise TypingError(
            "a fastrand stream cannot be returned, stored, or shared by the iterations of a prange; "
            "open it where it is used, and pass it down"
        )


@inline
def _open(lane: Array, key: Key, i: int) -> None:
    opened = open_lane(key, i)
    for word in range(scalar.SPARE):
        lane[word] = opened[word]
    lane[scalar.SPARE] = 0


def _type_stream(context: Any) -> Any:
    def typer(key: Any, i: Any) -> Any:
        if key != KEY:
            raise TypingError(f"key must be what Generator.key() returns, not {key}")
        if not isinstance(i, types.Integer):
            raise TypingError(f"i must be an integer, not {i}")
        return _StreamType()

    return typer


def _lower_stream(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit the stream into the caller itself, whose frame must hold its state."""
    lane = stack_array(context, builder, STATE, scalar.SPARE + 1)
    opener = types.Dispatcher(_open)
    opening = context.typing_context.resolve_function_type(opener, (STATE, *signature.args), {})
    context.get_function(opener, opening)(builder, [lane, *args])
    opened = context.make_helper(builder, signature.return_type)
    opened.lane = lane
    return opened._getvalue()


def _register(method: Any) -> None:
    @functools.wraps(method)
    def choose(*kinds: Any, **named_kinds: Any) -> Any:
        return method

    extending.overload_method(_StreamType, method.__name__, jit_options=INLINE_OPTIONS, strict=False)(choose)


extending.register_model(_StreamType)(_StreamModel)
extending.make_attribute_wrapper(_StreamType, "lane", "_lane")
extending.type_callable(stream)(_type_stream)
extending.lower_builtin(stream, types.UniTuple, types.Integer)(_lower_stream)
for _method in (Stream.random, Stream.normal, Stream.exponential, Stream.gamma, Stream.integers):
    _register(_method)
