"""Lazy Dask arrays from fastrand's ops. Needs the extra `dask`."""

from fastrand.dask._random import Generator, default_rng
from fastrand.dask._unique import unique_with_counts, vocabulary

__all__ = [
    "Generator",
    "default_rng",
    "unique_with_counts",
    "vocabulary",
]
