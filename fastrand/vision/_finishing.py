"""What comes at the end of a recipe: erasing, floats, and the form of a batch."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import as_dtype, as_real
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike
from fastrand._kernels.image import convert, copies, erase, places
from fastrand._kernels.image.steps import ERASE, FLOAT, WHOLE
from fastrand._policy.program import Builder
from fastrand.vision._base import (
    LONGEST,
    Fill,
    ImageTransform,
    Range,
    Sides,
    Sometimes,
    as_fill,
    as_flag,
    as_wholes,
    box_arguments,
    exported,
    filled,
    spread,
)
from fastrand.vision._runtime.step import ANY_ITEM, Step

LARGEST_HALF = 65504


def _per_channel(value: Any, name: str, low: float, high: float, hint: str = "") -> tuple[float, ...]:
    several = np.iterable(value) and not isinstance(value, str)
    try:
        items = tuple(as_real(item, name, low, high) for item in (value if several else [value]))
    except ValueError as error:
        raise ValueError(f"{error}{hint}") from None
    if len(items) not in (1, 3):
        raise ValueError(f"{name}={value!r} must be one number, or three")
    return items


def _channels(*values: tuple[float, ...]) -> int | None:
    """The only count of channels that these suit, if there is one."""
    return 3 if any(len(set(items)) > 1 for items in values) else None


@exported
class Cutout(ImageTransform):
    """Paint a box, leaving any mask alone.

    Its centre is uniform over the image, so it may hang over an edge (DeVries and Taylor, 2017).

    Parameters
    ----------
    size : int or (height, width)
    fill
        As for `Rotate`.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> int(fr.vision.Cutout(1, fill=9)(np.zeros((8, 8), np.uint8)).sum())
    9
    """

    size: int | tuple[int, ...]
    fill: int | tuple[int, ...]

    def __init__(self, size: Sides = 16, *, fill: Fill = 0, rng: RngLike = None) -> None:
        self._configure(rng, size=as_wholes(size, "size", (2,), 1, LONGEST), fill=as_fill(fill))

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, "Cutout", filled(Step(WHOLE, copies.cutout, spread(self.size, 2), draws=2), self.fill))


@exported
class RandomErasing(Sometimes):
    """With probability `p`, erase a box of random area and shape (Zhong et al., 2020), leaving any mask alone.

    It may follow `Normalize`, and takes float16 and float32 images too. If ten boxes in a row do not
    fit, nothing is erased.

    Parameters
    ----------
    p : float
    scale : (min, max)
        The box's share of the area is uniform over this.
    ratio : (min, max)
        Its height over its width is log-uniform over this.
    value : float, one for each channel, or "random"
        "random" is standard normal for floats, and uniform for uint8.
    inplace : bool
        Has no effect: the input is never modified.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> np.unique(fr.vision.RandomErasing(1, value=7, rng=0)(np.zeros((8, 8), np.float32)))
    array([0., 7.], dtype=float32)
    """

    scale: tuple[float, float]
    ratio: tuple[float, float]
    value: tuple[float, ...] | float | Literal["random"]
    inplace: bool

    def __init__(
        self,
        p: float = 0.5,
        scale: Range = (0.02, 0.33),
        ratio: Range = (0.3, 3.3),
        value: float | Sequence[float] | Array | Literal["random"] = 0.0,
        inplace: bool = False,
        *,
        rng: RngLike = None,
    ) -> None:
        if isinstance(value, str) and value != "random":
            raise ValueError(f"value={value!r} must be one number, three, or 'random'")
        values = (value,) if isinstance(value, str) else _per_channel(value, "value", -LARGEST_HALF, LARGEST_HALF)
        self._configure(
            rng,
            p=as_real(p, "p", 0, 1),
            **box_arguments(scale, ratio, 1),
            value=values[0] if len(values) == 1 else values,
            inplace=as_flag(inplace, "inplace"),
        )

    def _step(self) -> Step:
        noisy = isinstance(self.value, str)
        values = self.value if isinstance(self.value, tuple) else (0.0 if noisy else float(self.value),) * 3
        numbers = 0, 0, *self.scale, *(-math.log(ratio) for ratio in reversed(self.ratio)), *values
        takes = ANY_ITEM - any(value not in range(256) for value in values)
        step = Step(ERASE, erase.erase, numbers, places.BOX_DRAWS, channels=_channels(values), takes=takes)
        return step._replace(finish=erase.noise) if noisy else step


@exported
class Normalize(ImageTransform):
    """Convert to floats, as ``(value / 255 - mean) / std``.

    The layout is kept. A PIL image comes back as a NumPy array, since Pillow has no mode for it. Of the
    built-in ops, only `RandomErasing`, `ToImage`, `MixUp` and `CutMix` may follow.

    Parameters
    ----------
    mean, std : float, or one for each channel
    inplace : bool
        Has no effect: the input is never modified.
    dtype : {float32, float16}
        As NumPy or torch spells it. float16 is the float32 result, rounded.

    Raises
    ------
    TypeError, ValueError
        If `mean` is outside [-1, 1], `std` is not positive, or `dtype` cannot hold the result.

    Examples
    --------
    >>> fr.vision.Normalize(0.5, 0.5)(np.array([[0, 255]], np.uint8))
    array([[-1.,  1.]], dtype=float32)
    """

    mean: tuple[float, ...]
    std: tuple[float, ...]
    inplace: bool
    dtype: str

    def __init__(
        self,
        mean: float | Sequence[float] | Array,
        std: float | Sequence[float] | Array,
        inplace: bool = False,
        *,
        dtype: Any = "float32",
    ) -> None:
        spelled = str(dtype).removeprefix("torch.") if type(dtype).__module__ == "torch" else dtype
        name, hint = as_dtype(spelled, (np.float32, np.float16)).name, "; it is on the scale where 255 is 1"
        least = 1e-6 if name == "float32" else 2 / LARGEST_HALF
        means, deviations = _per_channel(mean, "mean", -1, 1, hint), _per_channel(std, "std", least, 1e6, hint)
        self._configure(None, mean=means, std=deviations, inplace=as_flag(inplace, "inplace"), dtype=name)

    def _emit(self, builder: Builder, path: str) -> None:
        means, deviations = (self.mean * 3)[:3], (self.std * 3)[:3]
        numbers = (*(255 * mean for mean in means), *(1 / (255 * std) for std in deviations))
        routine, size = (convert.normalize, 4) if self.dtype == "float32" else (convert.normalize_to_halves, 2)
        step = Step(FLOAT, routine, numbers, channels=_channels(means, deviations), itemsize=size)
        builder.run(path, "Normalize", step)

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any]:
        return np.dtype(self.dtype)


@exported
class ToImage(ImageTransform):
    """Make the result a contiguous CHW tensor, and that of `batch` one NCHW tensor, even from a list.

    It costs no pass of its own, so it may stand anywhere in a recipe. Masks, boxes and labels become
    tensors too, and maps of labels are stacked.

    Parameters
    ----------
    numpy : bool
        Make NumPy arrays, which needs no torch.

    Raises
    ------
    TypeError, ValueError
        If `numpy` is not a bool; or, when called, if results to be stacked differ in shape.

    Examples
    --------
    >>> photos = [np.zeros((height, 40, 3), np.uint8) for height in (30, 50)]
    >>> fr.vision.Compose([fr.vision.Resize((8, 8)), fr.vision.ToImage(numpy=True)]).batch(photos).shape
    (2, 3, 8, 8)
    """

    numpy: bool

    def __init__(self, *, numpy: bool = False) -> None:
        self._configure(None, numpy=as_flag(numpy, "numpy"))

    def _emit(self, builder: Builder, path: str) -> None:
        builder.run(path, "ToImage", Step(collate="numpy" if self.numpy else "torch"))
