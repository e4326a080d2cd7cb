"""Race graphs, negatives and the sum tree against whichever of their rarer peers is installed.

    python -m benchmarks.graph_peers

They are pyg-lib, torch-cluster, DGL, LensKit and tianshou. It needs SciPy beside them, and not pytest.
"""

import fastrand as fr
from benchmarks.cases import graph, sampling
from benchmarks.timing import Runner

PEERS = {"pyg-lib", "torch-cluster", "DGL", "LensKit", "tianshou"}
ROUNDS = 7


def main():
    counts = sorted({1, fr.get_num_threads()})
    for case in *graph.SPEED, *sampling.SPEED:
        for name in PEERS & case.peers.keys():
            data = case.data()
            try:
                peer = Runner(case.peers[name](data))
            except ImportError:
                continue
            peer.calibrate()
            for threads in counts:
                fr.set_num_threads(threads)
                ours = Runner(case.ours(data))
                ours.calibrate()
                for _ in range(ROUNDS):
                    for runner in [ours] if peer.tired else [ours, peer]:
                        runner.run_round()
                times = (f"{runner.median / case.elements * 1e9:.3g}" for runner in (ours, peer))
                print(f"{case.name}; threads {threads}; ns: ours {next(times)}, {name} {next(times)}", end=" ")
                print(f"({peer.median / ours.median:.1f}x)", flush=True)


if __name__ == "__main__":
    main()
