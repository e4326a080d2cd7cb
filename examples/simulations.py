"""A parallel bootstrap and a simulation of count data in `fr.jit`, each timed beside SciPy or NumPy."""

import time

import numba
import numpy as np
from scipy import stats

import fastrand as fr


@numba.njit(parallel=True)
def bootstrap_ratios(key, revenue, visits, resamples):
    """Revenue per visit, over resampled users. No resample is ever held in memory."""
    ratios = np.empty(resamples)
    for i in numba.prange(resamples):
        s = fr.jit.stream(key, i)
        earned = seen = 0.0
        for _ in range(len(revenue)):
            user = s.integers(len(revenue))
            earned += revenue[user]
            seen += visits[user]
        ratios[i] = earned / seen
    return ratios


def our_interval(rng, revenue, visits, resamples):
    return np.quantile(bootstrap_ratios(rng.key(), revenue, visits, resamples), [0.025, 0.975])


def scipy_interval(rng, revenue, visits, resamples):
    def ratio(revenue, visits, axis):
        return revenue.sum(axis) / visits.sum(axis)

    options = {"n_resamples": resamples, "batch": 50, "paired": True, "method": "percentile", "random_state": rng}
    return np.array(stats.bootstrap((revenue, visits), ratio, **options).confidence_interval)


@numba.njit(parallel=True)
def simulate_outbreaks(key, outbreaks, weeks):
    """Reported cases of overdispersed outbreaks: each week's cases depend on the last's, and 40% are seen."""
    reported = np.zeros(outbreaks, np.int64)
    for i in numba.prange(outbreaks):
        s = fr.jit.stream(key, i)
        cases = 20
        for _ in range(weeks):
            cases = s.poisson(2 + s.gamma(0.3 * cases, 0.9 / 0.3))
            reported[i] += s.binomial(cases, 0.4)
    return reported


def our_outbreaks(rng, outbreaks, weeks):
    return np.quantile(simulate_outbreaks(rng.key(), outbreaks, weeks), [0.5, 0.99])


def numpy_outbreaks(rng, outbreaks, weeks):
    cases, reported = np.full(outbreaks, 20), np.zeros(outbreaks, np.int64)
    for _ in range(weeks):
        cases = rng.poisson(2 + rng.gamma(0.3 * cases, 0.9 / 0.3))
        reported += rng.binomial(cases, 0.4)
    return np.quantile(reported, [0.5, 0.99])


def race(title, ours, peer, theirs, *arguments):
    """Print and return both results."""
    ours(fr.default_rng(0), *arguments)  # The first call compiles.
    results = []
    for name, function, rng in ("fastrand", ours, fr.default_rng(1)), (peer, theirs, np.random.default_rng(1)):
        start = time.perf_counter()
        results.append(function(rng, *arguments))
        print(f"{title}, {name}: {results[-1].round(3)} in {1000 * (time.perf_counter() - start):.1f} ms")
    return results


def main(users=10_000, resamples=5000, outbreaks=50_000):
    rng = fr.default_rng(0)
    visits = 1.0 + rng.poisson(3, users)
    revenue = rng.gamma(0.2 * visits, 10)
    return (
        race("95% interval", our_interval, "SciPy", scipy_interval, revenue, visits, resamples),
        race("Median and 99th centile", our_outbreaks, "NumPy", numpy_outbreaks, outbreaks, 52),
    )


if __name__ == "__main__":
    main()
