"""Policies, and every image op on colour and grey images, masks and boxes."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fastrand import vision
from fastrand._core.compile import Array
from fastrand._kernels.image import convert
from fastrand._warmup._table import Example, integers
from fastrand.vision._subpolicy import RandomSelectSubpolicy

SIZES = 300, 400_000


def images(size: int, channels: int = 3) -> tuple[Array]:
    """A stack of about `size` bytes. Rows are smooth, so that histograms are uneven."""
    side = min(math.isqrt(size // 9), 67)
    shape = max(size // (3 * side * (side + 8)), 2), side, side + 8, channels
    steps, starts = integers(3, math.prod(shape)).reshape(shape), integers(90, math.prod(shape), 1).reshape(shape)
    return ((steps.cumsum(2) + starts[:, :, :1]).astype(np.uint8),)


def _moves() -> list[vision.Transform]:
    ops = [
        vision.RandomCrop(40, 4, True, 7),
        vision.RandomCrop(40, 2, padding_mode="reflect"),
        vision.Resize(50, "nearest"),
    ]
    return [*ops, vision.RandomHorizontalFlip(), vision.RandomVerticalFlip(), vision.RandAugment(4, 20)]


def _resizes() -> list[vision.Transform]:
    return [vision.RandomResizedCrop((70, 61)), vision.Resize(40, "bicubic"), vision.CenterCrop(44)]


def _colours() -> list[vision.Transform]:
    ops = [vision.ColorJitter(0.4, 0.4, 0.4, 0.3), vision.RandomGrayscale(), vision.RandomSolarize(200)]
    return [*ops, vision.GaussianBlur(9), vision.Cutout(3), vision.RandAugment(1, interpolation="bilinear")]


def _floats(dtype: str) -> list[vision.Transform]:
    erasers = [vision.RandomErasing(value=value) for value in (1, "random")]
    return [*erasers, vision.Normalize(0.4, 0.2, dtype=dtype), *erasers]


def _run(ops: Callable[[], list[vision.Transform]], stack: Array, **options: Any) -> Any:
    return vision.Compose(ops(), rng=0).batch(stack, **options)


def _planes(stack: Array) -> Any:
    return _run(_resizes, stack.transpose(0, 3, 1, 2).copy(), layout="CHW")


def _masks(dtype: str, stack: Array) -> Any:
    masks, boxes = np.repeat(stack[..., 0].astype(dtype), 2, axis=2)[..., ::2], [[[1.0, 2, 5, 4]]] * len(stack)
    return _run(lambda: [*_moves(), *_resizes()], stack, masks=masks, boxes=boxes)[1:]


def _mixes(dtype: str, stack: Array) -> Any:
    either = RandomSelectSubpolicy(
        [[(vision.MixUp(alpha=0.2, num_classes=9), 1)], [(vision.CutMix(alpha=2), 1)]], rng=0
    )
    return either.batch(stack.astype(dtype), labels=integers(9, len(stack)))


def _one_at_a_time(stack: Array) -> Any:
    """A second call on one shape takes a kernel of its own, and threads share a large image."""
    ops = vision.Invert(), vision.Rotate(8), vision.RandAugment(rng=0)
    return [op(stack.reshape(-1, *stack.shape[2:])) for op in ops for _ in range(2)]


def _replay(size: int) -> Any:
    policy = vision.AutoAugment(rng=0)
    plan = policy.plan(keys=(3, np.arange(size)))
    return plan.subpolicy, plan.ops, plan.positions, policy.batch(np.ones((2, 4, 4, 3), np.uint8), plan=plan[:2])


def _widen(stack: Array) -> Array:
    convert.widen(stack.ravel(), wide := np.empty(stack.size // 3 * 4, np.uint8))
    return wide


GROUPS = {"moving pixels": _moves, "resizing": _resizes, "colour and blur": _colours}
GROUPS |= {f"erasing and {dtype}": functools.partial(_floats, dtype) for dtype in ("float32", "float16")}
EXAMPLES = [
    Example("policy plans", _replay),
    *(
        Example(f"{name}, {kind}", functools.partial(_run, ops), functools.partial(images, channels=channels), SIZES)
        for kind, channels in (("colour", 3), ("grey", 1))
        for name, ops in GROUPS.items()
    ),
    Example("planes", _planes, images, SIZES),
    Example("one image at a time", _one_at_a_time, images, (300, 3_000_000)),
    Example("PIL images", _widen, images, (300,)),
    *(
        Example(f"{dtype} masks and boxes", functools.partial(_masks, dtype), images, SIZES)
        for dtype in ("uint8", "int32", "int64")
    ),
    *(
        Example(f"mixing {dtype}", functools.partial(_mixes, dtype), images, SIZES)
        for dtype in ("uint8", "float32", "float16")
    ),
]
