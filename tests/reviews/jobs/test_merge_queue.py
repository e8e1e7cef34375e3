import pytest

from agnus.jobs import enqueue
from agnus.models import Job, Mode, Repository
from tests.support.pull import finding


@pytest.fixture
def pulls(service, model):
    """One that has failed, and one that has passed."""
    model.reply([finding()])
    failed = service.reviewed_pull()
    model.reply()
    return failed, service.reviewed_pull({"other.py": "x = 1\n"})


def status(service, sha):
    shown = service.repository.status(sha)
    return shown and (shown["state"], shown["description"])


def test_a_group_gets_the_worst_verdict_of_those_in_it_and_no_model_call(service, model, pulls):
    failed, passed = pulls
    alone = service.repository.enqueue(passed.number)
    service.work()
    behind = service.repository.enqueue(passed.number, service.repository.enqueue(failed.number))
    service.work()
    assert status(service, alone) == ("success", "#2: No findings")
    assert status(service, behind) == ("failure", "#1: 1 blocking finding")
    assert len(model.requests) == 2


@pytest.mark.parametrize("way", ["override It is urgent.", "dismiss", "advisory"])
def test_whatever_made_its_head_green_counts(service, github, pulls, way):
    failed, _ = pulls
    if way == "advisory":
        Repository.objects.update(mode=Mode.ADVISORY)
    else:
        failed.comment(github.maintainer, f"/agnus {way}")
    service.work()
    group = service.repository.enqueue(failed.number)
    service.work()
    assert status(service, group)[0] == "success"


def test_a_head_that_no_review_saw_is_not_green(service, pulls):
    _, passed = pulls
    hooks, service.repository.hooks = service.repository.hooks, []
    passed.push({"other.py": "x = 2\n"})
    service.repository.hooks = hooks
    group = service.repository.enqueue(passed.number)
    service.work()
    assert status(service, group) == ("error", "#2: Its head has not been reviewed")


def test_a_group_waits_for_a_review_under_way(service):
    pull = service.open_pull()
    with service.while_the_model_answers():
        group = service.repository.enqueue(pull.number)
        service.work()
        assert status(service, group)[0] == "pending"
    service.work(skip_waits=True)
    assert status(service, group)[0] == "success"


def test_a_lost_delivery_is_caught_up_once(service, pulls):
    service.repository.hooks.clear()
    group = service.repository.enqueue(pulls[1].number)
    for _ in range(2):
        enqueue("catch-up")
        service.work()
    assert [each["state"] for each in service.repository.statuses[group]] == ["success"]


def test_a_group_that_has_left_the_queue_gets_nothing(service, pulls):
    remote = service.repository
    group = remote.enqueue(pulls[1].number)
    remote.git(
        "update-ref", "-d", remote.git("for-each-ref", "--format=%(refname)", "--points-at", group)
    )
    service.work(skip_waits=True)
    assert (status(service, group), Job.objects.get(name="merge-group").state) == (None, "done")


def test_an_overridden_one_ahead_that_has_merged_holds_none_back(service, github, model):
    model.reply([finding()])
    failed = service.reviewed_pull()
    model.reply()
    passed = service.reviewed_pull({"other.py": "x = 1\n"})
    failed.comment(github.maintainer, "/agnus override It is urgent.")
    service.work()
    ahead = service.repository.enqueue(failed.number)
    service.work()
    behind = service.repository.enqueue(passed.number, ahead)
    service.repository.merge_pull(failed.number)
    service.work()
    assert service.repository.status(behind)["state"] == "success"
