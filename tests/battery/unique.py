import numpy as np

import fastrand as fr
from tests.unique.oracles import EVERYTHING
from tests.unique.patterns import PATTERNS, N

LONG = "few", "descending runs", "narrow range with an outlier", "a rare distinct tail", "zipf", "close pairs"
LONG += "a tight cluster and an outlier", "float64", "rounded floats", "int8", "ascending"


def results():
    rng = np.random.default_rng(11)
    inputs = {name: PATTERNS[name](rng) for name in LONG}
    inputs |= {f"{n} short": rng.integers(300, size=n) for n in (1, 63, 64, 513, 5000)}
    inputs |= {f"rows of {side}": rng.integers(side, size=(70_000, 3)) for side in (5, 50)}
    inputs |= {f"hashed rows of {side}": rng.integers(side, size=(70_000, 3)) << 40 for side in (5, 50)}
    inputs["parallel sort"] = np.tile(inputs["float64"], 2) + (np.arange(2 * N) > N)
    inputs["bytes"] = rng.integers(10**6, size=3000).astype("S9")
    text = rng.integers(10**9, size=3000).astype(str).astype(object)
    yield "objects", fr.unique(text, return_inverse=True).inverse_indices
    for name, x in inputs.items():
        for label, options in {"all": EVERYTHING, "counts": {"return_counts": True, "equal_nan": False}}.items():
            for in_order in (True, False):
                for number, part in enumerate(fr.unique(x, axis=0, sorted=in_order, **options)):
                    yield f"{name}, {label}, {in_order}, {number}", part
