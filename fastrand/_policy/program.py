"""A policy in flat form: instructions for drawing its choices, and the ops that they choose from."""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastrand._core import checks, launch
from fastrand._core.compile import Array
from fastrand._kernels import policy
from fastrand._kernels.image.steps import CROP, FLOAT, SKIP, Routine
from fastrand._policy.seeds import Seed

Op: TypeAlias = Callable[..., Any]

ROW_NANOSECONDS, OP_NANOSECONDS = 20, 10


class Step(NamedTuple):
    """A built-in op with every argument settled. `_kernels.image.steps` explains the first three fields."""

    kind: int = SKIP
    routine: Routine | None = None
    numbers: tuple[float, ...] = ()
    fill: tuple[int, ...] = (0,)
    mask_routine: Routine | None = None  # Only ops that move pixels have one.
    mask_fill: int = 0
    channels: int | None = None  # The only count that the op suits.


class Builder:
    """Collects instructions as a policy's tree is walked."""

    def __init__(self) -> None:
        self.code: list[list[int]] = []
        self.names: list[str] = []
        self.ops: list[Step | Op] = []
        self.depth = 0  # The most ops on any path so far.
        self.may_reshape = False  # Whether chance has a say in the result's shape or dtype.
        self._chances = 0  # The coins and picks that the next op depends on.
        self._normalised = False  # On any path so far.

    def run(self, path: str, name: str, op: Step | Op, *, placed: bool = False) -> None:
        self.code.append([policy.PLACE if placed else policy.RUN, len(self.ops), len(self.code) + 1])
        self.names.append(f"{path} {name}".lstrip())
        self.ops.append(op)
        self.depth += 1
        if not isinstance(op, Step):
            self._normalised = False
        elif self._normalised and op.kind != SKIP:
            raise ValueError(f"{self.names[-1]} needs uint8, but can follow Normalize; put Normalize last")
        else:
            self._normalised |= op.kind == FLOAT
            self.may_reshape |= op.kind >= CROP and self._chances > 0

    @contextlib.contextmanager
    def coin(self, probability: float) -> Iterator[None]:
        """What is added inside happens with this probability."""
        if probability == 1:
            yield
            return
        instruction, normalised = [policy.COIN, math.ceil(probability * 2**policy.COIN_BITS), 0], self._normalised
        self.code.append(instruction)
        self._chances += 1
        yield
        self._chances -= 1
        instruction[2] = len(self.code)
        self._normalised |= normalised

    def pick(self, count: int, opcode: int = policy.PICK) -> Iterator[int]:
        """Of what is added in each turn of a loop over this, one happens."""
        entries, exits = ([[policy.JUMP, 0, 0] for _ in range(count)] for _ in range(2))
        self.code += [[opcode, count, len(self.code) + 1], *entries]
        before, afters = (self.depth, self._normalised), []
        self._chances += 1
        for branch in range(count):
            entries[branch][2], (self.depth, self._normalised) = len(self.code), before
            yield branch
            self.code.append(exits[branch])
            afters.append((self.depth, self._normalised))
        self._chances -= 1
        self.depth, self._normalised = max(depth for depth, _ in afters), any(after for _, after in afters)
        for jump in exits:
            jump[2] = len(self.code)


class Program:
    """What a `Builder` collected, ready to draw from."""

    def __init__(self, built: Builder) -> None:
        self.code = np.array(built.code, np.int64).reshape(-1, 3)
        self.names, self.ops, self.depth = tuple(built.names), tuple(built.ops), built.depth
        self.steps = [op for op in self.ops if isinstance(op, Step)]
        self.built_in = len(self.steps) == len(self.ops)
        self.may_reshape = built.may_reshape

    def draw(self, seed: Seed, rows: int, keys: Array | None) -> tuple[Array, Array, Array]:
        """The arrays of a plan."""
        ops = checks.allocate((rows, self.depth), np.int32, "n")
        subpolicy, positions = np.empty(rows, np.int32), np.empty(ops.shape, np.uint64)
        salt, first = seed.advance(rows) if keys is None else (0, 0)
        keys = np.empty((rows, 0), np.uint64) if keys is None else keys
        if rows == 1:
            policy.draw.serial(
                policy.row_address(), self.code, seed.words, salt, first, keys, subpolicy, ops, positions
            )
        else:
            for threads, start, stop in launch.spans(rows, ROW_NANOSECONDS + OP_NANOSECONDS * self.depth):
                parts = (array[start:stop] for array in (keys, subpolicy, ops, positions))
                policy.draw[threads](policy.row_address(), self.code, seed.words, salt, first + start, *parts)
        return subpolicy, ops, positions
