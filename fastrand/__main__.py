"""The command line: ``python -m fastrand info`` and ``python -m fastrand warmup``."""

import argparse
import platform
import sys
import time

import llvmlite
import numba
import numpy as np

import fastrand
from fastrand._core import launch
from fastrand._core.llvm import cache, compiler
from fastrand._warmup import FAMILIES, warm_up

FEATURES = "sse4.2", "avx", "avx2", "fma", "bmi2", "avx512f", "avx512dq", "avx512bw", "avx512vbmi", "neon", "sve"


def info() -> None:
    cpu, features = compiler.target()
    rows = {
        "fastrand": fastrand.__version__,
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        "numpy": np.__version__,
        "numba": numba.__version__,
        "llvmlite": llvmlite.__version__,
        "cpu": cpu,
        "cpu features": " ".join(name for name in FEATURES if name in features) or "the CPU's defaults",
        "threading layer": launch.threading_layer(),
        "threads": launch.get_num_threads(),
        "cache": ", then ".join(f"{path} ({len(list(path.glob('*')))} kernels)" for path in cache.directories()),
    }
    for name, value in rows.items():
        print(f"{name + ':':17}{value}")


def warmup(families: list[str]) -> None:
    # An empty file that is written the way kernels are shows where they will go.
    directory = cache.store(".writable", b"")
    if directory is None:
        tried = " or ".join(map(str, cache.directories()))
        sys.exit(f"cannot write to {tried}; set NUMBA_CACHE_DIR to a directory that can be written")
    (directory / ".writable").unlink(missing_ok=True)
    print(f"Compiling into {directory}", flush=True)
    start = time.monotonic()
    for done, total, label in warm_up(families):
        print(f"[{done:{len(str(total))}}/{total}] {time.monotonic() - start:4.0f} s  {label}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fastrand")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("info", help="print versions, CPU features, threads and the cache's place")
    warm = commands.add_parser("warmup", help="compile the kernels into the cache, as for a container image")
    warm.add_argument("--only", nargs="+", choices=FAMILIES, default=FAMILIES, help="compile these families alone")
    options = parser.parse_args()
    if options.command == "info":
        info()
    else:
        warmup(options.only)


if __name__ == "__main__":
    main()
