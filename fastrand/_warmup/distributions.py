"""Calls that reach the kernels of each distribution."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fastrand._generator.generator import default_rng
from fastrand._generator.random_gamma import random_gamma
from fastrand._kernels.distributions.driver import BLOCK

# Each method and its number of parameters, which can all be the first few of 0.5, 2, 3 and 4.
CONTINUOUS = {
    **dict.fromkeys(["random", "standard_cauchy"], 0),
    **dict.fromkeys(
        ["exponential", "loggamma", "chisquare", "standard_t", "pareto", "power", "rayleigh", "weibull"], 1
    ),
    **dict.fromkeys(["uniform", "normal", "lognormal", "wald", "vonmises", "gumbel", "laplace", "logistic"], 2),
    **dict.fromkeys(["gamma", "beta", "f", "noncentral_chisquare"], 2),
    **dict.fromkeys(["noncentral_f", "triangular"], 3),
    "truncated_normal": 4,
}
DISCRETE = {
    **dict.fromkeys(["bernoulli", "poisson", "geometric", "logseries"], (0.5,)),
    **dict.fromkeys(["binomial", "negative_binomial"], (9, 0.5)),
    "hypergeometric": (9, 9, 9),
    "integers": (0, 9),
    "zipf": (2.0,),
}


def _every_way(method: str, parameters: tuple[Any, ...], dtypes: tuple[Any, ...]) -> None:
    draw = getattr(default_rng(0), method)
    for dtype in dtypes:
        for size in (2, 5 * BLOCK):
            draw(*parameters, size=size, dtype=dtype)
            draw(*(np.full(size, value) for value in parameters), size=size, dtype=dtype)


def _random_gamma() -> None:
    for dtype in (np.float64, np.float32, np.float16):
        for size in (1, 2 * BLOCK):
            for alpha in (2.0, np.ones(2 * BLOCK, dtype), np.ones(2, np.int64), np.ones(2, np.int32)):
                random_gamma([1 if np.size(alpha) > 2 else size], alpha, dtype=dtype)


def _rows() -> None:
    rng = default_rng(0)
    for size in (1, BLOCK):
        rng.multinomial(9, [0.5, 0.5], size)
        rng.multivariate_normal([0, 0], np.eye(2), size)
        rng.multivariate_hypergeometric([9, 9], 9, size)
        for dtype in (np.float64, np.float32):
            rng.dirichlet([1.0, 1.0], size, dtype=dtype)


def jobs() -> Iterator[tuple[str, Callable[[], object]]]:
    for method, count in CONTINUOUS.items():
        yield method, functools.partial(_every_way, method, (0.5, 2.0, 3.0, 4.0)[:count], (None, np.float32))
    for method, parameters in DISCRETE.items():
        others = {"integers": (np.int32, np.uint64, np.uint32, np.uint8), "bernoulli": (np.float32,)}.get(method, ())
        yield method, functools.partial(_every_way, method, parameters, (None, *others))
    yield "random_gamma", _random_gamma
    yield "the multivariate distributions", _rows
