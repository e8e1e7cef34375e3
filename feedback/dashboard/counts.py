"""Reading the daily counts, showing them over time, and keeping their table small."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import TruncMonth
from django.utils import timezone

from agnus.jobs import Lease
from agnus.models import Repository
from agnus.vocabulary import counted
from feedback.dashboard.page import Cell, Chart, Panel
from feedback.dashboard.scope import Scope
from feedback.models import ConfidenceCount, DailyCount

MAX_DAYS_BY_DAY = 31
MAX_DAYS_BY_WEEK = 371

_COMPACT = """
WITH split AS (
    SELECT {keys} FROM {table} WHERE repository_id = ANY(%s) GROUP BY {keys} HAVING count(*) > 1
), parts AS (
    DELETE FROM {table} WHERE ({keys}) IN (TABLE split) RETURNING *
)
INSERT INTO {table} ({keys}, {measures}) SELECT {keys}, {sums} FROM parts GROUP BY {keys}
"""

Cells = Callable[[Scope, Counter[str]], dict[str, Cell]]  # a section's figures, by name


@dataclass(frozen=True, kw_only=True)
class Slice:
    """One step in time, or one repository."""

    name: Cell
    scope: Scope
    counts: Counter[str]


@dataclass(frozen=True, kw_only=True)
class Timeline:
    step: str  # `Day`, `Week` or `Month`
    slices: list[Slice]
    totals: Counter[str]


def over_time(scope: Scope, *measures: str) -> Timeline:
    """Steps in which nothing happened are there too."""
    days = _sums(scope, "day", measures)
    today = timezone.now().date()
    first, last = scope.since or min(days, default=today), max([today, *days])
    every_day = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    if len(every_day) <= MAX_DAYS_BY_DAY:
        step, starts = "Day", every_day
    elif len(every_day) <= MAX_DAYS_BY_WEEK:
        # Weeks end today, and a few odd days join the first: a stub would look like a slump.
        step, starts = (
            "Week",
            [first, *(day for day in every_day[4:] if (last - day).days % 7 == 6)],
        )
    else:
        step, starts = "Month", [first, *(day for day in every_day[1:] if day.day == 1)]
    slices = [
        Slice(
            name=Cell(value=since.isoformat(), label=_label(since, step)),
            scope=replace(scope, since=since, before=before),
            counts=_total([counts for day, counts in days.items() if since <= day < before]),
        )
        for since, before in pairwise([*starts, last + timedelta(days=1)])
    ]
    return Timeline(step=step, slices=slices, totals=_total(list(days.values())))


def by_repository(scope: Scope, *measures: str) -> list[Slice]:
    sums = _sums(scope, "repository", measures)
    return [
        Slice(name=Cell(value=each.name), scope=scope.of(each), counts=sums[each.pk])
        for each in Repository.objects.filter(pk__in=sums)
        if sums[each.pk]
    ]


def by_month(scope: Scope, *measures: str) -> list[Slice]:
    """Calendar months, the latest first. The period may begin inside the earliest."""
    sums = _sums(scope, TruncMonth("day"), measures)
    return [
        Slice(
            name=Cell(value=f"{month:%Y-%m}", label=_label(month, "Month")),
            scope=replace(
                scope,
                since=max(month, scope.since or month),
                before=(month + timedelta(days=31)).replace(day=1),
            ),
            counts=sums[month],
        )
        for month in sorted(sums, reverse=True)
    ]


@transaction.atomic
def compact_counts(lease: Lease | None = None) -> str:
    """Sums each repository's day into one row. Readers see the same totals throughout."""
    with connection.cursor() as cursor:
        # Otherwise a sum written during an erasure would outlive its repository.
        cursor.execute("SELECT id FROM agnus_repository FOR KEY SHARE SKIP LOCKED")
        repositories = [pk for (pk,) in cursor.fetchall()]
        cursor.execute(_compacting(ConfidenceCount, "repository_id, day, tenth"), [repositories])
        cursor.execute(_compacting(DailyCount, "repository_id, day"), [repositories])
        return f"Compacted {counted(cursor.rowcount, 'day')}."


def _compacting(counts: type[DailyCount | ConfidenceCount], keys: str) -> str:
    return _COMPACT.format(
        table=counts._meta.db_table,
        keys=keys,
        measures=", ".join(counts.MEASURES),
        sums=", ".join(f"sum({name})" for name in counts.MEASURES),
    )


def _sums(
    scope: Scope, key: str | TruncMonth, measures: tuple[str, ...]
) -> dict[Any, Counter[str]]:
    rows: QuerySet[Any] = scope.select(DailyCount, "day").values_list(key)
    summed = rows.annotate(*(Sum(name) for name in measures))
    return {each: +Counter(dict(zip(measures, sums, strict=True))) for each, *sums in summed}


def _total(counts: list[Counter[str]]) -> Counter[str]:
    return sum(counts, Counter())


def _label(day: date, step: str) -> str:
    return f"{day:%b %Y}" if step == "Month" else f"{day.day} {day:%b}"


class Trends:
    """Panels that show a section's figures at each step in time."""

    def __init__(self, timeline: Timeline, cells: Cells) -> None:
        self._step = timeline.step
        self._steps = [(each.name, cells(each.scope, each.counts)) for each in timeline.slices]

    def panel(self, title: str, note: str, empty: str, chart: Chart, *more: str) -> Panel:
        """`more` names the figures that are in its table, and not in its chart."""
        names = [*(name for name, _ in chart.series), *more]
        rows = [[step, *(cells[name] for name in names)] for step, cells in self._steps]
        columns = [self._step, *names]
        return Panel(title=title, note=note, empty=empty, chart=chart, columns=columns, rows=rows)
