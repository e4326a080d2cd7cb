"""Fast random sampling and unique counting for NumPy, on the CPU."""

from fastrand import vision
from fastrand._core.launch import get_num_threads, set_num_threads
from fastrand._generator.generator import Generator, default_rng
from fastrand._generator.random_gamma import random_gamma
from fastrand._policy import Plan, RandomSelectSubpolicy
from fastrand._unique.api import unique, unique_with_counts
from fastrand._unique.results import UniqueResult, UniqueWithCountsResult

__all__ = [
    "Generator",
    "Plan",
    "RandomSelectSubpolicy",
    "UniqueResult",
    "UniqueWithCountsResult",
    "default_rng",
    "get_num_threads",
    "random_gamma",
    "set_num_threads",
    "unique",
    "unique_with_counts",
    "vision",
]
