"""Each op that takes its name from torchvision, beside the original. The distances are those that the guide states."""

import numpy as np
import pytest
from scipy import stats

from fastrand import vision
from tests.support.stats import ALARM
from tests.vision.oracle import distance, noise, photos

v2 = pytest.importorskip("torchvision.transforms.v2")
torch, tv_tensors = pytest.importorskip("torch"), pytest.importorskip("torchvision.tv_tensors")

IMAGES = [torch.from_numpy(image).permute(2, 0, 1) for image in (photos(1, 121, 160)[0], noise(121, 160, 3))]
BLENDS = {"brightness": 1, "contrast": 2, "saturation": 2}
CLOSE = [
    *((1, "Resize", (size,), {}) for size in (64, (200, 77))),
    (2, "Resize", (64, "bicubic"), {}),
    (1, "Resize", (None,), {"max_size": 99, "antialias": False}),
    *((0, "CenterCrop", (size,), {}) for size in (50, 51, (130, 17), (124, 171))),
    *((n, "ColorJitter", (), {name: (x, x)}) for name, n in BLENDS.items() for x in (0.3, 1.8)),
    *((1, "ColorJitter", (), {"hue": (x, x)}) for x in (-0.5, -0.1, 0.02, 0.4)),
    *((1, "Grayscale", (channels,), {}) for channels in (1, 3)),
    (1, "RandomGrayscale", (1,), {}),
    *((1, "GaussianBlur", (size, (sigma, sigma)), {}) for size in (23, (3, 9)) for sigma in (0.1, 0.7, 2)),
    (0, "RandomSolarize", (99.5, 1), {}),
]


@pytest.mark.parametrize(("levels", "name", "arguments", "options"), CLOSE, ids=str)
def test_pixels(levels, name, arguments, options):
    for image in IMAGES:
        ours, theirs = (getattr(module, name)(*arguments, **options)(image) for module in (vision, v2))
        assert distance(ours, theirs) <= levels


@pytest.mark.parametrize("form", ["XYXY", "XYWH", "CXCYWH"])
def test_boxes_and_masks_keep_their_types_and_agree(form):
    corners = tv_tensors.BoundingBoxes([[10.0, 20, 90, 70], [0, 0, 9, 9]], format="XYXY", canvas_size=(121, 160))
    image, mask = tv_tensors.Image(IMAGES[0]), tv_tensors.Mask(IMAGES[1][0])
    boxes = v2.ConvertBoundingBoxFormat(form)(corners)
    ours = vision.Compose([vision.Resize(90), vision.CenterCrop(80), vision.RandomHorizontalFlip(1), vision.Rotate(20)])
    theirs = v2.Compose([v2.Resize(90), v2.CenterCrop(80), v2.RandomHorizontalFlip(1), v2.RandomRotation((20, 20))])
    expected = theirs(boxes)
    for results in ours(image, mask, boxes=boxes), v2.Compose([ours])(image, mask, boxes):
        assert [type(result) for result in results] == [tv_tensors.Image, tv_tensors.Mask, tv_tensors.BoundingBoxes]
        assert (results[2].format, results[2].canvas_size) == (boxes.format, (80, 80))
        assert distance(results[2][0], expected[0]) < 1e-3
    assert type(ours.batch(tv_tensors.Image(image[None]))) is tv_tensors.Image
    with pytest.raises(ValueError, match="canvas_size"):
        ours(image[:, :50], boxes=boxes)


def test_laws():
    torch.manual_seed(0)
    blank, count = torch.zeros(1, 30, 45, dtype=torch.uint8), 4000
    theirs = [v2.RandomResizedCrop(9).make_params([blank]) for _ in range(count)]
    grid = np.broadcast_to(np.arange(30 * 45).reshape(30, 45), (count, 30, 45))
    masks = vision.RandomResizedCrop(45, rng=0).batch(np.zeros((count, 30, 45), np.uint8), masks=grid)[1]
    (top, left), (bottom, right) = divmod(masks[:, 0, 0], 45), divmod(masks[:, -1, -1], 45)
    for name, ours in {"top": top, "left": left, "height": bottom - top + 1, "width": right - left + 1}.items():
        assert stats.ks_2samp(ours, [draw[name] for draw in theirs]).pvalue > ALARM
    erased = [module.RandomErasing(value=1) for module in (vision, v2)]
    erased = vision.Compose(erased[:1], rng=0).batch([blank] * count), [erased[1](blank) for _ in range(count)]
    for axes in (0, 1), (0, 2):
        assert stats.ks_2samp(*([int(x.amax(axes).sum()) for x in results] for results in erased)).pvalue > ALARM
