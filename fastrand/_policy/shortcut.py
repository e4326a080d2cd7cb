"""The commonest call, on one packed NumPy image of a shape seen before, with nothing left to check."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._kernels import policy
from fastrand._kernels.image import chain, single, steps
from fastrand._policy.holders import UINT8
from fastrand._policy.pixels import Painter
from fastrand._policy.program import Program
from fastrand._policy.seeds import Key, Seed, one_key

MOST_SHAPES = 256
NO_KEY = np.empty(0, np.uint64)


class Route(NamedTuple):
    table: Array
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scratch_bytes: int  # 0 for a policy that is one plain pass over the image.


class Shortcut:
    """Remembers, for each shape of image, what a full call worked out."""

    def __init__(self, program: Program, painter: Painter) -> None:
        self._program, self._painter = program, painter
        self._routes: dict[tuple[int, ...], Route] = {}

    def learn(self, image: Array, row: tuple[Any, ...]) -> None:
        """Note a full call on an array, with no mask or layout, that went well."""
        program = self._program
        if (
            not image.flags.c_contiguous
            or not program.built_in
            or program.may_reshape
            or program.depth > single.DEEPEST
        ):
            return
        if len(self._routes) >= MOST_SHAPES:
            self._routes.clear()
        channels = image[0, 0].size
        crops = [int(step.numbers[0] * step.numbers[1]) * channels for step in program.steps if step.kind == steps.CROP]
        one_pass = program.code[:, 0].tolist() == [policy.RUN] and program.steps[0].kind in (steps.POINT, steps.WHOLE)
        scratch = 0 if one_pass else chain.scratch_bytes(max([image.size, *crops]))
        self._fixed = policy.row_address(), chain.row_address(), program.depth
        table = self._painter.table(channels, None, packed=True, planar=False)
        self._routes[image.shape] = Route(table, row[0].shape, row[0].dtype, scratch)

    def take(self, image: Array, seed: Seed, key: Key | None) -> Array | None:
        """The result, or None if this takes a full call."""
        route = self._routes.get(image.shape)
        if route is None or image.dtype is not UINT8 or not image.flags.c_contiguous:
            return None
        table, shape, dtype, scratch_bytes = route
        result = np.empty(shape, dtype)
        if not scratch_bytes and key is None:
            single.run_step(table, id(image), id(result))
            return result
        parts, (salt, index) = (NO_KEY, seed.advance(1)) if key is None else (one_key(key), (0, 0))
        scratch, code = np.empty(scratch_bytes, UINT8), self._program.code
        single.draw_and_run(self._fixed, code, table, seed.words, salt, index, parts, id(image), id(result), scratch)
        return result
