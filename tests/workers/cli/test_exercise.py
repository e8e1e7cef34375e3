import pytest

from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.models import Job, Repository
from agnus.repositories.connect import connect
from feedback.models import Signal
from reviews.models import Review
from tests.support.model import review, saying
from tests.support.pull import PROJECT
from workers.doctor import exercise

STEPS = ["author", "open", "webhook", "review", "reply", "fix", "resolve", "clean up"]


@pytest.fixture
def connected(service, monkeypatch):
    """Jobs run whenever the exercise waits."""
    monkeypatch.setattr(exercise, "sleep", lambda _: service.work())
    monkeypatch.setattr(exercise, "REVIEW_SECONDS", 60)
    monkeypatch.setattr(exercise, "REPLY_SECONDS", 0)

    def on(forge, **options):
        repository = forge.create_repository(PROJECT)
        connect(repository.url, kind=ForgeKind(forge.kind), token=forge.bot.token, **options)
        return repository

    return on


def outcome(repository, user=None):
    checks = exercise.exercise(repository.name, (user or repository.forge.author).token)
    return {each.subject: each for each in checks}


def branches(repository):
    return repository.clone(repository.forge.author).git("ls-remote", "--heads").split()[1::2]


@pytest.mark.parametrize("kind", list(map(str, ForgeKind)))
def test_every_step_passes_and_nothing_is_left(kind, request, connected, model):
    repository = connected(request.getfixturevalue(kind))
    model.respond = lambda prompt: (
        saying("answer", "It fails.") if "the one to answer" in prompt else review()
    )
    checks = outcome(repository)
    assert {name: each.message for name, each in checks.items() if not each.passed} == {}
    assert list(checks) == STEPS
    assert [name for name, each in checks.items() if each.warning] == ["reply", "resolve"] * (
        kind == "gitea"
    )
    assert branches(repository) == ["refs/heads/main"]
    assert repository.pull(1)["state"] == "closed"
    assert (Review.objects.count(), Signal.objects.count()) == (0, 0)
    assert not Job.objects.exclude(last_error="").exists()


def test_a_lost_webhook_is_named_and_the_branches_still_go(connected, github, monkeypatch):
    monkeypatch.setattr(exercise, "WEBHOOK_SECONDS", 0)
    repository = connected(github)
    repository.hooks.clear()
    checks = outcome(repository)
    assert [(name, each.passed) for name, each in checks.items()][2:] == [
        ("webhook", False),
        ("clean up", True),
    ]
    assert "/api/webhooks/github" in checks["webhook"].message
    assert branches(repository) == ["refs/heads/main"]


@pytest.mark.parametrize(("user", "cause"), [("bot", "never answers"), ("stranger", "may write")])
def test_the_author_must_be_another_person_who_can_push(connected, github, user, cause):
    (check,) = outcome(connected(github), getattr(github, user)).values()
    assert (check.passed, cause in check.message) == (False, True)


def test_a_silent_repository_is_refused(connected, github):
    repository = connected(github, mode="silent")
    with pytest.raises(BadInput, match="would post nothing"):
        outcome(repository)
    assert Repository.objects.get().pulls.count() == 0
