"""Short reductions written as LLVM vectors, which its own vectoriser cannot or may not produce.

The widths are fixed, so sums round alike on every CPU; LLVM splits them to fit the registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from fastrand._core.llvm.emit import (
    INT32,
    INT64,
    Definition,
    alloca_once_value,
    call_llvm,
    do_boundscheck,
    for_range,
    intrinsic,
)

COLUMNS = 8
WINDOW = 32
DOUBLES = ir.VectorType(ir.DoubleType(), COLUMNS)


def _splat(b: Any, value: Any, count: int) -> Any:
    vector = ir.VectorType(value.type, count)(None)
    return b.shuffle_vector(b.insert_element(vector, value, INT32(0)), vector, ir.VectorType(INT32, count)(None))


def _checked_data(context: Any, b: Any, kind: Any, value: Any, start: Any, length: Any) -> Any:
    array = context.make_array(kind)(context, b, value)
    if context.enable_boundscheck:
        for edge in (start, b.add(start, length)):
            do_boundscheck(context, b, edge, b.add(array.nitems, INT64(1)))
    return b.gep(array.data, [start])


@intrinsic(int)
def count_up_to(_: Any, table: Any, start: Any, length: Any, value: Any) -> Definition:
    """How many of the `length` <= WINDOW signed integers from `table[start]` are at most `value`.

    It reads a whole window, so the table must be padded with one.
    """

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        data = _checked_data(context, b, table, args[0], args[1], INT64(WINDOW))
        element = context.get_data_type(table.dtype)
        window = b.load(b.bitcast(data, ir.VectorType(element, WINDOW).as_pointer()), align=1)
        limit = _splat(b, context.cast(b, args[3], types.int64, table.dtype), WINDOW)
        hits = b.zext(b.bitcast(b.icmp_signed("<=", window, limit), ir.IntType(WINDOW)), INT64)
        return b.ctpop(b.and_(hits, b.sub(b.shl(INT64(1), args[2]), INT64(1))))

    return types.int64(table, types.int64, types.int64, types.int64), emit


@intrinsic(int)
def unpredictable(_: Any, condition: Any, yes: Any, no: Any) -> Definition:
    """`yes if condition else no`, marked so that LLVM does not turn it into a branch."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        chosen = b.select(*args)
        chosen.set_metadata("unpredictable", b.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit


def _fold(context: Any, b: Any, sig: Any, args: Any, filler: float, step: Callable[[Any], None]) -> None:
    """Call `step` on each COLUMNS floats of (array, start, length), widened; `filler` completes the last."""
    kind, (array, start, length) = sig.args[0], args
    vector = ir.VectorType(context.get_data_type(kind.dtype), COLUMNS)
    data = b.bitcast(_checked_data(context, b, kind, array, start, length), vector.as_pointer())
    whole = b.udiv(length, INT64(COLUMNS))
    with for_range(b, whole) as loop:
        step(b.fpext(b.load(b.gep(data, [loop.index]), align=1), DOUBLES))
    rest = _splat(b, b.trunc(b.urem(length, INT64(COLUMNS)), INT32), COLUMNS)
    inside = b.icmp_signed("<", rest.type(list(range(COLUMNS))), rest)
    name = f"llvm.masked.load.v{COLUMNS}f{kind.dtype.bitwidth}.p0"
    tail = call_llvm(b, name, vector, b.gep(data, [whole]), INT32(1), inside, vector([filler] * COLUMNS))
    step(b.fpext(tail, DOUBLES))


@intrinsic(tuple[tuple[float, ...], bool])
def column_sums(_: Any, values: Any, start: Any, length: Any) -> Definition:
    """Lay `length` floats out in rows of COLUMNS: (each column's sum, whether any is negative or NaN)."""
    sums_type = types.UniTuple(types.float64, COLUMNS)
    result = types.Tuple([sums_type, types.boolean])

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        zeros, mask = DOUBLES([0.0] * COLUMNS), ir.IntType(COLUMNS)
        sums, bad = alloca_once_value(b, zeros), alloca_once_value(b, mask(0))

        def step(row: Any) -> None:
            b.store(b.fadd(b.load(sums), row), sums)
            b.store(b.or_(b.load(bad), b.bitcast(b.fcmp_unordered("<", row, zeros), mask)), bad)

        _fold(context, b, sig, args, 0.0, step)
        columns = context.make_tuple(b, sums_type, [b.extract_element(b.load(sums), INT32(i)) for i in range(COLUMNS)])
        return context.make_tuple(b, result, [columns, b.icmp_unsigned("!=", b.load(bad), mask(0))])

    return result(values, types.int64, types.int64), emit


@intrinsic(float)
def greatest(_: Any, values: Any, start: Any, length: Any) -> Definition:
    """The greatest of `length` floats, ignoring NaN; -inf if there is none."""

    def emit(context: Any, b: Any, sig: Any, args: Any) -> Any:
        best = alloca_once_value(b, DOUBLES([float("-inf")] * COLUMNS))

        def step(row: Any) -> None:
            b.store(b.select(b.fcmp_ordered(">", row, b.load(best)), row, b.load(best)), best)

        _fold(context, b, sig, args, float("-inf"), step)
        for distance in (4, 2, 1):
            partners = ir.VectorType(INT32, COLUMNS)([i ^ distance for i in range(COLUMNS)])
            step(b.shuffle_vector(b.load(best), b.load(best), partners))
        return b.extract_element(b.load(best), INT32(0))

    return types.float64(values, types.int64, types.int64), emit
