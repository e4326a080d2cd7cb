"""Shared candidates for a sampled softmax, with their corrections."""

import math
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastrand._core import stored
from fastrand._core.checks import allocate, as_integer
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike, take_key
from fastrand._core.tasks import blocks
from fastrand._kernels.sampling import floyd, inclusion
from fastrand._sampling.alias import fill_from_buckets
from fastrand._sampling.arguments import MAX_ID, as_ids, check_range, read_weights
from fastrand._sampling.distinct import fill_distinct
from fastrand._sampling.urn import Urn

FAINT_REST = 2.0**-16  # A smaller share of the mass would lose too many digits in a subtraction.


class Candidates(NamedTuple):
    """What `CandidateSampler.sample` returns.

    Attributes
    ----------
    candidates
        The classes drawn.
    log_q, positive_log_q
        What to subtract from the candidates' logits, and from the positives'.
    """

    candidates: NDArray[np.int64]
    log_q: NDArray[np.float64]
    positive_log_q: NDArray[np.float64]


Candidates.__module__ = "fastrand"


def _log_counts(key: Array, tree: Array, items: Array, k: int, replace: bool) -> Array:
    """The correction for each of `items`, whose first `k` are the draws in their order."""
    values, total = np.empty(len(items)), tree[1]
    rest = total - inclusion.read_leaves(tree, items, k, values)
    saturate = not replace and k > 1  # One draw cannot repeat, so k p is exact for it.
    if saturate:
        if rest < total * FAINT_REST:
            rest = inclusion.mass_outside(tree, np.sort(items[:k]))
        log_time = inclusion.log_next_arrival(key, values[:k], rest) if rest else math.inf
    else:
        log_time = inclusion.log_ratio(k, total)
    inclusion.to_log_counts(values, log_time, saturate)
    return values


class CandidateSampler:
    """Draw one set of candidate classes for a whole batch, for a sampled softmax.

    Subtract each class's `log_q` from its logit to correct for how often it is drawn. A call
    takes time in proportion to `k` and the positives, whatever the number of classes.

    Parameters
    ----------
    num_elements : int
        The number of classes.
    weights : array_like, one for each class, optional
        Draw in proportion to these, and not uniformly. They are copied.

    Raises
    ------
    ValueError
        If a weight is negative, NaN or infinite, or none is positive.

    Examples
    --------
    >>> sampler = fr.CandidateSampler(1000, weights=1 / np.arange(1, 1001))
    >>> candidates, log_q, positive_log_q = sampler.sample([0, 0, 999], 100)
    >>> np.exp(positive_log_q).round(1)
    array([1., 1., 0.])
    """

    __module__ = "fastrand"

    def __init__(self, num_elements: SupportsIndex, *, weights: ArrayLike | None = None) -> None:
        self._n = self._population = as_integer(num_elements, "num_elements", 1, MAX_ID)
        self._urn = None
        if weights is not None:
            checked = read_weights(weights, length=self._n, copy=True)
            self._urn, self._population = Urn(checked), checked.positive

    @property
    def num_elements(self) -> int:
        """The number of classes."""
        return self._n

    def __repr__(self) -> str:
        return f"<CandidateSampler of {self._n} classes, {'weighted' if self._urn else 'uniform'}>"

    def __getstate__(self) -> dict[str, Any]:
        return stored.pack(num_elements=self._n, weights=self._urn.weights.values if self._urn else None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        num_elements, weights = stored.unpack(self, state, "num_elements", "weights")
        CandidateSampler.__init__(self, num_elements, weights=weights)

    def sample(
        self, positives: ArrayLike, k: SupportsIndex, *, replace: bool = False, rng: RngLike = None
    ) -> Candidates:
        """Draw `k` candidates. They do not depend on `positives`, and may include some of them.

        Parameters
        ----------
        positives : array_like of ints
            The batch's true classes, of any shape. They may repeat.
        k : int
        replace : bool
            Whether candidates may repeat.
        rng : seed, SeedSequence, BitGenerator or Generator, optional

        Returns
        -------
        candidates : ndarray of int64, of shape (k,)
        log_q : ndarray of float64, of shape (k,)
            The log of the number of times that each candidate is expected in a sample, ``k p``.
            With weights and without replacement it is the candidate's chance given the other
            classes' luck, ``1 - exp(-p t)``, where t belongs to this sample. Either way, a sum
            over the candidates of ``f / exp(log_q)`` is an unbiased estimate of f's sum over all classes.
        positive_log_q : ndarray of float64, shaped like `positives`
            The same for each positive; -inf for one of weight zero.

        Raises
        ------
        ValueError
            If a positive is out of range, or fewer than `k` classes can be drawn.

        Examples
        --------
        >>> np.exp(fr.CandidateSampler(100).sample([7, 7], 3).log_q).round(6)
        array([0.03, 0.03, 0.03])
        """
        positives, k = as_ids(positives, "positives"), as_integer(k, "k", 1, floyd.MAX_K)
        check_range(positives, "positives", self._n)
        if k > self._population and not replace:
            raise ValueError(f"k={k} exceeds the {self._population} classes that can be drawn; pass replace=True")
        candidates, key = allocate(k, np.int64, "k"), take_key(rng)
        if self._urn is None:
            if replace:
                floyd.draw_targets(blocks(k, floyd.BLOCK), min(k, floyd.BLOCK), key, 0, candidates, 1, self._n)
            else:
                fill_distinct(key, self._n, k, candidates)
            log_q = np.empty(k + positives.size)
            log_q.fill(inclusion.log_ratio(k, float(self._n)))
        else:
            if replace:
                fill_from_buckets(key, self._urn.buckets, candidates)
            else:
                self._urn.fill(key, candidates[np.newaxis])
            log_q = _log_counts(key, self._urn.tree, np.concatenate([candidates, positives.ravel()]), k, replace)
        return Candidates(candidates, log_q[:k], log_q[k:].reshape(positives.shape))
