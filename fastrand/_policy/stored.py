"""What users store: the names in a pickle, and policies as JSON."""

import inspect
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from fastrand._core.checks import suggestion
from fastrand._core.stored import check_version

T = TypeVar("T", bound=type)

VERSION = 1
FORMAT = "fastrand.policy"
EXACT_IN_JSON = 2**53  # Other programs round larger numbers.

CLASSES: dict[str, Any] = {}


def public(module: str) -> Callable[[T], T]:
    """Give a class its public address, which is what pickles hold, and a name in JSON."""

    def register(cls: T) -> T:
        cls.__module__ = module
        CLASSES[cls.__name__] = cls
        return cls

    return register


def _encode(value: Any, path: str) -> Any:
    if isinstance(value, tuple):
        return [_encode(item, f"{path}[{i}]") for i, item in enumerate(value)]
    if not callable(value):
        return value
    if type(value) not in CLASSES.values():
        raise TypeError(f"{path} is {value!r}, and JSON holds only built-in ops; pickle the policy instead")
    node = {"op": type(value).__name__}
    node |= {name: _encode(argument, f"{path}.{name}") for name, argument in value._given().items()}
    if (seed := value.seed) is not None:
        node["seed"] = seed if seed < EXACT_IN_JSON else str(seed)
    return node


def _lay_out(value: Any, margin: str = "") -> str:
    """JSON with each part on one line where it fits."""
    if len(text := json.dumps(value)) + len(margin) <= 116 or not isinstance(value, dict | list):
        return text
    labels = [f'"{name}": ' for name in value] if isinstance(value, dict) else [""] * len(value)
    items = value.values() if isinstance(value, dict) else value
    lines = [f"{margin}  {label}{_lay_out(item, margin + '  ')}" for label, item in zip(labels, items, strict=True)]
    return text[0] + "\n" + ",\n".join(lines) + "\n" + margin + text[-1]


def to_json(transform: Any) -> str:
    return _lay_out({"format": FORMAT, "version": VERSION, "policy": _encode(transform, "policy")}) + "\n"


class _Object(dict[str, Any]):
    """A JSON object that remembers a repeated name, which a dict would drop in silence."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        names = [name for name, _ in pairs]
        self.repeated = next(name for name in self if names.count(name) > 1) if len(self) < len(pairs) else None

    def check(self, path: str, allowed: Iterable[str], required: Iterable[str]) -> None:
        if self.repeated is not None:
            raise ValueError(f"{path} has {self.repeated!r} twice")
        for name in self:
            if name not in allowed:
                raise ValueError(f"{path} has an unknown field {name!r}; {suggestion(name, allowed)}")
        for name in required:
            if name not in self:
                raise ValueError(f"{path} lacks the field {name!r}")


def _number(text: str) -> float:
    """JSON does not tell 4 from 4.0, and some programs write every number with a point."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < EXACT_IN_JSON else value


def _has_flag(value: Any) -> bool:
    return any(map(_has_flag, value)) if isinstance(value, list) else isinstance(value, bool)


def _decode(value: Any, path: str, rng: Any = None) -> Any:
    if isinstance(value, list):
        return [_decode(item, f"{path}[{i}]") for i, item in enumerate(value)]
    if not isinstance(value, _Object):
        return value
    if "op" not in value:
        raise ValueError(f"{path} lacks the field 'op'")
    ops = [name for name, cls in CLASSES.items() if hasattr(cls, "from_json")]
    if value["op"] not in ops:
        raise ValueError(f"{path}.op is {value['op']!r}, which is not a built-in op; {suggestion(value['op'], ops)}")
    parameters = inspect.signature(CLASSES[value["op"]]).parameters
    required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    value.check(path, ["op", *("seed" if name == "rng" else name for name in parameters)], required)
    for name, item in value.items():
        takes_flag = name in parameters and isinstance(parameters[name].default, bool)
        if not takes_flag and _has_flag(item):  # Python would take it for 0 or 1.
            raise ValueError(f"{path}.{name} is or holds true or false, which does not suit it")
    arguments = {name: _decode(item, f"{path}.{name}") for name, item in value.items() if name not in ("op", "seed")}
    if (seed := value.get("seed")) is not None:
        if type(seed) not in (int, str) or not str(seed).isdecimal():
            raise ValueError(f"{path}.seed is {seed!r}, not a whole number from 0")
        arguments["rng"] = int(seed)
    if rng is not None and "rng" in parameters:
        arguments["rng"] = rng
    try:
        return CLASSES[value["op"]](**arguments)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} ({value['op']}): {error}") from None


def from_json(text: str | bytes, rng: Any) -> Any:
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"text must be JSON as str or bytes, not {type(text).__name__}; read a file with read_bytes()")
    try:
        # As bytes, so that json itself deals with a byte order mark.
        document = json.loads(
            text.encode() if isinstance(text, str) else text, object_pairs_hook=_Object, parse_float=_number
        )
        if not isinstance(document, _Object) or document.get("format") != FORMAT:
            raise ValueError(f'the JSON must be an object with "format": "{FORMAT}", "version" and "policy"')
        check_version(document.get("version"), "the JSON", VERSION)
        document.check("the JSON", ["format", "version", "policy"], ["policy"])
        if not isinstance(document["policy"], _Object):
            raise ValueError(f"policy must be an object with an 'op', not a {type(document['policy']).__name__}")
        return _decode(document["policy"], "policy", rng)
    except json.JSONDecodeError as error:
        near = error.doc[error.pos : error.pos + 20]
        where = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"the text is not JSON at {where} ({near!r}): {error.msg}") from None
    except UnicodeError as error:
        raise ValueError(f"the text is not JSON, which must be Unicode: {error}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
