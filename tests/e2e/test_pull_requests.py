import secrets

import pytest

from tests.support.model import saying
from tests.support.pull import FIXED, PROJECT, Pull, app, finding
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("installation")


def test_a_pull_request_is_reviewed_then_rebased_then_fixed(installation, repository):
    model = installation.model
    model.reply([finding(replacement="line_2 = line_1 / 2")])
    pull = Pull(repository, {"app.py": app(line_2="line_1 / 0", line_30="missing")})
    assert installation.wait_for_review(pull) == "fail"
    assert pull.places == [("app.py", 2), ("app.py", 30)]
    assert ("```suggestion" in pull.posted) != pull.on_gitea
    assert "line_2 = line_1 / 2" in pull.posted
    assert pull.state() == "failure"
    (summary,) = pull.summaries

    pull.rebase({"notes.txt": "Unrelated.\n"})
    assert installation.wait_for_review(pull) == "fail"
    assert (len(model.requests), len(pull.inline), pull.state()) == (1, 2, "failure")

    model.reply(fixed=["B1"])
    pull.push(FIXED)
    assert installation.wait_for_review(pull) == "pass"
    assert ["**Resolved**" in each["body"] for each in pull.inline] == [True, True]
    assert [each["id"] for each in pull.summaries] == [summary["id"]]
    assert "Fixed since the last push" in pull.summary

    pull.push({}, amend=True)
    assert installation.wait_for_review(pull) == "pass"
    assert (len(model.requests), len(pull.forge_reviews), pull.state()) == (2, 1, "success")


def test_a_fork_is_reviewed_and_only_a_writer_can_ask_again(installation, forge, repository):
    installation.model.reply([finding()])
    pull = Pull(repository, from_fork=True)
    assert installation.wait_for_review(pull) == "fail"

    comment = pull.comment(forge.stranger, "/agnus review")
    query = "SELECT outcome FROM agnus_job WHERE state = 'done' AND key LIKE %s"
    ended = wait_until(lambda: installation.stack.sql(query, [f"%:{comment['id']}"]), "the command")
    assert ended == [("Nothing was done: commands take write access, which `stranger` lacks.",)]

    pull.comment(forge.author, "/agnus review")
    assert installation.wait_for_review(pull, 2) == "fail"
    assert len(installation.model.requests) == 2
    assert (pull.places, len(pull.summaries), pull.state()) == ([("app.py", 2)], 1, "failure")


def test_an_objection_is_answered_in_its_thread_also_after_a_push(installation, gitea):
    model = installation.model
    model.reply([finding()])
    pull = Pull(installation.repository_on(gitea))
    assert installation.wait_for_review(pull) == "fail"
    model.script(saying("hold"))
    pull.reply(gitea.author, "That is fine.")
    assert "The finding stands." in wait_until(lambda: pull.replies, "the answer")[0]

    model.reply([finding(line=3)])
    pull.push({"app.py": "# Moved down.\n" + app(line_2="line_1 / 0")})
    assert installation.wait_for_review(pull) == "fail"
    model.script(saying("withdraw"))
    pull.reply(gitea.author, "It tests the crash handler.", to=-1)
    wait_until(lambda: len(pull.replies) == 2 and pull.state() == "success", "the withdrawal")
    assert pull.inline[-1]["position"] == 3
    assert "That is fine." in model.prompts[-1]


def test_a_github_app_reviews_a_private_repository(installation, github, tmp_path):
    repository, secret = github.create_repository(PROJECT, private=True), secrets.token_hex(16)
    github.app.install(repository.owner)
    github.app.send_webhooks_to(f"{installation.stack.url}/api/webhooks/github", secret)
    (key := tmp_path / "app.pem").write_text(github.app.private_key)
    options = ["--app-id", github.app.id, "--private-key", str(key)]
    installation.connect(repository, *options, env={"AGNUS_WEBHOOK_SECRET": secret})
    installation.model.reply([finding()])
    pull = Pull(repository)
    assert installation.wait_for_review(pull) == "fail"

    installation.model.reply(fixed=["B1"])
    pull.push(FIXED)
    assert installation.wait_for_review(pull) == "pass"
    (comment,) = pull.inline
    assert comment["user"]["login"] == "agnus[bot]"
    assert "**Resolved**" in comment["body"]
