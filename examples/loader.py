"""Feed ImageNet-style training from JPEG files, and print the images a second.

    python examples/loader.py [images an epoch] [workers]

It needs torch, Pillow, and scikit-image for the photographs that it writes its JPEGs from.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data
from torch.utils.data import DataLoader, Dataset

import fastrand as fr
from fastrand import vision

PHOTOS = "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field"
BATCH, EPOCHS = 64, 3
RECIPE = vision.Compose(
    [
        vision.RandomResizedCrop(224),
        vision.RandomHorizontalFlip(),
        vision.RandAugment(),
        vision.Normalize(mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225)),
        vision.RandomErasing(0.25),
        vision.ToImage(),
        fr.RandomSelectSubpolicy(
            [[(vision.MixUp(alpha=0.2, num_classes=len(PHOTOS)), 1)], [(vision.CutMix(num_classes=len(PHOTOS)), 1)]]
        ),
    ],
    rng=0,
)


def write_jpegs(folder, count):
    """Pairs of a path and a label. As in ImageNet, most photographs are about 500 by 375."""
    photos, rng, samples = [Image.fromarray(getattr(data, name)()) for name in PHOTOS], np.random.default_rng(0), []
    for i in range(count):
        size, label = (500, int(rng.integers(330, 420))), i % len(photos)
        photos[label].resize(size if i % 4 else size[::-1]).save(path := Path(folder, f"{i}.jpg"), quality=90)
        samples.append((path, label))
    return samples


class Decoded(Dataset):
    """It only decodes. The rest is done a batch at a time, by `collate`."""

    def __init__(self, samples):
        self.samples = samples

    def __len__(self):
        return len(self.samples)

    def __getitem__(self, index):
        path, label = self.samples[index]
        with Image.open(path) as image:
            image.load()
            return image if image.mode == "RGB" else image.convert("RGB"), label


def collate(samples):
    images, labels = zip(*samples, strict=True)
    return RECIPE.batch(images, labels=labels)


def main(count=2048, workers=2):
    count, workers = int(count), int(workers)
    with tempfile.TemporaryDirectory() as folder:
        files = write_jpegs(folder, min(count, 128))
        dataset = Decoded([files[i % len(files)] for i in range(count)])
        collate([dataset[0]])  # Compiles once, rather than in every worker.
        loader = DataLoader(
            dataset, BATCH, True, num_workers=workers, collate_fn=collate, persistent_workers=workers > 0
        )
        for epoch in range(EPOCHS):
            start, seen = time.perf_counter(), 0
            for images, labels in loader:
                seen += len(labels)
                shape = tuple(images.shape)
            print(
                f"epoch {epoch}: {seen / (time.perf_counter() - start):,.0f} images a second, in batches like {shape}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
