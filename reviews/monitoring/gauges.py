"""How things stand now, by the database's clock."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Max, Q
from django.db.models.functions import Now
from prometheus_client.core import GaugeMetricFamily, Metric

from agnus.jobs import Queue
from agnus.models import Job
from reviews.models import Heartbeat

_DUE = Q(state=Job.State.QUEUED, run_after__lte=Now())
_STATES = {
    "due": _DUE,
    "delayed": Q(state=Job.State.QUEUED, run_after__gt=Now()),
    "running": Q(state=Job.State.RUNNING),
    "failed": Q(state=Job.State.FAILED),
}


def gauges() -> Iterator[Metric]:
    yield from _queues()
    age = Heartbeat.objects.aggregate(age=Max(Now() - F("at")))["age"]
    yield GaugeMetricFamily(
        "agnus_scheduler_heartbeat_age_seconds",
        "Time since a scheduler last showed that it is alive; +Inf if none ever has.",
        value=float("inf") if age is None else age.total_seconds(),
    )


def _queues() -> Iterator[Metric]:
    unfinished = Job.objects.exclude(state=Job.State.DONE).values("queue")
    counted = unfinished.annotate(
        waited=Max(Now() - F("run_after"), filter=_DUE),
        **{state: Count("pk", filter=condition) for state, condition in _STATES.items()},
    )
    rows: dict[str, Any] = {row["queue"]: row for row in counted}
    jobs = GaugeMetricFamily("agnus_jobs", "Jobs that are not done.", labels=["queue", "state"])
    ages = GaugeMetricFamily(
        "agnus_oldest_due_job_age_seconds",
        "How long the oldest waiting job has been due; 0 if none is.",
        labels=["queue"],
    )
    for queue in Queue:
        row = rows.get(queue, {})
        for state in _STATES:
            jobs.add_metric([queue, state], row.get(state, 0))
        ages.add_metric([queue], (row.get("waited") or timedelta()).total_seconds())
    yield from (jobs, ages)
