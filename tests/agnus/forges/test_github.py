"""What is particular to GitHub: anchors, threads and Apps."""

from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest

from agnus.errors import TryLater
from agnus.forges.github.api import api_root
from agnus.forges.protocol import ForgeRefused, NotOnForge
from agnus.forges.values import InlineComment
from tests.agnus.forges.scene import connect, remark


@pytest.fixture
def server(github):
    return github


def as_app(github, **changes):
    app = {"token": "", "app_id": github.app.id, "private_key": github.app.private_key}
    return connect(github, **app | changes)


@pytest.mark.parametrize(
    ("base_url", "root"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://team.ghe.com", "https://api.team.ghe.com"),
        ("https://git.example:8443", "https://git.example:8443/api/v3"),
    ],
)
def test_api_address_follows_from_the_browsers(base_url, root):
    assert api_root(base_url) == root


@pytest.mark.parametrize(
    "bad", [remark(30), remark(2, end_line=30), InlineComment(path="README.md", line=1, body="x")]
)
def test_one_comment_outside_the_diff_refuses_the_whole_review(forge, scene, bad):
    with pytest.raises(ForgeRefused, match="could not be resolved"):
        scene.review(forge, remark(2), bad)
    assert scene.repository.reviews(scene.number) == []


def test_range_ends_on_its_last_line_and_one_line_is_no_range(forge, scene):
    scene.review(forge, remark(2, end_line=4), remark(2, end_line=2))
    inline = scene.repository.inline_comments(scene.number)
    assert [(each.get("start_line"), each["line"]) for each in inline] == [(2, 4), (None, 2)]


def test_token_owners_draft_review_is_left_alone(forge, scene, github):
    scene.repository.pulls[scene.number].review(github.bot, {"body": "Draft"})
    forge.discard_pending_review(scene.name, scene.number)
    with pytest.raises(ForgeRefused, match="one pending review"):
        scene.review(forge)


def test_comment_without_thumbs_needs_no_call_for_reactions(forge, scene, github):
    [comment] = scene.review(forge)
    scene.react(github.author, comment.id, "heart")
    assert not forge.review_comments(scene.name, scene.number)[0].may_have_reactions


def test_threads_are_listed_once_then_resolved_and_reopened(forge, scene, github):
    first, _, last = scene.review(forge, remark(1), remark(2), remark(3))
    github.largest_page, forge.calls = 2, 0
    for comment, resolved in [(last, True), (first, True), (first, False)]:
        forge.set_thread_resolved(scene.name, scene.number, comment.id, resolved)
    assert scene.repository.resolved == {int(last.id)}
    assert forge.calls == 2 + 3


def test_app_that_cannot_write_contents_leaves_threads_open(scene, github):
    github.app.install("maintainer")
    github.app.can_write_contents = False
    forge = as_app(github)
    [comment] = scene.review(forge)
    forge.set_thread_resolved(scene.name, scene.number, comment.id, True)
    assert scene.repository.resolved == set()
    assert (comment.author, comment.by_bot) == (forge.account(), True)


def test_jobs_share_one_installation_token(scene, github):
    github.app.install("maintainer")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: as_app(github).pull(scene.name, scene.number), range(8)))
    later = as_app(github)
    later.install_webhook(scene.name, "http://agnus.test", "secret")
    assert later.account() == "agnus[bot]"
    assert [each.name for each in later.repositories("Maintainer")] == [scene.name]
    assert (len(github.app.tokens), later.calls) == (1, 1)


def test_git_is_never_handed_a_nearly_spent_token(github):
    github.app.install("maintainer")
    github.app.token_lifetime = 600
    as_app(github).account()
    github.app.token_lifetime = 3600
    login = b64decode(as_app(github).remote("maintainer/x").authorization.split()[1]).decode()
    assert login == f"x-access-token:{github.app.tokens[1].token}"


def test_next_attempt_recovers_after_the_app_is_installed_again(scene, github):
    github.app.install("maintainer")
    as_app(github).account()
    github.app.tokens.clear()
    github.app.install("maintainer")
    with pytest.raises(TryLater):
        as_app(github).pull(scene.name, scene.number)
    assert as_app(github).pull(scene.name, scene.number).head_sha == scene.sha


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"owner": "stranger"}, NotOnForge, "not installed on stranger"),
        ({"app_id": "1"}, ForgeRefused, "JSON web token"),
        ({"private_key": "not a key"}, ForgeRefused, "PEM"),
        ({"private_key": ""}, ForgeRefused, "PEM"),
    ],
)
def test_wrong_app_settings_are_named(github, change, error, message):
    github.app.install("maintainer")
    with pytest.raises(error, match=message):
        as_app(github, **change).account()
