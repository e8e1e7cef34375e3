"""Whether reviews are prompt, complete and affordable."""

from collections import Counter
from itertools import pairwise

from django.db.models import Count, Min, Q
from django.utils import timezone

from agnus.jobs import Queue
from agnus.models import Job
from feedback.dashboard.counts import Trends, over_time
from feedback.dashboard.page import Cell, Chart, Figure, Page, Panel, Unit, cost, number, ratio
from feedback.dashboard.scope import Scope, rows_of
from feedback.models import DailyCount
from reviews.admin import DurationFilter
from reviews.models import Review

_MEASURES = (
    "reviews",
    "accepted",
    "incomplete",
    "timed",
    "seconds",
    "cost",
    "unpriced",
    *DailyCount.UNDER,
)
_NO_REVIEWS = (
    "No review finished in this period. Choose a longer one, or open a pull request in a "
    "connected repository."
)
_FIGURES = {
    "Review time": "Mean, with the wait",
    "Cost per review": "At the endpoints' prices",
    "Cost per accepted": "Per accepted comment",
    "Incomplete": "Reviews, failed ones too",
}


def build(scope: Scope) -> Page:
    timeline = over_time(scope, *_MEASURES)
    totals = _cells(scope, timeline.totals)
    trends = Trends(timeline, _cells)
    costs = (("Cost per review", "accent"), ("Cost per accepted", "good"))
    panels = [
        trends.panel(
            "Review time",
            "The mean time from the push or request to the posted review.",
            _NO_REVIEWS,
            Chart(kind="line", series=(("Review time", "accent"),)),
        ),
        _durations(scope, timeline.totals),
        trends.panel(
            "Cost",
            "What reviews cost in model calls, superseded ones too.",
            "Nothing was spent in this period, or the model's price is not known. Then set the "
            "endpoint's `input_price` and `output_price` in the operator's configuration.",
            Chart(kind="line", series=costs),
        ),
        trends.panel(
            "Incomplete reviews",
            "Those that failed, or could not look at everything. Each one's page says why.",
            "No review of this period was incomplete. Nothing to do.",
            Chart(kind="columns", series=(("Incomplete", "warning"),)),
        ),
    ]
    figures = [Figure(title=name, cell=totals[name], note=note) for name, note in _FIGURES.items()]
    if not scope.reach.is_everything:
        return Page(figures=figures, panels=panels)
    queue_figures, queues = _queues()
    return Page(figures=[*queue_figures, *figures], panels=[*panels, queues])


def _cells(scope: Scope, counts: Counter[str]) -> dict[str, Cell]:
    paid = scope.link(Review, dry_run__exact=0)
    done = scope.link(Review, dry_run__exact=0, status__exact="done")
    incomplete = scope.link(Review, dry_run__exact=0, verdict__exact="incomplete")
    return {
        "Review time": ratio(counts["seconds"], counts["timed"], done, Unit.SECONDS),
        "Cost per review": cost(counts["cost"], counts["unpriced"], paid, counts["reviews"]),
        "Cost per accepted": cost(counts["cost"], counts["unpriced"], paid, counts["accepted"]),
        "Incomplete": number(counts["incomplete"], incomplete),
    }


def _durations(scope: Scope, totals: Counter[str]) -> Panel:
    running_totals = [0, *(totals[name] for name in DailyCount.UNDER), totals["timed"]]
    bands = zip(DurationFilter.BANDS.items(), pairwise(running_totals), strict=True)
    return Panel(
        title="Reviews by time taken",
        note="A mean hides the slow ones.",
        empty=_NO_REVIEWS,
        chart=Chart(kind="bars", series=(("Reviews", "accent"),)),
        columns=["Time", "Reviews"],
        rows=[
            [
                Cell(value=label),
                number(
                    up_to - below,
                    scope.link(Review, dry_run__exact=0, status__exact="done", took=band),
                ),
            ]
            for (band, label), (below, up_to) in bands
        ],
    )


def _queues() -> tuple[list[Figure], Panel]:
    now = timezone.now()
    due = Q(state=Job.State.QUEUED, run_after__lte=now)
    unfinished = Job.objects.exclude(state=Job.State.DONE)

    def cells(queue: str | None) -> list[Cell]:
        found = (unfinished.filter(queue=queue) if queue else unfinished).aggregate(
            waiting=Count("pk", filter=due),
            oldest=Min("run_after", filter=due),
            **{state: Count("pk", filter=Q(state=state)) for state in ("running", "failed")},
        )
        waiting = rows_of(Job, queue=queue, state__exact="queued", run_after__lte=now)
        age = (now - found["oldest"]).total_seconds() if found["oldest"] else None
        return [
            number(found["waiting"], waiting),
            number(age, waiting, Unit.SECONDS),
            number(found["running"], rows_of(Job, queue=queue, state__exact="running")),
            number(found["failed"], rows_of(Job, queue=queue, state__exact="failed")),
        ]

    depth, age, *_ = cells(None)
    figures = [
        Figure(title="Jobs waiting", cell=depth, note="Now, in all repositories"),
        Figure(title="Longest wait", cell=age, note="Of the jobs waiting"),
    ]
    return figures, Panel(
        title="Queues",
        note="Now, for all repositories. If the wait keeps growing, add workers.",
        empty="",
        columns=["Queue", "Waiting", "Longest wait", "Running", "Failed"],
        rows=[[Cell(value=queue.value), *cells(queue)] for queue in Queue],
        wide=True,
    )
