"""A policy in flat form: a graph for drawing its choices, and the ops that they choose from."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._kernels import policy
from fastrand._kernels.image.steps import CROP, FLOAT, SKIP, Routine
from fastrand._policy.seeds import Seed

Op: TypeAlias = Callable[..., Any]

ROW_NANOSECONDS, OP_NANOSECONDS = 5, 8
MOST_OPS = 100_000  # A few levels of sharing can ask for billions.


class Step(NamedTuple):
    """A built-in op with every argument settled. `_kernels.image.steps` explains the first three fields."""

    kind: int = SKIP
    routine: Routine | None = None
    numbers: tuple[float, ...] = ()
    fill: tuple[int, ...] = (0,)
    mask_routine: Routine | None = None  # Only ops that move pixels have one.
    mask_fill: int = 0
    channels: int | None = None  # The only count that the op suits.


class Ends(NamedTuple):
    """Where the paths through a policy have got to."""

    exits: tuple[int, ...] = ()  # The places in the graph that the next node's index goes.
    depth: int = 0  # The most ops on any of them.
    normalised: bool = False  # On any of them.

    @classmethod
    def joining(cls, paths: Sequence["Ends"]) -> "Ends":
        exits, depths, normalised = zip(*paths, strict=True)
        return cls(tuple(itertools.chain(*exits)), max(depths), any(normalised))


class Builder:
    """Lays out the graph of `_kernels.policy` as a policy's tree is walked."""

    def __init__(self) -> None:
        self.graph = [0] * policy.START
        self.names: list[str] = []
        self.ops: list[Step | Op] = []
        self.ends = Ends()
        self.is_random = False
        self.may_reshape = False  # Whether chance has a say in the result's shape or dtype.
        self._chances = 0  # The coins and picks that the next op depends on.

    def _add_node(self, fields: dict[int, int], exits: int) -> list[Ends]:
        """Lead every path to a new node, and return those that leave it. An exit that is never led on ends the walk."""
        node = len(self.graph)
        for place in self.ends.exits:
            self.graph[place] = node
        self.graph += [fields.get(field, 0) for field in range(policy.EXITS)] + [0] * exits
        return [self.ends._replace(exits=(node + policy.EXITS + way,)) for way in range(exits)]

    def run(self, path: str, name: str, op: Step | Op, *, placed: bool = False) -> None:
        if len(self.ops) == MOST_OPS:
            raise ValueError(
                f"the policy has over {MOST_OPS} ops, counting a nested policy once for each place it is in"
            )
        self.names.append(f"{path} {name}".lstrip())
        self.ops.append(op)
        self.is_random |= placed or self._chances > 0
        ((exits, depth, normalised),) = self._add_node({policy.OP: len(self.ops), policy.PLACED: placed}, 1)
        if isinstance(op, Step):
            if normalised and op.kind != SKIP:
                raise ValueError(f"{self.names[-1]} needs uint8, but can follow Normalize; put Normalize last")
            self.may_reshape |= op.kind >= CROP and self._chances > 0
        self.ends = Ends(exits, depth + 1, isinstance(op, Step) and (normalised or op.kind == FLOAT))

    @contextlib.contextmanager
    def coin(self, probability: float) -> Iterator[None]:
        """What is added inside happens with this probability."""
        if probability == 1:
            yield
            return
        tails, self.ends = self._add_node({policy.THRESHOLD: math.ceil(probability * 2**policy.COIN_BITS)}, 2)
        self._chances += 1
        yield
        self._chances -= 1
        self.ends = Ends.joining([tails, self.ends])

    def pick(self, count: int, *, reported: bool = False) -> Iterator[int]:
        """Of what is added in each turn of a loop over this, one happens."""
        paths = self._add_node({policy.WAYS: count, policy.REPORTED: reported}, count)
        self._chances += 1
        for way in range(count):
            self.ends = paths[way]
            yield way
            paths[way] = self.ends
        self._chances -= 1
        self.ends = Ends.joining(paths)


class Program:
    """What a `Builder` collected, ready to draw from."""

    def __init__(self, built: Builder) -> None:
        self.graph, self.depth = np.array(built.graph, np.uint64), built.ends.depth
        self.names, self.ops = tuple(built.names), tuple(built.ops)
        self.steps = [op for op in self.ops if isinstance(op, Step)]
        self.built_in = len(self.steps) == len(self.ops)
        self.is_random, self.may_reshape = built.is_random, built.may_reshape

    def draw(self, seed: Seed, rows: int, keys: Array | None) -> tuple[Array, Array, Array]:
        """The arrays of a plan."""
        positions = checks.allocate((rows, self.depth), np.uint64, "n")
        subpolicy, ops = checks.allocate(rows, np.int32, "n"), np.empty(positions.shape, np.int32)
        salt, first = seed.advance(rows) if keys is None else (0, 0)
        arrays = np.empty(0, np.uint64) if keys is None else keys, subpolicy, ops, positions
        tiles, each = -(-rows // policy.TILE), min(rows, policy.TILE) * (ROW_NANOSECONDS + OP_NANOSECONDS * self.depth)
        policy.draw(tiles, each, policy.tile_address(), self.graph, seed.words, salt, first, *map(np.ravel, arrays))
        return subpolicy, ops, positions
