"""Distributions, beside NumPy, randompack and MKL."""

import dataclasses
from functools import partial

import numpy as np

import fastrand as fr
from benchmarks.cases import Case, Footprint
from fastrand._warmup.distributions import PARAMETERS

LARGE, MEDIUM = 10**7, 10**6
# Ours and NumPy's name -> randompack's, and its names for the parameters.
RANDOMPACK = {
    "random": ("unif",),
    "uniform": ("unif", "a", "b"),
    "standard_normal": ("normal",),
    "normal": ("normal", "mu", "sigma"),
    "exponential": ("exp", "scale"),
    "standard_gamma": ("gamma", "shape"),
    "gamma": ("gamma", "shape", "scale"),
    "beta": ("beta", "a", "b"),
    "chisquare": ("chi2", "nu"),
    "f": ("f", "nu1", "nu2"),
    "gumbel": ("gumbel", "mu", "beta"),
    "lognormal": ("lognormal", "mu", "sigma"),
    "pareto": ("pareto", "alpha"),
    "standard_t": ("t", "nu"),
    "weibull": ("weibull", "shape"),
}
MKL_NAMES = {"random": "random_sample", "integers": "randint"}


def _ours(method, size, options, parameters):
    return partial(getattr(fr.default_rng(0), method), *parameters, size=size, **options)


def _numpy(method, size, options, parameters):
    return partial(getattr(np.random.default_rng(0), method), *parameters, size=size, **options)


def _randompack(method, size, options, parameters):
    import randompack

    if method == "integers":
        return partial(randompack.Rng().int, parameters[0], parameters[1] - 1, size=size, dtype=np.int64)
    name, *keywords = RANDOMPACK[method]
    extra = {"xm": 1.0} if method == "pareto" else {}
    named = dict(zip(keywords, parameters, strict=True))
    return partial(getattr(randompack.Rng(), name), size=size, **named, **extra, **options)


def _mkl(method, size, options, parameters):
    import mkl_random

    draw = getattr(mkl_random.MKLRandomState(1, brng="SFMT19937"), MKL_NAMES.get(method, method))
    return partial(draw, *parameters, size=size, **({"dtype": np.int64} if method == "integers" else {}))


def _scipy_truncated(method, size, options, parameters):
    from scipy import stats

    return partial(stats.truncnorm.rvs, *parameters, size=size, random_state=np.random.default_rng(0))


def _numpy_bernoulli(method, size, options, parameters):
    rng = np.random.default_rng(0)
    return lambda: rng.random(size) < parameters[0]


def _numpy_loggamma(method, size, options, parameters):
    rng = np.random.default_rng(0)
    return lambda: np.log(rng.standard_gamma(*parameters, size))


def _scipy_wishart(method, size, options, parameters):
    from scipy import stats

    return partial(stats.wishart.rvs, *parameters, size=size or 1, random_state=np.random.default_rng(0))


STAND_INS = {
    "wishart": {"SciPy": _scipy_wishart},
    "truncated_normal": {"SciPy": _scipy_truncated},
    "bernoulli": {"NumPy": _numpy_bernoulli},
    "loggamma": {"NumPy": _numpy_loggamma},
}


def case(method, parameters, size, target=(1, 1), gate=(0, 0), *, label=None, numpy_only=False, **options):
    """`parameters` is a tuple, or a function that makes one of arrays."""
    peers = dict(STAND_INS.get(method, {"NumPy": _numpy}))
    if not (numpy_only or callable(parameters) or method in STAND_INS):
        if method in RANDOMPACK or method == "integers":
            peers["randompack"] = _randompack
        if not options and method != "multivariate_hypergeometric":
            peers["MKL"] = _mkl
    words = [f"{method}({label or ', '.join(map(str, parameters))})", *(np.dtype(d).name for d in options.values())]
    return Case(
        f"{' '.join(words)} x {f'{size:,}' if size else 'scalar'}",
        size or 1,
        partial(_ours, method, size, options),
        {name: partial(prepare, method, size, options) for name, prepare in peers.items()},
        parameters if callable(parameters) else lambda: parameters,
        target,
        gate,
    )


def spread(size, *ranges):
    """Parameters with a value for each element, from each (low, high); integers if the ends are."""
    rng = np.random.default_rng(1)
    return tuple((rng.integers if isinstance(low, int) else rng.uniform)(low, high, size) for low, high in ranges)


def per_element(method, size, ranges, *rest):
    label = ", ".join(f"{low} to {high}" for low, high in ranges)
    return case(method, partial(spread, size, *ranges), size, *rest, label=label)


def random_gamma(size, alpha, target=(1, 1), gate=(0, 0)):
    base = case("gamma", (alpha, 0.5), size)
    ours = lambda _: partial(fr.random_gamma, [size], alpha, 2.0, rng=fr.default_rng(0))  # noqa: E731
    return Case(f"random_gamma({alpha}, 2) x {size:,}", size, ours, base.peers, base.data, target, gate)


def stacked_normal(count, dimensions, target, gate):
    """NumPy takes no stack, so the peer is what a user would write."""

    def data():
        roots = np.random.default_rng(1).normal(size=(count, dimensions, 2 * dimensions))
        return roots[..., 0].copy(), roots @ roots.mT

    def by_hand(arguments):
        (mean, cov), rng = arguments, np.random.default_rng(0)
        return lambda: mean + np.einsum("nij,nj->ni", np.linalg.cholesky(cov), rng.standard_normal(mean.shape))

    def ours(arguments):
        return partial(fr.default_rng(0).multivariate_normal, *arguments, method="cholesky")

    name = f"multivariate_normal, a {dimensions} x {dimensions} covariance a row x {count:,}"
    return Case(name, count, ours, {"NumPy": by_hand}, data, target, gate)


OTHER = (1.2, 2)  # The target of each distribution that has none of its own.
SPEED = [
    dataclasses.replace(case("standard_gamma", (2.5,), LARGE, (2.2, 4), (2.6, 4.3)), headline=True),
    case("standard_gamma", (0.3,), LARGE, (2, 3.5), (2.3, 3.7)),
    case("standard_gamma", (2.5,), LARGE, (3, 5), (4.6, 6.9), dtype=np.float32),
    per_element("standard_gamma", LARGE, [(0.1, 10.0)], (3.5, 6), (4, 6.3)),
    random_gamma(LARGE, 2.5, (2.2, 4), (2.6, 4.2)),
    dataclasses.replace(case("standard_normal", (), LARGE, (1.1, 2), (1.4, 2.2)), headline=True),
    case("standard_normal", (), LARGE, (2, 3.5), (3.4, 4.2), dtype=np.float32),
    case("random", (), LARGE, (1.1, 1.9), (0.9, 1.4)),
    case("exponential", (2.0,), LARGE, (1.4, 2.5), (1.7, 2.8)),
    case("integers", (0, 1000), LARGE, (1.4, 2.5), (1.9, 2.3)),
    case("uniform", (-1.0, 3.0), MEDIUM, OTHER, (1, 1.4)),
    case("beta", (2.0, 5.0), MEDIUM, OTHER, (3.3, 5.5)),
    case("binomial", (700, 0.1), MEDIUM, OTHER, (33, 55)),
    case("chisquare", (3.0,), MEDIUM, OTHER, (3.1, 5.3)),
    case("f", (5.0, 7.0), MEDIUM, OTHER, (2.9, 5)),
    case("geometric", (0.2,), MEDIUM, OTHER, (2.1, 3.5)),
    case("gumbel", (0.0, 2.0), MEDIUM, OTHER, (1.8, 3.2)),
    case("hypergeometric", (100, 200, 50), MEDIUM, OTHER, (25, 43)),
    case("laplace", (0.0, 2.0), MEDIUM, OTHER, (5.1, 8.5)),
    case("logistic", (0.0, 2.0), MEDIUM, OTHER, (5.1, 8.7)),
    case("lognormal", (0.0, 1.0), MEDIUM, OTHER, (1.2, 2)),
    case("logseries", (0.8,), MEDIUM, OTHER, (29, 47)),
    case("negative_binomial", (5, 0.3), MEDIUM, OTHER, (19, 32)),
    case("noncentral_chisquare", (3.0, 2.0), MEDIUM, OTHER, (2.9, 4.9)),
    case("noncentral_f", (3.0, 9.0, 2.0), MEDIUM, OTHER, (2, 3.1)),
    case("pareto", (3.0,), MEDIUM, OTHER, (1.7, 2.7)),
    case("poisson", (10.0,), MEDIUM, OTHER, (2, 3.4)),
    case("power", (3.0,), MEDIUM, OTHER, (3, 4.2)),
    case("rayleigh", (2.0,), MEDIUM, OTHER, (4.5, 7.6)),
    case("standard_cauchy", (), MEDIUM, OTHER, (8, 13)),
    case("standard_t", (5.0,), MEDIUM, OTHER, (3.3, 6.1)),
    case("triangular", (0.0, 1.0, 3.0), MEDIUM, OTHER, (7.1, 12)),
    case("vonmises", (0.0, 4.0), MEDIUM, OTHER, (13, 22)),
    case("wald", (1.0, 2.0), MEDIUM, OTHER, (6.9, 11)),
    case("weibull", (1.5,), MEDIUM, OTHER, (1.6, 2.5)),
    case("zipf", (2.0,), MEDIUM, OTHER, (7.7, 14)),
    case("bernoulli", (0.3,), MEDIUM, (3, 3), (6.8, 11)),
    case("loggamma", (2.5,), MEDIUM, (3, 3), (6.6, 11)),
    case("truncated_normal", (0.5, 3.0), MEDIUM, (3, 3), (75, 120)),
    case("dirichlet", ([1.5] * 10,), MEDIUM // 10, OTHER, (3.4, 5.8), label="10 categories"),
    case("multinomial", (100, [0.1] * 10), MEDIUM // 10, OTHER, (3, 5.2), label="100, 10 categories"),
    case("multivariate_hypergeometric", ([40] * 10, 100), MEDIUM // 10, (3, 3), (2.8, 5), label="10 colours, 100"),
    case("multivariate_normal", (np.zeros(10), np.eye(10) + 1), MEDIUM // 10, OTHER, (1.1, 1.1), label="10 dimensions"),
    per_element("poisson", MEDIUM, [(0.0, 50.0)], (3, 3), (4, 6.8)),
    per_element("binomial", MEDIUM, [(1, 200), (0.0, 1.0)], (3, 3), (6, 12)),
    per_element("beta", MEDIUM, [(0.5, 20.0), (0.5, 20.0)], (3, 3), (3.9, 7.8)),
    case("gamma", (2.5, 2.0), 100, (1, 1), (1.9, 1.9), numpy_only=True),
    case("normal", (0.0, 2.0), 100, (1, 1), (1.8, 1.8), numpy_only=True),
    case("exponential", (2.0,), 100, (1, 1), (1.2, 1.2), numpy_only=True),
    case("integers", (0, 1000), 100, (1, 1), (3.9, 3.9), numpy_only=True),
    case("random", (), 100, (1, 1), (1, 1), numpy_only=True),
    case("poisson", (2e6,), 1000, (1.2, 1.2), (1.15, 1.15)),
    case("poisson", (2e6,), 100_000, (1.2, 1.2), (1, 1)),
    per_element("integers", LARGE, [(0, 10), (10, 10**6)], (3, 5), (2.1, 3.4)),
    case("wishart", (7.5, np.eye(5) + 1), 20_000, (12, 20), (16, 25), label="5 x 5"),
    stacked_normal(10_000, 4, (1, 1), (0.85, 0.85)),
]

MEMORY = [
    Footprint("gamma x 10,000,000", partial(_ours, "gamma", LARGE, {}), 8 * LARGE, "output", 0.001, lambda: (0.3,)),
    Footprint(
        "gamma, a float32 shape a row, 10,000 x 1,000",
        partial(_ours, "gamma", (10_000, 1000), {}),
        8 * LARGE,
        "output",
        0.001,
        lambda: (np.linspace(0.1, 9, 10_000, dtype=np.float32)[:, None],),
    ),
]


def sweep(size):
    """The table's rows, on one generator that is already made, since seeding one would outlast a small call."""

    def for_size(method, parameters, **options):
        # Below 100 values the promise is that of a small call, and it is made against NumPy.
        return case(method, parameters, size, (0.85, 0.85) if size < 100 else (1, 1), numpy_only=size < 100, **options)

    def strided():
        return spread(2 * size, (-5.0, 5.0))[0][::2], spread(size, (0.5, 2.0))[0].astype(np.float32)

    rows = max(1, size // 25)
    return [
        *(for_size(method, parameters) for method, parameters in PARAMETERS.items()),
        for_size("standard_gamma", (0.7,), dtype=np.float32),
        for_size("random", (), dtype=np.float32),
        case("integers", (0, 100), size, numpy_only=True, dtype=np.uint8),
        case("normal", strided, size, label="strided, float32"),
        per_element("integers", size, [(0, 7), (7, 10**11)]),
        per_element("poisson", size, [(0.0, 3.0)]),
        per_element("poisson", size, [(5.0, 1e4)]),
        per_element("negative_binomial", size, [(0.5, 9.0), (0.1, 0.9)]),
        per_element("hypergeometric", size, [(50, 900), (50, 900), (1, 100)]),
        random_gamma(size, 7.0),
        case("dirichlet", (np.full(25, 0.02),), rows, label="25 of 0.02", numpy_only=size < 100),
        case("multinomial", (3, np.arange(25) / 300), rows, label="3, 25 categories", numpy_only=size < 100),
        case("multivariate_hypergeometric", (np.arange(25), 40), rows, label="25 colours, 40"),
        case("wishart", (2.2, np.eye(3) + 0.3), max(1, size // 90), label="3 x 3"),
        *([case("wishart", (60, np.eye(40) + 0.3), size // 1600, label="40 x 40")] if size > 1600 else []),
    ]
