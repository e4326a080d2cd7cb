"""Routines that turn the hue, or take all colour away."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.compile import Array, i64, u64
from fastrand._core.llvm.emit import BYTE, INT32, Definition, intrinsic
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.llvm.lanes import Lanes
from fastrand._kernels.image.enhance import grey_at
from fastrand._kernels.image.memory import copy
from fastrand._kernels.image.steps import PIXEL, Record, magnitude

INT16 = ir.IntType(16)
GROUP = 64
SPAN = 3 * GROUP
TURN = 1 << 16


def grey(step: Record, job: Record, source: Array, target: Array) -> int:
    """Write one channel, or three equal ones."""
    if step.pixel == 1:
        for i in range(len(target)):
            target[i] = grey_at(source, i) if PIXEL == 3 else source[i]
        return 0
    for i in range(len(target) // 3):
        level = grey_at(source, i) if PIXEL == 3 else source[i]
        target[u64(3 * i)], target[u64(3 * i + 1)], target[u64(3 * i + 2)] = level, level, level
    return 0


@intrinsic(object)
def _turn_span(_: Any, source: Any, target: Any, start: Any, angle: Any) -> Definition:
    """Turn a group of pixels by `angle` / TURN.

    A turn keeps a pixel's highest and lowest level. Measured on a circle six times their
    difference around, hue is a whole number and each channel is linear in it, so nothing is divided.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        loaded = Lanes.load(context, b, source, args[0], args[2], SPAN)
        red, green, blue = (loaded.pick(range(channel, SPAN, 3)).to(INT16) for channel in range(3))
        highest = red.at_least(green).at_least(blue)
        sixth = highest - red.at_most(green).at_most(blue)
        circle = sixth * 6
        hue = (sixth * 2 + blue - red).where(green.compare("==", highest), sixth * 4 + red - green)
        hue = (green - blue).where(red.compare("==", highest), hue)
        in_32nds = ((circle << 5).to(INT32) * circle.like(args[3]).to(INT32) >> 16).to(INT16)
        hue += (in_32nds + 16) >> 5
        hue = (hue - circle).where(hue.compare(">=", circle), hue)
        channels = []
        for own_hue in sixth * 0, sixth * 2, sixth * 4:
            distance = (hue - own_hue).at_least(own_hue - hue)
            fade = distance.at_most(circle - distance) - sixth
            channels.append((highest - fade.at_least(0).at_most(sixth)).to(BYTE))
        halves = channels[0].pick(range(2 * GROUP), channels[1]), channels[2].pick([*range(GROUP)] * 2)
        halves[0].pick((i // 3 + i % 3 * GROUP for i in range(SPAN)), halves[1]).store(
            context, target, args[1], args[2]
        )
        return context.get_dummy_value()

    return types.void(source, target, types.intp, types.int64), emit


def hue(step: Record, job: Record, source: Array, target: Array) -> int:
    if PIXEL == 1:
        copy(target, 0, source, 0, len(source))
        return 0
    angle, last = i64(np.rint(magnitude(step, job) * TURN)) % TURN, stack(SPAN, np.uint8)
    whole = len(source) - len(source) % SPAN
    for start in range(0, whole, SPAN):
        _turn_span(source, target, start, angle)
    copy(last, 0, source, whole, len(source) - whole)
    _turn_span(last, last, 0, angle)
    copy(target, whole, last, 0, len(source) - whole)
    return 0
