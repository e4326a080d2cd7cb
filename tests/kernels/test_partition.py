import numpy as np
import pytest

from fastrand._kernels.common.partition import MAX_BUCKETS, Partition


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("n", "buckets"), [(0, 3), (1, 1), (1001, 2), (100_003, 37), (600_001, MAX_BUCKETS)])
def test_scatter_is_a_stable_sort_by_label_and_gather_undoes_it(n, buckets, threads, use_threads):
    use_threads(threads)
    labels = np.random.default_rng(n).integers(buckets, size=n, dtype=np.uint16)
    partition = Partition(labels, buckets)
    scattered, restored = np.empty((2, n), np.int64)
    partition.scatter(np.arange(n), scattered)
    partition.gather(scattered, restored)
    assert np.array_equal(scattered, np.argsort(labels, kind="stable"))
    assert np.array_equal(np.diff(partition.bounds), np.bincount(labels, minlength=buckets))
    assert np.array_equal(restored, np.arange(n))
