"""The scheduler's sign of life."""

from django.db import connection, transaction

from reviews.monitoring.observations import compact_observations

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
