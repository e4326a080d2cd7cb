"""The ops that change values and leave pixels in place. None touches a mask."""

import math
from typing import SupportsIndex

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._kernels.image import enhance, histogram, point
from fastrand._kernels.image.steps import COUNTED, POINT, RANGED, WHOLE
from fastrand._policy.program import Builder
from fastrand.vision._base import ImageTransform, SignedOp, Sometimes, as_flag, as_whole, exported
from fastrand.vision._runtime.step import Step


class _Enhance(SignedOp):
    factor: float
    _blank: Step

    def __init__(self, factor: float, *, signed: bool = False, rng: RngLike = None) -> None:
        signed = as_flag(signed, "signed")
        factor = as_real(factor, "a signed factor", 0, 2) if signed else as_real(factor, "factor", 0)
        self._configure(rng, factor=factor, signed=signed)

    def _magnitudes(self) -> tuple[float, float]:
        return self.factor, 2 - self.factor

    def _step(self, magnitude: float) -> Step:
        return self._blank._replace(numbers=(magnitude, magnitude))


@exported
class Brightness(_Enhance):
    """Blend with black: a `factor` of 0 gives black, and 1 the image itself.

    Parameters
    ----------
    factor : float
    signed : bool
        A factor of 1 + m becomes 1 - m half of the time.
    rng : seed or generator, optional
        For `signed`, when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        If `factor` is not a finite number from 0; or is above 2, and signed.

    Examples
    --------
    >>> fr.vision.Brightness(1.5)(np.array([[10, 200]], np.uint8))
    array([[ 15, 255]], dtype=uint8)
    """

    _blank = Step(POINT, enhance.brightness)


@exported
class Color(_Enhance):
    """Blend with the grey version of the image, to change saturation.

    Parameters
    ----------
    factor, signed, rng
        As for `Brightness`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Color(0)(np.array([[[255, 0, 0]]], np.uint8))
    array([[[76, 76, 76]]], dtype=uint8)
    """

    _blank = Step(WHOLE, enhance.color)


@exported
class Contrast(_Enhance):
    """Blend with the image's mean grey level.

    Parameters
    ----------
    factor, signed, rng
        As for `Brightness`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Contrast(2)(np.array([[90, 110]], np.uint8))
    array([[ 80, 120]], dtype=uint8)
    """

    _blank = Step(WHOLE, enhance.contrast)


@exported
class Sharpness(_Enhance):
    """Blend with a smoothed image, keeping the border.

    Parameters
    ----------
    factor, signed, rng
        As for `Brightness`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.Sharpness(0)(np.pad(np.array([[130]], np.uint8), 1))[1]
    array([ 0, 50,  0], dtype=uint8)
    """

    _blank = Step(WHOLE, enhance.sharpness)


@exported
class Posterize(ImageTransform):
    """Keep the top `bits` of each value.

    Parameters
    ----------
    bits : int

    Raises
    ------
    TypeError, ValueError
        If `bits` is not an integer from 0 to 8.

    Examples
    --------
    >>> fr.vision.Posterize(2)(np.array([[63, 200]], np.uint8))
    array([[  0, 192]], dtype=uint8)
    """

    bits: int

    def __init__(self, bits: SupportsIndex) -> None:
        self._configure(None, bits=as_whole(bits, "bits", 0, 8))

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, f"Posterize({self.bits})", Step(POINT, point.posterize, (0xFF00 >> self.bits & 0xFF,)))


def _solarizing(threshold: float) -> Step:
    first = math.ceil(threshold)
    return Step(POINT, point.solarize, (first,)) if first < 256 else Step()


@exported
class Solarize(ImageTransform):
    """Invert the values at or above `threshold`.

    Parameters
    ----------
    threshold : float

    Raises
    ------
    TypeError, ValueError
        If `threshold` is not a number from 0 to 256.

    Examples
    --------
    >>> fr.vision.Solarize(128)(np.array([[100, 200]], np.uint8))
    array([[100,  55]], dtype=uint8)
    """

    threshold: float

    def __init__(self, threshold: float) -> None:
        self._configure(None, threshold=as_real(threshold, "threshold", 0, 256))

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, f"Solarize({self.threshold:g})", _solarizing(self.threshold))


@exported
class RandomSolarize(Sometimes):
    """`Solarize`, with probability `p`.

    Parameters
    ----------
    threshold : float
        From 0 to 256.
    p : float
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> fr.vision.RandomSolarize(128, p=1)(np.array([[100, 200]], np.uint8))
    array([[100,  55]], dtype=uint8)
    """

    threshold: float

    def __init__(self, threshold: float, p: float = 0.5, *, rng: RngLike = None) -> None:
        self._configure(rng, threshold=as_real(threshold, "threshold", 0, 256), p=as_real(p, "p", 0, 1))

    def _step(self) -> Step:
        return _solarizing(self.threshold)


class _Plain(ImageTransform):
    _step: Step

    def __init__(self) -> None:
        self._configure(None)

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, f"{self._built_in_class().__name__}()", self._step)


@exported
class AutoContrast(_Plain):
    """Stretch each channel to the range 0 to 255. A flat channel is left alone.

    Examples
    --------
    >>> fr.vision.AutoContrast()(np.array([[10, 20, 61]], np.uint8))
    array([[  0,  50, 255]], dtype=uint8)
    """

    _step = Step(RANGED, histogram.autocontrast)


@exported
class Equalize(_Plain):
    """Flatten each channel's histogram. A flat channel, or one of few pixels, is left alone.

    Examples
    --------
    >>> np.unique(fr.vision.Equalize()(np.repeat(np.array([[10, 11]], np.uint8), 255, axis=0)))
    array([  0, 255], dtype=uint8)
    """

    _step = Step(COUNTED, histogram.equalize)


@exported
class Invert(_Plain):
    """Replace each value v with 255 - v.

    Examples
    --------
    >>> fr.vision.Invert()(np.array([[0, 200]], np.uint8))
    array([[255,  55]], dtype=uint8)
    """

    _step = Step(POINT, point.solarize, (0,))


@exported
class Identity(_Plain):
    """Change nothing: the sub-policy that leaves an image alone.

    Examples
    --------
    >>> fr.vision.Identity()(np.array([[0, 200]], np.uint8))
    array([[  0, 200]], dtype=uint8)
    """

    _step = Step()
