"""Fast random sampling and unique counting for NumPy, on the CPU."""

import importlib
from typing import TYPE_CHECKING

from fastrand import jit  # Not lazy: Numba must know it before it starts on a function that uses it.
from fastrand._core.launch import get_num_threads, set_num_threads

__version__ = "0.1.0"

# Each family of ops is imported when it is first used, which keeps `import fastrand` quick.
_LAZY = {
    "._functional.api": ("Functional", "register_op", "schema"),
    "._functional.results": ("Outputs",),
    "._functional.schemas": ("Schema",),
    "._generator.generator": ("Generator", "default_rng"),
    "._generator.random_gamma": ("random_gamma",),
    "._policy": ("Plan", "RandomSelectSubpolicy"),
    "._sampling.alias": ("AliasTable",),
    "._sampling.candidates": ("Candidates", "CandidateSampler"),
    "._sampling.distinct": ("UniformSamplingResult", "sample_unique", "uniform_sampling"),
    "._sampling.negatives": ("NegativeSampler",),
    "._sampling.neighbors": ("Neighbors", "sample_neighbors"),
    "._unique.api": ("unique", "unique_with_counts"),
    "._unique.results": ("UniqueResult", "UniqueWithCountsResult"),
}

if TYPE_CHECKING:
    from fastrand import vision
    from fastrand._functional.api import Functional, register_op, schema
    from fastrand._functional.results import Outputs
    from fastrand._functional.schemas import Schema
    from fastrand._generator.generator import Generator, default_rng
    from fastrand._generator.random_gamma import random_gamma
    from fastrand._policy import Plan, RandomSelectSubpolicy
    from fastrand._sampling.alias import AliasTable
    from fastrand._sampling.candidates import Candidates, CandidateSampler
    from fastrand._sampling.distinct import UniformSamplingResult, sample_unique, uniform_sampling
    from fastrand._sampling.negatives import NegativeSampler
    from fastrand._sampling.neighbors import Neighbors, sample_neighbors
    from fastrand._unique.api import unique, unique_with_counts
    from fastrand._unique.results import UniqueResult, UniqueWithCountsResult
else:

    def __getattr__(name: str) -> object:
        if name == "vision":
            return importlib.import_module(".vision", __name__)
        for module, names in _LAZY.items():
            if name in names:
                return globals().setdefault(name, getattr(importlib.import_module(module, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AliasTable",
    "CandidateSampler",
    "Candidates",
    "Functional",
    "Generator",
    "NegativeSampler",
    "Neighbors",
    "Outputs",
    "Plan",
    "RandomSelectSubpolicy",
    "Schema",
    "UniformSamplingResult",
    "UniqueResult",
    "UniqueWithCountsResult",
    "default_rng",
    "get_num_threads",
    "jit",
    "random_gamma",
    "register_op",
    "sample_neighbors",
    "sample_unique",
    "schema",
    "set_num_threads",
    "uniform_sampling",
    "unique",
    "unique_with_counts",
    "vision",
]
