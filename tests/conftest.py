import pytest
from hypothesis import HealthCheck, settings

import fastrand as fr
from fastrand._core import launch
from fastrand._core.backoff import Account

# No deadline: the first example of a property may compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def use_threads(monkeypatch):
    """A function that sets the thread count for this test, and spreads even small calls over that many."""
    monkeypatch.setattr(launch, "MIN_NANOSECONDS_PER_THREAD", 1)
    monkeypatch.setattr(launch, "_requested", launch._requested)
    monkeypatch.setattr(launch, "account", Account())
    monkeypatch.setattr(launch.account, "record", lambda threads, gained: None)
    return fr.set_num_threads
