import pytest

from agnus.jobs import enqueue
from agnus.models import Job
from tests.support.pull import FIXED, app


@pytest.fixture
def paused(service, github):
    pull = service.reviewed_pull()
    pull.comment(github.author, "/agnus pause")
    service.work()
    return pull


def test_no_paused_head_is_reviewed_or_green_until_it_resumes(service, github, model, paused):
    assert paused.state() == "pending"
    for line in ("2", "3"):
        paused.push({"app.py": app(line_2=f"line_1 / {line}")})
        paused.comment(github.author, "/agnus review")
        enqueue("catch-up")
        service.work(skip_waits=True)
        assert "Paused by author" in paused.repository.status(paused.sha)["description"]
    assert (paused.state(), len(model.requests)) == ("pending", 1)
    paused.comment(github.maintainer, "/agnus resume")
    service.work(skip_waits=True)
    assert (paused.state(), len(model.requests)) == ("success", 2)


def test_resuming_an_unchanged_head_brings_its_verdict_back(service, github, model, paused):
    paused.comment(github.author, "/agnus resume")
    service.work()
    assert (paused.state(), len(model.requests)) == ("success", 1)
    Job.objects.filter(arguments__verb="pause").update(state="queued")  # as after a lost lease
    service.work()
    assert paused.state() == "success"


def test_a_review_under_way_does_not_turn_it_green(service, github):
    pull = service.open_pull()
    with service.while_the_model_answers():
        pull.comment(github.author, "/agnus pause")
        service.work()
    assert pull.state() == "pending"


def test_an_override_gets_past_it(service, github, paused):
    paused.push(FIXED)
    paused.comment(github.maintainer, "/agnus override The site is down.")
    service.work(skip_waits=True)
    assert paused.state() == "success"


def test_a_stranger_pauses_nothing(service, github):
    pull = service.reviewed_pull()
    pull.comment(github.stranger, "/agnus pause")
    service.work()
    assert pull.state() == "success"


def test_a_push_back_to_a_head_that_had_passed_is_not_green(service, github):
    pull = service.reviewed_pull()
    passed = pull.sha
    pull.push(FIXED)
    pull.comment(github.author, "/agnus pause")
    service.work(skip_waits=True)
    pull.push({"app.py": app(line_3="7")})
    service.work(skip_waits=True)
    pull.push_back_to(passed)
    service.work(skip_waits=True)
    assert pull.state() == "pending"


def test_another_base_ends_an_override_while_it_is_paused(service, github, paused):
    paused.comment(github.maintainer, "/agnus override It is urgent.")
    service.work()
    paused.clone.git("push", "origin", "origin/main:refs/heads/release")
    paused.repository.retarget_pull(paused.number, "release")
    service.work(skip_waits=True)
    assert paused.state() == "pending"


def test_a_draft_no_longer_says_paused_once_it_resumes(service, github):
    pull = service.open_pull(draft=True)
    for verb in ("pause", "resume"):
        pull.comment(github.author, f"/agnus {verb}")
        service.work()
    assert pull.repository.status(pull.sha)["description"] == "Waiting for the review"
