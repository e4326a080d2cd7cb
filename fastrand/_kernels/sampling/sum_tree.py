"""Weighted draws that avoid given items, in logarithmic time however much of the mass those hold.

A sum tree over n leaves has them at n to 2n - 1, and each node i is the sum of 2i and 2i + 1.
The allowed items form runs between the avoided ones. A draw picks a run from a second tree,
then an item within it. Nothing is ever subtracted, so a tiny remainder keeps its precision.
"""

import numpy as np

from fastrand._core.compile import Array, f64, helper, i64, serial
from fastrand._core.llvm.generators import next_bits, open_lane
from fastrand._core.llvm.intrinsics import reinterpret
from fastrand._core.streams import phase, unit
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.sampling.negatives import PENDING


def scratch_words(avoided: int) -> int:
    return 4 * (avoided + 2)


@helper
def _add_up(tree: Array) -> None:
    for node in range(len(tree) // 2 - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@serial
def build_tree(weights: Array, scale: float, tree: Array) -> None:
    for i in range(len(weights)):
        tree[len(weights) + i] = f64(weights[i]) * scale
    _add_up(tree)


@helper
def _set_leaf(tree: Array, leaf: int, mass: float) -> None:
    node = len(tree) // 2 + leaf
    tree[node] = mass
    while node > 1:
        node >>= 1
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@helper
def _descend(tree: Array, node: int, uniform: float) -> int:
    """A leaf under `node`, in proportion to its mass; never an empty one, whatever the rounding."""
    target = uniform * tree[node]
    while 2 * node < len(tree):
        node *= 2
        if target >= tree[node] and tree[node + 1] > 0:
            target -= tree[node]
            node += 1
    return node - len(tree) // 2


@helper
def _cover(tree: Array, start: int, stop: int, target: float) -> tuple[float, int]:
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


@helper
def _finish_row(
    lane: Array, tree: Array, positives: Array, drawn: Array, out: Array, replace: bool, scratch: Array
) -> None:
    capacity, n = len(positives) + len(out) + 2, len(tree) // 2
    runs, bounds = reinterpret(scratch[: 2 * capacity], np.float64), reinterpret(scratch[2 * capacity :], np.int64)
    starts, stops = bounds[:capacity], bounds[capacity:]

    count, start, p, d = i64(0), i64(0), 0, 0
    while start <= n:  # Merge the two sorted lists of avoided items.
        positive, taken = i64(positives[p]) if p < len(positives) else n, drawn[d] if d < len(drawn) else n
        stop = min(positive, taken)
        p, d = p + (stop == positive), d + (stop == taken)
        if stop >= 0:
            starts[count], stops[count] = start, stop
            count, start = count + 1, stop + 1
    for run in range(capacity):
        runs[capacity + run] = _cover(tree, starts[run], stops[run], 0.0)[0] if run < count else 0.0
    _add_up(runs)

    for i in range(len(out)):
        if out[i] == PENDING:
            run = _descend(runs, i64(1), unit(next_bits(lane)))
            node = _cover(tree, starts[run], stops[run], unit(next_bits(lane)) * runs[capacity + run])[1]
            out[i] = _descend(tree, node, unit(next_bits(lane)))
            if not replace:
                starts[count], stops[count], stops[run] = out[i] + 1, stops[run], out[i]
                for changed in (run, count):
                    _set_leaf(runs, changed, _cover(tree, starts[changed], stops[changed], 0.0)[0])
                count += 1


@runs
def finish_rows(
    first: int,
    stop: int,
    scratch: Array,
    key: Array,
    tree: Array,
    rows: Array,
    indptr: Array,
    items: Array,
    drawn: Array,
    out: Array,
    replace: bool,
) -> int:
    """Replace each PENDING of `out`, avoiding its row's items and the sorted row of `drawn`. A task is a row."""
    for r in range(first, stop):
        positives = items[indptr[rows[r]] : indptr[rows[r] + 1]]
        _finish_row(open_lane(phase(key, 2), r), tree, positives, drawn[r], out[r], replace, scratch)
    return DONE
