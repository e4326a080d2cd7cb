"""The scheduler, and how it backs off."""

import numpy as np
import pytest

from fastrand._core import launch
from fastrand._core.backoff import MOST_CREDIT, MOST_LOSS, PATIENCE, Account
from fastrand._core.tasks import DONE, runs, step


@step
def add_one(task, totals):
    totals[task] += 1


@runs
def find_negative(first, stop, scratch, values, sizes):
    for i in range(first, stop):
        scratch[0], sizes[i] = i, len(scratch)
        if values[i] < 0:
            return i
    return DONE


@pytest.fixture(params=[1, 2, 7])
def workers(request, use_threads):
    launch._requested = request.param  # More than the pool has leaves some workers to run after the others.


@pytest.mark.parametrize("tasks", [0, 1, 2, 13, 1000, 100_003])
@pytest.mark.parametrize("nanoseconds", [1, launch.MAX_NANOSECONDS_PER_LAUNCH / 700])
def test_each_task_is_done_once(workers, tasks, nanoseconds):
    totals = np.zeros(tasks + 1, np.int64)
    add_one(tasks, nanoseconds, totals)
    assert totals.tolist() == [1] * tasks + [0]


def test_the_fault_is_the_first_whoever_meets_it(workers):
    rng = np.random.default_rng(0)
    for faults in [0, 1, 2, 5, 50] * 20:
        values, sizes = np.ones(5000), np.zeros(5000, np.int64)
        values[rng.integers(5000, size=faults)] = -1
        fault = find_negative(5000, 100, values, sizes, scratch=3)
        assert fault == (values.argmin() if faults else DONE)
        assert (sizes[:fault] == 3).all()


def test_scratch_that_cannot_be_had_is_refused():
    with pytest.raises((MemoryError, ValueError), match="working space"):
        find_negative(1, 1, np.ones(1), np.zeros(1, np.int64), scratch=2**58)


def time_taken(account, calls, work, gain_of):
    total = 0
    for call in range(calls):
        threads = account.allowed(32, work)
        gained = gain_of(call, threads) if threads > 1 else 0
        if threads > 1:
            account.record(threads, gained)
        total += work - gained
    return total / (calls * work)


def test_steady_losses_stay_a_small_share():
    assert time_taken(Account(), 20_000, 140e3, lambda call, threads: -8e6) < 1.1
    assert time_taken(Account(patience=0), 20_000, 140e3, lambda call, threads: -8e6) > 50


def test_a_rare_stall_costs_no_threads():
    account, stall = Account(), -MOST_CREDIT / 2
    assert time_taken(account, 10_000, 140e3, lambda call, threads: stall if call % 1000 == 999 else 100e3) < 0.36


@pytest.mark.parametrize(("work", "threads"), [(10e6, 2), (140e3, 1)])
def test_a_stall_is_excused_in_a_first_long_call_alone(work, threads):
    account = Account()
    account.record(account.allowed(2, work), -8e6)
    assert account.allowed(2, work) == threads


def test_threads_are_halved_to_what_the_machine_has_free():
    def gain_of(call, threads):
        return -4e6 if threads > 8 else 1e6 * (1 - 1 / threads)

    assert time_taken(Account(), 20_000, 1e6, gain_of) < 0.25


def test_threads_return_after_any_stall():
    account = Account()
    account.record(2, -3600e9)
    assert [account.allowed(2, 0.6 * PATIENCE * MOST_LOSS) for _ in range(2)] == [1, 2]
