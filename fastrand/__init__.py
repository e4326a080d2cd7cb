"""Fast random sampling and unique counting for NumPy, on the CPU."""

from fastrand._core.launch import get_num_threads, set_num_threads

__all__ = [
    "get_num_threads",
    "set_num_threads",
]
