import numpy as np
from PIL import Image

from fastrand import vision
from fastrand._warmup._table import bits
from fastrand._warmup.vision import images


def results():
    (stack,) = images(900_000)
    chain = vision.Compose([vision.RandomCrop((70, 61), 4, fill=7), vision.RandAugment(4, 20)], rng=0)
    to_planes = vision.Compose([chain, vision.Normalize((0.4, 0.5, 0.6), 0.2), vision.ToImage(numpy=True)], rng=1)
    yield "float planes", to_planes.batch(stack)
    yield "strided", chain.batch(stack[:, ::-1, ::-1])
    yield "strided grey", chain.batch(stack[..., 0])
    yield "PIL", chain(Image.fromarray(stack[0]))
    items = [image[: 1 + i, : 70 - i] for i, image in enumerate(stack)]
    for op in vision.RandAugment(4, rng=2), vision.Resize((9, 23), "bicubic"), vision.GaussianBlur(23, (1, 9), rng=3):
        yield f"list, {op}", op.batch(items)
    wide = stack.reshape(-1, 3)[:80_000].reshape(2, -1, 3)
    yield "beyond fixed point", vision.ShearY(1e-4)(wide)
    yield "many taps", vision.Resize((7, 20))(wide.reshape(8, -1, 3))
    halves = bits(20_000).view(np.float16).reshape(4, -1, 5, 1)
    halves = np.where(np.isfinite(halves), halves, np.float16(np.inf))
    yield "every size of float16", vision.MixUp(rng=0)(halves, np.eye(4))
