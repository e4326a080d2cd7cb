"""Weighted draws that avoid given items, in logarithmic time however much of the mass those hold.

The allowed items form runs of a sum tree's leaves, between the avoided ones. A draw picks a run from
a second tree, then an item within it. Nothing is ever subtracted, so a tiny remainder keeps its precision.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64
from fastrand._core.llvm.generators import next_bits, open_lane
from fastrand._core.llvm.intrinsics import reinterpret
from fastrand._core.streams import unit
from fastrand._core.tasks import DONE, runs
from fastrand._kernels.sampling.rejection import PENDING
from fastrand._kernels.sampling.sum_tree import add_up, cover, descend, set_leaf


def scratch_words(avoided: int) -> int:
    return 4 * (avoided + 2)


@helper
def _finish_row(
    lane: Array, tree: Array, positives: Array, taken: Array, out: Array, replace: bool, scratch: Array
) -> None:
    capacity, n = len(positives) + max(len(taken), len(out)) + 2, len(tree) // 2
    runs, bounds = reinterpret(scratch[: 2 * capacity], np.float64), reinterpret(scratch[2 * capacity :], np.int64)
    starts, stops = bounds[:capacity], bounds[capacity:]

    count, start, p, d = i64(0), i64(0), 0, 0
    while start <= n:  # Merge the two sorted lists of avoided items.
        positive, other = i64(positives[p]) if p < len(positives) else n, taken[d] if d < len(taken) else n
        stop = min(positive, other)
        p, d = p + (stop == positive), d + (stop == other)
        if stop >= 0:
            starts[count], stops[count] = start, stop
            count, start = count + 1, stop + 1
    for run in range(capacity):
        runs[capacity + run] = cover(tree, starts[run], stops[run], 0.0)[0] if run < count else 0.0
    add_up(runs)

    for i in range(len(out)):
        if out[i] == PENDING:
            run = descend(runs, i64(1), unit(next_bits(lane)))
            node = cover(tree, starts[run], stops[run], unit(next_bits(lane)) * runs[capacity + run])[1]
            out[i] = descend(tree, node, unit(next_bits(lane)))
            if not replace:
                starts[count], stops[count], stops[run] = out[i] + 1, stops[run], out[i]
                for changed in (run, count):
                    set_leaf(runs, changed, cover(tree, starts[changed], stops[changed], 0.0)[0])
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
    taken: Array,
    out: Array,
    replace: bool,
) -> int:
    """Replace each PENDING of `out`, avoiding its row's items and its sorted row of `taken`. A task is a row."""
    for r in range(first, stop):
        positives = items[indptr[rows[r]] : indptr[rows[r] + 1]]
        _finish_row(open_lane(key, r), tree, positives, taken[r], out[r], replace, scratch)
    return DONE
