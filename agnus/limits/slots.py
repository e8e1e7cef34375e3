"""A limit on the requests that all processes have open at one endpoint."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import DatabaseError

from agnus.jobs.lease import briefly_connected
from agnus.jobs.turns import in_turn
from agnus.locks import under_lock

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1

_LINE = "SELECT id, lane, held, since FROM agnus_endpointslot WHERE endpoint = %(endpoint)s"
# Makes the table say what this process wants now, so one that fails is made good by the next.
# A lane that is served goes to the back, or with one slot a burst would keep it to its end.
_SYNC = f"""
    DELETE FROM agnus_endpointslot WHERE endpoint = %(endpoint)s
        AND (expires_at < clock_timestamp() OR process = %(process)s AND ticket <> ALL(%(ours)s));

    UPDATE agnus_endpointslot SET expires_at = clock_timestamp() + %(life)s
    WHERE ticket = ANY(%(ours)s) AND expires_at < clock_timestamp() + %(life)s * 0.75;

    INSERT INTO agnus_endpointslot (ticket, endpoint, process, lane, held, expires_at)
    SELECT ticket, %(endpoint)s, %(process)s, lane, held, clock_timestamp() + %(life)s
    FROM unnest(%(ours)s::uuid[], %(lanes)s::text[], %(held)s::bool[]) AS new (ticket, lane, held)
    WHERE ticket NOT IN (SELECT ticket FROM agnus_endpointslot);

    WITH line AS ({_LINE}), served AS (
        {in_turn(_LINE)} LIMIT greatest(%(limit)s - (SELECT count(*) FROM line WHERE held), 0)
    )
    UPDATE agnus_endpointslot SET held = id IN (TABLE served), since = statement_timestamp()
    WHERE endpoint = %(endpoint)s AND NOT held
        AND lane IN (SELECT lane FROM line JOIN served USING (id));

    SELECT ticket FROM agnus_endpointslot WHERE ticket = ANY(%(ours)s) AND held
"""


@dataclass(frozen=True, kw_only=True)
class _Ticket:
    lane: str
    granted: threading.Event = field(default_factory=threading.Event)


class Line:
    """One process's requests to one endpoint. A single thread polls and renews for them all."""

    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._process = uuid4()
        self._lock = threading.Lock()
        self._tickets: dict[UUID, _Ticket] = {}
        self._limit = 0
        self._synced_at = 0.0
        self._tended = False

    @contextmanager
    def slot(self, lane: str, *, limit: int, seconds: float | None) -> Iterator[bool]:
        """Gives False if no slot came free in that time."""
        key, ticket = uuid4(), _Ticket(lane=lane)
        try:
            with self._lock:
                self._tickets[key], self._limit = ticket, limit
                self._sync()
                if not self._tended:
                    threading.Thread(target=self._tend, name="model-slots", daemon=True).start()
                    self._tended = True
            yield ticket.granted.wait(seconds)
        finally:
            with self._lock:
                del self._tickets[key]
                self._sync()

    def _tend(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                if not self._tickets:
                    self._tended = False
                    return
                waiting = not all(each.granted.is_set() for each in self._tickets.values())
                if waiting or time.monotonic() - self._synced_at > settings.JOB_LEASE_SECONDS / 3:
                    self._sync()

    def _sync(self) -> None:
        parameters = {
            "endpoint": self._endpoint,
            "process": self._process,
            "limit": self._limit,
            "life": timedelta(seconds=settings.JOB_LEASE_SECONDS),
            "ours": list(self._tickets),
            "lanes": [each.lane for each in self._tickets.values()],
            "held": [each.granted.is_set() for each in self._tickets.values()],
        }
        try:
            with briefly_connected():
                granted = under_lock(f"slots of {self._endpoint}", _SYNC, parameters)
        except DatabaseError as error:
            logger.warning("Could not update the slots of %s: %s", self._endpoint, error)
            return
        self._synced_at = time.monotonic()
        for (key,) in granted:
            self._tickets[key].granted.set()


_lines: dict[str, Line] = {}


def line_for(endpoint: str) -> Line:
    return _lines.setdefault(endpoint, Line(endpoint))
