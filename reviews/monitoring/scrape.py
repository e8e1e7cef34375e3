"""`/metrics`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Count, F, Max, Q
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agnus.api.access import key_of
from agnus.jobs import Queue
from agnus.models import AuditEvent, Job
from agnus.web.request_guard import View
from reviews.core.report import Status
from reviews.core.result import Verdict
from reviews.models import Heartbeat
from reviews.monitoring.observations import BUCKETS, Sum, sums

_DUE = Q(state=Job.State.QUEUED, run_after__lte=Now())
_STATES = {
    "due": _DUE,
    "delayed": Q(state=Job.State.QUEUED, run_after__gt=Now()),
    "running": Q(state=Job.State.RUNNING),
    "failed": Q(state=Job.State.FAILED),
}

Series = dict[tuple[str, ...], list[Sum]]

_ENDINGS = [
    *((Status.DONE, verdict) for verdict in Verdict),
    (Status.FAILED, Verdict.INCOMPLETE),
    (Status.SUPERSEDED, "none"),
]
_MODEL = ("endpoint", "model")


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from gauges()
        yield from counters()


class Scrape(APIView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        if key_of(request).limited:
            raise PermissionDenied("This needs a key that is not limited to some repositories.")
        return HttpResponse(generate_latest(DatabaseCollector()), CONTENT_TYPE_PLAIN_0_0_4)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Scrapers ask for text, which DRF would refuse: its renderer serves only our errors."""
        return super().perform_content_negotiation(request, force=True)


scrape = Scrape.as_view()


def answer_scrapes(get_response: View) -> View:
    """Answers ahead of other middleware, which would refuse or redirect a pod's address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.removesuffix("/") != "/metrics":
            return get_response(request)
        response: HttpResponse = scrape(request)
        if isinstance(response, Response):  # a refusal
            response.render()
        return response

    return middleware


def gauges() -> Iterator[Metric]:
    """How things stand now, by the database's clock."""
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


def counters() -> Iterator[Metric]:
    """What has happened so far."""
    observed: dict[str, Series] = defaultdict(lambda: defaultdict(list))
    for each in sums():
        observed[each.metric][each.labels].append(each)
    # Prometheus sees no increase in a series that first appears at 1.
    endings: Series = {ending: [] for ending in _ENDINGS}
    yield _counter(
        "agnus_reviews", "Reviews that ended.", ("status", "verdict"), endings | observed["reviews"]
    )
    overrides = AuditEvent.objects.filter(kind="review_overridden").count()
    yield CounterMetricFamily("agnus_overrides", "Heads that a person let past.", value=overrides)
    yield _histogram(
        "agnus_review_duration_seconds",
        "From the webhook or request to the end of a review that is done.",
        "kind",
        {("pull_request",): [], ("diff",): []} | observed["review_seconds"],
    )
    yield _histogram(
        "agnus_review_stage_seconds",
        "Time in each stage of the pipeline, for reviews that are done.",
        "stage",
        observed["stage_seconds"],
    )
    yield _counter("agnus_model_calls", "Chat requests that ended.", _MODEL, observed["calls"])
    yield _counter(
        "agnus_model_errors", "Chat requests that brought no text.", _MODEL, observed["errors"]
    )
    for direction in ("input", "output"):
        tokens = observed[f"{direction}_tokens"]
        yield _counter(f"agnus_model_{direction}_tokens", f"Tokens of {direction}.", _MODEL, tokens)
    yield _counter(
        "agnus_model_cost", "In the currency of the endpoints' prices.", _MODEL, observed["cost"]
    )


def _counter(name: str, meaning: str, labels: Sequence[str], series: Series) -> Metric:
    family = CounterMetricFamily(name, meaning, labels=labels)
    for values, parts in sorted(series.items()):
        family.add_metric(values, _total(parts))
    return family


def _histogram(name: str, meaning: str, label: str, series: Series) -> Metric:
    family = HistogramMetricFamily(name, meaning, labels=[label])
    for values, parts in sorted(series.items()):
        counts = {part.bucket: part.count for part in parts}
        so_far = accumulate(counts.get(bucket, 0) for bucket in BUCKETS)
        buckets = list(zip(map(floatToGoString, BUCKETS), so_far, strict=True))
        family.add_metric(values, buckets, _total(parts))
    return family


def _total(parts: list[Sum]) -> float:
    return float(sum(part.total for part in parts))
