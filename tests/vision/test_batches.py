"""ToImage, MixUp and CutMix."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import stats

import fastrand as fr
from fastrand import vision
from tests.support.holdings import HOLDINGS
from tests.support.process import run_python
from tests.support.stats import assert_counts
from tests.vision.oracle import distance, noise, photos

PHOTOS = [photos(i + 1, 30 + 7 * i, 70 - 5 * i)[i] for i in range(6)]
KEYS, LABELS = range(6), [3, 0, 0, 4, 1, 2]
STEPS = [vision.RandomResizedCrop((20, 24)), vision.RandomHorizontalFlip(), vision.Normalize(0.5, 0.25)]
EITHER = fr.RandomSelectSubpolicy([[(vision.MixUp(num_classes=5), 1)], [(vision.CutMix(num_classes=5), 0.8)]])


def recipe(*more):
    return vision.Compose([*STEPS, *more], rng=0)


def unchanged(*row):
    return row


@pytest.mark.parametrize("between", [[], [unchanged]], ids=["built in", "with a callable"])
def test_to_image_makes_one_batch_of_any_list(between):
    masks = [photo[..., 0].astype(np.int64) for photo in PHOTOS]
    expected, expected_masks = map(np.stack, recipe().batch(PHOTOS, masks=masks, keys=KEYS))
    items = [Image.fromarray(PHOTOS[0]), PHOTOS[1][::-1].copy()[::-1], *PHOTOS[2:]]
    policy = vision.Compose([*STEPS[:2], vision.ToImage(numpy=True), *between, STEPS[2]], rng=0)
    images, moved, labels = policy.batch(items, masks=masks, labels=LABELS, keys=KEYS)
    assert images.flags.c_contiguous and labels.tolist() == LABELS
    assert_array_equal(images, expected.transpose(0, 3, 1, 2), strict=True)
    assert_array_equal(moved, expected_masks, strict=True)
    assert_array_equal(policy(items[0], key=0), images[0], strict=True)
    assert policy.batch(items, keys=KEYS, out=(out := np.empty_like(images))) is out and (out == images).all()


def test_to_image_makes_tensors():
    torch = pytest.importorskip("torch")
    policy, boxes = vision.Compose([vision.ToImage(), *STEPS[:2]], rng=0), [[[1, 2, 9, 9]]] * 6
    items = [torch.from_numpy(PHOTOS[0]).permute(2, 0, 1), *PHOTOS[1:]]
    instances = [np.ones((i, *photo.shape[:2]), bool) for i, photo in enumerate(PHOTOS)]
    images, masks, moved, labels = policy.batch(items, masks=instances, boxes=boxes, labels=LABELS)
    assert images.is_contiguous() and (images.shape, images.dtype) == ((6, 3, 20, 24), torch.uint8)
    assert [mask.shape for mask in masks] == [(i, 20, 24) for i in range(6)]
    assert all(isinstance(value, torch.Tensor) for value in (*masks, *moved, labels))
    assert policy(PHOTOS[0][..., 0]).shape == (1, 20, 24)
    assert vision.Normalize(0, 1, dtype=torch.float16)(items[0]).dtype == torch.float16


def test_grey_and_colour_share_a_batch_only_once_alike():
    items = [PHOTOS[0], PHOTOS[1][..., 0]]
    with pytest.raises(ValueError, match=r"colour.*grey.*one mode"):
        recipe(vision.ToImage(numpy=True)).batch(items)
    assert vision.Compose([vision.Grayscale(3), recipe(vision.ToImage(numpy=True))]).batch(items).shape == (
        2,
        3,
        20,
        24,
    )


@given(
    st.integers(1, 5),
    st.sampled_from([(1, 1, 3), (9, 7, 1), (9, 7, 3), (150, 200, 3)]),
    st.sampled_from([np.uint8, np.float16, np.float32]),
    st.booleans(),
    st.sampled_from([None, "strided", "fortran", "big-endian", "read-only"]),
)
def test_each_image_is_mixed_with_the_unmixed_one_before(rows, shape, dtype, planar, holding):
    images = noise(rows, *shape).astype(dtype)
    given = images.transpose(0, 3, 1, 2).copy() if planar else images
    given, layout = HOLDINGS[holding](given) if holding else given, "CHW" if planar else "HWC"
    for op in vision.MixUp(rng=rows), vision.CutMix(rng=rows):
        results, labels = op(given, np.eye(rows), layout=layout, keys=range(rows))
        out = HOLDINGS["strided" if holding else "reversed"](np.zeros(results.shape, dtype))
        assert_array_equal(op(given, np.eye(rows), layout=layout, keys=range(rows), out=out)[0], results, strict=True)
        results, own = results.transpose(0, 2, 3, 1) if planar else results, np.diag(labels)[:, None, None, None]
        partners = np.roll(images, 1, 0)
        assert_allclose(labels, np.eye(rows) * own[..., 0, 0] + np.roll(np.eye(rows), 1, 0) * (1 - own[..., 0, 0]))
        if isinstance(op, vision.MixUp):
            tolerance = {np.uint8: 0.501, np.float16: 0.063, np.float32: 1e-4}[dtype]
            assert distance(results, images * own + partners * (1 - own)) <= tolerance
        elif rows > 1:
            numbers = np.broadcast_to(np.arange(rows, dtype=np.uint8)[:, None, None, None], images.shape)
            kept = op(numbers, np.eye(rows), keys=range(rows))[0] == numbers
            assert_array_equal(results, np.where(kept, images, partners))
            assert_allclose(kept.mean(axis=(1, 2, 3)), own.ravel())
    assert_array_equal(given, images.transpose(0, 3, 1, 2) if planar else images)


@pytest.mark.parametrize("alpha", [0.2, 0.8, 1, 1.01, 8])
def test_shares_follow_beta(alpha):
    rows = 40_000
    _, labels = vision.MixUp(alpha=alpha, rng=0)(np.zeros((rows, 1, 1, 1), np.uint8), np.eye(2)[np.arange(rows) % 2])
    shares = labels[np.arange(rows), np.arange(rows) % 2]
    assert_counts(np.histogram(shares, stats.beta(alpha, alpha).ppf(np.linspace(0, 1, 51)))[0], np.full(50, 0.02))
    with pytest.raises(AssertionError):
        assert_counts(np.histogram(shares, stats.beta(*[alpha * 1.1] * 2).ppf(np.linspace(0, 1, 51)))[0], [0.02] * 50)


def test_pasted_boxes_follow_torchvisions_law():
    rng, rows, sides = np.random.default_rng(0), 20_000, np.array([12, 17])
    images = np.zeros((rows, *sides, 1), np.uint8) + (np.arange(rows) % 2).astype(np.uint8)[:, None, None, None]
    pasted = vision.CutMix(num_classes=2, rng=0)(images, np.arange(rows) % 2)[0] != images
    halves, centres = (
        (0.5 * np.sqrt(1 - rng.beta(1, 1, (rows, 1))) * sides).astype(int),
        rng.integers(sides, size=(rows, 2)),
    )
    starts, stops = np.maximum(centres - halves, 0), np.minimum(centres + halves, sides)
    areas = (stops - starts).prod(axis=1)
    assert stats.ks_2samp(pasted.sum(axis=(1, 2, 3)), areas).pvalue > 1e-5
    assert stats.ks_2samp(pasted.any(axis=(2, 3)).argmax(axis=1), np.where(areas, starts[:, 0], 0)).pvalue > 1e-5


@pytest.mark.parametrize("threads", [1, 2])
def test_mixing_ends_a_recipe(use_threads, threads):
    use_threads(threads)
    plan = recipe(EITHER).plan(keys=KEYS)
    images, labels = recipe(EITHER).batch(PHOTOS, labels=LABELS, plan=plan)
    assert (images.shape, labels.shape, labels.dtype) == ((6, 20, 24, 3), (6, 5), np.float32)
    assert_allclose(labels.sum(axis=1), 1, rtol=1e-6)
    assert (images != np.stack(recipe().batch(PHOTOS, keys=KEYS))).any()
    planes = vision.Compose([*STEPS, EITHER, vision.ToImage(numpy=True)], rng=0).batch(PHOTOS, labels=LABELS, keys=KEYS)
    np.testing.assert_equal(planes, (images.transpose(0, 3, 1, 2), labels))
    np.testing.assert_equal(
        *(recipe(op, EITHER).batch(PHOTOS, labels=LABELS, keys=KEYS) for op in (unchanged, vision.Identity()))
    )


def test_a_batch_of_one_and_of_none():
    for op in vision.MixUp(num_classes=3, alpha=1e-9), vision.CutMix(num_classes=3, alpha=1e9):
        images, labels = op(noise(1, 5, 5, 3), [2])
        assert_array_equal(images, noise(1, 5, 5, 3))
        assert_allclose(labels, [[0, 0, 1]], rtol=1e-6)
        assert [part.shape for part in op(noise(0, 5, 5, 3), [])] == [(0, 5, 5, 3), (0, 3)]


def test_the_examples_run(tmp_path):
    pytest.importorskip("torch")
    code = f"""
        from examples import contact_sheet, loader
        loader.main(8, 0)
        contact_sheet.main({str(tmp_path / "sheet.jpg")!r})
    """
    assert run_python(code).count("images a second, in batches like (8, 3, 224, 224)") == 3
    with Image.open(tmp_path / "sheet.jpg") as sheet:
        assert sheet.size == (1064, 944)


def test_labels_as_users_hold_them():
    expected = MIX(STACK, LABELS, keys=KEYS)
    for labels in pa.array(LABELS), pd.Series(LABELS), tuple(LABELS), np.array(LABELS, ">f8"), iter(LABELS):
        np.testing.assert_equal(MIX(STACK, labels, keys=KEYS), expected)
    assert vision.Invert().batch(STACK, labels=(names := tuple("abcdef")))[1] is names


def test_tensors_give_tensors():
    torch = pytest.importorskip("torch")
    images, labels = vision.MixUp(num_classes=5)(torch.rand(6, 3, 8, 8), torch.tensor(LABELS))
    assert images.is_contiguous() and (images.dtype, labels.dtype) == (torch.float32, torch.float32)


MIX, STACK = vision.MixUp(num_classes=5), noise(6, 4, 4, 3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: vision.MixUp(alpha=0), ValueError, "alpha"),
        (lambda: MIX(STACK), TypeError, "labels="),
        (lambda: recipe(MIX)(STACK[0]), TypeError, "work on a batch"),
        (lambda: vision.MixUp()(STACK, LABELS), ValueError, "num_classes="),
        (lambda: MIX(STACK, [0, 1, 2, 3, 4, 5]), ValueError, r"labels\[5\] is 5"),
        (lambda: MIX(STACK, [0, 1, 2, 3, 4, -1]), ValueError, r"labels\[5\] is -1"),
        (lambda: MIX(STACK, np.full(6, 0.5)), ValueError, r"labels\[0\] is 0.5"),
        (lambda: MIX(STACK, np.eye(6)), ValueError, r"\(N, 5\)"),
        (lambda: MIX(STACK, np.eye(6, 5) + np.nan), ValueError, r"labels\[0\] is not finite"),
        (lambda: MIX(STACK, [1]), ValueError, "labels has 1 rows"),
        (lambda: MIX(STACK, LABELS, out=STACK), ValueError, "overlaps"),
        (lambda: MIX(PHOTOS, LABELS), ValueError, "one size"),
        (lambda: MIX.batch(STACK, labels=LABELS, masks=STACK[..., 0]), ValueError, "masks or boxes"),
        (lambda: vision.Compose([MIX, MIX]).plan(), ValueError, "must come last"),
        (lambda: vision.Compose([MIX, abs]).plan(), ValueError, "must come last"),
        (lambda: vision.RandomApply([vision.ToImage()]).plan(), ValueError, "left to chance"),
        (
            lambda: recipe().batch(list(zip(PHOTOS, LABELS, strict=True))),
            TypeError,
            r"images\[0\] is a sample.*labels=",
        ),
    ],
)
def test_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call()
