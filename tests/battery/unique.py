"""Calls that force the branches which the table of examples does not reach."""

import numpy as np

import fastrand as fr
from fastrand._warmup._table import bits, integers, uniform

N = 140_001
EVERYTHING = {"return_index": True, "return_inverse": True, "return_counts": True}


def drawn(distinct, n=N):
    return bits(distinct, 1).view(np.int64)[integers(distinct, n)]


def with_value_at(x, position, value):
    x[position] = value
    return x


def results():
    inputs = {
        "few": drawn(100, 3 * N),
        "descending runs": np.sort(drawn(5000))[::-1],
        "narrow range with an outlier": with_value_at(integers(500, N), N - 999, 2**62),
        "a rare distinct tail": np.append(drawn(10), bits(3000).view(np.int64)),
        "close pairs": drawn(N) ^ integers(4, N, 2),
        "a tight cluster and an outlier": with_value_at(integers(10**6, N), 5, -(2**63)),
        "NaNs and zeros": np.where(integers(9, N, 3), integers(99, N) / 7, np.where(integers(2, N, 4), np.nan, -0.0)),
        "too many for one table": uniform(5 * N),
        "wide rows": integers(50, 210_000).reshape(-1, 3) << 40,
        "bytes": integers(10**6, 3000).astype("S9"),
        "text of every length": np.array(["\xe9" * (i % 3) + "a" * (i % 37) for i in range(999)], object),
    }
    inputs |= {f"{n} short": integers(300, n) for n in (1, 63, 64, 513)}
    for name, x in inputs.items():
        for label, options in {"all": EVERYTHING, "counts": {"return_counts": True, "equal_nan": False}}.items():
            for in_order in (True, False):
                yield f"{name}, {label}, {in_order}", tuple(fr.unique(x, axis=0, sorted=in_order, **options))
