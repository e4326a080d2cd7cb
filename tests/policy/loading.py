"""A dataset that reports each policy's choices. It is a module, so that spawned workers can import it."""

import numpy as np
import torch

import fastrand as fr

ROWS = 8


class Choices(torch.utils.data.Dataset):
    def __init__(self):
        self.image, self.epoch = np.zeros((16, 16), np.uint8), 0
        holes = [[(fr.vision.Cutout(1, fill=level), 1) for level in range(1, 20)]]
        self.seeded, self.unseeded = fr.RandomSelectSubpolicy(holes, rng=0), fr.RandomSelectSubpolicy(holes)

    def __len__(self):
        return ROWS

    def __getitem__(self, index):
        results = self.seeded(self.image), self.unseeded(self.image), self.seeded(self.image, key=(self.epoch, index))
        return [result.tobytes().hex() for result in results]


def two_epochs(**options):
    torch.manual_seed(0)
    dataset = Choices()
    # As a training script does, use the thread pool before any worker starts.
    dataset.unseeded.batch(np.zeros((2000, 16, 16), np.uint8))
    loader, rows = torch.utils.data.DataLoader(dataset, batch_size=None, **options), []
    for dataset.epoch in range(2):
        rows += list(loader)
    return dict(zip(["seeded", "unseeded", "keyed"], zip(*rows, strict=True), strict=True))
