"""How the team judges the comments that it gets."""

from collections import Counter

from feedback.dashboard.counts import Slice, Trends, by_repository, over_time
from feedback.dashboard.metrics import Activity
from feedback.dashboard.page import Cell, Chart, Figure, Page, Panel, Unit, number, ratio
from feedback.dashboard.scope import Scope
from feedback.models import Judgement, Outcome
from reviews.models import Review, StoredFinding

_MEASURES = ("reviews", "comments", "signalled", *Outcome.values)
_NO_SIGNALS = (
    "No signals in this period. React to a comment with a thumb, reply `/agnus accept` or "
    "`/agnus dismiss`, or merge a reviewed pull request."
)
_NO_COMMENTS = (
    "No comments in this period. Choose a longer one, or open a pull request in a connected "
    "repository."
)
_FIGURES = {
    "Acceptance rate": "Of accepted and rejected",
    "Accepted": "By a vote or a fix",
    "Rejected": "By a vote",
    "Comments": "Posted",
    "Comments per review": "Dry runs left out",
    "With a signal": "Of the comments posted",
}


def build(scope: Scope) -> Page:
    timeline = over_time(scope, *_MEASURES)
    totals = _cells(scope, timeline.totals)
    trends = Trends(timeline, _cells)
    outcomes = (("Accepted", "good"), ("Rejected", "bad"), ("Ignored", "quiet"))
    panels = [
        trends.panel(
            "Accepted and rejected",
            "By the day of the deciding signal. Ignored: left as it was at the merge.",
            _NO_SIGNALS,
            Chart(kind="columns", series=outcomes),
        ),
        trends.panel(
            "Acceptance rate",
            "Accepted, of those accepted or rejected.",
            _NO_SIGNALS,
            Chart(kind="line", series=(("Acceptance rate", "good"),)),
            *("Accepted", "Rejected"),
        ),
        trends.panel(
            "Comments per review",
            "Findings posted inline or in the summary.",
            _NO_COMMENTS,
            Chart(kind="line", series=(("Comments per review", "accent"),)),
            *("Comments", "Reviews"),
        ),
        trends.panel(
            "Comments with a signal",
            "A vote or an outcome at merge, by the day of the comment. The latest days lag.",
            _NO_COMMENTS,
            Chart(kind="line", series=(("With a signal", "accent"),)),
            *("Signalled", "Comments"),
        ),
        _repositories(by_repository(scope, *_MEASURES)),
    ]
    figures = [Figure(title=name, cell=totals[name], note=note) for name, note in _FIGURES.items()]
    return Page(figures=figures, panels=panels)


def _repositories(slices: list[Slice]) -> Panel:
    names = ["Reviews", "Comments", "Comments per review", "Accepted", "Rejected", "Ignored"]
    names += ["Acceptance rate", "With a signal"]
    busiest_first = sorted(slices, key=lambda each: -each.counts["comments"])
    rows = [(each.name, _cells(each.scope, each.counts)) for each in busiest_first]
    return Panel(
        title="Repositories",
        note="Those with the most comments first.",
        empty=_NO_COMMENTS,
        columns=["Repository", *names],
        rows=[[name, *(cells[each] for each in names)] for name, cells in rows],
        wide=True,
    )


def _cells(scope: Scope, counts: Counter[str]) -> dict[str, Cell]:
    activity = Activity.of(counts)
    reviews = scope.link(Review, status__exact="done", dry_run__exact=0)
    comments = scope.link(StoredFinding, shown__exact=1)
    signalled = scope.link(Judgement, "finding__created_at", finding__shown__exact=1)
    decided = scope.link(Judgement, "judged_at", outcome__in="accepted,rejected")
    return {
        "Reviews": number(activity.reviews, reviews),
        "Comments": number(activity.comments, comments),
        "Comments per review": number(activity.comments_per_review, comments, Unit.DECIMAL),
        "Acceptance rate": number(activity.acceptance_rate, decided, Unit.SHARE),
        "Signalled": number(counts["signalled"], signalled),
        "With a signal": ratio(counts["signalled"], activity.comments, signalled, Unit.SHARE),
    } | {
        each.title(): number(counts[each], scope.link(Judgement, "judged_at", outcome__exact=each))
        for each in Outcome.values
    }
