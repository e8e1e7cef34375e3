"""How the team judges its comments, over time and by repository."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time
from typing import Any, Self

from django.db.models import Count, Q, QuerySet, Sum
from pydantic import BaseModel

from agnus.models import Repository
from feedback.models import ConfidenceCount, DailyCount, Judgement
from reviews.models import Review, StoredFinding


class Tally(BaseModel):
    accepted: int
    rejected: int
    ignored: int
    acceptance_rate: float | None  # of accepted and rejected; None where there are neither

    @classmethod
    def of(cls, counts: Counter[str], **more: Any) -> Self:
        accepted, rejected = counts["accepted"], counts["rejected"]
        rates = {
            "acceptance_rate": _ratio(accepted, accepted + rejected),
            "comments_per_review": _ratio(counts["comments"], counts["reviews"]),
        }
        values = {name: counts[name] for name in cls.model_fields} | rates | more
        return cls.model_validate(values)


class Activity(Tally):
    reviews: int
    comments: int
    comments_per_review: float | None


class Day(Activity):
    date: date


class RepositoryActivity(Activity):
    repository: str


class ConfidenceBucket(Tally):
    bucket: str  # `0.7-0.8`, or `unscored`


class Metrics(BaseModel):
    series: list[Day]
    totals: Activity
    by_repository: list[RepositoryActivity]
    by_confidence: list[ConfidenceBucket]


def measure(repositories: QuerySet[Repository], since: datetime | None) -> Metrics:
    """Whole days come from the daily counts. The rest of the first day is counted row by row."""
    names = dict(repositories.values_list("pk", "name"))
    ours = Q(repository__in=names)
    sums = _Sums()
    if since:
        first_day = since.astimezone(UTC).date()
        sums.add_rows(ours, since, first_day)
        ours &= Q(day__gt=first_day)
    sums.add_counts(ours)
    by_name = {names[pk]: counts for pk, counts in sums.by_repository.items()}
    by_bucket = {_bucket(tenth): counts for tenth, counts in sums.by_tenth.items()}
    return Metrics(
        series=[Day.of(counts, date=day) for day, counts in _listed(sums.by_day)],
        totals=Activity.of(sum(sums.by_day.values(), Counter())),
        by_repository=[RepositoryActivity.of(n, repository=name) for name, n in _listed(by_name)],
        by_confidence=[ConfidenceBucket.of(n, bucket=name) for name, n in _listed(by_bucket)],
    )


class _Sums:
    def __init__(self) -> None:
        self.by_day: dict[date, Counter[str]] = defaultdict(Counter)
        self.by_repository: dict[int, Counter[str]] = defaultdict(Counter)
        self.by_tenth: dict[int, Counter[str]] = defaultdict(Counter)

    def add_counts(self, chosen: Q) -> None:
        days, outcomes = DailyCount.objects.filter(chosen), ConfidenceCount.MEASURES
        activity = ("reviews", "comments", *outcomes)
        _add(self.by_day, days, "day", activity)
        _add(self.by_repository, days, "repository", activity)
        _add(self.by_tenth, ConfidenceCount.objects.filter(chosen), "tenth", outcomes)

    def add_rows(self, chosen: Q, since: datetime, day: date) -> None:
        """These conditions are those of the triggers that keep the counts."""
        period = (since, datetime.combine(day, time.max, UTC))
        judged = Judgement.objects.filter(chosen, judged_at__range=period).exclude(outcome="")
        for pk, outcome, confidence, n in _counts(judged, "repository", "outcome", "confidence"):
            self.by_tenth[_tenth(confidence)][outcome] += n
            self.by_repository[pk][outcome] += n
            self.by_day[day][outcome] += n
        created: dict[str, QuerySet[Any]] = {
            "reviews": Review.objects.filter(status="done", dry_run=False),
            "comments": StoredFinding.objects.filter(shown=True),
        }
        for what, rows in created.items():
            for pk, n in _counts(rows.filter(chosen, created_at__range=period), "repository"):
                self.by_repository[pk][what] += n
                self.by_day[day][what] += n


def _add(
    groups: dict[Any, Counter[str]], rows: QuerySet[Any], key: str, measures: tuple[str, ...]
) -> None:
    for each, *sums in rows.values_list(key).annotate(*(Sum(name) for name in measures)):
        groups[each].update(dict(zip(measures, sums, strict=True)))


def _counts(rows: QuerySet[Any], *keys: str) -> list[tuple[Any, ...]]:
    return list(rows.values_list(*keys).annotate(n=Count("*")))


def _listed(groups: dict[Any, Counter[str]]) -> list[tuple[Any, Counter[str]]]:
    return sorted((key, counts) for key, counts in groups.items() if counts.total())


def _tenth(confidence: float | None) -> int:
    if confidence is None:
        return ConfidenceCount.UNSCORED
    # The small addition keeps 0.7 * 10 from landing just under 7.
    return min(int(confidence * 10 + 1e-9), 9)


def _bucket(tenth: int) -> str:
    if tenth == ConfidenceCount.UNSCORED:
        return "unscored"
    return f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}"


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
