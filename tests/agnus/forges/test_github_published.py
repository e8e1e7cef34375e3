"""The reader and the stand-in against what GitHub publishes, kept beside the checkout."""

import json
from pathlib import Path

import pytest
from openapi_schema_validator import OAS30Validator

from agnus.forges import webhooks
from agnus.forges.values import (
    Commented,
    ForgeKind,
    NewPull,
    PullChanged,
    PullClosed,
    RepositoryChanged,
    StatusState,
)
from tests.agnus.forges.scene import Scene, connect, remark

SHARED = Path(__file__).parents[4] / "shared"
pytestmark = pytest.mark.skipif(
    not (SHARED / "github-openapi.json").exists(), reason="GitHub's files are not in ../shared"
)
EXPECTED = {
    "issue_comment.created": None,
    "installation.created": None,
    "installation_repositories.added": None,
    "ping": None,
    "pull_request.closed": PullClosed,
    "pull_request.converted_to_draft": None,
    "pull_request.opened": PullChanged,
    "pull_request.opened.null-body": PullChanged,
    "pull_request.ready_for_review": PullChanged,
    "pull_request.reopened": PullChanged,
    "pull_request.synchronize": PullChanged,
    "pull_request_review_comment.created": Commented,
    "pull_request_review_thread.resolved": None,
    "repository.renamed": RepositoryChanged,
}


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items())
def test_reads_githubs_own_example(name, expected):
    body = (SHARED / "github-payloads" / f"{name}.json").read_bytes()
    event = webhooks(ForgeKind.GITHUB).event({"X-GitHub-Event": name.split(".")[0]}, body)
    assert (event and type(event)) is expected
    assert event is None or event.repository.name.endswith("/Hello-World")


def call_everything(github, url):
    team = github.create_organisation()
    scene, forge = Scene(github, organisation=team), connect(github)
    for target in (team, team, scene.name, scene.name):
        forge.install_webhook(target, url, "secret")
    github.app.install(team)
    app = connect(github, owner=team, app_id=github.app.id, private_key=github.app.private_key)
    for client in (forge, app):
        client.account()
        client.repositories(team)
    forge.repository(scene.name)
    forge.pull(scene.name, scene.number)
    forge.updated_pulls(scene.name, forge.committed_at(scene.name, scene.sha))
    forge.can_write(scene.name, "author")
    forge.set_status(scene.name, scene.sha, StatusState.PENDING, "Reviewing", "")
    comment, _ = scene.review(forge, remark(2), remark(2, end_line=4))
    scene.reply(github.author, comment.id, "Intended")
    forge.reply(scene.name, scene.number, comment, "Agreed", 0)
    forge.issue(scene.name, scene.number)
    scene.react(github.author, comment.id, "+1")
    forge.review_comments(scene.name, scene.number)
    forge.reactions(scene.name, scene.number, comment.id)
    forge.edit_review_comment(scene.name, scene.number, comment.id, "Fixed")
    forge.edit_comment(
        scene.name, scene.number, forge.post_comment(scene.name, scene.number, "One"), "Two"
    )
    forge.comments(scene.name, scene.number)
    forge.add_label(scene.name, scene.number, "needs-human")
    forge.request_reviewers(scene.name, scene.number, ["maintainer"])
    scene.repository.close_pull(scene.number)
    for _ in ("opens it", "finds it"):
        forge.open_pull(
            scene.name, NewPull(head=scene.branch, base="main", title="T", description="D")
        )


def test_requests_and_answers_match_githubs_description(github, inbox):
    description = json.loads((SHARED / "github-openapi.json").read_text())
    call_everything(github, inbox.url)
    faults = []
    for call in github.requests:
        operation = description["paths"][call.route][call.method.lower()]
        parts = [(operation["responses"][str(call.status)], call.answer)]
        parts += [(operation["requestBody"], call.body)] if call.body else []
        for part, sent in parts:
            schema = part["content"]["application/json"]["schema"]
            validator = OAS30Validator(schema | {"components": description["components"]})
            # A label's `archived_by` is nullable beside an `allOf`, which no null can satisfy.
            errors = [
                each for each in validator.iter_errors(sent) if "archived_by" not in each.path
            ]
            faults += [(call.route, error.message[:200]) for error in errors]
    assert faults == []
    assert len({(call.method, call.route) for call in github.requests}) == 30
