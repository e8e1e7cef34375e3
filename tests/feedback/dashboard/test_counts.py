from collections import Counter
from datetime import timedelta
from importlib import import_module

import pgtrigger
import pytest
from django.db import connection
from django.utils import timezone

from agnus.models import Repository
from agnus.models.reach import EVERYTHING
from agnus.repositories.erase import erase_repository
from feedback.dashboard.counts import compact_counts, over_time
from feedback.dashboard.metrics import Activity, measure
from feedback.dashboard.scope import Scope
from feedback.models import ConfidenceCount, DailyCount, Judgement
from feedback.signals.record import set_withdrawn
from reviews.models import Review, StoredFinding
from tests.feedback.dashboard.made_up import history
from tests.support.learning import stored_finding, vote


def totals(*measures):
    return over_time(Scope(reach=EVERYTHING), *(measures or DailyCount.MEASURES)).totals


def test_a_vote_counts_at_once_and_moves_when_changed_or_withdrawn(repository):
    row, measures = stored_finding(repository), ("signalled", "accepted", "rejected")
    vote(row, "rejected")
    assert totals(*measures) == {"signalled": 1, "rejected": 1}
    vote(row, "accepted")
    assert totals(*measures) == {"signalled": 1, "accepted": 1}
    for signal in row.signals.all():
        set_withdrawn(signal, True)
    assert totals(*measures) == {}


def test_a_finding_counts_only_while_it_is_posted(repository):
    vote(stored_finding(repository), "accepted")
    StoredFinding.objects.update(shown=False)
    assert totals("comments", "signalled") == {}
    StoredFinding.objects.update(shown=True)
    assert totals("comments", "signalled") == {"comments": 1, "signalled": 1}
    Review.objects.all().delete()
    assert totals() == {}


def test_a_review_brings_its_time_and_cost(repository):
    review = Review.objects.create(repository=repository)
    review.update(stored_result={"receipt": {"cost": 0.25}})
    end = review.created_at + timedelta(seconds=120)
    review.update(status="done", verdict="incomplete", finished_at=end)
    ones = dict.fromkeys(["reviews", "incomplete", "timed", "under_300s"], 1)
    assert totals() == ones | {"cost": 0.25, "seconds": 120}


def from_rows(since):
    judged = Judgement.objects.filter(judged_at__gte=since)
    counts = Counter(judged.values_list("outcome", flat=True))
    reviews = Review.objects.filter(created_at__gte=since, status="done", dry_run=False)
    comments = StoredFinding.objects.filter(created_at__gte=since, shown=True)
    bands = Counter(
        "unscored" if each is None else f"0.{min(round(each * 100) // 10, 9)}"
        for each in judged.filter(outcome="accepted").values_list("confidence", flat=True)
    )
    return Activity.of(counts + Counter(reviews=reviews.count(), comments=comments.count())), bands


def test_counts_and_the_metrics_api_agree_with_the_rows_after_edits_and_compaction(db):
    history(findings=400, days=6)
    Judgement.objects.filter(outcome="ignored").update(outcome="accepted", judged_at=timezone.now())
    Judgement.objects.filter(confidence__lt=0.6).update(confidence=1)
    Review.objects.filter(pk__in=Review.objects.all()[:10]).delete()
    before = totals()
    compact_counts()
    assert totals() == pytest.approx(before)
    for hours in (1, 31, 80, 1000):
        since = timezone.now() - timedelta(hours=hours)
        found = measure(Repository.objects.all(), since)
        bands = {each.bucket.split("-")[0]: each.accepted for each in found.by_confidence}
        assert (found.totals, +Counter(bands)) == from_rows(since)
        assert sum(each.comments for each in found.by_repository) == found.totals.comments
    assert Activity.of(totals()) == found.totals
    for rows in (
        DailyCount.objects.values("repository", "day"),
        ConfidenceCount.objects.values("repository", "day", "tenth"),
    ):
        assert rows.count() == rows.distinct().count()


def test_the_migration_counts_what_was_there_before_it(db):
    history(findings=200)
    before = totals(*DailyCount.MEASURES[: DailyCount.MEASURES.index("caught")])
    DailyCount.objects.all().delete()
    with connection.cursor() as cursor:
        cursor.execute("".join(import_module("feedback.migrations.0005_counting").SO_FAR))
    assert totals() == pytest.approx(before)


def test_the_database_has_the_declared_triggers_and_no_others(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT tgname FROM pg_trigger WHERE NOT tgisinternal")
        installed = {name for (name,) in cursor.fetchall()}
    assert installed == {trigger.get_pgid(model) for model, trigger in pgtrigger.registered()}


def test_an_erased_repository_leaves_no_counts(db):
    erased, kept = history(findings=100)
    erase_repository(erased, actor="maintainer")
    for counts in (DailyCount, ConfidenceCount):
        assert set(counts.objects.values_list("repository", flat=True)) == {kept.pk}


@pytest.mark.parametrize(("days", "step"), [(31, "Day"), (32, "Week"), (372, "Month")])
def test_steps_widen_with_the_period_and_cover_it_without_gaps(db, days, step):
    today = timezone.now().date()
    timeline = over_time(Scope(reach=EVERYTHING, since=today - timedelta(days=days - 1)), "reviews")
    covered = sum((each.scope.before - each.scope.since).days for each in timeline.slices)
    assert (timeline.step, covered) == (step, days)
