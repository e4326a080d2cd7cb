"""What an op takes and gives."""

import inspect
import keyword
import re
import sys
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fastrand._core.checks import as_integer

# How many: a number, (least, most) with None for no limit, or the set of allowed numbers.
CountSpec: TypeAlias = int | tuple[int, int | None] | range | Set[int]
Counts: TypeAlias = range | frozenset[int]

UNBOUNDED = sys.maxsize
EVERY_OP_TAKES = "num_output", "device_option"


@dataclass(frozen=True)
class Schema:
    """An op's inputs, outputs and arguments, as `fastrand.schema` returns them.

    Attributes
    ----------
    name : str
    inputs, outputs : tuple of str
        Their names, in order. An op may allow fewer, or have more that are known by position alone.
    arguments : tuple of str
        The keywords it takes, besides `num_output` and `device_option`.
    required : frozenset of str
        The arguments that have no default.
    input_counts, output_counts : range or frozenset of int
        The numbers of each that it allows. A range that stops at ``sys.maxsize`` has no limit.
    calculate_outputs : callable or None
        If given, it maps the number of inputs to the only number of outputs allowed.
    in_place : mapping of int to int
        For each output that is an input changed in place, the position of that input.

    Examples
    --------
    >>> fr.schema("RandomGamma").inputs
    ('shape', 'alpha', 'beta')
    """

    __module__ = "fastrand"

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    arguments: tuple[str, ...]
    required: frozenset[str]
    input_counts: Counts
    output_counts: Counts
    calculate_outputs: Callable[[int], int] | None
    in_place: Mapping[int, int] = field(hash=False)

    def count_outputs(self, num_inputs: int, num_output: int | None = None) -> int:
        """Return how many outputs a call gives.

        Parameters
        ----------
        num_inputs, num_output
            How many inputs the call has, and how many outputs it asks for, if it does.

        Returns
        -------
        int

        Raises
        ------
        ValueError
            For a count that the schema forbids.

        Examples
        --------
        >>> fr.schema("UniqueWithCounts").count_outputs(1)
        3
        """
        if num_inputs not in self.input_counts:
            raise ValueError(f"{self.name} takes {_in_words(self.input_counts, 'input')}, not {num_inputs}")
        allowed = self.output_counts
        if self.calculate_outputs:
            allowed = _as_counts(self.calculate_outputs(num_inputs), f"{self.name}'s computed output count")
        if num_output is None:
            if isinstance(allowed, range) and allowed.stop == UNBOUNDED:
                raise ValueError(f"{self.name} can give any number of outputs; pass num_output=")
            return allowed[-1] if isinstance(allowed, range) else max(allowed)
        if (num_output := as_integer(num_output, "num_output")) not in allowed:
            raise ValueError(f"{self.name} gives {_in_words(allowed, 'output')}, not num_output={num_output}")
        return num_output


def _in_words(counts: Counts, noun: str) -> str:
    if isinstance(counts, range) and len(counts) > 2:
        least = counts.start
        return f"{least} or more {noun}s" if counts.stop == UNBOUNDED else f"{least} to {counts[-1]} {noun}s"
    return f"{' or '.join(map(str, sorted(counts)))} {noun}{'' if list(counts) == [1] else 's'}"


def _as_counts(spec: CountSpec, name: str) -> Counts:
    if isinstance(spec, tuple) and len(spec) == 2:
        least = as_integer(spec[0], f"{name}'s least", 0)
        return range(least, UNBOUNDED if spec[1] is None else as_integer(spec[1], f"{name}'s most", least) + 1)
    if isinstance(spec, range) and spec.step == 1:
        return _as_counts((spec.start, spec.stop - 1), name)
    if isinstance(spec, Set | range) and spec:
        return frozenset(as_integer(count, name, 0) for count in spec)
    if not isinstance(spec, int):
        raise TypeError(f"{name} must be a count, (least, most) or a set of counts, not {spec!r}")
    return _as_counts((spec, spec), name)


def check_name(name: Any, what: str) -> str:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise ValueError(f"{what} {name!r} must be an identifier that does not start with an underscore")
    return name


def _check_outputs(outputs: Sequence[str]) -> tuple[str, ...]:
    names = tuple(check_name(name, "output name") for name in ([outputs] if isinstance(outputs, str) else outputs))
    for position, name in enumerate(names):
        if name in names[:position] or (re.fullmatch(r"(in|out)put_\d+", name) and name != f"output_{position}"):
            raise ValueError(f"output name {name!r} already means another output")
    return names


def read_schema(
    function: Callable[..., Any],
    name: str,
    outputs: Sequence[str],
    num_inputs: CountSpec | None,
    num_outputs: CountSpec | Callable[[int], int] | None,
    in_place: Mapping[int, int],
) -> Schema:
    """The schema of a function, from its signature and what `register_op` was told."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in EVERY_OP_TAKES]
    inputs = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    optional = [p for p in inputs if p.default is not p.empty]
    keywords = [p for p in optional if p.kind == p.POSITIONAL_OR_KEYWORD]
    keywords += [p for p in parameters if p.kind == p.KEYWORD_ONLY]
    if num_inputs is None:
        variadic = any(p.kind == p.VAR_POSITIONAL for p in parameters)
        num_inputs = len(inputs) - len(optional), None if variadic else len(inputs)
    outputs = _check_outputs(outputs)
    counted = (len(outputs) or 1) if num_outputs is None else (0, None) if callable(num_outputs) else num_outputs
    output_counts = _as_counts(counted, "num_outputs")
    for output, source in in_place.items():
        as_integer(output, "in_place's output position", 0), as_integer(source, "in_place's input position", 0)
    return Schema(
        name=check_name(name, "op name"),
        inputs=tuple(p.name for p in inputs),
        outputs=outputs,
        arguments=tuple(p.name for p in keywords),
        required=frozenset(p.name for p in keywords if p.default is p.empty),
        input_counts=_as_counts(num_inputs, "num_inputs"),
        output_counts=output_counts,
        calculate_outputs=num_outputs if callable(num_outputs) else None,
        in_place=dict(in_place),
    )
