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
    for_range,
    intrinsic,
    pointer_into,
)
from fastrand._core.llvm.lanes import Lanes

COLUMNS = 8
DOUBLES = ir.VectorType(ir.DoubleType(), COLUMNS)


def _fold(context: Any, b: Any, sig: Any, args: Any, filler: float, step: Callable[[Any], None]) -> None:
    """Call `step` on each COLUMNS floats of (array, start, length), widened; `filler` completes the last."""
    kind, (array, start, length) = sig.args[0], args
    vector = ir.VectorType(context.get_data_type(kind.dtype), COLUMNS)
    data = pointer_into(context, b, kind, array, start, length, vector)
    whole = b.udiv(length, INT64(COLUMNS))
    with for_range(b, whole) as loop:
        step(b.fpext(b.load(b.gep(data, [loop.index]), align=1), DOUBLES))
    inside = Lanes.of(b, INT32, range(COLUMNS)).compare("<", b.urem(length, INT64(COLUMNS))).value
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
            step(Lanes(b, b.load(best)).pick(i ^ distance for i in range(COLUMNS)).value)
        return b.extract_element(b.load(best), INT32(0))

    return types.float64(values, types.int64, types.int64), emit
