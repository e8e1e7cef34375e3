"""Keeps a job's calls to a forge within what its account may make, across all processes."""

from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from math import ceil, inf
from time import monotonic, sleep
from urllib.parse import urlsplit

from django.conf import settings

from agnus.config import load_operator_config
from agnus.config.forge_limits import Rates, rates_for
from agnus.errors import BadInput, RateLimited
from agnus.forges import open_forge, traits
from agnus.forges.protocol import Forge, Pace, Throttled
from agnus.forges.values import Credentials, ForgeKind
from agnus.jobs import Lease, Queue
from agnus.jobs.lease import briefly_connected, current_job, release_connection
from agnus.jobs.turns import in_turn
from agnus.limits.buckets import Bucket, draw
from agnus.locks import under_lock
from agnus.models import Connection, ForgeTurn, Job, Repository

LONGEST_SLEEP = 15  # seconds, for one call; a longer wait postpones the job
SPACING_AFTER_PAUSE = 0.1
# A first review on GitHub: two statuses, and the comments with the summary. Others make one more.
PER_REVIEW = {"writes": 3, "calls": 6}
BACKGROUND_SHARE = 0.5
# The forge counts a call when it arrives, which is later than we do.
TRANSIT_SECONDS = 1.0

# A forge that asks for a pause takes this bucket's only token for that long.
_PAUSE = Bucket(name="pause", size=1, seconds=0, spends=False)
# What this process last learned of it, by `monotonic`, so that an unlimited call needs no query.
_paused_until: dict[str, float] = {}

_ENTER = """
    INSERT INTO agnus_forgeturn (job_id, account, waiting)
    VALUES (%(job)s, %(account)s, %(waiting)s)
    ON CONFLICT (job_id, account) DO UPDATE SET waiting = excluded.waiting;
"""
_TURNS = "agnus_forgeturn JOIN agnus_job ON agnus_job.id = job_id WHERE account = %(account)s"
_UNDER_WAY = f"""
    SELECT count(*) FROM {_TURNS} AND NOT waiting AND (state = 'running' OR job_id = %(job)s)
"""
# The order rests on the jobs' ids, so a job that is refused again keeps its place.
_LINE = f"""
    SELECT job_id, repository_id, false, job_id FROM {_TURNS}
        AND waiting AND queue = %(queue)s AND state IN ('queued', 'running')
"""
_AHEAD = f"SELECT coalesce(array_position(ARRAY({in_turn(_LINE)}), %(job)s) - 1, 0)"


class SharedPace(Pace):
    """Each forge client has its own, which knows the job that the client works for."""

    def __init__(self, connection: Connection) -> None:
        # A token's limits are its user's. An App has them for each owner that installed it.
        self._account = connection.quota
        self._rates = _rates(connection)
        self._limited = bool(self._rates.calls or self._rates.writes)
        self._job = current_job.get()
        self._background = bool(self._job and self._job.queue != Queue.REVIEWS)
        self._called = False
        if self._job and not self._limited:
            left = draw(self._account, [_PAUSE]).get(_PAUSE.name, 0)
            _paused_until[self._account] = monotonic() + left

    def before_call(self, *, write: bool) -> None:
        if self._job:
            self._wait_for_room(self._job, write=write)
            self._called = True
        elif self._limited:  # an operator is waiting, perhaps to replace a token that is spent
            draw(self._account, [replace(each, needs=0) for each in self._buckets(write=write)])

    def pause(self, seconds: float) -> None:
        known = _paused_until.get(self._account, 0)
        _paused_until[self._account] = max(monotonic() + seconds, known)
        with briefly_connected():
            draw(self._account, [replace(_PAUSE, seconds=seconds, needs=0, spends=True)])

    def _wait_for_room(self, job: Job, *, write: bool) -> None:
        starting = not (self._background or self._called)
        # A backlog that slept would take the threads of other accounts' reviews.
        give_up_at = monotonic() + (0 if starting else LONGEST_SLEEP)
        while refusal := self._spend(job, write=write, starting=starting):
            wait, spacing = refusal
            if monotonic() + wait > give_up_at:
                wait += self._enter(job, waiting=True) * max(spacing, SPACING_AFTER_PAUSE)
                message = f"Waiting {ceil(wait)} s for the rate limit of {self._account}."
                # Background work starts afresh each time, so it must be able to fail in the end.
                raise (RateLimited if self._background else Throttled)(message, retry_after=wait)
            release_connection()
            sleep(wait)
            with briefly_connected():  # the job may have been taken over while we slept
                Lease(job, settings.JOB_LEASE_SECONDS).confirm()

    def _spend(self, job: Job, *, write: bool, starting: bool) -> tuple[float, float] | None:
        """Counts the call, or gives the seconds to wait and those between two jobs in line.

        A review is `starting` at its first call, and needs room for all of them and for those of
        the reviews under way. Otherwise a backlog would spend the hour's writes on pending
        statuses, and post no review.
        """
        if not self._limited:
            left = _paused_until.get(self._account, 0) - monotonic()
            return (left, 0) if left > 0 else None
        with briefly_connected():
            reviews = self._enter(job, waiting=False) if starting else 0
            spacings = self._buckets(write=write, reviews=reviews) | {_PAUSE: 0}
            waits = draw(self._account, list(spacings))
        short = [(waits[each.name], gap) for each, gap in spacings.items() if each.name in waits]
        if not short:
            return None
        # Endless where the reviews under way claim a whole bucket, so look again after one more.
        wait = max(gap if wait == inf else wait for wait, gap in short)
        return wait, max(gap for _, gap in short)

    def _buckets(self, *, write: bool, reviews: int = 0) -> dict[Bucket, float]:
        """Each with the seconds in which it earns one review's calls."""
        shares = {"": 1, "background ": BACKGROUND_SHARE} if self._background else {"": 1.0}
        buckets = {}
        for kind in ("calls", "writes") if write or reviews else ("calls",):
            for seconds, limit in self._rates.strictest(kind).items():
                for whose, share in shares.items():
                    bucket = Bucket(
                        name=f"{whose}{kind} in {seconds:g} s",
                        size=int(limit * share),
                        seconds=seconds + TRANSIT_SECONDS,
                        needs=max(PER_REVIEW[kind] * reviews, 1),
                        spends=write or kind == "calls",
                    )
                    buckets[bucket] = PER_REVIEW[kind] * seconds / bucket.size
        return buckets

    def _enter(self, job: Job, *, waiting: bool) -> int:
        """Joins the line and counts the jobs ahead, or joins those under way and counts them."""
        account, count = self._account, _AHEAD if waiting else _UNDER_WAY
        given = {"account": account, "job": job.pk, "queue": str(job.queue), "waiting": waiting}
        return int(under_lock(f"line of {account}", _ENTER + count, given)[0][0])


def drop_finished_turns() -> int:
    return ForgeTurn.objects.filter(job__state__in=[Job.State.DONE, Job.State.FAILED]).delete()[0]


def default_rates(kind: str, base_url: str) -> Rates:
    """A forge of one's own has none."""
    known = traits(kind)
    is_hosted = known.is_hosted(urlsplit(base_url).hostname or "")
    return known.hosted_rates if known.hosted_rates and is_hosted else Rates()


def _rates(connection: Connection) -> Rates:
    default = default_rates(connection.kind, connection.base_url)
    try:
        return rates_for(connection.base_url, default, load_operator_config().forge_limits)
    except BadInput:
        return default  # the review will fail on it, and needs the forge to say so


def _id_of(connection: Connection, path: str) -> str | None:
    ours = Repository.objects.filter(Repository.at(path), base_url=connection.base_url)
    return ours.exclude(connection=None).values_list("forge_id", flat=True).first()


def forge_of(connection: Connection) -> AbstractContextManager[Forge]:
    credentials = Credentials(
        kind=ForgeKind(connection.kind),
        base_url=connection.base_url,
        owner=connection.owner,
        token=connection.token,
        app_id=connection.app_id,
        private_key=connection.private_key,
        id_of=partial(_id_of, connection),
    )
    return closing(open_forge(credentials, SharedPace(connection)))
