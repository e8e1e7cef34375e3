"""The scheduler's sign of life, with which it sums observations to keep their table small."""

from dataclasses import dataclass
from decimal import Decimal
from math import inf

from django.db import connection, transaction

BUCKETS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 900.0, inf)

_SUMS = """
    SELECT metric, labels, (SELECT min(b) FROM unnest(%s::float[]) b WHERE b >= at_most),
        sum(count)::bigint, sum(total)
    FROM {rows} GROUP BY 1, 2, 3
"""
_COMPACT = f"""
    WITH parts AS (DELETE FROM reviews_observation RETURNING *)
    INSERT INTO reviews_observation (metric, labels, at_most, count, total)
    {_SUMS.format(rows="parts")}
"""


@dataclass(frozen=True, kw_only=True)
class Sum:
    metric: str
    labels: tuple[str, ...]
    bucket: float | None
    count: int
    total: Decimal


def sums() -> list[Sum]:
    with connection.cursor() as cursor:
        cursor.execute(_SUMS.format(rows="reviews_observation"), [list(BUCKETS)])
        return [
            Sum(metric=metric, labels=tuple(labels), bucket=bucket, count=count, total=total)
            for metric, labels, bucket, count, total in cursor.fetchall()
        ]


def compact_observations() -> None:
    """One statement, so a scrape sees the same sums throughout."""
    with connection.cursor() as cursor:
        cursor.execute(_COMPACT, [list(BUCKETS)])


BEAT_SECONDS = 30

_BEAT = """
    INSERT INTO reviews_heartbeat AS last (id, at) VALUES (1, statement_timestamp())
    ON CONFLICT (id) DO UPDATE SET at = excluded.at
    WHERE last.at < excluded.at - make_interval(secs => %s)
"""


@transaction.atomic
def beat() -> None:
    """Call after each sweep. Compacting here needs no worker, so it goes on through a backlog."""
    with connection.cursor() as cursor:
        # Of two schedulers, one finds the beat due.
        cursor.execute(_BEAT, [BEAT_SECONDS])
        if cursor.rowcount:
            compact_observations()
