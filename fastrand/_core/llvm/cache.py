"""A disk cache for compiled kernels that cannot serve stale or torn code.

Numba's own cache ignores jit options and edits in other files, and its shared index file
lets two writers swap signatures. Here each signature has one file, replaced atomically and
checksummed together with the package's source. Any failure is a miss.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

PACKAGE = Path(__file__).parents[2]
# Read at import: an edit made later must not be credited with the code already loaded.
SOURCE_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))).digest()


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
    return hashlib.sha256(SOURCE_DIGEST + name.encode() + payload).digest()


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache of one function, in the form that Numba's dispatcher expects."""

    def __init__(self, function: Any) -> None:
        # The base class would probe the disk here, and fail the import if nothing is writable.
        self._label = f"{function.__module__.removeprefix('fastrand.')}.{function.__qualname__}"
        self._cache_path = None

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
        options = numba.config.BOUNDSCHECK, numba.config.OPT
        variant = repr((str(signature), codegen.magic_tuple(), versions, options))
        return f"{self._label}-{hashlib.sha256(variant.encode()).hexdigest()[:24]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Finished code needs only Numba's runtime. Loading the whole compiler too, as the base
        # class does, would triple the time of a first call.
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
            raise RuntimeError(f"{self._label} refers to a global that cannot be cached; pass it as an argument")
        name, payload = self._file_name(sig, data.codegen), dumps(data._reduce())
        store(name, _checksum(name, payload) + payload)
