"""The ops that shear, shift, rotate and mirror."""

import math
from typing import SupportsIndex

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._kernels.image import affine, copies, places
from fastrand._kernels.image.steps import WHOLE
from fastrand.vision._base import (
    LONGEST,
    Fill,
    Interpolation,
    SignedOp,
    Sometimes,
    as_flag,
    as_whole,
    edge_arguments,
    exported,
    filled,
)
from fastrand.vision._runtime.step import Step


class _Moving(SignedOp):
    interpolation: Interpolation
    fill: int | tuple[int, ...]
    mask_fill: int

    def _affine(self, a: float, b: float, d: float, e: float, *, centred: bool = False) -> Step:
        routine = affine.nearest if self.interpolation == "nearest" else affine.bilinear
        step = Step(WHOLE, routine, (a, b, d, e, centred), place=places.warp, mask_routine=affine.nearest)
        return filled(step, self.fill, self.mask_fill)


class _Shear(_Moving):
    slope: float

    def __init__(
        self,
        slope: float,
        *,
        signed: bool = False,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        edges = edge_arguments(interpolation, fill, mask_fill)
        self._configure(rng, slope=as_real(slope, "slope"), signed=as_flag(signed, "signed"), **edges)

    def _magnitudes(self) -> tuple[float, float]:
        return self.slope, -self.slope


@exported
class ShearX(_Shear):
    """Slide each row left by `slope` times its distance from the top.

    Parameters
    ----------
    slope : float
    signed, interpolation, fill, mask_fill, rng
        As for `Rotate`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.ShearX(0.5)(np.full((2, 3), 7, np.uint8))
    array([[7, 7, 7],
           [7, 7, 0]], dtype=uint8)
    """

    def _step(self, magnitude: float) -> Step:
        return self._affine(1, magnitude, 0, 1)


@exported
class ShearY(_Shear):
    """Slide each column up by `slope` times its distance from the left.

    Parameters
    ----------
    slope : float
    signed, interpolation, fill, mask_fill, rng
        As for `Rotate`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.ShearY(0.5)(np.full((2, 2), 7, np.uint8))
    array([[7, 7],
           [7, 0]], dtype=uint8)
    """

    def _step(self, magnitude: float) -> Step:
        return self._affine(1, 0, magnitude, 1)


class _Translate(_Moving):
    fraction: float | None
    pixels: int | None
    _axis: int

    def __init__(
        self,
        fraction: float | None = None,
        *,
        pixels: SupportsIndex | None = None,
        signed: bool = False,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        if (fraction is None) == (pixels is None):
            raise TypeError("pass either a fraction of the side, or pixels=")
        self._configure(
            rng,
            fraction=None if fraction is None else as_real(fraction, "fraction (of the side; or pass pixels=)", -1, 1),
            pixels=None if pixels is None else as_whole(pixels, "pixels", -LONGEST, LONGEST),
            signed=as_flag(signed, "signed"),
            **edge_arguments(interpolation, fill, mask_fill),
        )

    def _magnitudes(self) -> tuple[float, float]:
        shift = self.fraction or self.pixels or 0
        return shift, -shift

    def _label(self, magnitude: float) -> str:
        return super()._label(magnitude) if self.pixels is None else f"pixels={magnitude}"

    def _step(self, magnitude: float) -> Step:
        numbers = [0.0] * 4
        numbers[self._axis + 2 * (self.pixels is not None)] = magnitude
        step = Step(WHOLE, copies.window, tuple(numbers), place=places.translate, mask_routine=copies.window)
        return filled(step, self.fill, self.mask_fill)


@exported
class TranslateX(_Translate):
    """Shift right by a `fraction` of the width, truncated to whole pixels, or by `pixels`.

    Parameters
    ----------
    fraction : float, optional
        From -1 to 1.
    pixels : int, optional
    signed, interpolation, fill, mask_fill, rng
        As for `Rotate`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.TranslateX(0.3)(np.array([[1, 2, 3, 4]], np.uint8))
    array([[0, 1, 2, 3]], dtype=uint8)
    """

    _axis = 0


@exported
class TranslateY(_Translate):
    """Shift down by a `fraction` of the height, truncated to whole pixels, or by `pixels`.

    Parameters
    ----------
    fraction : float, optional
        From -1 to 1.
    pixels : int, optional
    signed, interpolation, fill, mask_fill, rng
        As for `Rotate`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.TranslateY(pixels=-1, fill=9)(np.array([[1], [2], [3]], np.uint8)).ravel()
    array([2, 3, 9], dtype=uint8)
    """

    _axis = 1


@exported
class Rotate(_Moving):
    """Rotate counter-clockwise about the centre, on the same canvas.

    Parameters
    ----------
    degrees : float
    signed : bool
        Go the other way half of the time.
    interpolation : {"nearest", "bilinear"}
        For the image. A mask always gets the nearest pixel.
    fill : int, three ints or None
        The colour of what comes in from outside the image. A grey image gets its grey level, and None is 0.
    mask_fill : int
        The same for a mask: the label that the loss ignores.
    rng : seed or generator, optional
        For `signed`, when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Rotate(90)(np.array([[1, 2], [3, 4]], np.uint8))
    array([[2, 4],
           [1, 3]], dtype=uint8)
    """

    degrees: float

    def __init__(
        self,
        degrees: float,
        *,
        signed: bool = False,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        edges = edge_arguments(interpolation, fill, mask_fill)
        self._configure(rng, degrees=as_real(degrees, "degrees"), signed=as_flag(signed, "signed"), **edges)

    def _magnitudes(self) -> tuple[float, float]:
        return self.degrees, -self.degrees

    def _step(self, magnitude: float) -> Step:
        angle = math.radians(magnitude % 360)
        cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)  # So that right angles are exact.
        return self._affine(cos, -sin, sin, cos, centred=True)


class _Flip(Sometimes):
    def __init__(self, p: float = 0.5, *, rng: RngLike = None) -> None:
        self._configure(rng, p=as_real(p, "p", 0, 1))


@exported
class RandomHorizontalFlip(_Flip):
    """Mirror left and right, with probability `p`.

    Parameters
    ----------
    p : float
    rng : seed or generator, optional

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.RandomHorizontalFlip(1.0)(np.array([[1, 2, 3]], np.uint8))
    array([[3, 2, 1]], dtype=uint8)
    """

    def _step(self) -> Step:
        return Step(
            WHOLE, copies.flip_horizontally, place=places.flip_horizontally, mask_routine=copies.flip_horizontally
        )


@exported
class RandomVerticalFlip(_Flip):
    """Mirror top and bottom, with probability `p`.

    Parameters
    ----------
    p : float
    rng : seed or generator, optional

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.RandomVerticalFlip(1.0)(np.array([[1], [2]], np.uint8)).ravel()
    array([2, 1], dtype=uint8)
    """

    def _step(self) -> Step:
        return Step(WHOLE, copies.flip_vertically, place=places.flip_vertically, mask_routine=copies.flip_vertically)
