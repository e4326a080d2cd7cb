import numpy as np
import pytest

from fastrand._kernels.hash.keys import number_source
from fastrand._kernels.unique.estimate import estimate

N = 2 * 10**6


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(1000, size=N),
        lambda rng: rng.integers(10**5, size=N),
        lambda rng: rng.permutation(N),
        lambda rng: rng.zipf(1.1, N),
        lambda rng: rng.zipf(1.4, N),
        lambda rng: rng.lognormal(8, 1.5, N).astype(np.int64),
    ],
)
def test_the_guess_is_within_a_factor_of_three(draw):
    x = draw(np.random.default_rng(0))
    assert 1 / 3 < estimate(number_source(x)).likely / len(np.unique_counts(x).values) < 3
