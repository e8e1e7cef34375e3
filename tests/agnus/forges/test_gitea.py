"""What is particular to Gitea, against the real server."""

import pytest

from agnus.forges import webhooks
from agnus.forges.protocol import ForgeRefused
from agnus.forges.values import ForgeKind, StatusState
from tests.agnus.forges.scene import Scene, connect, remark
from tests.support.waiting import wait_until


@pytest.fixture
def server(gitea):
    return gitea


def submit(scene, user, body, event):
    comments = [{"path": "app.py", "new_position": 2, "body": body}]
    review = {"event": event, "body": "Notes", "comments": comments}
    scene.repository.api("POST", f"/pulls/{scene.number}/reviews", user=user, json=review)


def test_only_our_own_leftovers_are_discarded(forge, scene, gitea):
    submit(scene, gitea.bot, "Leftover", "PENDING")
    submit(scene, gitea.author, "Draft", "PENDING")
    assert forge.review_comments(scene.name, scene.number) == []
    forge.discard_pending_review(scene.name, scene.number)
    assert [each.body for each in scene.review(forge)] == ["Look here"]
    assert "Draft" in [each["body"] for each in scene.repository.inline_comments(scene.number)]


def test_comment_under_ours_in_a_persons_own_review_is_a_reply(forge, scene, gitea):
    [ours] = scene.review(forge)
    submit(scene, gitea.author, "Intended", "COMMENT")
    assert forge.review_comments(scene.name, scene.number)[-1].thread_id == ours.id


def test_our_comment_under_a_persons_starts_its_own_thread(forge, scene, gitea):
    submit(scene, gitea.author, "A note", "COMMENT")
    ours = scene.review(forge)[-1]
    assert ours.thread_id == ours.id


def test_reviews_are_read_past_the_first_page(forge, scene, pages_of_two):
    for _ in range(2):
        forge.post_review(scene.name, scene.number, scene.sha, "Summary", [])
    assert [each.body for each in scene.review(forge, remark(2, "Last"))] == ["Last"]


def test_a_team_that_only_reads_makes_write_access_unknowable_without_admin(gitea):
    team = gitea.create_organisation()
    repository = gitea.create_repository(organisation=team)
    forge = connect(gitea, gitea.author)
    assert forge.can_write(repository.name, "maintainer")
    assert not forge.can_write(repository.name, "stranger")
    units = {"repo.code": "read", "repo.pulls": "read"}
    readers = {"name": "readers", "units_map": units, "includes_all_repositories": True}
    created = gitea.api("POST", f"/orgs/{team}/teams", json=readers)
    gitea.api("PUT", f"/teams/{created['id']}/members/{gitea.stranger.name}")
    with pytest.raises(ForgeRefused, match="administrator access"):
        forge.can_write(repository.name, "stranger")
    assert not connect(gitea).can_write(repository.name, "stranger")


def test_tokens_own_account_gets_one_hook_for_all_its_repositories(gitea, inbox):
    owner = gitea.create_user("hook-owner")
    for _ in range(2):
        connect(gitea, owner).install_webhook(owner.name, inbox.url, "secret")
    [hook] = gitea.api("GET", "/user/hooks", user=owner)
    assert (hook["active"], hook["config"]["content_type"]) == (True, "json")


def test_form_delivery_is_signed_and_read(gitea, inbox):
    scene = Scene(gitea, opened=False)
    config = {"url": inbox.url, "content_type": "form", "secret": "secret"}
    hook = {"type": "gitea", "active": True, "events": ["pull_request"], "config": config}
    scene.repository.api("POST", "/hooks", json=hook)
    scene.repository.open_pull(gitea.author, scene.branch, title="Größe + 100%")
    wait_until(lambda: inbox.received, "the delivery")
    reader = webhooks(ForgeKind.GITEA)
    assert reader.is_signed(*inbox.received[0], "secret")
    assert reader.event(*inbox.received[0]).pull.title == "Größe + 100%"


def test_pull_request_stays_readable_once_its_branches_are_deleted(forge, scene):
    scene.clone.git("push", "origin", f"{scene.base}:refs/heads/release")
    scene.retarget("release")
    scene.repository.close_pull(scene.number)
    scene.clone.git("push", "origin", ":release", f":{scene.branch}")
    pull = forge.pull(scene.name, scene.number)
    assert (pull.head_sha, pull.base_sha) == (scene.sha, scene.base)


def test_documented_scopes_are_enough(gitea, inbox):
    scene, owner = Scene(gitea, private=True), gitea.maintainer
    wanted = {"name": scene.branch, "scopes": ["write:repository", "write:issue", "read:user"]}
    login = (owner.name, owner.password)
    token = gitea.api("POST", f"/users/{owner.name}/tokens", auth=login, json=wanted)["sha1"]
    forge = connect(gitea, token=token)
    forge.install_webhook(scene.name, inbox.url, "secret")
    forge.set_status(scene.name, scene.sha, StatusState.PENDING, "Reviewing", "")
    forge.post_comment(scene.name, scene.number, "Summary")
    [comment] = scene.review(forge)
    assert forge.reactions(scene.name, scene.number, comment.id) == []
    assert forge.can_write(scene.name, "author")
    assert comment.author == forge.account()
