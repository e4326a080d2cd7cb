"""Sample two-hop neighbourhoods for GraphSAGE minibatches, on a made-up graph.

Each hop draws a few neighbours of every node reached so far, and relabels the nodes 0, 1, 2...
in the order first seen, so that the seeds come first. It runs with fastrand, and with NumPy.
"""

import time

import numpy as np

import fastrand as fr

NODES, SEEDS, FANOUTS, BATCHES = 200_000, 512, (15, 10), 20


def make_graph(rng):
    """(indptr, indices), with degrees and popularity both heavy-tailed."""
    indptr = np.concatenate([[0], rng.lognormal(2.8, 1, NODES).astype(np.int64).cumsum()])
    return indptr, (NODES * rng.random(indptr[-1]) ** 2).astype(np.int64)


def fastrand_hop(graph, nodes, k, rng):
    """Returns the nodes with the new ones appended, and the edges drawn as CSR over the new labels."""
    indptr, neighbors, _ = fr.sample_neighbors(graph, nodes, k, rng=rng)
    reached, labels = fr.unique(np.concatenate([nodes, neighbors]), return_inverse=True, sorted=False)
    return reached, (indptr, labels[len(nodes) :])


def numpy_hop(graph, nodes, k, rng):
    rows = [graph[1][start:stop] for start, stop in zip(graph[0][nodes], graph[0][nodes + 1], strict=True)]
    rows = [row if len(row) <= k else rng.choice(row, k, replace=False) for row in rows]
    indptr = np.cumsum([0, *map(len, rows)])
    distinct, first, inverse = np.unique(np.concatenate([nodes, *rows]), return_index=True, return_inverse=True)
    order = first.argsort()
    return distinct[order], (indptr, order.argsort()[inverse[len(nodes) :]])


def minibatch(hop, graph, seeds, rng):
    """The nodes whose features the batch needs, and each hop's edges."""
    nodes, layers = seeds, []
    for k in FANOUTS:
        nodes, edges = hop(graph, nodes, k, rng)
        layers.append(edges)
    return nodes, layers


def main():
    graph = make_graph(np.random.default_rng(0))
    batches = fr.sample_unique(NODES, SEEDS, size=BATCHES, rng=1)
    print(f"{NODES:,} nodes, {len(graph[1]):,} edges; {BATCHES} batches of {SEEDS} seeds, fan-out {FANOUTS}")

    for name, hop, rng in [
        ("fastrand", fastrand_hop, fr.default_rng(2)),
        ("NumPy", numpy_hop, np.random.default_rng(2)),
    ]:
        minibatch(hop, graph, batches[0], rng)  # The first call of an op compiles or loads it.
        start, nodes, edges = time.perf_counter(), 0, 0
        for seeds in batches:
            reached, layers = minibatch(hop, graph, seeds, rng)
            nodes, edges = nodes + len(reached), edges + sum(len(labels) for _, labels in layers)
        milliseconds = (time.perf_counter() - start) * 1e3 / BATCHES
        print(f"{name:9} {nodes // BATCHES} nodes and {edges // BATCHES} edges in {milliseconds:.2f} ms a batch")


if __name__ == "__main__":
    main()
