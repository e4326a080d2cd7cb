"""GraphSAGE in plain torch, on subgraphs that fastrand samples.

The graph has planted communities. A node's own features say little about its community, so the
model must learn from its neighbours: without hops it does far worse.
"""

import time

import numpy as np
import torch
from torch import nn

import fastrand as fr

NODES, CLASSES, FEATURES, DEGREE, BATCH = 20_000, 8, 32, 16, 512


def planted_partition(rng):
    """(graph, features, labels). Three edges in four stay within a community."""
    labels = np.arange(NODES) % CLASSES
    src, dst = rng.integers(NODES, size=(2, NODES * DEGREE // 2))
    dst = np.where(rng.random(len(src)) < 0.75, dst - labels[dst] + labels[src], dst)
    features = rng.normal(size=(NODES, FEATURES)) + 0.2 * rng.normal(size=(CLASSES, FEATURES))[labels]
    graph = fr.Graph.from_edges(np.append(src, dst), np.append(dst, src), num_nodes=NODES)
    return graph, torch.from_numpy(features).float(), torch.from_numpy(labels)


class Sage(nn.Module):
    def __init__(self, hidden=32):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(2 * FEATURES, hidden), nn.Linear(2 * hidden, CLASSES)])

    def forward(self, features, subgraph):
        x, edge_index = features[subgraph.nodes], torch.from_numpy(subgraph.edge_index)
        for hops, layer in zip((2, 1), self.layers, strict=True):
            # Each layer needs one hop less: nodes and edges are both in order of hop.
            targets, edges = sum(subgraph.nodes_per_hop[:hops]), sum(subgraph.edges_per_hop[:hops])
            src, dst = edge_index[:, :edges]
            total = x.new_zeros(targets, x.shape[1]).index_add(0, dst, x[src])
            mean = total / dst.bincount(minlength=targets).clamp(min=1)[:, None]
            x = layer(torch.cat([x[:targets], mean], dim=1))
            x = x.relu() if hops > 1 else x
        return x


def train(graph, features, labels, fanouts, rng, epochs=2):
    """The accuracy on a fifth of the nodes, which training never uses as seeds."""
    torch.manual_seed(0)
    model, training = Sage(), NODES * 4 // 5
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(epochs):
        order = fr.Permutation(training, rng=rng)
        for start in range(0, training, BATCH):
            seeds = order[start : start + BATCH]
            logits = model(features, graph.sample_subgraph(seeds, fanouts, rng=rng))
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, labels[seeds]).backward()
            optimizer.step()
    with torch.no_grad():
        logits = model(features, graph.sample_subgraph(np.arange(training, NODES), fanouts, rng=rng))
    return (logits.argmax(dim=1) == labels[training:]).float().mean().item()


if __name__ == "__main__":
    rng = fr.default_rng(0)
    data = planted_partition(rng)
    for fanouts in [10, 5], [0, 0]:
        began = time.perf_counter()
        accuracy = train(*data, fanouts, rng)
        print(f"fanouts {fanouts}: accuracy {accuracy:.3f} in {time.perf_counter() - began:.1f} s")
