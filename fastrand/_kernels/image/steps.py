"""What a routine is, and how a policy's ops are laid out for `chain`.

A routine does one op to one image::

    routine(step, source, target, height, width, u, v) -> 0

`source` and `target` are packed bytes (row by row, channels together) that do not overlap.
`step` is the op's row of the table below, and `u` and `v` are two random uint32. Each routine is
compiled apart, for one size of pixel, when a policy first needs it.
"""

from collections.abc import Callable
from typing import TypeAlias

from numba import types

from fastrand._core.compile import bind, by_address

Routine: TypeAlias = Callable[..., int]

# Bytes in a pixel: 1 or 3 for an image, the item size for a mask. `address` replaces it.
PIXEL = 3

# The table has a row of int64 for each op. FILL holds a pixel's bytes, and from NUMBERS on come float64 bits.
KIND, ROUTINE, FILL, NUMBERS, COLUMNS = 0, 1, 2, 3, 9
# Row 0 is for "no op". Its spare columns hold the pixel size and routines that the chain itself may need, or 0.
PIXEL_BYTES, GATHER, SCATTER, LOOK_UP = 1, 2, 3, 4

# What the lookup tables are, when a COUNTED op gets them.
UNTOUCHED, REMAPPED, REMAPPED_AND_COUNTED = 0, 1, 2

SKIP = 0
POINT = 1  # Maps each byte alike, so it can be run on lookup tables in place of the image.
COUNTED = 2  # Updates the lookup tables in `target`, from the histograms of `source`.
RANGED = 3  # Writes fresh lookup tables to `target`.
WHOLE = 4  # Writes an image of the same size.
CROP = 5  # Writes an image whose height and width are its first two numbers, from one padded by the next four.
FLOAT = 6  # Writes the float32 result, in planes if `u` is 1. Nothing may follow it.

MOST_PIXELS = 2**31 - 1  # Coordinates and counts are 32 bits wide.

BYTES, WORDS = types.uint8[::1], types.int64[::1]


_compiled: dict[tuple[Routine, int], by_address] = {}


def address(routine: Routine, pixel: int) -> int:
    """Compile a routine for pixels of this many bytes. The code stays loaded."""
    if (routine, pixel) not in _compiled:
        _compiled.setdefault((routine, pixel), by_address(bind(routine, PIXEL=pixel)))
    return _compiled[routine, pixel].address(WORDS, BYTES, BYTES, *[types.int64] * 4)
