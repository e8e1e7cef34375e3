"""`agnus fix --open-pr` as a real process, against real Gitea."""

import json
import os
import secrets

import pytest

from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.git.worktree import Worktree
from tests.support.command import agnus
from tests.support.repository import GitRepository
from workers.fix.pull_request import check_ready


@pytest.fixture(scope="module")
def project(gitea):
    return gitea.create_repository(private=True)


@pytest.fixture
def clone(gitea, project):
    clone = project.clone(gitea.author)
    clone.git("remote", "set-url", "origin", project.url)  # so that only the token can push
    return clone


def fix(gitea, clone, coder):
    env = {"AGNUS_FORGE_TOKEN": gitea.author.token, "GIT_CONFIG_GLOBAL": os.devnull}
    options = ["--open-pr", "--forge", "gitea", "--format", "json"]
    return agnus("fix", "--coder", coder, *options, cwd=clone.path, env=env)


def test_opens_one_pull_request_with_what_remains(gitea, project, clone):
    main = clone.git("rev-parse", "main")
    (clone.path / "a.py").write_text("x = {1: 1, 1: 2}\n\nprint(missing)\n")
    for _ in ("opens it", "finds it"):
        done = fix(gitea, clone, "true")
        assert done.returncode == 1, done.stderr
    (pull,) = project.api("GET", "/pulls")
    assert json.loads(done.stdout)["pull_request"] == pull["html_url"]
    assert (pull["title"], pull["base"]["sha"]) == ("Change a.py", main)
    assert "a.py:1" in pull["body"].partition("### Warnings")[2]
    (comment,) = project.inline_comments(pull["number"])
    assert (comment["position"], "F821" in comment["body"]) == (3, True)
    assert project.comments(pull["number"]) == []

    assert fix(gitea, clone, "echo 'print(1)' > a.py").returncode == 0
    project.wait_for_head(pull["number"], clone.git("rev-parse", "HEAD"))
    assert "passed in round 2" in project.comments(pull["number"])[0]["body"]
    assert (clone.git("status", "--porcelain"), clone.git("rev-parse", "main")) == ("", main)


@pytest.mark.parametrize("coder", ["true", "echo 'TOKEN = None' > a.py"])
def test_no_secret_is_pushed_even_in_an_earlier_commit(gitea, project, clone, coder):
    clone.branch("leak")
    clone.commit({"a.py": f'TOKEN = "ghp_{secrets.token_hex(18)}"\n'})
    done = fix(gitea, clone, coder)
    assert (done.returncode, "a.py:1 holds a secret" in done.stderr) == (2, True), done.stderr
    assert "leak" not in [each["name"] for each in project.api("GET", "/branches")]


def test_a_secret_that_was_removed_before_the_review_is_not_pushed(gitea, clone):
    clone.branch("earlier-leak")
    clone.commit({"a.py": f'TOKEN = "ghp_{secrets.token_hex(18)}"\n'})
    clone.commit({"a.py": "TOKEN = None\n"})
    done = fix(gitea, clone, "true")
    assert (done.returncode, "in an earlier commit" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("origin", "kind", "cause"),
    [
        (None, ForgeKind.GITEA, "remote named origin"),
        ("/srv/team/project.git", ForgeKind.GITEA, "origin on a forge"),
        ("https://author:word@git.example.com/team/project", None, "https://git.example.com is"),
        ("ssh://git@git.example.com:22/team/project.git", None, "https://git.example.com is"),
        ("git@github.com:team/project.git", None, "AGNUS_FORGE_TOKEN"),
    ],
)
def test_what_is_missing_is_named_before_any_work(tmp_path, monkeypatch, origin, kind, cause):
    monkeypatch.delenv("AGNUS_FORGE_TOKEN", raising=False)
    repository = GitRepository(tmp_path / "shop")
    if origin:
        repository.git("remote", "add", "origin", origin)
    with pytest.raises(BadInput, match=cause):
        check_ready(Worktree(repository.path), kind)
