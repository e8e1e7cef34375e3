"""The token bucket behind every rate limit. Each spent token is a row, until it is back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models.functions import Now

from agnus.locks import under_lock
from agnus.models import SpentToken


@dataclass(frozen=True, kw_only=True)
class Bucket:
    """Its tokens are back `seconds` after they were spent, so no such period sees over `size`."""

    name: str = ""  # among those of one owner
    size: int
    seconds: float
    steady: bool = False  # they come back one after another instead, `seconds` apart
    needs: int = 1  # tokens that must be in it
    spends: bool = True  # whether one of them is taken


# Skipping locked rows keeps the first statement out of a deadlock with `drop_returned`.
_DRAW = """
    DELETE FROM agnus_spenttoken WHERE id IN (
        SELECT id FROM agnus_spenttoken
        WHERE owner = %(owner)s AND bucket = ANY(%(names)s) AND back_at < statement_timestamp()
        FOR UPDATE SKIP LOCKED
    );
    WITH buckets AS (
        SELECT *, CASE WHEN needs > size THEN 'infinity' WHEN needs > 0 THEN (
            SELECT date_part('epoch', back_at - clock_timestamp()) FROM agnus_spenttoken
            WHERE owner = %(owner)s AND bucket = name
            ORDER BY back_at DESC OFFSET size - needs LIMIT 1
        ) END AS wait
        FROM json_to_recordset(%(buckets)s)
            AS given (name text, size int, seconds float8, steady bool, needs int, spends bool)
    ), spent AS (
        INSERT INTO agnus_spenttoken (owner, bucket, back_at)
        SELECT %(owner)s, name, make_interval(secs => seconds) + greatest(clock_timestamp(), (
            SELECT max(back_at) FROM agnus_spenttoken
            WHERE steady AND owner = %(owner)s AND bucket = name
        ))
        FROM buckets WHERE spends AND NOT EXISTS (SELECT FROM buckets WHERE wait > 0)
    )
    SELECT name, wait FROM buckets WHERE wait > 0
"""


def draw(owner: str, buckets: Sequence[Bucket]) -> dict[str, float]:
    """Spends from all or from none. Returns the seconds to wait for each that is short, by name."""
    parameters = {
        "owner": owner,
        "names": [bucket.name for bucket in buckets],
        "buckets": json.dumps([vars(bucket) for bucket in buckets]),
    }
    return dict(under_lock(f"tokens of {owner}", _DRAW, parameters))


def take(owner: str, *, limit: int, seconds: float) -> float:
    """Gives `limit` at once, and one more every `seconds / limit`. Returns 0, or the wait."""
    return draw(owner, [Bucket(size=limit, seconds=seconds / limit, steady=True)]).get("", 0)


def drop_returned() -> int:
    """For the buckets that nobody draws from any more."""
    return SpentToken.objects.filter(back_at__lt=Now()).delete()[0]
