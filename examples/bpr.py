"""Train a recommender by Bayesian personalised ranking, on made-up clicks.

Each epoch shuffles the clicks and pairs each with an item that its user has not clicked. The
same training runs twice: with fastrand doing that sampling, and with vectorised NumPy.
"""

import time

import numpy as np

import fastrand as fr

USERS, ITEMS, TASTES, CLICKS = 4000, 2000, 20, 200_000
FACTORS, BATCH, EPOCHS, STEP = 16, 1024, 6, 0.1


def make_clicks(rng):
    """Distinct (user, item) pairs in random order. Users mostly click the items of their own taste."""
    users = rng.integers(USERS, size=CLICKS)
    tastes = np.where(rng.random(CLICKS) < 0.8, users % TASTES, rng.integers(TASTES, size=CLICKS))
    items = rng.integers(ITEMS // TASTES, size=CLICKS) * TASTES + tastes
    return np.divmod(rng.permutation(np.unique(users * ITEMS + items)), ITEMS)


def fastrand_negatives(users, items, rng):
    sampler = fr.NegativeSampler.from_pairs(users, items, shape=(USERS, ITEMS))
    return lambda batch: sampler.sample(batch, 1, rng=rng)[:, 0]


def numpy_negatives(users, items, rng):
    clicked = np.sort(users * ITEMS + items)

    def draw(batch):
        negatives, waiting = np.empty_like(batch), np.arange(len(batch))
        while len(waiting):
            negatives[waiting] = rng.integers(ITEMS, size=len(waiting))
            pairs = batch[waiting] * ITEMS + negatives[waiting]
            waiting = waiting[clicked.take(clicked.searchsorted(pairs), mode="clip") == pairs]
        return negatives

    return draw


def train(users, items, negatives_for, rng):
    """Returns the users' and the items' factors, and the seconds spent on sampling."""
    user_factors, item_factors = (0.1 * rng.standard_normal((n, FACTORS), np.float32) for n in (USERS, ITEMS))
    sampling = 0.0
    for _ in range(EPOCHS):
        start = time.perf_counter()
        order = rng.permutation(len(users))
        sampling += time.perf_counter() - start
        for first in range(0, len(order), BATCH):
            user, liked = users[order[first : first + BATCH]], items[order[first : first + BATCH]]
            start = time.perf_counter()
            other = negatives_for(user)
            sampling += time.perf_counter() - start

            taste, difference = user_factors[user], item_factors[liked] - item_factors[other]
            pull = STEP / (1 + np.exp(np.einsum("ij,ij->i", taste, difference)))[:, np.newaxis]
            # Of a row that is repeated within a batch, one update is kept.
            user_factors[user] += pull * difference
            item_factors[liked] += pull * taste
            item_factors[other] -= pull * taste
    return user_factors, item_factors, sampling


def main():
    users, items = make_clicks(np.random.default_rng(0))
    held_out = len(users) // 10
    unclicked = numpy_negatives(users, items, np.random.default_rng(1))(users[:held_out])
    print(f"{len(users):,} clicks by {USERS:,} users on {ITEMS:,} items; {EPOCHS} epochs")

    for name, rng, prepare in [
        ("fastrand", fr.default_rng(2), fastrand_negatives),
        ("NumPy", np.random.default_rng(2), numpy_negatives),
    ]:
        negatives_for = prepare(users[held_out:], items[held_out:], rng)
        # The first call of an op compiles or loads it, so that is done before timing.
        negatives_for(rng.permutation(USERS))
        rng.standard_normal((USERS, FACTORS), np.float32)
        start = time.perf_counter()
        user_factors, item_factors, sampling = train(users[held_out:], items[held_out:], negatives_for, rng)
        seconds = time.perf_counter() - start

        margins = user_factors[users[:held_out]] * (item_factors[items[:held_out]] - item_factors[unclicked])
        auc = (margins.sum(axis=1) > 0).mean()
        times = f"training {seconds * 1e3:5.0f} ms  of which sampling {sampling * 1e3:4.0f} ms"
        print(f"{name:9} held-out AUC {auc:.3f}  {times}")


if __name__ == "__main__":
    main()
