"""Draws inside compiled code."""

from functools import partial

import numba
import numpy as np

import fastrand as fr
from benchmarks.cases import Case

DRAWS = 100_000
KEY = (np.uint64(1), np.uint64(2))


def in_a_loop(name, ours, theirs, gate):
    def with_stream(_):
        draw = numba.njit(ours)

        @numba.njit
        def loop(key, a, n):
            s, total = fr.jit.stream(key, 0), 0.0
            for _ in range(DRAWS):
                total += draw(s, a, n)
            return total

        return partial(loop, KEY, 2.5, 1000)

    def with_numba(_):
        draw = numba.njit(theirs)

        @numba.njit
        def loop(a, n):
            total = 0.0
            for _ in range(DRAWS):
                total += draw(a, n)
            return total

        return partial(loop, 2.5, 1000)

    return Case(f"jit {name}", DRAWS, with_stream, {"Numba": with_numba}, target=(2, 2), gate=(gate,) * 2)


SPEED = [
    in_a_loop("random", lambda s, a, n: s.random(), lambda a, n: np.random.random(), 6.8),
    in_a_loop("normal", lambda s, a, n: s.normal(), lambda a, n: np.random.standard_normal(), 2.8),
    in_a_loop("exponential", lambda s, a, n: s.exponential(), lambda a, n: np.random.standard_exponential(), 3.2),
    in_a_loop("gamma", lambda s, a, n: s.gamma(a), lambda a, n: np.random.standard_gamma(a), 2),
    in_a_loop("integers", lambda s, a, n: s.integers(n), lambda a, n: np.random.randint(n), 4.6),
]
MEMORY = []


def sweep(size):
    return []
