"""Named locks in PostgreSQL, for races that no single row settles."""

from collections.abc import Mapping
from typing import Any

from django.db import connection

_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(%(lock)s, 0))"


def lock(name: str) -> None:
    """Until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute(_LOCK, {"lock": name})


def under_lock(name: str, statements: str, parameters: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """The rows of the last statement.

    All travel as one message, so the lock is never held while this thread waits for the processor.
    """
    with connection.cursor() as cursor:
        cursor.execute(f"{_LOCK}; {statements}", {"lock": name, **parameters})
        while cursor.nextset():
            pass
        return list(cursor.fetchall())
