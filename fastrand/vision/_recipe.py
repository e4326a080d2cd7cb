"""What a training recipe puts around a policy."""

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import as_real
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike
from fastrand._kernels.image import convert, rows
from fastrand._kernels.image.steps import CROP, FLOAT, MOST_PIXELS, WHOLE
from fastrand._policy.program import Builder, Op, Step
from fastrand.vision._base import (
    LONGEST,
    Fill,
    ImageTransform,
    as_fill,
    as_mask_fill,
    as_wholes,
    exported,
    filled,
    spread,
)
from fastrand.vision._subpolicy import as_items
from fastrand.vision._transform import Transform, check_op, dtype_after, emit, inputs_of, outputs_of

Sides = SupportsIndex | Sequence[SupportsIndex]


@exported
class RandomCrop(ImageTransform):
    """Pad the image, then cut out a window at a uniformly random place.

    Parameters
    ----------
    size : int or (height, width)
    padding : int, (left and right, top and bottom) or (left, top, right, bottom)
    fill, mask_fill, rng
        As for `Rotate`.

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
    fill: int | tuple[int, ...]
    mask_fill: int

    def __init__(
        self, size: Sides, padding: Sides = 0, *, fill: Fill = 0, mask_fill: SupportsIndex = 255, rng: RngLike = None
    ) -> None:
        self._configure(
            rng,
            size=as_wholes(size, "size", (2,), 1, LONGEST),
            padding=as_wholes(padding, "padding", (2, 4), 0, LONGEST),
            fill=as_fill(fill),
            mask_fill=as_mask_fill(mask_fill),
        )
        height, width = spread(self.size, 2)
        if height * width > MOST_PIXELS:
            raise ValueError(f"size={size!r} has more than {MOST_PIXELS} pixels")

    def _emit(self, builder: Builder, path: str) -> None:
        step = Step(CROP, rows.crop, spread(self.size, 2) + spread(self.padding, 4), mask_routine=rows.crop)
        # Without padding nothing is filled, so the fills need not suit the input.
        step = filled(step, self.fill, self.mask_fill) if self.padding else step
        # The name leaves out the sizes, so that a plan replays at another resolution.
        builder.run(path, "RandomCrop", step, placed=True)


class _Flip(ImageTransform):
    p: float
    _step: Step

    def __init__(self, p: float = 0.5, *, rng: RngLike = None) -> None:
        self._configure(rng, p=as_real(p, "p", 0, 1))

    def _emit(self, builder: Builder, path: str) -> None:
        with builder.coin(self.p):
            builder.run(path, self._built_in_class().__name__, self._step)


@exported
class RandomHorizontalFlip(_Flip):
    """Mirror left and right, with probability `p`.

    Examples
    --------
    >>> fr.vision.RandomHorizontalFlip(1.0)(np.array([[1, 2, 3]], np.uint8))
    array([[3, 2, 1]], dtype=uint8)
    """

    _step = Step(WHOLE, rows.flip_horizontally, mask_routine=rows.flip_horizontally)


@exported
class RandomVerticalFlip(_Flip):
    """Mirror top and bottom, with probability `p`.

    Examples
    --------
    >>> fr.vision.RandomVerticalFlip(1.0)(np.array([[1], [2]], np.uint8)).ravel()
    array([2, 1], dtype=uint8)
    """

    _step = Step(WHOLE, rows.flip_vertically, mask_routine=rows.flip_vertically)


@exported
class Cutout(ImageTransform):
    """Paint a box of `size` (an int, or height and width) in `fill`, leaving any mask alone.

    Its centre is uniform over the image, so it may hang over an edge (DeVries and Taylor, 2017).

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
        builder.run(path, "Cutout", filled(Step(WHOLE, rows.cutout, spread(self.size, 2)), self.fill), placed=True)


def _per_channel(value: Any, name: str, low: float, high: float) -> tuple[float, ...]:
    several = np.iterable(value) and not isinstance(value, str)
    try:
        items = tuple(as_real(item, name, low, high) for item in (value if several else [value]))
    except ValueError as error:
        raise ValueError(f"{error}; it is on the scale where 255 is 1") from None
    if len(items) not in (1, 3):
        raise ValueError(f"{name}={value!r} must be one number, or three")
    return items


@exported
class Normalize(ImageTransform):
    """Convert to float32, as ``(value / 255 - mean) / std``. It must be the last built-in op.

    `mean` and `std` are one number, or one for each channel. The layout is kept. A PIL image comes
    back as a NumPy array, since Pillow has no mode for it.

    Raises
    ------
    TypeError, ValueError
        If `mean` is outside [-1, 1], or `std` is not positive.

    Examples
    --------
    >>> fr.vision.Normalize(0.5, 0.5)(np.array([[0, 255]], np.uint8))
    array([[-1.,  1.]], dtype=float32)
    """

    mean: tuple[float, ...]
    std: tuple[float, ...]

    def __init__(self, mean: float | Sequence[float] | Array, std: float | Sequence[float] | Array) -> None:
        self._configure(None, mean=_per_channel(mean, "mean", -1, 1), std=_per_channel(std, "std", 1e-6, 1e6))

    def _emit(self, builder: Builder, path: str) -> None:
        means, deviations = (self.mean * 3)[:3], (self.std * 3)[:3]
        numbers = (*(255 * mean for mean in means), *(1 / (255 * std) for std in deviations))
        channels = 3 if len(set(means)) + len(set(deviations)) > 2 else None
        builder.run(path, "Normalize", Step(FLOAT, convert.normalize, numbers, channels=channels))

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any]:
        """Return float32."""
        return np.dtype(np.float32)


@exported
class Compose(Transform):
    """Run `ops` in order. Built-in ops that follow one another share one pass over the image.

    Parameters
    ----------
    ops : list
        Built-in ops, policies, or any callables.
    rng : seed or generator, optional
        Seeds every choice inside. Without it, the seed comes from any seeded ops, or else from the
        operating system.

    Raises
    ------
    TypeError, ValueError
        If there are no ops, or one is not callable.

    Examples
    --------
    >>> v = fr.vision
    >>> recipe = v.Compose([v.RandomCrop(32, 4), v.AutoAugment("cifar10"), v.Normalize(0.5, 0.25)], rng=0)
    >>> recipe.batch(np.zeros((8, 32, 32, 3), np.uint8)).dtype
    dtype('float32')
    """

    ops: tuple[Op, ...]

    def __init__(self, ops: Iterable[Op], *, rng: RngLike = None) -> None:
        checked = tuple(check_op(op, f"ops[{i}]") for i, op in enumerate(as_items(ops, "ops", "callables")))
        if not checked:
            raise ValueError("ops is empty; for no change, use Identity()")
        self._configure(rng, checked, ops=checked)

    def _emit(self, builder: Builder, path: str) -> None:
        for i, op in enumerate(self.ops):
            emit(op, builder, f"{path}[{i}]")

    @property
    def num_inputs(self) -> int | None:
        """The columns that the first op takes, if known."""
        return inputs_of(self.ops[0])

    @property
    def num_outputs(self) -> int | None:
        """The columns that the last op returns, if known."""
        return outputs_of(self.ops[-1])

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any] | None:
        """Return the dtype that the ops in turn make of `dtype`, if each says."""
        result: np.dtype[Any] | None = np.dtype(dtype)
        for op in self.ops:
            result = dtype_after(op, result)
        return result
