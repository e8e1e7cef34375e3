"""Finds the job that kills its worker, without failing or holding up the jobs that died with it.

All the jobs on a worker lose their leases together. So suspects first run apart from each other,
beside ordinary jobs, where the innocent clear themselves. One that dies even then runs alone.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

SUSPECT_AFTER_LOST_LEASES = 2
ALONE_AFTER_LOST_LEASES = 3
# A hung neighbour never leaves, and must not keep the door shut for good.
WAIT_TO_BE_ALONE_SECONDS = 300


class Room:
    """One worker's threads. A hung thread cannot be killed, so its seat and the door time out."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._seat_taken_until = self._shut_until = 0.0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._changed:
            while (left := self._shut_until - time.monotonic()) > 0:
                self._changed.wait(left)
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextmanager
    def suspects_seat(self, seconds: float) -> Iterator[bool]:
        """Whether it was free. Waiting for it would let suspects take up every thread."""
        until = time.monotonic() + seconds
        with self._changed:
            if seated := self._seat_taken_until <= time.monotonic():
                self._seat_taken_until = until
        try:
            yield seated
        finally:
            with self._changed:
                if seated and self._seat_taken_until == until:  # else it is another's by now
                    self._seat_taken_until = self._shut_until = 0.0
                    self._changed.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For the holder of the seat. The door opens again when the seat is given up."""
        with self._changed:
            self._shut_until = self._seat_taken_until
            self._changed.wait_for(lambda: self._inside == 0, WAIT_TO_BE_ALONE_SECONDS)
        yield
