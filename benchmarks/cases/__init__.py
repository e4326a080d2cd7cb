"""The table of benchmarks. It drives the timings, the gates and the figures in the docs.

Each module here is one family of ops, with three names:

- `SPEED`: the gated `Case`s.
- `MEMORY`: the gated `Footprint`s.
- `sweep(size)`: an ungated `Case` for each op and way in, on data that nothing was tuned to. See `swept`.
"""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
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
    headline: bool = False  # Whether the short page of figures shows it.


@dataclass(frozen=True)
class Footprint:
    """A call's peak memory beyond what it returns, as a ratio to `reference` bytes."""

    name: str
    ours: Prepare
    reference: int
    unit: str  # What the reference is, such as "input".
    gate: float
    data: Callable[[], Any] = lambda: None


def swept(examples, peers, size):
    """A `Case` for each row of a family's table that `peers` names.

    ``peers[name]`` maps each peer's name to its `Prepare`, which gets the row's tuple of arguments.
    """
    rows = {row.name: row for row in examples}

    def case(row):
        ours, data = lambda arguments: partial(row.call, *arguments), partial(row.data, size)
        return Case(f"{row.name} x {size:,}", size, ours, peers[row.name], data, (0.85, 0.85) if size < 100 else (1, 1))

    return [case(rows[name]) for name in peers]


def families():
    return {info.name: importlib.import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)}
