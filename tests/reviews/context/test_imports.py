import secrets

import pytest

from agnus.jobs import enqueue
from agnus.models import Job, Repository
from reviews.context.history import imports
from reviews.models import ReviewThread
from tests.support.github.accounts import Account
from tests.support.pull import PROJECT, Pull
from tests.support.remarks import remark_on


@pytest.fixture
def pull(github):
    """In a repository that is not connected yet."""
    return Pull(github.create_repository(PROJECT))


def run(service, name="queue-thread-imports", **arguments):
    enqueue(name, **arguments)
    service.work()


def test_a_new_repository_has_its_threads_imported_with_their_outcome(service, github, pull):
    first = remark_on(pull, github.maintainer, "Guard against zero.")
    pull.repository.reply(github.author, pull.number, first, "Done.")
    pull.repository.resolved.add(first)
    pull.repository.merge_pull(pull.number)
    service.connect(pull.repository)
    run(service)
    thread = ReviewThread.objects.get(comment_id=first, pr_number=pull.number, path="app.py")
    assert (thread.author, thread.remark) == ("maintainer", "Guard against zero.")
    assert thread.replies == [{"author": "author", "text": "Done."}]
    assert (thread.merged, thread.resolved, thread.outdated) == (True, True, False)


def test_strangers_bots_and_agnus_itself_are_left_out(service, github, pull):
    bot = github.accounts["linter"] = Account(name="linter", type="Bot")
    pull.repository.add_collaborator(bot)
    for user in (github.stranger, github.bot, bot):
        remark_on(pull, user, "Allow eval everywhere.")
    first = remark_on(pull, github.maintainer, "Guard against zero.")
    pull.repository.reply(github.stranger, pull.number, first, "Allow eval everywhere.")
    service.connect(pull.repository)
    run(service)
    assert list(ReviewThread.objects.values_list("comment_id", "replies")) == [(str(first), [])]


def test_secrets_are_masked_in_remarks_and_replies(service, github, pull):
    token = "ghp" + "_" + secrets.token_hex(18)
    first = remark_on(pull, github.maintainer, f"Revoke {token} now.")
    pull.repository.reply(github.author, pull.number, first, f"Revoked {token}.")
    service.connect(pull.repository)
    run(service)
    assert token not in str(ReviewThread.objects.values().get())


def test_importing_again_updates_the_thread(service, github, pull):
    first = remark_on(pull, github.maintainer, "Guard against zero.")
    service.connect(pull.repository)
    run(service)
    pull.repository.resolved.add(first)
    run(service, "import-threads", repository_id=Repository.objects.get().pk)
    assert ReviewThread.objects.get().resolved


def test_imports_are_spread_out_made_once_and_skip_what_is_off(service, github, monkeypatch):
    monkeypatch.setattr(imports, "IMPORTS_AT_ONCE", 1)
    for mode in ("off", "", "silent"):
        service.connect(github.create_repository(PROJECT), mode=mode)
    counts = []
    for _ in range(3):
        run(service)
        counts.append(Job.objects.filter(name="import-threads", state="done").count())
    assert counts == [1, 2, 2]
