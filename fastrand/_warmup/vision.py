"""Policies, and every image op on colour and grey images and on masks."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from fastrand import vision
from fastrand._kernels.image import convert


def _recipe() -> vision.Compose:
    around = [vision.RandomCrop(8, 1), vision.RandomHorizontalFlip(), vision.RandomVerticalFlip(), vision.Cutout(2)]
    policies = [vision.RandAugment(interpolation=interpolation) for interpolation in ("nearest", "bilinear")]
    return vision.Compose([*around, *policies, vision.Normalize(0, 1)])


def _images(channels: int) -> None:
    recipe, invert, image = _recipe(), vision.Invert(), np.zeros((8, 8, channels), np.uint8)
    for _ in range(2):  # A second call on one shape takes a kernel of its own.
        recipe(image)
        invert(image)
    recipe(np.zeros((channels, 8, 16), np.uint8)[..., ::2], layout="CHW")


def _masks(dtype: str) -> None:
    _recipe()(np.zeros((8, 8, 3), np.uint8), np.zeros((8, 16), dtype)[:, ::2])


def _large_image() -> None:
    invert, image = vision.Invert(), np.zeros((2048, 2048), np.uint8)
    invert(invert(image))


def jobs() -> Iterator[tuple[str, Callable[[], object]]]:
    yield "policy plans", functools.partial(vision.AutoAugment().plan, 2)
    yield "colour images", functools.partial(_images, 3)
    yield "grey images", functools.partial(_images, 1)
    yield "PIL images", functools.partial(convert.widen, np.zeros(3, np.uint8), np.empty(4, np.uint8))
    yield "one large image", _large_image
    for dtype in "uint8", "int32", "int64":
        yield f"{dtype} masks", functools.partial(_masks, dtype)
