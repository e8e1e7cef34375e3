"""Keeps a job's calls to a forge within what its account may make, across all processes."""

from contextlib import AbstractContextManager, closing
from math import ceil
from time import monotonic, sleep

from django.conf import settings

from agnus.config import load_operator_config
from agnus.config.forge_limits import Rates, rates_for
from agnus.errors import BadInput, RateLimited
from agnus.forges import open_forge
from agnus.forges.protocol import Forge, Pace, Throttled
from agnus.forges.values import Credentials, ForgeKind
from agnus.jobs import Lease, Queue
from agnus.jobs.context import current_job
from agnus.jobs.lease import briefly_connected, release_connection
from agnus.limits import forge_calls, forge_line, forge_pauses
from agnus.limits.forge_calls import Refusal
from agnus.models import Connection, Job

LONGEST_SLEEP = 15  # seconds, for one call; a longer wait postpones the job
SPACING_AFTER_PAUSE = 0.1


class SharedPace(Pace):
    """Each forge client has its own, which knows the job that the client works for."""

    def __init__(self, connection: Connection) -> None:
        # A token's limits are its user's. An App has them for each owner that installed it.
        self._account = connection.quota
        self._rates = _rates(connection.base_url)
        self._limited = bool(self._rates.calls or self._rates.writes)
        self._job = current_job.get()
        self._called = False
        if self._job and not self._limited:
            forge_pauses.refresh(self._account)  # now, while the job still has its connection

    def before_call(self, *, write: bool) -> None:
        if self._job:
            self._wait_for_room(self._job, write=write)
            self._called = True
        elif self._limited:  # an operator is waiting, perhaps to replace a token that is spent
            forge_calls.count(self._account, write=write)

    def pause(self, seconds: float) -> None:
        with briefly_connected():
            forge_pauses.pause(self._account, seconds)

    def _wait_for_room(self, job: Job, *, write: bool) -> None:
        background = job.queue != Queue.REVIEWS
        starting = not (background or self._called)
        # A backlog that slept would take the threads of other accounts' reviews.
        give_up_at = monotonic() + (0 if starting else LONGEST_SLEEP)
        while refusal := self._spend(job, write=write, background=background, starting=starting):
            if monotonic() + refusal.wait > give_up_at:
                ahead = forge_line.join(self._account, job)
                wait = refusal.wait + ahead * max(refusal.spacing, SPACING_AFTER_PAUSE)
                message = f"Waiting {ceil(wait)} s for the rate limit of {self._account}."
                # Background work starts afresh each time, so it must be able to fail in the end.
                raise (RateLimited if background else Throttled)(message, retry_after=wait)
            release_connection()
            sleep(refusal.wait)
            with briefly_connected():  # the job may have been taken over while we slept
                Lease(job, settings.JOB_LEASE_SECONDS).confirm()

    def _spend(self, job: Job, *, write: bool, background: bool, starting: bool) -> Refusal | None:
        if not self._limited:
            left = forge_pauses.seconds_left(self._account)
            return Refusal(wait=left) if left else None
        with briefly_connected():
            return forge_calls.spend(
                self._account,
                self._rates,
                job_id=job.pk,
                write=write,
                background=background,
                starting=starting,
            )


def _rates(base_url: str) -> Rates:
    try:
        return rates_for(base_url, load_operator_config().forge_limits)
    except BadInput:
        # The review will fail on it, and needs the forge to say so.
        return rates_for(base_url, ())


def forge_of(connection: Connection) -> AbstractContextManager[Forge]:
    credentials = Credentials(
        kind=ForgeKind(connection.kind),
        base_url=connection.base_url,
        owner=connection.owner,
        token=connection.token,
        app_id=connection.app_id,
        private_key=connection.private_key,
    )
    return closing(open_forge(credentials, SharedPace(connection)))
