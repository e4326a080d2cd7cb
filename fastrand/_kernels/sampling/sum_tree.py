"""A sum tree over n leaves has them at n to 2n - 1, and each node i is the sum of 2i and 2i + 1.

A changed node is added up afresh from its children, never adjusted by a difference. So the tree is
a function of its leaves alone: no error builds up, however many updates there are.

For `SumTree`, a leaf is the sum of a GROUP of `weights`. One cache miss then does for three levels.
"""

import numpy as np

from fastrand._core.compile import Array, entry, f64, helper, inline, serial, u64
from fastrand._core.llvm.generators import fill_bits, open_stream
from fastrand._core.llvm.intrinsics import bits_from_float, float_from_bits, leading_zeros, prefetch, stack
from fastrand._core.streams import unit
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.common.search import unpredictable
from fastrand._kernels.sampling.weights import LEAST_TOTAL, SCALE_UP

TILE = 256  # Draws or updates that go through the levels together, so that their cache misses overlap.
BLOCK = 8 * TILE
GROUP = 8  # A cache line.


@inline
def _add_children(tree: Array, node: int) -> None:
    tree[u64(node)] = tree[u64(2 * node)] + tree[u64(2 * node + 1)]


@inline
def _add_up_to(tree: Array, stop: int) -> None:
    """Add up the nodes before `stop`, a level at a time."""
    while stop > 1:
        start = (stop + 1) >> 1
        parents, children = tree[start:stop], tree[2 * start : 2 * stop]
        for i in range(len(parents)):
            parents[i] = children[2 * i] + children[2 * i + 1]
        stop = start


@helper
def add_up(tree: Array) -> None:
    _add_up_to(tree, len(tree) // 2)


@serial
def build_tree(weights: Array, scale: float, tree: Array) -> None:
    leaves = tree[len(weights) :]
    for i in range(len(weights)):
        leaves[i] = f64(weights[i]) * scale
    add_up(tree)


@helper
def set_leaf(tree: Array, leaf: int, mass: float) -> None:
    node = len(tree) // 2 + leaf
    tree[node] = mass
    while node > 1:
        node >>= 1
        _add_children(tree, node)


@inline
def _group_sum(weights: Array, group: int) -> float:
    total = 0.0
    for i in range(GROUP):
        total += weights[u64(group * GROUP + i)]
    return total


@entry
def build_over_groups(weights: Array, tree: Array) -> None:
    for group in range(len(tree) // 2):
        tree[u64(len(tree) // 2 + group)] = _group_sum(weights, group)
    add_up(tree)


@entry
def set_weights(tree: Array, weights: Array, count: int, indices: Array, values: Array, greatest: float) -> int:
    """Set each in turn. An index outside [0, count) or a value outside [0, greatest] is a fault: none is set."""
    n, nodes, places = len(tree) // 2, stack(TILE, np.int64), stack(TILE, np.int64)
    for i in range(len(indices)):
        if (u64(indices[i]) >= u64(count)) | (not values[i] >= 0) | (values[i] > greatest):
            return i
    # Near the root the paths cover every node, so it is quicker to add up all of those once.
    shared = min(n, 4 * len(indices) + 1)
    for start in range(0, len(indices), TILE):
        length = min(TILE, len(indices) - start)
        for i in range(length):
            places[i] = min(u64(indices[u64(start + i)]), u64(count - 1))
            nodes[i] = n + places[i] // GROUP
            prefetch(weights, places[i])
            prefetch(tree, nodes[i])
        for i in range(length):
            weights[u64(places[i])] = values[u64(start + i)]
            tree[u64(nodes[i])] = _group_sum(weights, nodes[i] - n)
        # Leaves lie at two depths, so a node may be added before its child is; it is then added again after it.
        deepest = 2 * n - 1
        while deepest >> 1 >= shared:
            deepest >>= 1
            for i in range(length):
                nodes[i] = max(nodes[i] >> 1, 1)
                _add_children(tree, nodes[i])
                prefetch(tree, nodes[i] >> 3)
    _add_up_to(tree, shared)
    return DONE


@inline
def _choose_child(tree: Array, node: int, target: float, scale: float) -> tuple[int, float]:
    """The child in which `target` falls, and the target within it; never an empty one, whatever the rounding."""
    left = tree[u64(2 * node)] * scale
    to_right = (target >= left) & (tree[u64(2 * node + 1)] > 0)
    return 2 * node + to_right, target - float_from_bits(bits_from_float(left) & (u64(0) - u64(to_right)))


@helper
def descend(tree: Array, node: int, uniform: float) -> int:
    """A leaf under `node`, in proportion to its mass."""
    target = uniform * tree[node]
    while 2 * node < len(tree):
        node, target = _choose_child(tree, node, target, 1.0)
    return node - len(tree) // 2


@runs
def draw_indices(first: int, stop: int, _: Array, key: Array, tree: Array, weights: Array, out: Array) -> int:
    """`descend` from the root for each of `out`, then draw within the group. A task is a BLOCK."""
    bits, nodes, targets = stack(TILE, np.uint64), stack(TILE, np.int64), stack(TILE, np.float64)
    n, scale = len(tree) // 2, SCALE_UP if tree[1] < LEAST_TOTAL else 1.0
    for block in range(first, stop):
        stream = open_stream(key, block)
        for start in range(block * BLOCK, min((block + 1) * BLOCK, len(out)), TILE):
            part = out[start : start + TILE]
            fill_bits(stream, bits, len(part))
            for i in range(len(part)):
                nodes[i], targets[i] = 1, unit(bits[i]) * (tree[1] * scale)
            for _level in range(63 - leading_zeros(u64(n))):
                for i in range(len(part)):
                    node, targets[i] = _choose_child(tree, nodes[i], targets[i], scale)
                    nodes[i] = node
                    prefetch(tree, 2 * node)
            for i in range(len(part)):  # Some leaves lie one level deeper.
                child = _choose_child(tree, min(nodes[i], n - 1), targets[i], scale)[0]
                nodes[i] = unpredictable(nodes[i] < n, child, nodes[i]) - n
                prefetch(weights, nodes[i] * GROUP)
            fill_bits(stream, bits, len(part))
            for i in range(len(part)):  # These sums are the leaf's own, so a weight of zero is always passed.
                target, total, passed = unit(bits[i]) * (tree[u64(n + nodes[i])] * scale), 0.0, 0
                for place in range(GROUP - 1):
                    total += weights[u64(nodes[i] * GROUP + place)]
                    passed += total * scale <= target
                part[i] = nodes[i] * GROUP + passed
    return DONE


@helper
def cover(tree: Array, start: int, stop: int, target: float) -> tuple[float, int]:
    """Add up the few nodes that cover a run of leaves: (their sum, the one in which the sum passes `target`)."""
    low, high = start + len(tree) // 2, stop + len(tree) // 2
    total, found = 0.0, 0
    while low < high:
        for node in (low * (low & 1), (high - 1) * (high & 1)):
            if node and tree[node] > 0:
                found = node if total <= target else found
                total += tree[node]
        low, high = (low + 1) >> 1, high >> 1
    return total, found
