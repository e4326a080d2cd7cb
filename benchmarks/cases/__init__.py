"""The table of benchmarks. It drives the timings, the gates and the figures in the docs.

Each module here is one family of ops, with three names:

- `SPEED`: the gated `Case`s.
- `MEMORY`: the gated `Footprint`s.
- `sweep(size)`: an ungated `Case` for each op and way in, on data that nothing was tuned to.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

# Given the case's data, do any untimed preparation and return the call to time.
Prepare = Callable[[Any], Callable[[], object]]


@dataclass(frozen=True)
class Case:
    """One job, done by us and by each peer. A ratio is the fastest peer's time over ours."""

    name: str
    elements: int
    ours: Prepare
    peers: Mapping[str, Prepare]  # A peer that raises ImportError while preparing is reported as absent.
    data: Callable[[], Any] = lambda: None
    target: tuple[float, float] = (1, 1)  # On one thread, and on two or more.
    gate: tuple[float, float] = (0, 0)  # A little under what was reached.


@dataclass(frozen=True)
class Footprint:
    """A call's peak memory beyond what it returns, as a ratio to `reference` bytes."""

    name: str
    ours: Prepare
    reference: int
    unit: str  # What the reference is, such as "input".
    gate: float
    data: Callable[[], Any] = lambda: None


def families():
    return {info.name: importlib.import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)}
