"""The uniform, normal and exponential methods of a stream, and their close relatives."""

from fastrand._core.compile import Array
from fastrand.jit._calls import draw_real


class ElementaryDraws:
    _lane: Array

    def random(self) -> float:
        """Draw uniformly from [0, 1).

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).random())
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.08
        """
        return draw_real("uniform.RANDOM", (self._lane,))

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """Draw uniformly from [`low`, `high`).

        Parameters
        ----------
        low, high : float
            The bounds.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).uniform(5.0, 17.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        6.01
        """
        return draw_real("uniform.UNIFORM", (self._lane, low, high))

    def standard_normal(self) -> float:
        """Draw from the normal distribution with mean 0 and standard deviation 1.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).standard_normal())
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.23
        """
        return draw_real("normal.NORMAL", (self._lane, 0.0, 1.0))

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the normal distribution with mean `loc` and standard deviation `scale`.

        Parameters
        ----------
        loc : float
            The mean.
        scale : float
            The standard deviation, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).normal(170.0, 8.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        171.99
        """
        return draw_real("normal.NORMAL", (self._lane, loc, scale))

    def truncated_normal(self, low: float, high: float, loc: float = 0.0, scale: float = 1.0) -> float:
        """Draw from the normal of `loc` and `scale`, given that it falls in [`low`, `high`].

        Parameters
        ----------
        low, high : float
            In the result's own units, not in standard deviations as SciPy's are. Either may be infinite.
        loc, scale : float
            The whole normal's mean and standard deviation: finite, and `scale` positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).truncated_normal(-1.0, 1.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        -0.21
        """
        return draw_real("truncated_normal.TRUNCATED_NORMAL", (self._lane, low, high, loc, scale))

    def lognormal(self, mean: float = 0.0, sigma: float = 1.0) -> float:
        """Draw a value whose logarithm is normal, with this `mean` and standard deviation `sigma`.

        Parameters
        ----------
        mean, sigma : float
            The logarithm's mean, and its standard deviation, which is not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).lognormal(4.0, 2.2))
        >>> round(draw(fr.default_rng(0).key()), 2)
        91.45
        """
        return draw_real("normal.LOGNORMAL", (self._lane, mean, sigma))

    def wald(self, mean: float, scale: float) -> float:
        """Draw from the inverse Gaussian distribution.

        Parameters
        ----------
        mean, scale : float
            Positive. The variance is ``mean**3 / scale``.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).wald(3.0, 9.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        2.62
        """
        return draw_real("normal.WALD", (self._lane, mean, scale))

    def vonmises(self, mu: float, kappa: float) -> float:
        """Draw an angle in [-pi, pi], gathered around `mu` with concentration `kappa`.

        Parameters
        ----------
        mu : float
            The mode.
        kappa : float
            The concentration, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).vonmises(2.0, 0.3))
        >>> round(draw(fr.default_rng(0).key()), 2)
        3.05
        """
        return draw_real("vonmises.VONMISES", (self._lane, mu, kappa))

    def standard_exponential(self) -> float:
        """Draw from the exponential distribution with mean 1.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).standard_exponential())
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.12
        """
        return draw_real("inversion.EXPONENTIAL", (self._lane, 1.0))

    def exponential(self, scale: float = 1.0) -> float:
        """Draw from the exponential distribution with mean `scale`.

        Parameters
        ----------
        scale : float
            The mean, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).exponential(2.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.24
        """
        return draw_real("inversion.EXPONENTIAL", (self._lane, scale))
