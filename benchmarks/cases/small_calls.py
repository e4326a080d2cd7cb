"""Calls for one value or a few, and the Python loops that make them, beside NumPy."""

import dataclasses
import math
from functools import partial

import numpy as np

import fastrand as fr
from benchmarks.cases import Case

CALLS = 20
GIVEN = {
    "np": np,
    "ten": np.arange(1, 11) / 55,
    "tens": np.arange(1, 11) * 2.0,
    "pair": np.array([2.5, 2.0]),
    "counts": np.arange(31, 41),
    "cards": list(range(10)),
    "array": np.arange(10.0),
    "rows": np.ones((10, 3)),
    "cov": np.eye(3) + 1,
}


def beside_numpy(name, prepare, gate, target=0.85, elements=1):
    ours, theirs = (lambda _: prepare(fr.default_rng(0))), (lambda _: prepare(np.random.default_rng(0)))
    return Case(name, elements, ours, {"NumPy": theirs}, target=(target, target), gate=(gate, gate))


def call(text, gate=0):
    """Written out in a Python loop, as a user would. Through `partial`, only a method in Python would pay more."""
    source, found = f"def calls(rng):\n    for _ in range({CALLS}):\n        rng.{text}", {}
    exec(source, GIVEN, found)
    return beside_numpy(text, lambda rng: partial(found["calls"], rng), gate, elements=CALLS)


STEPS = 200
GROUP_MEANS, GROUP_SIZES = np.linspace(-2, 3, 10), np.arange(5.0, 15.0)


def metropolis(rng):
    x = 0.0
    for _ in range(STEPS):
        proposal = rng.normal(x, 2.4)
        if rng.random() < math.exp(0.5 * (x * x - proposal * proposal)):
            x = proposal
    return x


def gillespie(rng):
    """An epidemic, with its rates in an array, so that the parameters are NumPy scalars."""
    healthy, ill, time, rates = 1000, 300, 0.0, np.empty(2)
    for _ in range(STEPS):
        rates[0], rates[1] = 3e-4 * healthy * ill, 0.1 * ill
        total = rates[0] + rates[1]
        time += rng.exponential(1 / total)
        healthy, ill = (healthy - 1, ill + 1) if rng.uniform(0, total) < rates[0] else (healthy, ill - 1)
    return time


def gibbs(rng):
    """Ten groups' means, their common mean and its precision."""
    centre, precision = 0.0, 1.0
    for _ in range(STEPS):
        variances = 1 / (GROUP_SIZES + precision)
        means = rng.normal(variances * (GROUP_SIZES * GROUP_MEANS + precision * centre), np.sqrt(variances))
        centre = rng.normal(means.mean(), (10 * precision) ** -0.5)
        precision = rng.gamma(6, 1 / (1 + 0.5 * ((means - centre) ** 2).sum()))
    return centre


def loop(name, function, gate):
    return beside_numpy(f"{name} loop in Python", lambda rng: partial(function, rng), gate, 0.9, STEPS)


SPEED = [
    call("random()", 0.69),
    call("standard_normal()", 0.7),
    call("normal(0.0, 2.0)", 0.88),
    call("gamma(2.5, 2.0)", 0.89),
    call("gamma(pair[0], pair[1])", 0.82),
    call("integers(0, 1000)", 1.2),
    call("binomial(counts[0], 0.3)", 0.83),
    call("poisson(3.5)", 0.71),
    call("random(10)", 0.85),
    call("normal(0.0, 2.0, 10)", 0.94),
    call("gamma(2.5, 2.0, 10)", 0.93),
    call("poisson(3.5, 10)", 1.2),
    call("normal(ten, tens)", 5.2),
    call("poisson(tens)", 4.7),
    call("beta([1.0, 2, 3], [4, 5, 6])", 0.75),
    call("multinomial(100, ten)", 1.2),
    call("multinomial(1, [0.2, 0.3, 0.5])", 1.3),
    call("dirichlet(tens)", 5.9),
    call("shuffle(array)", 2.7),
    call("shuffle(cards)", 0.94),
    call("permutation(10)", 0.97),
    loop("Metropolis", metropolis, 0.86),
    loop("Gillespie", gillespie, 1.2),
    dataclasses.replace(loop("ten-group Gibbs", gibbs, 1.1), headline=True),
]
MEMORY = []
LESS_USUAL = [
    "random(dtype=np.float32)",
    "standard_normal(out=array)",
    "standard_exponential()",
    "geometric(0.3)",
    "zipf(2.0)",
    "hypergeometric(40, 60, 30)",
    "binomial(700, 0.1, 10)",
    "uniform(size=(3, 3))",
    "uniform(size=[3])",
    "normal(ten[:, None], ten)",
    "normal(ten[:1])",
    "normal(ten, 1, (3, 10))",
    "poisson(rows[:, 1])",
    "binomial(counts, ten)",
    "integers(counts)",
    "integers(2**63)",
    "integers(2**64, dtype=np.uint64)",
    "integers(2, dtype=bool)",
    "choice(10)",
    "choice(ten)",
    "choice(ten, 3)",
    "choice(cards)",
    "choice(10, p=ten)",
    "choice(100, 5, replace=False)",
    "permutation(ten)",
    "shuffle(rows)",
    "multinomial(100, ten, 3)",
    "dirichlet(tens, 1)",
    "multivariate_hypergeometric([5, 9, 20], 7)",
    "multivariate_normal(rows[0], cov)",
    "bytes(16)",
]


def sweep(size):
    return [call(text) for text in LESS_USUAL if size == 10]
