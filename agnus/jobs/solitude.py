"""Finds the job that kills its worker, without failing or holding up the jobs that died with it.

All the jobs on a worker lose their leases together. So suspects first run apart from each other,
beside ordinary jobs, where the innocent clear themselves. One that dies even then runs alone.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

SUSPECT_AFTER_LOST_LEASES = 2
ALONE_AFTER_LOST_LEASES = 3
# A hung neighbour never leaves, and must not keep the door shut for good.
WAIT_TO_BE_ALONE_SECONDS = 300


class Room:
    """One worker's threads."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._seat = threading.Lock()
        self._changed = threading.Condition()
        self._inside = 0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._door, self._changed:
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextmanager
    def suspects_seat(self) -> Iterator[bool]:
        """Whether it was free. Waiting for it would let suspects take up every thread."""
        seated = self._seat.acquire(blocking=False)
        try:
            yield seated
        finally:
            if seated:
                self._seat.release()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._changed:
                self._changed.wait_for(lambda: self._inside == 0, WAIT_TO_BE_ALONE_SECONDS)
            yield
