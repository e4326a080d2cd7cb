"""Running a plan on rows of any data. Consecutive built-in ops still share one pass."""

import itertools
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._policy.program import Program, Step
from fastrand.vision._runtime.holders import Held, is_pil, is_tensor
from fastrand.vision._runtime.pixels import Painter, check_mask, check_out
from fastrand.vision._runtime.shortcut import Shortcut

Row: TypeAlias = tuple[Any, ...]


def _is_stack(values: Any) -> bool:
    """Whether a batch is one array, rather than a collection of rows."""
    return (isinstance(values, np.ndarray) and values.dtype != object) or is_tensor(values)


def as_batch(values: Any, name: str) -> Any:
    """A batch as a stack or a list."""
    if hasattr(values, "columns") or isinstance(values, str | bytes | dict | set) or is_pil(values):
        raise TypeError(f"{name} must be an array or a list with an item for each row, not {type(values).__name__}")
    if getattr(values, "ndim", 1) > 1 and not isinstance(values, np.ndarray) and not is_tensor(values):
        return as_array(values, name)
    if not np.iterable(values):
        raise TypeError(f"{name} must be an array or a list with an item for each row, not {values!r}")
    return values if _is_stack(values) else list(values)


def bare(row: Row) -> Any:
    return row[0] if len(row) == 1 else row


class Runner:
    """Runs one program."""

    def __init__(self, program: Program) -> None:
        self.program, self.painter = program, Painter(program)
        self.shortcut = Shortcut(program, self.painter)

    def _paint(self, row: Row, ops: Array, positions: Array, layout: str | None) -> Row:
        if not 1 <= len(row) <= 2:
            raise TypeError(f"image ops take an image and perhaps a mask, not {len(row)} columns")
        image = Held(row[0], "image", layout)
        if len(row) == 1 or row[1] is None:
            return (self.painter.one(image, ops, positions),)
        mask = Held(row[1], "mask", None if layout == "HW" else layout, mask=True)
        check_mask(image, mask)
        return self.painter.one(image, ops, positions), self.painter.one(mask, ops, positions)

    def row(self, row: Row, ops: Array, positions: Array, layout: str | None) -> Row:
        """Run a plan of one row."""
        if self.program.built_in:
            return self._paint(row, ops, positions, layout)
        chosen: list[Any] = [self.program.ops[op] for op in ops[0].tolist() if op >= 0]
        start = 0
        for built_in, run in itertools.groupby(chosen, Step.__instancecheck__):
            if built_in:
                stop = start + len(list(run))
                row, start = self._paint(row, ops[:, start:stop], positions[:, start:stop], layout), stop
                continue
            for op in run:
                try:
                    result = op(*row)
                except Exception as error:
                    error.add_note(f"in the policy's op {self.program.names[ops[0, start]]}")
                    raise
                row, start = result if isinstance(result, tuple) else (result,), start + 1
        return row

    def batch(self, images: Any, masks: Any, ops: Array, positions: Array, layout: str | None, out: Any) -> Any:
        """Run a plan on what `as_batch` gave."""
        if not self.program.built_in:
            return self._mixed_batch(images, masks, ops, positions, layout, out)
        helds = _hold(images, "images", layout, mask=False)
        if masks is None:
            return self._paint_batch(images, helds, ops, positions, out)
        mask_helds = _hold(masks, "masks", None if layout == "HW" else layout, mask=True)
        if _is_stack(images) and _is_stack(masks):
            check_mask(helds[0], mask_helds[0])
        else:
            for pair in zip(_singly(helds, images, layout), _singly(mask_helds, masks, layout), strict=True):
                check_mask(*pair)
        if out is not None and any(np.shares_memory(out, held.array) for held in mask_helds):
            raise ValueError("out overlaps masks, which are never modified; pass a separate array")
        moved = self._paint_batch(masks, mask_helds, ops, positions, None)  # First, so that a fault leaves `out` alone.
        return self._paint_batch(images, helds, ops, positions, out), moved

    def _paint_batch(self, values: Any, helds: list[Held], ops: Array, positions: Array, out: Any) -> Any:
        if out is None:
            if _is_stack(values):
                return self.painter.stack(helds[0], ops, positions)
            return self.painter.several(helds, ops, positions)
        if len(ops):
            self.painter.fill(helds, ops, positions, out)
        elif len(out):
            raise ValueError(f"out has {len(out)} rows, but images has none")
        return out

    def _mixed_batch(self, images: Any, masks: Any, ops: Array, positions: Array, layout: str | None, out: Any) -> Any:
        rows: Iterable[Row] = (item if isinstance(item, tuple) else (item,) for item in images)
        if masks is not None:
            rows = ((*row, mask) for row, mask in zip(rows, masks, strict=True))
        results = [self.row(row, ops[i : i + 1], positions[i : i + 1], layout) for i, row in enumerate(rows)]
        if masks is None and out is None and not _is_stack(images):
            return [bare(row) for row in results]
        if not results:
            return bare((images[:0] if out is None else out, *([] if masks is None else [masks[:0]])))
        if len(counts := set(map(len, results))) > 1:
            raise ValueError(f"results have {sorted(counts)} columns; pass a list of rows to get a list")
        columns: list[Any] = [list(column) for column in zip(*results, strict=True)]
        inputs = [images, images if masks is None else masks]
        for k, column in enumerate(columns):
            if k == 0 and out is not None:
                columns[k] = _stack_into(out, column, [values for values in inputs if _is_stack(values)])
            elif _is_stack(inputs[min(k, 1)]):
                columns[k] = _stack(column)
        return bare(tuple(columns))


def _hold(values: Any, name: str, layout: str | None, *, mask: bool) -> list[Held]:
    if _is_stack(values):
        return [Held(values, name, layout, True, mask)]
    return [Held(value, f"{name}[{i}]", layout, False, mask) for i, value in enumerate(values)]


def _singly(helds: list[Held], values: Any, layout: str | None) -> list[Held]:
    if not _is_stack(values):
        return helds
    return _hold(list(values), helds[0].name, layout, mask=helds[0].mask_dtype is not None)


def _stack(column: Sequence[Any]) -> Any:
    tensors = all(map(is_tensor, column))
    items = column if tensors else [as_array(item, f"result {i}") for i, item in enumerate(column)]
    for i, item in enumerate(items):
        if item.shape != items[0].shape:
            shapes = f"result 0 has shape {tuple(items[0].shape)} and result {i} has {tuple(item.shape)}"
            raise ValueError(f"{shapes}; pass list(images), without out, to get a list")
    return sys.modules["torch"].stack(items) if tensors else np.stack(items)


def _stack_into(out: Any, column: Sequence[Any], inputs: Sequence[Any]) -> Any:
    stacked = np.asarray(_stack(column))
    check_out(out, stacked.shape, stacked.dtype, [np.asarray(values) for values in inputs])[...] = stacked
    return out
