"""Drawing a policy's choices.

A policy is a graph, and a row's choices are one walk through it. Every node is visited in the same
way, and a tile of rows takes each turn together, so there is no branch for chance to mispredict.
"""

import functools

import numpy as np
from numba import types

from fastrand._core.compile import Array, by_address, entry, i64, inline, u64
from fastrand._core.llvm.generators import philox
from fastrand._core.llvm.intrinsics import call, multiply_high, stack
from fastrand._core.tasks import step

# A graph is a flat array of uint64, and a node is the index of its first field. Node 0 ends every walk.
OP = 0  # One more than the op that runs here, or 0.
PLACED = 1  # 1 if that op needs a random position.
WAYS = 2  # A pick takes one of this many exits uniformly; 0 at any other node.
THRESHOLD = 3  # A coin takes its second exit if COIN_BITS random bits are below this; 0 at any other node.
REPORTED = 4  # 1 for a pick of a sub-policy.
EXITS = 5  # The nodes that can follow.
START = EXITS + 1
COIN_BITS = 53
TILE = 64


@inline
def _rotated(word: int, by: int) -> int:
    return word << u64(by) | word >> u64(64 - by)


@by_address
def _draw_tile(
    graph: Array, seed: Array, salt: int, first: int, keys: Array, subpolicy: Array, ops: Array, positions: Array
) -> int:
    """Fill up to TILE rows of a plan, given as flat arrays.

    Row i follows its share of `keys`; or, if they are empty, the stream of `salt` and `first + i`.
    """
    rows = len(subpolicy)
    parts, depth = len(keys) // rows, len(ops) // rows
    lows, highs, bits = stack(TILE, np.uint64), stack(TILE, np.uint64), stack(TILE, np.uint64)
    nodes, slots = stack(TILE, np.uint64), stack(TILE, np.uint64)
    for i in range(rows):
        # A tweak of the seed keeps the rows without a key apart from those with one.
        lows[i], highs[i] = seed[0] ^ u64(parts == 0), seed[1] ^ u64(salt)
        nodes[i], slots[i], subpolicy[i] = START, i * depth, -1
    for part in range(parts or 1):  # Each part scrambles the seed again, so (1, 2), (2, 1) and (1, 2, 0) are unrelated.
        for i in range(rows):
            bits[i] = keys[u64(i * parts + part)] if parts else u64(first + i)
        for i in range(rows):
            lows[i], highs[i] = philox(bits[i], highs[i], lows[i])
    for i in range(len(ops)):
        ops[i], positions[i] = -1, 0

    walking = u64(depth)
    while walking:
        for i in range(rows):  # xoroshiro128++ (Blackman and Vigna, 2021), whose state is one output of Philox.
            low, mixed = lows[i], lows[i] ^ highs[i]
            bits[i] = _rotated(low + highs[i], 17) + low
            lows[i], highs[i] = _rotated(low, 49) ^ mixed ^ mixed << u64(21), _rotated(mixed, 28)
        walking = u64(0)
        for i in range(rows):
            node, chance = nodes[i], bits[i]
            op, picked = graph[node + u64(OP)], multiply_high(chance, graph[node + u64(WAYS)])
            slot = slots[i] if op else u64(i * depth)  # A node with no op adds 0, to a slot that surely exists.
            ops[slot] += i64(op)
            slots[i] += u64(op != 0)
            if graph[node + u64(PLACED)]:
                positions[slot] = chance
            if graph[node + u64(REPORTED)] and subpolicy[i] < 0:
                subpolicy[i] = picked
            heads = u64(chance >> u64(64 - COIN_BITS) < graph[node + u64(THRESHOLD)])
            nodes[i] = graph[node + u64(EXITS) + picked + heads]
            walking |= nodes[i]
    return 0


@functools.cache
def tile_address() -> int:
    """Compile the body of `draw`."""
    words, small = types.uint64[::1], types.int32[::1]
    return _draw_tile.address(words, words, types.int64, types.int64, words, small, small, words)


@step
def draw(
    tile: int,
    body: int,
    graph: Array,
    seed: Array,
    salt: int,
    first: int,
    keys: Array,
    subpolicy: Array,
    ops: Array,
    positions: Array,
) -> None:
    """Fill one tile of a plan of at least one row, given as flat arrays."""
    parts, depth = len(keys) // len(subpolicy), len(ops) // len(subpolicy)
    start, stop = tile * TILE, tile * TILE + TILE
    own_keys, own = keys[start * parts : stop * parts], slice(start * depth, stop * depth)
    call(body, (graph, seed, salt, first + start, own_keys, subpolicy[start:stop], ops[own], positions[own]))


@entry
def first_stray(ops: Array, mirrored: Array) -> int:
    """The first row of a plan whose ops do not lie along one walk, or -1.

    One op can follow another exactly if it comes later both in their own order and in `mirrored`,
    which ranks them with the ways of every pick reversed.
    """
    for row in range(len(ops)):
        before = i64(-1)
        for k in range(ops.shape[1]):
            op = i64(ops[row, k])
            if op != -1 and not (before < op < len(mirrored) and (before < 0 or mirrored[before] < mirrored[op])):
                return row
            before = op if op != -1 else len(mirrored)
    return -1
