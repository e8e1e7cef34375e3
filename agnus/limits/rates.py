"""Named allowances that refill at a steady rate (GCRA), by the database's clock."""

from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models.functions import Now

from agnus.models import Allowance

# The upsert settles the race: it locks the row and judges its newest version. A refusal reads
# the version that the statement began with, which may be too old to show a wait.
_TAKE = """
WITH taken AS (
    INSERT INTO agnus_allowance AS old (name, full_at)
    VALUES (%(name)s, clock_timestamp() + %(each)s)
    ON CONFLICT (name) DO UPDATE
    SET full_at = greatest(old.full_at, clock_timestamp()) + %(each)s
    WHERE old.full_at <= clock_timestamp() + %(credit)s
    RETURNING 1
)
SELECT EXISTS (SELECT FROM taken),
    (SELECT full_at - %(credit)s - clock_timestamp() FROM agnus_allowance WHERE name = %(name)s)
"""


def take(name: str, *, limit: int, seconds: float) -> float:
    """Spends one and returns 0.0, or spends nothing and returns the seconds to wait.

    An unused allowance gives `limit` at once, and one more is earned every `seconds / limit`.
    So any `t` seconds allow at most `limit + t * limit / seconds`: twice the limit in the first
    period, and the limit in each one after it. In a transaction, a rollback gives it back.
    """
    each = timedelta(seconds=seconds / limit)
    parameters: dict[str, Any] = {"name": name, "each": each, "credit": each * (limit - 1)}
    with connection.cursor() as cursor:
        cursor.execute(_TAKE, parameters)
        taken, wait = cursor.fetchone()
    if taken:
        return 0.0
    return float((wait if wait and wait > timedelta(0) else each).total_seconds())


def drop_full() -> int:
    """Deletes the rows that no longer say anything."""
    return Allowance.objects.filter(full_at__lt=Now()).delete()[0]
