"""Subgraphs and walks in plain Python, straight from their definitions."""

import numpy as np
from hypothesis import strategies as st


def whole_subgraph(src, dst, seeds, hops, times=None, before=None):
    """What fan-outs of -1 give: (nodes, edge_index, edge_ids, nodes_per_hop, edges_per_hop)."""
    members = [(None if before is None else number, seed) for number, seed in enumerate(seeds)]
    edges, begin, nodes_per_hop, edges_per_hop = [], 0, [len(seeds)], []
    order = range(len(src)) if before is None else sorted(range(len(src)), key=lambda edge: times[edge])
    for _ in range(hops):
        end, known = len(members), len(edges)
        for target, (owner, node) in enumerate(members[begin:end], begin):
            for edge in order:
                if dst[edge] == node and (before is None or times[edge] < before[owner]):
                    if (owner, src[edge]) not in members:
                        members.append((owner, src[edge]))
                    edges.append((members.index((owner, src[edge])), target, edge))
        begin = end
        nodes_per_hop.append(len(members) - end)
        edges_per_hop.append(len(edges) - known)
    sources, targets, ids = np.array(edges, int).reshape(-1, 3).T.tolist()
    return [node for _, node in members], [sources, targets], ids, nodes_per_hop, edges_per_hop


def walk_law(src, dst, weights, start, length, p=1.0, q=1.0):
    """Each walk from `start`, with its probability."""
    pairs, walks = set(zip(src, dst, strict=True)), {(start,): 1.0}
    for _ in range(length):
        longer = {}
        for walk, chance in walks.items():
            masses = {}
            for source, target, weight in zip(src, dst, [1] * len(src) if weights is None else weights, strict=True):
                if source == walk[-1] and weight:
                    divisor = (
                        1 if len(walk) == 1 else p if target == walk[-2] else 1 if (walk[-2], target) in pairs else q
                    )
                    masses[target] = masses.get(target, 0) + weight / divisor
            for target, mass in (masses or {-1: 1}).items():
                longer[*walk, target] = chance * mass / sum(masses.values() or [1])
        walks = longer
    return walks


def as_lists(subgraph):
    return tuple(part.tolist() if isinstance(part, np.ndarray) else part for part in subgraph)


NODES = st.integers(0, 7)
# (src, dst, weights, times), with repeats, self-loops, zero weights and ties.
EDGE_LISTS = st.lists(
    st.tuples(NODES, NODES, st.sampled_from([0, 1, 2.5, 5e-324, 1e-30, 1.7e308]), st.integers(-3, 3)), max_size=40
).map(lambda edges: [[edge[part] for edge in edges] for part in range(4)])
