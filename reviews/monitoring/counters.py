"""What has happened so far: counters and histograms, from the observations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from agnus.models import AuditEvent
from reviews.core.report import Status
from reviews.core.result import Verdict
from reviews.monitoring.observations import BUCKETS, Sum, sums

Series = dict[tuple[str, ...], list[Sum]]

_ENDINGS = [
    *((Status.DONE, verdict) for verdict in Verdict),
    (Status.FAILED, Verdict.INCOMPLETE),
    (Status.SUPERSEDED, "none"),
]
_MODEL = ("endpoint", "model")


def counters() -> Iterator[Metric]:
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
