"""Lazy Dask arrays from fastrand's ops. Needs the extra `dask`."""

from fastrand.dask._unique import unique_with_counts

__all__ = [
    "unique_with_counts",
]
