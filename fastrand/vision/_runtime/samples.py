"""Running built-in ops on images together with their masks, boxes and labels."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastrand._core.compile import Array
from fastrand._policy.program import Program
from fastrand.vision._runtime import boxes as box_holders
from fastrand.vision._runtime.boxes import HeldBoxes, is_torchvision_boxes
from fastrand.vision._runtime.holders import DTYPES, Held, HeldMask, as_tensor, is_tensor
from fastrand.vision._runtime.mixing import Mixer, mix_images
from fastrand.vision._runtime.pixels import Painter, check_out, mask_room
from fastrand.vision._runtime.step import Step


class Batch(NamedTuple):
    """The columns of a call to `batch`: each a stack, a list or None."""

    images: Any
    masks: Any
    boxes: Any
    labels: Any


def is_stack(values: Any) -> bool:
    """Whether a column is one array, rather than a collection of rows."""
    return (isinstance(values, np.ndarray) and values.dtype != object) or is_tensor(values)


class Samples:
    """Runs the built-in ops of one program."""

    def __init__(self, program: Program) -> None:
        own = [op for op in program.ops if isinstance(op, Step)]
        self.painter, self.built_in = Painter(program), len(own) == len(program.ops)
        self.mixer = Mixer(program) if any(step.mix for step in own) else None
        self.collate = next((step.collate for step in reversed(own) if step.collate), None)
        for entry in program.entries:
            if isinstance(entry.op, Step) and entry.op.collate and not entry.certain:
                raise ValueError(f"{entry.name} sets the type of every result, so it cannot be left to chance")
        takes_floats = [step.takes > 1 for step in own if step.routine or step.mix]
        self._floats = any(takes_floats) and (all(takes_floats) or not self.built_in)

    def row(
        self, row: tuple[Any, ...], boxed: bool, ops: Array, words: Array, layout: str | None, collate: str | None
    ) -> tuple[Any, ...]:
        """An image, then perhaps a mask, then boxes if `boxed`, under a plan of one row."""
        boxed = len(row) > 1 and (boxed or is_torchvision_boxes(row[-1]))
        if not 1 <= len(row) - boxed <= 2:
            raise TypeError(f"image ops take an image, and perhaps a mask and boxes=, not {len(row)} columns")
        image = Held(row[0], "image", layout, False, self._floats, collate)
        if len(row) == 1:
            return (image.give_back(self.painter.one(image, ops, words)),)
        mask = None if len(row) - boxed == 1 or row[1] is None else HeldMask(row[1], "mask", image, boxed, collate)
        boxes = [HeldBoxes(row[-1], "boxes", image.array.shape[:2])] if boxed else []
        result = self.painter.one(image, ops, words)
        columns = [image.give_back(result)]
        if mask is not None:
            self.painter.masks([mask], ops, words, [planes := mask_room(mask, *result.shape[:2])])
            columns.append(mask.give_back(planes))
        if boxes:
            columns += self._boxes(boxes, ops, words, np.array([result.shape[:2]]), collate)
        return tuple(columns)

    def _boxes(self, helds: Sequence[HeldBoxes], ops: Array, words: Array, sizes: Array, collate: str | None) -> Any:
        return box_holders.move(self.painter.setups.boxes(), helds, ops, words, sizes, collate) if helds else []

    def _hold_masks(self, batch: Batch, images: list[Held]) -> list[HeldMask]:
        boxed = batch.boxes is not None
        if is_stack(batch.images) and is_stack(batch.masks):
            return [HeldMask(batch.masks, "masks", images[0], boxed, self.collate)]
        singly = [images[0].part(i) for i in range(len(batch.images))] if is_stack(batch.images) else images
        pairs = enumerate(zip(batch.masks, singly, strict=True))
        return [HeldMask(mask, f"masks[{i}]", image, boxed, self.collate) for i, (mask, image) in pairs]

    def _masks(self, batch: Batch, helds: list[HeldMask], ops: Array, words: Array, sizes: Array) -> Any:
        """A stack for a stack and a list for a list, but `ToImage` stacks maps of labels."""
        whole = is_stack(batch.images) and is_stack(batch.masks)
        if not whole and not helds:
            return batch.masks[:0]
        if not is_stack(batch.masks) and (not self.collate or any(held.instances for held in helds)):
            targets = [mask_room(held, *size) for held, size in zip(helds, sizes.tolist(), strict=True)]
            self.painter.masks(helds, ops, words, targets)
            return [held.give_back(target) for held, target in zip(helds, targets, strict=True)]
        first = helds[0]
        for held, size in zip(helds, sizes.tolist(), strict=False):
            if (held.dtype, held.before, size) != (first.dtype, first.before, sizes[0].tolist()):
                raise ValueError(
                    f"the results of {held.name} and {first.name} differ in dtype or shape, so cannot be stacked"
                )
        planes = mask_room(first, int(sizes[0, 0]), int(sizes[0, 1]), len(helds))
        self.painter.masks(helds, ops, words, np.split(planes, len(helds)))
        first.original = batch.masks if is_stack(batch.masks) else first.original
        return first.give_back(planes, () if whole else (len(helds),))

    def mix(self, labels: Array, ops: Array, words: Array, height: int, width: int, like: Any) -> tuple[Any, Any]:
        """What finishes the images, and the mixed labels: a tensor if `like` is one, or if `ToImage` makes them."""
        assert self.mixer is not None
        mixes, shares, mixed = self.mixer.choose(labels, ops, words, height, width)
        as_given = as_tensor(mixed) if self.collate == "torch" or (is_tensor(like) and not self.collate) else mixed
        return functools.partial(mix_images, mixes=mixes, shares=shares), as_given

    def batch(self, batch: Batch, labels: Any, ops: Array, words: Array, layout: str | None, out: Any) -> Batch:
        """Run a program of built-in ops alone. `labels` is what the mixer made of the batch's, if there is one."""
        stacked, options = is_stack(batch.images), (self._floats, self.collate)
        if stacked:
            images = [Held(batch.images, "images", layout, True, *options)]
        else:
            images = [Held(image, f"images[{i}]", layout, False, *options) for i, image in enumerate(batch.images)]
        masks = [] if batch.masks is None else self._hold_masks(batch, images)
        boxes = [
            HeldBoxes(value, f"boxes[{i}]", images[0 if stacked else i].array.shape[-3:-1])
            for i, value in enumerate(() if batch.boxes is None else batch.boxes)
        ]

        def with_the_rest(result: Any, sizes: Array) -> Batch:
            moved_masks = None if batch.masks is None else self._masks(batch, masks, ops, words, sizes)
            moved_boxes = None if batch.boxes is None else self._boxes(boxes, ops, words, sizes, self.collate)
            return Batch(result, moved_masks, moved_boxes, batch.labels)

        if not images and out is not None and len(out):
            raise ValueError(f"out has {len(out)} rows, but images has none")
        if not images or not (stacked or self.collate or self.mixer or out is not None):
            results = self.painter.several(images, ops, words)
            given_back = [image.give_back(result) for image, result in zip(images, results, strict=True)]
            shapes = np.array([result.shape[:2] for result in results] if masks or boxes else [])
            return with_the_rest(given_back if out is None else out, shapes)

        advice = "pass list(images) to get a list" if stacked else "crop or resize them to one size"
        first, (sizes, (*shape, itemsize)) = images[0], self.painter.measure_stack(images, ops, words, advice)
        first.form, dtype = "numpy" if first.form == "pil" else first.form, DTYPES[itemsize]
        if out is None:
            target = first.allocate((len(ops), *shape), dtype)
        else:
            wanted = first.outward(np.broadcast_to(np.empty((), dtype), (len(ops), *shape))).shape
            array = check_out(out, wanted, dtype, [image.array for image in images])
            if any(np.shares_memory(array, held.planes) for held in masks):
                raise ValueError("out overlaps masks, which are never modified; pass a separate array")
            target = first.inward(array, first.axes(shape[2]))
        result, finish = with_the_rest(out, sizes.outcomes[:, :2]), None  # First, so that a fault leaves `out` alone.
        if self.mixer:
            like = batch.labels if is_stack(batch.labels) else first.original
            finish, mixed = self.mix(labels, ops, words, shape[0], shape[1], like)
            result = result._replace(labels=mixed)
        self.painter.fill(images, ops, words, sizes, target, finish)
        return result if out is not None else Batch(first.give_back(target), *result[1:])
