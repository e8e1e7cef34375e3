"""Removing what has been kept long enough: old texts and rows, and unused mirrors."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from agnus import audit
from agnus.config import load_operator_config
from agnus.jobs import Lease
from agnus.limits.buckets import drop_returned
from agnus.limits.forge_pace import drop_finished_turns
from agnus.models import Job, KeptReply, ModelCall, Repository
from feedback.models import Correction
from reviews.core.report import Status
from reviews.mirrors import MirrorBudget, local_mirrors
from reviews.models import Delivery, Review, StoredAnswer

logger = logging.getLogger(__name__)

BATCH = 500
JOB_DAYS = 30
# A key or a delivery's id is what stops a repeat, so it outlasts any period or redelivery.
ONCE_ONLY_DAYS = 90
MIRROR_CHECK_SECONDS = 60


def purge(lease: Lease) -> str:
    policy = load_operator_config().compliance
    calls = ModelCall.objects.filter(created_at__lt=_ago(policy.retention_days))
    reviews = Review.objects.filter(created_at__lt=_ago(policy.diff_retention_days))
    ended = reviews.exclude(status__in=[Status.QUEUED, Status.RUNNING])
    jobs = Job.objects.filter(
        Q(key="", finished_at__lt=_ago(JOB_DAYS)) | Q(finished_at__lt=_ago(ONCE_ONLY_DAYS)),
        state=Job.State.DONE,
    )
    deliveries = Delivery.objects.filter(received_at__lt=_ago(ONCE_ONLY_DAYS))
    # Nobody sent these, and they have led to no proposal.
    unused = Correction.objects.filter(
        escaped_bugs__created_at__lt=_ago(policy.diff_retention_days), proposal=None
    )
    drop_returned()
    drop_finished_turns()
    KeptReply.objects.filter(created_at__lt=_ago(policy.retention_days)).delete()
    counts = {
        "prompts": _blank(lease, calls, "prompt", "completion"),
        "diffs": _blank(lease, ended, "diff", "submission"),
        "answers": _forget_answers(lease, _ago(policy.retention_days)),
        "corrections": sum(batch.delete()[0] for batch in _batches(lease, unused)),
        "jobs": sum(batch.delete()[0] for batch in _batches(lease, jobs)),
        "deliveries": sum(batch.delete()[0] for batch in _batches(lease, deliveries)),
    }
    audit.record("purged", actor="scheduler", repository=None, subject="", **counts)
    return "Purged " + ", ".join(f"{name}: {count}" for name, count in counts.items()) + "."


def remove_stray_mirrors() -> int:
    """Removes this machine's mirrors of repositories that no longer exist."""
    # Listed first: a repository is stored before its mirror is made, so a new one is safe.
    mirrors = local_mirrors()
    known = {str(number) for number in Repository.objects.values_list("pk", flat=True)}
    return sum(mirror.remove() for mirror in mirrors if mirror.path.stem not in known)


def watch_mirrors() -> None:
    """For a thread of each worker, since a job would reach only one machine."""
    budget = MirrorBudget()
    while True:
        try:
            remove_stray_mirrors()
        except (DatabaseError, OSError) as error:
            logger.warning("Could not remove the mirrors of erased repositories: %s", error)
        finally:
            connection.close()
        try:
            budget.enforce()
        except OSError as error:
            logger.warning("Could not keep the mirrors within their budget: %s", error)
        time.sleep(MIRROR_CHECK_SECONDS)


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)


def _blank(lease: Lease, rows: QuerySet[Any], *fields: str) -> int:
    blanks = dict.fromkeys(fields, "")
    return sum(batch.update(**blanks) for batch in _batches(lease, rows.exclude(**blanks)))


def _forget_answers(lease: Lease, before: datetime) -> int:
    old = StoredAnswer.objects.filter(created_at__lt=before)
    count = 0
    for batch in _batches(lease, old.exclude(said="", stored_response__text="")):
        for answer in batch:
            answer.said, answer.stored_response = "", answer.without_texts()
            answer.save(update_fields=["said", "stored_response"])
            count += 1
    return count


def _batches(lease: Lease, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Each is its own short transaction, so reviews never wait for a purge."""
    ids = left = rows.order_by("pk").values_list("pk", flat=True)
    while batch := list(left[:BATCH]):
        lease.confirm()
        yield rows.filter(pk__in=batch)
        left = ids.filter(pk__gt=batch[-1])
