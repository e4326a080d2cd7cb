"""Fast random sampling and unique counting for NumPy, on the CPU."""

from fastrand import jit as jit  # Not lazy: Numba must know it before it starts on a function that uses it.
from fastrand._core import exports as _exports

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = _exports.from_stub(__name__)
