"""A policy in flat form: a graph for drawing its choices, and the ops that they choose from."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._kernels import policy
from fastrand._policy.seeds import Seed

Op: TypeAlias = Callable[..., Any]

ROW_NANOSECONDS, OP_NANOSECONDS = 5, 8
NO_KEYS = np.empty(0, np.uint64)
MOST_OPS = 100_000  # A few levels of sharing can ask for billions.


def check_count(ops: int) -> None:
    if ops > MOST_OPS:
        raise ValueError(f"the policy has over {MOST_OPS} ops, counting a nested policy once for each place it is in")


class Entry(NamedTuple):
    """An op at one place in a policy."""

    name: str
    op: Any
    states: frozenset[Any]  # All that the data can be when it gets there.
    certain: bool  # Whether every row does.
    branch: tuple[int, ...]  # Sorts the ops as they would come if the ways of every pick were reversed.


class Ends(NamedTuple):
    """Where the paths through a policy have got to."""

    exits: tuple[int, ...]  # The places in the graph that the next node's index goes.
    depth: int  # The most ops on any of them.
    states: frozenset[Any]  # Of the data, at their ends.

    @classmethod
    def joining(cls, paths: Sequence["Ends"]) -> "Ends":
        exits, depths, states = zip(*paths, strict=True)
        return cls(tuple(itertools.chain(*exits)), max(depths), frozenset().union(*states))


class Builder:
    """Lays out the graph of `_kernels.policy` as a policy's tree is walked.

    ``follow(state, op, name)`` says what an op makes of data in some state, or raises if it cannot come there.
    """

    def __init__(self, state: Hashable, follow: Callable[[Any, Any, str], Hashable]) -> None:
        self.graph = [0] * policy.START
        self.entries: list[Entry] = []
        self.ends = Ends((), 0, frozenset([state]))
        self.is_random = False
        self._follow = follow
        self._chances = 0  # The coins and picks that the next op depends on.
        self._branch: tuple[int, ...] = ()

    def _add_node(self, fields: dict[int, int], exits: int) -> list[Ends]:
        """Lead every path to a new node, and return those that leave it. An exit that is never led on ends the walk."""
        node = len(self.graph)
        for place in self.ends.exits:
            self.graph[place] = node
        self.graph += [fields.get(field, 0) for field in range(policy.EXITS)] + [0] * exits
        return [self.ends._replace(exits=(node + policy.EXITS + way,)) for way in range(exits)]

    def run(self, path: str, name: str, op: Any) -> None:
        """Add an op. If it has `draws`, each row that runs it gets a random word."""
        check_count(len(self.entries) + 1)
        name, placed = f"{path} {name}".lstrip(), not callable(op) and op.draws > 0
        self.entries.append(Entry(name, op, self.ends.states, not self._chances, (*self._branch, len(self.entries))))
        self.is_random |= placed or self._chances > 0
        ((exits, depth, states),) = self._add_node({policy.OP: len(self.entries), policy.PLACED: placed}, 1)
        self.ends = Ends(exits, depth + 1, frozenset(self._follow(state, op, name) for state in states))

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
        outer, first = self._branch, len(self.entries)
        self._chances += 1
        for way in range(count):
            self.ends, self._branch = paths[way], (*outer, first, -way)
            yield way
            paths[way] = self.ends
        self._chances -= 1
        self.ends, self._branch = Ends.joining(paths), outer


class Program:
    """What a `Builder` collected, ready to draw from."""

    def __init__(self, built: Builder) -> None:
        self.graph, self.depth = np.array(built.graph, np.uint64), built.ends.depth
        self.entries, self.is_random = built.entries, built.is_random
        self.names, self.ops = tuple(entry.name for entry in self.entries), tuple(entry.op for entry in self.entries)

    @functools.cached_property
    def _mirrored(self) -> Array:
        return np.argsort(sorted(range(len(self.ops)), key=lambda op: self.entries[op].branch)).astype(np.int64)

    def check(self, ops: Array) -> None:
        """Refuse the ops of a plan unless each row's could run in that order. Coins may have fallen either way."""
        if (row := policy.first_stray(ops, self._mirrored)) >= 0:
            raise ValueError(
                f"row {row} of plan has the ops {ops[row].tolist()}, which this policy never runs in that order; "
                "the plan is damaged, so draw it again"
            )

    def draw(self, seed: Seed, rows: int, keys: Array | None) -> tuple[Array, Array, Array]:
        """The arrays of a plan."""
        positions = checks.allocate((rows, self.depth), np.uint64, "n")
        subpolicy, ops = checks.allocate(rows, np.int32, "n"), np.empty(positions.shape, np.int32)
        salt, first = seed.advance(rows) if keys is None else (0, 0)
        arrays = NO_KEYS if keys is None else keys.ravel(), subpolicy, ops.ravel(), positions.ravel()
        tiles, each = -(-rows // policy.TILE), min(rows, policy.TILE) * (ROW_NANOSECONDS + OP_NANOSECONDS * self.depth)
        policy.draw(tiles, each, policy.tile_address(), self.graph, seed.words, salt, first, *arrays)
        return subpolicy, ops, positions
