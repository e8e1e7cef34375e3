from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from agnus.forges.github.api import GitHubApi
from agnus.forges.github.client import Client
from agnus.models import Job
from reviews.models import StoredFinding
from tests.support.pull import BUGGY, FIXED, app, finding

REVIEW, SUMMARY = "/reviews$", "/issues/.*/comments$"


@pytest.fixture(autouse=True)
def model_finds_a_bug(model):
    model.reply([finding()])


@pytest.mark.parametrize("path", [REVIEW, SUMMARY])
@pytest.mark.parametrize("push_between", [False, True])
def test_a_write_whose_answer_was_lost_is_not_repeated(
    service, github, path, push_between, monkeypatch
):
    monkeypatch.setattr(Client, "edits_review_texts", path == REVIEW)  # else as on other forges
    github.faults.drop_after_applying("POST", path)
    pull = service.reviewed_pull()
    first = pull.sha
    assert pull.state() == "pending"
    # The forge may still be at work on it.
    assert Job.objects.get(name="review").run_after > timezone.now() + timedelta(seconds=15)
    if push_between:
        pull.push({"notes.txt": "More.\n"})
    service.work(skip_waits=True)
    assert len(pull.inline) == len(pull.forge_reviews) == len(pull.summaries) == 1
    assert (pull.state(), pull.sha[:7] in pull.summary) == ("failure", True)
    assert pull.state(first) != "pending"


def test_no_connection_is_held_while_the_forge_is_called(service, github, monkeypatch):
    held, send = set(), GitHubApi._send

    def watched(*arguments):
        held.add(connection.connection)
        return send(*arguments)

    service.open_pull()
    monkeypatch.setattr(GitHubApi, "_send", watched)
    github.faults.drop_after_applying("POST", SUMMARY)
    service.work(skip_waits=True)
    assert held == {None}


def test_a_strangers_copy_of_our_marker_is_not_counted(service, github):
    github.faults.fail("POST", REVIEW)
    github.faults.fail("POST", SUMMARY)
    pull = service.reviewed_pull()
    copy = {"path": "app.py", "line": 2, "body": f"<!-- agnus:{StoredFinding.objects.get().pk} -->"}
    sent = {"event": "COMMENT", "body": "A review", "comments": [copy]}
    service.repository.pulls[pull.number].review(github.stranger, sent)
    pull.comment(github.stranger, "<!-- agnus:summary -->")
    service.work(skip_waits=True)
    assert [each["user"]["login"] for each in pull.inline] == ["stranger", "agnus"]
    assert "1 blocking finding" in pull.summary


def test_a_deleted_summary_comes_back_and_a_deleted_comment_does_not(service, model):
    pull = service.reviewed_pull()
    service.repository.pulls[pull.number].comments.clear()
    service.repository.pulls[pull.number].inline.clear()
    model.reply(fixed=["B1"])
    pull.push(FIXED)
    service.work()
    assert "Fixed since" in pull.summary
    assert (pull.inline, pull.state()) == ([], "success")


def test_comments_that_the_forge_will_not_anchor_go_into_the_summary(service, github):
    github.faults.fail("POST", REVIEW, status=422, message="Line could not be resolved")
    pull = service.reviewed_pull()
    assert (pull.inline, pull.state()) == ([], "failure")
    assert "This divides by zero." in pull.summary


def test_a_finding_outside_the_diff_goes_into_the_summary(service, model):
    model.reply([finding(end_line=20), finding(line=30, description="The total is never read.")])
    pull = service.reviewed_pull()
    assert [path for path, _ in pull.places] == ["app.py"]
    assert "/app.py#L30): The total is never read." in pull.summary


def test_comments_reach_renamed_files_and_paths_with_spaces(service, model):
    model.reply([finding(file="new näme.py")])
    pull = service.reviewed_pull({"app.py": None, "new näme.py": BUGGY["app.py"]})
    assert pull.places == [("new näme.py", 2)]


def test_a_suggestion_may_hold_a_fence(service, model):
    model.reply([finding(replacement='line_2 = "```"')])
    assert '\n````suggestion\nline_2 = "```"\n````' in service.reviewed_pull().posted


def test_model_text_stays_text_and_shows_no_confidence(service, model):
    text = "Ask @maintainer ![x](x.png) <img src=x.png>\n/close\n[Confidence: 0.93]"
    model.reply([finding(line=n, description=text, suggestion=text) for n in (2, 30)], text)
    posted = service.reviewed_pull().posted
    assert posted.count("maintainer") >= 5
    active = ["@maintainer", "![", "<img", "\n/close", "0.93", "onfidence"]
    assert [each for each in active if each in posted] == []


def test_later_pushes_do_not_let_held_back_remarks_through(service, model):
    lines = range(2, 40, 5)
    remarks = [finding(line=n, severity="warning", description=f"Rename line_{n}.") for n in lines]
    model.reply(remarks)
    pull = service.reviewed_pull({"app.py": app(**{f"line_{n}": -n for n in lines})})
    pull.push({"notes.txt": "More.\n"})
    service.work()
    assert (len(pull.inline), pull.state()) == (5, "success")


def test_the_longest_text_fits_the_forges_limits(service, model):
    text = "<" * 70_000
    model.reply([finding(description=text, suggestion=text, replacement="`" * 70_000)], text)
    pull = service.reviewed_pull()
    assert (len(pull.inline), len(pull.summaries), pull.state()) == (1, 1, "failure")


def test_a_second_pull_request_cannot_turn_a_failing_commit_green(service, github, model):
    model.reply([finding()])
    pull = service.reviewed_pull()
    branch = pull.clone.git("branch", "--show-current")
    pull.clone.git("push", "origin", "origin/main:refs/heads/other")
    model.reply()
    service.repository.open_pull(github.author, branch, base="other")
    service.work()
    assert (service.outcomes, pull.state()) == (["fail", "pass"], "failure")
