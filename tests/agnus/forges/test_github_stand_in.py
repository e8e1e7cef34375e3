"""The parts of the stand-in that end-to-end tests lean on."""

import pytest

from agnus.errors import TryLater
from agnus.forges import webhooks
from agnus.forges.values import ForgeKind, RepositoryChanged
from tests.agnus.forges.scene import Scene, connect
from tests.support.gitea import Clone


def test_write_lands_though_its_answer_is_lost(github):
    scene = Scene(github)
    github.faults.drop_after_applying("POST", "/reviews$")
    with pytest.raises(TryLater):
        scene.review(connect(github))
    assert len(scene.repository.reviews(scene.number)) == 1


def test_force_push_reaches_the_app_and_can_be_redelivered(github, inbox):
    scene = Scene(github)
    github.app.install("maintainer")
    github.app.send_webhooks_to(inbox.url, "secret")
    sha = scene.clone.commit({}, "Reworded", amend=True)
    scene.clone.push(force=True)
    assert github.redeliver().status == 204
    first, again = inbox.received
    assert first == again
    assert webhooks(ForgeKind.GITHUB).event(*first).pull.head_sha == sha


def test_going_private_is_announced(github, inbox):
    repository = github.create_repository()
    connect(github).install_webhook(repository.name, inbox.url, "secret")
    repository.set_private(True)
    event = webhooks(ForgeKind.GITHUB).event(*inbox.received[0])
    assert (type(event), event.repository.private) == (RepositoryChanged, True)


def test_git_needs_access(github):
    with pytest.raises(AssertionError, match="not found"):
        Clone(github.create_repository(private=True), github.stranger)
