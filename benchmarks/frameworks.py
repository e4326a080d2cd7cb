"""Race one family against whichever peers are installed, for those that need an environment of their own.

    python -m benchmarks.frameworks FAMILY [part of a case's name]

They are torchvision and MindSpore for `vision` and `recipes`, which also need Pillow and scikit-image; and
pyg-lib, torch-cluster, DGL, LensKit and tianshou for `graph` and `sampling`, which need SciPy. pytest is not needed.
"""

import contextlib
import importlib
import sys

import fastrand as fr
from benchmarks.timing import Runner

ROUNDS = 7


def nanoseconds(case):
    """The median time an element, for us and for each peer that is installed."""
    data, runners = case.data(), {}
    for name, prepare in {"ours": case.ours, **case.peers}.items():
        with contextlib.suppress(ImportError):
            runners[name] = Runner(prepare(data))
            runners[name].calibrate()
    for _ in range(ROUNDS):
        for name, runner in runners.items():
            if name == "ours" or not runner.tired:
                runner.run_round()
    return {name: runner.median / case.elements * 1e9 for name, runner in runners.items()}


def main(family, wanted=""):
    for threads in sorted({1, fr.get_num_threads()}):
        fr.set_num_threads(threads)
        for case in importlib.import_module(f"benchmarks.cases.{family}").SPEED:
            if wanted in case.name and (ours := (times := nanoseconds(case)).pop("ours", None)):
                peers = ", ".join(f"{name} {time:.3g} ({time / ours:.1f}x)" for name, time in times.items())
                print(f"{case.name}; threads {threads}; ns each: ours {ours:.3g}, {peers}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
