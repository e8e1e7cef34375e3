import threading

import pytest

from reviews.jobs.commands import MAX_COMMENT, parse_commands
from reviews.models import Delivery
from tests.support.model import review
from tests.support.pull import finding


@pytest.mark.parametrize(
    "body",
    [
        "/agnus review",
        "  /Agnus  REVIEW\r\n",
        "Fixed now.\r\n/agnus review\r\nThanks",
        "/agnus\xa0review\xa0",
    ],
)
def test_a_command_starts_a_line(body):
    assert parse_commands(body) == [("review", "")]


@pytest.mark.parametrize(
    "body",
    [
        "> /agnus review",
        "```\n/agnus review\n```",
        "    /agnus review",
        "Try /agnus review",
        "/agnus/cli.py is the file",
        "# /agnus review\n```\n/agnus review\n```",
        pytest.param("\n/agnus".rjust(MAX_COMMENT, "a") + "es", id="cut at the limit"),
        "<!-- agnus:summary -->\n\n/agnus review",
    ],
)
def test_a_mention_of_a_command_is_none(body):
    assert parse_commands(body) == []


def test_an_argument_can_be_stored():
    assert parse_commands("/agnus dismiss a\0\ud800") == [("dismiss", "a\ufffd\ufffd")]


def test_a_replayed_command_asks_for_one_review_even_of_a_draft(service, github):
    pull = service.open_pull(draft=True)
    pull.comment(github.author, "/agnus review")
    Delivery.objects.all().delete()  # as if it came under a new delivery id
    github.redeliver()
    service.work()
    assert (service.outcomes, pull.state()) == (["pass"], "success")


def test_a_review_overtaken_by_a_command_says_nothing_twice(service, github, model):
    pull = service.open_pull()
    answering, overtaken = threading.Event(), threading.Event()

    def stall(prompt):
        model.reply([finding()])
        answering.set()
        overtaken.wait(60)
        return review([finding()])

    model.respond = stall
    with service.working_until(lambda: answering.wait(60), overtaken.set):
        pull.comment(github.author, "/agnus review")
        service.work()
        assert service.outcomes == ["running", "fail"]
    service.work(skip_waits=True)
    assert service.outcomes == ["fail", "fail"]
    assert (len(pull.inline), len(pull.summaries), pull.state()) == (1, 1, "failure")
