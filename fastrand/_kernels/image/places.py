"""Where the ops that move pixels put them: the shape that comes out, and the map of coordinates.

Each is a `place` of `steps`. A job comes with its new height and width set to the old ones.
"""

import math

import numpy as np

from fastrand._core import vmath
from fastrand._core.compile import helper, i64, inline
from fastrand._kernels.image.steps import Record, draw

FITS, TOO_SMALL = 1, 0
# A fraction such as 0.29 of 100 pixels falls a rounding error short of the 29 that was meant.
NUDGE = 1 + 2.0**-48
ATTEMPTS = 10
BOX_DRAWS = 2 + 2 * ATTEMPTS
FAR = 2.0**40  # Beyond any side, and well within an int64.


@inline
def _scale(job: Record, xx: float, x0: float, yy: float, y0: float) -> None:
    job.xx, job.xy, job.x0, job.yx, job.yy, job.y0 = xx, 0.0, x0, 0.0, yy, y0


@helper
def _show(job: Record, top: int, left: int, tall: int, wide: int) -> int:
    """Stretch a window of the source over the whole result."""
    job.top, job.left, job.tall, job.wide = top, left, tall, wide
    job.full_height, job.full_width, job.cut_top, job.cut_left = job.new_height, job.new_width, 0, 0
    across, down = job.new_width / wide, job.new_height / tall
    _scale(job, across, -left * across, down, -top * down)
    return FITS


@inline
def _take_size(step: Record, job: Record) -> None:
    job.new_height, job.new_width = step.numbers[0], step.numbers[1]


def flip_horizontally(step: Record, job: Record) -> int:
    _scale(job, -1.0, float(job.width), 1.0, 0.0)
    return FITS


def flip_vertically(step: Record, job: Record) -> int:
    _scale(job, 1.0, 0.0, -1.0, float(job.height))
    return FITS


@inline
def origins(step: Record, job: Record) -> tuple[float, float, float, float, float, float]:
    """The (a, b, c, d, e, f) of a warp: point (x, y) comes from (a x + b y + c, d x + e y + f).

    The numbers are a, b, d, e, and whether c and f keep the centre in place rather than the top-left corner.
    """
    a, b, d, e, centred = step.numbers[0], step.numbers[1], step.numbers[2], step.numbers[3], step.numbers[4]
    x, y = centred * job.width / 2, centred * job.height / 2
    return a, b, a * -x + b * -y + x, d, e, d * -x + e * -y + y


def warp(step: Record, job: Record) -> int:
    a, b, c, d, e, f = origins(step, job)  # Its determinant is 1.
    job.xx, job.xy, job.x0, job.yx, job.yy, job.y0 = e, -b, b * f - e * c, -d, a, d * c - a * f
    return FITS


def translate(step: Record, job: Record) -> int:
    right_share, down_share, right, down = step.numbers[0], step.numbers[1], step.numbers[2], step.numbers[3]
    top, left = -i64(down_share * job.height * NUDGE + down), -i64(right_share * job.width * NUDGE + right)
    return _show(job, top, left, job.height, job.width)


@inline
def _offsets(side: int, size: int, before: float, after: float, pads_if_needed: float) -> tuple[int, int]:
    """The first place where a crop can start on one axis, and how many there are."""
    slack = side + i64(before) + i64(after) - size
    more = max(-slack, 0) if pads_if_needed else 0  # At each end.
    return -i64(before) - more, slack + 2 * more + 1


def random_crop(step: Record, job: Record) -> int:
    _take_size(step, job)
    left, top, right, bottom = step.numbers[2], step.numbers[3], step.numbers[4], step.numbers[5]
    pads_if_needed = step.numbers[6]
    y, tops = _offsets(job.height, job.new_height, top, bottom, pads_if_needed)
    x, lefts = _offsets(job.width, job.new_width, left, right, pads_if_needed)
    if min(tops, lefts) < 1:
        return TOO_SMALL
    y, x = y + i64(draw(job.word, i64(0)) * tops), x + i64(draw(job.word, i64(1)) * lefts)
    return _show(job, y, x, job.new_height, job.new_width)


@inline
def _centred(slack: int) -> int:
    """Half of it, rounded as torchvision does: to even when cropping, and towards zero when padding."""
    return i64(np.rint(slack / 2) if slack > 0 else slack / 2)


def center_crop(step: Record, job: Record) -> int:
    _take_size(step, job)
    top, left = _centred(job.height - job.new_height), _centred(job.width - job.new_width)
    return _show(job, top, left, job.new_height, job.new_width)


def resize(step: Record, job: Record) -> int:
    """The numbers are the height and width; or, if those are 0, the short side and a cap on the long one."""
    _take_size(step, job)
    if not job.new_height:
        wanted, cap = step.numbers[2], step.numbers[3]
        short, long = float(min(job.height, job.width)), float(max(job.height, job.width))
        if wanted:
            short, long = wanted, np.floor(wanted * long / short)
        if long > cap or not wanted:
            short, long = max(np.floor(cap * short / long), 1.0), cap
        job.new_height, job.new_width = (long, short) if job.width <= job.height else (short, long)
    return _show(job, i64(0), i64(0), job.height, job.width)


@inline
def _whole(length: float) -> int:
    return i64(np.rint(min(length, FAR)))


@helper
def random_box(step: Record, job: Record, margin: int) -> bool:
    """Set the window to the first of ten boxes that has from `1 - margin` to `side - margin` pixels each way.

    From the third, the numbers are the range of its share of the area, and of the logarithm of width over height.
    """
    least, most, narrowest, widest = step.numbers[2], step.numbers[3], step.numbers[4], step.numbers[5]
    for index in range(2, BOX_DRAWS, 2):
        area = job.height * job.width * (least + (most - least) * draw(job.word, index))
        ratio = vmath.exp(narrowest + (widest - narrowest) * draw(job.word, index + 1))
        job.tall, job.wide = _whole(math.sqrt(area / ratio)), _whole(math.sqrt(area * ratio))
        if 0 < job.tall + margin <= job.height and 0 < job.wide + margin <= job.width:
            job.top = i64(draw(job.word, i64(0)) * (job.height - job.tall + 1))
            job.left = i64(draw(job.word, i64(1)) * (job.width - job.wide + 1))
            return True
    return False


def random_resized_crop(step: Record, job: Record) -> int:
    _take_size(step, job)
    if random_box(step, job, i64(0)):
        return _show(job, job.top, job.left, job.tall, job.wide)
    narrowest, widest = step.numbers[6], step.numbers[7]  # The largest central box of an allowed ratio.
    tall = max(min(_whole(job.width / narrowest), job.height), 1)
    wide = max(min(_whole(job.height * widest), job.width), 1)
    return _show(job, (job.height - tall) // 2, (job.width - wide) // 2, tall, wide)
