"""The steps of one hop of a subgraph, around the draw itself.

An *entry* is an edge's id above its source node, in one int64, so that one cache miss fetches both. A
*member* is a node of the subgraph; where each seed has a subgraph of its own, the seed's number is
above it. In both, the node has the low `node_bits` bits.
"""

import numpy as np

from fastrand._core.compile import Array, entry, i64, inline, u32, u64
from fastrand._core.llvm.intrinsics import leading_zeros, prefetch, stack
from fastrand._core.tasks import step
from fastrand._kernels.common.search import TILE, search_tile, unpredictable
from fastrand._kernels.hash.keys import mix

LOOKAHEAD = 16


@step
def keep_earlier(task: int, times: Array, latest: Array, starts: Array, degrees: Array) -> None:
    """Cut each row, which is in order of time, to its edges that are at most its `latest`. A task is a TILE."""
    ends, own = stack(TILE, np.int64), slice(task * TILE, (task + 1) * TILE)
    firsts, lengths = starts[own], degrees[own]
    for i in range(len(firsts)):
        ends[i] = firsts[i]
    search_tile(times, ends, lengths, latest[own], len(firsts))
    for i in range(len(firsts)):
        lengths[i] = ends[i] - firsts[i]


@inline
def _probe(slots: Array, members: Array, slot: int, member: int) -> int:
    """From its home `slot`, the one that holds `member`, or the free one where it belongs."""
    while True:
        label = u64(slots[slot])  # Plus 1, so that 0 is free.
        # One branch, seldom taken: whether a member is new cannot be predicted.
        if unpredictable(label != 0, members[max(label, u64(1)) - u64(1)], member) == member:
            return slot
        slot = (slot + u64(1)) & u64(len(slots) - 1)


@entry
def relabel(
    members: Array,
    known: int,
    node_bits: int,
    offsets: Array,
    sources: Array,
    targets: Array,
    edge_ids: Array,
    slots: Array,
    seed: int,
) -> int:
    """Unpack the entries in `sources`, and append the members that they reach. Returns the new number known.

    `offsets` divides the entries among the last members known. `members` has room for one more
    than can be reached. `slots` is scratch: a power of two of uint32, at most half of which fill.
    """
    node_mask, first = (1 << node_bits) - 1, known - (len(offsets) - 1)
    for row in range(len(offsets) - 1):
        owner = members[u64(first + row)] & ~node_mask
        for i in range(u64(offsets[row]), u64(offsets[row + 1])):
            edge_ids[i], targets[i] = sources[i] >> node_bits, first + row
            sources[i] = sources[i] & node_mask | owner

    homes, shift = stack(TILE, np.uint32), u64(leading_zeros(u64(len(slots) - 1)))
    for slot in range(len(slots)):
        slots[slot] = 0
    for label in range(known - 1, -1, -1):  # Backwards, so that a repeated seed is found at its first place.
        slots[_probe(slots, members, mix(u64(members[label]), seed) >> shift, members[label])] = label + 1
    for start in range(0, len(sources), TILE):
        part = sources[start : start + TILE]
        for i in range(len(part)):
            homes[i] = mix(u64(part[i]), seed) >> shift
        for i in range(len(part)):
            prefetch(slots, homes[(i + LOOKAHEAD) & (TILE - 1)])
            slot = _probe(slots, members, u64(homes[i]), part[i])
            is_new = slots[slot] == 0
            members[u64(known)] = part[i]
            known += is_new
            label = unpredictable(is_new, known, i64(slots[slot]))
            slots[slot], part[i] = u32(label), label - 1
    return known
