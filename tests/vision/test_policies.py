"""The published policies, and chains of ops, against Pillow."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import fastrand as fr
from fastrand import vision
from tests.support.stats import assert_counts
from tests.vision.oracle import in_pillow, photos, replay

PUBLISHED = [
    *(vision.AutoAugment(name, rng=0) for name in ("imagenet", "cifar10", "svhn")),
    vision.AutoAugment("svhn", fill=128, rng=1),
    vision.RandAugment(rng=2),
    vision.RandAugment(5, 25, rng=3),
    vision.TrivialAugmentWide(rng=4),
]
LEVEL_OPS = [vision.Invert(), vision.Solarize(90), vision.Posterize(3), vision.Brightness(1.4), vision.Brightness(0.3)]
LEVEL_OPS += [vision.Equalize(), vision.AutoContrast(), vision.Contrast(1.7), vision.Identity()]
OTHER_OPS = [vision.Rotate(31, fill=9), vision.ShearX(-0.4), vision.TranslateY(0.3), vision.Color(0.2)]
OTHER_OPS += [vision.Sharpness(1.8), vision.RandomHorizontalFlip(1), vision.RandomVerticalFlip(1)]


@pytest.mark.parametrize("policy", PUBLISHED, ids=repr)
@pytest.mark.parametrize("shape", [(32, 32, 3), (75, 101, 3), (28, 28)], ids=str)
def test_published_policies_equal_pillow(policy, shape):
    images = np.tile(photos(12, *shape[:2]), (25, 1, 1, 1))
    images = images if len(shape) == 3 else images[..., 0]
    plan = policy.plan(keys=range(len(images)))
    results = policy.batch(images, plan=plan)
    for row, (image, result) in enumerate(zip(images, results, strict=True)):
        assert_array_equal(result, replay(policy, plan, row, image), str(plan.describe(row)))
        assert_array_equal(result, policy(image, key=row))


@pytest.mark.parametrize("policy", PUBLISHED, ids=repr)
def test_published_policies_equal_torchvision(policy):
    transforms = pytest.importorskip("torchvision.transforms")
    image = photos(1, 61, 83)[0]
    bins, table = getattr(policy, "num_magnitude_bins", 10), policy.subpolicies
    if isinstance(policy, vision.AutoAugment):
        theirs = transforms.AutoAugment(transforms.AutoAugmentPolicy(policy.policy))
        space, rows = theirs._augmentation_space(bins, (61, 83)), theirs.policies
    elif isinstance(policy, vision.RandAugment):
        space = transforms.RandAugment()._augmentation_space(bins, (61, 83))
        rows = [[(name, 1, policy.magnitude)] for name in space]
    else:
        space = transforms.TrivialAugmentWide()._augmentation_space(bins)
        rows = [[(name, 1, level)] for name in space for level in range(bins)]
    for our_row, their_row in zip(table, rows, strict=True):
        for (op, probability), (name, their_probability, level) in zip(our_row, their_row, strict=True):
            magnitudes, signed = space[name]
            assert (type(op).__name__, probability, getattr(op, "signed", False)) == (name, their_probability, signed)
            magnitude = float(magnitudes[level]) if magnitudes.ndim else 0.0
            options = transforms.InterpolationMode.NEAREST, [policy.fill] * 3
            expected = {
                transforms.autoaugment._apply_op(Image.fromarray(image), name, sign * magnitude, *options).tobytes()
                for sign in (1, -1 if signed else 1)
            }
            assert {op(image, key=key).tobytes() for key in range(40)} == expected


def test_magnitudes():
    def row(policy, i):
        return [(re.sub(r"(\.\d{4})\d+", r"\1", repr(op)), p) for op, p in policy.subpolicies[i]]

    assert row(vision.AutoAugment(), 0) == [("Posterize(bits=4)", 0.4), ("Rotate(degrees=30.0, signed=True)", 0.6)]
    assert row(vision.AutoAugment(), 1) == [("Solarize(threshold=113.3333)", 0.6), ("AutoContrast()", 0.6)]
    assert row(vision.AutoAugment("cifar10"), 1)[1] == ("TranslateX(fraction=0.4531, signed=True)", 0.3)
    assert row(vision.RandAugment(), 5) == [("Rotate(degrees=9.0, signed=True)", 1)]
    strongest = [op for ((op, _),) in vision.TrivialAugmentWide().subpolicies[30::31]]
    assert (strongest[3].pixels, strongest[5].degrees, strongest[10].bits, strongest[11].threshold) == (32, 135, 2, 0)
    assert (strongest[1].slope, strongest[6].factor) == pytest.approx((0.99, 1.99))


@pytest.mark.parametrize("policy", PUBLISHED, ids=repr)
def test_each_op_runs_as_often_as_its_table_says(policy):
    plan, table = policy.plan(keys=range(400_000)), policy.subpolicies
    assert_counts(np.bincount(plan.subpolicy), np.full(len(table), 1 / len(table)))
    ways = [(p, 1 + getattr(op, "signed", False)) for row in table for op, p in row] * getattr(policy, "num_ops", 1)
    expected = np.array([p / count for p, count in ways for _ in range(count)]) / len(table) * len(plan)
    counts = np.bincount(plan.ops[plan.ops >= 0], minlength=len(plan.names))
    assert (np.abs(counts - expected) <= 5.5 * np.sqrt(expected)).all()


@given(
    st.lists(st.sampled_from(LEVEL_OPS * 2 + OTHER_OPS), min_size=1, max_size=7),
    st.sampled_from([(5, 7), (32, 32), (40, 131)]),
    st.sampled_from(["HW", "HWC", "CHW"]),
)
def test_any_chain_equals_pillow_step_by_step(ops, size, layout):
    image = photos(2, *size)[1][..., 0] if layout == "HW" else photos(2, *size)[1]
    expected = Image.fromarray(image)
    for op in ops:
        expected = in_pillow(op)(expected)
    if layout == "CHW":
        image, expected = image.transpose(2, 0, 1).copy(), np.asarray(expected).transpose(2, 0, 1)
    assert_array_equal(vision.Compose(ops)(image, layout=layout), expected)


def test_a_plan_replays_at_another_size():
    policy = vision.Compose([vision.RandomHorizontalFlip(), vision.Cutout(1, fill=1), vision.RandomVerticalFlip()])
    plan = policy.plan(200)
    small, large = (np.argwhere(policy.batch(np.zeros((200, side, side), np.uint8), plan=plan)) for side in (8, 64))
    assert_array_equal(small[:, 1:], large[:, 1:] // 8)


def test_python_callables_mix_in():
    images, masks = photos(20, 24), np.tile(np.arange(24), (20, 24, 1))

    def recipe(flip):
        middle = fr.RandomSelectSubpolicy([[(flip, 0.5), (vision.Equalize(), 0.5)], [(vision.Rotate(9), 1)]])
        return vision.Compose([vision.RandomCrop(20, 2), middle, vision.Cutout(4), vision.Normalize(0, 1)], rng=0)

    def flip(*row):
        return tuple(column[::-1] for column in row)

    for options in {}, {"masks": masks}:
        assert_equal = np.testing.assert_equal
        assert_equal(*(recipe(op).batch(images, **options) for op in (flip, vision.RandomVerticalFlip(1))))
    assert_equal(*(recipe(op)(images[0], mask=masks[0], key=1) for op in (flip, vision.RandomVerticalFlip(1))))


def test_a_subclass_with_its_own_call_is_obeyed():
    class Twice(vision.Invert):
        def __call__(self, image):
            return super().__call__(super().__call__(image))

    class Own(vision.Transform):
        def __call__(self, image):
            return image[::-1]

    image = photos(1, 8)[0]
    assert_array_equal(vision.Compose([Twice(), Own()])(image), image[::-1])


def test_nothing_built_in_may_follow_normalize():
    with pytest.raises(ValueError, match=r"\[1\] RandomHorizontalFlip needs uint8.*put Normalize last"):
        vision.Compose([vision.Normalize(0, 1), vision.RandomHorizontalFlip(0.01)]).plan()
    either = fr.RandomSelectSubpolicy([[(vision.Normalize(0, 1), 1)], [(vision.Invert(), 1)]], rng=0)
    assert {either(photos(1, 4)[0]).dtype.name for _ in range(30)} == {"uint8", "float32"}
    assert vision.Compose([vision.Normalize(0, 1), np.sum])(np.full((2, 2), 255, np.uint8)) == 4
