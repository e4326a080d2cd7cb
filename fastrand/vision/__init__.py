"""Augmentation of uint8 images, with Pillow's pixels and torchvision's magnitudes.

Every class here is a `Transform`: call it on one image, or use `batch`, `plan` and `to_json`.
"""

from fastrand.vision._auto import AutoAugment, RandAugment, TrivialAugmentWide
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
from fastrand.vision._recipe import Compose, Cutout, Normalize, RandomCrop, RandomHorizontalFlip, RandomVerticalFlip
from fastrand.vision._transform import Transform

from_json = Transform.from_json

__all__ = [
    "AutoAugment",
    "AutoContrast",
    "Brightness",
    "Color",
    "Compose",
    "Contrast",
    "Cutout",
    "Equalize",
    "Identity",
    "Invert",
    "Normalize",
    "Posterize",
    "RandAugment",
    "RandomCrop",
    "RandomHorizontalFlip",
    "RandomVerticalFlip",
    "Rotate",
    "Sharpness",
    "ShearX",
    "ShearY",
    "Solarize",
    "Transform",
    "TranslateX",
    "TranslateY",
    "TrivialAugmentWide",
    "from_json",
]
