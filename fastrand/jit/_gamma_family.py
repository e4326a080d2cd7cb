"""The methods of a stream that rest on the gamma distribution."""

from fastrand._core.compile import Array
from fastrand.jit._calls import draw_real


class GammaDraws:
    _lane: Array

    def standard_gamma(self, shape: float) -> float:
        """Draw from the gamma distribution with scale 1.

        Parameters
        ----------
        shape : float
            Not negative. It is also the mean.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).standard_gamma(2.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        2.53
        """
        return draw_real("gamma.GAMMA", (self._lane, shape, 1.0))

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        """Draw from the gamma distribution with mean ``shape * scale``.

        Parameters
        ----------
        shape : float
            Not negative. With a tiny one many draws underflow to 0; `loggamma` keeps them apart.
        scale : float
            Not negative. `fastrand.random_gamma` takes a rate, the reciprocal of this.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).gamma(2.5, 2.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        5.06
        """
        return draw_real("gamma.GAMMA", (self._lane, shape, scale))

    def loggamma(self, shape: float) -> float:
        """Draw the logarithm of a standard gamma.

        Parameters
        ----------
        shape : float
            Not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).loggamma(0.6))
        >>> round(draw(fr.default_rng(0).key()), 2)
        -1.96
        """
        return draw_real("gamma.LOGGAMMA", (self._lane, shape))

    def beta(self, a: float, b: float) -> float:
        """Draw from the beta distribution on [0, 1].

        Parameters
        ----------
        a, b : float
            Positive, however tiny.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).beta(2.0, 5.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.16
        """
        return draw_real("gamma_ratios.BETA", (self._lane, a, b))

    def chisquare(self, df: float) -> float:
        """Draw from the chi-squared distribution with `df` degrees of freedom.

        Parameters
        ----------
        df : float
            The degrees of freedom, positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).chisquare(1.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.16
        """
        return draw_real("gamma.CHISQUARE", (self._lane, df))

    def noncentral_chisquare(self, df: float, nonc: float) -> float:
        """Draw from the chi-squared distribution with noncentrality `nonc`.

        Parameters
        ----------
        df : float
            The degrees of freedom, positive.
        nonc : float
            The noncentrality, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).noncentral_chisquare(0.7, 30.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        26.91
        """
        return draw_real("gamma_ratios.NONCENTRAL_CHISQUARE", (self._lane, df, nonc))

    def f(self, dfnum: float, dfden: float) -> float:
        """Draw from the F distribution.

        Parameters
        ----------
        dfnum, dfden : float
            The numerator's and the denominator's degrees of freedom, positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).f(2.0, 40.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.6
        """
        return draw_real("gamma_ratios.F", (self._lane, dfnum, dfden))

    def noncentral_f(self, dfnum: float, dfden: float, nonc: float) -> float:
        """Draw from the F distribution with noncentrality `nonc`.

        Parameters
        ----------
        dfnum, dfden : float
            The numerator's and the denominator's degrees of freedom, positive.
        nonc : float
            The numerator's noncentrality, not negative.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).noncentral_f(8.0, 3.0, 0.5))
        >>> round(draw(fr.default_rng(0).key()), 2)
        3.02
        """
        return draw_real("gamma_ratios.NONCENTRAL_F", (self._lane, dfnum, dfden, nonc))

    def standard_t(self, df: float) -> float:
        """Draw from Student's t distribution with `df` degrees of freedom.

        Parameters
        ----------
        df : float
            The degrees of freedom, positive.

        Returns
        -------
        float

        Examples
        --------
        >>> import numba
        >>> draw = numba.njit(lambda key: fr.jit.stream(key, 0, 0).standard_t(2.0))
        >>> round(draw(fr.default_rng(0).key()), 2)
        0.16
        """
        return draw_real("gamma_ratios.STANDARD_T", (self._lane, df))
