"""Second-order walks (Grover and Leskovec, 2016), exactly, by rejection. walks.py has the terms.

A step multiplies each edge's weight by `back` if it leads to the previous node, by `near` if the
previous node has an edge to the same place, and otherwise by `far`. The greater of the last two is 1.
A trial proposes a first-order step and a height, and succeeds if the height is under its factor.

- A height under both `near` and `far` needs no search.
- What `back` has above 1 is set beside the other heights, so that it causes no rejection (Yang et al., 2019).
- A walker that has failed for about as long as a scan of its row would take does that scan instead.

Rows are sorted. `shares` has each edge's share of its row's weight, or is empty.
"""

import numpy as np

from fastrand._core.compile import Array, helper, i64, inline, u64
from fastrand._core.llvm.generators import fill_bits, open_stream
from fastrand._core.llvm.intrinsics import prefetch, stack
from fastrand._core.streams import unit
from fastrand._core.tasks import step
from fastrand._kernels.common.search import ends_in, holds, search_tile, unpredictable
from fastrand._kernels.graph.walks import ENDED, TILE, open_walks, propose, row_of, trusted

MIN_TRIALS = 8


@helper
def _scan(
    uniform: float,
    indices: Array,
    shares: Array,
    row: tuple[int, int],
    previous: int,
    previous_row: tuple[int, int],
    factors: tuple[float, float, float],
) -> int:
    """One step, from every edge of the row: a pass to add up the masses, and one to find the target."""
    (start, degree), (back, near, far) = row, factors
    target, chosen = np.inf, i64(ENDED)
    for _ in range(2):
        total = 0.0
        for edge in range(u64(start), u64(start + degree)):
            node = i64(indices[edge])
            factor = back if node == previous else unpredictable(holds(indices, *previous_row, node), near, far)
            mass = factor * shares[edge] if len(shares) else factor
            total += mass
            if mass > 0:
                chosen = node
            if total > target:
                break
        target = uniform * total
    return chosen


@inline
def _share_of(indices: Array, shares: Array, start: int, degree: int, stop: int, node: int) -> float:
    """The chance of a first-order step to `node`, whose edges in the row, if any, end at `stop`."""
    share = 0.0
    while ends_in(indices, start, stop, node):
        stop -= 1
        share += shares[u64(stop)] if len(shares) else 1 / degree
    return share


@step
def second_order(
    task: int,
    key: Array,
    indptr: Array,
    indices: Array,
    buckets: Array,
    out: Array,
    origins: Array,
    begin: int,
    end: int,
    shares: Array,
    factors: tuple[float, float, float],
) -> None:
    """A task is a TILE of walks. A first step has no node before it, so its proposal stands."""
    stream, walks, (back, near, far) = open_stream(key, task), out[task * TILE : (task + 1) * TILE], factors
    # By walker.
    here, before, heights = stack(TILE, np.int64), stack(TILE, np.int64), stack(TILE, np.float64)
    start, degree = stack(TILE, np.int64), stack(TILE, np.int64)
    start_before, degree_before = stack(TILE, np.int64), stack(TILE, np.int64)
    # Lists of walkers, and values by place in one of them.
    alive, pending, doubtful = stack(TILE, np.uint16), stack(TILE, np.uint16), stack(TILE, np.uint16)
    starts, lengths, nodes = stack(TILE, np.int64), stack(TILE, np.int64), stack(TILE, np.int64)
    bits = stack(TILE, np.uint64)

    open_walks(walks, origins[task * TILE :], begin, end, alive, here)
    living = len(walks)
    for w in range(living):
        start[w], degree[w] = row_of(indptr, len(indices), walks[w, begin - 1] if begin else ENDED)
    for column in range(begin + 1, end + 1):
        count = 0
        for w in alive[:living]:
            before[w] = walks[w, u64(column - 2)] if column > 1 else ENDED
            start_before[w], degree_before[w] = start[w], degree[w]
            start[w], degree[w] = row_of(indptr, len(indices), here[w])
            alive[u64(count)], pending[u64(count)], heights[w] = w, w, 1.0
            count += degree[w] > 0
        living = count
        if back > 1:
            for i in range(count):
                starts[i], lengths[i], nodes[i] = start[alive[i]], degree[alive[i]], before[alive[i]]
            search_tile(indices, starts, lengths, nodes, count)
            for i in range(count):
                w = alive[i]
                heights[w] += (back - 1) * _share_of(indices, shares, start[w], degree[w], starts[i], before[w])

        trials = 0
        while count:
            for i in range(count):
                starts[i], lengths[i] = start[pending[i]], degree[pending[i]]
            propose(stream, indices, buckets, starts, lengths, nodes[:count])
            fill_bits(stream, bits, count)
            failed = doubts = 0
            for i in range(count):
                w = pending[i]
                if trials >= MIN_TRIALS + (degree[w] >> 1):
                    row, row_before = (start[w], degree[w]), (start_before[w], degree_before[w])
                    here[w] = _scan(unit(bits[i]), indices, shares, row, before[w], row_before, factors)
                    continue
                height = unit(bits[i]) * heights[w]
                here[w] = node = unpredictable(height >= 1, before[w], nodes[i])
                is_back = node == before[w]
                is_open = (height >= unpredictable(is_back, back, min(near, far))) & (node != ENDED) & (column > 1)
                pending[u64(failed)] = doubtful[u64(doubts)] = w
                failed += is_open & is_back & (back < 1)
                doubts += is_open & (not is_back)
            for i in range(doubts):
                w = doubtful[i]
                starts[i], lengths[i], nodes[i] = start_before[w], degree_before[w], here[w]
            search_tile(indices, starts, lengths, nodes, doubts)
            for i in range(doubts):
                pending[u64(failed)] = w = doubtful[i]
                failed += ends_in(indices, start_before[w], starts[i], nodes[i]) != (near > far)
            count, trials = failed, trials + 1
        for w in alive[:living]:
            prefetch(indptr, here[w])
            walks[w, u64(column)] = trusted(indptr, here[w])
