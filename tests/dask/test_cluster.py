"""A real cluster of worker processes on loopback, one of which is killed while it holds results."""

import os
import signal
import time

import numpy as np
from distributed import Client, LocalCluster, wait

import fastrand as fr
import fastrand.dask


def held_until(path):
    """A step that stalls, so that the run is certainly under way when a worker dies."""

    def step(block):
        for _ in range(1200):
            if path.exists():
                break
            time.sleep(0.1)
        return block

    return step


def test_results_survive_a_killed_worker(tmp_path):
    rng = fastrand.dask.default_rng(0)
    rates, ids = rng.gamma(2.5, size=400_000, chunks=25_000), rng.integers(50_000, size=400_000, chunks=25_000)
    expected = rates.compute(scheduler="sync"), *fr.unique_with_counts(ids.compute(scheduler="sync"))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        rates, ids = client.persist([rates, ids])
        wait([rates, ids])
        release = tmp_path / "release"
        counted = fastrand.dask.unique_with_counts(ids.map_blocks(held_until(release), meta=ids._meta))
        futures = client.compute([rates.map_blocks(held_until(release), meta=rates._meta), *counted])
        victim = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
        os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
        release.touch()
        for result, wanted in zip(client.gather(futures), expected, strict=True):
            np.testing.assert_array_equal(result, wanted, strict=True)
        assert victim not in client.scheduler_info()["workers"]
        # No worker started a pool of its own.
        assert set(client.run(lambda: fastrand._core.launch._layer).values()) == {""}
