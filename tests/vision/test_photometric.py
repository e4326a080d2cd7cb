"""Colour jitter, grey, blur, erasing and float16."""

import colorsys
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage, stats

from fastrand import vision
from tests.support.stats import ALARM, assert_counts, assert_follows, assert_independent
from tests.vision.oracle import distance, noise, photos, pillow

ENHANCERS = {"brightness": "Brightness", "contrast": "Contrast", "saturation": "Color"}


@pytest.mark.parametrize("turn", [-0.5, -0.31, -0.003, 0.1, 1 / 3, 0.5])
def test_hue_is_turned_exactly(turn):
    image = np.concatenate([noise(37, 29, 3), noise(5, 29, 3) // 128 * 255])
    exact = [colorsys.rgb_to_hsv(*pixel) for pixel in image.reshape(-1, 3).astype(float)]
    exact = np.reshape([colorsys.hsv_to_rgb((h + turn) % 1, s, v) for h, s, v in exact], image.shape)
    op = vision.ColorJitter(hue=(turn, turn))
    assert distance(op(image), exact) < 0.55
    assert_array_equal(op(image[..., 0]), image[..., 0])


def test_jitter_runs_pillows_ops_in_the_order_and_by_the_amounts_of_its_plan():
    op, image = vision.ColorJitter(0.4, (0.5, 2), 1.5, rng=0), photos(1, 33, 70)[0]
    assert (op.brightness, op.saturation, op.hue) == ((0.6, 1.4), (0, 2.5), None)
    plan = op.plan(30)
    for row, result in enumerate(op.batch([image] * 30, plan=plan)):
        expected = image
        for name, (position, _) in zip(plan.describe(row), plan.positions[row], strict=True):
            low, high = getattr(op, field := name.partition("(")[2][:-1])
            expected = pillow(ENHANCERS[field], expected, low + (high - low) * (position / 2**32))
        assert_array_equal(result, expected)
    assert_array_equal(vision.ColorJitter(0, (1, 1))(image), image)


def test_every_order_is_equally_likely_and_amounts_are_uniform_and_independent():
    plan = vision.ColorJitter(0.1, 0.1, 0.1, 0.1, rng=0).plan(24_000)
    names = np.array([name.split()[1] for name in plan.names])
    orders, counts = np.unique(names[plan.ops], axis=0, return_counts=True)
    assert {*map(tuple, orders)} == {*itertools.permutations(set(names))}
    assert_counts(counts, np.full(24, 1 / 24))
    amounts = plan.positions[..., 0] / 2**32
    assert_follows(amounts, stats.uniform())
    assert_independent(amounts[:, 0], amounts[:, 1])


def test_grey_equals_pillow_and_changes_the_channels():
    image = noise(19, 71, 3)
    grey = np.asarray(Image.fromarray(image).convert("L"))
    for _ in range(2):  # A second call takes the shortcut.
        assert_array_equal(vision.Grayscale()(image), grey[..., None], strict=True)
    for result in vision.Grayscale(3)(image), vision.Grayscale(3)(grey), vision.RandomGrayscale(1)(image):
        assert_array_equal(result, np.dstack([grey] * 3), strict=True)
    assert_array_equal(vision.RandomGrayscale(1)(grey), grey, strict=True)
    assert [vision.Grayscale(n)(Image.fromarray(x)).mode for n, x in ((1, image), (3, grey))] == ["L", "RGB"]
    turn = vision.Rotate(20, fill=(9, 99, 199))
    there_and_back = vision.Compose(
        [vision.Equalize(), vision.Grayscale(), turn, vision.Equalize(), vision.Grayscale(3)]
    )
    expected = pillow("Equalize", turn(np.asarray(Image.fromarray(pillow("Equalize", image)).convert("L"))))
    assert_array_equal(there_and_back(image.transpose(2, 0, 1).copy(), layout="CHW"), [expected] * 3)


@pytest.mark.parametrize(
    "op",
    [
        vision.RandomGrayscale(0.3, rng=0),
        vision.RandomSolarize(100, 0.3, rng=1),
        vision.RandomApply([vision.Invert(), vision.Posterize(1)], 0.3, rng=2),
        vision.RandomErasing(0.3, (0.2, 0.3), (1, 1), rng=3),
    ],
    ids=repr,
)
def test_an_op_runs_with_its_probability(op):
    images = np.tile(np.uint8([200, 100, 50]), (10_000, 4, 4, 1))
    assert_counts(np.bincount((op.batch(images) != images).any(axis=(1, 2, 3))), [0.7, 0.3])


@given(
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.sampled_from([(), (3,)]),
    st.tuples(*[st.sampled_from([1, 3, 5, 23, 101])] * 2),
    st.sampled_from([1e-300, 0.1, 0.4, 1, 2, 30, 1e300]),
)
def test_blur_is_within_a_level_of_the_exact_one(size, channels, sides, sigma):
    image = exact = noise(*size, *channels)
    for axis, side in enumerate(sides[::-1]):
        bell = np.exp(-0.5 * np.minimum(np.abs(np.arange(side) - side // 2) / sigma, 1e9) ** 2)
        exact = ndimage.correlate1d(exact.astype(float), bell / bell.sum(), axis, mode="mirror")
    assert distance(vision.GaussianBlur(sides, sigma)(image), exact.round()) <= 1


def test_blur_draws_sigma_uniformly():
    op, image = vision.GaussianBlur(9, (0.5, 2.5), rng=0), noise(12, 12)
    plan = op.plan(10)
    for result, position in zip(op.batch([image] * 10, plan=plan), plan.positions[:, 0, 0], strict=True):
        assert_array_equal(result, vision.GaussianBlur(9, 0.5 + 2 * (position / 2**32))(image))


def test_erased_boxes_follow_torchvisions_law():
    rng, height, width = np.random.default_rng(0), 14, 25
    erased = vision.RandomErasing(1, ratio=(0.5, 4), value=1, rng=0).batch(np.zeros((8000, height, width), np.uint8))
    rows, columns = erased.any(axis=2), erased.any(axis=1)
    assert_array_equal(erased, rows[:, :, None] & columns[:, None])
    ours = np.column_stack([rows.argmax(1), columns.argmax(1), rows.sum(1), columns.sum(1)])

    def agrees(ratio):
        area, shape = height * width * rng.uniform(0.02, 0.33, 9000), np.exp(rng.uniform(*np.log(ratio), 9000))
        tall, wide = np.sqrt([area * shape, area / shape]).round().astype(int)
        tall, wide = tall[fits := (tall < height) & (wide < width)], wide[fits]
        theirs = rng.integers(height - tall + 1), rng.integers(width - wide + 1), tall, wide
        return min(stats.ks_2samp(*pair).pvalue for pair in zip(ours.T, theirs, strict=True)) > ALARM

    assert agrees((0.5, 4)) and not agrees((1 / 4, 2))
    assert not vision.RandomErasing(1, (1, 1), value=1)(np.zeros((5, 5), np.uint8)).any()


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("value", [(0.5, -1, 2), "random"], ids=str)
def test_erasing_floats_is_the_same_in_every_way(dtype, value):
    images, normalize = photos(6, 20, 600), vision.Normalize(0.5, 0.25, dtype=dtype)
    erase = vision.RandomErasing(1, (0.1, 0.6), (0.01, 0.04), value, rng=0)
    recipe, floats, keys = vision.Compose([normalize, erase], rng=0), normalize.batch(images), range(6)
    alone = vision.Compose([vision.Identity(), erase], rng=0)
    results = recipe.batch(images, keys=keys)
    planes = recipe.batch(images.transpose(0, 3, 1, 2).copy(), keys=keys, layout="CHW")
    for other in planes.transpose(0, 2, 3, 1), alone.batch(floats, keys=keys), alone.batch(list(floats), keys=keys):
        assert_array_equal(other, results, strict=True)
    assert_array_equal(alone(floats[2].astype(floats.dtype.newbyteorder()), key=2), results[2])
    assert_array_equal(floats, normalize.batch(images))
    erased = results[(results != floats).any(axis=3)]
    if value != "random":
        assert len(erased) and (erased == value).all()
    elif dtype == np.float32:
        assert_follows(erased, stats.norm())
        assert_independent(erased[:, 0], erased[:, 1])


def test_random_bytes_are_uniform():
    op = vision.RandomErasing(1, (0.9, 0.9), (1, 1), "random", rng=0)
    assert_counts(np.bincount(op(np.zeros((200, 200), np.uint8))[15:-15, 15:-15].ravel()), np.full(256, 1 / 256))


@pytest.mark.parametrize(("mean", "std"), [((0.485, 0.456, 0.406), 0.226), (0.5, 1e4), (-1, 3.1e-5)])
def test_float16_is_float32_rounded(mean, std):
    for image, layout in (noise(50, 51, 3), "HWC"), (noise(3, 50, 51), "CHW"):
        halves = vision.Normalize(mean, std, dtype=np.float16)(image, layout=layout)
        assert_array_equal(halves, vision.Normalize(mean, std)(image, layout=layout).astype(np.float16), strict=True)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: vision.ColorJitter(-0.1), ValueError, "brightness"),
        (lambda: vision.ColorJitter(contrast=(2, 1)), ValueError, "contrast"),
        (lambda: vision.ColorJitter(hue=0.6), ValueError, "hue"),
        (lambda: vision.ColorJitter("a"), TypeError, "brightness"),
        (lambda: vision.Grayscale(2), ValueError, "1 or 3"),
        (lambda: vision.GaussianBlur(4), ValueError, "odd"),
        (lambda: vision.GaussianBlur(3, 0), ValueError, "sigma=0"),
        (lambda: vision.GaussianBlur(10**6 + 1), ValueError, "kernel_size"),
        (lambda: vision.RandomApply([]), ValueError, "transforms is empty"),
        (lambda: vision.RandomErasing(scale=(0.5, 2)), ValueError, r"scale\[1\]"),
        (lambda: vision.RandomErasing(value="noise"), ValueError, "'random'"),
        (lambda: vision.RandomErasing(1, value=0.5)(noise(9, 9)), ValueError, "whole number from 0 to 255"),
        (lambda: vision.RandomErasing(1, value=(1, 2, 3))(noise(9, 9)), ValueError, "3 channels"),
        (lambda: vision.RandomErasing()(np.zeros((9, 9))), TypeError, "float16 or float32, not float64"),
        (lambda: vision.Normalize(0, 1, dtype=np.float64), TypeError, "dtype="),
        (lambda: vision.Normalize(0, 1e-6, dtype=np.float16), ValueError, "std"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()
