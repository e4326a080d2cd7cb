"""Resizing with Pillow's weights, and Gaussian blur with torchvision's."""

import numpy as np

from fastrand._core import vmath
from fastrand._core.compile import Address, Array, f64, helper, i32, i64, inline, u64
from fastrand._core.llvm.intrinsics import call, leading_zeros, memory_at, stack
from fastrand._kernels.image.copies import REFLECT, folded, paint
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.separable import LINE, LINE_BYTES, kept
from fastrand._kernels.image.steps import PIXEL, Record, magnitude

FEWEST_BITS, MOST_BITS = 14, 22  # In a weight's fraction. It must fit an int16, and a sum an int32.
LONGEST_BLUR = 1023
TILE, BATCH = 1024, 128


@inline
def _clip(x: float, most: float) -> float:
    x = x if x > 0.0 else 0.0
    return x if x < most else most


@inline
def _weight(line: float, centre: float, shrink: float, cubic: float, side: int, antialias: float) -> float:
    """A triangle; or, if `cubic` is not 0, Keys's cubic with that slope at 1.

    With antialiasing, what hangs over an edge is dropped. Without, it goes to the line at the edge.
    """
    x = abs((line - centre + 0.5) * shrink)
    near, far = ((cubic + 2.0) * x - (cubic + 3.0)) * x * x + 1.0, (((x - 5.0) * x + 8.0) * x - 4.0) * cubic
    weight = (near if cubic else 1.0 - x) if x < 1.0 else far if x < 2.0 else 0.0
    return 0.0 if (antialias != 0) & ((line < 0) | (line >= side)) else weight


@helper
def _describe(
    step: Record, lines: Array, first: int, start: int, side: int, size: int, lean: int, at: Address
) -> Address:
    """Fill the lines from `first` on of a resize of `side` lines from `start` to `size`. Returns the weights' end.

    Running totals are rounded, so that the weights add up exactly. What that can cost a sum is added
    to it in one pass and taken away in the other, as `lean` says. So the two passes never both err
    the same way from Pillow's.
    """
    cubic, antialias, scale = step.numbers[8], step.numbers[9], side / size
    stretch = max(scale, 1.0) if antialias else 1.0
    reach, shrink = (2.0 if cubic else 1.0) * stretch, 1.0 / stretch
    shift = min(FEWEST_BITS + 63 - leading_zeros(u64(stretch)), MOST_BITS)
    taps = i64(np.ceil(2 * reach))
    room = min(taps, side) + 1
    # A batch of lines takes each tap together, in vectors. All of these hold one number for each line.
    centres, lows, units = stack(BATCH, np.float64), stack(BATCH, np.float64), stack(BATCH, np.float64)
    running, given, errors = stack(BATCH, np.float64), stack(BATCH, np.float64), stack(BATCH, np.float64)
    parts, slots = stack(BATCH, np.int32), stack(BATCH, np.int32)
    for done in range(0, len(lines), BATCH):
        count = min(BATCH, len(lines) - done)
        weights = memory_at(at, count * room, np.int16)
        for i in range(len(weights)):
            weights[i] = 0
        for i in range(count):
            centres[i] = (f64(i32(first + done + i)) + 0.5) * scale
            lows[i], units[i], running[i], given[i], errors[i] = np.floor(centres[i] - reach + 0.5), 0, 0, 0, 0
        for tap in range(taps):
            for i in range(count):
                units[i] += _weight(lows[i] + tap, centres[i], shrink, cubic, side, antialias)
        for i in range(count):
            units[i] = (1 << shift) / units[i]
        for tap in range(taps):
            for i in range(count):
                running[i] += _weight(lows[i] + tap, centres[i], shrink, cubic, side, antialias) * units[i]
                rounded = np.rint(running[i])
                parts[i], given[i], errors[i] = rounded - given[i], rounded, errors[i] + abs(running[i] - rounded)
                slots[i] = _clip(lows[i] + tap, side - 1.0) - _clip(lows[i], side - 1.0)
            for i in range(count):
                weights[u64(i * room + slots[i])] += parts[i]
        for i in range(count):
            line, low = lines[u64(done + i)], i64(max(lows[i], 0.0))
            line.first, line.count = start + low, min(i64(centres[i] + reach + 0.5) - low, side - low, slots[i] + 1)
            line.weights, line.shift = at + 2 * i * room, shift
            weights[u64(i * room + line.count)] = 0
            line.bias = (1 << shift - 1) + lean * min(i64(256 * errors[i] + 0.999), 1 << shift - 3)
        at += 2 * len(weights)
    return at


@helper
def _keep(job: Record, target: Array) -> tuple[int, int, int, int]:
    """The first row and column that are kept, and their counts. Any rest of the target is filled."""
    top, height = kept(job.cut_top, job.new_height, job.full_height)
    left, width = kept(job.cut_left, job.new_width, job.full_width)
    if height < job.new_height or width < job.new_width:
        paint(job.fill, target, i64(0), len(target), job.pixel)
    return top, left, height, width


def resize(step: Record, job: Record, source: Array, target: Array) -> int:
    """The last two numbers are the `cubic` of `_weight`, and whether to antialias."""
    top, left, height, width = _keep(job, target)
    if height and width:
        # Pillow's order, which matters where a cubic overshoots and is clipped between the passes.
        job.down_first = job.tall - job.full_height > max(2 * (job.wide - job.full_width), 0)
        job.down, job.across, lean = job.work, job.work + height * LINE_BYTES, 1 if job.down_first else -1
        down, across = memory_at(job.down, height, LINE), memory_at(job.across, width, LINE)
        end = _describe(step, down, top, job.top, job.tall, job.full_height, lean, job.across + width * LINE_BYTES)
        job.work = _describe(step, across, left, job.left, job.wide, job.full_width, -lean, end)
        call(step.finish, (step, job, source, target))
    return 0


@helper
def _walk(scale: float, steps: int) -> float:
    """Where a line's centre comes from. Pillow adds step by step, and its rounding decides the ties."""
    position = scale * 0.5
    for _ in range(steps):
        position += scale
    return position


def resize_nearest(step: Record, job: Record, source: Array, target: Array) -> int:
    top, left, height, width = _keep(job, target)
    down, across = job.tall / job.full_height, job.wide / job.full_width
    line, new_line, word = job.width * PIXEL, job.new_width * PIXEL, 4 if PIXEL == 3 else PIXEL
    columns, first_y, from_x = stack(TILE, np.int64), _walk(down, top), _walk(across, left)
    for start in range(0, width, TILE):
        count = min(TILE, width - start)
        for i in range(count):
            columns[i] = (job.left + min(i64(from_x), job.wide - 1)) * PIXEL
            from_x += across
        from_y, before = first_y, -1
        for y in range(height):
            row = (job.top + min(i64(from_y), job.tall - 1)) * line
            to = (top - job.cut_top + y) * new_line + (left - job.cut_left + start) * PIXEL
            if row == before:
                copy(target, to, target, to - new_line, count * PIXEL)
            else:
                # Each word's spare byte is overwritten by the next. The image's last row may have none to read.
                words = count - 1 if row + line < len(source) else 0
                for i in range(words):
                    copy(target, to + i * PIXEL, source, row + columns[i], word)
                for i in range(words, count):
                    copy(target, to + i * PIXEL, source, row + columns[i], PIXEL)
            from_y, before = from_y + down, row
    return 0


@helper
def _describe_blur(lines: Array, reach: int, sigma: float, at: Address) -> Address:
    """Fill the lines of one axis, mirrored at its ends. Returns the weights' end."""
    curve, bell, side = stack(LONGEST_BLUR, np.float64), stack(LONGEST_BLUR, np.int16), len(lines)
    total = 0.0
    for distance in range(reach + 1):
        curve[distance] = vmath.exp(-0.5 * (distance / sigma) ** 2)
        total += curve[distance] * (2 if distance else 1)
    # Running totals are rounded from the outside in. Weights of 0 are left out, and the centre takes the rest.
    running, given, radius = 0.0, 0, 0
    for distance in range(reach, 0, -1):
        running += curve[distance] * (1 << FEWEST_BITS) / total
        bell[distance] = i64(running + 0.5) - given
        given += bell[distance]
        radius = max(radius, distance if given else 0)
    bell[0], weights_at = (1 << FEWEST_BITS) - 2 * given, at
    for i in range(side):
        line, low = lines[i], max(i - radius, 0)
        line.first, line.count = low, min(i + radius + 1, side) - low
        if i <= radius or i + radius >= side:  # The lines in between share their weights.
            weights, weights_at = memory_at(at, line.count + 1, np.int16), at
            for tap in range(len(weights)):
                weights[tap] = 0
            for distance in range(-radius, radius + 1):
                weights[folded(i + distance, side, i64(REFLECT)) - low] += bell[abs(distance)]
            at += 2 * len(weights)
        line.weights, line.bias, line.shift = weights_at, 1 << FEWEST_BITS - 1, FEWEST_BITS
    return at


def blur(step: Record, job: Record, source: Array, target: Array) -> int:
    """After the range of sigma, the numbers are how far the kernel reaches across and down."""
    sigma, sideways, upwards = magnitude(step, job), i64(step.numbers[2]), i64(step.numbers[3])
    job.full_height, job.full_width, job.cut_top, job.cut_left, job.down_first = job.height, job.width, 0, 0, 1
    job.down, job.across = job.work, job.work + job.height * LINE_BYTES
    end = _describe_blur(memory_at(job.down, job.height, LINE), upwards, sigma, job.across + job.width * LINE_BYTES)
    job.work = _describe_blur(memory_at(job.across, job.width, LINE), sideways, sigma, end)
    return call(step.finish, (step, job, source, target))
