"""The generators against known answers and plain-Python versions of the papers' algorithms."""

import numba
import numpy as np
import pytest

from fastrand._core.compile import serial
from fastrand._core.llvm.generators import LANES, fill_bits, next_bits, open_lane, open_stream, philox
from fastrand._core.streams import fold_in

MASK = 2**64 - 1
KEY = np.array([0x0123456789ABCDEF, 0xFEDCBA9876543210], np.uint64)


@numba.njit
def hashed(low, high, key):
    return philox(low, high, key)


def philox_of(*words):
    return hashed(*map(np.uint64, words))


def xoshiro(s0, s1, s2, s3):
    def rotate(x, k):
        return (x << k | x >> (64 - k)) & MASK

    while True:
        yield (rotate((s0 + s3) & MASK, 23) + s0) & MASK
        s0, s1, s2, s3 = s0 ^ s3 ^ s1, s1 ^ s2 ^ s0, s2 ^ s0 ^ (s1 << 17) & MASK, rotate(s3 ^ s1, 45)


def model(index, lanes):
    halves = zip(*(philox_of(2 * lanes * index + i, KEY[1], KEY[0]) for i in range(2 * lanes)), strict=True)
    words = [word for half in halves for word in half]
    return [xoshiro(*words[lane::lanes]) for lane in range(lanes)]


@pytest.mark.parametrize(
    ("word", "expected"),
    [(0, (0xE169C58D6627E8D5, 0x9B00DBD8BC57AC4C)), (MASK, (0x41C83B0E408F276D, 0x6D5451FDA20BC7C6))],
)
def test_philox_known_answers(word, expected):
    assert philox_of(word, word, word) == expected


def test_the_xoshiro_model_has_the_known_first_outputs():
    outputs = xoshiro(1, 2, 3, 4)
    assert [next(outputs) for _ in range(3)] == [41943041, 58720359, 3588806011781223]


@numba.njit
def draw(key, index):
    stream, lane, out = open_stream(key, index), open_lane((key[0], key[1]), index), np.empty(40, np.uint64)
    fill_bits(stream, out, 9)  # Which takes two whole steps.
    fill_bits(stream, out[16:], 24)
    return out, [next_bits(lane) for _ in range(5)]


@pytest.mark.parametrize("index", [0, 5, 2**40])
def test_streams_and_lanes_follow_the_model(index):
    wide, narrow = draw(KEY, index)
    lanes, (lane,) = model(index, LANES), model(index, 1)
    assert wide.tolist() == [next(each) for _ in range(5) for each in lanes]
    assert narrow == [next(lane) for _ in range(5)]


def test_derived_keys_never_meet():
    root = np.zeros(2, np.uint64)
    children = [fold_in(root, i) for i in range(40)]
    keys = np.array([root, *children, *(fold_in(child, j) for child in children for j in range(40))])
    assert np.unique(keys).size == keys.size - 1  # The root's two words are equal.
    assert abs(np.unpackbits(keys.view(np.uint8)).mean() - 0.5) < 0.005


def test_compiled_code_derives_the_same_keys():
    key = np.array([2**63 + 5, 7], np.uint64)
    twice = serial(lambda key: fold_in(fold_in(key, 3), 4))
    assert list(twice(key)) == fold_in(fold_in(key, 3), 4).tolist()
