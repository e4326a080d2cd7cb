"""The Numba type of a Python object that compiled code holds by its address."""

from typing import Any

from numba import extending, types
from numba.core.typeconv import Conversion

from fastrand._core.llvm.emit import INT64


class _ObjectType(types.Type):  # type: ignore[misc]
    """An int64 that crosses to and from Python as the object at that address."""

    def can_convert_to(self, _: Any, other: Any) -> Any:
        return Conversion.safe if other == types.int64 else None

    can_convert_from = can_convert_to


OBJECT = _ObjectType("fastrand.Object")
extending.register_model(_ObjectType)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, INT64))
extending.lower_cast(_ObjectType, types.Integer)(lambda context, b, source, target, value: value)
extending.lower_cast(types.Integer, _ObjectType)(lambda context, b, source, target, value: value)
extending.unbox(_ObjectType)(lambda _, value, c: extending.NativeValue(c.builder.ptrtoint(value, INT64)))
extending.box(_ObjectType)(lambda _, value, c: c.builder.inttoptr(value, c.pyapi.pyobj))
