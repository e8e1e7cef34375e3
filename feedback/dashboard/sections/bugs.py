"""The bugs that reviews caught, beside those that got past them."""

from collections import Counter

from feedback.dashboard.counts import Slice, Trends, by_repository, over_time
from feedback.dashboard.page import Cell, Chart, Figure, Page, Panel, number
from feedback.dashboard.scope import Scope
from feedback.models import EscapedBug
from reviews.models import StoredFinding

Kind = EscapedBug.Kind

_MEASURES = ("caught", *Kind.values)
_NO_BUGS = "None in this period. Choose a longer one, or merge a reviewed pull request."
_NO_ESCAPES = "No merged fix or revert in this period was traced to a reviewed pull request."
_FIGURES = {
    "Caught": "Serious, fixed before merge",
    "Escaped": "Traced from a merged fix",
    "Missed": "No finding on those lines",
    "Held back": "Found, but not posted",
    "Overruled": "Said, but merged anyway",
}


def build(scope: Scope) -> Page:
    timeline = over_time(scope, *_MEASURES)
    totals, trends = _cells(scope, timeline.totals), Trends(timeline, _cells)
    kinds = (("Missed", "bad"), ("Held back", "accent"), ("Overruled", "quiet"))
    panels = [
        trends.panel(
            "Caught and escaped",
            "By the day of the merge that held the fix. Only bugs that someone has fixed count.",
            _NO_BUGS,
            Chart(kind="columns", series=(("Caught", "good"), ("Escaped", "bad"))),
        ),
        trends.panel(
            "Escaped by kind",
            "Tracing is a guess from a fix's title and git blame, and passes over unclear cases.",
            _NO_ESCAPES,
            Chart(kind="columns", series=kinds),
        ),
        _repositories(by_repository(scope, *_MEASURES)),
    ]
    figures = [Figure(title=name, cell=totals[name], note=note) for name, note in _FIGURES.items()]
    return Page(figures=figures, panels=panels)


def _repositories(slices: list[Slice]) -> Panel:
    worst_first = sorted(slices, key=lambda each: -_escaped(each.counts))
    return Panel(
        title="Repositories",
        note="Those with the most escaped bugs first.",
        empty=_NO_BUGS,
        columns=["Repository", *_FIGURES],
        rows=[[each.name, *_cells(each.scope, each.counts).values()] for each in worst_first],
        wide=True,
    )


def _escaped(counts: Counter[str]) -> int:
    return sum(counts[kind] for kind in Kind.values)


def _cells(scope: Scope, counts: Counter[str]) -> dict[str, Cell]:
    caught = scope.link(StoredFinding, "caught_at", caught_at__isnull=False)
    return {
        "Caught": number(counts["caught"], caught),
        "Escaped": number(_escaped(counts), scope.link(EscapedBug)),
    } | {
        str(kind.label): number(counts[kind], scope.link(EscapedBug, kind__exact=kind))
        for kind in Kind
    }
