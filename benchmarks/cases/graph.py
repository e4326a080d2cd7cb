"""Graphs: subgraphs and walks.

The gates are against loops in Numba. `benchmarks.frameworks` races pyg-lib, torch-cluster and DGL.
"""

import functools
import itertools
from functools import partial
from typing import NamedTuple

import numba
import numpy as np

import fastrand as fr
from benchmarks.cases import Case, Footprint, swept
from fastrand._warmup.graph import EXAMPLES

RNG = fr.default_rng(0)
FANOUTS, SEEDS, EDGES_A_BATCH = [15, 10], 1024, 110_000


class Arrays(NamedTuple):
    """An undirected graph as CSR, so each row holds both the edges into a node and those out of it."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    times: np.ndarray  # They rise along each row, as pyg-lib needs.


@functools.cache
def power_law(nodes=10**6, edges=2 * 10**7):
    """Degrees whose tail has the exponent 2.5, on nodes in random order."""
    rng = np.random.default_rng(0)
    ends = rng.permutation(nodes)[(nodes * rng.random((2, edges // 2)) ** 3).astype(int)]
    src, dst = np.divmod(np.sort(ends * nodes + ends[::-1], axis=None), nodes)
    indptr = np.searchsorted(src, np.arange(nodes + 1))
    times = 1000 * (np.arange(edges) - indptr[src]) // np.diff(indptr)[src]
    return Arrays(indptr, dst, rng.exponential(size=edges).astype(np.float32), times)


@functools.lru_cache(maxsize=1)
def ours(reverse, weighted=False, timed=False):
    indptr, indices, weights, times = power_law()
    features = {"weights": weights if weighted else None, "times": times if timed else None}
    if reverse:
        return fr.Graph.from_edges(indices, np.repeat(np.arange(len(indptr) - 1), np.diff(indptr)), **features)
    return fr.Graph((indptr, indices), **features)


def batches(count):
    """A function that gives other nodes each time, so that they are not already in cache."""
    nodes = np.random.default_rng(1).permutation(len(power_law().indptr) - 1)
    return itertools.cycle(nodes[: len(nodes) // count * count].reshape(-1, count)).__next__


# The loops that a competent user would write.


@numba.njit
def plain_subgraph(indptr, indices, weights, times, seeds, fanouts, before):
    n = len(indptr) - 1
    members = [seed + (0 if before is None else n * i) for i, seed in enumerate(seeds)]
    labels, edges, begin = {member: i for i, member in enumerate(members)}, [(0, 0, 0)][:0], 0
    for k in fanouts:
        end, chosen = len(members), np.empty(k, np.int64)
        for target in range(begin, end):
            owner, node = divmod(members[target], n)
            start, degree = indptr[node], indptr[node + 1] - indptr[node]
            if before is not None:
                degree = np.searchsorted(times[start : start + degree], before)
            if weights is not None and degree > k:
                chosen[:] = np.argpartition(np.random.standard_exponential(degree) / weights[start:][:degree], k)[:k]
            for i in range(min(k, degree)):
                if degree <= k:
                    chosen[i] = i
                elif weights is None:
                    place = int(np.random.random() * (degree - k + i + 1))
                    chosen[i] = degree - k + i if place in chosen[:i] else place
                member = owner * n + indices[start + chosen[i]]
                label = labels.setdefault(member, len(members))
                if label == len(members):
                    members.append(member)
                edges.append((label, target, start + chosen[i]))
        begin = end
    return np.array(members) % n, np.array(edges).T


@numba.njit
def plain_walks(indptr, indices, totals, starts, length, p, q):
    out, highest = np.full((len(starts), length + 1), -1), max(1 / p, 1, 1 / q)
    for walk, node in enumerate(starts):
        out[walk, 0], before, step = node, -1, 1
        while step <= length and indptr[node] < indptr[node + 1]:
            start, stop = indptr[node], indptr[node + 1]
            if totals is None:
                following = indices[start + int(np.random.random() * (stop - start))]
            else:
                target = totals[start] + np.random.random() * (totals[stop] - totals[start])
                following = indices[start + np.searchsorted(totals[start + 1 : stop], target)]
            if before >= 0 and (p != 1 or q != 1):
                height, row = np.random.random() * highest, indices[indptr[before] : indptr[before + 1]]
                if following == before:
                    if height >= 1 / p:
                        continue
                elif height >= min(1, 1 / q):
                    is_near = row[np.searchsorted(row[:-1], following)] == following
                    if height >= (1 if is_near else 1 / q):
                        continue
            out[walk, step], before, node, step = following, node, following, step + 1
    return out


def subgraphs(name, weighted=False, timed=False, **limits):
    before = 700 if timed else None

    def sample(_):
        graph, batch = ours(True, weighted, timed), batches(SEEDS)
        return lambda: graph.sample_subgraph(batch(), FANOUTS, before=before, rng=RNG)

    def plain(arrays):
        graph, batch = arrays._replace(weights=arrays.weights if weighted else None), batches(SEEDS)
        return lambda: plain_subgraph(*graph, batch(), tuple(FANOUTS), before)

    def pyg_lib(arrays):
        import pyg_lib
        import torch

        (indptr, indices, weights, times), batch = map(torch.from_numpy, arrays), batches(SEEDS)
        options = {"edge_weight": weights} if weighted else {}
        if timed:  # It keeps an edge at the seed's very time.
            options = {"edge_time": times, "seed_time": torch.full([SEEDS], before - 1), "disjoint": True}
        sample = partial(pyg_lib.sampler.neighbor_sample, indptr, indices, csc=True, **options)
        return lambda: sample(torch.from_numpy(batch()), FANOUTS)

    return Case(name, EDGES_A_BATCH, sample, {"Numba loop": plain, "pyg-lib": pyg_lib}, power_law, **limits)


def walks(name, count, weighted=False, p=1.0, q=1.0, length=40, **limits):
    def sample(_):
        graph, batch = ours(False, weighted), batches(count)
        return lambda: graph.random_walks(batch(), length, p=p, q=q, rng=RNG)

    def plain(arrays):
        totals, batch = np.append(0, arrays.weights.cumsum(dtype=float)) if weighted else None, batches(count)
        return lambda: plain_walks(arrays.indptr, arrays.indices, totals, batch(), length, p, q)

    def torch_cluster(arrays):
        import torch
        import torch_cluster  # noqa: F401  It registers the op, which its own wrapper calls after building the CSR.

        graph, batch = [torch.from_numpy(part) for part in arrays[:2]], batches(count)
        return lambda: torch.ops.torch_cluster.random_walk(*graph, torch.from_numpy(batch()), length, p, q)

    def dgl(arrays):
        import dgl
        import torch

        graph, batch = dgl.graph(("csr", (*map(torch.from_numpy, arrays[:2]), []))), batches(count)
        graph.edata["weight"] = torch.from_numpy(arrays.weights)
        return lambda: dgl.sampling.random_walk(graph, torch.from_numpy(batch()), length=length, prob="weight")

    peers = {"Numba loop": plain} | ({"DGL": dgl} if weighted else {"torch-cluster": torch_cluster})
    return Case(name, count * length, sample, peers, power_law, **limits)


SPEED = [
    subgraphs("subgraph [15, 10] of 1,024 seeds", headline=True, target=(4, 6), gate=(4.2, 6)),
    subgraphs("subgraph by weight", weighted=True, target=(10, 16), gate=(17, 24)),
    subgraphs("subgraph by time", timed=True, target=(4, 6), gate=(3.7, 5.5)),
    walks("walks, 1e5 of 40 steps", 10**5, headline=True, target=(12, 20), gate=(16, 30)),
    walks("node2vec, p=1 and q=0.5", 20_000, q=0.5, target=(5, 9), gate=(6, 12)),
    walks("node2vec, p=0.25 and q=4", 5000, p=0.25, q=4.0, target=(5, 9), gate=(10, 19)),
    walks("walks by weight", 20_000, weighted=True, target=(20, 35), gate=(21, 40)),
]

MEMORY = [
    Footprint(
        "subgraph [15, 10] of 1,024 seeds",
        lambda _: partial(ours(True).sample_subgraph, batches(SEEDS)(), FANOUTS),
        32 * EDGES_A_BATCH,
        "output",
        2.7,
    ),
    Footprint(
        "node2vec, 1e4 of 40 steps",
        lambda _: partial(ours(False).random_walks, batches(10**4)(), 40, q=0.5),
        8 * 41 * 10**4,
        "output",
        0.05,
    ),
]


def as_arrays(graph, incoming):
    """The CSR of one of the table's graphs, for the plain loops."""
    edges = graph._edges
    rows, others = (edges.dst, edges.src) if incoming else (edges.src, edges.dst)
    order = np.lexsort((edges.times if incoming else others, rows))
    weights = None if edges.weights is None else edges.weights[order]
    return Arrays(
        np.searchsorted(rows[order], np.arange(edges.n + 1)), others[order].astype(int), weights, edges.times[order]
    )


def sweep(size):
    def subgraph(before, data):
        return partial(plain_subgraph, *as_arrays(data[0], True), data[1], (5, 4), before)

    def walk(p, q, data):
        indptr, indices, weights, _ = as_arrays(data[0], False)
        totals = None if weights is None else np.append(0, weights.cumsum())
        return partial(plain_walks, indptr, indices, totals, data[1], 10, p, q)

    peers = {
        "subgraph": partial(subgraph, None),
        "subgraph by weight": partial(subgraph, None),
        "subgraph by time": partial(subgraph, 600),
        "walks": partial(walk, 1.0, 1.0),
        "walks by weight": partial(walk, 1.0, 1.0),
        "node2vec": partial(walk, 0.5, 2.0),
    }
    if size > 10**5:  # The other loops take seconds.
        peers = {name: peers[name] for name in ("subgraph", "walks")}
    return swept(EXAMPLES, {name: {"Numba loop": peer} for name, peer in peers.items()}, size)
