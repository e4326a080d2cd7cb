"""Count the items in a click log, draw sampled-softmax candidates, and draw posterior click rates."""

import timeit

import numpy as np

import fastrand as fr

ROWS, CATALOGUE, CANDIDATES, DAYS = 1_000_000, 50_000_000, 20_000, 7

rng, numpy_rng = fr.default_rng(0), np.random.default_rng(0)


def compare(ours, theirs):
    """Print the best time of each. The first call of ours, which may compile, was made before."""
    ours, theirs = (min(timeit.repeat(call, number=1, repeat=5)) * 1000 for call in (ours, theirs))
    print(f"   fastrand {ours:.2f} ms, NumPy {theirs:.2f} ms: {theirs / ours:.1f}x\n", flush=True)


print("The first run compiles each kernel, which takes a few seconds. Later runs load them from disk.\n", flush=True)
# A made-up log: a few items get most clicks, and ids are scattered over the catalogue.
log = numpy_rng.zipf(1.2, ROWS) % CATALOGUE * 7_654_321 % CATALOGUE

items, index, clicks = fr.unique_with_counts(log)
agree = np.array_equal(clicks[items.argsort()], np.unique(log, return_counts=True)[1])
print(f"1. {ROWS:,} clicks on {len(items):,} items, with {'the same' if agree else 'DIFFERENT'} counts as np.unique.")
compare(lambda: fr.unique_with_counts(log), lambda: np.unique(log, return_inverse=True, return_counts=True))


def numpy_candidates():
    drawn = numpy_rng.choice(CATALOGUE, CANDIDATES, replace=False)
    return np.concatenate([batch, drawn[~np.isin(drawn, batch)]])[:CANDIDATES]


batch = items[:512]
candidates, probability = fr.uniform_sampling(batch, CANDIDATES, CATALOGUE, rng=rng)
print(f"2. {len(batch)} clicked items and then distinct others, {len(candidates):,} in all: ...{candidates[-3:]}")
compare(lambda: fr.uniform_sampling(batch, CANDIDATES, CATALOGUE, rng=rng), numpy_candidates)

# With Poisson clicks and a Gamma(0.5, rate 1) prior, an item's daily rate is Gamma(0.5 + clicks, rate 1 + days).
alpha, beta = 0.5 + clicks, 1.0 + DAYS
rates = fr.random_gamma([50], alpha, beta, rng=rng)
print(f"3. {len(rates)} posterior draws of every item's clicks a day. The top three:")
for top in clicks.argsort()[:-4:-1]:
    print(f"   item {items[top]:>8}: {rates[:, top].mean():,.0f} +/- {rates[:, top].std():.0f}")
compare(lambda: fr.random_gamma([50], alpha, beta, rng=rng), lambda: numpy_rng.gamma(alpha, 1 / beta, rates.shape))
