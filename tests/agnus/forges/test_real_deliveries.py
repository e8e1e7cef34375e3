"""Each forge sends its own webhooks to a hook that the client installed."""

import pytest

from agnus.forges import webhooks
from agnus.forges.protocol import NotOnForge
from agnus.forges.values import Commented, PullChanged, PullClosed
from tests.agnus.forges.scene import Scene, connect, kind_of
from tests.support.waiting import wait_until

SECRET = "a secret"


def events(server, inbox):
    reader = webhooks(kind_of(server))
    received = list(inbox.received)
    assert all(reader.is_signed(headers, body, SECRET) for headers, body in received)
    assert len({reader.delivery_id(headers) for headers, _ in received}) == len(received)
    return [event for each in received if (event := reader.event(*each))]


def latest(server, inbox, count):
    wait_until(lambda: len(events(server, inbox)) >= count, f"event {count}")
    assert len(events(server, inbox)) == count
    return events(server, inbox)[-1]


def test_life_of_a_pull_request(forge, server, inbox):
    scene = Scene(server, opened=False)
    scene.clone.git("push", "origin", f"{scene.base}:refs/heads/release")
    forge.install_webhook(scene.name, inbox.url, SECRET)
    scene.open(draft=True)
    opened = latest(server, inbox, 1)
    assert (type(opened), opened.pull.draft) == (PullChanged, True)
    assert opened.repository == forge.repository(scene.name)
    scene.mark_ready()
    assert not latest(server, inbox, 2).pull.draft
    sha = scene.clone.commit({"new.py": "x = 1\n"})
    scene.clone.push()
    assert latest(server, inbox, 3).pull.head_sha == sha
    scene.retarget("release")
    assert latest(server, inbox, 4).pull.base_ref == "release"
    scene.repository.merge_pull(scene.number)
    closed = latest(server, inbox, 5)
    assert (type(closed), closed.pull.merged) == (PullClosed, True)


def test_comments_and_replies_arrive_but_edits_do_not(forge, server, inbox):
    scene = Scene(server)
    [inline] = scene.review(forge)
    forge.install_webhook(scene.name, inbox.url, SECRET)
    posted = scene.repository.comment(server.author, scene.number, "/agnus review")
    event = latest(server, inbox, 1)
    assert (type(event), event.number) == (Commented, scene.number)
    assert (event.comment.author, event.comment.body) == ("author", "/agnus review")
    forge.edit_comment(scene.name, scene.number, str(posted["id"]), "/agnus review please")
    scene.reply(server.author, inline.id, "Intended")
    reply = latest(server, inbox, 2).comment
    assert reply.id == forge.review_comments(scene.name, scene.number)[-1].id
    assert (reply.thread_id is not None) == scene.on_stand_in
    assert reply.thread_id == inline.id or server.kind != "github"


@pytest.mark.parametrize("whole_organisation", [False, True])
def test_installing_again_leaves_one_hook_with_the_new_secret(
    forge, server, inbox, whole_organisation
):
    team = server.create_organisation()
    scene = Scene(server, opened=False, organisation=team)
    for secret in ("former", SECRET):
        forge.install_webhook(team if whole_organisation else scene.name, inbox.url, secret)
    scene.open()
    hooks = 2 if whole_organisation and server.kind == "gitlab" else 1  # the project has one too
    latest(server, inbox, hooks)
    scene.repository.close_pull(scene.number)
    assert not latest(server, inbox, 2 * hooks).pull.merged


@pytest.mark.parametrize("server", ["github", "gitea"], indirect=True)
def test_another_persons_account_cannot_be_hooked_whole(server, inbox):
    with pytest.raises(NotOnForge, match="one by one"):
        connect(server).install_webhook(server.maintainer.name, inbox.url, SECRET)
