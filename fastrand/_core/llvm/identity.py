"""A function's identity, derived from its bytecode and from everything that it can reach.

It names compiled code on disk and in the linker, where two bodies must never share a name. It
reads the objects that are loaded, not files, so it is right however the package was installed.
"""

import functools
import hashlib
import importlib
import sys
import types
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

# Their objects are known by name. The cache's key holds their versions.
LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
PLAIN = int, float, complex, str, bytes, type(None), np.generic, np.dtype
METHODS = types.FunctionType, classmethod, staticmethod, property


def _is_foreign(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES


@functools.cache
def _read(code: types.CodeType) -> tuple[str, tuple[str, ...]]:
    """A digest of code and the code inside it, but not of its line numbers; and the names that it uses."""
    names, constants = set(code.co_names), []
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            constant, inner = _read(constant)
            names.update(inner)
        constants.append(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)
    variables = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_exceptiontable
    return hashlib.sha256(code.co_code + repr((constants, variables, shape)).encode()).hexdigest(), (*sorted(names),)


def _reached(value: Any, names: tuple[str, ...], modules: tuple[Any, ...] = ()) -> Iterator[Any]:
    """`value`, and if it is a module of ours, those of its attributes that are named."""
    yield value
    if isinstance(value, types.ModuleType) and not _is_foreign(value.__name__) and value not in modules:
        for name in names:
            if name in vars(value):
                yield from _reached(vars(value)[name], names, (*modules, value))


def _function(function: types.FunctionType) -> tuple[str, list[Any]]:
    digest, names = _read(function.__code__)
    captured = [function.__globals__[name] for name in names if name in function.__globals__]
    captured += [cell.cell_contents for cell in function.__closure__ or ()]
    captured += [importlib.import_module(name) for name in names if name.startswith("fastrand.")]  # Its own imports.
    parts = [part for value in captured for part in _reached(value, names)]
    parts += [function.__defaults__, function.__kwdefaults__, vars(function)]
    return f"{function.__module__}.{function.__code__.co_qualname} {digest}", parts


def _describe(value: Any) -> tuple[str, list[Any]]:
    """What is particular to `value`, and the objects that it depends on."""
    match value:
        case types.FunctionType() if not _is_foreign(value.__globals__.get("__name__")):
            return _function(value)
        case Dispatcher():
            return "compiled", [value.py_func, value.targetoptions]
        case _Intrinsic():
            return "intrinsic", [value._defn, value._prefer_literal]
        case tuple() | list():
            return "sequence", [type(value), *value]
        case dict():
            return "dict", [*value, *value.values()]
        case set() | frozenset():
            return "set", sorted(value, key=repr)
        case np.ndarray():
            return f"{value.dtype!r} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}", []
        case type() if not _is_foreign(value.__module__):
            members = {
                name: member for name, member in vars(value).items() if isinstance(member, METHODS) or name[0] != "_"
            }
            return f"{value.__module__}.{value.__qualname__}", [value.__bases__, getattr(value, "_fields", ()), members]
        case numba.types.BaseTuple():  # Its name leaves out the names of any fields.
            return str(value), [getattr(value, "instance_class", None), *value.types]
        case functools.partial():
            return "partial", [value.func, value.args, value.keywords]
        case types.MethodType():
            return "method", [value.__func__, value.__self__]
        case property():
            return "property", [value.fget]
        case types.ModuleType():
            return value.__name__, []
        case _ if hasattr(value, "__wrapped__"):
            return "wrapper", [value.__wrapped__]
        case _ if not _is_foreign(type(value).__module__):
            slots = [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
            return "object", [type(value), slots, getattr(value, "__dict__", None)]
        case _ if hasattr(value, "__qualname__") and not hasattr(value, "__origin__"):
            return f"{getattr(value, '__module__', '')}.{value.__qualname__}", []
    return repr(value).partition(" at 0x")[0], []


def identity(*roots: Any) -> str:
    """32 hexadecimal digits that change if any code or value that `roots` can reach does."""
    lines, pending = [], list(roots)
    seen: dict[int, tuple[int, Any]] = {}  # Holding each object keeps its id from being reused.
    while pending:
        value = pending.pop()
        if isinstance(value, PLAIN):
            lines.append(repr(value))
        elif id(value) in seen:
            lines.append(f"@{seen[id(value)][0]}")
        else:
            text, parts = _describe(value)
            if parts and not isinstance(value, tuple):  # Whether equal tuples are one object is up to Python.
                seen[id(value)] = len(seen), value
            lines.append(f"{text} {len(parts)}")
            pending += parts
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]
