"""Passing a whole source through one table: to group it, to insert it, or to find it."""

from typing import NamedTuple

import numpy as np

from fastrand._core import scratch
from fastrand._core.compile import Address, Array, entry, helper, i64, serial, u64
from fastrand._core.llvm.intrinsics import address_of, leading_zeros, stack
from fastrand._core.tasks import blocks, step
from fastrand._kernels.hash.keys import SEED, TILE, Fields, Source, load
from fastrand._kernels.hash.table import (
    FIND_ONLY,
    Tables,
    add_count,
    count_of,
    fetch,
    first_of,
    look_up,
    look_up_address,
    open_table,
    size_of,
    slots_for,
    tally,
    words_for,
)

TINY = 1 << 11  # Up to here, the table is made inside the one compiled call.
BLOCK = 16 * TILE
LOOKAHEAD = 64
FIND_NS = 2.5


class Groups(NamedTuple):
    """Equal values, grouped."""

    first: Array  # The earliest position in each group.
    inverse: Array  # The group of each position; empty if it was not asked for.
    counts: Array


@helper
def scan(table: Array, source: Source, start: int, stop: int, inverse: Array, counting: bool) -> int:
    """Insert a span of the source, and write its ids less one to `inverse` unless that is empty.

    Returns where it stopped, which is short of `stop` if the table is full, or is direct and met a key out of range.
    """
    keys, ids = stack(TILE, np.uint64), stack(TILE, np.uint32)
    for position in range(start, stop, TILE):
        length = min(TILE, stop - position)
        part = inverse[position : position + length]
        load(source, position, keys[:length])
        streams = address_of(source.data) + (position + TILE) * source.width, address_of(part)
        if not look_up(table, keys[:length], position, ids, streams):
            return position
        if counting:
            tally(table, ids[:length])
        for i in range(part.size):
            part[i] = ids[i] - 1
    return stop


@helper
def _list_groups(table: Array, first: Array, counts: Array) -> None:
    for group in range(first.size):
        first[group], counts[group] = first_of(table, group + 1), count_of(table, group + 1)


@entry
def _copy_groups(table: Array, first: Array, counts: Array) -> None:
    _list_groups(table, first, counts)


@serial
def _group_tiny(fields: Fields, seed: int, code: Address, inverse: Array) -> tuple[Array, Array]:
    source = Source(*fields)
    slots = 1 << (66 - leading_zeros(u64(source.length | 3)))  # At most a quarter full.
    table = np.empty(words_for(source.length, slots), np.int64)
    open_table(table, source.length, slots, seed, code)
    scan(table, source, i64(0), source.length, inverse, source.length > 0)
    first, counts = np.empty(size_of(table), np.int64), np.empty(size_of(table), inverse.dtype)
    _list_groups(table, first, counts)
    return first, counts


@entry
def _scan(table: Array, fields: Fields, start: int, stop: int, inverse: Array, counting: bool) -> int:
    return scan(table, Source(*fields), start, stop, inverse, counting)


def insert(tables: Tables, source: Source, start: int, stop: int, inverse: Array, counting: bool = False) -> int:
    """`scan` from Python, into the first of the tables."""
    return _scan(tables.memory[0], source[:], start, stop, inverse, counting)


def groups_in(tables: Tables, inverse: Array, in_full: bool) -> Groups:
    """What the first of the tables holds. Unless `in_full`, there are no counts and `first` keeps the table alive."""
    if not in_full:
        return Groups(tables.first(), inverse, inverse[:0])
    first, counts = scratch.empty(tables.size(), np.int64), scratch.empty(tables.size(), inverse.dtype)
    _copy_groups(tables.memory[0], first, counts)
    return Groups(first, inverse, counts)


def group_at_once(source: Source, inverse: Array, in_full: bool = True) -> Groups:
    """Group a short source in first-seen order, in one table that cannot fill. Fills `inverse` unless it is empty."""
    if source.length <= TINY:
        first, counts = _group_tiny(source[:], SEED, look_up_address(), inverse)
        return Groups(first, inverse, counts)
    tables = Tables(1, source.length, slots_for(source.length * 5 // 4))
    insert(tables, source, 0, source.length, inverse, counting=in_full)
    return groups_in(tables, inverse, in_full)


@step
def _find(block: int, table: Array, fields: Fields, size: int, unknown: int, out: Array) -> None:
    source, keys, ids = Source(*fields), stack(TILE, np.uint64), stack(TILE, np.uint32)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, out.size), TILE):
        part = out[start : start + TILE]
        load(source, start, keys[: part.size])
        streams = address_of(source.data) + (start + TILE) * source.width, address_of(part)
        look_up(table, keys[: part.size], FIND_ONLY, ids, streams)
        for i in range(part.size):
            place = i64(ids[i]) - 1
            part[i] = place if u64(place) < u64(size) else unknown


def find(tables: Tables, source: Source, size: int, unknown: int, out: Array) -> None:
    """Write each key's place among the first `size` of the first table, or `unknown`."""
    _find(blocks(out.size, BLOCK), min(out.size, BLOCK) * FIND_NS, tables.memory[0], source[:], size, unknown, out)


@entry
def _commit(table: Array, places: Array, weights: Array, size: Array) -> None:
    for i in range(weights.size):
        fetch(table, places[u64(min(i + LOOKAHEAD, weights.size - 1))] + 1)
        add_count(table, places[i] + 1, weights[i])
    size[0] = size_of(table)
    size[1] = False


def commit(tables: Tables, places: Array, weights: Array, size: Array) -> None:
    """In one call, add any `weights` to the counts at their `places`, and write the table's size and 0 to `size`."""
    _commit(tables.memory[0], places, weights, size)
