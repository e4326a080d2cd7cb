"""The von Mises distribution, by Best and Fisher (1979).

Their wrapped Cauchy envelope is written here in the tangent of the half angle. That form does not
cancel at any concentration, so there is no separate code for tiny or huge ones.
"""

import math

import numpy as np

from fastrand._core.compile import Array, helper, inline
from fastrand._core.llvm.generators import fill_bits, next_bits
from fastrand._core.llvm.intrinsics import fma, stack
from fastrand._core.vmath import atan, exp, open_unit
from fastrand._kernels.distributions.inversion import cauchy
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import ANY, NON_NEGATIVE, Distribution
from fastrand._kernels.distributions.tiles import retried


@inline
def _candidate(bits: int, kappa: float) -> tuple[float, float]:
    """A tangent, and the number on which its test depends."""
    half_gap = 0.25 + 0.25 / (math.sqrt(fma(4.0 * kappa, kappa, 1.0)) + 2.0 * kappa)
    t = cauchy(bits) * math.sqrt(half_gap / (half_gap + kappa))
    return t, 2.0 * (half_gap + kappa * t * t / fma(t, t, 1.0))


@inline
def _is_rejected(bits: int, gap: float) -> bool:
    return open_unit(bits) > gap * exp(1.0 - gap)


@inline
def _angle(t: float, mu: float) -> float:
    angle = fma(2.0, atan(t), mu)
    angle = fma(np.rint(angle * (1 / math.tau)), -math.tau, angle)
    return math.copysign(math.pi, angle) if abs(angle) > math.pi else angle


@helper
def _propose_tangent(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    bits, gaps = stack(TILE, np.uint64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        out[i], gaps[i] = _candidate(bits[i], *at(parameters, i))
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        rejected[i] = _is_rejected(bits[i], gaps[i])


_tangents = retried(_propose_tangent)


@helper
def vonmises(stream: Array, out: Array, parameters: Parameters) -> None:
    _tangents(stream, out, (parameters[1],))
    for i in range(out.size):
        out[i] = _angle(out[i], at(parameters, i)[0])


@inline
def one_vonmises(lane: Array, mu: float, kappa: float) -> float:
    while True:
        t, gap = _candidate(next_bits(lane), kappa)
        if not _is_rejected(next_bits(lane), gap):
            return _angle(t, mu)


VONMISES = Distribution(vonmises, one_vonmises, 3, {"mu": ANY, "kappa": NON_NEGATIVE})
