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

import inspect

import numpy as np

from fastrand._core.compile import INLINE_OPTIONS, inline
from fastrand._core.llvm import user_types
from fastrand._core.llvm.generators import seed_lane
from fastrand.jit._closed_form import ClosedFormDraws
from fastrand.jit._discrete import DiscreteDraws
from fastrand.jit._elementary import ElementaryDraws
from fastrand.jit._gamma_family import GammaDraws

__all__ = ["Stream", "stream"]

Key = tuple[np.uint64, np.uint64]


class Stream(ElementaryDraws, GammaDraws, ClosedFormDraws, DiscreteDraws):
    """What `stream` returns inside compiled code. Each method draws one value, or one row.

    The methods take the parameters of `fastrand.Generator`'s, with the same ranges, as plain numbers.
    They never raise, because Numba loses an exception raised inside a `prange`. A parameter out of
    range gives NaN, or -1 for a count or an index, or False from `bernoulli`.

    Examples
    --------
    >>> import numba
    >>> @numba.njit
    ... def draws(key):
    ...     s = fr.jit.stream(key, 0)
    ...     return s.uniform(2, 3) // 1, s.gamma(-1), s.poisson(-1)
    >>> draws(fr.default_rng(0).key())
    (2.0, nan, -1)
    """


def stream(key: Key, i: int, j: int | None = None) -> Stream:
    """Open stream number `i`, or (`i`, `j`), of a key. It can be called only from Numba-compiled code.

    The draws depend on the key and the numbers alone, so a loop that opens a stream for each
    iteration gives the same result on any number of threads. Different keys or numbers give
    independent streams, and `i` alone differs from (`i`, 0).

    Parameters
    ----------
    key : tuple
        From `fastrand.Generator.key`.
    i : int
        From 0 to 2^63 - 1.
    j : int, optional
        In the same range: a step, say, where `i` is a chain.

    Returns
    -------
    Stream
        It lives on the stack, until the function that opened it returns or reaches the same line
        again. It can be passed to other compiled functions, but not returned or stored.

    Raises
    ------
    TypeError
        If it is called from Python.

    Examples
    --------
    >>> import numba
    >>> cell = numba.njit(lambda key, i, j: fr.jit.stream(key, i, j).random())
    >>> key = fr.default_rng(0).key()
    >>> cell(key, 1, 2) == cell(key, 1, 2) != cell(key, 2, 1)
    True
    """
    raise TypeError("fastrand.jit.stream works only inside a Numba-compiled function; elsewhere use a Generator")


# Numba would pass the user's fastmath down to the samplers, which our own kernels share.
_OPTIONS = INLINE_OPTIONS | {"fastmath": False}
user_types.define_opener(stream, inline(lambda lane, key, i, j: seed_lane(lane, key, i, j)))
for _name, _method in inspect.getmembers(Stream):
    if not _name.startswith("_"):
        user_types.define_method(_method, _OPTIONS)
