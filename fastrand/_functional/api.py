"""`Functional`, and how users add to it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from fastrand._core.checks import suggestion
from fastrand._functional.builtin import BuiltinOps
from fastrand._functional.registry import SCHEMAS, make_op
from fastrand._functional.results import Outputs
from fastrand._functional.schemas import CountSpec, Schema, read_schema

F = TypeVar("F", bound=Callable[..., Any])


class Ops(BuiltinOps):
    """Run a registered op at once, by name: ``Functional.OpName(*inputs, **arguments)``.

    The result is always an `Outputs` tuple. Every op also takes `num_output`, the number of
    outputs to return, and `device_option`, which must be None or "cpu".

    The fill ops take their shape from `shape`; or, given an input, from its shape, or its values
    if `input_as_shape`. Then `extra_shape` is appended.

    Raises
    ------
    AttributeError
        For an unknown op.
    TypeError
        For an unknown or missing argument.
    ValueError
        For a number of inputs or outputs that the op's schema forbids.

    Examples
    --------
    >>> fr.Functional.UniqueWithCounts([2, 3, 3, 1])["count"]
    array([1, 2, 1])
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Callable[..., Outputs]:
        # With no `name`, Python adds no second suggestion of its own.
        raise AttributeError(f"Functional has no op {name!r}; {suggestion(name, SCHEMAS)}", name=None)


Functional = Ops()


def register_op(
    name: str | None = None,
    *,
    outputs: Sequence[str] = (),
    num_inputs: CountSpec | None = None,
    num_outputs: CountSpec | Callable[[int], int] | None = None,
    in_place: Mapping[int, int] = {},
) -> Callable[[F], F]:
    """Return a decorator that adds a function to `Functional`, and leaves the function as it was.

    Its positional parameters are the op's inputs; its keyword-only ones, and those with defaults,
    are the arguments. It returns one output, or a tuple of them. If it has a parameter
    `num_output`, that receives the number wanted.

    Parameters
    ----------
    name : str, optional
        By default, the function's name.
    outputs : sequence of str
        Names for the outputs.
    num_inputs : int, (least, most) or set of ints, optional
        The numbers of inputs allowed; `most` may be None. By default, those that the signature allows.
    num_outputs : int, (least, most), set of ints or callable, optional
        Likewise; a callable computes it from the number of inputs. By default, the number of
        `outputs`, or 1.
    in_place : mapping of int to int
        For each output that is an input changed in place, the position of that input.

    Returns
    -------
    callable
        The decorator.

    Raises
    ------
    ValueError
        If a name is not an identifier, or another function already has the op's name.

    Examples
    --------
    >>> @fr.register_op("Extremes", outputs=("low", "high"))
    ... def extremes(x, *, margin=0):
    ...     return min(x) - margin, max(x) + margin
    >>> fr.Functional.Extremes([4, 9, 2], margin=1)
    Extremes(low=1, high=10)
    """
    if callable(name):
        raise TypeError("register_op must be called to make a decorator: write @register_op()")

    def register(function: F) -> F:
        found = read_schema(function, name or function.__name__, outputs, num_inputs, num_outputs, in_place)
        # The same definition may run again, as when a notebook cell does.
        if found.name in SCHEMAS and _origin(getattr(Ops, found.name).__wrapped__) != _origin(function):
            raise ValueError(f"an op named {found.name!r} is already registered")
        setattr(Ops, found.name, staticmethod(make_op(function, found)))
        return function

    return register


def _origin(function: Callable[..., Any]) -> tuple[Any, Any]:
    return getattr(function, "__module__", None), getattr(function, "__qualname__", function)


def schema(name: str) -> Schema:
    """Return the `Schema` of an op.

    Parameters
    ----------
    name
        The op's name in `Functional`.

    Returns
    -------
    Schema

    Raises
    ------
    ValueError
        If there is no such op. The message gives the nearest name.

    Examples
    --------
    >>> fr.schema("UniqueWithCounts").outputs
    ('out', 'index', 'count')
    """
    if name not in SCHEMAS:
        raise ValueError(f"there is no op {name!r}; {suggestion(name, SCHEMAS)}")
    return SCHEMAS[name]
