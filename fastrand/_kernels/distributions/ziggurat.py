"""One standard normal or exponential from a lane, by Marsaglia and Tsang's ziggurat (2000).

The area under the density is covered by a stack of layers of equal area. A word picks a layer and
a point along it, and more than 99 points in 100 lie under the layer above, so need no other test.
The rest are settled out of line, from a lane of their own: the caller's then stays in registers.
"""

import functools
import math
from decimal import Decimal

import numpy as np

from fastrand._core.compile import Array, Unsigned, f64, i64, inline, u64
from fastrand._core.llvm.constants import constant_table
from fastrand._core.llvm.generators import LANE_WORDS, next_bits, seed_lane
from fastrand._core.llvm.hints import likely, out_of_line
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.tabled_math import exp
from fastrand._core.vmath import log_unit, open_unit

LAYER_BITS = 10
LAYERS = 1 << LAYER_BITS
# For the density exp(-x^power / power): where the tail starts, and the area of a layer, so that the stack closes.
NORMAL, EXPONENTIAL = 2, 1
BASES = {
    NORMAL: ("4.038849846109504522714", "0.001226324646353088072886"),
    EXPONENTIAL: ("9.256164544265543686698", "0.0009796789906620209168363"),
}


@functools.cache
def layers(power: int) -> tuple[list[Decimal], list[Decimal]]:
    """Each layer's width and the height of its floor, then those of the peak."""
    start, area = map(Decimal, BASES[power])
    heights = [Decimal(0), (-(start**power) / power).exp()]
    widths = [area / heights[1], start]  # The lowest layer is widened by the area of the tail.
    for _ in range(LAYERS - 2):
        heights.append(heights[-1] + area / widths[-1])
        raised = -power * heights[-1].ln()
        widths.append(raised.sqrt() if power == NORMAL else raised)
    return [*widths, Decimal(0)], [*heights, Decimal(1)]


_normal_widths = constant_table(lambda: layers(NORMAL)[0])
_normal_heights = constant_table(lambda: layers(NORMAL)[1])
_exponential_widths = constant_table(lambda: layers(EXPONENTIAL)[0])
_exponential_heights = constant_table(lambda: layers(EXPONENTIAL)[1])


@inline
def _point(widths: Array, bits: Unsigned, position: int) -> tuple[float, Unsigned, bool]:
    """The point at `position` / 2^53 along a layer, never 0; that layer; and whether the point is surely inside."""
    layer = bits & u64(LAYERS - 1)
    x = f64(position | 1) * 2.0**-53 * widths[layer]
    return x, layer, abs(x) < widths[layer + u64(1)]


@inline
def _normal_point(bits: Unsigned) -> tuple[float, Unsigned, bool]:
    return _point(_normal_widths(), bits, i64(bits) >> LAYER_BITS)


@inline
def _exponential_point(bits: Unsigned) -> tuple[float, Unsigned, bool]:
    return _point(_exponential_widths(), bits, i64(bits >> u64(11)))


@inline
def _is_under(heights: Array, layer: Unsigned, bits: Unsigned, log_density: float) -> bool:
    return bool(fma(open_unit(bits), heights[layer + u64(1)] - heights[layer], heights[layer]) < exp(log_density))


@out_of_line
def _settle_normal(bits: Unsigned, seed: Unsigned) -> float:
    lane, start = stack(LANE_WORDS, np.uint64), _normal_widths()[1]
    seed_lane(lane, (bits, seed), 0, 0)
    while True:
        x, layer, inside = _normal_point(bits)
        while not inside and layer == 0:  # The tail, by Marsaglia's method (1964).
            beyond = log_unit(next_bits(lane)) / -start
            if -2.0 * log_unit(next_bits(lane)) > beyond * beyond:
                return math.copysign(start + beyond, x)
        if inside or _is_under(_normal_heights(), layer, next_bits(lane), -0.5 * x * x):
            return x
        bits = next_bits(lane)


@out_of_line
def _settle_exponential(bits: Unsigned, seed: Unsigned) -> float:
    lane, passed = stack(LANE_WORDS, np.uint64), 0.0
    seed_lane(lane, (bits, seed), 0, 0)
    while True:
        x, layer, inside = _exponential_point(bits)
        if not inside and layer == 0:  # The tail is the whole again, moved along.
            passed += _exponential_widths()[1]
        elif inside or _is_under(_exponential_heights(), layer, next_bits(lane), -x):
            return passed + x
        bits = next_bits(lane)


@inline
def standard_normal(lane: Array) -> float:
    bits = next_bits(lane)
    x, _, inside = _normal_point(bits)
    return x if likely(inside) else _settle_normal(bits, next_bits(lane))


@inline
def standard_exponential(lane: Array) -> float:
    bits = next_bits(lane)
    x, _, inside = _exponential_point(bits)
    return x if likely(inside) else _settle_exponential(bits, next_bits(lane))
