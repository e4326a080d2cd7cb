"""What the image ops share: how they are called, and checks of their arguments."""

from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._policy.plan import Plan
from fastrand._policy.program import Builder
from fastrand._policy.seeds import Key
from fastrand._policy.stored import public
from fastrand.vision._runtime.holders import Layout
from fastrand.vision._runtime.step import Step
from fastrand.vision._transform import Transform

Fill: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array | None
Sides: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Range: TypeAlias = Sequence[float] | Array
Interpolation: TypeAlias = Literal["nearest", "bilinear"]

exported = public("fastrand.vision")
LONGEST = 2**31 - 1
# Other spellings of an interpolation: Pillow's constants, and torchvision's name for Pillow's nearest.
SPELLINGS = {0: "nearest", 2: "bilinear", 3: "bicubic", "nearest-exact": "nearest", "nearest_exact": "nearest"}


def as_whole(value: Any, name: str, low: int, high: int) -> int:
    """An integer within [low, high]. Tables of magnitudes and JSON often spell one as 4.0."""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return checks.as_integer(int(value) if whole else value, name, low, high)


def as_wholes(value: Any, name: str, counts: tuple[int, ...], low: int, high: int) -> int | tuple[int, ...]:
    """One integer, or a tuple of one of `counts` of them."""
    if isinstance(value, str) or not np.iterable(value):
        return as_whole(value, name, low, high)
    items = tuple(as_whole(item, f"{name}[{i}]", low, high) for i, item in enumerate(value))
    if len(items) != 1 and len(items) not in counts:
        raise ValueError(f"{name}={value!r} must be one integer, or {' or '.join(map(str, counts))} of them")
    return items[0] if len(set(items)) == 1 else items


def spread(value: int | tuple[int, ...], count: int) -> tuple[int, ...]:
    """What `as_wholes` gave, repeated to `count` values."""
    return (value,) * count if isinstance(value, int) else value * (count // len(value))


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_choice(value: Any, name: str, options: Sequence[str]) -> str:
    """One of `options`, from its name in any case or an enum member of that name, as in Pillow and torchvision."""
    word = getattr(value, "name", value)
    if not isinstance(word, str) or word.lower() not in options:
        raise ValueError(f"{name}={value!r} is not one of {', '.join(map(repr, options))}")
    return word.lower()


def as_interpolation(value: Any, options: Sequence[str]) -> str:
    word = getattr(value, "name", value)
    if type(word) in (int, str):
        value = SPELLINGS.get(word.lower() if isinstance(word, str) else word, value)
    return as_choice(value, "interpolation", options)


def as_range(value: Any, name: str, low: float, high: float) -> tuple[float, float]:
    """A pair (min, max) within [low, high]."""
    if isinstance(value, str) or not np.iterable(value) or len(items := list(value)) != 2:
        raise TypeError(f"{name} must be a pair (min, max), not {value!r}")
    least, most = (checks.as_real(item, f"{name}[{i}]", low, high) for i, item in enumerate(items))
    if least > most:
        raise ValueError(f"{name}={value!r} is not in the order (min, max)")
    return least, most


def box_arguments(scale: Range, ratio: Range, largest: float) -> dict[str, Any]:
    """The checked ranges of a random box's share of the area, and of its shape."""
    least, most = as_range(scale, "scale", 0, largest)
    if least > 1 or not most:
        raise ValueError(f"scale={scale!r} is a share of the image's area, so it must reach into (0, 1]")
    return {"scale": (least, most), "ratio": as_range(ratio, "ratio", 1e-9, 1e9)}


def as_fill(fill: Fill) -> int | tuple[int, ...]:
    return 0 if fill is None else as_wholes(fill, "fill", (3,), 0, 255)


def as_mask_fill(mask_fill: SupportsIndex) -> int:
    return as_whole(mask_fill, "mask_fill", -(2**63), 2**63 - 1)


def edge_arguments(interpolation: Interpolation, fill: Fill, mask_fill: SupportsIndex) -> dict[str, Any]:
    """The checked arguments that say how pixels are moved, and what comes in at the edges."""
    return {
        "interpolation": as_interpolation(interpolation, ("nearest", "bilinear")),
        "fill": as_fill(fill),
        "mask_fill": as_mask_fill(mask_fill),
    }


def filled(step: Step, fill: int | tuple[int, ...], mask_fill: int = 0) -> Step:
    return step._replace(fill=spread(fill, 3), mask_fill=mask_fill)


class ImageTransform(Transform):
    """A transform whose row is an image, and perhaps a mask and boxes."""

    def __call__(  # type: ignore[override]
        self,
        image: Any,
        mask: Any = None,
        key: Key | None = None,
        *,
        boxes: Any = None,
        plan: Plan | None = None,
        layout: Layout = None,
    ) -> Any:
        # `_apply` would try this too, but one more call is a tenth of a cheap op's time.
        if type(image) is np.ndarray and mask is None and boxes is None and plan is None and layout is None:
            result = self._runner.shortcut.take(image, self._seed, key)
            if result is not None:
                return result
        return self._apply((image,) if mask is None else (image, mask), boxes, key, plan, layout)

    __call__.__doc__ = Transform.__call__.__doc__


class Sometimes(ImageTransform):
    """An op that runs with probability `p`."""

    p: float

    def _step(self) -> Step:
        raise NotImplementedError

    def _emit(self, builder: Builder, path: str) -> None:
        with builder.coin(self.p):
            builder.run(path, self._built_in_class().__name__, self._step())


class SignedOp(ImageTransform):
    """An op with one magnitude, whose direction may be left to a coin."""

    signed: bool

    def _magnitudes(self) -> tuple[float, float]:
        """As given, and in the other direction."""
        raise NotImplementedError

    def _step(self, magnitude: float) -> Step:
        raise NotImplementedError

    def _label(self, magnitude: float) -> str:
        return f"{magnitude + 0.0:g}"

    def _emit(self, builder: Builder, path: str) -> None:
        for direction in builder.pick(2) if self.signed else [0]:
            magnitude = self._magnitudes()[direction]
            builder.run(path, f"{self._built_in_class().__name__}({self._label(magnitude)})", self._step(magnitude))
