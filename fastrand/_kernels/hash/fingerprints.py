"""Keys for strings and for rows of several columns: a seeded hash, and a check against the values themselves.

A fingerprint is built a column at a time. Whoever groups by fingerprints keeps a model of each
group, checks every value against its model, and takes another seed if two ever differ.
"""

import numpy as np

from fastrand._core.compile import Address, Array, i64, inline, u64
from fastrand._core.inputs.text import ADDRESS, LENGTH, Text
from fastrand._core.llvm.bytes import half_word_at, masked_words_at, word_at
from fastrand._core.llvm.intrinsics import address_of, cpu_has, memory_at, multiply_high, prefetch, stack
from fastrand._core.tasks import blocks, step
from fastrand._kernels.hash.keys import ODD_1, ODD_2, TILE, Source, load, mix

BLOCK = 8 * TILE
LOOKAHEAD, CACHED_MODELS = 32, 1 << 17
TEXT_NS, NUMBER_NS = 3.0, 1.0


@inline
def fold(x: int, y: int) -> int:
    """Both halves of a 128-bit product, in one word."""
    return multiply_high(x, y) ^ (x * y)


@inline
def _last_words(address: Address, length: int) -> tuple[int, int]:
    """Two words that hold all of up to 16 bytes and depend on no others. They differ between CPUs."""
    if cpu_has("avx512bw,avx512vl"):
        return masked_words_at(address, length)
    if length >= 8:
        return word_at(address), word_at(address + length - 8)
    if length >= 4:
        return half_word_at(address), half_word_at(address + length - 4)
    text, word = memory_at(address, length, np.uint8), u64(0)
    for i in range(length):
        word = word << u64(8) | u64(text[i])
    return word, u64(0)


@inline
def _fetch(address: Address) -> None:
    prefetch(memory_at(address, 0, np.uint8), 0)


@step
def _hash_text(block: int, spans: Array, seed: int, is_first: bool, prints: Array) -> None:
    salt, stop = mix(u64(ODD_1), seed), min((block + 1) * BLOCK, len(spans))
    for i in range(u64(block * BLOCK), u64(stop)):
        prefetch(spans, 2 * (i64(i) + 4 * LOOKAHEAD))
        _fetch(spans[min(i + u64(LOOKAHEAD), u64(stop - 1)), ADDRESS])
        address, length = spans[i, ADDRESS], spans[i, LENGTH]
        state = fold((u64(seed) if is_first else prints[i]) ^ u64(length), u64(ODD_2))
        while length > 16:
            state = fold(word_at(address) ^ salt, word_at(address + 8) ^ state)
            address, length = address + 16, length - 16
        low, high = _last_words(address, length)
        prints[i] = fold(low ^ salt, high ^ state)


@step
def _hash_numbers(block: int, source: Source, seed: int, is_first: bool, prints: Array) -> None:
    keys, salt = stack(TILE, np.uint64), mix(u64(ODD_1), seed)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, prints.size), TILE):
        part = prints[start : start + TILE]
        load(source, start, keys[: part.size])
        for i in range(part.size):
            part[i] = fold(keys[i] ^ salt, (u64(seed) if is_first else part[i]) ^ u64(ODD_2))


def add_to_fingerprints(column: Text | Source, seed: int, is_first: bool, prints: Array) -> None:
    """Take a column into the uint64 `prints`, which the first column finds uninitialised."""
    tasks, each = blocks(prints.size, BLOCK), min(prints.size, BLOCK)
    if isinstance(column, Text):
        _hash_text(tasks, each * TEXT_NS, column.spans, seed, is_first, prints)
    else:
        _hash_numbers(tasks, each * NUMBER_NS, column, seed, is_first, prints)


@step
def _check_text(block: int, spans: Array, data: Array, edges: Array, ids: Array, erase: bool, wrong: Array) -> None:
    starts, lengths = stack(TILE, np.int64), stack(TILE, np.int64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, ids.size), TILE):
        part, mine = ids[start : start + TILE], spans[start : start + TILE]
        for i in range(part.size * (edges.size > CACHED_MODELS)):
            prefetch(edges, part[i])
        for i in range(part.size):
            model = u64(max(part[i], 0))
            starts[i], lengths[i] = address_of(data) + edges[model], edges[model + u64(1)] - edges[model]
        for i in range(part.size):
            _fetch(starts[i])
        for i in range(part.size):
            prefetch(mine, 2 * (i + TILE))
            _fetch(spans[u64(min(start + i + LOOKAHEAD, ids.size - 1)), ADDRESS])
            ours, theirs, length = mine[i, ADDRESS], starts[i], min(mine[i, LENGTH], lengths[i])
            difference = u64(mine[i, LENGTH] ^ lengths[i])
            while length > 16:
                difference |= (word_at(ours) ^ word_at(theirs)) | (word_at(ours + 8) ^ word_at(theirs + 8))
                ours, theirs, length = ours + 16, theirs + 16, length - 16
            (a, b), (c, d) = _last_words(ours, length), _last_words(theirs, length)
            if (difference | (a ^ c) | (b ^ d)) & ~u64(i64(part[i]) >> 63):  # One branch, which is never taken.
                part[i], wrong[0] = -1 if erase else part[i], True


@step
def _check_numbers(block: int, source: Source, models: Array, ids: Array, erase: bool, wrong: Array) -> None:
    keys = stack(TILE, np.uint64)
    for start in range(block * BLOCK, min((block + 1) * BLOCK, ids.size), TILE):
        part = ids[start : start + TILE]
        load(source, start, keys[: part.size])
        for i in range(part.size):
            if (keys[i] ^ models[u64(max(part[i], 0))]) & ~u64(i64(part[i]) >> 63):
                part[i], wrong[0] = -1 if erase else part[i], True


def text_matches(text: Text, data: Array, edges: Array, ids: Array, erase: bool = False) -> bool:
    """Whether each string is ``data[edges[id]:edges[id + 1]]``. Ids of -1 are skipped; `erase` makes wrong ones so."""
    wrong = np.zeros(1, np.bool_)
    _check_text(blocks(ids.size, BLOCK), min(ids.size, BLOCK) * TEXT_NS, text.spans, data, edges, ids, erase, wrong)
    return not wrong[0]


def numbers_match(source: Source, models: Array, ids: Array, erase: bool = False) -> bool:
    """The same for whether each key is ``models[id]``. There is at least one model."""
    wrong = np.zeros(1, np.bool_)
    _check_numbers(blocks(ids.size, BLOCK), min(ids.size, BLOCK) * NUMBER_NS, source, models, ids, erase, wrong)
    return not wrong[0]
