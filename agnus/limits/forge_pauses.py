"""The accounts that a forge has told to wait."""

import time

from django.db import connection

_PAUSE = """
    INSERT INTO agnus_forgepause AS old (account, until)
    VALUES (%s, clock_timestamp() + make_interval(secs => %s))
    ON CONFLICT (account) DO UPDATE SET until = greatest(old.until, excluded.until)
"""
_LEFT = "SELECT until - clock_timestamp() FROM agnus_forgepause WHERE account = %s"

# What this process last learned, by `time.monotonic`. Its jobs share it, and so need not ask.
_until: dict[str, float] = {}


def pause(account: str, seconds: float) -> None:
    _until[account] = time.monotonic() + max(seconds, seconds_left(account))
    with connection.cursor() as cursor:
        cursor.execute(_PAUSE, [account, seconds])


def refresh(account: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_LEFT, [account])
        row = cursor.fetchone()
    _until[account] = time.monotonic() + row[0].total_seconds() if row else 0


def seconds_left(account: str) -> float:
    """As far as this process knows. It makes no query."""
    return max(_until.get(account, 0) - time.monotonic(), 0)
