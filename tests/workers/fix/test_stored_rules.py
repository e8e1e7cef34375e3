"""The service's rules, as commands in a checkout meet them."""

import json

import pytest

from rules.editing import create_rule
from rules.values import RuleContent
from tests.support.corpus import NO_PRINT
from tests.support.in_process import agnus_here
from tests.support.repository import GitRepository

__all__ = ["agnus_here"]


@pytest.fixture
def fix(tmp_path, agnus_here, live_server, api):
    checkout = GitRepository(tmp_path / "shop")
    checkout.commit({"README.md": "Shop\n"})
    checkout.write({"a.py": "print(1)\n"})

    def run(name, key=None):
        env = {"AGNUS_URL": live_server.url, "AGNUS_API_KEY": key or api().key}
        options = ["--coder", "true", "--format", "json", "--repository", name]
        return agnus_here("fix", *options, cwd=checkout.path, env=env)

    return run


def test_a_fix_is_held_to_the_rules_of_the_service(fix, repository, monkeypatch):
    monkeypatch.setattr("workers.client.rules.PAGE_SIZE", 1)
    owner = {"organisation": repository.organisation, "author": "maintainer", "cause": ""}
    create_rule(RuleContent(statement="Be kind."), **owner)
    rule = create_rule(RuleContent(**NO_PRINT, severity="error"), **owner)
    assert [each["rule_id"] for each in json.loads(fix("Team/Project").stdout)["open"]] == [rule.pk]
    create_rule(RuleContent(**NO_PRINT), repository=repository, overrides=rule, **owner)
    assert fix("team/project").returncode == 0


def test_rules_that_cannot_be_read_stop_it_and_an_unknown_repository_is_named(fix, repository):
    assert fix("team/project", key="wrong").returncode == 2
    unknown = fix("team/unknown")
    assert (unknown.returncode, "only rule files apply" in unknown.stderr) == (0, True)


def test_disabling_a_stored_rule_in_a_file_is_refused_with_the_cure(tmp_path, agnus_here):
    (tmp_path / ".agnus.yml").write_text("rules: {disable: [log-instead-of-printing]}")
    done = agnus_here("config", "check", "--repository", cwd=tmp_path)
    assert (done.returncode, "a curator overrides it" in done.stderr) == (2, True)
