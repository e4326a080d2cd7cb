import pickle

import dask.array as da
import numpy as np
import pytest
from scipy import stats

import fastrand as fr
import fastrand.dask
from tests.generator.test_laws import LAWS
from tests.support.process import run_python
from tests.support.stats import assert_follows, assert_independent


def fresh():
    return fastrand.dask.default_rng(0)


def test_import_fastrand_leaves_the_optional_packages_alone():
    code = "import sys, fastrand; print({'dask', 'torch', 'PIL', 'pandas'} & sys.modules.keys())"
    assert run_python(code) == "set()"


@pytest.mark.parametrize("method", LAWS)
def test_every_element_wise_distribution(method):
    law, (parameters, *_) = LAWS[method]
    lazy = getattr(fresh(), method)(*parameters, size=(300, 200), chunks=(100, 70))
    assert lazy.chunks == ((100,) * 3, (70, 70, 60))
    assert lazy.compute().dtype == lazy.dtype
    assert_follows(lazy.compute(), law(*parameters))


def test_chunks_and_calls_are_independent():
    rng = fresh()
    x, y = (rng.random((2, 10**5), chunks=(1, -1)) for _ in range(2))
    assert_independent(*x.compute())
    assert_independent(*da.compute(x, y))


def test_schedulers_and_pickles_agree():
    rng = fresh()
    twin = pickle.loads(pickle.dumps(rng))
    lazy = rng.gamma(2.5, size=10**5, chunks=9999, dtype="f4")
    expected = lazy.compute(scheduler="sync")
    np.testing.assert_array_equal(lazy.compute(scheduler="threads", num_workers=5), expected, strict=True)
    np.testing.assert_array_equal(twin.gamma(2.5, 1, 10**5, chunks=9999, dtype="f4").compute(), expected)
    assert twin.spawn(1)[0].random().compute() == rng.spawn(1)[0].random().compute()


@pytest.mark.parametrize("hold", [np.asarray, np.ndarray.tolist, lambda x: da.from_array(x, 3)])
@pytest.mark.parametrize("shape", [(), (7,), (5, 1), (5, 7), (1, 1)])
def test_array_parameters_line_up_with_the_chunks(hold, shape):
    loc = np.arange(np.prod(shape), dtype=float).reshape(shape)
    np.testing.assert_array_equal(fresh().normal(hold(loc), 0, (2, 5, 7), chunks=2), np.broadcast_to(loc, (2, 5, 7)))
    np.testing.assert_array_equal(fresh().normal(hold(loc), 0), loc, strict=True)


def test_one_lazy_draw_can_feed_another():
    rng = fresh()
    assert_follows(rng.poisson(rng.gamma(3, size=10**5, chunks=30_000), chunks=25_000).compute(), stats.nbinom(3, 0.5))


def test_nothing_is_drawn_until_it_is_needed():
    assert fresh().normal(size=(10**6, 10**6))[:2, :3].compute().shape == (2, 3)


def test_a_task_keeps_to_one_thread(monkeypatch):
    seen = []
    monkeypatch.setattr(fr.Generator, "random", lambda self, size: seen.append(fr.get_num_threads()) or np.zeros(size))
    fresh().random(4, chunks=2).compute()
    assert seen == [1, 1]


def test_faults_are_reported_before_computing():
    with pytest.raises(ValueError, match=r"shape\[1\]=-1"):
        fresh().gamma([1, -1], size=(5, 2))
    with pytest.raises(ValueError, match="low >= high"):
        fresh().integers(5, 5, size=9)
    with pytest.raises(TypeError, match="out="):
        fresh().random(out=np.empty(3))
    with pytest.raises(ValueError, match="unknown chunk sizes"):
        fresh().gamma(da.arange(5)[da.arange(5) > 2])
