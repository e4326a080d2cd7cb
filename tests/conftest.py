import pytest
from hypothesis import HealthCheck, settings

import fastrand as fr
from fastrand._core import launch

# No deadline: the first example of a property may compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def use_threads(monkeypatch):
    """A function that sets the thread count for this test, and spreads even small calls over that many."""
    for name in "MIN_NANOSECONDS_PER_THREAD", "account", "_requested":
        monkeypatch.setattr(launch, name, getattr(launch, name))
    launch.always_share()
    return fr.set_num_threads
