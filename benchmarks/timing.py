"""Timing a case beside its peers."""

import math
import statistics
import time
import timeit
from dataclasses import dataclass, field

import numpy as np

import fastrand as fr
from fastrand._core import launch
from fastrand._core.backoff import Account

ROUND_SECONDS = 0.005  # Short calls are repeated to fill a round, which hides the clock's own cost.
FREE_BYTES = 1 << 29
PEER_SECONDS = 0.3  # A slow peer sits out the later rounds, once it has had three and this much time.


@dataclass
class Runner:
    """One contender: warmed up when made, then timed a round at a time."""

    call: object
    repeats: int = 1
    rounds: list[float] = field(default_factory=list)

    def __post_init__(self):
        self.call()
        self.timer = timeit.Timer(self.call)

    def calibrate(self):
        seconds = self.timer.timeit(1)
        self.repeats = math.ceil(ROUND_SECONDS / seconds)
        if self.repeats == 1:
            self.rounds.append(seconds)

    def run_round(self):
        self.rounds.append(self.timer.timeit(self.repeats))

    @property
    def median(self):
        return statistics.median(self.rounds) / self.repeats

    @property
    def tired(self):
        return len(self.rounds) >= 3 and sum(self.rounds) > PEER_SECONDS


def wait_for_spinning_threads():
    """Some peers' threads spin for a while after a call, which would make the machine a busy one."""
    for _ in range(50):
        others, end = time.process_time() - time.thread_time(), time.perf_counter() + 0.005
        while time.perf_counter() < end:  # A sleep would let this core go cold.
            pass
        if time.process_time() - time.thread_time() - others < 0.001:
            return


def touch_free_memory():
    """A virtual machine may hand free pages back to its host, after which a fault costs milliseconds at random."""
    np.ones(FREE_BYTES, np.uint8)


def race(benchmark, case, rounds=11):
    """Median seconds a call, for us and for each peer (None if absent). Peers run between our rounds."""
    data = case.data()
    ours, peers = Runner(case.ours(data)), {}
    for name, prepare in case.peers.items():
        try:
            peers[name] = Runner(prepare(data))
        except ImportError:
            continue
    if benchmark.disabled:
        benchmark(ours.call)
        return None

    def run_peers():
        for peer in peers.values():
            if not peer.tired:
                peer.run_round()
        if fr.get_num_threads() > 1:
            wait_for_spinning_threads()
            if ours.repeats > 1:
                ours.call()  # Wakes our threads, as the call before it does in a loop.

    for runner in (ours, *peers.values()):
        runner.calibrate()
    if ours.repeats <= 2:
        touch_free_memory()
    launch.account = Account()  # What an earlier case learnt of the machine is not carried over.
    benchmark.pedantic(ours.run_round, setup=run_peers, rounds=rounds)
    return ours.median, {name: peers[name].median if name in peers else None for name in case.peers}
