"""What the unique functions return."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from fastrand._core.compile import Array


class UniqueWithCountsResult(NamedTuple):
    """What `unique_with_counts` returns.

    Attributes
    ----------
    out
        The distinct values, in first-seen order.
    index
        The inverse map: ``out[index]`` rebuilds the input.
    count
        How often each of `out` occurs.
    """

    out: Array
    index: Array  # type: ignore[assignment]
    count: Array  # type: ignore[assignment]


def _part(name: str, flag: str) -> Callable[["UniqueResult"], Array]:
    def get(self: "UniqueResult") -> Array:
        if name not in self._fields:
            raise AttributeError(f"this result has no {name}; pass {flag}=True")
        return self[self._fields.index(name)]

    return get


class UniqueResult(tuple[Array, ...]):
    """What `unique` returns when asked for more than the values: NumPy's tuple, with names.

    Attributes
    ----------
    values, indices, inverse_indices, counts
        Those parts that were asked for, named as `numpy.unique_all` names them.
    """

    _fields: tuple[str, ...]

    def __new__(cls, parts: dict[str, Array]) -> Self:
        self = tuple.__new__(cls, parts.values())
        self._fields = tuple(parts)
        return self

    @property
    def values(self) -> Array:
        return self[0]

    indices = property(_part("indices", "return_index"))
    inverse_indices = property(_part("inverse_indices", "return_inverse"))
    counts = property(_part("counts", "return_counts"))

    def _asdict(self) -> dict[str, Array]:
        return dict(zip(self._fields, self, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._asdict(),)

    def __repr__(self) -> str:
        return f"UniqueResult({', '.join(f'{name}={part!r}' for name, part in self._asdict().items())})"


# A pickle then names the public class, which outlives any move of this file.
UniqueResult.__module__ = UniqueWithCountsResult.__module__ = "fastrand"
