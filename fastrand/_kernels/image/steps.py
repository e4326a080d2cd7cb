"""The records that describe an op, and one use of it.

A STEP is an op with its arguments settled. A JOB is that op on one image. Two functions work on them::

    place(step, job) -> whether the op fits the image
    routine(step, job, source, target) -> 0

`place` alone says what shape comes out and where each point goes, so images, masks and boxes agree.
`source` and `target` are packed bytes (row by row, channels together) that do not overlap. Each
function is compiled apart, for one size of pixel, when a policy first needs it.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np

from fastrand._core.compile import Address, Unsigned, bind, by_address, i64, inline, u64

Record: TypeAlias = Any
Routine: TypeAlias = Callable[..., int]

# Bytes in a pixel: 1 or 3 for an image, the item size for a mask. `address` replaces it.
PIXEL = 3
MOST_PIXELS = 2**31 - 1  # Coordinates and counts are 32 bits wide.

# The kinds of step.
SKIP = 0
POINT = 1  # Maps each byte alike, so it can be run on lookup tables in place of the image.
COUNTED = 2  # Updates the lookup tables in `target`, from the histograms of `source`.
RANGED = 3  # Writes fresh lookup tables to `target`.
WHOLE = 4  # Writes another image.
ERASE = 5  # The same; or, after FLOAT, changes the result in place.
RESHAPE = 6  # Writes an image of another shape, as do all the rest.
CROP = 7  # Cuts out a window, and fills what hangs over.
RESIZE = 8  # Also does the work of a CROP that follows it.
FLOAT = 9  # Writes the result as floats.

# What the lookup tables are, when a COUNTED op gets them.
UNTOUCHED, REMAPPED, REMAPPED_AND_COUNTED = 0, 1, 2


def _words(*names: str) -> list[tuple[str, Any]]:
    return [(name, np.int64) for name in names]


STEP = np.dtype(
    [
        *_words("kind", "routine", "place", "finish"),  # `finish` is a second routine, for the first to call.
        *_words("takes"),  # The sum of the item sizes that it works on; 0 if it does not suit the pixel.
        *_words("pixel", "itemsize"),  # Of its result. An item size of 0 leaves that as it was.
        *_words("fill"),  # The bytes of the pixel that comes in from outside.
        *_words("weights"),  # For a filter, a bound on those that it needs beyond a few for each line; else 0.
        ("numbers", np.float64, 10),
    ],
    align=True,
)
JOB = np.dtype(
    [
        *_words("height", "width", "pixel", "itemsize"),  # Of what the op gets.
        ("word", np.uint64),  # Its random bits; see `draw`.
        *_words("new_height", "new_width", "fill"),
        *_words("top", "left", "tall", "wide"),  # The window of the source that it shows, which may hang over.
        *_words("full_height", "full_width", "cut_top", "cut_left"),  # A resize's size, and where a crop falls in it.
        *[(name, np.float64) for name in ("xx", "xy", "x0", "yx", "yy", "y0")],  # New x = xx x + xy y + x0.
        *_words("first_row"),  # Of the result, where `target` is only a band of it.
        *_words("planar"),  # Whether floats are written a channel at a time.
        *_words("tables", "counts", "state"),  # For the ops that use lookup tables.
        *_words("work", "down", "across", "down_first"),  # For filters; see `separable`.
    ],
    align=True,
)

GOLDEN, SCRAMBLERS = u64(0x9E3779B97F4A7C15), (u64(0xBF58476D1CE4E5B9), u64(0x94D049BB133111EB))


@inline
def bits_after(word: Unsigned, index: int) -> Unsigned:
    """Output `index` of the SplitMix64 stream that `word` seeds. Stored plans rely on it never changing."""
    bits = word + u64(index + 1) * GOLDEN
    bits = (bits ^ bits >> u64(30)) * SCRAMBLERS[0]
    bits = (bits ^ bits >> u64(27)) * SCRAMBLERS[1]
    return bits ^ bits >> u64(31)


@inline
def draw(word: Unsigned, index: int) -> float:
    """One of an op's uniform numbers on [0, 1). A plan holds the first two, and they seed the rest."""
    bits = word if index < 2 else bits_after(word, index)
    return i64(bits << u64(32) >> u64(32) if index == 0 else bits >> u64(32)) * 2.0**-32


@inline
def magnitude(step: Record, job: Record) -> float:
    """Uniform between a step's first two numbers, which are equal if it is not random."""
    chosen: float = step.numbers[0] + (step.numbers[1] - step.numbers[0]) * draw(job.word, i64(0))
    return chosen


RECORDS, BYTES = (numba.from_dtype(STEP), numba.from_dtype(JOB)), numba.uint8[::1]

_compiled: dict[tuple[Routine, int], by_address] = {}


def _compile(function: Routine, pixel: int, *argument_types: Any) -> Address:
    if (function, pixel) not in _compiled:
        _compiled.setdefault((function, pixel), by_address(bind(function, PIXEL=pixel) if pixel else function))
    return _compiled[function, pixel].address(*argument_types)


def address(routine: Routine | None, pixel: int = 0) -> Address:
    """Compile a routine, once for each size of pixel if it uses PIXEL. The code stays loaded."""
    if routine is None:
        return 0
    return _compile(routine, pixel * ("PIXEL" in routine.__code__.co_names), *RECORDS, BYTES, BYTES)


def place_address(place: Routine | None) -> Address:
    return 0 if place is None else _compile(place, 0, *RECORDS)
