"""Draws inside compiled code, beside a NumPy `Generator` passed into Numba."""

import dataclasses
import runpy
from functools import cache, partial
from pathlib import Path

import numba
import numpy as np

import fastrand as fr
from benchmarks.cases import Case

DRAWS = 100_000
KEY = (np.uint64(1), np.uint64(2))


LOOPS = """
def ours(key, out, {names}):
    for i in range(out.shape[0]):
        s = fr.jit.stream(key, i)
        for j in range(out.shape[1]):
            out[i, j] = s.{method}({names})

def theirs(rng, out, {names}):
    for j in range(out.size):
        out[j] = rng.{method}({names})

def global_state(out, {names}):
    for j in range(out.size):
        out[j] = np.random.{legacy}({names})
"""
# Numba's global generator is raced too where it can be the quicker, under these names.
LEGACY = {"integers": "randint", "poisson": "poisson", "binomial": "binomial", "logseries": "logseries", "zipf": "zipf"}


@cache
def loops(method, count):
    """Parameters, and the length of a stream, are known only when these run."""
    names, found = ", ".join(f"p{k}" for k in range(count)), {}
    exec(LOOPS.format(method=method, legacy=LEGACY.get(method, method), names=names), globals(), found)
    return {name: numba.njit(function) for name, function in found.items()}


def in_a_loop(method, parameters, length, gate=0, draws=DRAWS):
    def prepare(name, *first, shape=-1):
        return lambda out: partial(loops(method, len(parameters))[name], *first, out.reshape(shape), *parameters)

    peers = {"Numba, Generator": prepare("theirs", np.random.default_rng(0))}
    return Case(
        f"jit {method}({', '.join(map(str, parameters))}){', streams of ten' if length == 10 else ''}",
        draws,
        prepare("ours", KEY, shape=(-1, length)),
        peers | ({"Numba, np.random": prepare("global_state")} if method in LEGACY else {}),
        lambda: np.empty(draws, type(getattr(np.random.default_rng(0), method)(*parameters))),
        (2, 2),
        (gate, gate),
    )


ROWS = 5000


@numba.njit
def our_dirichlet(key, alpha, out):
    for i in range(len(out)):
        fr.jit.stream(key, i).dirichlet(alpha, out[i])


@numba.njit
def their_dirichlet(rng, alpha, out):
    for i in range(len(out)):
        total = 0.0
        for j in range(len(alpha)):
            out[i, j] = rng.standard_gamma(alpha[j])
            total += out[i, j]
        for j in range(len(alpha)):
            out[i, j] /= total


@numba.njit
def our_multinomial(key, pvals, out):
    for i in range(len(out)):
        fr.jit.stream(key, i).multinomial(100, pvals, out[i])


@numba.njit
def their_multinomial(rng, pvals, out):
    for i in range(len(out)):
        n, rest = 100, 1.0
        for j in range(len(pvals) - 1):
            out[i, j] = rng.binomial(n, pvals[j] / rest)
            n, rest = n - out[i, j], rest - pvals[j]
        out[i, -1] = n


@numba.njit
def our_categorical(key, weights, out):
    s = fr.jit.stream(key, 0)
    for i in range(len(out)):
        out[i, 0] = s.categorical(weights)


@numba.njit
def their_categorical(rng, weights, out):
    for i in range(len(out)):
        left, j = rng.random() * weights.sum() - weights[0], 0
        while left >= 0 and j < len(weights) - 1:
            j += 1
            left -= weights[j]
        out[i, 0] = j


@numba.njit
def their_search(rng, sums, out):
    for i in range(len(out)):
        out[i, 0] = np.searchsorted(sums, rng.random() * sums[-1])


@numba.njit
def our_shuffle(key, _, out):
    for i in range(len(out)):
        fr.jit.stream(key, i).shuffle(out[i])


@numba.njit
def their_shuffle(rng, _, out):
    for i in range(len(out)):
        rng.shuffle(out[i])


def by_rows(name, ours, theirs, weights, dtype, gate, prepare=(np.asarray, np.asarray)):
    """Numba has only `shuffle` of these, so the other peers are the loops that a user would write."""
    return Case(
        f"jit {name}",
        ROWS,
        lambda out: partial(ours, KEY, prepare[0](weights), out),
        {"Numba": lambda out: partial(theirs, np.random.default_rng(0), prepare[1](weights), out)},
        lambda: np.zeros((ROWS, 10), dtype),
        (2, 2),
        (gate, gate),
    )


@cache
def example():
    return runpy.run_path(Path(__file__).parents[2] / "examples" / "simulations.py")


def whole_job(name, ours, peer, theirs, elements, data, gate):
    """Numba's own loop, which follows Numba's thread count and not ours."""

    def on_our_threads(function, *arguments):
        before = numba.get_num_threads()
        numba.set_num_threads(fr.get_num_threads())
        function(*arguments)
        numba.set_num_threads(before)

    def prepare(function, make_rng):
        return lambda arguments: partial(on_our_threads, example()[function], make_rng(0), *arguments)

    peers = {peer: prepare(theirs, np.random.default_rng)}
    return Case(name, elements, prepare(ours, fr.default_rng), peers, data, (2, 3.5), gate, headline=True)


def users():
    visits = 1.0 + np.random.default_rng(0).poisson(3, 10_000)
    return np.random.default_rng(1).gamma(0.2 * visits, 10), visits, 1000


# Each method that Numba has, its parameters, and the gates for a long stream and for streams of ten.
RACED = [
    ("random", (), 1.9, 1.1),
    ("uniform", (-1.0, 3.0), 1.9, 1.2),
    ("integers", (0, 1000), 5.1, 3.6),
    ("normal", (1.0, 2.0), 1.6, 1.3),
    ("exponential", (2.0,), 1.5, 1.1),
    ("gamma", (2.5, 2.0), 2.9, 2.6),
    ("gamma", (0.3, 2.0), 2.5, 2.3),
    ("beta", (2.0, 5.0), 2.7, 2.9),
    ("chisquare", (3.0,), 2.1, 1.9),
    ("f", (5.0, 7.0), 2.3, 2.1),
    ("noncentral_chisquare", (3.0, 2.0), 4.8, 4.4),
    ("noncentral_f", (3.0, 9.0, 2.0), 4.2, 4),
    ("standard_t", (5.0,), 2.9, 2.6),
    ("standard_cauchy", (), 4.4, 4.4),
    ("lognormal", (0.0, 1.0), 4.5, 4.1),
    ("wald", (1.0, 2.0), 5.3, 5),
    ("laplace", (0.0, 2.0), 4.7, 3.9),
    ("logistic", (0.0, 2.0), 3, 3),
    ("pareto", (3.0,), 2.4, 2.4),
    ("power", (3.0,), 7, 6.4),
    ("rayleigh", (2.0,), 1.1, 1),
    ("triangular", (0.0, 1.0, 3.0), 2.5, 2.6),
    ("weibull", (1.5,), 1.4, 1.3),
    ("poisson", (3.5,), 5.6, 5.3),
    ("poisson", (50.0,), 5.9, 5.5),
    ("binomial", (20, 0.3), 5.1, 4.7),
    ("binomial", (700, 0.1), 2.2, 2.1),
    ("negative_binomial", (5.0, 0.3), 2.7, 2.6),
    ("geometric", (0.2,), 6, 5.3),
    ("logseries", (0.8,), 1.5, 1.5),
    ("zipf", (2.0,), 1.5, 1.4),
]
TEN = np.arange(1, 11) / 55
SPEED = [
    whole_job(
        "jit bootstrap, 1,000 of 10,000 users", "our_interval", "SciPy", "scipy_interval", 10**7, users, (5.1, 9)
    ),
    whole_job(
        "jit outbreaks, 10,000 of 52 weeks",
        "our_outbreaks",
        "NumPy",
        "numpy_outbreaks",
        520_000,
        lambda: (10_000, 52),
        (1.8, 3.2),
    ),
    *(in_a_loop(method, parameters, DRAWS, gate) for method, parameters, gate, _ in RACED),
    *(in_a_loop(method, parameters, 10, gate) for method, parameters, _, gate in RACED),
    by_rows("dirichlet of 10", our_dirichlet, their_dirichlet, 30 * TEN, float, 1.8),
    by_rows("multinomial of 100 in 10", our_multinomial, their_multinomial, TEN, int, 1.2),
    by_rows("categorical of 10", our_categorical, their_categorical, TEN, int, 1.8),
    by_rows(
        "AliasTable of 1,000",
        our_categorical,
        their_search,
        1 / np.arange(1, 1001),
        int,
        15,
        (fr.AliasTable, np.cumsum),
    ),
    by_rows("shuffle of 10", our_shuffle, their_shuffle, TEN, int, 26),
]
MEMORY = []

# Other regimes of the same loops, so that the sweep compiles nothing more.
SWEPT = [
    ("gamma", (1.02, 3.0)),
    ("beta", (0.4, 0.7)),
    ("chisquare", (1.0,)),
    ("poisson", (0.05,)),
    ("poisson", (11.0,)),
    ("poisson", (2e6,)),
    ("binomial", (12, 0.85)),
    ("binomial", (40, 0.5)),
    ("binomial", (10**6, 0.4)),
    ("negative_binomial", (0.8, 0.05)),
    ("geometric", (0.7,)),
    ("logseries", (0.3,)),
    ("zipf", (1.3,)),
]


def sweep(size):
    cases = [in_a_loop(method, parameters, size, draws=size) for method, parameters in SWEPT if size > 100]
    return [dataclasses.replace(case, name=f"{case.name} x {size:,}") for case in cases]
