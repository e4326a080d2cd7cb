"""Random streams inside your own Numba code.

Examples
--------
>>> import numba
>>> @numba.njit(parallel=True)
... def walks(key, count, steps):
...     ends = np.zeros(count)
...     for i in numba.prange(count):
...         s = fr.jit.stream(key, i)
...         for _ in range(steps):
...             ends[i] += s.normal()
...     return ends
>>> round(float(walks(fr.default_rng(0).key(), 10_000, 100).std()))
10
"""

import importlib
from typing import Any

import numpy as np
from numba import types

from fastrand._core.compile import INLINE_OPTIONS, Array, by_type, i64, inline
from fastrand._core.llvm import user_types
from fastrand._core.llvm.compiler import TypingError
from fastrand._core.llvm.emit import Definition, intrinsic, unpack_tuple
from fastrand._core.llvm.generators import seed_lane

__all__ = ["Stream", "stream"]

Key = tuple[np.uint64, np.uint64]


def _call_sampler(typing: Any, name: Any, arguments: Any) -> Any:
    """Call the scalar sampler or the distribution named "module.NAME", which is imported only now."""
    if not isinstance(name, types.Literal):  # After an error, Numba tries again without literals.
        return None
    module, _, attribute = name.literal_value.partition(".")
    found = getattr(importlib.import_module(f"fastrand._kernels.distributions.{module}"), attribute)
    sampler, kinds = types.Dispatcher(getattr(found, "one_or_fault", found)), [*map(types.unliteral, arguments)]
    inner = typing.resolve_function_type(sampler, kinds, {})

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        lane, *rest = unpack_tuple(b, args[1])
        is_starred = isinstance(inner.args[-1], types.BaseTuple)
        return context.get_function(sampler, inner)(
            b, [lane, *([context.make_tuple(b, inner.args[-1], rest)] if is_starred else rest)]
        )

    return inner.return_type(name, types.Tuple(kinds)), emit


_real, _count = intrinsic(float)(_call_sampler), intrinsic(int)(_call_sampler)
_flag, _do = intrinsic(bool)(_call_sampler), intrinsic(object)(_call_sampler)


@intrinsic(object)
def _require_vector(_: Any, array: Any, name: Any, holding: Any) -> Any:
    """Refuse to compile unless `array` is 1-D and holds "floats", "integers" or any real "numbers"."""
    if not isinstance(name, types.Literal):  # After an error, Numba tries again without literals.
        return None
    kinds = {"floats": types.Float, "integers": types.Integer}.get(holding.literal_value, types.Float | types.Integer)
    if not (isinstance(array, types.Array) and array.ndim == 1 and isinstance(array.dtype, kinds)):
        raise TypingError(f"{name.literal_value} must be a 1-D array of {holding.literal_value}, not {array}")
    return types.void(array, name, holding), lambda context, b, sig, args: context.get_dummy_value()


@intrinsic(object)
def _require_shufflable(_: Any, x: Any) -> Definition:
    """A record or a string is a view into its array, so a swap would lose one."""
    numbers = types.Number | types.Boolean | types.NPDatetime | types.NPTimedelta
    if not (isinstance(x, types.Array) and x.ndim and isinstance(x.dtype, numbers)):
        raise TypingError(f"x must be an array of numbers or times, not {x}; shuffle an array of positions instead")
    return types.void(x), lambda context, b, sig, args: context.get_dummy_value()


def _weighted_index(lane: Array, weights: Any) -> int:
    _require_vector(weights, "weights", "numbers")
    return _count("rows.one_index", (lane, weights))


def _index_from_table(lane: Array, weights: Any) -> int:
    return _count("rows.one_from_table", (lane, weights))


by_type(
    lambda lane, weights: _index_from_table if weights == user_types.ALIAS_TABLE else _weighted_index,
    _weighted_index,
    forceinline=True,
)


class Stream:
    """What `stream` returns inside compiled code. Each method draws one value, or one row.

    The methods take the parameters of `fastrand.Generator`'s, with the same ranges, as plain numbers.
    They never raise, because Numba loses an exception raised inside a `prange`. A parameter out of
    range gives NaN, or -1 for a count or an index, or False from `bernoulli`.

    Examples
    --------
    >>> import numba
    >>> @numba.njit
    ... def draws(key):
    ...     s = fr.jit.stream(key, 0)
    ...     return s.uniform(2, 3) // 1, s.gamma(-1), s.poisson(-1)
    >>> draws(fr.default_rng(0).key())
    (2.0, nan, -1)
    """

    _lane: Array

    def random(self) -> float:
        """Draw uniformly from [0, 1)."""
        return _real("uniform.RANDOM", (self._lane,))

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """Draw uniformly from [`low`, `high`)."""
        return _real("uniform.UNIFORM", (self._lane, low, high))

    def standard_normal(self) -> float:
        """Draw from the normal distribution with mean 0 and standard deviation 1."""
        return _real("normal.NORMAL", (self._lane, 0.0, 1.0))

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`."""
        return _real("normal.NORMAL", (self._lane, loc, scale))

    def truncated_normal(self, low: float, high: float, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the normal of `loc` and `scale`, given that it falls in [`low`, `high`]."""
        return _real("truncated_normal.TRUNCATED_NORMAL", (self._lane, low, high, loc, scale))

    def lognormal(self, mean: float = 0.0, sigma: float = 1.0) -> float:
        """Draw a value whose logarithm is normal, with this `mean` and standard deviation `sigma`."""
        return _real("normal.LOGNORMAL", (self._lane, mean, sigma))

    def wald(self, mean: float, scale: float) -> float:
        """Draw from the inverse Gaussian distribution."""
        return _real("normal.WALD", (self._lane, mean, scale))

    def vonmises(self, mu: float, kappa: float) -> float:
        """Draw an angle in [-pi, pi], gathered around `mu` with concentration `kappa`."""
        return _real("vonmises.VONMISES", (self._lane, mu, kappa))

    def standard_exponential(self) -> float:
        """Draw from the exponential distribution with mean 1."""
        return _real("inversion.EXPONENTIAL", (self._lane, 1.0))

    def exponential(self, scale: float = 1.0) -> float:
        """Draw from the exponential distribution with mean `scale`."""
        return _real("inversion.EXPONENTIAL", (self._lane, scale))

    def standard_gamma(self, shape: float) -> float:
        """Draw from the gamma distribution with scale 1."""
        return _real("gamma.GAMMA", (self._lane, shape, 1.0))

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        """Draw from the gamma distribution with mean ``shape * scale``."""
        return _real("gamma.GAMMA", (self._lane, shape, scale))

    def loggamma(self, shape: float) -> float:
        """Draw the logarithm of a standard gamma."""
        return _real("gamma.LOGGAMMA", (self._lane, shape))

    def beta(self, a: float, b: float) -> float:
        """Draw from the beta distribution on [0, 1]."""
        return _real("gamma_ratios.BETA", (self._lane, a, b))

    def chisquare(self, df: float) -> float:
        """Draw from the chi-squared distribution with `df` degrees of freedom."""
        return _real("gamma.CHISQUARE", (self._lane, df))

    def noncentral_chisquare(self, df: float, nonc: float) -> float:
        """Draw from the chi-squared distribution with noncentrality `nonc`."""
        return _real("gamma_ratios.NONCENTRAL_CHISQUARE", (self._lane, df, nonc))

    def f(self, dfnum: float, dfden: float) -> float:
        """Draw from the F distribution."""
        return _real("gamma_ratios.F", (self._lane, dfnum, dfden))

    def noncentral_f(self, dfnum: float, dfden: float, nonc: float) -> float:
        """Draw from the F distribution with noncentrality `nonc`."""
        return _real("gamma_ratios.NONCENTRAL_F", (self._lane, dfnum, dfden, nonc))

    def standard_t(self, df: float) -> float:
        """Draw from Student's t distribution with `df` degrees of freedom."""
        return _real("gamma_ratios.STANDARD_T", (self._lane, df))

    def gumbel(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the Gumbel distribution of maxima, with mode `loc`."""
        return _real("inversion.GUMBEL", (self._lane, loc, scale))

    def laplace(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the double exponential distribution with mean `loc`."""
        return _real("inversion.LAPLACE", (self._lane, loc, scale))

    def logistic(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the logistic distribution with mean `loc`."""
        return _real("inversion.LOGISTIC", (self._lane, loc, scale))

    def pareto(self, a: float) -> float:
        """Draw from the Pareto II (Lomax) distribution, which starts at 0."""
        return _real("inversion.PARETO", (self._lane, a))

    def power(self, a: float) -> float:
        """Draw from [0, 1] with density ``a * x**(a - 1)``."""
        return _real("inversion.POWER", (self._lane, a))

    def rayleigh(self, scale: float = 1.0) -> float:
        """Draw from the Rayleigh distribution with mode `scale`."""
        return _real("inversion.RAYLEIGH", (self._lane, scale))

    def standard_cauchy(self) -> float:
        """Draw from the Cauchy distribution with median 0 and scale 1."""
        return _real("inversion.CAUCHY", (self._lane,))

    def triangular(self, left: float, mode: float, right: float) -> float:
        """Draw from the triangle on [`left`, `right`] that peaks at `mode`."""
        return _real("inversion.TRIANGULAR", (self._lane, left, mode, right))

    def weibull(self, a: float) -> float:
        """Draw from the Weibull distribution with shape `a` and scale 1."""
        return _real("inversion.WEIBULL", (self._lane, a))

    def bernoulli(self, p: float) -> bool:
        """Draw True with probability `p`."""
        return _flag("uniform.BERNOULLI", (self._lane, p))

    def binomial(self, n: int, p: float) -> int:
        """Draw the successes in `n` trials, each with probability `p`."""
        return _count("binomial.BINOMIAL", (self._lane, n, p))

    def negative_binomial(self, n: float, p: float) -> int:
        """Draw the failures before `n` successes, each with probability `p`."""
        return _count("poisson.NEGATIVE_BINOMIAL", (self._lane, n, p))

    def poisson(self, lam: float = 1.0) -> int:
        """Draw from the Poisson distribution with mean `lam`."""
        return _count("poisson.POISSON", (self._lane, lam))

    def geometric(self, p: float) -> int:
        """Draw the trials up to and including the first success, each with probability `p`."""
        return _count("geometric.GEOMETRIC", (self._lane, p))

    def hypergeometric(self, ngood: int, nbad: int, nsample: int) -> int:
        """Draw the good items among `nsample` taken without replacement."""
        return _count("hypergeometric.HYPERGEOMETRIC", (self._lane, ngood, nbad, nsample))

    def logseries(self, p: float) -> int:
        """Draw k >= 1 with probability proportional to ``p**k / k``."""
        return _count("geometric.LOGSERIES", (self._lane, p))

    def zipf(self, a: float) -> int:
        """Draw k >= 1 with probability proportional to ``k**-a``."""
        return _count("zipf.ZIPF", (self._lane, a))

    def integers(self, low: int, high: int | None = None, endpoint: bool = False) -> int:
        """Draw an int64 from [`low`, `high`), or from [0, `low`), with no bias. An empty range gives ``low - 1``."""
        if high is None:
            return _count("integers.one_integer_or_less", (self._lane, 0, i64(low), bool(endpoint)))
        return _count("integers.one_integer_or_less", (self._lane, i64(low), i64(high), bool(endpoint)))

    def categorical(self, weights: Any) -> int:
        """Draw an index in proportion to a 1-D array of `weights`, or in constant time from an `AliasTable`."""
        return _weighted_index(self._lane, weights)

    def dirichlet(self, alpha: Array, out: Array) -> None:
        """Fill `out`, floats as many as the concentrations `alpha`, with values that sum to 1."""
        _require_vector(alpha, "alpha", "numbers")
        _require_vector(out, "out", "floats")
        _do("rows.one_dirichlet", (self._lane, alpha, out))

    def multinomial(self, n: int, pvals: Array, out: Array) -> None:
        """Fill `out`, integers as many as the probabilities `pvals`, with how `n` trials fall among them."""
        _require_vector(pvals, "pvals", "numbers")
        _require_vector(out, "out", "integers")
        _do("rows.one_multinomial", (self._lane, i64(n), pvals, out))

    def shuffle(self, x: Array) -> None:
        """Put an array in random order along its first axis, in place."""
        _require_shufflable(x)
        _do("rows.shuffle", (self._lane, x))


def stream(key: Key, i: int, j: int | None = None) -> Stream:
    """Open stream number `i`, or (`i`, `j`), of a key. It can be called only from Numba-compiled code.

    The draws depend on the key and the numbers alone, so a loop that opens a stream for each
    iteration gives the same result on any number of threads. Different keys or numbers give
    independent streams, and `i` alone differs from (`i`, 0).

    Parameters
    ----------
    key : tuple
        From `fastrand.Generator.key`.
    i : int
        From 0 to 2^63 - 1.
    j : int, optional
        In the same range: a step, say, where `i` is a chain.

    Returns
    -------
    Stream
        It lives on the stack, until the function that opened it returns or reaches the same line
        again. It can be passed to other compiled functions, but not returned or stored.

    Raises
    ------
    TypeError
        If it is called from Python.

    Examples
    --------
    >>> import numba
    >>> cell = numba.njit(lambda key, i, j: fr.jit.stream(key, i, j).random())
    >>> key = fr.default_rng(0).key()
    >>> cell(key, 1, 2) == cell(key, 1, 2) != cell(key, 2, 1)
    True
    """
    raise TypeError("fastrand.jit.stream works only inside a Numba-compiled function; elsewhere use a Generator")


# Numba would pass the user's fastmath down to the samplers, which our own kernels share.
_OPTIONS = INLINE_OPTIONS | {"fastmath": False}
user_types.define_opener(stream, inline(lambda lane, key, i, j: seed_lane(lane, key, i, j)))
for _name, _method in vars(Stream).items():
    if not _name.startswith("_"):
        user_types.define_method(_method, _OPTIONS)
