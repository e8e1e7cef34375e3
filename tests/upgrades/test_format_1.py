"""A backup that commit c8e69f9 made while jobs waited. `format_1/make.py` says what is in it."""

from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import psutil

from agnus.models import Connection
from tests.support.databases import empty_database, sql
from tests.support.github.repository import Repository
from tests.support.pull import finding
from tests.support.stack import Stack
from tests.support.waiting import wait_until
from workers.stack.ledger import is_alive

__all__ = ["empty_database"]

FILES = Path(__file__).with_name("format_1")
PUSHED, DISMISSED, MERGED, NEW = 1, 2, 3, 4


def forge_as_it_was(github, url):
    ((name, forge_id),) = sql(url, "SELECT name, forge_id FROM agnus_repository")
    repository = Repository(github, name)
    repository.id = int(forge_id)
    repository.add_collaborator(github.maintainer, "admin")
    repository.git("fetch", FILES / "project.bundle", "refs/*:refs/*")
    for number in (PUSHED, DISMISSED, MERGED, NEW):
        heads = ("--format=%(refname:short)", f"--points-at=refs/pull/{number}/head", "refs/heads")
        repository.add_pull(github.author, repository.git("for-each-ref", *heads))
    repository.merge_pull(MERGED)
    ((token,),) = sql(url, f"UPDATE agnus_connection SET base_url = '{github.url}' RETURNING token")
    github.bot.token = Connection._meta.get_field("token").from_db_value(token)
    return repository


def test_it_is_restored_whole_and_its_jobs_are_done(empty_database, github, model, settings):
    def column(query):
        return [row[0] for row in sql(empty_database, query)]

    env = {"DATABASE_URL": empty_database, "AGNUS_EMBEDDING_MODEL": "off", **model.env}
    with ZipFile(FILES / "backup.zip") as backup:
        for name in ("SECRET_KEY", "FEEDBACK_SECRET"):
            env[name] = backup.read(f"home/secrets/{name}").decode()
    settings.SECRET_KEY = env["SECRET_KEY"]
    with closing(Stack(env=env)) as stack:
        restored = stack.run("restore", FILES / "backup.zip")
        assert restored.returncode == 0, restored.stderr
        waiting = column("SELECT name FROM agnus_job WHERE state = 'queued'")
        assert {"review", "command", "settle-merge", "embed", "recalibrate"} <= set(waiting)
        repository = forge_as_it_was(github, empty_database)
        model.respond = lambda prompt: {"summary": "Reviewed.", "findings": [finding()]}
        stack.start()
        unfinished = "SELECT name FROM agnus_job WHERE state IN ('queued', 'running')"
        wait_until(lambda: not column(unfinished), "the jobs to end")
        assert stack.ledger.find("postgres") is None
        family = psutil.Process(stack.process.pid).children(recursive=True)
        assert stack.stop() == 0
        assert not any(map(is_alive, family))
        assert not (stack.home / "stack.json").exists()

    # The schedule may have queued another since.
    gone_wrong = "state = 'failed' OR (state <> 'done' AND last_error <> '')"
    assert column(f"SELECT name || ': ' || last_error FROM agnus_job WHERE {gone_wrong}") == []
    assert set(column("SELECT status FROM reviews_review")) == {"done"}
    heads = {number: pull.head_sha for number, pull in repository.pulls.items()}
    states = [repository.status(heads[each])["state"] for each in (PUSHED, DISMISSED, NEW)]
    assert states == ["failure", "success", "failure"]
    # The old release had posted the first one's finding.
    assert [len(repository.inline_comments(each)) for each in (PUSHED, NEW)] == [0, 1]
    assert sorted(column("SELECT source || ' ' || signal FROM feedback_signal")) == [
        "api accepted",
        "command rejected",
        "merge accepted",
    ]
    assert "Never print." in column("SELECT statement FROM rules_rule")
    assert column("SELECT status FROM feedback_proposal") == ["pending"]
