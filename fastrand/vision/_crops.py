"""The ops that change an image's size. Their names in a plan leave the sizes out, so it replays at others."""

import math
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from fastrand._core.rng import RngLike
from fastrand._kernels.image import copies, filters, places, separable
from fastrand._kernels.image.steps import CROP, MOST_PIXELS, RESHAPE, RESIZE, Routine
from fastrand._policy.program import Builder
from fastrand.vision._base import (
    LONGEST,
    Fill,
    ImageTransform,
    Range,
    Sides,
    as_choice,
    as_fill,
    as_flag,
    as_interpolation,
    as_mask_fill,
    as_whole,
    as_wholes,
    box_arguments,
    exported,
    filled,
    spread,
)
from fastrand.vision._runtime.step import Step

Resampling: TypeAlias = Literal["nearest", "bilinear", "bicubic"]
PaddingMode: TypeAlias = Literal["constant", "edge", "reflect", "symmetric"]

PADDING_MODES = {"constant": 0, "edge": copies.EDGE, "reflect": copies.REFLECT, "symmetric": copies.SYMMETRIC}
CUBICS = {True: -0.5, False: -0.75}  # Pillow's with antialiasing, and torch's without.


def _as_size(size: Sides) -> int | tuple[int, ...]:
    checked = as_wholes(size, "size", (2,), 1, LONGEST)
    if math.prod(spread(checked, 2)) > MOST_PIXELS:
        raise ValueError(f"size={size!r} has more than {MOST_PIXELS} pixels")
    return checked


class _Resizing(ImageTransform):
    interpolation: Resampling
    antialias: bool

    @staticmethod
    def _filter_arguments(interpolation: Resampling, antialias: bool | None) -> dict[str, Any]:
        return {
            "interpolation": as_interpolation(interpolation, ("nearest", "bilinear", "bicubic")),
            "antialias": antialias is not None and as_flag(antialias, "antialias"),
        }

    def _step(self, place: Routine, numbers: tuple[float, ...], draws: int = 0) -> Step:
        step = Step(RESIZE, filters.resize_nearest, numbers, draws, place, filters.resize_nearest)
        if self.interpolation == "nearest":
            return step
        curve = CUBICS[self.antialias] * (self.interpolation == "bicubic"), self.antialias
        numbers = *numbers, *[0] * (8 - len(numbers)), *curve
        return step._replace(routine=filters.resize, numbers=numbers, finish=separable.apply, weights=1)


@exported
class Resize(_Resizing):
    """Resize, with Pillow's filters.

    Parameters
    ----------
    size : int, (height, width) or None
        An int is the shorter side, and the ratio is kept. None makes `max_size` the longer side.
    interpolation : {"nearest", "bilinear", "bicubic"}
        For the image. A mask always gets the nearest pixel.
    max_size : int, optional
        The most that the longer side may be, if `size` is not a pair.
    antialias : bool
        Average all the pixels that one of the result covers.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Resize(16)(np.zeros((32, 48, 3), np.uint8)).shape
    (16, 24, 3)
    """

    size: int | tuple[int, ...] | None
    max_size: int | None

    def __init__(
        self,
        size: Sides | None,
        interpolation: Resampling = "bilinear",
        max_size: SupportsIndex | None = None,
        antialias: bool | None = True,
    ) -> None:
        given: Any = list(size) if np.iterable(size) and not isinstance(size, str) else size
        checked = None if size is None else _as_size(given)
        cap = None if max_size is None else as_whole(max_size, "max_size", 1, LONGEST)
        if checked is not None and isinstance(given, list) and len(given) == 2:
            checked = spread(checked, 2)
        if checked is None and cap is None:
            raise ValueError("size is None, so max_size must be given")
        if cap is not None and checked is not None and (isinstance(checked, tuple) or cap <= checked):
            raise ValueError(f"max_size={cap} needs a size that is None or one smaller integer, not {size!r}")
        self._configure(None, size=checked, max_size=cap, **self._filter_arguments(interpolation, antialias))

    def _emit(self, builder: Builder, path: str) -> None:
        numbers = self.size if isinstance(self.size, tuple) else (0, 0, self.size or 0, self.max_size or math.inf)
        builder.run(path, "Resize", self._step(places.resize, numbers))


@exported
class RandomResizedCrop(_Resizing):
    """Cut out a box of random area and shape, and resize it.

    If ten boxes in a row do not fit, it takes the largest central one whose ratio is allowed.

    Parameters
    ----------
    size : int or (height, width)
    scale : (min, max)
        The box's share of the area is uniform over this.
    ratio : (min, max)
        Its width over its height is log-uniform over this.
    interpolation, antialias
        As for `Resize`.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.RandomResizedCrop(224)(np.zeros((375, 500, 3), np.uint8)).shape
    (224, 224, 3)
    """

    size: int | tuple[int, ...]
    scale: tuple[float, float]
    ratio: tuple[float, float]

    def __init__(
        self,
        size: Sides,
        scale: Range = (0.08, 1.0),
        ratio: Range = (3 / 4, 4 / 3),
        interpolation: Resampling = "bilinear",
        antialias: bool | None = True,
        *,
        rng: RngLike = None,
    ) -> None:
        box = box_arguments(scale, ratio, 1e9)
        self._configure(rng, size=_as_size(size), **box, **self._filter_arguments(interpolation, antialias))

    def _emit(self, builder: Builder, path: str) -> None:
        numbers = *spread(self.size, 2), *self.scale, *map(math.log, self.ratio), *self.ratio
        builder.run(path, "RandomResizedCrop", self._step(places.random_resized_crop, numbers, places.BOX_DRAWS))


@exported
class CenterCrop(ImageTransform):
    """Cut out the middle of the image, padding it if it is smaller.

    Parameters
    ----------
    size : int or (height, width)
    fill, mask_fill
        As for `Rotate`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.CenterCrop((1, 3))(np.array([[1, 2, 3, 4, 5]], np.uint8))
    array([[2, 3, 4]], dtype=uint8)
    """

    size: int | tuple[int, ...]
    fill: int | tuple[int, ...]
    mask_fill: int

    def __init__(self, size: Sides, *, fill: Fill = 0, mask_fill: SupportsIndex = 255) -> None:
        self._configure(None, size=_as_size(size), fill=as_fill(fill), mask_fill=as_mask_fill(mask_fill))

    def _emit(self, builder: Builder, path: str) -> None:
        step = Step(CROP, copies.window, spread(self.size, 2), place=places.center_crop, mask_routine=copies.window)
        builder.run(path, "CenterCrop", filled(step, self.fill, self.mask_fill))


@exported
class RandomCrop(ImageTransform):
    """Pad the image, then cut out a window at a uniformly random place.

    Parameters
    ----------
    size : int or (height, width)
    padding : int, (left and right, top and bottom) or (left, top, right, bottom)
    pad_if_needed : bool
        Pad both ends of a side that is still too short, by what it lacks.
    fill, mask_fill
        As for `Rotate`.
    padding_mode : {"constant", "edge", "reflect", "symmetric"}
        As for ``np.pad``. Masks are padded in the same way.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For a bad argument; or, when called, if the padded image is smaller than `size`.

    Examples
    --------
    >>> fr.vision.RandomCrop((24, 40), padding=4)(np.zeros((32, 32, 3), np.uint8)).shape
    (24, 40, 3)
    """

    size: int | tuple[int, ...]
    padding: int | tuple[int, ...]
    pad_if_needed: bool
    fill: int | tuple[int, ...]
    padding_mode: PaddingMode
    mask_fill: int

    def __init__(
        self,
        size: Sides,
        padding: Sides | None = 0,
        pad_if_needed: bool = False,
        fill: Fill = 0,
        padding_mode: PaddingMode = "constant",
        *,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        self._configure(
            rng,
            size=_as_size(size),
            padding=0 if padding is None else as_wholes(padding, "padding", (2, 4), 0, LONGEST),
            pad_if_needed=as_flag(pad_if_needed, "pad_if_needed"),
            fill=as_fill(fill),
            padding_mode=as_choice(padding_mode, "padding_mode", list(PADDING_MODES)),
            mask_fill=as_mask_fill(mask_fill),
        )

    def _emit(self, builder: Builder, path: str) -> None:
        mode = PADDING_MODES[self.padding_mode]
        kind, routine = (RESHAPE, copies.padded_window) if mode else (CROP, copies.window)
        numbers = *spread(self.size, 2), *spread(self.padding, 4), self.pad_if_needed, mode
        step = Step(kind, routine, numbers, 2, places.random_crop, routine)
        fills = not mode and (self.padding or self.pad_if_needed)  # Otherwise `mask_fill` need not suit the mask.
        builder.run(path, "RandomCrop", filled(step, self.fill, self.mask_fill) if fills else step)
