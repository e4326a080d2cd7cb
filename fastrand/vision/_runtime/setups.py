"""A policy's steps as the kernels read them. Each setup, and the routines in it, is made when first needed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fastrand._core.compile import Address, Array
from fastrand._kernels.image import chain, convert, enhance, lookup, steps
from fastrand._kernels.image.steps import Record
from fastrand._policy.program import Entry, Program
from fastrand.vision._runtime.step import Step

IGNORED = 255  # The default `mask_fill`.


def _word(pixel: bytes) -> int:
    return int.from_bytes(pixel, "little", signed=len(pixel) == 8)


def _image_fill(step: Step, pixel: int) -> int:
    red, green, blue = step.fill
    grey = enhance.RED * red + enhance.GREEN * green + enhance.BLUE * blue + 2**15 >> 16
    return grey if pixel == 1 else _word(bytes(step.fill))


def _mask_fill(step: Step, name: str, dtype: np.dtype[Any]) -> int:
    if dtype.kind == "b" and step.mask_fill == IGNORED:
        return 0
    with np.errstate(over="ignore"):
        fill = np.array(step.mask_fill).astype(dtype)
    if fill.item() != step.mask_fill:
        raise ValueError(f"mask_fill={step.mask_fill} of {name} does not fit a mask of {dtype}; pass one that does")
    return _word(fill.tobytes())


class Setups:
    """Gives the address of a `chain.SETUP` for each kind of input, and keeps it alive."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._made: dict[tuple[Any, ...], tuple[Address, Array, Array]] = {}

    def _get(self, fill: Callable[..., None], *arguments: Any) -> Address:
        key = fill.__name__, *arguments
        if key not in self._made:
            setup, tables = np.zeros(1, chain.SETUP), np.zeros((2, len(self._program.ops) + 1), steps.STEP)
            setup["steps"], setup["count"], setup["itemsize"] = [t.ctypes.data for t in tables], tables.shape[1], 1
            fill(setup[0], tables[:, 1:], *arguments)
            self._made.setdefault(key, (setup.ctypes.data, setup, tables))
        return self._made[key][0]

    def _steps(self, tables: Array) -> Iterator[tuple[Array, Entry, Step]]:
        """Each op that does something to an image, with its two records."""
        for records, entry in zip(tables.T, self._program.entries, strict=True):
            if isinstance(step := entry.op, Step) and step.kind != steps.SKIP:
                records["numbers"][:, : len(step.numbers)] = step.numbers
                yield records, entry, step

    def _images(
        self, setup: Record, tables: Array, pixels: frozenset[int], itemsize: int, packed: bool, planar: bool
    ) -> None:
        for records, entry, step in self._steps(tables):
            records["kind"] = step.kind
            for pixel in {form.pixel or given for form in entry.states for given in pixels}:
                if step.channels in (None, pixel) and (itemsize == 1 or step.takes & itemsize):
                    record = records[pixel // 3]
                    record["routine"], record["finish"] = steps.address(step.routine, pixel), steps.address(step.finish)
                    record["place"], record["fill"] = steps.place_address(step.place), _image_fill(step, pixel)
                    record["takes"], record["weights"] = step.takes, step.weights
                    record["pixel"], record["itemsize"] = step.pixel or pixel, step.itemsize
        kinds, setup["itemsize"] = tables[0]["kind"].tolist(), itemsize
        looks_up = steps.COUNTED in kinds or steps.RANGED in kinds or kinds.count(steps.POINT) > 1
        for pixel in pixels.union(tables["pixel"].ravel().tolist()) - {0}:
            if looks_up:
                setup["look_up"][pixel // 3] = steps.address(lookup.look_up, pixel)
            if not packed and itemsize == 1 and pixel in pixels:
                setup["gather"][pixel // 3] = steps.address(convert.gather, pixel)
            if planar and pixel == 3:
                setup["scatter"] = steps.address(convert.scatter)

    def _masks(self, setup: Record, tables: Array, dtype: np.dtype[Any], instances: bool, packed: bool) -> None:
        for (record, _), entry, step in self._steps(tables):
            if step.mask_routine:
                record["kind"], record["takes"], record["pixel"] = step.kind, 1, dtype.itemsize
                record["routine"] = steps.address(step.mask_routine, dtype.itemsize)
                record["place"] = steps.place_address(step.place)
                record["fill"] = 0 if instances else _mask_fill(step, entry.name, dtype)
        setup["gather"][0] = 0 if packed else steps.address(convert.gather, dtype.itemsize)

    def _boxes(self, setup: Record, tables: Array) -> None:
        for (record, _), _, step in self._steps(tables):
            record["place"] = steps.place_address(step.place)

    def images(self, pixels: frozenset[int], itemsize: int, packed: bool, planar: bool) -> Address:
        """For images with any of these channel counts. `planar` is of the result."""
        return self._get(self._images, pixels, itemsize, packed, planar)

    def masks(self, dtype: np.dtype[Any], instances: bool, packed: bool) -> Address:
        return self._get(self._masks, dtype, instances, packed)

    def boxes(self) -> Address:
        return self._get(self._boxes)
