"""What a platform lead asks: is it worth it, and does it get in the way?"""

from collections import Counter

from feedback.dashboard.counts import Slice, by_month, by_repository
from feedback.dashboard.page import Cell, Figure, Page, Panel, Unit, cost, number, ratio
from feedback.dashboard.scope import Scope
from feedback.models import EscapedBug
from reviews.models import Override, Review, StoredFinding

_MEASURES = (
    *("reviews", "caught", "dismissed", "overrides", "timed", "seconds", "spend", "unpriced"),
    *EscapedBug.Kind.values,
)
_NOTHING = "Nothing was reviewed in this period. Choose a longer one."
_FIGURES = {
    "Bugs fixed before merge": "Serious ones that Agnus found",
    "Blockers dismissed": "Overruled one by one",
    "Overrides": "Heads let past, skips too",
    "Escaped bugs": "Traced from a merged fix",
    "Time to review": "Mean, with the wait",
    "Total spend": "On every request to a model",
}


def build(scope: Scope) -> Page:
    months = by_month(scope, *_MEASURES)
    totals = _cells(scope, sum((each.counts for each in months), Counter()))
    repositories = sorted(
        by_repository(scope, *_MEASURES), key=lambda each: -each.counts["reviews"]
    )
    note = "Choose a repository above to see its own months."
    return Page(
        figures=[Figure(title=name, cell=totals[name], note=why) for name, why in _FIGURES.items()],
        panels=[
            _table("By month", "Month", note, months),
            _table("By repository", "Repository", "The busiest first.", repositories),
        ],
    )


def _table(title: str, first: str, note: str, slices: list[Slice]) -> Panel:
    return Panel(
        title=title,
        note=note,
        empty=_NOTHING,
        columns=[first, "Reviews", *_FIGURES],
        rows=[[each.name, *_cells(each.scope, each.counts).values()] for each in slices],
        wide=True,
    )


def _cells(scope: Scope, counts: Counter[str]) -> dict[str, Cell]:
    done = scope.link(Review, dry_run__exact=0, status__exact="done")
    caught = scope.link(StoredFinding, "caught_at", caught_at__isnull=False)
    dismissed = scope.link(
        StoredFinding, shown__exact=1, severity__in="critical,error", dismissed_by__gt=""
    )
    escaped = sum(counts[kind] for kind in EscapedBug.Kind.values)
    return {
        "Reviews": number(counts["reviews"], done),
        "Bugs fixed before merge": number(counts["caught"], caught),
        "Blockers dismissed": number(counts["dismissed"], dismissed),
        "Overrides": number(counts["overrides"], scope.link(Override, through="pull__")),
        "Escaped bugs": number(escaped, scope.link(EscapedBug)),
        "Time to review": ratio(counts["seconds"], counts["timed"], done, Unit.SECONDS),
        "Total spend": cost(counts["spend"], counts["unpriced"], scope.link(Review)),
    }
