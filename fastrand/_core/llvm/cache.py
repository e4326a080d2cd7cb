"""A disk cache for compiled kernels that cannot serve stale or torn code.

Numba's own cache ignores jit options and edits in other files, and its shared index file
lets two writers swap signatures. Here each signature has one file, named after all that its code
depends on, checksummed and replaced atomically. Any failure is a miss.
"""

import contextlib
import hashlib
import importlib.machinery
import os
import pickle
import re
import uuid
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature
from numba.misc.appdirs import user_cache_dir

from fastrand._core.llvm.identity import identity

PACKAGE = Path(__file__).parents[2]
LONGEST_LABEL = 31  # A file's name then has 64 characters, of the 260 that Windows allows a path.
# The suffix names the interpreter's ABI, which tells a free-threaded build from its twin.
VERSIONS = importlib.machinery.EXTENSION_SUFFIXES[0], numba.__version__, llvmlite.__version__, np.__version__
# Every setting of Numba's is taken to change code, but for these.
HARMLESS = re.compile("CACHE|CUDA|THREAD|DUMP|WARN|COLOR|GDB|TRACE|HELP|DEVELOPER")
SETTINGS = sorted(name for name in vars(numba.config) if name.isupper() and not HARMLESS.search(name))


def directories() -> list[Path]:
    """Where kernels are kept. Each is read; the first that can be written is."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "fastrand")]
    return [PACKAGE / "__pycache__" / "kernels", Path(user_cache_dir("fastrand", appauthor=False))]


def store(name: str, content: bytes) -> Path | None:
    """Replace a file atomically in the first directory that allows it, and return that directory."""
    for directory in directories():
        draft = directory / f"{uuid.uuid4().hex}.tmp"
        try:
            directory.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            os.replace(draft, directory / name)
            return directory
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()
    return None


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def give_name(function: Any, options: dict[str, Any]) -> None:
    """Put a function's identity in the name that the linker will know it by."""
    function.__qualname__ = f"{function.__code__.co_qualname}_{identity(function, options)}"


class Uncached(NullCache):  # type: ignore[misc]
    """Names a function just before it compiles, when all the globals that it uses exist."""

    def __init__(self, dispatcher: Any) -> None:
        self._function, self._options = dispatcher.py_func, dispatcher.targetoptions

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        give_name(self._function, self._options)


class KernelCache(Uncached):
    """The cache of one function, in the form that Numba's dispatcher expects."""

    def _file_name(self, signature: Any, codegen: Any) -> str:
        settings = repr([getattr(numba.config, name) for name in SETTINGS])
        arguments = tuple(normalize_signature(signature)[0])
        key = identity(self._function.__qualname__, arguments, codegen.magic_tuple(), VERSIONS, settings)
        label = f"{self._function.__module__.rpartition('.')[2]}.{self._function.__name__}"
        return f"{re.sub('[<>]', '', label)[:LONGEST_LABEL]}-{key}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        super().load_overload(sig, target_context)
        # Finished code needs only Numba's runtime. Loading the whole compiler too, as Numba's
        # cache does, would triple the time of a first call.
        rtsys.initialize(target_context)
        name = self._file_name(sig, target_context.codegen())
        for directory in directories():
            with contextlib.suppress(Exception):
                content = (directory / name).read_bytes()
                checksum, payload = content[:32], content[32:]
                if checksum == _checksum(name, payload):
                    return CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if data.library.has_dynamic_globals:  # Such code holds addresses that are valid in this process alone.
            raise RuntimeError(f"{data.fndesc.qualname} uses a global that cannot be cached; pass it as an argument")
        name, payload = self._file_name(sig, data.codegen), dumps(data._reduce())
        store(name, _checksum(name, payload) + payload)
