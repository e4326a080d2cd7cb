"""Bounding boxes as users hold them."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core.compile import Address, Array
from fastrand._core.inputs import as_array
from fastrand._kernels.image import boxes as kernel
from fastrand.vision._runtime.holders import as_tensor, is_tensor

# A box's first two numbers lie this far from its first corner to the other. None if the last two are that corner.
ANCHORS = {"XYXY": None, "XYWH": 0.0, "CXCYWH": 0.5}


def is_torchvision_boxes(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torchvision.tv_tensors"), "BoundingBoxes", ()))


class HeldBoxes:
    """One image's boxes. `corners` is (N, 4) XYXY in float64."""

    def __init__(self, value: Any, name: str, size: tuple[int, ...]) -> None:
        self.original, self.size, self.clamps, self._anchor = value, size, True, None
        if is_torchvision_boxes(value):
            if value.format.name not in ANCHORS:
                raise ValueError(f"{name} has the rotated format {value.format.name}; use {', '.join(ANCHORS)}")
            if tuple(value.canvas_size) != size:
                raise ValueError(f"{name} has canvas_size={value.canvas_size}, but its image is {size[0]} by {size[1]}")
            self._anchor, self.clamps = ANCHORS[value.format.name], getattr(value, "clamping_mode", True) is not None
        array = as_array(value, name, "iuf")
        if array.shape != (0,) and array.shape[1:] != (4,):
            raise ValueError(f"{name} has shape {array.shape}, not (N, 4); each row is x1, y1, x2, y2 in pixels")
        self._dtype = array.dtype.newbyteorder("=") if array.dtype.kind == "f" else np.dtype(np.float32)
        self.corners = corners = np.array(array, np.float64, order="C").reshape(-1, 4)
        if self._anchor is not None:
            corners[:, :2] -= self._anchor * corners[:, 2:]
            corners[:, 2:] += corners[:, :2]
        if not (np.isfinite(corners).all() and (corners[:, :2] <= corners[:, 2:]).all()):
            row = int(np.argmin(np.isfinite(corners).all(axis=1) & (corners[:, :2] <= corners[:, 2:]).all(axis=1)))
            raise ValueError(
                f"{name}[{row}] is {array[row].tolist()}, which is not a finite box with x1 <= x2 and y1 <= y2; "
                "convert any other format to XYXY"
            )

    def give_back(self, corners: Array, size: Sequence[int], collate: str | None) -> Any:
        if self._anchor is not None:
            corners[:, 2:] -= corners[:, :2]
            corners[:, :2] += self._anchor * corners[:, 2:]
        array = corners.astype(self._dtype)
        if collate == "numpy" or not (collate or is_tensor(self.original)):
            return array
        if is_torchvision_boxes(self.original):
            wrap = sys.modules["torchvision.tv_tensors"].wrap
            return wrap(as_tensor(array), like=self.original, canvas_size=tuple(size))
        return as_tensor(array, self.original)


def move(
    setup: Address, helds: Sequence[HeldBoxes], ops: Array, words: Array, sizes: Array, collate: str | None
) -> list[Any]:
    """Each image's boxes under its row of a plan, which makes it of the height and width in `sizes`."""
    if not helds:
        return []
    ends = np.cumsum([len(held.corners) for held in helds]).tolist()
    canvases = np.array([(*held.size, end, held.clamps) for held, end in zip(helds, ends, strict=True)], np.int64)
    corners = np.concatenate([held.corners for held in helds])
    kernel.move(setup, ops, words, canvases, corners)
    parts = zip(helds, ends, sizes.tolist(), strict=True)
    return [held.give_back(corners[end - len(held.corners) : end], size, collate) for held, end, size in parts]
