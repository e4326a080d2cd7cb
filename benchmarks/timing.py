"""Timing a case beside its peers."""

import math
import timeit
from dataclasses import dataclass, field

ROUND_SECONDS = 0.005  # Short calls are repeated to fill a round, which hides the clock's own cost.
PEER_SECONDS = 0.5  # A slow peer sits out the later rounds, once it has had two and this much time.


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
    def tired(self):
        return len(self.rounds) >= 2 and sum(self.rounds) > PEER_SECONDS


def race(benchmark, case, rounds=15):
    """Best seconds a call, for us and for each peer (None if absent). Peers run between our rounds."""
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

    for runner in (ours, *peers.values()):
        runner.calibrate()
    benchmark.pedantic(ours.run_round, setup=run_peers, rounds=rounds)
    best = {name: min(peer.rounds) / peer.repeats for name, peer in peers.items()}
    return benchmark.stats.stats.min / ours.repeats, {name: best.get(name) for name in case.peers}
