"""The Zipf distribution on 1 to 2^63 - 1, by Devroye's rejection (1986) from a floored Pareto."""

import math

import numpy as np

from fastrand._core.compile import Array, helper, i64
from fastrand._core.llvm.generators import fill_bits
from fastrand._core.llvm.intrinsics import stack
from fastrand._core.vmath import LN2, exp, expm1, log1p, open_unit
from fastrand._kernels.distributions.parameters import TILE, Parameters, at
from fastrand._kernels.distributions.spec import COUNTS, Distribution, Domain
from fastrand._kernels.distributions.tiles import retried

LARGEST = math.nextafter(2.0**63, 0)


@helper
def _propose(stream: Array, out: Array, parameters: Parameters, rejected: Array) -> None:
    bits, sizes, ratios = stack(TILE, np.uint64), stack(TILE, np.float64), stack(TILE, np.float64)
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        power = 1.0 - at(parameters, i)[0]
        # Only candidates that fit are made; with `a` near 1, nearly all others would not.
        sizes[i] = log1p(open_unit(bits[i]) * expm1(63 * LN2 * power)) * (1.0 / power)
    for i in range(out.size):
        sizes[i] = min(np.floor(exp(sizes[i])), LARGEST)
    for i in range(out.size):
        ratios[i] = log1p(1.0 / sizes[i])
    fill_bits(stream, bits, out.size)
    for i in range(out.size):
        k, power = sizes[i], 1.0 - at(parameters, i)[0]
        out[i] = i64(k)
        rejected[i] = (k > 1) & (open_unit(bits[i]) * k * expm1(power * ratios[i]) < expm1(power * LN2))


ZIPF = Distribution(retried(_propose), 4, {"a": Domain("above 1", math.nextafter(1, 2))}, dtypes=COUNTS)
