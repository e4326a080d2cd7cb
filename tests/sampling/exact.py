"""Exact distributions of small samples, by enumeration in rational arithmetic."""

import itertools
import math
from fractions import Fraction

import numpy as np


def successive(weights, k):
    """Each ordered sample of k successive weighted draws, with its probability."""
    exact = [Fraction(float(weight)) for weight in weights]
    outcomes = {}
    for sample in itertools.permutations(np.flatnonzero(weights).tolist(), k):
        left, chance = sum(exact), Fraction(1)
        for item in sample:
            chance, left = chance * exact[item] / left, left - exact[item]
        outcomes[sample] = float(chance)
    return outcomes


def independent(weights, k):
    """The same with replacement."""
    exact = [Fraction(float(weight)) for weight in weights]
    samples = itertools.product(np.flatnonzero(weights).tolist(), repeat=k)
    return {sample: float(math.prod(exact[item] / sum(exact) for item in sample)) for sample in samples}


def assert_distinct(rows):
    assert (np.diff(np.sort(rows, axis=-1), axis=-1) != 0).all()
