"""The photometric ops of self-supervised recipes. None touches a mask."""

import itertools
import math
from typing import Any, SupportsIndex

import numpy as np

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._kernels.image import colour, enhance, filters, separable
from fastrand._kernels.image.steps import POINT, RESHAPE, WHOLE
from fastrand._policy.program import Builder
from fastrand.vision._base import (
    ImageTransform,
    Range,
    Sides,
    Sometimes,
    as_range,
    as_whole,
    as_wholes,
    exported,
    spread,
)
from fastrand.vision._runtime.step import Step

JITTERS = {
    "brightness": Step(POINT, enhance.brightness),
    "contrast": Step(WHOLE, enhance.contrast),
    "saturation": Step(WHOLE, enhance.color),
    "hue": Step(WHOLE, colour.hue),
}


def _uniform(step: Step, low: float, high: float) -> Step:
    return step._replace(numbers=(low, high, *step.numbers), draws=int(low < high))


def _as_jitter(value: Any, name: str, centre: float, low: float, high: float) -> tuple[float, float] | None:
    """A range, or None for no change. A number is how far to go each way from `centre`."""
    if value is not None and not np.iterable(value):
        reach = as_real(value, name, 0, high)
        value = max(centre - reach, low), centre + reach
    checked = None if value is None else as_range(value, name, low, high)
    return None if checked == (centre, centre) else checked


@exported
class ColorJitter(ImageTransform):
    """Change brightness, contrast, saturation and hue by uniformly random amounts, in a random order.

    Parameters
    ----------
    brightness, contrast, saturation : float or (min, max), optional
        The range of the factor of `Brightness`, `Contrast` and `Color`. A number x means from 1 - x, or 0, to 1 + x.
    hue : float or (min, max), optional
        The range of the turn, within -0.5 to 0.5 of a full one. A number x means from -x to x.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.ColorJitter(hue=(1 / 3, 1 / 3))(np.array([[[255, 0, 0]]], np.uint8))
    array([[[  0, 255,   0]]], dtype=uint8)
    """

    brightness: tuple[float, float] | None
    contrast: tuple[float, float] | None
    saturation: tuple[float, float] | None
    hue: tuple[float, float] | None

    def __init__(
        self,
        brightness: float | Range | None = None,
        contrast: float | Range | None = None,
        saturation: float | Range | None = None,
        hue: float | Range | None = None,
        *,
        rng: RngLike = None,
    ) -> None:
        factors = {"brightness": brightness, "contrast": contrast, "saturation": saturation}
        ranges = {name: _as_jitter(value, name, 1, 0, math.inf) for name, value in factors.items()}
        self._configure(rng, **ranges, hue=_as_jitter(hue, "hue", 0, -0.5, 0.5))

    def _emit(self, builder: Builder, path: str) -> None:
        steps = {name: _uniform(step, *span) for name, step in JITTERS.items() if (span := getattr(self, name))}
        if not steps:
            builder.run(path, "ColorJitter", Step())
        orders = list(itertools.permutations(steps))
        for way in builder.pick(len(orders)) if len(orders) > 1 else [0]:
            for k, name in enumerate(orders[way]):
                builder.run(f"{path}[{way}][{k}]", f"ColorJitter({name})", steps[name])


@exported
class Grayscale(ImageTransform):
    """Keep only the grey level, as Pillow's mode L has it.

    Parameters
    ----------
    num_output_channels : {1, 3}

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Grayscale()(np.array([[[255, 0, 0]]], np.uint8))
    array([[[76]]], dtype=uint8)
    """

    num_output_channels: int

    def __init__(self, num_output_channels: SupportsIndex = 1) -> None:
        if (channels := as_whole(num_output_channels, "num_output_channels", 1, 3)) == 2:
            raise ValueError("num_output_channels=2 must be 1 or 3")
        self._configure(None, num_output_channels=channels)

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, "Grayscale", Step(RESHAPE, colour.grey, pixel=self.num_output_channels))


@exported
class RandomGrayscale(Sometimes):
    """With probability `p`, give every channel the grey level.

    Parameters
    ----------
    p : float
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.RandomGrayscale(1)(np.array([[[255, 0, 0]]], np.uint8))
    array([[[76, 76, 76]]], dtype=uint8)
    """

    def __init__(self, p: float = 0.1, *, rng: RngLike = None) -> None:
        self._configure(rng, p=as_real(p, "p", 0, 1))

    def _step(self) -> Step:
        return Step(WHOLE, colour.grey)


@exported
class GaussianBlur(ImageTransform):
    """Blur by a uniformly random amount. The image is mirrored at its edges.

    Parameters
    ----------
    kernel_size : int or (width, height)
        Odd, and at most 1023.
    sigma : float or (min, max)
        The standard deviation, in pixels.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.GaussianBlur(3, 1.0)(np.array([[0, 0, 200, 0, 0]], np.uint8))
    array([[ 0, 55, 90, 55,  0]], dtype=uint8)
    """

    kernel_size: int | tuple[int, ...]
    sigma: tuple[float, float]

    def __init__(self, kernel_size: Sides, sigma: float | Range = (0.1, 2.0), *, rng: RngLike = None) -> None:
        sides = as_wholes(kernel_size, "kernel_size", (2,), 1, filters.LONGEST_BLUR)
        if not all(side % 2 for side in spread(sides, 2)):
            raise ValueError(f"kernel_size={kernel_size!r} must be odd")
        sigmas: Any = list(sigma) if np.iterable(sigma) else [sigma]
        checked = as_range(sigmas * 2 if len(sigmas) == 1 else sigmas, "sigma", 0, math.inf)
        if not checked[0]:
            raise ValueError(f"sigma={sigma!r} must be above 0")
        self._configure(rng, kernel_size=sides, sigma=checked)

    def _emit(self, builder: Builder, path: str) -> None:
        sides = spread(self.kernel_size, 2)
        weights = sum((side + 1) ** 2 for side in sides)  # The lines near each edge have their own.
        step = Step(WHOLE, filters.blur, tuple(side // 2 for side in sides), finish=separable.apply, weights=weights)
        builder.run(path, "GaussianBlur", _uniform(step, *self.sigma))
