"""Writing vector code by hand, for the loops that LLVM vectorises poorly on its own.

Everything here runs at compile time, inside an intrinsic, and emits LLVM IR for any CPU.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir

from fastrand._core.llvm.emit import INT32, call_llvm, pointer_into

FLOAT = ir.FloatType()


def _operator(on_integers: str, on_floats: str = "") -> Callable[["Lanes", Any], "Lanes"]:
    def apply(self: "Lanes", other: Any) -> "Lanes":
        emit = getattr(self.b, on_integers if self.is_integer else on_floats)
        return Lanes(self.b, emit(self.value, self.like(other).value))

    return apply


class Lanes:
    """An LLVM vector with Python's operators. The other operand may be a scalar or a Python number."""

    def __init__(self, b: Any, value: Any) -> None:
        self.b, self.value = b, value
        self.element, self.count = value.type.element, value.type.count
        self.is_integer = isinstance(self.element, ir.IntType)

    @classmethod
    def of(cls, b: Any, element: Any, values: Iterable[float]) -> "Lanes":
        constants = list(values)
        return cls(b, ir.VectorType(element, len(constants))(constants))

    @classmethod
    def load(cls, context: Any, b: Any, kind: Any, array: Any, start: Any, count: int) -> "Lanes":
        """`count` elements from `array[start]`."""
        vector = ir.VectorType(context.get_data_type(kind.dtype), count)
        return cls(b, b.load(pointer_into(context, b, kind, array, start, start.type(count), vector), align=1))

    @classmethod
    def joined(cls, parts: list["Lanes"]) -> "Lanes":
        """Vectors of one type, end to end. Their number is a power of two."""
        while len(parts) > 1:
            parts = [low.pick(range(2 * low.count), high) for low, high in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    def store(self, context: Any, kind: Any, array: Any, start: Any) -> None:
        pointer = pointer_into(context, self.b, kind, array, start, start.type(self.count), self.value.type)
        self.b.store(self.value, pointer, align=1)

    def like(self, other: Any) -> "Lanes":
        """`other` in every lane."""
        if isinstance(other, Lanes):
            return other
        if isinstance(other, int | float):
            return Lanes.of(self.b, self.element, [other] * self.count)
        first = self.b.insert_element(ir.VectorType(other.type, self.count)(None), other, INT32(0))
        return Lanes(self.b, first).pick([0] * self.count).to(self.element)

    __add__, __sub__, __mul__ = _operator("add", "fadd"), _operator("sub", "fsub"), _operator("mul", "fmul")
    __and__, __or__, __xor__ = _operator("and_"), _operator("or_"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    signed_shift = _operator("ashr")

    def compare(self, relation: str, other: Any, *, signed: bool = True) -> "Lanes":
        emit = self.b.fcmp_ordered if not self.is_integer else self.b.icmp_signed if signed else self.b.icmp_unsigned
        return Lanes(self.b, emit(relation, self.value, self.like(other).value))

    def where(self, condition: "Lanes", otherwise: Any) -> "Lanes":
        return Lanes(self.b, self.b.select(condition.value, self.value, self.like(otherwise).value))

    def at_least(self, limit: Any) -> "Lanes":
        return self.where(self.compare(">", limit), limit)

    def at_most(self, limit: Any) -> "Lanes":
        return self.where(self.compare("<", limit), limit)

    def pick(self, order: Iterable[int], following: "Lanes | None" = None) -> "Lanes":
        """The lanes at these indices, which run on into `following`."""
        indices = Lanes.of(self.b, INT32, order).value
        return Lanes(self.b, self.b.shuffle_vector(self.value, (following or self).value, indices))

    def to(self, element: Any) -> "Lanes":
        """Convert each lane. Integers widen as unsigned, and meet floats as signed."""
        if element == self.element:
            return self
        if isinstance(element, ir.IntType):
            name = "fptosi" if not self.is_integer else "zext" if element.width > self.element.width else "trunc"
        else:
            name = "sitofp" if self.is_integer else "fptrunc" if element == FLOAT else "fpext"
        return Lanes(self.b, getattr(self.b, name)(self.value, ir.VectorType(element, self.count)))

    def view(self, element: Any) -> "Lanes":
        """The same bits, as integers of another width."""
        count = self.count * self.element.width // element.width
        return Lanes(self.b, self.b.bitcast(self.value, ir.VectorType(element, count)))

    def call(self, name: str, *others: Any) -> "Lanes":
        """An LLVM intrinsic that returns the type of its first argument."""
        values = (other.value if isinstance(other, Lanes) else other for other in others)
        return Lanes(self.b, call_llvm(self.b, name, self.value.type, self.value, *values))

    def widened_bytes(self, indices: Iterable[int]) -> "Lanes":
        """These bytes, as float32. Shuffling zeros in between makes one instruction of picking and widening."""
        order = [index for byte in indices for index in (byte, *[self.count] * 3)]
        return self.pick(order, self.like(0)).view(INT32).to(FLOAT)
