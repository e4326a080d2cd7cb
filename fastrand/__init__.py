"""Fast random sampling and unique counting for NumPy, on the CPU."""

from fastrand import jit, vision
from fastrand._core.launch import get_num_threads, set_num_threads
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
