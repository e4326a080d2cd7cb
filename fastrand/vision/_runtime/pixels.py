"""Running a plan's built-in ops on images and masks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastrand._core import checks, launch
from fastrand._core.compile import Address, Array
from fastrand._core.inputs import as_array
from fastrand._kernels.image import chain, steps
from fastrand._policy.program import Program
from fastrand.vision._runtime.holders import DTYPES, UINT8, Held, HeldMask, allocate, is_tensor
from fastrand.vision._runtime.mixing import is_whole
from fastrand.vision._runtime.setups import Setups
from fastrand.vision._runtime.step import Step

# Given a stack of finished images and one to write, which may be the same.
Finish: TypeAlias = Callable[[Array, Array], None]

IMAGE_NANOSECONDS, BYTE_NANOSECONDS = 200, 0.05  # For each op that may run.
PIXELS = {1: frozenset([1]), 3: frozenset([3])}


class Sizes(NamedTuple):
    """What `chain.measure` found."""

    outcomes: Array
    room: int
    work: int


def check_out(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any], inputs: Sequence[Array]) -> Array:
    """`out` as a NumPy array, if it can take such a result."""
    if not isinstance(out, np.ndarray) and not is_tensor(out):
        raise TypeError(f"out must be a NumPy array or a tensor, not {type(out).__name__}")
    array = checks.check_out(as_array(out, "out"), dtype, shape)
    if any(np.shares_memory(array, source) for source in inputs):
        raise ValueError("out overlaps the input, which is never modified; pass a separate array")
    return array


def _in_words(outcome: Sequence[int]) -> str:
    height, width, channels, itemsize = outcome
    return f"{height} by {width} {'grey' if channels == 1 else 'colour'} {DTYPES[itemsize]}"


def _common(outcomes: Array, advice: str) -> list[int]:
    """The height, width, channels and item size that all results have."""
    if outcomes.tobytes() != outcomes[0].tobytes() * len(outcomes):
        row = int((outcomes != outcomes[0]).any(axis=1).argmax())
        first, other = outcomes[[0, row]].tolist()
        advice = "convert the images to one mode" if first[:2] + first[3:] == other[:2] + other[3:] else advice
        raise ValueError(f"result 0 is {_in_words(first)} and result {row} is {_in_words(other)}; {advice}")
    return list(outcomes[0].tolist())


def _listed(arrays: Sequence[Array]) -> Array:
    """Images as `frame_of` takes them."""
    return arrays[0] if len(arrays) == 1 and arrays[0].ndim == 4 else np.fromiter(arrays, object, len(arrays))


class Painter:
    """Runs one program."""

    def __init__(self, program: Program) -> None:
        self._program, self.setups = program, Setups(program)
        own = [op for op in program.ops if isinstance(op, Step)]
        self._is_plain = all(step.kind <= steps.WHOLE and not step.weights for step in own)
        self._is_idle = all(step.kind == steps.SKIP for step in own)

    def measure(self, setup: Address, ops: Array, words: Array, sources: Array, helds: Sequence[Any]) -> Sizes:
        outcomes = np.empty((len(ops), chain.OUTCOME), np.int64)
        fault, row, op = chain.measure(setup, ops, words, id(sources), outcomes)
        if fault == chain.FINE:
            return Sizes(outcomes, row, op)
        name, step, image = self._program.names[op], self._program.ops[op], helds[min(row, len(helds) - 1)].name
        height, width, channels, itemsize = outcomes[row].tolist()
        if fault == chain.DOES_NOT_FIT:
            way = "add padding, or pass pad_if_needed=True"
            raise ValueError(f"{name} is larger than what it gets from {image} ({height} by {width}); {way}")
        if fault == chain.TOO_LARGE:
            raise ValueError(f"{name} would make {image} {height} by {width}, which is over {steps.MOST_PIXELS} pixels")
        if step.channels not in (None, channels):
            raise ValueError(f"{name} has values for {step.channels} channels, but the image has {channels}")
        way = "its value must be a whole number from 0 to 255" if itemsize == 1 else "it needs uint8"
        raise ValueError(f"{name} cannot take {image} as {_in_words(outcomes[row].tolist())}; {way}")

    def _launch(self, setup: Address, ops: Array, words: Array, sources: Array, targets: Array, sizes: Sizes) -> None:
        each = (IMAGE_NANOSECONDS + BYTE_NANOSECONDS * sizes.room) * ops.shape[1]
        arguments = chain.row_address(), setup, ops, words, id(sources), id(targets), sizes.room
        chain.run(len(ops), each, *arguments, scratch=chain.scratch_words(sizes.room, sizes.work))

    def _setup(self, helds: Sequence[Held], planar: bool) -> Address:
        if len(helds) == 1:
            array = helds[0].array
            return self.setups.images(PIXELS[array.shape[-1]], array.itemsize, array.flags.c_contiguous, planar)
        pixels = frozenset(held.array.shape[-1] for held in helds)
        packed = all(held.array.flags.c_contiguous for held in helds)
        return self.setups.images(pixels, helds[0].array.itemsize, packed, planar)

    def one(self, held: Held, ops: Array, words: Array) -> Array:
        """One image, under a plan of one row."""
        source, setup = held.array, self._setup((held,), held.planar)
        if self._is_plain and source.itemsize == 1:
            sizes, result = Sizes(ops, source.size, 0), held.allocate(source.shape, UINT8)
        else:
            sizes = self.measure(setup, ops, words, source, (held,))
            *shape, itemsize = sizes.outcomes[0].tolist()
            result = held.allocate(tuple(shape), DTYPES[itemsize])
            if source.itemsize > 1:
                result[...] = source
        self._launch(setup, ops, words, source, result, sizes)
        return result

    def several(self, helds: Sequence[Held], ops: Array, words: Array) -> list[Array]:
        """Images that differ in size, or in anything else. Those with one setup share a launch."""
        groups: dict[tuple[bool, int], list[int]] = {}
        for row, held in enumerate(helds):
            groups.setdefault((held.planar, held.array.itemsize), []).append(row)
        results: list[Any] = [None] * len(helds)
        for (planar, itemsize), rows in groups.items():
            members, own = [helds[row] for row in rows], (ops[rows], words[rows])
            setup, sources = self._setup(members, planar), _listed([held.array for held in members])
            sizes = self.measure(setup, *own, sources, members)
            for row, held, (*shape, size) in zip(rows, members, sizes.outcomes.tolist(), strict=True):
                results[row] = held.allocate(tuple(shape), DTYPES[size])
                if itemsize > 1:
                    results[row][...] = held.array
            self._launch(setup, *own, sources, _listed([results[row] for row in rows]), sizes)
        return results

    def measure_stack(self, helds: Sequence[Held], ops: Array, words: Array, advice: str) -> tuple[Sizes, list[int]]:
        """For one stack, or single images whose results are to be stacked. The list is their common outcome."""
        first, sources = helds[0], _listed([held.array for held in helds])
        for held in helds[1:]:
            if (held.layout, held.array.itemsize) != (first.layout, first.array.itemsize):
                raise ValueError(f"{held.name} and {first.name} differ in layout or channels, or in dtype; {advice}")
        if not len(ops):  # With no row to go by, the shape is what the ops that always run would give.
            ops = np.array([[op for op, entry in enumerate(self._program.entries) if entry.certain]], np.int32)
            words = np.zeros(ops.shape, np.uint64)
        sizes = self.measure(self._setup(helds, first.planar), ops, words, sources, helds)
        return sizes, _common(sizes.outcomes, advice)

    def fill(
        self, helds: Sequence[Held], ops: Array, words: Array, sizes: Sizes, target: Array, finish: Finish | None
    ) -> None:
        """Write what `measure_stack` measured to a channels-last `target` of any strides."""
        sources, floats = _listed([held.array for held in helds]), helds[0].array.itemsize > 1
        if not is_whole(target):  # Kernels write whole images, so a few at a time go by way of a copy.
            staging = np.empty(
                (len(ops) if finish else 2 * launch.get_num_threads(), *target.shape[1:]), DTYPES[target.itemsize]
            )
            for start in range(0, len(ops), max(len(staging), 1)):
                part = slice(start, start + len(staging))
                some = [helds[0].part(part)] if sources.ndim == 4 else helds[part]
                self.fill(some, ops[part], words[part], sizes, staging[: len(ops[part])], finish)
                target[part] = staging[: len(ops[part])]
            return
        planar = not target.flags.c_contiguous
        only_mixes = self._is_idle and sources.ndim == 4
        if finish and only_mixes and checks.is_plain(sources.transpose(0, 3, 1, 2) if planar else sources):
            finish(sources, target)
            return
        if floats:
            for row, source in enumerate(sources):
                target[row] = source
        self._launch(self._setup(helds, planar), ops, words, sources, target, sizes)
        if finish:
            finish(target, target)

    def masks(self, helds: Sequence[HeldMask], ops: Array, words: Array, targets: Sequence[Array]) -> None:
        """Fill the planes of each mask: one stack of them, or one mask for each row of the plan."""
        groups: dict[Address, list[int]] = {}
        for i, held in enumerate(helds):
            groups.setdefault(self.setups.masks(held.dtype, held.instances, held.planes.flags.c_contiguous), []).append(
                i
            )
        for setup, members in groups.items():
            if len(helds) == 1:
                sources, results = helds[0].planes, targets[0]
                each = len(sources) // max(len(ops), 1)
                own = (ops, words) if each == 1 else (ops.repeat(each, 0), words.repeat(each, 0))
            else:
                sources = _listed([plane for i in members for plane in helds[i].planes])
                results = _listed([plane for i in members for plane in targets[i]])
                rows = np.repeat(members, [len(helds[i].planes) for i in members])
                own = ops[rows], words[rows]
            self._launch(setup, *own, sources, results, self.measure(setup, *own, sources, helds))


def mask_room(held: HeldMask, height: int, width: int, rows: int = 1) -> Array:
    """Room for the result of a mask, or of several like it."""
    return allocate((rows * len(held.planes), height, width, held.dtype.itemsize), UINT8)
