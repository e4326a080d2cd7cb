"""Calls that reach the kernels of each distribution."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fastrand._generator.generator import default_rng
from fastrand._generator.random_gamma import random_gamma
from fastrand._warmup._table import Example, uniform

# Parameters for each element-wise method. Any float among them may grow by a tenth.
PARAMETERS: dict[str, tuple[float, ...]] = {
    "random": (),
    "uniform": (5.0, 17.5),
    "integers": (-5, 3 * 10**9),
    "normal": (170.0, 8.5),
    "exponential": (0.04,),
    "gamma": (1.02, 3.0),
    "loggamma": (0.6,),
    "beta": (0.4, 0.7),
    "chisquare": (1.0,),
    "f": (2.0, 40.0),
    "gumbel": (3.0, 0.1),
    "laplace": (1.0, 9.0),
    "logistic": (-2.0, 0.5),
    "lognormal": (4.0, 2.2),
    "noncentral_chisquare": (0.7, 30.0),
    "noncentral_f": (8.0, 3.0, 0.5),
    "pareto": (1.16,),
    "power": (0.5,),
    "rayleigh": (0.7,),
    "standard_cauchy": (),
    "standard_t": (2.0,),
    "triangular": (-3.0, 7.0, 8.0),
    "truncated_normal": (-1.0, 1.0),
    "vonmises": (2.0, 0.3),
    "wald": (3.0, 0.2),
    "weibull": (0.8,),
    "bernoulli": (0.02,),
    "binomial": (12, 0.85),
    "geometric": (0.004,),
    "hypergeometric": (9, 5000, 400),
    "logseries": (0.3,),
    "negative_binomial": (0.8, 0.05),
    "poisson": (2e6,),
    "zipf": (1.3,),
}
OTHER_DTYPES = {
    **dict.fromkeys(["random", "uniform", "normal", "exponential", "gamma"], ("float32",)),
    "integers": ("int32", "uint8"),
}


def _call(method: str, /, *arguments: Any, **options: Any) -> Any:
    return getattr(default_rng(0), method)(*arguments, **options)


def _plain(method: str, parameters: tuple[Any, ...], dtype: str | None, size: int) -> Any:
    return _call(method, *parameters, size=None if size == 1 else size, dtype=dtype)


def _spread(parameters: tuple[float, ...], size: int) -> tuple[Any, ...]:
    """A value of each parameter for every element."""
    return tuple((value * (1 + 0.1 * uniform(size, k))).astype(type(value)) for k, value in enumerate(parameters))


def _element_wise() -> Iterator[Example]:
    for method, parameters in PARAMETERS.items():
        yield Example(method, partial(_plain, method, parameters, None), sizes=(1, 10, 50_000))
        if parameters:
            yield Example(f"{method}, arrays", partial(_call, method), partial(_spread, parameters))
        for dtype in OTHER_DTYPES.get(method, ()):
            yield Example(
                f"{method}, {dtype}", partial(_plain, method, (0, 100) if method == "integers" else parameters, dtype)
            )


def _rows(method: str, length: int, /, *parameters: Any, **options: Any) -> Example:
    """About `size` values in all, and one row with no size at the least."""
    return Example(
        method, partial(_call, method, **options), lambda size: (*parameters, size // length if size > length else None)
    )


EXAMPLES = [
    *_element_wise(),
    *(
        Example(f"random_gamma, {dtype}", partial(random_gamma, alpha=7.0, beta=2.0, dtype=dtype, rng=0))
        for dtype in ("float64", "float32", "float16")
    ),
    Example("random_gamma, arrays", partial(random_gamma, (), rng=0), partial(_spread, (7.0, 2.0))),
    _rows("dirichlet", 25, np.full(25, 0.02)),
    _rows("multinomial", 25, 3, np.arange(25) / 300),
    _rows("multivariate_hypergeometric", 25, np.arange(25), 40),
    # The factor of a diagonal of squares is exact, so the results do not depend on LAPACK.
    _rows("multivariate_normal", 3, np.zeros(3), np.diag([1.0, 4.0, 16.0]), method="cholesky"),
    _rows("wishart", 16, 6.5, np.diag([1.0, 4.0, 9.0, 16.0])),
]
