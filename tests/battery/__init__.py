"""Seeded calls that between them reach every kernel.

Each module here has `results()`, which yields (name, array). test_reproducibility.py checks that
the bits are the same at any thread count, on a generic CPU and with bounds checks on.
"""

import hashlib
import importlib
import pkgutil
from pathlib import Path

import numpy as np

FAMILIES = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "__main__"]
PINNED = Path(__file__).with_name("pinned")


def digests(family):
    found = {}
    for name, result in importlib.import_module(f"{__name__}.{family}").results():
        assert name not in found
        array = np.asarray(result)
        found[name] = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes()).hexdigest()[:12]
    return found
