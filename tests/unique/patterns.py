"""Long inputs that between them take every path through the engine."""

import numpy as np

N = 300_007


def drawn(rng, distinct, n=N):
    return rng.integers(-(2**63), 2**63, distinct)[rng.integers(distinct, size=n)]


def with_nans(rng, x, count):
    x[rng.integers(x.size, size=count)] = rng.choice([np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf], count)
    return x


def with_value_at(x, position, value):
    x[position] = value
    return x


def with_nats(rng, ticks):
    return with_value_at(ticks.view("M8[ms]"), rng.integers(N, size=99), "NaT")


PATTERNS = {
    "constant": lambda rng: np.full(N, -7),
    "few": lambda rng: drawn(rng, 100),
    "thousands": lambda rng: drawn(rng, 9_000),
    "half distinct": lambda rng: drawn(rng, N),
    "all distinct": lambda rng: rng.permutation(N) << 32,
    "narrow range": lambda rng: rng.integers(-500, 500, N),
    "narrow range with an outlier": lambda rng: with_value_at(rng.integers(500, size=N), N - 999, 2**62),
    "narrow range that fills": lambda rng: np.append(rng.integers(2, size=N) * 3000, np.arange(900)),
    "descending runs": lambda rng: np.sort(drawn(rng, 5_000))[::-1],
    "ascending": lambda rng: np.sort(with_nans(rng, rng.normal(size=N).round(4), 99), kind="stable"),
    "ascending but for one": lambda rng: with_value_at(np.arange(N) // 3, 2**17, 43_000),
    "zipf": lambda rng: rng.zipf(1.2, N),
    "steep zipf": lambda rng: rng.zipf(1.6, N),
    "few then distinct": lambda rng: np.append(drawn(rng, 10), np.arange(N // 2)),
    "distinct then few": lambda rng: np.append(np.arange(N // 2), drawn(rng, 10)),
    "a rare distinct tail": lambda rng: np.append(drawn(rng, 10), drawn(rng, 10**6, 3_000)),
    "a rare distinct head": lambda rng: np.append(drawn(rng, 10**6, 3_000), drawn(rng, 10)),
    "a tight cluster and an outlier": lambda rng: with_value_at(rng.integers(10**6, size=N), 5, -(2**63)),
    "close pairs": lambda rng: drawn(rng, N) ^ rng.integers(4, size=N),
    "above 2^63": lambda rng: drawn(rng, N).view(np.uint64),
    "bool": lambda rng: rng.random(N) < 0.001,
    "int8": lambda rng: rng.integers(-128, 128, N, np.int8),
    "uint16": lambda rng: rng.integers(0, 2**16, N, np.uint16),
    "int32": lambda rng: rng.integers(-(2**31), 2**31, N, np.int32),
    "float16": lambda rng: with_nans(rng, rng.normal(size=N).astype(np.float16), 99),
    "float32": lambda rng: with_nans(rng, rng.normal(size=N).astype(np.float32), 99),
    "float64": lambda rng: with_nans(rng, rng.normal(size=N), N // 10),
    "rounded floats": lambda rng: with_nans(rng, rng.normal(size=N).round(1), 99),
    "long-tailed floats": lambda rng: with_nans(rng, 1 / rng.zipf(1.5, N), N // 3),
    "long-tailed float32": lambda rng: with_nans(rng, rng.zipf(1.5, N).astype(np.float32), 99),
    "mostly NaT": lambda rng: np.where(rng.random(N) < 0.95, -(2**63), rng.integers(10**9, size=N)).view("m8[s]"),
    "common but never sampled": lambda rng: with_value_at(
        np.full(N, 5), slice(0, N, 129), drawn(rng, 999, N // 129 + 1)
    ),
    "times": lambda rng: with_nats(rng, rng.integers(-(10**12), 10**12, N)),
    "few times": lambda rng: with_nats(rng, rng.integers(99, size=N)),
}
