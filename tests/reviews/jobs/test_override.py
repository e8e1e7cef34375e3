import re

import pytest

from agnus.jobs import enqueue
from agnus.models import AuditEvent
from feedback.models import Judgement, Signal
from reviews.models import Override
from tests.support.model import error
from tests.support.pull import PROJECT, Pull, app, finding

OVERRIDE = "/agnus override Checkout is down"


def test_an_override_turns_a_waiting_head_green_and_it_stays_so(service, github, model):
    model.respond = lambda _: error(429, retry_after=600)
    pull = service.reviewed_pull()
    pull.comment(github.maintainer, OVERRIDE)
    service.work()
    said = f"Overridden by {github.maintainer.name}: Checkout is down"
    assert (pull.state(), service.repository.status(pull.sha)["description"]) == ("success", said)
    assert f"`{github.maintainer.name}` overrode the review of {pull.sha[:7]}" in pull.answers[0]
    assert AuditEvent.objects.get(kind="review_overridden").details["state"] == "queued"

    model.reply([finding()])
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state(), len(pull.inline)) == (["fail"], "success", 1)


def test_it_holds_for_one_head_and_teaches_nothing(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    pull.comment(github.author, OVERRIDE)
    service.work()
    pull.push({"other.py": "x = 1\n"})
    service.work()
    assert pull.state() == "failure"
    pull.comment(github.author, OVERRIDE)
    service.work()
    service.repository.merge_pull(pull.number)
    service.work()
    assert (Override.objects.count(), Signal.objects.count()) == (2, 0)


def test_who_may_not_override_is_told_once(service, github, model):
    settings = f"override_by: ['@{github.maintainer.name}', coder]\nagent_accounts: [coder]\n"
    repository = service.connect(github.create_repository(PROJECT | {".agnus.yml": settings}))
    repository.add_collaborator(coder := github.create_user("coder"))
    model.reply([finding()])
    pull = Pull(repository)
    for user in (github.stranger, github.stranger, github.author, coder):
        pull.comment(user, OVERRIDE)
    pull.comment(github.maintainer, "/agnus override")
    service.work()
    causes = ["write access", "that is for", "a bot or an agent", "Give a reason"]
    assert [c in answer for c, answer in zip(causes, pull.answers, strict=True)] == [True] * 4
    assert pull.state() == "failure"


def test_a_push_that_slips_in_after_the_comment_is_not_overridden(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    pull.comment(github.maintainer, OVERRIDE)
    pull.push({"app.py": app(line_2="line_1 / 0", line_9="0")})
    service.work()
    assert (pull.state(), "Comment again" in pull.answers[0]) == ("failure", True)


@pytest.mark.parametrize("command", ["/agnus help", "/agnus", "/agnus dance"])
def test_help_and_an_unknown_command_get_the_list(service, github, command):
    pull = service.open_pull(draft=True)
    pull.comment(github.author, command)
    service.work()
    assert ["/agnus override REASON" in each for each in pull.answers] == [True]


def test_each_command_of_a_comment_acts_and_later_is_no_rejection(service, github, model):
    model.reply([finding(), finding(line=3, description="The name is never read again.")])
    pull = service.reviewed_pull()
    first, second = (re.search("/agnus dismiss \\w+", each["body"])[0] for each in pull.inline)
    pull.comment(github.maintainer, f"{first} wrong\n{second} Later, in the next release")
    service.work()
    assert (pull.state(), len(pull.answers)) == ("success", 2)
    assert [(each.outcome, each.reason) for each in Judgement.objects.all()] == [
        ("rejected", "wrong")
    ]


def test_comments_of_two_kinds_with_one_id_are_kept_apart(service, github, model):
    model.reply([finding(), finding(line=3, description="The name is never read again.")])
    pull, github.webhooks.held = service.reviewed_pull(), True
    first = pull.inline[0]["id"]
    reply = service.repository.reply(github.maintainer, pull.number, first, "/agnus accept")
    pull.comment(github.maintainer, "/agnus dismiss wrong")["id"] = reply["id"]
    enqueue("catch-up")
    service.work()
    assert [each.signal for each in Signal.objects.all()] == ["accepted"]
    assert sum("which finding" in each for each in pull.answers) == 1


def test_a_command_sent_while_agnus_was_down_is_found_once(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    pull.comment(github.author, "/agnus help")
    github.webhooks.held = True
    pull.comment(github.author, "/agnus dismiss wrong")
    for _ in range(2):
        enqueue("catch-up")
        service.work()
    assert (pull.state(), len(pull.answers)) == ("success", 2)
