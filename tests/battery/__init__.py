"""Seeded calls that between them reach every kernel.

They are a family's table of examples, and the `results()` of its module here, if it has one, which
yields (name, result) for calls that force rare branches. test_reproducibility.py checks that the
bits are the same at any thread count, on a generic CPU and with bounds checks on.
"""

import hashlib
import importlib.util
from pathlib import Path

import numpy as np

from fastrand._warmup import FAMILIES as FAMILIES
from fastrand._warmup import examples

PINNED = Path(__file__).with_name("pinned")


def as_bytes(result):
    if isinstance(result, tuple) or (isinstance(result, list) and len({np.shape(part) for part in result}) > 1):
        return b"".join(map(as_bytes, result))
    array = np.asarray(result)
    if array.dtype.hasobject:
        text = repr(array.tolist())
        assert " at 0x" not in text
        return text.encode()
    return f"{array.dtype}{array.shape}".encode() + array.tobytes()


def results(family):
    for example in examples(family):
        yield from ((f"{example.name} x {size}", result) for size, result in example.results())
    if importlib.util.find_spec(f"{__name__}.{family}"):
        yield from importlib.import_module(f"{__name__}.{family}").results()


def digests(family):
    found = {}
    for name, result in results(family):
        assert name not in found
        found[name] = hashlib.sha256(as_bytes(result)).hexdigest()[:12]
    return found
