"""Statistical checks. Seeds are fixed, so a pass repeats; ALARM is the chance that a new seed fails a right sampler."""

from collections import Counter

import numpy as np
from scipy import stats

ALARM = 1e-5
# Finer towards both ends, so that a wrong tail is not lost among the common values.
TAIL = np.array([1e-5, 1e-4, 1e-3, 3e-3, 1e-2])
QUANTILES = np.concatenate([TAIL, np.linspace(0.02, 0.98, 49), 1 - TAIL[::-1]])


def assert_counts(counts, probabilities):
    """Chi-squared test of counts against exact probabilities. Rare cells are pooled; impossible ones must be empty."""
    counts, probabilities = np.ravel(counts), np.ravel(probabilities).astype(float)
    assert abs(probabilities.sum() - 1) < 1e-6
    assert not counts[probabilities <= 0].any(), "an impossible outcome was drawn"
    expected = probabilities * counts.sum()
    rare = expected < 10
    assert stats.poisson.sf(counts[rare].sum() - 1, expected[rare].sum() + 1e-12) > ALARM, "too many rare outcomes"
    if (~rare).sum() > 1:
        counts, expected = counts[~rare], expected[~rare]
        statistic = ((counts - expected) ** 2 / expected).sum()
        assert stats.chi2.sf(statistic, counts.size - (not rare.any())) > ALARM, (
            f"chi2={statistic:.0f}, {counts.size} cells"
        )


def assert_outcomes(rows, probabilities):
    """Test the rows of a 2-D array against a dict from each possible row, as a tuple, to its probability."""
    seen = Counter(map(tuple, np.asarray(rows).tolist()))
    assert not seen.keys() - probabilities.keys(), "an impossible outcome was drawn"
    assert_counts([seen[row] for row in probabilities], list(probabilities.values()))


def assert_follows(sample, distribution):
    """Test a sample against a frozen SciPy distribution, continuous or discrete, tails included."""
    sample = np.ravel(sample)
    assert not np.isnan(sample).any()
    low, high = np.array(distribution.support()).astype(sample.dtype if sample.dtype.kind == "f" else float)
    assert low <= sample.min() and sample.max() <= high, "outside the support"
    edges = np.unique(distribution.ppf(QUANTILES))
    counts = np.bincount(np.searchsorted(edges, sample.astype(float)), minlength=edges.size + 1)
    assert_counts(counts, np.diff(distribution.cdf(edges), prepend=0, append=1))


def assert_independent(x, y, bins=8):
    """Chi-squared test of two continuous samples, on a grid of their ranks."""
    cells = [stats.rankdata(np.ravel(v), method="ordinal") * bins // (np.size(v) + 1) for v in (x, y)]
    table = np.bincount((cells[0] * bins + cells[1]).astype(int), minlength=bins**2).reshape(bins, bins)
    assert stats.chi2_contingency(table).pvalue > ALARM
