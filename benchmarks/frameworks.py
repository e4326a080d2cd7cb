"""Race the policies and recipes against torchvision or MindSpore, whichever is installed.

    python -m benchmarks.frameworks [part of a case's name]

It needs Pillow and scikit-image beside the framework, and not pytest.
"""

import contextlib
import sys

import fastrand as fr
from benchmarks.cases.recipes import SPEED
from benchmarks.cases.vision import POLICIES
from benchmarks.timing import Runner

ROUNDS = 7


def microseconds(case):
    """The median time an image, for us and for each peer that is installed."""
    data, runners = case.data(), {}
    for name, prepare in {"ours": case.ours, **case.peers}.items():
        with contextlib.suppress(ImportError):
            runners[name] = Runner(prepare(data))
            runners[name].calibrate()
    for _ in range(ROUNDS):
        for runner in runners.values():
            if not runner.tired:
                runner.run_round()
    return {name: runner.median / case.elements * 1e6 for name, runner in runners.items()}


def main(wanted=""):
    for threads in sorted({1, fr.get_num_threads()}):
        fr.set_num_threads(threads)
        for case in *POLICIES, *SPEED:
            if wanted in case.name and (ours := (times := microseconds(case)).pop("ours", None)):
                peers = ", ".join(f"{name} {time:.3g} ({time / ours:.1f}x)" for name, time in times.items())
                print(f"{case.name}; threads {threads}; µs an image: ours {ours:.3g}, {peers}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
