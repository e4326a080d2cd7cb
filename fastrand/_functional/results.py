"""The named tuples that ops return."""

import collections
import functools
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex

from fastrand._functional.schemas import Schema

Aliases = tuple[tuple[str, int], ...]


class Outputs(tuple[Any, ...]):
    """An op's outputs, as a named tuple.

    Each is reached by position, or as an attribute or a string index by its name in the schema or
    by ``output_0``, ``output_1`` and so on. One changed in place also goes by its input's name,
    and by ``input_0`` and so on.

    Examples
    --------
    >>> result = fr.Functional.UniqueWithCounts([7, 7, 3])
    >>> result[2] is result["count"] is result.count is result.output_2
    True
    """

    __module__ = "fastrand"
    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]
    _aliases: ClassVar[Aliases]
    _positions: ClassVar[dict[str, int]]

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        if isinstance(key, str):
            if key not in self._positions:
                raise KeyError(f"{type(self).__name__} has no output {key!r}; it has {', '.join(self._positions)}")
            key = self._positions[key]
        return tuple.__getitem__(self, key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Outputs._restore, (type(self).__name__, self._fields, self._aliases, tuple(self))

    @staticmethod
    def _restore(name: str, fields: tuple[str, ...], aliases: Aliases, values: tuple[Any, ...]) -> "Outputs":
        return tuple.__new__(_result_class(name, fields, aliases), values)

    _restore.__func__.__module__ = "fastrand"  # type: ignore[attr-defined]

    if TYPE_CHECKING:
        count: Any  # Output names here, and not tuple's methods.
        index: Any

        def __getattr__(self, name: str) -> Any: ...


@functools.cache
def _result_class(name: str, fields: tuple[str, ...], aliases: Aliases) -> type[Outputs]:
    named = collections.namedtuple(name, fields)  # type: ignore[misc]
    positions = {field: i for i, field in enumerate(fields)}
    positions |= {alias: i for alias, i in aliases if alias not in fields}
    getters = {alias: getattr(named, fields[i]) for alias, i in positions.items()}
    return type(name, (Outputs, named), {"__slots__": (), "_aliases": aliases, "_positions": positions, **getters})


def result_class(schema: Schema, count: int) -> type[Outputs]:
    """The class of an op's results when they have `count` outputs."""
    numbered = tuple(f"output_{i}" for i in range(count))
    aliases = [(name, i) for i, name in enumerate(numbered)]
    for output, source in schema.in_place.items():
        if output < count:
            aliases += [(name, output) for name in (f"input_{source}", *schema.inputs[source : source + 1])]
    return _result_class(schema.name, schema.outputs[:count] + numbered[len(schema.outputs) :], tuple(aliases))
