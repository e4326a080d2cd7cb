import numpy as np

import fastrand as fr
from tests.generator.test_laws import LAWS

SIZE = 3 * 16_384 + 1001  # Several blocks, and a last tile that ends inside a vector.


def results():
    rng = fr.default_rng(0)
    for method, (_, regimes) in LAWS.items():
        draw = getattr(rng, method)
        yield method, np.concatenate([draw(*p, size=size) for p in regimes for size in (1, 37, 515, SIZE)])
        yield f"{method}, one by one", np.array([draw(*p) for p in regimes for _ in range(3000)])
        if len(regimes) > 1:
            yield f"{method}, regimes", draw(*map(np.array, zip(*regimes, strict=True)), size=(SIZE // 3, len(regimes)))
    yield "laplace, float32", rng.laplace(size=SIZE, dtype=np.float32)
    for dtype in ("f8", "f4", "i8", "i4"):
        yield f"gamma, {dtype} by row", rng.gamma(np.arange(1, 500, dtype=dtype)[:, None], size=(499, 101))
    yield "random_gamma, subnormal float16", fr.random_gamma([SIZE], 0.3, 2e3, dtype=np.float16, rng=rng)
    yield "dirichlet", rng.dirichlet([1, 2, 3, 4, 5], 9000)
    yield "dirichlet, few", rng.dirichlet([0.2, 0, 30], 80)
    yield "multinomial", rng.multinomial([[5], [5000]], [0.1, 0.2, 0.3, 0.15, 0.25], (3000, 2, 3))
    yield "multinomial, few", rng.multinomial(5000, [0.1, 0.002, 0.7, 0.198], 60)
    yield "multivariate_hypergeometric", rng.multivariate_hypergeometric([5, 0, 900, 70, 3000], 500, 9000)
