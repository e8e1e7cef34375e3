import os
import re
import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.models import Connection, Job, Mode, Repository
from reviews.models import CatchUp, PullRequest
from tests.support.pull import FIXED, PROJECT, Pull

HOUR = timedelta(hours=1)


@pytest.fixture(autouse=True)
def outage(github):
    github.webhooks.held = True


def catch_up(service):
    job = enqueue("catch-up")
    service.work()
    job.refresh_from_db()
    return job.outcome


def calls_to(github, pattern):
    reads = (call.path for call in github.requests if call.method == "GET")
    return [path for path in reads if re.search(f"{pattern}$", path)]


def opened_long_ago(repository):
    pull = Pull(repository)
    dated = os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    amend = ["git", "-c", "user.name=author", "-c", "user.email=author@example.com", "commit"]
    subprocess.run([*amend, "-q", "--amend", "--no-edit"], cwd=pull.clone.path, env=dated)
    pull.push_back_to("HEAD")
    repository.pulls[pull.number].created_at = 1_600_000_000
    return pull


def test_a_missed_opening_push_and_merge_are_each_noticed_once(service):
    pull = service.open_pull()
    service.open_pull(draft=True)
    assert "Checked 1 of 1 repositories, and queued 1 review(s)." in catch_up(service)
    assert "queued 0" in catch_up(service)
    pull.push(FIXED)
    assert "queued 1" in catch_up(service)
    assert (service.outcomes, pull.state()) == (["pass", "pass"], "success")

    service.repository.merge_pull(pull.number)
    catch_up(service)
    assert not PullRequest.objects.get().open
    assert Job.objects.filter(key__startswith="merged:", state="done").count() == 1


def test_a_pull_request_from_before_connecting_takes_a_push_and_not_a_comment(service, github):
    pull = opened_long_ago(service.repository)
    pull.comment(github.author, "Any news?")
    assert "queued 0" in catch_up(service)
    pull.push(FIXED)
    assert "queued 1" in catch_up(service)


def test_what_was_pushed_while_reviews_were_off_stays_unreviewed(service, github):
    opened_long_ago(service.repository)
    for model in (Repository, Connection):
        model.objects.update(created_at=timezone.now().replace(year=2019))
    Repository.objects.update(mode=Mode.OFF)
    catch_up(service)
    assert calls_to(github, "/pulls") == []
    Repository.objects.update(mode=Mode.BLOCKING)
    service.repository.comment(github.author, 1, "Any news?")
    assert "Checked 1 of 1 repositories, and queued 0" in catch_up(service)


def test_a_failed_review_is_left_alone_but_its_status_is_cleared(service, github):
    pull = service.open_pull()
    github.faults.drop_after_applying("POST", "/statuses/")
    down = github.faults.fail("POST", "/statuses/", times=99)
    catch_up(service)
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["failed"], "pending")
    down.times = 0
    catch_up(service)
    service.work()
    assert (service.outcomes, pull.state()) == (["failed"], "error")


def test_repositories_share_the_calls_in_turn_and_a_broken_one_stops_nothing(
    service, github, monkeypatch
):
    broken, quiet, active = (service.connect(github.create_repository(PROJECT)) for _ in range(3))
    github.faults.fail("GET", f"{broken.name}/pulls", status=404, times=99)
    monkeypatch.setenv("AGNUS_CATCH_UP_CALLS", "2")
    Pull(active)
    assert catch_up(service) == (
        "Checked 1 of 3 repositories, and queued 0 review(s). 1 could not be read."
    )
    assert "queued 1" in catch_up(service)

    CatchUp.objects.update(tried_at=timezone.now() - 5 * HOUR)
    CatchUp.objects.filter(repository__name=active.name).update(tried_at=timezone.now() - HOUR)
    github.requests.clear()
    catch_up(service)
    assert calls_to(github, "/pulls")[0] == f"/repos/{active.name}/pulls"
    assert f"/repos/{quiet.name}/pulls" not in calls_to(github, "/pulls")


def test_a_rate_limit_ends_the_run_and_costs_no_turn(service, github):
    limited, _ = (service.connect(github.create_repository()) for _ in range(2))
    github.faults.secondary_limit("GET", "/pulls$")
    assert "Checked 0 of 2" in catch_up(service)
    assert calls_to(github, "/pulls") == [f"/repos/{limited.name}/pulls"]
    assert CatchUp.objects.get().tried_at < Connection.objects.latest("created_at").created_at


def test_a_long_list_is_taken_up_where_the_calls_ran_out(service, github, monkeypatch):
    old = [opened_long_ago(service.repository) for _ in range(3)]
    old[-1].push(FIXED)
    for model in (Repository, Connection):
        model.objects.update(created_at=timezone.now() - HOUR)
    for minutes, pull in zip((30, 20, 10), old, strict=True):
        service.repository.pulls[pull.number].updated_at -= minutes * 60
    github.largest_page = 2
    monkeypatch.setenv("AGNUS_CATCH_UP_CALLS", "2")
    assert ["queued 1" in catch_up(service) for _ in old] == [False, False, True]
    assert len(calls_to(github, "/commits/.*")) == 3


def test_among_2000_repositories_a_missed_push_is_found_in_one_run(service, github):
    owner = github.create_organisation()
    hosted = github.create_repository(PROJECT, organisation=owner)
    service.connect(owner)
    ours = Repository.named(hosted.name)
    alike = {"organisation": ours.organisation, "connection": ours.connection}
    Repository.objects.bulk_create(
        Repository(name=f"{owner}/quiet-{n}", forge_id=f"9000{n}", **alike) for n in range(1999)
    )
    now = timezone.now()
    CatchUp.objects.create(
        repository=ours, watched_since=now - HOUR, read_until=now - HOUR, tried_at=now + HOUR
    )
    pull = Pull(hosted)
    github.requests.clear()
    assert "of 2000 repositories, and queued 1" in catch_up(service)
    assert (pull.state(), len(calls_to(github, "/pulls"))) == ("success", 31)
