import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastrand._core import scratch

N = 100_000


@pytest.fixture(autouse=True)
def fresh_pool():
    scratch.release()


def test_a_dropped_block_is_lent_again_in_any_type():
    first = scratch.empty(N, np.int64).ctypes.data
    again = scratch.empty((N + 50, 2), np.float32)
    assert (again.ctypes.data, again.shape, again.dtype, first % 64) == (first, (N + 50, 2), np.float32, 0)
    assert again.flags.writeable and again.flags.c_contiguous and len(scratch._blocks) == 1


@pytest.mark.parametrize("keep", [lambda a: a[5:][::2], lambda a: a.view(np.uint8).T, memoryview, np.from_dlpack])
def test_any_view_keeps_its_block(keep):
    kept = keep(scratch.empty((N, 1), np.int64))
    assert not np.may_share_memory(scratch.empty(N, np.int64), np.asarray(kept))


def test_the_cap_holds_while_blocks_are_in_use():
    held = [scratch.empty(size, np.uint8) for size in [scratch.LARGEST, scratch.CAP, *range(N, 10**7, 4 * N)]]
    assert scratch.CAP / 2 < sum(len(block) for block, _ in scratch._blocks) <= scratch.CAP
    assert len({array.ctypes.data for array in held}) == len(held)


def test_threads_never_share_a_block():
    def fill_and_check(value):
        array = scratch.empty(N, np.int64)
        array[:] = value
        return (array == value).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(fill_and_check, range(2000)))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
def test_a_forked_child_writes_to_its_own_memory():
    array = scratch.empty(N, np.int64)
    array[:] = 1
    if (child := os.fork()) == 0:
        array[:] = 2
        os._exit(len(scratch._blocks))
    assert os.waitpid(child, 0)[1] == 0 and (array == 1).all()
