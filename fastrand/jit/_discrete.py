"""The methods of a stream that draw counts, indices and rows."""

from typing import Any

from fastrand._core.compile import Array, i64
from fastrand.jit._calls import (
    draw_count,
    draw_flag,
    require_shufflable,
    require_vector,
    run_sampler,
    weighted_index,
)


class DiscreteDraws:
    _lane: Array

    def bernoulli(self, p: float) -> bool:
        """Draw True with probability `p`.

        Parameters
        ----------
        p : float
            From 0 to 1.

        Returns
        -------
        bool

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).bernoulli(0.9))
        >>> draw(fr.default_rng(0).key())
        True
        """
        return draw_flag("uniform.BERNOULLI", (self._lane, p))

    def binomial(self, n: int, p: float) -> int:
        """Draw the successes in `n` trials, each with probability `p`.

        Parameters
        ----------
        n : int
            Not negative.
        p : float
            Each trial's chance, from 0 to 1.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).binomial(12, 0.85))
        >>> draw(fr.default_rng(0).key())
        12
        """
        return draw_count("binomial.BINOMIAL", (self._lane, n, p))

    def negative_binomial(self, n: float, p: float) -> int:
        """Draw the failures before `n` successes, each with probability `p`.

        Parameters
        ----------
        n : float
            Positive. It may be a fraction.
        p : float
            Each trial's chance, above 0 and at most 1. The draws must fit int64.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).negative_binomial(0.8, 0.05))
        >>> draw(fr.default_rng(0).key())
        7
        """
        return draw_count("poisson.NEGATIVE_BINOMIAL", (self._lane, n, p))

    def poisson(self, lam: float = 1.0) -> int:
        """Draw from the Poisson distribution with mean `lam`.

        Parameters
        ----------
        lam : float
            The mean, from 0 to about 9.2e18.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).poisson(3.5))
        >>> draw(fr.default_rng(0).key())
        1
        """
        return draw_count("poisson.POISSON", (self._lane, lam))

    def geometric(self, p: float) -> int:
        """Draw the trials up to and including the first success, each with probability `p`.

        Parameters
        ----------
        p : float
            Each trial's chance, above 0 and at most 1.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).geometric(0.004))
        >>> draw(fr.default_rng(0).key())
        31
        """
        return draw_count("geometric.GEOMETRIC", (self._lane, p))

    def hypergeometric(self, ngood: int, nbad: int, nsample: int) -> int:
        """Draw the good items among `nsample` taken without replacement.

        Parameters
        ----------
        ngood, nbad : int
            The items of each kind, from 0 to below 10^9.
        nsample : int
            How many are taken, at most all.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).hypergeometric(9, 5000, 400))
        >>> draw(fr.default_rng(0).key())
        0
        """
        return draw_count("hypergeometric.HYPERGEOMETRIC", (self._lane, ngood, nbad, nsample))

    def logseries(self, p: float) -> int:
        """Draw k >= 1 with probability proportional to ``p**k / k``.

        Parameters
        ----------
        p : float
            At least 0 and below 1.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).logseries(0.3))
        >>> draw(fr.default_rng(0).key())
        1
        """
        return draw_count("geometric.LOGSERIES", (self._lane, p))

    def zipf(self, a: float) -> int:
        """Draw k >= 1 with probability proportional to ``k**-a``.

        Parameters
        ----------
        a : float
            Above 1.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).zipf(1.3))
        >>> draw(fr.default_rng(0).key())
        1
        """
        return draw_count("zipf.ZIPF", (self._lane, a))

    def integers(self, low: int, high: int | None = None, endpoint: bool = False) -> int:
        """Draw an int64 from [`low`, `high`), or from [0, `low`), with no bias. An empty range gives ``low - 1``.

        Parameters
        ----------
        low, high : int
            The bounds.
        endpoint : bool
            Whether the upper bound is included.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).integers(1, 7))
        >>> draw(fr.default_rng(0).key())
        1
        """
        if high is None:
            return draw_count("integers.one_integer_or_less", (self._lane, 0, i64(low), bool(endpoint)))
        return draw_count("integers.one_integer_or_less", (self._lane, i64(low), i64(high), bool(endpoint)))

    def categorical(self, weights: Any) -> int:
        """Draw an index in proportion to a 1-D array of `weights`, or in constant time from an `AliasTable`.

        Parameters
        ----------
        weights : 1-D array or AliasTable
            Finite, not negative, and not all 0.

        Returns
        -------
        int

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0).categorical(np.array([0.0, 0.0, 5.0])))
        >>> draw(fr.default_rng(0).key())
        2
        """
        return weighted_index(self._lane, weights)

    def dirichlet(self, alpha: Array, out: Array) -> None:
        """Fill `out`, floats as many as the concentrations `alpha`, with values that sum to 1.

        Parameters
        ----------
        alpha : 1-D array
            Finite and not negative.
        out : 1-D array of floats

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key, out: fr.jit.stream(key, 0).dirichlet(np.array([0.0, 3.0]), out))
        >>> draw(fr.default_rng(0).key(), out := np.empty(2))
        >>> out.round(9)
        array([0., 1.])
        """
        require_vector(alpha, "alpha", "numbers")
        require_vector(out, "out", "floats")
        run_sampler("rows.one_dirichlet", (self._lane, alpha, out))

    def multinomial(self, n: int, pvals: Array, out: Array) -> None:
        """Fill `out`, integers as many as the probabilities `pvals`, with how `n` trials fall among them.

        Parameters
        ----------
        n : int
            Not negative.
        pvals : 1-D array
            As for `Generator.multinomial`.
        out : 1-D array of integers

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key, out: fr.jit.stream(key, 0).multinomial(9, np.array([0.0, 1.0]), out))
        >>> draw(fr.default_rng(0).key(), out := np.empty(2, int))
        >>> out
        array([0, 9])
        """
        require_vector(pvals, "pvals", "numbers")
        require_vector(out, "out", "integers")
        run_sampler("rows.one_multinomial", (self._lane, i64(n), pvals, out))

    def shuffle(self, x: Array) -> None:
        """Put an array in random order along its first axis, in place.

        Parameters
        ----------
        x : array of numbers or times

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key, out: fr.jit.stream(key, 0).shuffle(out))
        >>> draw(fr.default_rng(0).key(), out := np.arange(3))
        >>> np.sort(out)
        array([0, 1, 2])
        """
        require_shufflable(x)
        run_sampler("rows.shuffle", (self._lane, x))
