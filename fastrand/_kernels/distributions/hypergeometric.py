"""The hypergeometric distribution. The samplers count the rarer colour in the smaller part of the urn."""

import numpy as np

from fastrand._core.compile import Array, f64, helper, inline
from fastrand._core.vmath import exp, log1p, log_unchecked
from fastrand._kernels.distributions.counting import SMALL_MEAN, factorial_excess, ratio_of_uniforms, searched
from fastrand._kernels.distributions.parameters import Parameters, at, derived
from fastrand._kernels.distributions.spec import COUNT, COUNTS, Distribution, Domain, Relation
from fastrand._kernels.distributions.tabulated import tabulator
from fastrand._kernels.distributions.tiles import by_regime

MAX_BALLS = 10**9 - 1  # NumPy's limit.


@inline
def _is_small(good: float, bad: float, n: float) -> bool:
    return good * n <= SMALL_MEAN * (good + bad)


@inline
def _at_zero(good: float, bad: float, n: float) -> float:
    total, fewer, more = good + bad, min(good, n), max(good, n)
    excess = factorial_excess(total, -fewer) - factorial_excess(total - more, -fewer)
    return exp(excess + fewer * log1p(-more / (total + 1.0)))


@inline
def _step(k: float, good: float, bad: float, n: float) -> float:
    return (good - k) * (n - k) / ((k + 1.0) * (bad - n + k + 1.0))


@inline
def _mode(good: float, bad: float, n: float) -> float:
    return float(np.floor((n + 1.0) * (good + 1.0) / (good + bad + 2.0)))


@inline
def _summary(good: float, bad: float, n: float) -> tuple[float, float, float]:
    total, mode = good + bad, _mode(good, bad, n)
    mean = n * good / total
    return mode, mean - mode, mean * bad * (total - n) / (total * (total - 1.0))


@inline
def _log_relative(mode: float, delta: float, good: float, bad: float, n: float) -> float:
    good_left, bad_drawn, bad_left = good - mode, n - mode, bad - n + mode
    slope = log_unchecked((good_left + 1.0) * (bad_drawn + 1.0) / ((mode + 1.0) * (bad_left + 1.0)))
    growing = factorial_excess(mode, delta) + factorial_excess(bad_left, delta)
    return delta * slope - growing - factorial_excess(good_left, -delta) - factorial_excess(bad_drawn, -delta)


_search, _search_one = searched(_at_zero, _step)
_reject, _reject_one = ratio_of_uniforms(_summary, _log_relative)
_count_rarer = by_regime(_is_small, _search, _reject)


@inline
def _rarer(good: int, bad: int, n: int) -> float:
    return f64(min(good, bad))


@inline
def _commoner(good: int, bad: int, n: int) -> float:
    return f64(max(good, bad))


@inline
def _smaller_part(good: int, bad: int, n: int) -> float:
    return f64(min(n, good + bad - n))


@inline
def _good_drawn(count: int, good: int, bad: int, n: int) -> int:
    """From the `count` of the rarer colour in the smaller part."""
    rarer_drawn = min(good, bad) - count if 2 * n > good + bad else count
    return n - rarer_drawn if good > bad else rarer_drawn


@helper
def hypergeometric(stream: Array, out: Array, parameters: Parameters) -> None:
    rarer, commoner = derived(_rarer, parameters, out.size), derived(_commoner, parameters, out.size)
    _count_rarer(stream, out, (rarer, commoner, derived(_smaller_part, parameters, out.size)))
    for i in range(out.size):
        out[i] = _good_drawn(out[i], *at(parameters, i))


@inline
def one_hypergeometric(lane: Array, good: int, bad: int, n: int) -> int:
    urn = _rarer(good, bad, n), _commoner(good, bad, n), _smaller_part(good, bad, n)
    return _good_drawn(_search_one(lane, *urn) if _is_small(*urn) else _reject_one(lane, *urn), good, bad, n)


@inline
def _table_mode(good: int, bad: int, n: int) -> float:
    return f64((n + 1) * (good + 1) // (good + bad + 2))  # Exact, so that it is always a possible count.


_BALLS = Domain(f"between 0 and {MAX_BALLS}", 0.0, float(MAX_BALLS), dtype=np.int64)
HYPERGEOMETRIC = Distribution(
    hypergeometric,
    one_hypergeometric,
    8,
    {"ngood": _BALLS, "nbad": _BALLS, "nsample": COUNT},
    Relation(lambda ngood, nbad, nsample: ngood + nbad < nsample, "ngood + nbad < nsample"),
    dtypes=COUNTS,
    tabulate=tabulator(_table_mode, _step),
)
