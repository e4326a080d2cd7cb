"""Images and masks as users hold them, seen as NumPy arrays with the channels last.

Pillow and torch are not imported: whoever has one of their objects has loaded them. Only `ToImage` asks for torch.
"""

import contextlib
import copy
import importlib
import math
import sys
from typing import Any, Literal, TypeAlias

import numpy as np

from fastrand._core import checks, launch, scratch
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.inputs.arrow import from_arrow
from fastrand._kernels.image import convert
from fastrand._kernels.image.steps import MOST_PIXELS

Layout: TypeAlias = Literal["HW", "HWC", "CHW", "NHW", "NHWC", "NCHW"] | None

LAYOUTS = "HW", "HWC", "CHW"
# Axes that move the channels last, and back, by rank.
CHANNELS_LAST, CHANNELS_FIRST = {3: (1, 2, 0), 4: (0, 2, 3, 1)}, {3: (2, 0, 1), 4: (0, 3, 1, 2)}
LEAST_LENT = 100_000  # Pixels. Fewer are quicker to copy out of Pillow.
UINT8 = np.dtype(np.uint8)
DTYPES: dict[int, np.dtype[Any]] = {1: UINT8, 2: np.dtype(np.float16), 4: np.dtype(np.float32)}  # By item size.


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_pil(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def as_tensor(array: Array, like: Any = None) -> Any:
    """A tensor over `array`, of the same subclass as `like`, such as one of torchvision's."""
    try:
        torch = sys.modules.get("torch") or importlib.import_module("torch")
    except ImportError as error:
        raise ImportError("ToImage() makes tensors, so it needs torch; ToImage(numpy=True) makes arrays") from error
    native = array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
    return of_kind(torch.from_numpy(native), like)


def of_kind(tensor: Any, like: Any) -> Any:
    return tensor.as_subclass(type(like)) if type(like) is not type(tensor) and is_tensor(like) else tensor


def check_layout(layout: Layout) -> str | None:
    """The layout of one image. A batch's may be spelled with its N."""
    if layout is None:
        return None
    if not isinstance(layout, str) or layout.removeprefix("N") not in LAYOUTS:
        raise ValueError(f"layout={layout!r} is not one of {', '.join(LAYOUTS)}")
    return layout.removeprefix("N")


def allocate(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Room for a result. A loop reuses that of a batch, whose page faults could cost more than its ops."""
    if len(shape) > 3 and scratch.SMALLEST <= math.prod(shape) * dtype.itemsize <= scratch.LARGEST:
        return scratch.empty(shape, dtype)
    return checks.allocate(shape, dtype, "the result")


class _Holder:
    """How to give a result back in the type that its input had."""

    __slots__ = "form", "name", "original"

    def _read(self, value: Any, name: str) -> Array:
        self.original, self.name, self.form = value, name, "numpy"
        if type(value) is np.ndarray:
            return value
        if is_pil(value):
            self.form = "pil"
            return _from_pillow(value)
        self.form = "torch" if is_tensor(value) else "numpy"
        return as_array(value, name)

    def _wrap(self, array: Array) -> Any:
        if self.form == "torch":
            return as_tensor(array, self.original)
        if self.form == "numpy":
            return array
        pillow = sys.modules["PIL.Image"]
        if array.ndim == 3:  # Pillow keeps four bytes a pixel, and is slow to make them from three.
            wide = np.empty(array.size // 3 * 4, UINT8)
            convert.widen(array.ravel(), wide)
            image = pillow.new("RGB", array.shape[1::-1], None)
            image.frombytes(wide, "raw", "RGBX")
        else:
            image = pillow.fromarray(array)
        if self.original.mode == "P":
            mode = self.original.palette.mode
            image.putpalette(self.original.getpalette(mode), mode)
        image.info = self.original.info.copy()
        return image


class Held(_Holder):
    """An image or a stack of them. `array` is HWC or NHWC, with any strides.

    `layout` and `planar` are the result's axes and its order in memory. They follow the input, so that
    a channels-last tensor stays one, unless `collate` names the type that a `ToImage` asks for.
    """

    __slots__ = "array", "channels_first", "collate", "layout", "planar", "shared"
    shared: Any  # The result, if it is a tensor in shared memory.

    def __init__(
        self,
        value: Any,
        name: str,
        layout: str | None,
        stacked: bool = False,
        floats: bool = False,
        collate: str | None = None,
    ) -> None:
        if type(value) is np.ndarray:
            array, self.original, self.name, self.form = value, value, name, "numpy"
        elif isinstance(value, (list, tuple)):
            _refuse_sample(value, name)
            array = _from_lists(self._read(value, name), name)
        else:
            array = self._read(value, name)
            if self.form == "pil" and value.mode not in ("L", "RGB"):
                raise ValueError(f"{name} has mode {value.mode}, not L or RGB; call its convert('RGB') first")
        self.layout = self._layout_of(array, None if self.form == "pil" else layout, stacked)
        self.array = array = self.inward(array)
        height, width, channels = array.shape[-3:]
        if array.dtype != UINT8 and not (floats and array.dtype.kind == "f" and array.itemsize in DTYPES):
            wanted = "uint8, float16 or float32" if floats else "uint8"
            raise TypeError(
                f"{name} must be {wanted}, not {array.dtype}; convert it, or augment before converting to float"
            )
        if channels != 1 and channels != 3:
            raise ValueError(
                f"{name} must have 1 or 3 channels, but shape {np.shape(value)} read as {'N' * stacked}{self.layout} "
                f"has {channels}; pass layout= if the axes are in another order"
            )
        if not 0 < height * width <= MOST_PIXELS:
            raise ValueError(f"{name} is {height} by {width}, and must have from 1 to {MOST_PIXELS} pixels")
        self.channels_first = self.layout == "CHW" or (self.layout == "HW" and self.form == "torch")
        self.planar = self.channels_first and (
            channels == 1 or array.strides[-2:] != (3 * array.itemsize, array.itemsize)
        )
        self.collate, self.shared = collate, None
        if collate:
            self.form, self.layout, self.planar = collate, "CHW", True

    def _layout_of(self, array: Array, layout: str | None, stacked: bool) -> str:
        rank = array.ndim - stacked
        if rank == 3 and layout != "HW":
            return layout or ("CHW" if self.form == "torch" else "HWC")
        if rank == 2 and (layout == "HW" or not stacked):
            return "HW"
        # A stack of grey images has the rank of one colour image. Do not guess where it could be either.
        if rank == 2 and not layout and self.form != "torch" and array.shape[-1] not in (1, 3):
            return "HW"
        if stacked:
            advice = "NHWC or NCHW; pass layout='HW' for a stack of grey images, and call the policy for one image"
            raise ValueError(f"{self.name} has shape {array.shape}, not {advice}")
        advice = "; use .batch for many images" if rank == 4 else ""
        raise ValueError(f"{self.name} has shape {array.shape}, not {layout or 'HW, HWC or CHW'}{advice}")

    def part(self, rows: int | slice) -> "Held":
        """Some of a stack."""
        part = copy.copy(self)
        part.array = self.array[rows]
        return part

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        """Room for a result, with the channels last whatever their order in memory."""
        if not self.planar:
            return allocate(shape, dtype)
        planes = (*shape[:-3], shape[-1], *shape[-3:-1])
        if len(shape) == 4 and shape[0] and self.collate == "torch" and launch.loader_worker():
            # As torch's own collating does, which saves a copy on the way to the main process.
            storage = sys.modules["torch"].UntypedStorage._new_shared(math.prod(shape) * dtype.itemsize)
            self.shared = as_tensor(np.empty(0, dtype)).new_empty(0).set_(storage).view(planes)
            array: Array = self.shared.numpy()
        else:
            array = allocate(planes, dtype)
        return array.transpose(CHANNELS_LAST[len(shape)])

    def axes(self, channels: int) -> str:
        """The layout of a result with so many channels."""
        if channels == 1:
            return "HW" if self.form == "pil" else self.layout
        return self.layout if self.layout != "HW" else "CHW" if self.channels_first else "HWC"

    def outward(self, result: Array) -> Array:
        """A channels-last result, with the user's axes."""
        if (layout := self.axes(result.shape[-1])) == "HWC":
            return result
        return result[..., 0] if layout == "HW" else result.transpose(CHANNELS_FIRST[result.ndim])

    def inward(self, array: Array, layout: str | None = None) -> Array:
        """An array with the user's axes, seen with the channels last."""
        if (layout := layout or self.layout) == "HWC":
            return array
        return array[..., None] if layout == "HW" else array.transpose(CHANNELS_LAST[array.ndim])

    def give_back(self, result: Array) -> Any:
        """A channels-last result, in the input's type. Pillow has no mode for a normalised image."""
        if self.shared is not None:
            return of_kind(self.shared, self.original)
        array = self.outward(result)
        return array if self.form == "pil" and array.itemsize > 1 else self._wrap(array)


class HeldMask(_Holder):
    """The mask or masks of a `Held`. `planes` is NHWC, where C is the bytes of the dtype.

    One plane is a map of labels, and several are instances. A tensor of one plane could be either: it is
    taken for labels, as torchvision holds those, unless boxes come with it.
    """

    __slots__ = "_after", "before", "dtype", "instances", "planes"

    def __init__(self, value: Any, name: str, image: Held, boxed: bool, collate: str | None) -> None:
        if isinstance(value, dict):
            raise TypeError(f"{name} is a dict, so it is no mask; pass its masks and boxes apart, and keep the rest")
        array = self._read(value, name)
        self.dtype, self.form, rows, size = (
            array.dtype,
            collate or self.form,
            image.array.shape[:-3],
            image.array.shape[-3:-1],
        )
        own = array.shape[len(rows) :]
        if len(own) < 2:
            way = "keep it out of the call, as in `policy(image), label`" if name == "mask" else "pass it as labels="
            raise TypeError(f"{name} has shape {array.shape}, so it is no mask; if it is a label, {way}")
        if array.dtype.kind not in "biuf" or array.itemsize > 8:
            raise TypeError(f"{name} must hold booleans, integers or real numbers, not {array.dtype}")
        self._after = (1,) if own == (*size, 1) and not (image.channels_first and own[1:] == size) else ()
        if len(own) > 3 or (len(own) == 3 and not self._after and own[1:] != size):
            raise ValueError(
                f"{name} must have 1 channel, or be instance masks of shape (N, {size[0]}, {size[1]}), not {own}"
            )
        if len(own) == 2 and own != size:
            advice = "; pass boxes as boxes=" if own[1] == 4 else ""
            raise ValueError(f"{name} is {own[0]} by {own[1]}, but {image.name} is {size[0]} by {size[1]}{advice}")
        self.before = array.shape[: array.ndim - 2 - len(self._after)]
        self.instances = len(self.before) > len(rows) and (own[0] != 1 or boxed or not image.channels_first)
        self.planes: Array = array.reshape(math.prod(self.before), *size, 1).view(UINT8)

    def give_back(self, planes: Array, rows: tuple[int, ...] = ()) -> Any:
        """The result, in the input's type. It may be that of several `rows` like this one."""
        return self._wrap(planes.view(self.dtype).reshape(*rows, *self.before, *planes.shape[1:3], *self._after))


def _from_pillow(image: Any) -> Array:
    """Pillow lends its own memory through Arrow, if that is one block without gaps. Anything else it copies."""
    if image.mode == "RGB" and image.width * image.height >= LEAST_LENT and hasattr(image, "__arrow_c_array__"):
        image.load()
        if not image.readonly and sys.modules["PIL.Image"].core.get_alignment() == 1:
            with contextlib.suppress(ValueError):  # There are several blocks.
                column: Any = from_arrow(image)
                pixels: Array = column.dense().reshape(image.height, image.width, 4)
                return pixels[..., :3]
    return np.asarray(image)


def _refuse_sample(value: Any, name: str) -> None:
    if len(value) > 1 and np.ndim(value[0]) > 1 and np.shape(value[1]) != np.shape(value[0]):
        raise TypeError(f"{name} is a sample, not an image; pass its parts to batch as masks=, boxes= or labels=")


def _from_lists(array: Array, name: str) -> Array:
    """Nested lists have no dtype of their own to be wrong."""
    if array.dtype.kind != "i":
        return array
    if array.size and not 0 <= array.min() <= array.max() <= 255:
        raise ValueError(f"{name} has values outside 0 to 255")
    return array.astype(UINT8)
