"""The methods of a stream whose inverse CDF is a short formula."""

from fastrand._core.compile import Array
from fastrand.jit._calls import draw_real


class ClosedFormDraws:
    _lane: Array

    def gumbel(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the Gumbel distribution of maxima, with mode `loc`.

        Parameters
        ----------
        loc, scale : float
            The mode, and a scale that is not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).gumbel(3.0, 0.1))
        >>> round(draw(fr.default_rng(0).key()), 2)
        3.21
        """
        return draw_real("inversion.GUMBEL", (self._lane, loc, scale))

    def laplace(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the double exponential distribution with mean `loc`.

        Parameters
        ----------
        loc, scale : float
            The mean, and a scale that is not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).laplace(1.0, 9.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        2.1
        """
        return draw_real("inversion.LAPLACE", (self._lane, loc, scale))

    def logistic(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the logistic distribution with mean `loc`.

        Parameters
        ----------
        loc, scale : float
            The mean, and a scale that is not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).logistic(-2.0, 0.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        -3.21
        """
        return draw_real("inversion.LOGISTIC", (self._lane, loc, scale))

    def pareto(self, a: float) -> float:
        """Draw from the Pareto II (Lomax) distribution, which starts at 0.

        Parameters
        ----------
        a : float
            The shape, positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).pareto(1.16))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.11
        """
        return draw_real("inversion.PARETO", (self._lane, a))

    def power(self, a: float) -> float:
        """Draw from [0, 1] with density ``a * x**(a - 1)``.

        Parameters
        ----------
        a : float
            Positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).power(0.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.78
        """
        return draw_real("inversion.POWER", (self._lane, a))

    def rayleigh(self, scale: float = 1.0) -> float:
        """Draw from the Rayleigh distribution with mode `scale`.

        Parameters
        ----------
        scale : float
            The mode, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).rayleigh(0.7))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.35
        """
        return draw_real("inversion.RAYLEIGH", (self._lane, scale))

    def standard_cauchy(self) -> float:
        """Draw from the Cauchy distribution with median 0 and scale 1.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).standard_cauchy())
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.77
        """
        return draw_real("inversion.CAUCHY", (self._lane,))

    def triangular(self, left: float, mode: float, right: float) -> float:
        """Draw from the triangle on [`left`, `right`] that peaks at `mode`.

        Parameters
        ----------
        left, mode, right : float
            The ends and the peak: `left` <= `mode` <= `right`, and `left` < `right`.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).triangular(-3.0, 7.0, 8.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        -0.01
        """
        return draw_real("inversion.TRIANGULAR", (self._lane, left, mode, right))

    def weibull(self, a: float) -> float:
        """Draw from the Weibull distribution with shape `a` and scale 1.

        Parameters
        ----------
        a : float
            The shape, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).weibull(0.8))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.07
        """
        return draw_real("inversion.WEIBULL", (self._lane, a))
