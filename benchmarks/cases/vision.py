"""Policies and image ops, on photographs.

torchvision and MindSpore are too large for the gated environment, so each policy also has a Pillow
peer that is always there. To race them, install one beside the `test` extra and run

    python -m benchmarks.frameworks
"""

import functools
import math
import random

import numpy as np
from PIL import Image, ImageOps

import fastrand as fr
from benchmarks.cases import Case, Footprint
from fastrand import vision
from tests.vision import oracle

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@functools.cache
def photos(count, side, seed=0):
    return oracle.photos(count, side, seed=seed)


def each(function, items):
    """A call that keeps every result, as a batch does."""
    return lambda: [function(item) for item in items]


def as_pil(images):
    return [Image.fromarray(image) for image in images]


def as_tensors(images):
    import torch

    torch.set_num_threads(fr.get_num_threads())
    return torch.from_numpy(images).permute(0, 3, 1, 2).contiguous()


def pillow_policy(policy):
    """The same policy, written the usual way on Pillow."""
    ways = [
        [(oracle.in_pillow(op), oracle.in_pillow(op, getattr(op, "signed", False)), p) for op, p in row]
        for row in policy.subpolicies
    ]

    def run(image):
        for _ in range(getattr(policy, "num_ops", 1)):
            for one_way, other_way, probability in random.choice(ways):
                if random.random() < probability:
                    image = (one_way if random.random() < 0.5 else other_way)(image)
        return image

    return run


def in_torchvision(policy):
    from torchvision import transforms

    tables = [transforms.AutoAugmentPolicy(policy.policy)] if isinstance(policy, vision.AutoAugment) else []
    return getattr(transforms, type(policy).__name__)(*tables)


def in_mindspore(policy):
    from mindspore.dataset import vision as theirs

    tables = [theirs.AutoAugmentPolicy(policy.policy)] if isinstance(policy, vision.AutoAugment) else []
    return getattr(theirs, type(policy).__name__)(*tables)


def peers_of(policy):
    """Each peer gets the images in the type that suits it, converted beforehand."""
    return {
        "Pillow": lambda images: each(pillow_policy(policy), as_pil(images)),
        "torchvision PIL": lambda images: each(in_torchvision(policy), as_pil(images)),
        "torchvision tensor": lambda images: each(in_torchvision(policy), as_tensors(images)),
        "MindSpore": lambda images: each(in_mindspore(policy), images),
    }


WAYS_IN = {
    "batch": lambda policy, images: functools.partial(policy.batch, images),
    "batch into out": lambda policy, images: functools.partial(policy.batch, images, out=np.empty_like(images)),
    "tensor batch": lambda policy, images: functools.partial(policy.batch, as_tensors(images)),
    "list": lambda policy, images: functools.partial(policy.batch, list(images)),
    "one call each": each,
    "one PIL call each": lambda policy, images: each(policy, as_pil(images)),
}


def policy_case(policy, way, count, side, seed=0, **bounds):
    name = f"{type(policy).__name__} {getattr(policy, 'policy', '')}".strip() + f", {count} of {side}x{side}, {way}"
    data = functools.partial(photos, count, side, seed)
    return Case(name, count, functools.partial(WAYS_IN[way], policy), peers_of(policy), data, **bounds)


def cifar_recipe():
    parts = [vision.RandomCrop(32, 4), vision.RandomHorizontalFlip(), vision.AutoAugment("cifar10"), vision.Cutout(16)]
    return vision.Compose([*parts, vision.Normalize(MEAN, STD)], rng=0)


def pillow_cifar_recipe(images):
    policy, mean, std = pillow_policy(vision.AutoAugment("cifar10")), np.float32(MEAN) * 255, np.float32(STD) * 255

    def run(image):
        left, top, x, y = (random.randrange(n) for n in (9, 9, 32, 32))
        image = image.crop((left - 4, top - 4, left + 28, top + 28))
        image = policy(ImageOps.mirror(image) if random.random() < 0.5 else image)
        image.paste(0, (x - 8, y - 8, x + 8, y + 8))
        return (np.asarray(image) - mean) / std

    return each(run, as_pil(images))


def opencv_ops(side):
    """The quickest way that we know to do each op in OpenCV, tables and matrices made beforehand."""
    import cv2

    cv2.setNumThreads(fr.get_num_threads())
    smooth = np.float32([[1, 1, 1], [1, 5, 1], [1, 1, 1]]) / 13
    sharpen = 1.5 * np.pad(np.float32([[1]]), 1) - 0.5 * smooth
    luma = np.float32([0.299, 0.587, 0.114])
    saturate = 1.5 * np.eye(3, dtype=np.float32) - 0.5 * luma
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), 20, 1)
    levels, shift, kept = np.arange(256, dtype=np.uint8), int(0.2 * side), np.full((side, side, 3), 0xF0, np.uint8)
    solarized = np.where(levels < 128, levels, ~levels)

    def warp(matrix, flags=cv2.INTER_NEAREST):
        return functools.partial(cv2.warpAffine, M=np.float64(matrix), dsize=(side, side), flags=flags)

    def by_channel(function):
        return lambda image: cv2.merge([function(channel) for channel in cv2.split(image)])

    def pad(image, top, bottom, left, right):
        return cv2.copyMakeBorder(image, top, bottom, left, right, cv2.BORDER_CONSTANT)

    return {
        "ShearX": warp([[1, -0.2, 0], [0, 1, 0]]),
        "ShearY": warp([[1, 0, 0], [-0.2, 1, 0]]),
        "TranslateX": lambda image: pad(image[:, : side - shift], 0, 0, shift, 0),
        "TranslateY": lambda image: pad(image[: side - shift], shift, 0, 0, 0),
        "Rotate": warp(turn),
        "Rotate bilinear": warp(turn, cv2.INTER_LINEAR),
        "Brightness": lambda image: cv2.convertScaleAbs(image, alpha=1.5),
        "Color": lambda image: cv2.transform(image, saturate),
        "Contrast": lambda image: cv2.addWeighted(image, 1.5, image, 0, -0.5 * (luma @ cv2.mean(image)[:3])),
        "Sharpness": lambda image: cv2.filter2D(image, -1, sharpen),
        "Posterize": lambda image: cv2.bitwise_and(image, kept),
        "Solarize": lambda image: cv2.LUT(image, solarized),
        "AutoContrast": by_channel(lambda channel: cv2.normalize(channel, None, 0, 255, cv2.NORM_MINMAX)),
        "Equalize": by_channel(cv2.equalizeHist),
        "Invert": cv2.bitwise_not,
        "RandomHorizontalFlip": lambda image: cv2.flip(image, 1),
        "RandomVerticalFlip": lambda image: cv2.flip(image, 0),
        "Normalize": lambda image: cv2.dnn.blobFromImage(image, 1 / 58, mean=(124, 116, 104)),
    }


OPS = {
    "ShearX": vision.ShearX(0.2),
    "ShearY": vision.ShearY(0.2),
    "TranslateX": vision.TranslateX(0.2),
    "TranslateY": vision.TranslateY(0.2),
    "Rotate": vision.Rotate(20),
    "Rotate bilinear": vision.Rotate(20, interpolation="bilinear"),
    "Brightness": vision.Brightness(1.5),
    "Color": vision.Color(1.5),
    "Contrast": vision.Contrast(1.5),
    "Sharpness": vision.Sharpness(1.5),
    "Posterize": vision.Posterize(4),
    "Solarize": vision.Solarize(128),
    "AutoContrast": vision.AutoContrast(),
    "Equalize": vision.Equalize(),
    "Invert": vision.Invert(),
    "RandomHorizontalFlip": vision.RandomHorizontalFlip(1),
    "RandomVerticalFlip": vision.RandomVerticalFlip(1),
    "RandomCrop": vision.RandomCrop(224, 16),
    "Cutout": vision.Cutout(56),
    "Normalize": vision.Normalize(MEAN, STD),
}


def pillow_crop(image):
    left, top = random.randint(-16, 16), random.randint(-16, 16)
    return image.crop((left, top, left + 224, top + 224))


def pillow_cutout(image):
    image, x, y = image.copy(), random.randrange(image.width), random.randrange(image.height)
    image.paste(0, (x - 28, y - 28, x + 28, y + 28))
    return image


def in_turn(function, items):
    """A call that drops each result before the next, so that the op is timed and not the allocator."""
    items = list(items)

    def run():
        for item in items:
            function(item)

    return run


def op_case(name, side, seed=0, **bounds):
    peers, count = {}, 6 if side < 1000 else 1
    if name != "Normalize":
        in_pillow = {"RandomCrop": pillow_crop, "Cutout": pillow_cutout}.get(name) or oracle.in_pillow(OPS[name])
        peers["Pillow"] = lambda images: in_turn(in_pillow, as_pil(images))
    if name not in ("RandomCrop", "Cutout"):
        peers["OpenCV"] = lambda images: in_turn(opencv_ops(side)[name], images)
    data = functools.partial(photos, count, side, seed)
    return Case(f"{name}, one {side}x{side}", count, functools.partial(in_turn, OPS[name]), peers, data, **bounds)


def plan_case(rows):
    policy, rng = vision.AutoAugment(rng=0), np.random.default_rng(0)
    chances = np.array([[p for _, p in row] for row in policy.subpolicies])

    def in_numpy():
        picks = rng.integers(25, size=rows)
        return picks, rng.random((rows, 2)) < chances[picks], rng.integers(2, size=(rows, 2), dtype=bool)

    return Case(f"plan of {rows}", rows, lambda _: functools.partial(policy.plan, rows), {"NumPy": lambda _: in_numpy})


IMAGENET, CIFAR = vision.AutoAugment("imagenet", rng=0), vision.AutoAugment("cifar10", rng=0)
# In a virtual machine, page faults in a fresh output can take longer than the work, so those gates are low.
POLICIES = [
    policy_case(IMAGENET, "batch", 256, 224, target=(3, 5.5), gate=(4.3, 3.2)),
    policy_case(IMAGENET, "batch into out", 256, 224, target=(3, 5.5), gate=(4.5, 8)),
    policy_case(IMAGENET, "tensor batch", 256, 224, target=(3, 5.5), gate=(4.3, 3.2)),
    policy_case(IMAGENET, "one call each", 256, 224, target=(2.5, 2.5), gate=(3.7, 3.7)),
    policy_case(IMAGENET, "one PIL call each", 256, 224, gate=(1.25, 1.25)),
    policy_case(CIFAR, "batch", 1024, 32, target=(25, 45), gate=(65, 110)),
    policy_case(IMAGENET, "batch", 1024, 32, target=(25, 45), gate=(65, 110)),
    policy_case(vision.RandAugment(rng=0), "batch", 256, 224, target=(3, 5.5), gate=(4.3, 3.2)),
    policy_case(vision.TrivialAugmentWide(rng=0), "batch", 256, 224, target=(3, 5.5), gate=(4.3, 3.2)),
]
OP_GATES = {
    "ShearX": (4.5, 2.8),
    "ShearY": (1.1, 0.65),
    "TranslateX": (0.85, 0.85),
    "TranslateY": (0.95, 0.95),
    "Rotate": (1.1, 0.65),
    "Rotate bilinear": (1, 0.95),
    "Brightness": (4, 4),
    "Color": (0.8, 0.8),
    "Contrast": (2.5, 1.5),
    "Sharpness": (3.1, 3.1),
    "Posterize": (1.1, 0.7),
    "Solarize": (10, 10),
    "AutoContrast": (5.5, 5.5),
    "Equalize": (3.6, 3.6),
    "Invert": (0.75, 0.55),
    "RandomHorizontalFlip": (0.9, 0.9),
    "RandomVerticalFlip": (0.72, 0.72),
    "RandomCrop": (1.5, 1.5),
    "Cutout": (1.3, 1.3),
    "Normalize": (6.5, 6.5),
}
SPEED = [
    *POLICIES,
    Case(
        "CIFAR recipe, 1024 of 32x32, batch",
        1024,
        lambda images: functools.partial(cifar_recipe().batch, images),
        {"Pillow": pillow_cifar_recipe},
        functools.partial(photos, 1024, 32),
        target=(25, 45),
        gate=(36, 60),
    ),
    *(op_case(name, 224, gate=gate) for name, gate in OP_GATES.items()),
]
MEMORY = [
    Footprint(
        f"AutoAugment, 256 of 224x224, {name}",
        lambda images, hold=hold: functools.partial(IMAGENET.batch, hold(images)),
        224 * 224 * 3 * fr.get_num_threads(),
        "an image a thread",
        3,
        functools.partial(photos, 256, 224),
    )
    for name, hold in {
        "batch": np.asarray,
        "strided batch": lambda images: images[:, ::-1, :, ::-1],
        "list": list,
    }.items()
]


def sweep(size):
    """`size` is about the bytes in one image, or in a batch."""
    side, policy = max(2, math.isqrt(size // 3)), vision.AutoAugment("svhn", rng=1)
    ways = [way for way in WAYS_IN if way != "tensor batch"]
    return [
        *(op_case(name, side, seed=1) for name in OPS if name != "RandomCrop" or side >= 192),
        *(policy_case(policy, way, max(1, size // (3 * 48**2)), min(side, 48), seed=1) for way in ways),
        plan_case(size),
    ]
