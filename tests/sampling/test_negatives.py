import numpy as np
import pytest
from scipy import sparse

import fastrand as fr
from fastrand._sampling import urn
from tests.sampling.exact import assert_distinct, independent, successive
from tests.support.holdings import HOLDINGS
from tests.support.stats import assert_counts, assert_outcomes

DENSE = np.array([[0, 1, 0, 0, 1, 0], [0] * 6, [1, 1, 0, 1, 1, 1], [1] * 6, [1, 0, 0, 0, 0, 1]])
WEIGHTS = {
    "uniform": None,
    "mild": [1, 2, 3, 0, 2, 1],
    "positives heavy": [1, 1e30, 3, 2, 1e20, 1],
    "skewed": [1e4, 30, 2, 1, 3, 1],
}
either_kind = pytest.mark.parametrize("weighted", [False, True])


@pytest.mark.parametrize("name", WEIGHTS)
@pytest.mark.parametrize(("k", "replace"), [(1, False), (3, False), (2, True)])
def test_exact_distribution(name, k, replace):
    sampler = fr.NegativeSampler(sparse.csr_array(DENSE), weights=WEIGHTS[name])
    drawn = sampler.sample(np.tile([0, 1, 4], 15_000), k, replace=replace, rng=1)
    for place, row in enumerate([0, 1, 4]):
        weights = (1 - DENSE[row]) * np.array(WEIGHTS[name] or 1)
        assert_outcomes(drawn[place::3], (independent if replace else successive)(weights, k))


@pytest.mark.parametrize("name", WEIGHTS)
def test_a_row_listed_twice_gets_independent_draws(name):
    drawn = fr.NegativeSampler(sparse.csr_array(DENSE), weights=WEIGHTS[name]).sample([0] * 40_000, 1, rng=2)
    assert_outcomes(drawn.reshape(-1, 2), independent((1 - DENSE[0]) * np.array(WEIGHTS[name] or 1), 2))


@either_kind
@pytest.mark.parametrize("k", [1, 7, 700, 3000])
def test_rows_of_every_density_give_only_and_all_they_lack(weighted, k):
    rng = np.random.default_rng(3)
    dense = rng.random((60, 3000)) < np.linspace(0, 1, 60)[:, None] ** 3
    weights = rng.random(3000) ** 4 if weighted else None
    drawn = fr.NegativeSampler(sparse.csr_array(dense), weights=weights).sample(range(60), k, on_short="pad", rng=4)
    for has, sample in zip(dense, drawn, strict=True):
        count = min(k, (~has).sum())
        assert (sample[:count] >= 0).all() and not has[sample[:count]].any() and (sample[count:] == -1).all()
        assert_distinct(sample[:count])


@either_kind
def test_a_long_row_is_uniform(weighted):
    has = np.random.default_rng(5).random(1000) < 0.7
    sampler = fr.NegativeSampler(sparse.csr_array([has]), weights=np.ones(1000) if weighted else None)
    assert_counts(np.bincount(sampler.sample([0] * 50_000, 1, rng=6).ravel(), minlength=1000), ~has / (~has).sum())


@either_kind
def test_all_but_one_of_a_million(weighted):
    items = np.delete(np.arange(10**6), 654_321)
    weights = np.where(np.arange(10**6) == 654_321, 1e-200, 1) if weighted else None
    sampler = fr.NegativeSampler.from_pairs(0 * items, items, shape=(1, 10**6), weights=weights)
    assert (sampler.sample([0, 0], 3, replace=True, rng=7) == 654_321).all()


@either_kind
def test_short_rows(weighted):
    sampler = fr.NegativeSampler(sparse.csr_array(DENSE), weights=np.ones(6) if weighted else None)
    with pytest.raises(ValueError, match='k=2 exceeds the 1 items left for row 2; pass replace=True or on_short="pad"'):
        sampler.sample([0, 2, 3], 2)
    with pytest.raises(ValueError, match="0 items left for row 3"):
        sampler.sample([0, 2, 3], 2, replace=True)
    assert sampler.sample([2, 3], 2, on_short="pad").tolist() == [[2, -1], [-1, -1]]
    assert sampler.sample([2, 3], 2, replace=True, on_short="pad").tolist() == [[2, 2], [-1, -1]]
    assert sampler.sample([3], 1, on_short="pad").tolist() == [[-1]]
    assert sampler.sample([3], 0).shape == (1, 0) and sampler.sample([], 9).shape == (0, 9)


def test_the_first_short_row_is_named_on_any_number_of_threads(use_threads):
    use_threads(2)
    with pytest.raises(ValueError, match="row 2"):
        fr.NegativeSampler(sparse.csr_array(DENSE)).sample([0] * 5000 + [2] + [3] * 9000, 2)


def test_weightless_items_do_not_count_as_left():
    sampler = fr.NegativeSampler.from_pairs([0, 0], [0, 1], shape=(1, 4), weights=[0, 1, 0, 1])
    assert sampler.sample([0], 2, on_short="pad").tolist() == [[3, -1]]


@pytest.mark.parametrize("name", WEIGHTS)
@pytest.mark.parametrize(("k", "replace"), [(1, False), (2, False), (2, True)])
def test_exact_distribution_with_exclusions(name, k, replace):
    sampler, exclude = (
        fr.NegativeSampler(sparse.csr_array(DENSE), weights=WEIGHTS[name]),
        [[4, 0, 0], [99, 3, -1], [1, 5, 3]],
    )
    drawn = sampler.sample(np.tile([0, 1, 4], 9000), k, exclude=np.tile(exclude, (9000, 1)), replace=replace, rng=1)
    for place, row in enumerate([0, 1, 4]):
        weights = (1 - DENSE[row]) * ~np.isin(range(6), exclude[place]) * np.array(WEIGHTS[name] or 1)
        assert_outcomes(drawn[place::3], (independent if replace else successive)(weights, k))


@either_kind
def test_forms_of_exclude(weighted):
    sampler = fr.NegativeSampler(sparse.csr_array(DENSE), weights=np.ones(6) if weighted else None)
    ragged = [[5, 0], [2], []]
    for exclude in (
        ragged,
        np.array(ragged, object),
        [{0, 5}, np.array([2]), ()],
        np.array([[0, 5], [2, 2], [-1, -1]], ">i2"),
    ):
        drawn = sampler.sample([0, 2, 4], 4, exclude=exclude, on_short="pad", rng=1)
        assert np.sort(drawn).tolist() == [[-1, -1, 2, 3], [-1] * 4, [1, 2, 3, 4]]
    assert sampler.sample([], 2, exclude=[]).shape == (0, 2)
    with pytest.raises(ValueError, match="k=4 exceeds the 3 items left for row 4"):
        sampler.sample([1, 4], 4, exclude=[2, 2])
    with pytest.raises(ValueError, match=r"for each of the 2 rows, not shape \(3,\)"):
        sampler.sample([0, 1], 1, exclude=[1, 2, 3])
    with pytest.raises(ValueError, match=r"rows\[1\]=9"):
        sampler.sample([0, 9], 1, exclude=[1, 2])


@pytest.mark.parametrize("limit", ["MAX_REJECTING", "MAX_ON_TREE"])
@pytest.mark.parametrize("replace", [False, True])
def test_long_rows_are_drawn_between_launches_with_the_same_law(monkeypatch, limit, replace):
    monkeypatch.setattr(urn, limit, 0)
    monkeypatch.setattr(urn.remainder, "finish_rows", None)
    sampler = fr.NegativeSampler(sparse.csr_array(DENSE), weights=WEIGHTS["positives heavy"])
    drawn = sampler.sample([0] * 1500, 2, exclude=[5] * 1500, replace=replace, rng=3)
    assert_outcomes(drawn, (independent if replace else successive)([1, 0, 3, 2, 0, 0], 2))
    padded = sampler.sample([2, 3], 2, replace=replace, on_short="pad")
    assert padded.tolist() == [[2, 2 if replace else -1], [-1, -1]]


def draw(sampler):
    return sampler.sample([0, 1, 2, 3, 4] * 4, 3, on_short="pad", rng=8).tolist()


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_every_sparse_format(kind, layout):
    matrix = getattr(sparse, f"{layout}_{kind}")(DENSE, **({"blocksize": (1, 1)} if layout == "bsr" else {}))
    assert draw(fr.NegativeSampler(matrix)) == draw(fr.NegativeSampler.from_pairs(*DENSE.nonzero(), shape=DENSE.shape))


@pytest.mark.parametrize("hold", HOLDINGS.values())
def test_holdings(hold):
    sampler = fr.NegativeSampler.from_pairs(*map(hold, DENSE.nonzero()), shape=DENSE.shape)
    assert sampler.sample(hold(np.arange(20) % 5), 3, on_short="pad", rng=8).tolist() == draw(sampler)
    assert draw(sampler) == draw(fr.NegativeSampler(sparse.csr_array(DENSE)))


def test_stored_zeros_repeats_and_disorder_count_and_are_left_alone():
    matrix = sparse.csr_array(([0, 1, -1, 1], [3, 1, 1, 0], [0, 4]), shape=(1, 4))
    sampler = fr.NegativeSampler(matrix)
    assert matrix.indices.tolist() == [3, 1, 1, 0]
    matrix.indices[:], matrix.indptr[:] = 2, 0
    assert sampler.sample([0], 2, on_short="pad").tolist() == [[2, -1]]
    diagonal = fr.NegativeSampler(sparse.dia_array(([[0, 0]], [0]), shape=(2, 2)))
    assert diagonal.sample([0, 1], 2, on_short="pad").tolist() == [[1, -1], [0, -1]]


def test_item_ids_beyond_32_bits():
    sampler = fr.NegativeSampler.from_pairs([2, 2, 2], [2**62, 0, 0], shape=(3, 2**63 - 1))
    drawn = sampler.sample([2] * 2000, 4, rng=9)
    assert_counts(np.bincount(drawn.ravel() >> 61), [0.25] * 4)


def test_errors():
    sampler, broken = fr.NegativeSampler(sparse.csr_array(DENSE)), sparse.csr_array(DENSE)
    for rows, message in [([0, 5], r"rows\[1\]=5"), ([-1], r"rows\[0\]=-1"), ([[0]], "1-D")]:
        with pytest.raises(ValueError, match=message):
            sampler.sample(rows, 1)
    with pytest.raises(TypeError, match="rows must hold integers"):
        sampler.sample([0.0], 1)
    with pytest.raises(ValueError, match="on_short"):
        sampler.sample([0], 1, on_short="skip")
    with pytest.raises(TypeError, match="from_pairs"):
        fr.NegativeSampler(DENSE)
    with pytest.raises(ValueError, match=r"cols\[0\]=4"):
        fr.NegativeSampler.from_pairs([0], [4], shape=(1, 4))
    with pytest.raises(ValueError, match="rows has 2 entries"):
        fr.NegativeSampler.from_pairs([0, 0], [1], shape=(1, 4))
    broken.indices[0] = 6
    with pytest.raises(ValueError, match=r"indices\[0\]=6"):
        fr.NegativeSampler(broken)
    broken.indptr[1] = 99
    with pytest.raises(ValueError, match="indptr"):
        fr.NegativeSampler(broken)
