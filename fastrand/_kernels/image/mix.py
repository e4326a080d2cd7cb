"""MixUp and CutMix: each image of a batch takes a share of the one before it, and the first of the last."""

import math

from fastrand._core import vmath
from fastrand._core.compile import Array, Unsigned, entry, f32, helper, i64
from fastrand._core.llvm.intrinsics import address_of, reinterpret
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.image.convert import as_float, as_item
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.steps import bits_after, draw

# A row's mix is a row of int64: the box that it takes from its partner, or 1 to blend all of it.
TOP, BOTTOM, LEFT, RIGHT, BLENDS, FIELDS = range(6)
DRAWS = 4  # And two for each share that is rejected.


@helper
def _beta(alpha: float, word: Unsigned) -> float:
    """A draw from Beta(alpha, alpha): by Ulrich's formula (1984) above 1, and else by Jöhnk's method, in logarithms."""
    index = i64(2)
    while True:
        x, bits = vmath.log_unit(bits_after(word, index)), bits_after(word, index + 1)
        if alpha > 1:
            return 0.5 + 0.5 * math.sqrt(-vmath.expm1(x / (alpha - 0.5))) * vmath.point_on_circle(bits)[0]
        y = vmath.log_unit(bits)
        if vmath.exp(x / alpha) + vmath.exp(y / alpha) <= 1:
            return 1 / (1 + vmath.exp((y - x) / alpha))
        index += 2


@entry
def choose(alphas: Array, ops: Array, words: Array, height: int, width: int, mixes: Array, shares: Array) -> None:
    """Fill each row's mix, and the share of it that stays its own.

    `alphas` has one for each op: positive for a blend, negative for a box, and 0 for any other op.
    """
    for row in range(len(ops)):
        mix, shares[row] = mixes[row], 1.0
        for k in range(ops.shape[1]):
            alpha, word = alphas[ops[row, k]] if ops[row, k] >= 0 else 0.0, words[row, k]
            if alpha:
                shares[row], mix[BLENDS] = _beta(abs(alpha), word), alpha > 0
            if alpha < 0:
                reach = 0.5 * math.sqrt(1 - shares[row])
                y, x = i64(draw(word, i64(0)) * height), i64(draw(word, i64(1)) * width)
                mix[TOP], mix[BOTTOM] = max(y - i64(reach * height), 0), min(y + i64(reach * height), height)
                mix[LEFT], mix[RIGHT] = max(x - i64(reach * width), 0), min(x + i64(reach * width), width)
                shares[row] = 1 - (mix[BOTTOM] - mix[TOP]) * (mix[RIGHT] - mix[LEFT]) / (height * width)


@runs
def bands(
    first: int,
    stop: int,
    scratch: Array,
    source: Array,
    target: Array,
    shape: tuple[int, int, int, int],
    mixes: Array,
    shares: Array,
) -> int:
    """Mix flat stacks. `shape` is the height, the items in a line and in a pixel of it, and the lines in a band.

    If they are one array, a task is one band of every image. Going from the last image to the first,
    only the last one's band must be saved for none to be read once mixed. Otherwise a task is an image
    and a band is all of it, which keeps threads off each other's fresh pages.
    """
    height, line, pixel, tall = shape
    size, item, in_place = len(source) // len(mixes), source.itemsize, address_of(source) == address_of(target)
    saved, last = reinterpret(scratch, source.dtype), len(mixes) - 1
    for task in range(first, stop):
        band, highest, lowest = (task, last, i64(0)) if in_place else (i64(0), task, task)
        start = band * tall * line
        count = min(tall * line, size - start)
        if in_place:
            copy(saved, 0, source, last * size + start, count * item)
        for row in range(highest, lowest - 1, -1):
            mix, at = mixes[row], row * size + start
            before = at - size if row else last * size
            partner = saved[:count] if in_place and not row else source[before : before + count]
            own, result = source[at : at + count], target[at : at + count]
            if mix[BLENDS]:
                share, rest = f32(shares[row]), f32(1 - shares[row])
                if in_place:  # Apart, since LLVM gives up its vectors when two arrays turn out to overlap.
                    for i in range(count):
                        result[i] = as_item(result, as_float(result[i]) * share + as_float(partner[i]) * rest)
                else:
                    for i in range(count):
                        result[i] = as_item(result, as_float(own[i]) * share + as_float(partner[i]) * rest)
                continue
            if not in_place:
                copy(result, 0, own, 0, count * item)
            y = band * tall % height
            for left in range(mix[LEFT] * pixel, count, line):
                if mix[TOP] <= y < mix[BOTTOM]:
                    copy(result, left, partner, left, (mix[RIGHT] - mix[LEFT]) * pixel * item)
                y = y + 1 if y + 1 < height else 0  # A band may run on into the next plane.
    return DONE
