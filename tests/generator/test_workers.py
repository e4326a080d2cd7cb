"""Copies of a generator in other processes."""

import multiprocessing

import pytest

import fastrand as fr
from tests.generator import datasets

METHODS = multiprocessing.get_all_start_methods()
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning", "ignore:This DataLoader will create")


@pytest.mark.parametrize("method", METHODS)
def test_no_draw_repeats_between_loader_workers_or_epochs(method):
    torch = pytest.importorskip("torch")
    datasets.Noisy()[0]  # Compiled once, here.
    dataset = datasets.Noisy()
    options = {"num_workers": 2, "multiprocessing_context": method, "collate_fn": datasets.as_it_is}
    loader = torch.utils.data.DataLoader(dataset, None, **options)
    torch.manual_seed(0)
    items = list(loader) + list(loader)
    for draws in zip(*(held for held, _ in items), strict=True):
        assert len(set(draws)) == 4
    assert {made_inside for _, made_inside in items} == {fr.default_rng(5).random()}
    if method == METHODS[0]:
        torch.manual_seed(0)
        assert list(loader) == items[:2]
    assert dataset.rngs[1].random() == fr.default_rng(0).random()


@pytest.mark.parametrize("method", METHODS)
def test_a_pool_leaves_generators_as_they_are(method):
    expected = [rng.random() for rng in fr.default_rng(0).spawn(4)]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(datasets.first_draw, fr.default_rng(0).spawn(4)) == expected
