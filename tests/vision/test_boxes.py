"""Boxes and instance masks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fastrand import vision
from tests.support.holdings import HOLDINGS
from tests.vision.oracle import noise

IMAGE, BOXES = noise(60, 80, 3), np.array([[20, 15, 45, 40], [35, 22, 50, 31], [0, 0, 80, 60]], np.float32)
SQUARE = [
    vision.RandomHorizontalFlip(),
    vision.RandomVerticalFlip(),
    vision.TranslateX(0.3, signed=True),
    vision.TranslateY(pixels=7, signed=True),
    vision.RandomCrop((50, 70), 9, True),
    vision.CenterCrop((41, 99)),
    vision.Invert(),
]


def painted(boxes, shape=(60, 80)):
    y, x = np.indices(shape) + 0.5
    return np.array([(left < x) & (x < right) & (top < y) & (y < bottom) for left, top, right, bottom in boxes])


def around(mask):
    y, x = np.nonzero(mask)
    return x.min(), y.min(), x.max() + 1, y.max() + 1


@given(st.lists(st.sampled_from(SQUARE), min_size=1, max_size=5), st.integers(0, 99))
def test_boxes_stay_exactly_on_their_instances(ops, key):
    image, masks, boxes = vision.Compose(ops, rng=0)(IMAGE, painted(BOXES), boxes=BOXES, key=key)
    assert_array_equal(masks, painted(boxes, image.shape[:2]), strict=True)


@pytest.mark.parametrize(
    "op",
    [
        vision.Rotate(30),
        vision.Rotate(-90),
        vision.ShearX(0.3),
        vision.ShearY(-0.2),
        vision.Resize((33, 150)),
        vision.RandomResizedCrop(90, (0.6, 1), rng=0),
        vision.Compose([vision.Resize(100), vision.RandomCrop(90)], rng=0),
    ],
    ids=repr,
)
def test_boxes_stay_around_their_instances(op):
    _, masks, boxes = op(IMAGE, painted(BOXES[:2]).astype(np.uint8), boxes=BOXES[:2])
    assert set(np.unique(masks)) == {0, 1}
    assert_allclose(boxes, [around(mask) for mask in masks], atol=1.3)


def test_a_rotated_box_is_the_box_around_its_corners():
    _, boxes = vision.Rotate(45)(IMAGE, boxes=[[30.0, 20, 50, 40]])
    assert_allclose(boxes, [[40 - 200**0.5, 30 - 200**0.5, 40 + 200**0.5, 30 + 200**0.5]])


def test_a_box_that_is_cropped_away_keeps_its_row_and_never_comes_back():
    boxes = [[0, 25, 10, 35], [35, 25, 45, 35]]
    for ops in [vision.CenterCrop(40)], [vision.CenterCrop(40), vision.Rotate(20), vision.Resize(99)]:
        _, moved = vision.Compose(ops)(IMAGE, boxes=boxes)
        assert moved.dtype == np.float32
        assert ((moved[:, 2:] - moved[:, :2]).prod(axis=1) > 0).tolist() == [False, True]


@pytest.mark.parametrize("boxes", [[], np.empty((0, 4))], ids=["list", "array"])
def test_no_boxes_and_no_instances(boxes):
    _, masks, moved = vision.RandomResizedCrop(9)(IMAGE, np.empty((0, 60, 80), bool), boxes=boxes)
    assert (masks.shape, moved.shape) == ((0, 9, 9), (0, 4))


def test_a_batch_equals_single_calls(use_threads):
    use_threads(2)
    policy = vision.Compose([*SQUARE, vision.Rotate(9, signed=True), vision.RandomResizedCrop(20)], rng=0)
    mixed = vision.Compose([*SQUARE[:-1], lambda image, *rest: (~image, *rest), *policy.ops[-2:]], rng=0)
    for counts in (3, 0, 1, 2), (2, 2, 2, 2):
        boxes, masks = [BOXES[:count] for count in counts], [painted(BOXES)[:count] for count in counts]
        singly = [policy(IMAGE, masks[key], boxes=boxes[key], key=key) for key in range(4)]
        for images in [IMAGE] * 4, np.stack([IMAGE] * 4):
            for held in [masks, np.stack(masks)] if len(set(counts)) == 1 else [masks]:
                for runner in policy, mixed:
                    results = runner.batch(images, masks=held, boxes=boxes, keys=range(4))
                    np.testing.assert_equal(list(zip(*results, strict=True)), singly)


@pytest.mark.parametrize("holding", HOLDINGS)
def test_as_users_hold_them(holding):
    op, boxes, masks = vision.Rotate(10), HOLDINGS[holding](BOXES), HOLDINGS[holding](painted(BOXES).astype(np.int16))
    np.testing.assert_equal(op(IMAGE, masks, boxes=boxes), op(IMAGE, painted(BOXES), boxes=BOXES))
    assert_array_equal(boxes, BOXES)


def test_one_plane_in_a_tensor_is_labels_unless_it_has_a_box():
    op, image, mask = vision.TranslateX(0.5), noise(3, 4, 4), np.ones((1, 4, 4), np.uint8)
    assert op(image, mask, layout="CHW")[1][0, 0].tolist() == [255, 255, 1, 1]
    assert op(image, mask, boxes=[[0, 0, 4, 4]], layout="CHW")[1][0, 0].tolist() == [0, 0, 1, 1]
    assert (
        op(noise(4, 4, 3), mask)[1][0, 0].tolist()
        == op(image, mask > 0, layout="CHW")[1][0, 0].tolist()
        == [0, 0, 1, 1]
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"boxes": [1, 2, 3, 4]}, ValueError, r"not \(N, 4\)"),
        ({"boxes": [[0, 0, 1, 1], [9, 9, 2, 2]]}, ValueError, r"boxes\[1\].*XYXY"),
        ({"boxes": [[0, 0, np.nan, 1]]}, ValueError, r"boxes\[0\].*finite"),
        ({"boxes": [["a"] * 4]}, TypeError, "boxes must hold"),
        ({"mask": BOXES}, ValueError, "boxes="),
        ({"mask": noise(2, 80, 60)}, ValueError, r"\(N, 60, 80\)"),
        ({"mask": {"boxes": BOXES}}, TypeError, "is a dict"),
        ({"mask": 3}, TypeError, "if it is a label"),
    ],
)
def test_bad_columns(options, error, message):
    with pytest.raises(error, match=message):
        vision.Rotate(3)(IMAGE, **options)
