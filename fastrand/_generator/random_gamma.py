"""Gamma sampling with the conventions of libnd4j and TensorFlow."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastrand._core.checks import Size, as_dtype, as_shape
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array
from fastrand._core.rng import RngLike, bit_generator_of
from fastrand._generator import arguments
from fastrand._generator.draw import Drawing, DType
from fastrand._kernels.distributions.gamma import RATE_GAMMA, RATE_GAMMA_16

_DTYPES = np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.float16)
_PLAIN = int, float, np.float64


def random_gamma(
    shape: Size, alpha: ArrayLike, beta: ArrayLike = 1.0, *, dtype: DType = None, rng: RngLike = None
) -> Array:
    """Draw `shape` samples from each of the gamma distributions that `alpha` and `beta` describe.

    Parameters
    ----------
    shape : int, or tuple, list or array of ints
        How many samples to draw from each distribution.
    alpha : array_like
        The shape parameter, positive and finite.
    beta : array_like
        The *rate*, positive and finite: the mean is ``alpha / beta``. `Generator.gamma` takes a
        scale, the reciprocal of this.
    dtype : float16, float32 or float64, optional
        By default that of `alpha` if it is one of these, and otherwise float64.
    rng : None, seed or generator
        None uses a generator that the process shares.

    Returns
    -------
    numpy.ndarray
        Of shape `shape` followed by the broadcast shape of `alpha` and `beta`. No value is 0: what
        would underflow is the dtype's smallest positive number. What is too large for it is infinite.

    Raises
    ------
    ValueError
        If `alpha` or `beta` is not positive and finite, or they do not broadcast.

    Examples
    --------
    >>> fr.random_gamma([10], np.ones((3, 1), np.float32), [1.0, 2.0], rng=0).shape
    (10, 3, 2)
    >>> round(float(fr.random_gamma([1000, 1000], 2, 4, rng=0).mean()), 2)
    0.5
    """
    are_plain = type(alpha) in _PLAIN and type(beta) in _PLAIN
    if are_plain and dtype is None and isinstance(rng, Drawing) and shape is not None and None in RATE_GAMMA.routes:
        draw_small, routes = RATE_GAMMA.routes[None]
        if (result := draw_small(rng._handle, routes, (alpha, beta), shape, None)) is not None:
            return result  # type: ignore[no-any-return]
    size: Any = as_shape(shape, "shape")
    if not are_plain:
        alpha, beta = as_array(alpha, "alpha"), as_array(beta, "beta")
        size += arguments.joint_shape({"alpha": alpha.shape, "beta": beta.shape})
        if dtype is None and alpha.dtype.newbyteorder("=") in _DTYPES:
            dtype = alpha.dtype.newbyteorder("=")
    dtype = _DTYPES[0] if dtype is None else as_dtype(dtype, _DTYPES)
    drawing = rng if isinstance(rng, Drawing) else Drawing(bit_generator_of(rng))
    if dtype.itemsize == 2:
        return np.asarray(drawing._draw(RATE_GAMMA_16, (alpha, beta), size, None, None)).view(np.float16)
    return np.asarray(drawing._draw(RATE_GAMMA, (alpha, beta), size, dtype if dtype.itemsize == 4 else None, None))
