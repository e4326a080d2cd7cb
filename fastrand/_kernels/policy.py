"""Drawing a policy's choices: a small interpreter that walks the policy once for each row."""

import functools

from numba import types

from fastrand._core.compile import Array, by_address, i64, kernel, prange, u64
from fastrand._core.intrinsics import call
from fastrand._core.streams import below, next_bits, open_lane, philox

# An instruction is (opcode, value, where to go next).
RUN = 0  # Op number `value` runs.
PLACE = 1  # The same, for an op that needs a random position.
COIN = 2  # Go on to the following instruction if 53 random bits are below `value`.
PICK = 3  # Go to one of the `value` instructions that follow.
SUBPOLICY = 4  # A pick that the plan reports.
JUMP = 5
COIN_BITS = 53


@by_address
def _draw_row(code: Array, seed: Array, salt: int, index: int, key: Array, ops: Array, positions: Array) -> int:
    """Fill one row of a plan, and return the first sub-policy picked.

    It follows `key`; or, if that has no parts, the stream of `salt` and `index`.
    """
    # Each part of a key scrambles the seed again, so that (1, 2), (2, 1) and (1, 2, 0) are unrelated.
    low, high = seed[0], seed[1] ^ u64(salt)
    for part in range(len(key)):
        low, high = philox(key[part], high, low)
    lane = open_lane((low, high), u64(0 if len(key) else index))
    at, count, subpolicy = 0, 0, -1
    while at < len(code):
        opcode, value, following = code[at, 0], code[at, 1], code[at, 2]
        if opcode <= PLACE:
            ops[count], positions[count] = value, next_bits(lane) if opcode == PLACE else u64(0)
            count += 1
        elif opcode == COIN:
            following = at + 1 if i64(next_bits(lane) >> u64(64 - COIN_BITS)) < value else following
        elif opcode != JUMP:
            picked = i64(below(lane, value))
            subpolicy = picked if opcode == SUBPOLICY and subpolicy < 0 else subpolicy
            following += picked
        at = following
    for rest in range(count, len(ops)):
        ops[rest], positions[rest] = -1, 0
    return subpolicy


@functools.cache
def row_address() -> int:
    """Compile the body of `draw`."""
    words = types.uint64[::1]
    return _draw_row.address(types.int64[:, ::1], words, types.int64, types.int64, words, types.int32[::1], words)


@kernel
def draw(
    body: int,
    code: Array,
    seed: Array,
    salt: int,
    first: int,
    keys: Array,
    subpolicy: Array,
    ops: Array,
    positions: Array,
) -> None:
    """Fill a plan. Its first row has index `first`."""
    for row in prange(len(ops)):
        subpolicy[row] = call(body, (code, seed, salt, first + i64(row), keys[row], ops[row], positions[row]))
