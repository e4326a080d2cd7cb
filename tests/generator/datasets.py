"""Datasets and pool tasks that hold a generator. Children import this, so it must stay light."""

import copy

import fastrand as fr

AT_IMPORT = fr.default_rng(1)
AT_IMPORT.random()


class Noisy:
    """Each item is one draw by each way of reaching a generator, each from a generator not yet used otherwise."""

    def __init__(self):
        self.rngs = [fr.default_rng(0) for _ in range(8)]
        self.rngs[0].random()

    def __len__(self):
        return 2

    def __getitem__(self, _):
        scalar, array, row, shuffled, passed, parent, copied, raw = self.rngs
        cards = list(range(30))
        shuffled.shuffle(cards)
        held = [
            scalar.random(),
            array.random(20_000)[0],
            row.dirichlet([1, 1])[0],
            tuple(cards),
            fr.random_gamma([1], 2.0, rng=passed)[0],
            parent.spawn(1)[0].random(),
            copy.copy(copied).random(),
            raw.bit_generator.random_raw(),
            AT_IMPORT.random(),
        ]
        return held, fr.default_rng(5).random()


def as_it_is(item):
    return item


def first_draw(rng):
    return rng.random()
