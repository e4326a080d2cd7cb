"""Running a plan's built-in ops on images and masks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastrand._core import launch
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._kernels.image import chain, convert, lookup, steps
from fastrand._policy.program import Program, Step
from fastrand.vision._runtime.holders import Held, is_tensor

IMAGE_NANOSECONDS, BYTE_NANOSECONDS = 200, 0.05  # For each op that may run.
RESULT_DTYPES = {1: np.uint8, 4: np.float32}


def _image_fill(step: Step, name: str, channels: int) -> bytes:
    if step.channels not in (None, channels):
        raise ValueError(f"{name} has values for {step.channels} channels, but the image has {channels}")
    return bytes(step.fill * (channels // len(step.fill)))


def _mask_fill(step: Step, name: str, dtype: np.dtype[Any]) -> bytes:
    with np.errstate(over="ignore"):
        fill = np.array(step.mask_fill).astype(dtype)
    if fill.item() != step.mask_fill:
        raise ValueError(f"mask_fill={step.mask_fill} of {name} does not fit a mask of {dtype}; pass one that does")
    return fill.tobytes()


def check_mask(image: Held, mask: Held) -> None:
    if image.array.shape[:-1] != mask.array.shape[:-1]:
        sizes = (" by ".join(map(str, held.array.shape[:-1])) for held in (mask, image))
        raise ValueError(f"{mask.name} is {next(sizes)}, but {image.name} is {next(sizes)}")


def check_out(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any], inputs: Sequence[Array]) -> Array:
    """`out` as a NumPy array, if it can take such a result."""
    if not isinstance(out, np.ndarray) and not is_tensor(out):
        raise TypeError(f"out must be a NumPy array or a tensor, not {type(out).__name__}")
    array = as_array(out, "out")
    if array.dtype != dtype:
        raise TypeError(f"out has dtype {array.dtype}, but the result is {dtype}")
    if array.shape != shape:
        raise ValueError(f"out has shape {array.shape}, but the result has {shape}")
    if not array.flags.writeable or any(n > 1 and not step for n, step in zip(shape, array.strides, strict=True)):
        raise ValueError("out is read-only, or is a broadcast view")
    if any(np.shares_memory(array, source) for source in inputs):
        raise ValueError("out overlaps the input, which is never modified; pass a separate array")
    return array


def _common(outcomes: Array, advice: str) -> list[int]:
    """The height, width and item size that all results have."""
    if (outcomes[1:] != outcomes[:-1]).any():
        row = int((outcomes != outcomes[0]).any(axis=1).argmax())
        first, other = (f"{h} by {w} {np.dtype(RESULT_DTYPES[size])}" for h, w, size in outcomes[[0, row]].tolist())
        raise ValueError(f"result 0 is {first} and result {row} is {other}; {advice}")
    return list(outcomes[0].tolist())


class Painter:
    """Runs one program. Its tables, and the routines in them, are made when an input first needs them."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._reshapes = any(step.kind >= steps.CROP for step in program.steps)
        self._tables: dict[object, Array] = {}

    def table(self, pixel: int, mask_dtype: np.dtype[Any] | None, packed: bool, planar: bool) -> Array:
        """The table of `_kernels.image.steps`, for images of so many channels or for masks of a dtype."""
        key = pixel, None if mask_dtype is None else mask_dtype.str, packed, planar
        if (table := self._tables.get(key)) is not None:
            return table
        table = np.zeros((len(self._program.ops) + 1, steps.COLUMNS), np.int64)
        for row, name, step in zip(table[1:], self._program.names, self._program.ops, strict=True):
            if isinstance(step, Step) and (routine := step.routine if mask_dtype is None else step.mask_routine):
                fill = _image_fill(step, name, pixel) if mask_dtype is None else _mask_fill(step, name, mask_dtype)
                row[steps.KIND], row[steps.ROUTINE] = step.kind, steps.address(routine, pixel)
                row[steps.FILL] = int.from_bytes(fill, "little", signed=len(fill) == 8)
                row[steps.NUMBERS :].view(np.float64)[: len(step.numbers)] = step.numbers
        kinds = table[:, steps.KIND].tolist()
        looks_up = steps.COUNTED in kinds or steps.RANGED in kinds or kinds.count(steps.POINT) > 1
        table[0, steps.PIXEL_BYTES] = pixel
        table[0, steps.GATHER] = 0 if packed else steps.address(convert.gather, pixel)
        table[0, steps.SCATTER] = steps.address(convert.scatter, pixel) if planar else 0
        table[0, steps.LOOK_UP] = steps.address(lookup.look_up, pixel) if looks_up else 0
        self._tables[key] = table
        return table

    def _table_for(self, held: Held) -> Array:
        return self.table(held.array.shape[-1], held.mask_dtype, held.array.flags.c_contiguous, held.planar)

    def _measure(self, table: Array, ops: Array, sources: Array, helds: Sequence[Held]) -> tuple[int, Array]:
        """The most pixels that an image reaches, and each result's height, width and item size."""
        outcomes = np.empty((len(ops), 3), np.int64)
        most = chain.measure(table, ops, id(sources), outcomes)
        if not most:
            row, op, _ = outcomes[0].tolist()
            name, held = self._program.names[op], helds[min(row, len(helds) - 1)]
            height, width = held.array.shape[-3:-1]
            raise ValueError(f"{name} is larger than what it gets from {held.name} ({height} by {width}); add padding")
        return most, outcomes

    def _launch(self, table: Array, ops: Array, positions: Array, sources: Array, targets: Array, largest: int) -> None:
        each, words = (IMAGE_NANOSECONDS + BYTE_NANOSECONDS * largest) * ops.shape[1], chain.scratch_bytes(largest) // 8
        chain.run(len(ops), each, chain.row_address(), table, ops, positions, id(sources), id(targets), scratch=words)

    def one(self, held: Held, ops: Array, positions: Array) -> Any:
        """One image or mask, under a plan of one row."""
        source, table = held.array, self._table_for(held)
        if self._reshapes:
            most, outcomes = self._measure(table, ops, source, (held,))
            height, width, itemsize = outcomes[0].tolist()
            largest, result = (
                most * source.shape[2],
                held.allocate((height, width, source.shape[2]), RESULT_DTYPES[itemsize]),
            )
        else:
            largest, result = source.size, held.allocate(source.shape, np.uint8)
        self._launch(table, ops, positions, source, result, largest)
        return held.give_back(result)

    def stack(self, held: Held, ops: Array, positions: Array) -> Any:
        """A stack of images or masks, as a stack."""
        source, table = held.array, self._table_for(held)
        rows, height, width, pixel = source.shape
        most, itemsize = height * width, 1
        if self._reshapes and rows:
            most, outcomes = self._measure(table, ops, source, (held,))
            height, width, itemsize = _common(outcomes, "pass list(images) to get a list")
        elif self._reshapes:  # With no row to go by, the shape is what running every op would give.
            for op in table[1:]:
                if op[steps.KIND] == steps.CROP:
                    height, width = map(int, op[steps.NUMBERS :].view(np.float64)[:2])
                itemsize = 4 if op[steps.KIND] == steps.FLOAT else itemsize
        result = held.allocate((rows, height, width, pixel), RESULT_DTYPES[itemsize])
        self._launch(table, ops, positions, source, result, most * pixel)
        return held.give_back(result)

    def fill(self, helds: Sequence[Held], ops: Array, positions: Array, out: Any) -> None:
        """Write into `out` the results for one stack of images, or for a list of single ones."""
        first, arrays = helds[0], [held.array for held in helds]
        pixel, packed = first.array.shape[-1], all(array.flags.c_contiguous for array in arrays)
        for held in helds:
            if (held.layout, held.array.shape[-1]) != (first.layout, pixel):
                raise ValueError(f"{held.name} and {first.name} differ in layout or channels, so cannot share out")
        sources = first.array if first.array.ndim == 4 else np.fromiter(arrays, object, len(arrays))
        table = self.table(pixel, None, packed, False)
        most, outcomes = self._measure(table, ops, sources, helds)
        height, width, itemsize = _common(outcomes, "they cannot share out")
        shape, dtype = (len(ops), height, width, pixel), RESULT_DTYPES[itemsize]
        wanted = first.outward(np.broadcast_to(np.empty((), dtype), shape))
        target = first.inward(check_out(out, wanted.shape, wanted.dtype, arrays))
        if target.flags.aligned and target.flags.c_contiguous:
            self._launch(table, ops, positions, sources, target, most * pixel)
        elif target.flags.aligned and target.transpose(0, 3, 1, 2).flags.c_contiguous:
            self._launch(self.table(pixel, None, packed, True), ops, positions, sources, target, most * pixel)
        else:  # Kernels write whole images, so other strides are filled from a few images at a time.
            staging = np.empty((2 * launch.get_num_threads(), *shape[1:]), dtype)
            for start in range(0, len(ops), len(staging)):
                part = slice(start, start + len(staging))
                self._launch(table, ops[part], positions[part], sources[part], staging, most * pixel)
                target[part] = staging[: len(ops[part])]

    def several(self, helds: Sequence[Held], ops: Array, positions: Array) -> list[Any]:
        """Images or masks that differ in size, or in anything else. Those with one table share a launch."""
        groups: dict[int, tuple[Array, list[int]]] = {}
        for row, held in enumerate(helds):
            table = self._table_for(held)
            groups.setdefault(id(table), (table, []))[1].append(row)
        results: list[Any] = [None] * len(helds)
        for table, rows in groups.values():
            members, own_ops, pixel = [helds[row] for row in rows], ops[rows], int(table[0, steps.PIXEL_BYTES])
            sources = np.fromiter((held.array for held in members), object, len(rows))
            most, outcomes = self._measure(table, own_ops, sources, members)
            shapes = zip(members, outcomes.tolist(), strict=True)
            made = (
                held.allocate((height, width, pixel), RESULT_DTYPES[size]) for held, (height, width, size) in shapes
            )
            targets = np.fromiter(made, object, len(rows))
            self._launch(table, own_ops, positions[rows], sources, targets, most * pixel)
            for row, held, target in zip(rows, members, targets, strict=True):
                results[row] = held.give_back(target)
        return results
