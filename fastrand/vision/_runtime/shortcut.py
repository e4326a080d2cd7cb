"""The commonest call, on one packed NumPy image of a shape seen before, with nothing left to check."""

from typing import Any, NamedTuple

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Address, Array
from fastrand._kernels import policy
from fastrand._kernels.image import affine, chain, single, steps
from fastrand._policy.program import NO_KEYS, Program
from fastrand._policy.seeds import Key, Seed, one_key
from fastrand.vision._runtime.holders import UINT8
from fastrand.vision._runtime.pixels import PIXELS
from fastrand.vision._runtime.samples import Samples

MOST_SHAPES = 256
# For each byte.
POINT_NANOSECONDS = 0.03
WARP_NANOSECONDS: dict[steps.Routine | None, float] = {affine.nearest: 0.15, affine.bilinear: 0.6}
WORD = np.dtype(np.uint64)


class Route(NamedTuple):
    setup: Address
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fixed: tuple[Address, Address, int, Address, int]  # For `single.draw_and_run`.
    scratch_words: int  # 0 for a policy that is one plain pass over the image.
    band_nanoseconds: float  # The time of such a pass, if threads can share it and it is long enough; else 0.


class Shortcut:
    """Remembers, for each shape of image, what a full call worked out."""

    def __init__(self, program: Program, samples: Samples) -> None:
        self._program, self._setups = program, samples.painter.setups
        self._routes: dict[tuple[int, ...], Route] = {}
        # Chance must have no say in the result's shape, nor in whether an op refuses the image.
        self._is_open = (
            samples.built_in
            and not samples.collate
            and program.depth <= single.DEEPEST
            and all(entry.certain or entry.op.kind < steps.RESHAPE for entry in program.entries)
        )
        self._every_op = np.arange(len(program.ops), dtype=np.int32)[None]

    def learn(self, image: Array, result: Array) -> None:
        """Note a full call on an array, with no mask or layout."""
        if not self._is_open or not image.flags.c_contiguous or image.dtype != UINT8:
            return
        program, ops = self._program, self._every_op
        setup = self._setups.images(PIXELS[1 if image.ndim == 2 else image.shape[2]], 1, True, False)
        # No draw needs more space than running every op would.
        outcome, words = np.empty((1, chain.OUTCOME), np.int64), np.zeros(ops.shape, np.uint64)
        fault, room, work = chain.measure(setup, ops, words, id(image), outcome)
        if fault != chain.FINE:
            return
        scratch, nanoseconds = chain.scratch_words(room, work), 0.0
        step = program.ops[0] if len(program.ops) == 1 and not program.is_random and not work else None
        if step and step.kind in (steps.POINT, steps.WHOLE):
            each = POINT_NANOSECONDS if step.kind == steps.POINT else WARP_NANOSECONDS.get(step.routine, 0)
            scratch = 0
            nanoseconds = image.size * each if image.size * each >= 2 * launch.MIN_NANOSECONDS_PER_THREAD else 0
        if len(self._routes) >= MOST_SHAPES:
            self._routes.clear()
        fixed = policy.tile_address(), chain.row_address(), program.depth, setup, room
        self._routes[image.shape] = Route(setup, result.shape, result.dtype, fixed, scratch, nanoseconds)

    def take(self, image: Array, seed: Seed, key: Key | None) -> Array | None:
        """The result, or None if this takes a full call."""
        route = self._routes.get(image.shape)
        # An array that was unpickled has a dtype object of its own.
        if route is None or (image.dtype is not UINT8 and image.dtype != UINT8) or not image.flags.c_contiguous:
            return None
        setup, shape, dtype, fixed, scratch_words, band_nanoseconds = route
        result, parts = np.empty(shape, dtype), NO_KEYS if key is None else one_key(key)
        if scratch_words:
            salt, index = seed.advance(1) if key is None else (0, 0)
            scratch, graph = np.empty(scratch_words, WORD), self._program.graph
            single.draw_and_run(fixed, graph, seed.words, salt, index, parts, id(image), id(result), scratch)
        elif band_nanoseconds and (threads := launch.threads_for(band_nanoseconds)) > 1:
            single.run_bands(threads, band_nanoseconds / threads, threads, setup, id(image), id(result))
        else:
            single.run_step(setup, id(image), id(result))
        return result
