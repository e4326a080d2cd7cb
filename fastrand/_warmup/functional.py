"""The built-in ops of `Functional`, some of which use types that no other example does."""

from typing import Any

from fastrand._core.compile import Array
from fastrand._functional.api import Functional
from fastrand._generator.generator import default_rng
from fastrand._warmup._table import Example, integers


def _ids(size: int) -> tuple[Array]:
    """Heavy-tailed, as ids in a log are."""
    return (10**12 // (integers(10**6, size) + 1) ** 2 * 31,)


def _seeded(size: int) -> tuple[Any, ...]:
    return size, default_rng(0)


def _fill(name: str, **arguments: float) -> Example:
    op = getattr(Functional, name)
    return Example(name, lambda size, rng: op(shape=[size], rng=rng, **arguments), _seeded)


EXAMPLES = [
    Example("UniqueWithCounts", Functional.UniqueWithCounts, _ids),
    Example("Unique", Functional.Unique, _ids),
    Example("RandomGamma", lambda size, rng: Functional.RandomGamma([size], 4.0, 2.0, rng=rng), _seeded),
    Example(
        "UniformSampling",
        lambda size, rng: Functional.UniformSampling([3, 1, 5], num_samples=size, num_elements=10**8, rng=rng),
        _seeded,
    ),
    _fill("UniqueUniformFill", min=-5, max=10**9),
    _fill("UniformFill", max=3.0),
    _fill("UniformIntFill", min=-5, max=10**9),
    _fill("GaussianFill", std=2.0),
    Example("Shuffle", lambda x, rng: Functional.Shuffle(x, rng=rng), lambda size: (*_ids(size), default_rng(0))),
]
