"""Philox and xoshiro256++ as intrinsics. `streams` says how they are used."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import (
    INT32,
    INT64,
    Definition,
    alloca_once_value,
    do_boundscheck,
    for_range,
    gep_inbounds,
    intrinsic,
    stack_array,
    unpack_tuple,
    voidptr_t,
)

LANES, LANE_WORDS = 8, 4
WYHASH = 0xA0761D6478BD642F, 0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3
KEY = types.UniTuple(types.uint64, 2)
STATE = types.Array(types.uint64, 1, "C")


def _constant(model: Any, value: int) -> Any:
    """`value` in the LLVM type of `model`, which is an integer or a vector of them."""
    return model.type([value] * model.type.count if isinstance(model.type, ir.VectorType) else value)


def _splat(b: Any, value: Any, count: int) -> Any:
    vector = ir.VectorType(value.type, count)
    return b.shuffle_vector(
        b.insert_element(vector(None), value, INT32(0)), vector(None), ir.VectorType(INT32, count)(None)
    )


def _emit_philox(b: Any, counter_low: Any, counter_high: Any, key: Any) -> tuple[Any, Any]:
    """Philox4x32-10 (Salmon et al., 2011) on 64-bit words, or on vectors of them."""
    low, half = _constant(key, 0xFFFFFFFF), _constant(key, 32)
    c0, c1, c2, c3 = counter_low, b.lshr(counter_low, half), counter_high, b.lshr(counter_high, half)
    k0, k1 = key, b.lshr(key, half)
    for _ in range(10):
        p = b.mul(b.and_(c0, low), _constant(key, 0xD2511F53))
        q = b.mul(b.and_(c2, low), _constant(key, 0xCD9E8D57))
        c0, c1, c2, c3 = b.xor(b.lshr(q, half), b.xor(c1, k0)), q, b.xor(b.lshr(p, half), b.xor(c3, k1)), p
        k0, k1 = b.add(k0, _constant(key, 0x9E3779B9)), b.add(k1, _constant(key, 0xBB67AE85))
    return b.or_(b.and_(c0, low), b.shl(c1, half)), b.or_(b.and_(c2, low), b.shl(c3, half))


def _emit_xoshiro(b: Any, homes: list[Any]) -> Any:
    """One step of xoshiro256++ (Blackman and Vigna, 2021) on the four words, or vectors, at `homes`."""

    def rotate(x: Any, k: int) -> Any:
        return b.or_(b.shl(x, _constant(x, k)), b.lshr(x, _constant(x, 64 - k)))

    s0, s1, s2, s3 = (b.load(home, align=8) for home in homes)
    result = b.add(rotate(b.add(s0, s3), 23), s0)
    s2, s3 = b.xor(s2, s0), b.xor(s3, s1)
    advanced = b.xor(s0, s3), b.xor(s1, s2), b.xor(s2, b.shl(s1, _constant(s1, 17))), rotate(s3, 45)
    for home, value in zip(homes, advanced, strict=True):
        b.store(value, home, align=8)
    return result


def _cells(context: Any, b: Any, kind: Any, array: Any, cell: Any, count: int) -> list[Any]:
    """Pointers to the first `count` values of LLVM type `cell` in an array."""
    data = b.bitcast(context.make_array(kind)(context, b, array).data, cell.as_pointer())
    return [b.gep(data, [INT64(i)]) for i in range(count)]


def _opener(key: Any, lanes: int) -> Definition:
    """Seed `lanes` states. Philox's key holds 64 bits; the other 64 ride in its counter."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        if isinstance(key, types.Array):
            first, second = (b.load(cell) for cell in _cells(context, b, key, args[0], INT64, 2))
        else:
            first, second = unpack_tuple(b, args[0])
        width = 2 * lanes
        vector = ir.VectorType(INT64, width)
        counters = b.add(_splat(b, b.mul(args[1], INT64(width)), width), vector(list(range(width))))
        halves = _emit_philox(b, counters, _splat(b, second, width), _splat(b, first, width))
        state = stack_array(context, b, STATE, LANE_WORDS * lanes)
        # Given vectors, LLVM would keep a lane in vector registers and unpack it at every step: 4 times slower.
        parts = [b.extract_element(half, INT32(i)) for half in halves for i in range(width)] if lanes == 1 else halves
        for cell, part in zip(_cells(context, b, STATE, state, parts[0].type, len(parts)), parts, strict=True):
            b.store(part, cell, align=8)
        return state

    return STATE(key, types.uint64), emit


@intrinsic(tuple[int, int])
def philox(_: Any, counter_low: Any, counter_high: Any, key: Any) -> Definition:
    """128 random bits, as a pure function of three uint64. A loop over it vectorises."""
    pair = types.UniTuple(types.uint64, 2)
    return pair(*[types.uint64] * 3), lambda context, b, sig, args: context.make_tuple(b, pair, _emit_philox(b, *args))


@intrinsic(np.ndarray)
def open_stream(_: Any, key: Any, index: Any) -> Definition:
    """The stream of one block, for `fill_bits`. It lives in the caller's frame."""
    return _opener(key, LANES)


@intrinsic(np.ndarray)
def open_lane(_: Any, key: Any, index: Any) -> Definition:
    """The lane of one row, for `next_bits`. It lives in the caller's frame."""
    return _opener(key, 1)


def _emit_fold(b: Any, x: Any, y: Any) -> Any:
    """The halves of a 128-bit product, xored: the mixing step of Wang Yi's wyhash."""
    wide = ir.IntType(128)
    product = b.mul(b.zext(x, wide), b.zext(y, wide))
    return b.xor(b.trunc(product, INT64), b.trunc(b.lshr(product, wide(64)), INT64))


@intrinsic(object)
def seed_lane(_: Any, lane: Any, key: Any, i: Any, j: Any) -> Definition:
    """Seed a lane from a key and two indices, in two multiplications' time: for lanes that may give few values.

    Each index steps a wyrand generator that starts at half of the key. The two words that make the
    first output are hashes of both results. The other two determine the indices, so that one key
    never gives two pairs the same state.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        step, mask, third, fourth = map(INT64, WYHASH)
        low, high = unpack_tuple(b, args[1])
        at_i, at_j = b.add(b.xor(low, third), b.mul(args[2], step)), b.add(b.xor(high, fourth), b.mul(args[3], step))
        x, y = _emit_fold(b, at_i, b.xor(at_i, mask)), _emit_fold(b, at_j, b.xor(at_j, mask))
        crossed = b.add(x, at_j)
        state = _emit_fold(b, b.xor(x, third), b.xor(y, fourth)), crossed, at_i, _emit_fold(b, crossed, b.add(y, at_i))
        for cell, word in zip(_cells(context, b, lane, args[0], INT64, LANE_WORDS), state, strict=True):
            b.store(word, cell, align=8)
        return context.get_dummy_value()

    return types.void(lane, KEY, types.int64, types.int64), emit


@intrinsic(object)
def fill_bits(_: Any, stream: Any, out: Any, count: Any) -> Definition:
    """Fill the first `count` elements of `out` with random bits.

    It writes whole groups of 64 bytes, so `out` must reach the end of the last one.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        vector = ir.VectorType(INT64, LANES)
        homes = _cells(context, b, stream, args[0], vector, 4)
        (target,) = _cells(context, b, out, args[1], vector, 1)
        per_step = 64 * LANES // out.dtype.bitwidth
        steps = b.udiv(b.add(args[2], INT64(per_step - 1)), INT64(per_step))
        if context.enable_boundscheck:
            size = context.make_array(out)(context, b, args[1]).nitems
            do_boundscheck(context, b, b.mul(steps, INT64(per_step)), b.add(size, INT64(1)))
        registers = [alloca_once_value(b, b.load(home, align=8)) for home in homes]
        with for_range(b, steps) as loop:
            b.store(_emit_xoshiro(b, registers), b.gep(target, [loop.index]), align=1)
        for register, home in zip(registers, homes, strict=True):
            b.store(b.load(register), home, align=8)
        return context.get_dummy_value()

    return types.void(stream, out, types.int64), emit


@intrinsic(int)
def next_bits(_: Any, lane: Any) -> Definition:
    """The next uint64 of a lane."""
    return types.uint64(lane), lambda context, b, sig, args: _emit_xoshiro(
        b, _cells(context, b, lane, args[0], INT64, 4)
    )


@intrinsic(tuple[int, int])
def key_from(_: Any, source: Any) -> Definition:
    """Take a key from the NumPy `bitgen_t` at address `source`. The caller holds its lock."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        next_uint64 = ir.FunctionType(INT64, [voidptr_t]).as_pointer()
        bitgen = b.inttoptr(args[0], ir.LiteralStructType([voidptr_t, next_uint64]).as_pointer())
        state, function = (b.load(gep_inbounds(b, bitgen, 0, field)) for field in range(2))
        return context.make_tuple(b, KEY, [b.call(function, [state]) for _ in range(2)])

    return KEY(types.intp), emit
