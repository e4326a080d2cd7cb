import numpy as np

import fastrand as fr
from tests.generator.test_laws import LAWS

SIZE = 3 * 16_384 + 1001  # Several blocks, and a last tile that ends inside a vector.
# The array form of each other method is the same tile behind the same loader.
WITH_ARRAYS = "gamma", "integers", "poisson", "truncated_normal"


def results():
    rng = fr.default_rng(0)
    for method, (_, regimes) in LAWS.items():
        draw = getattr(rng, method)
        yield method, np.concatenate([draw(*p, size=size) for p in regimes for size in (1, 37, 515, SIZE)])
        if method in WITH_ARRAYS:
            yield f"{method}, arrays", draw(*map(np.array, zip(*regimes, strict=True)), size=(SIZE // 3, len(regimes)))
    for method in ("random", "uniform", "normal", "exponential", "laplace"):
        yield f"{method}, float32", getattr(rng, method)(size=SIZE, dtype=np.float32)
    for dtype in ("f8", "f4", "i8", "i4"):
        yield f"gamma, {dtype} by row", rng.gamma(np.arange(1, 500, dtype=dtype)[:, None], size=(499, 101))
    for alpha in (0.3, 2.5):
        yield f"random_gamma {alpha}, float16", fr.random_gamma([SIZE], alpha, 2, dtype=np.float16, rng=rng)
    yield "integers, uint8", rng.integers(100, size=SIZE, dtype=np.uint8)
    yield "dirichlet", rng.dirichlet([1, 2, 3, 4, 5], 9000)
    yield "dirichlet, tiny", rng.dirichlet([0.01] * 7, 9000)
    yield "multivariate_normal", rng.multivariate_normal([1, 2, 3], np.diag([1, 4, 9]), 9001, method="cholesky")
    yield "multinomial", rng.multinomial([[5], [5000]], [0.1, 0.2, 0.3, 0.15, 0.25], (3000, 2, 3))
    yield "multivariate_hypergeometric", rng.multivariate_hypergeometric([5, 0, 900, 70, 3000], 500, 9000)
