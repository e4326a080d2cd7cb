"""Resizing and cropping, against Pillow, NumPy and torch."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import stats

from fastrand import vision
from tests.support.stats import ALARM, assert_outcomes
from tests.vision.oracle import distance, noise, photos, random_box

LEVELS = {"nearest": 0, "bilinear": 1, "bicubic": 2}
SIDES = st.one_of(st.integers(1, 12), st.integers(1, 150))


def in_pillow(image, size, interpolation):
    return np.asarray(Image.fromarray(image).resize(size[::-1], Image.Resampling[interpolation.upper()]))


@pytest.mark.parametrize("interpolation", LEVELS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ((375, 500), (224, 224)),
        ((90, 70), (150, 210)),
        ((500, 100), (60, 90)),
        ((40, 50), (1, 1)),
        ((1, 1), (40, 50)),
        ((1, 4000), (70, 1)),
        ((700, 900), (7, 9)),
        ((7, 9), (700, 900)),
        ((9, 3000), (9, 20)),
        ((3, 40_000), (2, 3)),
        ((3, 700), (2, 2500)),
    ],
    ids=str,
)
def test_resizing_gives_pillows_pixels(old, new, interpolation):
    op = vision.Resize(new, interpolation)
    for image in photos(1, *old)[0], noise(*old, 3), noise(*old), noise(*old, 3) // 128 * 255:
        assert distance(op(image), in_pillow(image, new, interpolation)) <= LEVELS[interpolation]
    assert (op(np.full(old, 255, np.uint8)) == 255).all()
    assert_array_equal(vision.Resize(old, interpolation)(image), image)


@settings(max_examples=400)
@given(st.tuples(SIDES, SIDES), st.tuples(SIDES, SIDES), st.sampled_from([(), (3,)]), st.sampled_from(list(LEVELS)))
def test_any_sizes(old, new, channels, interpolation):
    image, mask = noise(*old, *channels), np.arange(math.prod(old), dtype=np.int32).reshape(old)
    resized, moved = vision.Resize(new, interpolation)(image, mask)
    assert distance(resized, in_pillow(image, new, interpolation)) <= LEVELS[interpolation]
    assert_array_equal(moved, in_pillow(mask, new, "nearest"))


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
def test_without_antialiasing_it_is_torchs(interpolation):
    torch = pytest.importorskip("torch")
    image = noise(41, 67, 3) // 2 + 64  # Nothing overshoots.
    for size in (13, 20), (90, 100), (1, 1), (41, 200):
        floats = torch.from_numpy(image).permute(2, 0, 1)[None].float()
        theirs = torch.nn.functional.interpolate(floats, size, mode=interpolation)[0].permute(1, 2, 0).round()
        assert distance(vision.Resize(size, interpolation, antialias=False)(image), theirs.numpy()) <= 1


@pytest.mark.parametrize(
    ("size", "max_size", "old", "new"),
    [
        (16, None, (30, 47), (16, 25)),
        ([16], None, (47, 30), (25, 16)),
        ((16, 16), None, (47, 30), (16, 16)),
        (16, 20, (30, 47), (12, 20)),
        (16, 30, (30, 47), (16, 25)),
        (None, 100, (30, 47), (63, 100)),
        (None, 5, (1, 47), (1, 5)),
    ],
)
def test_sizes(size, max_size, old, new):
    op = vision.Resize(size, max_size=max_size)
    assert op(noise(*old)).shape == vision.from_json(op.to_json())(noise(*old)).shape == new


@settings(max_examples=200)
@given(st.tuples(SIDES, SIDES), st.tuples(SIDES, SIDES), st.sampled_from(list(LEVELS)), st.integers(0, 40))
def test_a_resize_and_a_crop_in_one_pass_equal_them_apart(size, cut, interpolation, padding):
    image, mask = noise(37, 53, 3), noise(37, 53).astype(np.int64)
    for resize in vision.Resize(size, interpolation), vision.RandomResizedCrop(size, interpolation=interpolation):
        for crop in vision.CenterCrop(cut, fill=(1, 2, 3)), vision.RandomCrop(cut, padding, True, 9):
            together = vision.Compose([resize, vision.Identity(), crop], rng=0)
            apart = vision.Compose([resize, lambda *row: row, crop], rng=0)
            np.testing.assert_equal(together(image, mask, key=padding), apart(image, mask, key=padding))
            for key in range(3):  # Later calls take the shortcut.
                assert_array_equal(together(image, key=key), apart(image, key=key))


def test_only_the_pixels_that_are_kept_are_made():
    recipe = vision.Compose([vision.Resize(40_000), vision.CenterCrop(8)])  # All of it would take 4.8 GB.
    tracemalloc.start()
    try:
        result = recipe.batch(np.full((50, 20, 20, 3), 7, np.uint8))
        assert tracemalloc.get_traced_memory()[1] < 10**8
    finally:
        tracemalloc.stop()
    assert result.shape == (50, 8, 8, 3) and (result == 7).all()


def windows(op, height, width, count):
    """The (top, left, height, width) that an enlarging `op` cuts from images of this size, read from their masks."""
    grid = np.broadcast_to(np.arange(height * width).reshape(height, width), (count, height, width))
    _, masks = op.batch(np.zeros((count, height, width, 1), np.uint8), masks=grid)
    (top, left), (bottom, right) = divmod(masks[:, 0, 0], width), divmod(masks[:, -1, -1], width)
    return np.column_stack([top, left, bottom - top + 1, right - left + 1])


@pytest.mark.parametrize(("height", "width", "scale"), [(24, 32, (0.08, 1)), (32, 10, (0.3, 1))])
def test_resized_crops_follow_torchvisions_law(height, width, scale):
    rng, ratio = np.random.default_rng(0), (3 / 4, 4 / 3)
    ours = windows(vision.RandomResizedCrop(32, scale, interpolation="nearest", rng=0), height, width, 8000)

    def agrees(scale):
        central = (height - round(width / ratio[0])) // 2, 0, round(width / ratio[0]), width
        theirs = np.array([random_box(rng, height, width, scale, ratio) or central for _ in ours])
        features = [[*boxes.T, boxes[:, 2] * boxes[:, 3], boxes[:, 2] / boxes[:, 3]] for boxes in (ours, theirs)]
        return min(stats.ks_2samp(*pair).pvalue for pair in zip(*features, strict=True)) > ALARM

    assert agrees(scale) and not agrees((scale[0] + 0.1, 1))


def test_a_ratio_that_cannot_fit_gives_the_central_box():
    op = vision.RandomResizedCrop(100, (0.9, 1), (0.5, 2))
    assert (windows(op, 10, 99, 5) == (0, 39, 10, 20)).all() and (windows(op, 99, 10, 5) == (39, 0, 20, 10)).all()
    assert (windows(vision.RandomResizedCrop(100, ratio=(500, 600)), 9, 9, 5) == (4, 0, 1, 9)).all()


@pytest.mark.parametrize("interpolation", LEVELS)
def test_a_resized_crop_is_the_resize_of_its_crop(interpolation):
    image, size = noise(60, 80, 3), (45, 37)
    boxes = windows(vision.RandomResizedCrop(80, interpolation="nearest", rng=1), 60, 80, 40)
    results = vision.RandomResizedCrop(size, interpolation=interpolation, rng=1).batch([image] * 40)
    for (top, left, tall, wide), result in zip(boxes, results, strict=True):
        expected = in_pillow(image[top : top + tall, left : left + wide], size, interpolation)
        assert distance(result, expected) <= LEVELS[interpolation]


def test_center_crop_rounds_as_torchvision_does():
    row = np.arange(1, 9, dtype=np.uint8)[None]
    cuts = {7: [1, 2, 3, 4, 5, 6, 7], 5: [3, 4, 5, 6, 7], 3: [3, 4, 5], 2: [4, 5], 11: [0, *range(1, 9), 0, 0]}
    for size, expected in cuts.items():
        assert vision.CenterCrop((1, size))(row)[0].tolist() == expected
        assert vision.CenterCrop((size, 1))(row.T)[:, 0].tolist() == expected


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric"])
@pytest.mark.parametrize(
    ("size", "padding", "pads"), [((5, 3), None, ((2, 2), (0, 0))), ((2, 9), 1, ((1, 1), (4, 4))), ((2, 2), 7, 7)]
)
def test_padding(size, padding, pads, mode):
    image = np.arange(1, 13, dtype=np.uint8).reshape(3, 4)
    every = np.lib.stride_tricks.sliding_window_view(np.pad(image, pads, mode), size).reshape(-1, math.prod(size))
    distinct, counts = np.unique(every, axis=0, return_counts=True)
    images = np.tile(image, (8000, 1, 1))
    crops, masks = vision.RandomCrop(size, padding, True, 0, mode, mask_fill=0, rng=0).batch(images, masks=images)
    assert_outcomes(crops.reshape(8000, -1), dict(zip(map(tuple, distinct), counts / counts.sum(), strict=True)))
    assert_array_equal(masks, crops)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: vision.Resize(0), ValueError, "size=0"),
        (lambda: vision.Resize((1, 2, 3)), ValueError, "size="),
        (lambda: vision.Resize(10**5), ValueError, "more than"),
        (lambda: vision.Resize(None), ValueError, "max_size must be given"),
        (lambda: vision.Resize(9, max_size=9), ValueError, "max_size=9"),
        (lambda: vision.Resize((3, 3), max_size=9), ValueError, "max_size=9"),
        (lambda: vision.Resize(9, Image.Resampling.LANCZOS), ValueError, "'bicubic'"),
        (lambda: vision.Resize(9, antialias="no"), TypeError, "antialias"),
        (lambda: vision.Resize(4000)(noise(1, 4000)), ValueError, "would make image 4000 by 16000000"),
        (lambda: vision.RandomResizedCrop(9, (0.9, 0.1)), ValueError, r"scale=.*\(min, max\)"),
        (lambda: vision.RandomResizedCrop(9, (2, 3)), ValueError, "scale=.*share"),
        (lambda: vision.RandomResizedCrop(9, 0.5), TypeError, "scale must be a pair"),
        (lambda: vision.RandomResizedCrop(9, ratio=(0, 1)), ValueError, r"ratio\[0\]"),
        (lambda: vision.CenterCrop(-1), ValueError, "size=-1"),
        (lambda: vision.RandomCrop(3, padding_mode="wrap"), ValueError, "padding_mode"),
        (lambda: vision.Compose([vision.Resize(4), vision.RandomCrop(5)])(noise(9, 9)), ValueError, r"\(4 by 4\)"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_spellings_of_an_interpolation():
    spellings = Image.BICUBIC, Image.Resampling.NEAREST, "nearest-exact", "Bilinear"
    assert [vision.Resize(3, one).interpolation for one in spellings] == ["bicubic", "nearest", "nearest", "bilinear"]
