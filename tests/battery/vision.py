import numpy as np
from PIL import Image

import fastrand as fr
from fastrand import vision


def results():
    rng = np.random.default_rng(0)
    # Smooth, so that the histograms are uneven; and large enough for more than one chunk of them.
    images = (rng.integers(0, 3, (60, 67, 75, 3)).cumsum(2) + rng.integers(0, 90, (60, 67, 1, 3))).astype(np.uint8)
    around = [vision.RandomCrop((70, 61), 4, fill=7), vision.RandomHorizontalFlip(), vision.RandomVerticalFlip()]
    bilinear = fr.RandomSelectSubpolicy([[(vision.Rotate(17, signed=True, interpolation="bilinear"), 0.3)]])
    chain = vision.Compose([*around, bilinear, vision.RandAugment(4, 20), vision.Cutout(9)], rng=0)
    to_float = vision.Compose([chain, vision.Normalize((0.4, 0.5, 0.6), 0.2)], rng=1)

    plan = chain.plan(5000)
    yield "plan", np.column_stack([plan.subpolicy, plan.ops, plan.positions.reshape(5000, -1)])
    yield "keyed plan", chain.plan(keys=(3, np.arange(5000))).ops
    yield "batch", chain.batch(images)
    yield "float", to_float.batch(images)
    planes = images.transpose(0, 3, 1, 2).copy()
    yield "planes", chain.batch(planes, layout="CHW")
    yield "float planes", to_float.batch(planes, layout="CHW")
    yield "strided", chain.batch(images[:, ::-1, ::-1])
    grey, masks = chain.batch(images[..., 0], masks=images[..., 1].astype(np.int64))
    yield "grey", grey
    yield "masks", masks
    items = [image[: 1 + i, : 70 - i] for i, image in enumerate(images)]
    yield "list", np.concatenate([result.ravel() for result in vision.RandAugment(4, rng=2).batch(items)])
    yield "one at a time", [chain(image) for image in images[:9]]
    for op in vision.Invert(), vision.Rotate(8), vision.Rotate(8, interpolation="bilinear"):
        yield f"one pass of {op}", [op(image) for image in images[:2]]
    yield "PIL", chain(Image.fromarray(images[0]))
    yield "beyond fixed point", vision.ShearY(1e-4)(images.reshape(-1, 3)[:80_000].reshape(2, -1, 3))
