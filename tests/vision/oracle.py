"""Real photographs, and each op as Pillow does it. The benchmarks use both too."""

import functools
import math
import re

import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from skimage import data

PHOTOS = "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field"
RESAMPLING = {"nearest": Image.Resampling.NEAREST, "bilinear": Image.Resampling.BILINEAR}


@functools.cache
def _photo(name):
    return Image.fromarray(getattr(data, name)())


def photos(count, height, width=None, seed=0):
    """Resized crops of the photographs that scikit-image ships, as a loader would make them."""
    rng, made = np.random.default_rng(seed), []
    for i in range(count):
        photo = _photo(PHOTOS[i % len(PHOTOS)])
        side = int(min(photo.size) * rng.uniform(0.6, 1))
        left, top = (int(rng.integers(extent - side + 1)) for extent in photo.size)
        made.append(
            photo.resize((width or height, height), RESAMPLING["bilinear"], (left, top, left + side, top + side))
        )
    return np.stack(made)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def distance(ours, theirs):
    """The largest difference in levels."""
    assert np.shape(ours) == np.shape(theirs)
    return np.abs(np.asarray(ours, float) - np.asarray(theirs, float)).max()


def random_box(rng, height, width, scale, ratio):
    """The (top, left, height, width) that RandomResizedCrop is documented to draw, or None after ten misses."""
    for _ in range(10):
        area, shape = height * width * rng.uniform(*scale), math.exp(rng.uniform(*map(math.log, ratio)))
        tall, wide = round(math.sqrt(area / shape)), round(math.sqrt(area * shape))
        if 0 < tall <= height and 0 < wide <= width:
            return rng.integers(height - tall + 1), rng.integers(width - wide + 1), tall, wide
    return None


def _affine(matrix):
    def transform(image, magnitude=0, interpolation="nearest", fill=0, pixels=None):
        coefficients = matrix(magnitude, pixels, *image.size)
        return image.transform(
            image.size, Image.AFFINE, coefficients, RESAMPLING[interpolation], fillcolor=_colour(image, fill)
        )

    return transform


def _colour(image, fill):
    return (fill,) * 3 if image.mode == "RGB" and isinstance(fill, int) else fill


def _shift(fraction, pixels, side):
    return -int(round(fraction * side, 9)) if pixels is None else -pixels


def _rotate(image, degrees, interpolation="nearest", fill=0):
    return image.rotate(degrees, RESAMPLING[interpolation], fillcolor=_colour(image, fill))


def _enhancer(name):
    return lambda image, factor: getattr(ImageEnhance, name)(image).enhance(factor)


PILLOW = {
    "ShearX": _affine(lambda slope, *_: (1, slope, 0, 0, 1, 0)),
    "ShearY": _affine(lambda slope, *_: (1, 0, 0, slope, 1, 0)),
    "TranslateX": _affine(lambda fraction, pixels, width, _: (1, 0, _shift(fraction, pixels, width), 0, 1, 0)),
    "TranslateY": _affine(lambda fraction, pixels, _, height: (1, 0, 0, 0, 1, _shift(fraction, pixels, height))),
    "Rotate": _rotate,
    **{name: _enhancer(name) for name in ("Brightness", "Color", "Contrast", "Sharpness")},
    "Posterize": ImageOps.posterize,
    "Solarize": ImageOps.solarize,
    "AutoContrast": ImageOps.autocontrast,
    "Equalize": ImageOps.equalize,
    "Invert": ImageOps.invert,
    "Identity": Image.Image.copy,
    "RandomHorizontalFlip": ImageOps.mirror,
    "RandomVerticalFlip": ImageOps.flip,
}
MAGNITUDES = "slope", "fraction", "degrees", "factor", "bits", "threshold"


def pillow(name, array, *arguments, **options):
    return np.asarray(PILLOW[name](Image.fromarray(array), *arguments, **options))


def in_pillow(op, flipped=False):
    """One of our ops as a function of a PIL image, in its own direction or the other."""
    name = type(op).__name__
    arguments = [getattr(op, field) for field in MAGNITUDES if getattr(op, field, None) is not None]
    options = {field: getattr(op, field) for field in ("interpolation", "fill", "pixels") if hasattr(op, field)}
    if flipped:
        arguments = [2 - value if hasattr(op, "factor") else -value for value in arguments]
        options |= {"pixels": -op.pixels} if options.get("pixels") else {}
    return lambda image: PILLOW[name](image, *arguments, **options)


def replay(policy, plan, row, array):
    """What Pillow makes of one image, under the choices in a published policy's plan."""
    image, table = Image.fromarray(array), policy.subpolicies
    for index in plan.ops[row][plan.ops[row] >= 0]:
        position = plan.names[index].split()[0]
        i, j = map(int, re.findall(r"\d+", position)[-2:])
        flipped = index > 0 and plan.names[index - 1].split()[0] == position  # A signed op is listed once each way.
        image = in_pillow(table[i][j][0], flipped)(image)
    return np.asarray(image)
