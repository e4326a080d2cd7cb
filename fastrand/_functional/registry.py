"""Turning a function and its schema into an op that checks its calls."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from fastrand._core.checks import suggestion
from fastrand._functional.results import Outputs, result_class
from fastrand._functional.schemas import Schema

SCHEMAS: dict[str, Schema] = {}


def _explain_arguments(schema: Schema, given: Iterable[str]) -> TypeError:
    for name in given:
        if name in schema.inputs and name not in schema.arguments:
            return TypeError(f"{schema.name} takes its input {name!r} by position")
        if name not in schema.arguments:
            return TypeError(
                f"{schema.name} has no argument {name!r}; {suggestion(name, (*schema.arguments, 'num_output'))}"
            )
    return TypeError(f"{schema.name} needs {' and '.join(f'{name}=' for name in sorted(schema.required - set(given)))}")


def make_op(function: Callable[..., Any], schema: Schema) -> Callable[..., Outputs]:
    """Record the schema, and return the callable that `Functional` holds."""
    allowed, required = frozenset(schema.arguments), schema.required
    wants_count = "num_output" in inspect.signature(function).parameters
    classes: dict[int, type[Outputs]] = {}

    @functools.wraps(function)
    def op(*inputs: Any, num_output: int | None = None, device_option: str | None = None, **arguments: Any) -> Outputs:
        if not (allowed.issuperset(arguments) and required.issubset(arguments)):
            raise _explain_arguments(schema, arguments)
        if device_option is not None and device_option != "cpu":
            raise ValueError(f'device_option={device_option!r} is not supported; {schema.name} takes None or "cpu"')
        count = schema.count_outputs(len(inputs), num_output)
        if wants_count:
            arguments["num_output"] = count
        values = function(*inputs, **arguments)
        if not isinstance(values, tuple):
            values = (values,)
        if len(values) < count:
            raise ValueError(f"{schema.name} gave {len(values)} of the {count} outputs asked for")
        if count not in classes:
            classes[count] = result_class(schema, count)
        return tuple.__new__(classes[count], values[:count])

    op.__module__, op.__name__, op.__qualname__ = "fastrand", schema.name, f"Functional.{schema.name}"
    SCHEMAS[schema.name] = schema
    return op
