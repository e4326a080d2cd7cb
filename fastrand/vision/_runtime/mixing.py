"""Mixing a finished batch, and its labels."""

from typing import Any

import numpy as np

from fastrand._core import checks, tasks
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._kernels.image import mix
from fastrand._policy.program import Program
from fastrand.vision._runtime.step import Step

BAND_BYTES = 64 << 10  # A band and its partner stay in L2.
BYTE_NANOSECONDS = 0.05
ITEMS = {1: np.uint8, 2: np.uint16, 4: np.float32}


def is_whole(images: Array) -> bool:
    """Whether channels-last images are contiguous, as NHWC or as NCHW."""
    return checks.is_plain(images) or checks.is_plain(images.transpose(0, 3, 1, 2))


class Mixer:
    """Runs the MixUp and CutMix ops of one program."""

    def __init__(self, program: Program) -> None:
        mixes = [op.mix if isinstance(op, Step) else None for op in program.ops]
        self._alphas = np.array([0.0 if not one else one.alpha if one.blends else -one.alpha for one in mixes])
        counts = {one.num_classes for one in mixes if one and one.num_classes}
        if len(counts) > 1:
            raise ValueError(f"the policy's MixUp and CutMix ops have different num_classes: {sorted(counts)}")
        self._classes = counts.pop() if counts else None

    def check(self, labels: Any) -> Array:
        """Labels as class numbers, or as a row of probabilities for each image."""
        if labels is None:
            raise TypeError("MixUp and CutMix change the labels too; call batch(images, labels=...)")
        array = as_array(labels, "labels", "biuf")
        if array.ndim == 2 and self._classes in (None, array.shape[1]):
            if not (finite := np.isfinite(array).all(axis=1)).all():
                raise ValueError(f"labels[{finite.argmin()}] is not finite, so it is no row of probabilities")
            return array.astype(array.dtype.newbyteorder("=") if array.dtype.kind == "f" else np.float32)
        if array.ndim != 1:
            raise ValueError(f"labels has shape {array.shape}, not (N,) or (N, {self._classes or 'classes'})")
        if self._classes is None:
            raise ValueError("labels are class numbers, so MixUp or CutMix needs num_classes=")
        if not (known := (array >= 0) & (array < self._classes) & (array == np.floor(array))).all():
            row = int(known.argmin())
            raise ValueError(f"labels[{row}] is {array[row]}, not a whole number below num_classes={self._classes}")
        return array.astype(np.intp)

    def choose(self, labels: Array, ops: Array, words: Array, height: int, width: int) -> tuple[Array, Array, Array]:
        """Each row's mix and own share, and the mixed labels."""
        mixes, shares = np.zeros((len(ops), mix.FIELDS), np.int64), np.empty(len(ops))
        mix.choose(self._alphas, ops, words, height, width, mixes, shares)
        if labels.ndim == 2:
            own = shares[:, None].astype(labels.dtype)
            return mixes, shares, labels * own + np.roll(labels, 1, 0) * (1 - own)
        mixed, rows = checks.allocate((len(ops), self._classes or 0), np.float32, "num_classes"), np.arange(len(ops))
        mixed.fill(0)
        mixed[rows, labels] = own = shares.astype(np.float32)
        mixed[rows, np.roll(labels, 1)] += 1 - own
        return mixes, shares, mixed


def mix_images(source: Array, target: Array, mixes: Array, shares: Array) -> None:
    """Both are channels-last, contiguous and alike in memory. They may be one array."""
    rows, height, width, channels = target.shape
    pixel = channels if target.flags.c_contiguous else 1
    lines, line_bytes = height * channels // pixel, width * pixel * target.itemsize
    flat = [array.ravel("K").view(ITEMS[target.itemsize]) for array in (source, target)]
    flat[0].setflags(write=False)
    tall = min(max(BAND_BYTES // line_bytes, 1), lines) if source is target else lines
    count, words = (tasks.blocks(lines, tall), tall * line_bytes // 8 + 1) if source is target else (rows, 0)
    if rows:
        shape, each = (height, width * pixel, pixel, tall), BYTE_NANOSECONDS * target.nbytes / count
        mix.bands(count, each, *flat, shape, mixes, shares, scratch=words)
