"""An outage heals itself, and one failing call costs nothing else."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.models import Job, Repository
from reviews.models import Review
from tests.support.model import error, review
from tests.support.pull import FIXED, Pull, finding


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("agnus.gateway.exchange.FIRST_BACKOFF", 0)


def follow_up(service):
    Review.objects.exclude(retry_at=None).update(retry_at=timezone.now() - timedelta(seconds=1))
    enqueue("follow-up")
    service.work()


def described(pull):
    return pull.repository.status(pull.sha)["description"]


@pytest.mark.parametrize("status", [503, 529, 429])
def test_a_review_waits_for_the_model_and_says_so(service, model, status):
    model.respond = lambda _: error(status)
    pull = service.reviewed_pull()
    assert (pull.state(), service.outcomes) == ("pending", ["queued"])
    assert described(pull).startswith("Waiting for the model.")
    assert str(status) in service.reviews[0].summary

    model.reply([finding()])
    service.work(skip_waits=True)
    assert (pull.state(), service.outcomes) == ("failure", ["fail"])


@pytest.mark.parametrize(
    "fault", [error(503), error(401), error(402)], ids=["down", "key", "credit"]
)
def test_what_ended_incomplete_is_finished_once_the_cause_is_gone(service, github, model, fault):
    model.respond = lambda _: fault
    pull = service.open_pull()
    service.work(skip_waits=True)
    assert (pull.state(), len(model.requests) <= 20) == ("error", True)

    github.requests.clear()
    follow_up(service)
    assert (service.outcomes, {each.method for each in github.requests}) == (
        ["incomplete"],
        {"GET"},
    )

    model.reply([finding()])
    follow_up(service)
    follow_up(service)
    assert (pull.state(), service.outcomes) == ("failure", ["incomplete", "fail"])
    assert ("incomplete" in pull.summary, Review.objects.exclude(retry_at=None).count()) == (
        False,
        0,
    )


def test_a_model_that_answers_nonsense_is_not_paid_again_and_again(service, model):
    model.respond = lambda _: "Sure!"
    service.reviewed_pull()
    assert [(each.verdict, each.retry_at) for each in service.reviews] == [("incomplete", None)]


def test_a_review_is_finished_once_the_base_branchs_settings_are_mended(service, github):
    repository = service.connect(github.create_repository({".agnus.yml": "ignore: [\n"}))
    pull = Pull(repository)
    service.work()
    follow_up(service)
    assert (pull.state(), service.outcomes) == ("error", ["incomplete"])
    main = repository.clone(github.maintainer)
    main.commit({".agnus.yml": "ignore: []\n"})
    main.push()
    follow_up(service)
    assert pull.state() == "success"


def test_a_review_that_the_forge_outlasted_is_taken_up_again(service, github):
    pull, fault = service.open_pull(), github.faults.fail("GET", r"/pulls/\d", times=99)
    service.work(skip_waits=True)
    assert service.outcomes == ["failed"]
    fault.times = 0
    follow_up(service)
    assert (service.outcomes, pull.state()) == (["pass"], "success")


def test_advisory_blocks_nothing_in_an_outage(service, model):
    model.respond = lambda _: error(503)
    service.connect(service.repository, mode="advisory")
    pull = service.reviewed_pull()
    assert (pull.state(), described(pull)[:23]) == ("success", "Advisory: not reviewed.")
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["incomplete"], "success")


def test_a_change_of_mode_reaches_open_pull_requests(service, model):
    model.reply([finding()])
    pull, shown = service.reviewed_pull(), []
    for mode in ("advisory", "blocking", "silent", "blocking", "off"):
        Repository.objects.update(mode=mode)
        follow_up(service)
        shown.append((pull.state(), described(pull), "blocking" in pull.summary))
    assert shown == [
        ("success", "Advisory: 1 serious finding", False),
        ("failure", "1 blocking finding", True),
        ("success", "Not enforced: reviews of this repository are silent", True),
        ("failure", "1 blocking finding", True),
        ("success", "Not enforced: reviews of this repository are off", True),
    ]


def test_turning_reviews_off_frees_a_pull_request_that_waits(service, model):
    model.respond = lambda _: error(503)
    pull = service.reviewed_pull()
    Repository.objects.update(mode="off")
    follow_up(service)
    assert pull.state() == "success"


def test_silent_and_off_post_nothing_where_there_was_no_status(service):
    service.connect(service.repository, mode="silent")
    pull = service.reviewed_pull()
    Repository.objects.update(mode="off")
    follow_up(service)
    assert (pull.state(), pull.posted) == (None, "")


def test_errors_from_graphql_cost_neither_the_summary_nor_the_verdict(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    model.reply(fixed=["B1"])
    github.faults.graphql_errors(times=2)
    pull.push(FIXED)
    service.work()
    assert (service.outcomes[-1], pull.state()) == ("pass", "success")
    assert ("Fixed since" in pull.summary, service.repository.resolved) == (True, set())
    service.work(skip_waits=True)
    assert len(service.repository.resolved) == 1


@pytest.mark.parametrize("status", [422, 500])
def test_findings_that_the_forge_will_not_take_go_in_the_summary(service, github, model, status):
    model.reply([finding()])
    message = "User can only have one pending review per pull request"
    github.faults.fail("POST", "/reviews", status=status, message=message, times=99)
    pull = service.open_pull()
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["fail"], "failure")
    assert "This divides by zero." in pull.summary


def test_the_status_follows_the_open_one_of_two_that_share_a_head(service, github, model):
    model.reply([finding()])
    failing = service.reviewed_pull()
    failing.clone.git("push", "origin", "HEAD:refs/heads/twin")
    model.reply()
    service.repository.open_pull(github.author, "twin")
    service.work()
    assert failing.state() == "failure"
    service.repository.close_pull(failing.number)
    service.work()
    assert failing.state() == "success"


def test_waiting_for_a_lock_uses_up_no_counter(service, monkeypatch):
    monkeypatch.setattr("agnus.jobs.lease.LOCK_WAIT_SECONDS", 0)
    service.reviewed_pull()
    job = Job.objects.get(name="review")
    assert (job.state, job.postponements, job.failures) == ("queued", 0, 0)
    assert "Another job holds" in service.reviews[0].summary


def test_comments_count_though_their_review_fails_later(service, github, model):
    model.reply([finding()])
    pull = service.open_pull()
    model.respond = lambda _: (
        github.faults.fail("POST", "/statuses/", times=99) and review([finding()])
    )
    service.work()
    assert (pull.state(), service.reviews[0].findings.get().shown) == ("pending", True)
