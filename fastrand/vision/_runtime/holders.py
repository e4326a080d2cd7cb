"""Images and masks as users hold them, seen as NumPy arrays with the channels last.

Pillow and torch are never imported: whoever has one of their objects has loaded them.
"""

import sys
from typing import Any, Literal, TypeAlias

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._kernels.image import convert
from fastrand._kernels.image.steps import MOST_PIXELS

Layout: TypeAlias = Literal["HW", "HWC", "CHW", "NHW", "NHWC", "NCHW"] | None

LAYOUTS = "HW", "HWC", "CHW"
# Axes that move the channels last, and back, by rank.
CHANNELS_LAST, CHANNELS_FIRST = {3: (1, 2, 0), 4: (0, 2, 3, 1)}, {3: (2, 0, 1), 4: (0, 3, 1, 2)}
UINT8 = np.dtype(np.uint8)


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_pil(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def check_layout(layout: Layout) -> str | None:
    """The layout of one image. A batch's may be spelled with its N."""
    if layout is None:
        return None
    if not isinstance(layout, str) or layout.removeprefix("N") not in LAYOUTS:
        raise ValueError(f"layout={layout!r} is not one of {', '.join(LAYOUTS)}")
    return layout.removeprefix("N")


class Held:
    """An image or a mask, or a stack of either, and how to give back a result in the same form.

    `array` is HWC, or NHWC for a stack, with any strides. A mask's channels are the bytes of its dtype.
    """

    __slots__ = "array", "dtype", "form", "layout", "mask_dtype", "name", "original", "planar"

    def __init__(self, value: Any, name: str, layout: str | None, stacked: bool = False, mask: bool = False) -> None:
        self.original, self.name = value, name
        if type(value) is np.ndarray:
            array, self.form = value, "numpy"
        elif is_pil(value):
            if not mask and value.mode not in ("L", "RGB"):
                raise ValueError(f"{name} has mode {value.mode}, not L or RGB; call its convert('RGB') first")
            array, self.form, layout = np.asarray(value), "pil", None
        else:
            self.form = "torch" if is_tensor(value) else "numpy"
            array = as_array(value, name)
            if isinstance(value, list | tuple) and not mask:
                array = _from_lists(array, name)
        self.dtype, self.mask_dtype = array.dtype, None
        self.layout = self._layout_of(array, layout, stacked, mask)
        array = self.inward(array)
        height, width, channels = array.shape[-3:]
        if mask:
            if self.dtype.kind not in "biuf" or self.dtype.itemsize > 8:
                raise TypeError(f"{name} must hold booleans, integers or real numbers, not {self.dtype}")
            self.mask_dtype = self.dtype
        elif self.dtype != UINT8:
            raise TypeError(
                f"{name} must be uint8, not {self.dtype}; convert it, or augment before converting to float"
            )
        if channels != 1 and (mask or channels != 3):
            allowed = "1 channel" if mask else "1 or 3 channels"
            raise ValueError(
                f"{name} must have {allowed}, but shape {np.shape(value)} read as {'N' * stacked}{self.layout} "
                f"has {channels}; pass layout= if the axes are in another order"
            )
        if not 0 < height * width <= MOST_PIXELS:
            raise ValueError(f"{name} is {height} by {width}, and must have from 1 to {MOST_PIXELS} pixels")
        # A result is laid out in memory as its input is, so a channels-last tensor stays one.
        self.planar = channels == 3 and self.layout == "CHW" and array.strides[-2:] != (3, 1)
        self.array: Array = array.view(UINT8) if mask else array

    def _layout_of(self, array: Array, layout: str | None, stacked: bool, mask: bool) -> str:
        rank = array.ndim - stacked
        if rank == 3 and layout != "HW":
            return layout or ("CHW" if self.form == "torch" else "HWC")
        if rank == 2 and (layout == "HW" or mask or not stacked):
            return "HW"
        # A stack of grey images has the rank of one colour image. Do not guess where it could be either.
        if rank == 2 and not layout and self.form != "torch" and array.shape[-1] not in (1, 3):
            return "HW"
        if stacked:
            advice = "NHWC or NCHW; pass layout='HW' for a stack of grey images, and call the policy for one image"
            raise ValueError(f"{self.name} has shape {array.shape}, not {advice}")
        advice = "; use .batch for many images" if rank == 4 else ""
        raise ValueError(f"{self.name} has shape {array.shape}, not {layout or 'HW, HWC or CHW'}{advice}")

    def allocate(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """Room for a result, with the channels last whatever their order in memory."""
        if not self.planar:
            return checks.allocate(shape, dtype, "the result")
        planes = checks.allocate((*shape[:-3], shape[-1], *shape[-3:-1]), dtype, "the result")
        return planes.transpose(CHANNELS_LAST[len(shape)])

    def outward(self, result: Array) -> Array:
        """A channels-last result, with the input's axes."""
        if self.mask_dtype is not None:
            result = result.view(self.mask_dtype)
        if self.layout == "HWC":
            return result
        return result[..., 0] if self.layout == "HW" else result.transpose(CHANNELS_FIRST[result.ndim])

    def inward(self, array: Array) -> Array:
        """An array with the input's axes, seen with the channels last."""
        if self.layout == "HWC":
            return array
        return array[..., None] if self.layout == "HW" else array.transpose(CHANNELS_LAST[array.ndim])

    def give_back(self, result: Array) -> Any:
        """A channels-last result, in the input's type. Pillow has no mode for a normalised image."""
        array = self.outward(result)
        if self.form == "torch":
            return sys.modules["torch"].from_numpy(array)
        if self.form == "numpy" or array.dtype != self.dtype:
            return array
        pillow = sys.modules["PIL.Image"]
        if array.ndim == 3:  # Pillow keeps four bytes a pixel, and is slow to make them from three.
            wide = np.empty(array.size // 3 * 4, UINT8)
            convert.widen(array.ravel(), wide)
            image = pillow.frombytes("RGB", array.shape[1::-1], wide, "raw", "RGBX")
        else:
            image = pillow.fromarray(array)
        if self.original.mode == "P":
            mode = self.original.palette.mode
            image.putpalette(self.original.getpalette(mode), mode)
        image.info = self.original.info.copy()
        return image


def _from_lists(array: Array, name: str) -> Array:
    """Nested lists have no dtype of their own to be wrong."""
    if array.dtype.kind != "i":
        return array
    if array.size and not 0 <= array.min() <= array.max() <= 255:
        raise ValueError(f"{name} has values outside 0 to 255")
    return array.astype(UINT8)
