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
    RandomSolarize,
    Sharpness,
    Solarize,
)
from fastrand.vision._containers import Compose, RandomApply
from fastrand.vision._crops import CenterCrop, RandomCrop, RandomResizedCrop, Resize
from fastrand.vision._finishing import Cutout, Normalize, RandomErasing, ToImage
from fastrand.vision._geometry import (
    RandomHorizontalFlip,
    RandomVerticalFlip,
    Rotate,
    ShearX,
    ShearY,
    TranslateX,
    TranslateY,
)
from fastrand.vision._jitter import ColorJitter, GaussianBlur, Grayscale, RandomGrayscale
from fastrand.vision._mixing import CutMix, MixUp
from fastrand.vision._transform import Transform

from_json = Transform.from_json

__all__ = [
    "AutoAugment",
    "AutoContrast",
    "Brightness",
    "CenterCrop",
    "Color",
    "ColorJitter",
    "Compose",
    "Contrast",
    "CutMix",
    "Cutout",
    "Equalize",
    "GaussianBlur",
    "Grayscale",
    "Identity",
    "Invert",
    "MixUp",
    "Normalize",
    "Posterize",
    "RandAugment",
    "RandomApply",
    "RandomCrop",
    "RandomErasing",
    "RandomGrayscale",
    "RandomHorizontalFlip",
    "RandomResizedCrop",
    "RandomSolarize",
    "RandomVerticalFlip",
    "Resize",
    "Rotate",
    "Sharpness",
    "ShearX",
    "ShearY",
    "Solarize",
    "ToImage",
    "Transform",
    "TranslateX",
    "TranslateY",
    "TrivialAugmentWide",
    "from_json",
]
