"""AutoAugment and its successors, with torchvision's magnitudes."""

from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np

from fastrand._core.rng import RngLike
from fastrand._policy.program import Builder
from fastrand.vision._base import Fill, ImageTransform, Interpolation, as_choice, as_whole, edge_arguments, exported
from fastrand.vision._color import (
    AutoContrast,
    Brightness,
    Color,
    Contrast,
    Equalize,
    Identity,
    Invert,
    Posterize,
    Sharpness,
    Solarize,
)
from fastrand.vision._geometry import Rotate, ShearX, ShearY, TranslateX, TranslateY
from fastrand.vision._subpolicy import RandomSelectSubpolicy
from fastrand.vision._tables import POLICIES
from fastrand.vision._transform import Transform

SHEARS, SHIFTS = {"ShearX": ShearX, "ShearY": ShearY}, {"TranslateX": TranslateX, "TranslateY": TranslateY}
BLENDS = {"Brightness": Brightness, "Color": Color, "Contrast": Contrast, "Sharpness": Sharpness}
PLAIN = {"AutoContrast": AutoContrast, "Equalize": Equalize, "Identity": Identity, "Invert": Invert}
UNIFORM_OPS = "Identity", *SHEARS, *SHIFTS, "Rotate", *BLENDS, "Posterize", "Solarize", "AutoContrast", "Equalize"
MOST_BINS, MOST_OPS = 256, 100


class Reach(NamedTuple):
    """How far the last bin goes."""

    slope: float
    pixels: int | None  # None shifts by a share of the side.
    degrees: float
    blend: float
    bits_lost: int


STANDARD, WIDE = Reach(0.3, None, 30, 0.9, 4), Reach(0.99, 32, 135, 0.99, 6)
SHARE_OF_SIDE = 150 / 331


def _spaced(first: float, last: float, level: int, bins: int) -> float:
    """Equal steps, rounded as torch.linspace rounds them: in float32, and from the nearer end."""
    start, end = np.float32(first), np.float32(last)
    step = float((end - start) / np.float32(bins - 1))
    return float(
        np.float32(float(start) + step * level if level < bins // 2 else float(end) - step * (bins - 1 - level))
    )


def _make(name: str, level: int, bins: int, reach: Reach, edges: dict[str, Any]) -> Transform:
    if name in SHEARS:
        return SHEARS[name](_spaced(0, reach.slope, level, bins), signed=True, **edges)
    if name in SHIFTS:
        if reach.pixels is None:
            return SHIFTS[name](SHARE_OF_SIDE * level / (bins - 1), signed=True, **edges)
        return SHIFTS[name](pixels=int(_spaced(0, reach.pixels, level, bins)), signed=True, **edges)
    if name in BLENDS:
        return BLENDS[name](1 + _spaced(0, reach.blend, level, bins), signed=True)
    if name == "Rotate":
        return Rotate(_spaced(0, reach.degrees, level, bins), signed=True, **edges)
    if name == "Posterize":
        return Posterize(8 - round(level / ((bins - 1) / reach.bits_lost)))
    if name == "Solarize":
        return Solarize(_spaced(255, 0, level, bins))
    return PLAIN[name]()


class _Published(ImageTransform):
    interpolation: Interpolation
    fill: int | tuple[int, ...]
    mask_fill: int

    def _op(self, name: str, level: int, bins: int, reach: Reach = STANDARD) -> Transform:
        return _make(name, level, bins, reach, edge_arguments(self.interpolation, self.fill, self.mask_fill))

    @property
    def subpolicies(self) -> list[list[tuple[Transform, float]]]:
        """The table that is drawn from, in the form that `RandomSelectSubpolicy` takes."""
        raise NotImplementedError

    def _emit(self, builder: Builder, path: str) -> None:
        RandomSelectSubpolicy(self.subpolicies)._emit(builder, path)


@exported
class AutoAugment(_Published):
    """One of the 25 learned sub-policies of AutoAugment (Cubuk et al., 2019), picked for each image.

    Parameters
    ----------
    policy : {"imagenet", "cifar10", "svhn"}
    interpolation, fill, mask_fill
        As for `Rotate`.
    rng : seed or generator, optional

    Raises
    ------
    TypeError, ValueError
        For an unknown policy, or another bad argument.

    Examples
    --------
    >>> policy = fr.vision.AutoAugment("cifar10", rng=0)
    >>> policy.batch(np.zeros((64, 32, 32, 3), np.uint8), keys=range(64)).shape
    (64, 32, 32, 3)
    >>> policy.subpolicies[8]
    [(Equalize(), 0.6), (Equalize(), 0.5)]
    """

    policy: str

    def __init__(
        self,
        policy: Literal["imagenet", "cifar10", "svhn"] = "imagenet",
        *,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        edges = edge_arguments(interpolation, fill, mask_fill)
        self._configure(rng, policy=as_choice(policy, "policy", list(POLICIES)), **edges)

    @property
    def subpolicies(self) -> list[list[tuple[Transform, float]]]:
        return [[(self._op(name, level, 10), p) for name, p, level in row] for row in POLICIES[self.policy]]


@exported
class RandAugment(_Published):
    """`num_ops` of 14 ops, picked with replacement, all at one magnitude (Cubuk et al., 2020).

    Parameters
    ----------
    num_ops : int
    magnitude : int
        A bin, from 0 to ``num_magnitude_bins - 1``.
    num_magnitude_bins : int
    interpolation, fill, mask_fill, rng
        As for `AutoAugment`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> len(fr.vision.RandAugment(3).plan().describe(0))
    3
    """

    num_ops: int
    magnitude: int
    num_magnitude_bins: int

    def __init__(
        self,
        num_ops: SupportsIndex = 2,
        magnitude: SupportsIndex = 9,
        num_magnitude_bins: SupportsIndex = 31,
        *,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        bins = as_whole(num_magnitude_bins, "num_magnitude_bins", 2, MOST_BINS)
        self._configure(
            rng,
            num_ops=as_whole(num_ops, "num_ops", 0, MOST_OPS),
            magnitude=as_whole(magnitude, "magnitude", 0, bins - 1),
            num_magnitude_bins=bins,
            **edge_arguments(interpolation, fill, mask_fill),
        )

    @property
    def subpolicies(self) -> list[list[tuple[Transform, float]]]:
        return [[(self._op(name, self.magnitude, self.num_magnitude_bins), 1.0)] for name in UNIFORM_OPS]

    def _emit(self, builder: Builder, path: str) -> None:
        for turn in range(self.num_ops):
            super()._emit(builder, f"{path}[{turn}]")


@exported
class TrivialAugmentWide(_Published):
    """One of 14 ops, at a uniformly random magnitude from a wide range (Müller and Hutter, 2021).

    Parameters
    ----------
    num_magnitude_bins : int
    interpolation, fill, mask_fill, rng
        As for `AutoAugment`.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> len(fr.vision.TrivialAugmentWide().plan().describe(0))
    1
    """

    num_magnitude_bins: int

    def __init__(
        self,
        num_magnitude_bins: SupportsIndex = 31,
        *,
        interpolation: Interpolation = "nearest",
        fill: Fill = 0,
        mask_fill: SupportsIndex = 255,
        rng: RngLike = None,
    ) -> None:
        bins = as_whole(num_magnitude_bins, "num_magnitude_bins", 2, MOST_BINS)
        self._configure(rng, num_magnitude_bins=bins, **edge_arguments(interpolation, fill, mask_fill))

    @property
    def subpolicies(self) -> list[list[tuple[Transform, float]]]:
        bins = self.num_magnitude_bins
        return [[(self._op(name, level, bins, WIDE), 1.0)] for name in UNIFORM_OPS for level in range(bins)]
