"""Lets a worker start only a few jobs at once, though it runs dozens.

A review needs the processor until it asks the model. If forty began together, all would crawl, and
whichever came next would crawl behind them. This way the backlog stays in PostgreSQL, where
repositories take turns.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

AT_ONCE = 3
# After this, a job that has not asked a model is waiting for something else, such as a first fetch.
LONGEST_START_SECONDS = 2


class Ramp:
    def __init__(self) -> None:
        self.closed = False
        self._line = threading.Lock()
        self._changed = threading.Condition()
        self._starting: dict[object, float] = {}  # with the time when each stops counting
        self._own: ContextVar[object] = ContextVar("place on the ramp", default=None)

    @contextmanager
    def place(self) -> Iterator[None]:
        own = object()
        with self._line, self._changed:
            while not self.closed and (seconds := self._wait()):
                self._changed.wait(seconds)
            self._starting[own] = time.monotonic() + LONGEST_START_SECONDS
        token = self._own.set(own)
        try:
            yield
        finally:
            self.leave()
            self._own.reset(token)

    def leave(self) -> None:
        """This thread's job is about to wait for a long time."""
        with self._changed:
            if self._starting.pop(self._own.get(), None):
                self._changed.notify()

    def close(self) -> None:
        """The worker is stopping. It takes no lock, since a signal handler calls it."""
        self.closed = True

    def _wait(self) -> float:
        now = time.monotonic()
        counted = [until - now for until in self._starting.values() if until > now]
        return min(counted) if len(counted) >= AT_ONCE else 0


RAMP = Ramp()
