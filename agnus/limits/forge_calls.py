"""An account's recent calls to its forge, and whether one more fits.

Each call is a row. An allowance that refills would let twice the limit into one window, or else
give up most of the burst that the forge permits.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models.functions import Now

from agnus.config.forge_limits import LONGEST_WINDOW, Rates
from agnus.models import ForgeCall

# A first review with findings: two statuses, the inline comments and the summary, and its reads.
WRITES_PER_REVIEW = 4
CALLS_PER_REVIEW = 6
BACKGROUND_SHARE = 0.5
# The forge counts a call when it arrives, which is later than we do.
TRANSIT_SECONDS = 1.0

# For each window: `each` calls are set aside for every review that is under way, and for this one.
# Another call fits while the window holds fewer than `room`, so it waits until the `room`th newest
# has left. With no wait, the call is counted.
# Sent as one message, so the lock is never held while this thread waits for the processor.
_SPEND = """
    SELECT pg_advisory_xact_lock(hashtextextended('calls of ' || %(account)s, 0));
    WITH under_way AS (
        SELECT count(*) AS reviews FROM agnus_forgeturn JOIN agnus_job ON agnus_job.id = job_id
        WHERE %(starting)s AND account = %(account)s AND NOT waiting
            AND state = 'running' AND job_id <> %(job)s
    ), windows AS (
        SELECT *, most - greatest(each * (reviews + 1), 1) + 1 AS room
        FROM under_way, unnest(
            %(most)s::int[], %(span)s::interval[], %(each)s::int[], %(spacing)s::float8[],
            %(only_writes)s::boolean[], %(only_background)s::boolean[]
        ) AS given (most, span, each, spacing, only_writes, only_background)
    ), waits AS (
        SELECT spacing, CASE WHEN room < 1 THEN make_interval(secs => spacing) ELSE (
            SELECT made_at + span - clock_timestamp() FROM agnus_forgecall
            WHERE account = %(account)s AND made_at > statement_timestamp() - span
                AND (write OR NOT only_writes) AND (background OR NOT only_background)
            ORDER BY made_at DESC OFFSET greatest(room - 1, 0) LIMIT 1
        ) END AS wait FROM windows
        UNION ALL
        SELECT 0, until - clock_timestamp() FROM agnus_forgepause WHERE account = %(account)s
    ), refusals AS (
        SELECT * FROM waits WHERE wait > interval '0'
    ), spent AS (
        INSERT INTO agnus_forgecall (account, made_at, write, background)
        SELECT %(account)s, clock_timestamp(), %(write)s, %(background)s
        WHERE NOT EXISTS (SELECT FROM refusals)
    ), started AS (
        INSERT INTO agnus_forgeturn (job_id, account, waiting)
        SELECT %(job)s, %(account)s, false WHERE %(starting)s AND NOT EXISTS (SELECT FROM refusals)
        ON CONFLICT (job_id, account) DO UPDATE SET waiting = false
    )
    SELECT max(wait), max(spacing) FROM refusals
"""


@dataclass(frozen=True, kw_only=True)
class Refusal:
    wait: float
    spacing: float = 0  # seconds in which the full window earns one review's calls


@dataclass(frozen=True, kw_only=True)
class _Check:
    most: int
    seconds: float
    per_review: int
    only_writes: bool
    only_background: bool = False


def spend(
    account: str, rates: Rates, *, job_id: int, write: bool, background: bool, starting: bool
) -> Refusal | None:
    """Counts the call if every window has room, and else counts nothing.

    A review is `starting` at its first call, and needs room for all of them. Otherwise a backlog
    would spend the hour's writes on pending statuses, and post no review.
    """
    checks = _checks(rates, writes=write or starting, background=background)
    parameters: dict[str, Any] = {
        "account": account,
        "job": job_id,
        "write": write,
        "background": background,
        "starting": starting,
        "most": [check.most for check in checks],
        "span": [timedelta(seconds=check.seconds + TRANSIT_SECONDS) for check in checks],
        "each": [check.per_review if starting else 0 for check in checks],
        "spacing": [check.per_review * check.seconds / check.most for check in checks],
        "only_writes": [check.only_writes for check in checks],
        "only_background": [check.only_background for check in checks],
    }
    with connection.cursor() as cursor:
        cursor.execute(_SPEND, parameters)
        cursor.nextset()
        wait, spacing = cursor.fetchone()
    return Refusal(wait=wait.total_seconds(), spacing=spacing) if wait else None


def count(account: str, *, write: bool) -> None:
    """For a call that is made whether or not there is room."""
    ForgeCall.objects.create(account=account, made_at=Now(), write=write, background=False)


def drop_old() -> int:
    before = Now() - timedelta(seconds=LONGEST_WINDOW + TRANSIT_SECONDS)
    return ForgeCall.objects.filter(made_at__lt=before).delete()[0]


def _checks(rates: Rates, *, writes: bool, background: bool) -> list[_Check]:
    kinds = [(rates.calls, CALLS_PER_REVIEW, False)]
    if writes:
        kinds.append((rates.writes, WRITES_PER_REVIEW, True))
    return [
        _Check(
            most=int(window.limit * share),
            seconds=window.seconds,
            per_review=per_review,
            only_writes=only_writes,
            only_background=share < 1,
        )
        for windows, per_review, only_writes in kinds
        for window in windows
        for share in ((1, BACKGROUND_SHARE) if background else (1,))
    ]
