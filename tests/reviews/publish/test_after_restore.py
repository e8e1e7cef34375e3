from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.models import Connection, Repository
from reviews.jobs import catch_up as catching_up
from reviews.models import CatchUp, PullRequest
from reviews.publish.after_restore import note_restore
from tests.reviews.jobs.test_catch_up import catch_up
from tests.support.pull import FIXED, app, finding


@pytest.fixture(autouse=True)
def bug_and_no_lag(model, monkeypatch):
    model.reply([finding()])
    monkeypatch.setattr(catching_up, "OVERLAP", timedelta(0))


def restore_to_before_any_review():
    PullRequest.objects.all().delete()
    CatchUp.objects.all().delete()
    for model in (Repository, Connection):
        model.objects.update(created_at=timezone.now() - timedelta(days=1))
    note_restore()


@pytest.mark.parametrize("pushed_first", [False, True])
def test_a_pull_request_that_the_backup_lacks_gets_nothing_twice(service, pushed_first):
    pull = service.reviewed_pull()
    restore_to_before_any_review()
    if pushed_first:
        pull.push({"notes.txt": "More.\n"})
        service.work()
    catch_up(service)
    assert (service.outcomes, pull.places) == (["fail"], [("app.py", 2)])
    assert "/app.py#L2): This divides by zero." in pull.summary


def test_a_pull_request_in_the_backup_gets_only_the_comments_that_it_lacks(service, model):
    pull = service.reviewed_pull()
    PullRequest.objects.get().findings.all().delete()
    note_restore()
    model.reply([finding(), finding(line=9, description="This is never defined.")])
    pull.push({"app.py": app(line_2="line_1 / 0", line_9="line_1 + other()")})
    service.work()
    assert pull.places.count(("app.py", 2)) == 1
    assert ("app.py", 9) in pull.places
    assert len(pull.summaries) == 1


def test_a_resolved_comment_does_not_stand_for_a_new_finding(service, model):
    pull = service.reviewed_pull()
    model.reply(fixed=["B1"])
    pull.push(FIXED)
    service.work()
    restore_to_before_any_review()
    model.reply([finding()])
    catch_up(service)
    assert pull.places == [("app.py", 2)] * 2


def test_once_caught_up_a_first_review_takes_five_calls_again(service, github):
    service.reviewed_pull()
    restore_to_before_any_review()
    catch_up(service)
    service.open_pull()
    github.requests.clear()
    service.work()
    assert (service.outcomes, len(github.requests)) == (["fail", "fail"], 5)
