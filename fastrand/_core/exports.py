"""A package's public names, read from its stub and imported on first use, which keeps importing it quick."""

import ast
import importlib
import os
import pkgutil
import sys
import threading
from collections.abc import Callable

# A fork waits for an import in another thread, whose module would stay locked in the child.
_importing = threading.RLock()
if sys.platform != "win32":
    os.register_at_fork(
        before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
    )


def from_stub(package: str) -> tuple[Callable[[str], object], Callable[[], list[str]], list[str]]:
    """`__getattr__`, `__dir__` and `__all__`, from the relative imports in the package's `__init__.pyi`."""
    stub = ast.parse(pkgutil.get_data(package, "__init__.pyi") or b"")
    homes = {name.name: line.module for line in stub.body if isinstance(line, ast.ImportFrom) for name in line.names}

    def get(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with _importing:
            module = importlib.import_module(f".{homes[name] or name}", package)
        return vars(sys.modules[package]).setdefault(name, getattr(module, name) if homes[name] else module)

    return get, lambda: sorted(homes), sorted(homes)
