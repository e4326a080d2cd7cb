"""`Generator` itself: its methods put together, and how it is made, copied and stored."""

import copy
from typing import Any, Self

import numpy as np

from fastrand._core.rng import RngLike, bit_generator_of, take_key
from fastrand._generator.closed_form import ClosedFormMethods
from fastrand._generator.discrete import DiscreteMethods
from fastrand._generator.elementary import ElementaryMethods
from fastrand._generator.gamma_family import GammaMethods
from fastrand._generator.integers import IntegerMethods
from fastrand._generator.matrices import MatrixMethods
from fastrand._generator.multivariate import MultivariateMethods
from fastrand._generator.normal_family import NormalMethods
from fastrand._generator.sequences import SequenceMethods


class Generator(
    ElementaryMethods,
    NormalMethods,
    GammaMethods,
    ClosedFormMethods,
    IntegerMethods,
    DiscreteMethods,
    MultivariateMethods,
    MatrixMethods,
    SequenceMethods,
):
    """A `numpy.random.Generator` whose methods run on fastrand's kernels. Make one with `default_rng`.

    Its values follow the same distributions as NumPy's, but differ from them for the same seed.

    Parameters
    ----------
    bit_generator : numpy.random.BitGenerator
        The only state there is. Each call takes one 128-bit key from it.

    Raises
    ------
    AttributeError
        If `bit_generator` is not one; a seed goes to `default_rng`.

    Notes
    -----
    Every distribution takes parameters that are numbers or arrays, which broadcast, and:

    - `size`: the result's shape. By default it is that of `out` or of the parameters, and plain
      numbers give a plain number.
    - `dtype`: float64 or float32; for counts, int64 or any other integer type. By default it is
      that of `out`, or else the first of these.
    - `out`: an array to fill and return.

    A parameter outside its range raises ValueError, one of the wrong type TypeError, and a count
    that does not fit `dtype` OverflowError. In each case `out` is left as it was.

    Made outside a PyTorch DataLoader worker and used inside one, it first mixes in the worker's
    seed, so that workers and epochs do not repeat each other.

    Examples
    --------
    >>> rng = fr.Generator(np.random.Philox(7))
    >>> rng.gamma([1.0, 10.0], size=(3, 2), dtype=np.float32).shape
    (3, 2)
    """

    __module__ = "fastrand"  # What pickles name.

    def key(self) -> tuple[np.uint64, np.uint64]:
        """Take a fresh key, as two uint64, for `fastrand.jit.stream`.

        Returns
        -------
        tuple of two numpy.uint64

        Examples
        --------
        >>> len(fr.default_rng(0).key())
        2
        """
        low, high = take_key(self)
        return low, high

    def __reduce__(self) -> tuple[Any, ...]:
        # NumPy's would silently give back a plain numpy.random.Generator.
        return type(self), (self.bit_generator,), self.__dict__ or None

    def __setstate__(self, state: Any) -> None:
        # NumPy's takes only a bit generator's state; ours holds whatever a subclass added.
        self.__dict__.update(state)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def spawn(self, n_children: int) -> list[Self]:  # type: ignore[override]
        """Make independent generators, as NumPy's method does.

        Parameters
        ----------
        n_children : int

        Returns
        -------
        list of Generator

        Raises
        ------
        TypeError
            If the bit generator was not seeded by a `SeedSequence`.

        Examples
        --------
        >>> first, second = fr.default_rng(0).spawn(2)
        >>> first.random() == second.random()
        False
        """
        return [type(self)(child) for child in self.bit_generator.spawn(n_children)]


def default_rng(seed: RngLike = None) -> Generator:
    """Make a `Generator`, as `numpy.random.default_rng` does.

    Parameters
    ----------
    seed : None, int, sequence of ints, SeedSequence, BitGenerator or Generator
        None takes fresh entropy from the operating system. A `Generator` is returned as it is.
        A bit generator, or that of a NumPy generator, is shared and not copied.

    Returns
    -------
    Generator

    Raises
    ------
    TypeError, ValueError
        If `seed` is none of these, or is negative.

    Examples
    --------
    >>> fr.default_rng(42).random() == fr.default_rng(42).random()
    True
    """
    if isinstance(seed, Generator):
        return seed
    return Generator(np.random.PCG64() if seed is None else bit_generator_of(seed, "seed"))
