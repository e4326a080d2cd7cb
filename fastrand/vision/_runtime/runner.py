"""Running a plan on rows of any data. Consecutive built-in ops still share one pass."""

import itertools
import sys
from collections.abc import Iterable, Sequence, Sized
from typing import Any, TypeAlias

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._policy.program import Program
from fastrand.vision._runtime.holders import DTYPES, Held, as_tensor, is_pil, is_tensor, of_kind
from fastrand.vision._runtime.mixing import is_whole
from fastrand.vision._runtime.pixels import check_out
from fastrand.vision._runtime.samples import Batch, Samples, is_stack
from fastrand.vision._runtime.shortcut import Shortcut
from fastrand.vision._runtime.step import Step

Row: TypeAlias = tuple[Any, ...]


def as_batch(values: Any, name: str) -> Any:
    """A column as a stack or a list. Any but the images may be None, and labels stay in their holder."""
    if (values is None and name != "images") or (type(values) is np.ndarray and values.ndim > 1 and is_stack(values)):
        return values
    if hasattr(values, "columns") or isinstance(values, str | bytes | dict | set) or is_pil(values):
        raise TypeError(f"{name} must be an array or a list with an item for each row, not {type(values).__name__}")
    if getattr(values, "ndim", 1) > 1 and not isinstance(values, np.ndarray) and not is_tensor(values):
        return as_array(values, name)
    if not np.iterable(values):
        raise TypeError(f"{name} must be an array or a list with an item for each row, not {values!r}")
    return values if is_stack(values) or (name == "labels" and isinstance(values, Sized)) else list(values)


def bare(row: Row) -> Any:
    return row[0] if len(row) == 1 else row


class Runner:
    """Runs one program."""

    def __init__(self, program: Program) -> None:
        self.program, self.samples = program, Samples(program)
        self.shortcut = Shortcut(program, self.samples)

    def row(self, row: Row, boxed: bool, ops: Array, words: Array, layout: str | None) -> Row:
        """Run a plan of one row, whose last column is boxes if `boxed`."""
        if self.samples.built_in:
            return self.samples.row(row, boxed, ops, words, layout, self.samples.collate)
        chosen: list[Any] = [self.program.ops[op] for op in ops[0].tolist() if op >= 0]
        start = 0
        for built_in, group in itertools.groupby(chosen, Step.__instancecheck__):
            run = list(group)
            if built_in:
                part, collate = slice(start, start + len(run)), next((s.collate for s in run if s.collate), None)
                if not all(step.mix for step in run):
                    row = self.samples.row(row, boxed, ops[:, part], words[:, part], layout, collate)
                start, layout = part.stop, "CHW" if collate else layout
                continue
            for op in run:
                try:
                    result = op(*row)
                except Exception as error:
                    error.add_note(f"in the policy's op {self.program.names[ops[0, start]]}")
                    raise
                row, start = result if isinstance(result, tuple) else (result,), start + 1
        return row

    def batch(self, batch: Batch, ops: Array, words: Array, layout: str | None, out: Any) -> Any:
        """Run a plan on what `as_batch` gave. Returns the columns that were given."""
        samples, labels = self.samples, None
        if samples.mixer:
            if batch.masks is not None or batch.boxes is not None:
                raise ValueError("MixUp and CutMix cannot mix masks or boxes; leave them, or the op, out")
            labels = samples.mixer.check(batch.labels)
        if samples.built_in:
            *columns, mixed = samples.batch(batch, labels, ops, words, layout, out)
            columns = [column for column in columns if column is not None]
        else:
            columns, mixed = self._row_by_row(batch, ops, words, layout, None if samples.mixer else out), batch.labels
            if labels is not None and len(ops):
                columns[0], mixed = self._mix(columns[0], batch, labels, ops, words, layout, out)
        if mixed is not None and labels is None and samples.collate:
            array = as_array(mixed, "labels")
            if array.dtype.kind in "biuf":  # A tensor cannot hold names.
                mixed = as_tensor(array.copy()) if samples.collate == "torch" else array
        return bare((*columns, *([] if mixed is None else [mixed])))

    def _row_by_row(self, batch: Batch, ops: Array, words: Array, layout: str | None, out: Any) -> list[Any]:
        images, stacks = batch.images, bool(self.samples.collate or self.samples.mixer)
        given = [column for column in batch[:3] if column is not None]
        rows: Iterable[Row] = (
            (*(first if isinstance(first, tuple) else (first,)), *rest) for first, *rest in zip(*given, strict=True)
        )
        boxed = batch.boxes is not None
        results = [self.row(row, boxed, ops[i : i + 1], words[i : i + 1], layout) for i, row in enumerate(rows)]
        if len(given) == 1 and out is None and not stacks and not is_stack(images):
            return [[bare(row) for row in results]]
        if not results:
            return [images[:0] if out is None else out, *(column[:0] for column in given[1:])]
        if len(counts := set(map(len, results))) > 1:
            raise ValueError(f"results have {sorted(counts)} columns; pass a list of rows to get a list")
        columns: list[Any] = [list(column) for column in zip(*results, strict=True)]
        for k, column in enumerate(columns[: len(columns) - boxed]):
            like = images if k == 0 or batch.masks is None else batch.masks
            if k == 0 and out is not None:
                columns[k] = _write(out, _stack(column), given)
            elif is_stack(like) or (stacks and (k == 0 or self._are_labels(column, boxed))):
                columns[k] = of_kind(stack, like) if is_tensor(stack := _stack(column)) and is_tensor(like) else stack
        return columns

    @staticmethod
    def _are_labels(masks: Sequence[Any], boxed: bool) -> bool:
        """Whether each is one plane, and so no set of instances."""
        return all(np.ndim(mask) == 2 or (np.ndim(mask) == 3 and len(mask) == 1 and not boxed) for mask in masks)

    def _mix(
        self, images: Any, batch: Batch, labels: Array, ops: Array, words: Array, layout: str | None, out: Any
    ) -> tuple[Any, Any]:
        """Mix a stack that `_row_by_row` made."""
        held = Held(images, "the result", "CHW" if self.samples.collate else layout, True, floats=True)
        target = held.array
        if not is_whole(target):
            target = np.ascontiguousarray(target, DTYPES[target.itemsize])
        like = batch.labels if is_stack(batch.labels) else images
        finish, mixed = self.samples.mix(labels, ops, words, target.shape[1], target.shape[2], like)
        finish(target, target)
        images = held.give_back(target)
        return images if out is None else _write(out, images, [batch.images]), mixed


def _stack(column: Sequence[Any]) -> Any:
    tensors = all(map(is_tensor, column))
    items = column if tensors else [as_array(item, f"result {i}") for i, item in enumerate(column)]
    for i, item in enumerate(items):
        if item.shape != items[0].shape:
            shapes = f"result 0 has shape {tuple(items[0].shape)} and result {i} has {tuple(item.shape)}"
            raise ValueError(f"{shapes}; pass list(images), without out, to get a list")
    return of_kind(sys.modules["torch"].stack(items), items[0]) if tensors else np.stack(items)


def _write(out: Any, stack: Any, inputs: Sequence[Any]) -> Any:
    stack = np.asarray(stack)
    check_out(out, stack.shape, stack.dtype, [np.asarray(values) for values in inputs if is_stack(values)])[...] = stack
    return out
