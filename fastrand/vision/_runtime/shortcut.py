"""The commonest call, on one packed NumPy image of a shape seen before, with nothing left to check."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array
from fastrand._kernels import policy
from fastrand._kernels.image import affine, chain, single, steps
from fastrand._policy.program import Program
from fastrand._policy.seeds import Key, Seed, one_key
from fastrand.vision._runtime.holders import UINT8
from fastrand.vision._runtime.pixels import Painter

MOST_SHAPES = 256
# For each byte.
POINT_NANOSECONDS = 0.03
WARP_NANOSECONDS: dict[steps.Routine | None, float] = {affine.nearest: 0.15, affine.bilinear: 0.6}
NO_KEY = np.empty(0, np.uint64)


class Route(NamedTuple):
    table: Array
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scratch_bytes: int  # 0 for a policy that is one plain pass over the image.
    band_nanoseconds: float  # The time of such a pass, if threads can share it and it is long enough; else 0.


class Shortcut:
    """Remembers, for each shape of image, what a full call worked out."""

    def __init__(self, program: Program, painter: Painter) -> None:
        self._program, self._painter = program, painter
        self._routes: dict[tuple[int, ...], Route] = {}

    def learn(self, image: Array, row: tuple[Any, ...]) -> None:
        """Note a full call on an array, with no mask or layout, that gave this row."""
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
        channels = 1 if image.ndim == 2 else image.shape[2]
        crops = [int(step.numbers[0] * step.numbers[1]) * channels for step in program.steps if step.kind == steps.CROP]
        scratch, nanoseconds = chain.scratch_bytes(max([image.size, *crops])), 0.0
        if not program.is_random and len(program.steps) == 1 and program.steps[0].kind in (steps.POINT, steps.WHOLE):
            step = program.steps[0]
            scratch = 0
            nanoseconds = image.size * (
                POINT_NANOSECONDS if step.kind == steps.POINT else WARP_NANOSECONDS.get(step.routine, 0)
            )
            nanoseconds = nanoseconds if nanoseconds >= 2 * launch.MIN_NANOSECONDS_PER_THREAD else 0
        self._fixed = policy.tile_address(), chain.row_address(), program.depth
        table = self._painter.table(channels, None, packed=True, planar=False)
        self._routes[image.shape] = Route(table, row[0].shape, row[0].dtype, scratch, nanoseconds)

    def take(self, image: Array, seed: Seed, key: Key | None) -> Array | None:
        """The result, or None if this takes a full call."""
        route = self._routes.get(image.shape)
        if route is None or image.dtype is not UINT8 or not image.flags.c_contiguous:
            return None
        table, shape, dtype, scratch_bytes, band_nanoseconds = route
        result, parts = np.empty(shape, dtype), NO_KEY if key is None else one_key(key)
        if scratch_bytes:
            salt, index = seed.advance(1) if key is None else (0, 0)
            scratch, graph = np.empty(scratch_bytes, UINT8), self._program.graph
            single.draw_and_run(
                self._fixed, graph, table, seed.words, salt, index, parts, id(image), id(result), scratch
            )
        elif band_nanoseconds and (threads := launch.threads_for(band_nanoseconds)) > 1:
            single.run_bands(threads, band_nanoseconds / threads, table, id(image), id(result), threads)
        else:
            single.run_step(table, id(image), id(result))
        return result
