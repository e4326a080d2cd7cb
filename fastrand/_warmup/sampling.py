"""Calls that reach the kernels of the samplers and the shuffles."""

import copy
import functools
from collections.abc import Callable, Iterator

import numpy as np

from fastrand._generator.generator import default_rng
from fastrand._kernels.sampling.shuffle import MAX_DIRECT
from fastrand._sampling.alias import AliasTable
from fastrand._sampling.candidates import CandidateSampler
from fastrand._sampling.distinct import MAX_TABLED, sample_unique
from fastrand._sampling.negatives import NegativeSampler
from fastrand._sampling.neighbors import sample_neighbors
from fastrand._sampling.reorder import MIN_GATHERED


def _distinct(dtype: str) -> None:
    for k in (3, MAX_TABLED + 1):
        sample_unique(10**9, k, exclude=[1], dtype=dtype)


def _weighted(dtype: str) -> None:
    rng, weights = default_rng(), np.ones(50_000, dtype)
    AliasTable(weights).sample(3)
    CandidateSampler(len(weights), weights=weights).sample([0], 3)
    for n in (9, len(weights)):
        sample_unique(n, 3, weights=weights[:n])
    rng.categorical(weights)
    rng.categorical(logits=weights, size=len(weights))
    for given in (None, np.array([1e30, 1], dtype)):  # So heavy a positive that rejection gives up.
        copy.copy(NegativeSampler.from_pairs([0], [0], shape=(1, 2), weights=given)).sample([0], 1)


def _neighbors(dtype: str) -> None:
    graph = np.array([0, 2], dtype), np.zeros(2, dtype)
    for weights in (None, np.ones(2), np.ones(2, np.float32)):
        sample_neighbors(graph, [0], 1, weights=weights)


def _reordering(dtype: str) -> None:
    rng = default_rng()
    for shape in (3, MAX_DIRECT + 1, (MIN_GATHERED, 3), (3, 257)):
        rng.shuffle(np.zeros(shape, dtype))
    rng.permutation(MAX_DIRECT + 1)


def jobs() -> Iterator[tuple[str, Callable[[], object]]]:
    for label, job, dtypes in (
        ("distinct samples", _distinct, ("int64", "int32")),
        ("weighted draws and negatives", _weighted, ("float64", "float32")),
        ("neighbours", _neighbors, ("int64", "int32")),
        ("shuffles", _reordering, ("int64", "int32", "int16", "int8")),
    ):
        for dtype in dtypes:
            yield f"{label}, {dtype}", functools.partial(job, dtype)
