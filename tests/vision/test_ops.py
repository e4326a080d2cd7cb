"""Each op alone, against Pillow or plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from fastrand import vision
from tests.support.stats import assert_counts, assert_outcomes
from tests.vision.oracle import in_pillow, photos, pillow

FACTORS = 0, 0.01, 0.1, 0.73, 1, 1.27, 1.9, 2.5, 300, 1e6
MAGNITUDES = {
    "ShearX": (0, 1e-9, 0.1, -0.3, 0.99, -7.3, 5000),
    "ShearY": (0, 1e-9, 0.1, -0.3, 0.99, -7.3, 5000),
    "TranslateX": (0, 0.01, 0.29, -0.45, 1, -1),
    "TranslateY": (0, 0.01, 0.29, -0.45, 1, -1),
    "Rotate": (0, 1e-7, 3.3, -30, 45, 90, -90, 135, 180, 360, 1234.5),
    "Brightness": FACTORS,
    "Color": FACTORS,
    "Contrast": FACTORS,
    "Sharpness": FACTORS,
    "Posterize": range(1, 9),
    "Solarize": (0, 1, 113.33, 128, 255, 255.5, 256),
}
CASES = [(name, (value,)) for name, values in MAGNITUDES.items() for value in values]
CASES += [(name, ()) for name in ("AutoContrast", "Equalize", "Invert", "Identity")]
SIZES = (1, 1), (1, 9), (9, 1), (2, 2), (3, 3), (5, 15), (7, 17), (32, 32), (31, 100), (224, 224), (67, 531)


@pytest.fixture(scope="module")
def images():
    rng = np.random.default_rng(0)
    colour = [photos(i + 1, *size)[i] for i, size in enumerate(SIZES)]
    colour += [rng.integers(low, high, (45, 53, 3), np.uint8) for low, high in [(0, 256), (100, 103), (7, 8)]]
    return colour + [image[..., 1].copy() for image in colour]


@pytest.mark.parametrize(("name", "arguments"), CASES, ids=str)
def test_equals_pillow(images, name, arguments):
    op = getattr(vision, name)(*arguments)
    for image in images:
        assert_array_equal(op(image), pillow(name, image, *arguments), strict=True)


@pytest.mark.parametrize("name", ["Brightness", "Color", "Contrast", "Sharpness"])
def test_a_factor_at_which_pillow_overflows_saturates(images, name):
    for image in images:
        assert_array_equal(getattr(vision, name)(1e30)(image), pillow(name, image, 1e6))


@pytest.mark.parametrize("name", ["ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate"])
@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_fill_and_interpolation(images, name, interpolation):
    for magnitude in MAGNITUDES[name]:
        for image in images:
            options = {"interpolation": interpolation, "fill": (250, 3, 128) if image.ndim == 3 else 77}
            ours, theirs = getattr(vision, name)(magnitude, **options)(image), pillow(name, image, magnitude, **options)
            assert np.abs(ours.astype(int) - theirs).max() <= (interpolation == "bilinear")


@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_threads_may_share_one_image(images, use_threads, interpolation):
    use_threads(2)
    ops = [make(0.3, interpolation=interpolation) for make in (vision.Rotate, vision.ShearX, vision.ShearY)]
    for op in [*ops, vision.Solarize(99), vision.Brightness(1.2)]:
        for image in [*images, np.tile(images[6], (1, 2000, 1))]:
            assert_array_equal(op(image), op(image))  # The second call on a shape is the one that is shared out.


def test_many_angles_and_slopes_equal_pillow():
    rng, image = np.random.default_rng(1), photos(1, 57, 90)[0]
    for name, reach in ("Rotate", 360), ("ShearX", 2), ("ShearY", 2):
        for magnitude in rng.uniform(-reach, reach, 200):
            assert_array_equal(getattr(vision, name)(magnitude)(image), pillow(name, image, magnitude))


@pytest.mark.parametrize("shape", [(3, 40_000), (40_000, 3)])
def test_sides_beyond_fixed_point_equal_pillow(shape):
    image = np.random.default_rng(2).integers(0, 256, (*shape, 3), np.uint8)
    for name, magnitude in ("Rotate", 0.003), ("Rotate", 180), ("ShearX", 1e-4), ("ShearY", -1e-4):
        assert_array_equal(getattr(vision, name)(magnitude)(image), pillow(name, image, magnitude))


def test_autocontrast_of_every_range_equals_pillow():
    levels = np.arange(256, dtype=np.uint8)[None]
    for low in range(0, 255, 3):
        for high in range(low + 1, 256):
            image = levels[:, low : high + 1]
            assert (vision.AutoContrast()(image) == pillow("AutoContrast", image)).all()


def test_contrast_of_a_large_bright_image_uses_the_grey_mean():
    image = np.full((4200, 4200), 255, np.uint8)  # Its sum passes 2^32.
    image[:50] = 0
    assert (vision.Contrast(0)(image) == round(image.mean())).all()


@pytest.mark.parametrize("op", [vision.Solarize(256), vision.AutoContrast(), vision.Equalize()], ids=repr)
def test_a_flat_channel_is_unchanged(op):
    image = photos(1, 64)[0]
    image[..., 1] = 255
    assert (op(image)[..., 1] == 255).all()


@pytest.mark.parametrize(
    "op",
    [
        vision.Rotate(20, signed=True, rng=0),
        vision.ShearX(0.3, signed=True, rng=1),
        vision.TranslateY(pixels=3, signed=True, rng=2),
        vision.Brightness(1.5, signed=True, rng=3),
    ],
    ids=repr,
)
def test_signed_ops_go_both_ways_equally(op):
    image = photos(1, 12)[0]
    results = op.batch(np.broadcast_to(image, (4000, *image.shape)))
    ways = [np.asarray(in_pillow(op, flipped)(Image.fromarray(image))) for flipped in (False, True)]
    counts = [(results == way).all(axis=(1, 2, 3)).sum() for way in ways]
    assert sum(counts) == len(results)
    assert_counts(counts, [0.5, 0.5])


def test_extreme_magnitudes():
    image = photos(1, 20)[0]
    assert not vision.Posterize(0)(image).any()
    for interpolation in "nearest", "bilinear":
        assert (vision.ShearX(1.7e308, interpolation=interpolation, fill=4)(image) == 4).all()
    assert (vision.TranslateX(pixels=2**31 - 1, fill=4)(image) == 4).all()
    assert_array_equal(vision.Brightness(1.7e308)(image), (image > 0) * 255)


def test_flips(images):
    for image in images:
        assert_array_equal(vision.RandomHorizontalFlip(1)(image), image[:, ::-1])
        assert_array_equal(vision.RandomVerticalFlip(1)(image), image[::-1])
        assert_array_equal(vision.RandomVerticalFlip(0)(image), image)
    firsts = vision.RandomHorizontalFlip(0.3, rng=0).batch(np.tile(np.uint8([[0, 1]]), (20_000, 1, 1)))[:, 0, 0]
    assert_counts(np.bincount(firsts), [0.7, 0.3])


@pytest.mark.parametrize(
    ("size", "padding", "pads"),
    [((2, 3), 0, 0), ((4, 4), 1, 1), ((3, 2), (3, 0), ((0, 0), (3, 3))), ((5, 5), (1, 2, 0, 3), ((2, 3), (1, 0)))],
)
def test_every_crop_is_equally_likely(size, padding, pads):
    image = np.arange(20, dtype=np.uint8).reshape(4, 5)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, pads, constant_values=99), size)
    distinct, counts = np.unique(windows.reshape(-1, size[0] * size[1]), axis=0, return_counts=True)
    crops = vision.RandomCrop(size, padding, fill=99, rng=0).batch(np.tile(image, (20_000, 1, 1)))
    assert_outcomes(crops.reshape(len(crops), -1), dict(zip(map(tuple, distinct), counts / counts.sum(), strict=True)))


def test_cutout_is_centred_anywhere_and_spares_the_mask():
    boxes = {}
    for y, x in np.ndindex(4, 6):
        image = np.zeros((4, 6, 3), np.uint8)
        image[max(y - 1, 0) : y + 1, max(x - 1, 0) : x + 2] = 1, 2, 3
        boxes[tuple(image.ravel())] = 1 / 24
    blank, masks = np.zeros((10_000, 4, 6, 3), np.uint8), np.full((10_000, 4, 6), 5)
    results, moved = vision.Cutout((2, 3), fill=(1, 2, 3), rng=0).batch(blank, masks=masks)
    assert_outcomes(results.reshape(len(results), -1), boxes)
    assert_array_equal(moved, masks)


def test_normalize(images):
    for image in images:
        mean, std = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]) if image.ndim == 3 else (0.13, 0.31)
        op, expected = vision.Normalize(mean, std), (image / 255 - mean) / std
        assert op(image).dtype == np.float32
        assert_allclose(op(image), expected, rtol=0, atol=5e-7)
        if image.ndim == 3:
            assert_array_equal(op(image.transpose(2, 0, 1).copy(), layout="CHW"), op(image).transpose(2, 0, 1))


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: vision.Rotate(float("nan")), ValueError, "degrees must be finite"),
        (lambda: vision.Rotate(10**400), ValueError, "degrees must be finite"),
        (lambda: vision.Rotate("30"), TypeError, "degrees must be a number"),
        (lambda: vision.Rotate(3, signed="no"), TypeError, "signed must be True or False"),
        (lambda: vision.Rotate(3, interpolation="bicubic"), ValueError, "'nearest', 'bilinear'"),
        (lambda: vision.Rotate(3, fill=256), ValueError, "fill=256"),
        (lambda: vision.Rotate(3, fill=0.5), TypeError, "fill must be an integer"),
        (lambda: vision.Rotate(3, fill=(1, 2)), ValueError, "fill=.* one integer, or 3"),
        (lambda: vision.ShearX(float("inf")), ValueError, "slope"),
        (lambda: vision.TranslateX(10), ValueError, "pixels="),
        (lambda: vision.TranslateX(0.1, pixels=1), TypeError, "either"),
        (lambda: vision.Color(-0.1), ValueError, "factor"),
        (lambda: vision.Color(2.1, signed=True), ValueError, "from 0 to 2"),
        (lambda: vision.Posterize(9), ValueError, "bits=9"),
        (lambda: vision.Solarize(257), ValueError, "threshold"),
        (lambda: vision.RandomCrop(0), ValueError, "size=0"),
        (lambda: vision.RandomCrop(10**5), ValueError, "size=100000"),
        (lambda: vision.RandomCrop(3, (1, 2, 3)), ValueError, "padding"),
        (lambda: vision.RandomHorizontalFlip(1.1), ValueError, "p must"),
        (lambda: vision.Normalize(0.5, 0), ValueError, "std"),
        (lambda: vision.Normalize((124, 116, 104), 58), ValueError, "mean.*255 is 1"),
        (lambda: vision.Compose([]), ValueError, "empty"),
        (lambda: vision.Compose([vision.Invert]), TypeError, r"ops\[0\] is the class Invert"),
        (lambda: vision.AutoAugment("mnist"), ValueError, "'imagenet', 'cifar10', 'svhn'"),
        (lambda: vision.RandAugment(magnitude=31), ValueError, "magnitude=31"),
        (lambda: vision.RandAugment(rng=-1), ValueError, "rng=-1"),
        (lambda: setattr(vision.Rotate(3), "degrees", 4), AttributeError, "make a new Rotate"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()
