"""Pipe the raw stream through dieharder: ``python benchmarks/dieharder.py [dieharder's options]``.

It needs the `dieharder` program, which Debian packages. With no options it runs every test, and
gives any weak result more samples until it passes or fails.
"""

import contextlib
import subprocess
import sys

import numpy as np

import fastrand as fr

WORDS_A_CALL = 2**17  # Eight blocks, so the run crosses both blocks and keys all the time.

options = sys.argv[1:] or ["-a", "-k", "2", "-Y", "1"]
rng, words = fr.default_rng(0), np.empty(WORDS_A_CALL, np.uint64)
fr.set_num_threads(1)
dieharder = subprocess.Popen(["dieharder", "-g", "200", *options], stdin=subprocess.PIPE, bufsize=0)
with contextlib.suppress(BrokenPipeError):
    while True:
        # Over the full range, `integers` returns the stream's words as they are.
        dieharder.stdin.write(rng.integers(2**64, out=words))
sys.exit(dieharder.wait())
