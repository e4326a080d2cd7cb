"""Using fewer threads while they lose time.

A launch ends only when every thread has had a core. On a busy machine that can take a whole time
slice, which is fifty times the work of a short call.
"""

import sys

MOST_CREDIT = 20e6  # Nanoseconds. Time gained earlier excuses this much, so a rare stall changes nothing.
MOST_LOSS = 25e6  # A longer stall is a stopped process or a sleeping laptop, and says nothing more.
PATIENCE, MOST_DOUBLINGS = 32, 2
NO_LIMIT = sys.maxsize


class Account:
    """What threads have gained or lost, against doing the same work on one.

    A net loss halves the threads until `patience` times as much work has been done, and patience
    doubles for as long as new tries fail. Counting work rather than time keeps the losses a small
    share of ours, however seldom we are called. Python threads may race on it harmlessly.
    """

    def __init__(self, patience: int = PATIENCE) -> None:
        self._patience, self._failures = patience, 0
        self._credit, self._debt, self._limit = 0.0, 0.0, NO_LIMIT
        self._advanced = 0.0

    def allowed(self, threads: int, nanoseconds: float) -> int:
        """How many of `threads` may be used for this much work."""
        # A first long call has gained nothing yet, and may meet a slow page fault. So it is advanced some credit, once.
        if (advance := min(2 * nanoseconds, MOST_CREDIT) - self._advanced) > 0:
            self._credit, self._advanced = self._credit + advance, self._advanced + advance
        if self._debt > nanoseconds:
            self._debt -= nanoseconds
            return min(threads, self._limit)
        if self._limit != NO_LIMIT:  # A new try, which what fewer threads gained cannot excuse.
            self._credit, self._debt, self._limit = 0.0, 0.0, NO_LIMIT
        return threads

    def record(self, threads: int, gained: float) -> None:
        """Enter the nanoseconds that a launch gained, which are negative for a loss."""
        self._credit += max(gained, -MOST_LOSS)
        if self._credit >= MOST_CREDIT:
            self._credit, self._failures = MOST_CREDIT, 0 if self._limit == NO_LIMIT else self._failures
        elif self._credit < 0:
            self._debt -= self._credit * (self._patience << min(self._failures, MOST_DOUBLINGS))
            self._credit, self._failures, self._limit = 0.0, self._failures + 1, threads // 2
