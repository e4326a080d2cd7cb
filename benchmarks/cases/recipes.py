"""Whole recipes and their costly parts, from photographs of 500x375 to 224x224.

torchvision is too large for the gated environment, where torch's own kernels stand in for it. To
race it, see `benchmarks.frameworks`.
"""

import functools
import math
import os
import random
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import fastrand as fr
from benchmarks.cases import Case, Footprint
from benchmarks.cases.vision import MEAN, STD, as_pil, as_tensors, each, in_turn
from fastrand import vision
from tests.vision import oracle

COUNT, SIDE, CLASSES = 64, 224, 1000
LABELS = np.arange(COUNT) * 7


@functools.cache
def photos(height=375, width=500, count=COUNT, seed=0):
    return list(oracle.photos(count, height, width, seed))


def squares():
    return np.stack(photos(SIDE, SIDE))


def floats():
    return vision.Compose([vision.Normalize(MEAN, STD), vision.ToImage(numpy=True)]).batch(squares())


def with_masks():
    return photos(), [photo[..., 0] // 13 for photo in photos()]


def opencv():
    import cv2

    cv2.setNumThreads(fr.get_num_threads())
    return cv2


def albumentations():
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Otherwise it asks the network when imported.
    import albumentations

    opencv()
    return albumentations


def torch_alone():
    import torch

    torch.set_num_threads(fr.get_num_threads())
    return torch


def torchvision():
    from torchvision.transforms import v2

    torch_alone()
    return v2


def channels_last(images):
    return [torch_alone().from_numpy(image).permute(2, 0, 1) for image in images]


def in_torchvision(make, run=each):
    """Peers that give torchvision each form of input that it may be fastest on."""
    forms = {"PIL": as_pil, "channels-last": channels_last, "planes": lambda images: as_tensors(np.stack(images))}

    def prepare(form, images):
        return run(make(torchvision()), form(images))

    return {f"torchvision {name}": functools.partial(prepare, form) for name, form in forms.items()}


def in_albumentations(make):
    def prepare(images):
        transform = make(albumentations())
        return each(lambda image: transform(image=image), images)

    return {"albumentations": prepare}


def batched(op):
    return lambda images: functools.partial(op.batch, images)


def random_crops(images):
    """Views of boxes drawn beforehand, so that the peer pays for resizing alone."""
    rng, crops = np.random.default_rng(0), []
    for image in images:
        top, left, tall, wide = oracle.random_box(rng, *image.shape[:2], (0.08, 1), (3 / 4, 4 / 3)) or (0, 0, 1, 1)
        crops.append(image[top : top + tall, left : left + wide])
    return crops


def resized_crop_case(mode, side=SIDE, data=photos, name=None, count=COUNT, **bounds):
    def in_torch(images):
        resize = functools.partial(torch_alone().nn.functional.interpolate, size=side, mode=mode, antialias=True)
        crops = [torch_alone().from_numpy(crop[None]).permute(0, 3, 1, 2) for crop in random_crops(images)]
        return each(resize, crops)

    peers = {"torch": in_torch, **in_torchvision(lambda v2: v2.RandomResizedCrop(side, interpolation=mode))}
    ours = batched(vision.RandomResizedCrop(side, interpolation=mode, rng=0))
    return Case(name or f"RandomResizedCrop, {mode}", count, ours, peers, data, **bounds)


def opencv_resized_crop(images):
    return each(functools.partial(opencv().resize, dsize=(SIDE, SIDE)), random_crops(images))


def opencv_blur(images):
    blur = opencv().GaussianBlur
    return each(lambda image: blur(image, (23, 23), random.uniform(0.1, 2)), images)


def opencv_short_blur(images):
    """With a kernel that reaches three sigma, whatever size was asked for."""
    blur = opencv().GaussianBlur
    return each(lambda image: blur(image, (0, 0), random.uniform(0.1, 2)), images)


def mix_in_torch(images, labels, blends):
    """As torchvision does it, with one draw for the batch."""
    torch, share = torch_alone(), random.random()
    if blends:
        mixed = images.roll(1, 0).mul_(1 - share).add_(images.mul(share))
    else:
        half, y, x = int(0.5 * math.sqrt(1 - share) * SIDE), random.randrange(SIDE), random.randrange(SIDE)
        box, mixed = np.s_[..., max(y - half, 0) : y + half, max(x - half, 0) : x + half], images.clone()
        mixed[box] = images[box].roll(1, 0)
    hot = torch.nn.functional.one_hot(labels, CLASSES).float()
    return mixed, hot.roll(1, 0).mul_(1 - share).add_(hot.mul(share))


def mix_case(name, **bounds):
    def given(mix):
        return lambda images: functools.partial(mix(), *map(torch_alone().from_numpy, (images, LABELS)))

    peers = {
        "torch": given(lambda: functools.partial(mix_in_torch, blends=name == "MixUp")),
        "torchvision": given(lambda: getattr(torchvision(), name)(num_classes=CLASSES)),
    }
    op = getattr(vision, name)(num_classes=CLASSES, rng=0)
    return Case(
        name, COUNT, lambda images: functools.partial(op, images, LABELS, layout="CHW"), peers, floats, **bounds
    )


def imagenet(numpy=True):
    mixes = [[(vision.MixUp(alpha=0.2, num_classes=CLASSES), 1)], [(vision.CutMix(num_classes=CLASSES), 1)]]
    ops = [vision.RandomResizedCrop(SIDE), vision.RandomHorizontalFlip(), vision.RandAugment()]
    ops += [vision.Normalize(MEAN, STD), vision.RandomErasing(0.25), vision.ToImage(numpy=numpy)]
    return vision.Compose([*ops, fr.RandomSelectSubpolicy(mixes)], rng=0)


def to_floats(v2):
    return [v2.ToImage(), v2.ToDtype(torch_alone().float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]


def torchvision_imagenet(v2):
    """What is done to each image, and to their stack."""
    ops = [v2.RandomResizedCrop(SIDE), v2.RandomHorizontalFlip(), v2.RandAugment(), *to_floats(v2)]
    mix = v2.RandomChoice([v2.MixUp(alpha=0.2, num_classes=CLASSES), v2.CutMix(num_classes=CLASSES)])
    return v2.Compose([*ops, v2.RandomErasing(0.25, inplace=True), v2.ToPureTensor()]), mix


def albumentations_imagenet(a):
    """It has no RandAugment, so this picks two of the same 14 ops."""
    moves = [{"shear": {"x": 5, "y": 0}}, {"shear": {"x": 0, "y": 5}}, {"rotate": 9}]
    moves += [{"translate_percent": {"x": 0.14, "y": 0}}, {"translate_percent": {"x": 0, "y": 0.14}}]
    ops = [a.Affine(**move, interpolation=0, p=1) for move in moves]
    ops += [a.RandomBrightnessContrast(0.27, 0, p=1), a.RandomBrightnessContrast(0, 0.27, p=1), a.Sharpen(p=1)]
    ops += [a.ColorJitter(0, 0, 0.27, 0, p=1), a.Posterize(7, p=1), a.Solarize((0.7, 0.7), p=1)]
    ops += [a.AutoContrast(p=1), a.Equalize(p=1), a.NoOp(p=1)]
    start = [a.RandomResizedCrop((SIDE, SIDE)), a.HorizontalFlip(), a.SomeOf(ops, 2, replace=True)]
    transform = a.Compose([*start, a.Normalize(MEAN, STD), a.Erasing(p=0.25), a.ToTensorV2()])
    return lambda image: transform(image=image)["image"], lambda *batch: mix_in_torch(*batch, random.random() < 0.5)


def collated(recipe, images):
    (transform, mix), torch = recipe, torch_alone()
    return lambda: mix(torch.stack([transform(image) for image in images]), torch.from_numpy(LABELS))


def simclr(module, **seed):
    """The same words make ours and torchvision's."""
    jitter, blur = module.ColorJitter(0.8, 0.8, 0.8, 0.2), module.GaussianBlur(23)
    ops = [module.RandomResizedCrop(SIDE), module.RandomHorizontalFlip(), module.RandomApply([jitter], 0.8)]
    ops += [module.RandomGrayscale(0.2), module.RandomApply([blur], 0.5)]
    last = [vision.Normalize(MEAN, STD), vision.ToImage(numpy=True)] if module is vision else to_floats(module)
    return module.Compose([*ops, *last], **seed)


def albumentations_simclr(images):
    a = albumentations()
    ops = [a.RandomResizedCrop((SIDE, SIDE)), a.HorizontalFlip(), a.ColorJitter(0.8, 0.8, 0.8, 0.2, p=0.8)]
    ops += [a.ToGray(p=0.2), a.GaussianBlur(sigma_limit=(0.1, 2), p=0.5), a.Normalize(MEAN, STD), a.ToTensorV2()]
    transform = a.Compose(ops)
    return two_views(lambda image: transform(image=image)["image"], images)


def two_views(transform, images):
    return lambda: [torch_alone().stack([transform(image) for image in images]) for _ in range(2)]


def our_two_views(images):
    recipe = simclr(vision, rng=0)
    return lambda: [recipe.batch(images) for _ in range(2)]


def segmentation(data):
    ops = [vision.Resize(520), vision.RandomCrop(480, pad_if_needed=True), vision.RandomHorizontalFlip()]
    recipe = vision.Compose([*ops, vision.Normalize(MEAN, STD), vision.ToImage(numpy=True)], rng=0)
    return in_turn(lambda i: recipe.batch(data[0][i : i + 8], masks=data[1][i : i + 8]), range(0, COUNT, 8))


def albumentations_segmentation(data):
    a, torch = albumentations(), torch_alone()
    ops = [a.SmallestMaxSize(520), a.RandomCrop(480, 480, pad_if_needed=True), a.HorizontalFlip()]
    transform = a.Compose([*ops, a.Normalize(MEAN, STD), a.ToTensorV2()])

    def run():
        for i in range(0, COUNT, 8):
            samples = [transform(image=data[0][k], mask=data[1][k]) for k in range(i, i + 8)]
            torch.utils.data.default_collate(samples)

    return run


class Files:
    """A dataset of JPEG files."""

    def __init__(self, paths, transform):
        self.paths, self.transform = paths, transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        return self.transform(self.paths[index]), index % CLASSES


@functools.cache
def jpegs():
    """Their folder, which lasts as long as this object, and an epoch's paths."""
    folder = tempfile.TemporaryDirectory()
    paths = [str(Path(folder.name, f"{i}.jpg")) for i in range(COUNT)]
    for photo, path in zip(photos(), paths, strict=True):
        Image.fromarray(photo).save(path, quality=90)
    return folder, paths * 8


def epoch(files, transform, collate):
    """A pass through a DataLoader, with a worker for each thread."""
    options = {"num_workers": fr.get_num_threads(), "persistent_workers": True, "multiprocessing_context": "fork"}
    options["timeout"] = 300
    loader = torch_alone().utils.data.DataLoader(Files(files[1], transform), COUNT, collate_fn=collate, **options)
    return lambda: sum(1 for _ in loader)


def pillow_decode(path):
    image = Image.open(path)
    image.load()
    return image


def our_loader(files):
    recipe = imagenet(numpy=False)
    recipe.batch([pillow_decode(path) for path in files[1][:2]], labels=[0, 1])  # Compiled once, for every worker.
    return epoch(files, pillow_decode, lambda rows: recipe.batch([x for x, _ in rows], labels=[y for _, y in rows]))


def peer_loader(recipe, decode, files):
    (transform, mix), collate = recipe, torch_alone().utils.data.default_collate
    if decode is opencv_decode:
        opencv().setNumThreads(1)  # Before the fork: in a worker it would wait for threads that are not there.
    return epoch(files, lambda path: transform(decode(path)), lambda rows: mix(*collate(rows)))


def torchvision_decode(path):
    from torchvision.io import decode_image

    return decode_image(path)


def opencv_decode(path):
    import cv2

    return cv2.imread(path, cv2.IMREAD_COLOR_RGB)


def jitter_case(data=squares, name="ColorJitter with hue", count=COUNT, **bounds):
    amounts = 0.4, 0.4, 0.4, 0.1
    peers = in_albumentations(lambda a: a.ColorJitter(*amounts, p=1)) | in_torchvision(
        lambda v2: v2.ColorJitter(*amounts)
    )
    return Case(name, count, batched(vision.ColorJitter(*amounts, rng=0)), peers, data, **bounds)


def blur_case(data=squares, name="GaussianBlur", count=COUNT, **bounds):
    peers = {"OpenCV": opencv_blur, "OpenCV, short kernel": opencv_short_blur}
    return Case(name, count, batched(vision.GaussianBlur(23, rng=0)), peers, data, **bounds)


SPEED = [
    resized_crop_case("bilinear", target=(2.5, 4.5), gate=(2.6, 4.5), headline=True),
    resized_crop_case("bicubic", target=(2.5, 4.5), gate=(2.5, 4.4)),
    Case(
        "RandomResizedCrop, beside one that does not antialias",
        COUNT,
        batched(vision.RandomResizedCrop(SIDE, rng=0)),
        {"OpenCV": opencv_resized_crop},
        photos,
        gate=(1.8, 3),
    ),
    jitter_case(target=(3, 5), gate=(4, 7.5)),
    blur_case(target=(1.5, 2.7), gate=(2.2, 2.4)),
    mix_case("MixUp", target=(3, 5), gate=(5.8, 4.1)),
    mix_case("CutMix", target=(3, 5), gate=(3, 2.5)),
    Case(
        "ImageNet recipe after decoding",
        COUNT,
        lambda images: functools.partial(imagenet().batch, images, labels=LABELS),
        {"albumentations": lambda images: collated(albumentations_imagenet(albumentations()), images)}
        | in_torchvision(torchvision_imagenet, collated),
        photos,
        target=(4, 7),
        gate=(7.5, 9),
        headline=True,
    ),
    Case(
        "ImageNet recipe from JPEG files, through a DataLoader",
        8 * COUNT,
        our_loader,
        {
            "albumentations": lambda files: peer_loader(
                albumentations_imagenet(albumentations()), opencv_decode, files
            ),
            "torchvision PIL": lambda files: peer_loader(torchvision_imagenet(torchvision()), pillow_decode, files),
            "torchvision": lambda files: peer_loader(torchvision_imagenet(torchvision()), torchvision_decode, files),
        },
        jpegs,
        target=(2.3, 2.3),
        gate=(1.5, 1.5),
        headline=True,
    ),
    Case(
        "SimCLR's two views after decoding",
        COUNT,
        our_two_views,
        {"albumentations": albumentations_simclr} | in_torchvision(simclr, two_views),
        photos,
        target=(3, 5),
        gate=(4.6, 7.5),
    ),
    Case(
        "Segmentation recipe after decoding",
        COUNT,
        segmentation,
        {"albumentations": albumentations_segmentation},
        with_masks,
        target=(3, 5),
        gate=(4.3, 8),
    ),
]
MEMORY = [
    Footprint(
        "ImageNet recipe, 64 of 500x375",
        lambda images: functools.partial(imagenet().batch, images, labels=LABELS),
        375 * 500 * 3 * fr.get_num_threads(),
        "an image a thread",
        4,
        photos,
    )
]


def sweep(size):
    """`size` is about the bytes in one image."""
    side = max(2, math.isqrt(size // 3))
    data, label = functools.partial(photos, side, side, 1, 1), f"one {side}x{side}"
    return [
        *(
            resized_crop_case(mode, side * 2 // 3, data, f"RandomResizedCrop {mode}, {label}", 1)
            for mode in ("bilinear", "bicubic")
        ),
        jitter_case(data, f"ColorJitter, {label}", 1),
        blur_case(data, f"GaussianBlur, {label}", 1),
    ]
