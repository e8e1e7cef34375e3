"""The commands that need a running installation. They share one, as it takes seconds to start."""

import json

import httpx2
import pytest

from tests.support.repository import GitRepository
from tests.support.stack import Stack

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stack():
    with Stack() as stack:
        yield stack


@pytest.fixture(scope="module")
def key(stack):
    return stack.run("key", "create", "ci", "--role", "Admin").stdout


def call(stack, key, method, route, body=None):
    headers = {"Authorization": f"Bearer {key.strip()}"}
    url = f"{stack.url}/api/v1/{route}"
    return httpx2.request(method, url, json=body, headers=headers, trust_env=False)


def test_key_create_prints_the_key_and_nothing_else(stack, key):
    assert key.count("\n") == 1
    assert call(stack, key, "GET", "reviews").status_code == 200


def test_no_key_is_made_for_an_unknown_repository(stack):
    done = stack.run("key", "create", "typo", "--repository", "team/typo")
    assert (done.returncode, done.stdout, "team/typo" in done.stderr) == (2, "", True)
    assert stack.sql("SELECT id FROM agnus_apikey WHERE name = 'typo'") == []


def test_the_service_finds_what_a_local_review_finds(stack, key, agnus_here, tmp_path):
    call(stack, key, "POST", "repositories", {"name": "team/project"})
    checkout = GitRepository(tmp_path)
    checkout.git("remote", "add", "origin", "git@example.com:team/project.git")
    start = "import os\n" + "\n" * 9
    checkout.commit({"app.py": start, "private/b.py": "", ".agnus.yml": "ignore: [private/]\n"})
    checkout.write({"app.py": f"{start}print(os, x)\n", "new.py": "y\n"})
    checkout.write({"private/a.py": "withheld\n", "private/b.py": "withheld\n"})

    def findings(**env):
        done = agnus_here("review", "--format", "json", cwd=tmp_path, env=env)
        assert done.returncode == 1, done.stderr
        return [each | {"id": None} for each in json.loads(done.stdout)["findings"]]

    local = findings()
    assert {each["file"] for each in local} == {"app.py", "new.py"}
    assert findings(AGNUS_URL=f"{stack.url}/", AGNUS_API_KEY=key) == local
    ((sent,),) = stack.sql("SELECT diff FROM reviews_review")
    assert "withheld" not in sent


def test_doctor_passes_a_connected_installation(stack, gitea, model):
    url, token = gitea.create_repository().url, {"AGNUS_FORGE_TOKEN": gitea.bot.token}
    connected = stack.run("connect", url, "--forge", "Gitea", env=token)
    assert f"Connected {url} as agnus: 1 repository." in connected.stdout
    done = stack.run("doctor", env=model.env)
    assert done.returncode == 0, done.stdout
    subjects = [line.split()[1].strip(":") for line in done.stdout.splitlines()]
    assert subjects == ["database", "queue", "forge", "model"]


def test_doctor_says_that_a_secret_differs(stack):
    done = stack.run("doctor", env={"SECRET_KEY": "another"})
    assert (done.returncode, "FAIL database: SECRET_KEY differs" in done.stdout) == (1, True)


def test_with_its_own_database_a_missing_secret_stops_start_up(stack):
    url = json.loads((stack.home / "stack.json").read_text())["database_url"]
    done = stack.run("worker", env={"DATABASE_URL": url}, timeout=60)
    assert (done.returncode, "SECRET_KEY is not set" in done.stderr) == (2, True)


def test_the_policy_a_purge_and_an_erasure_reach_the_audit_log(stack, key):
    call(stack, key, "POST", "repositories", {"name": "team/gone"})
    assert stack.run("run", "purge").stdout.startswith("Purged prompts: 0")
    assert "Erased team/gone" in stack.run("erase", "--repository", "team/gone", "--yes").stdout
    kinds = [kind for (kind,) in stack.sql("SELECT kind FROM agnus_auditevent")]
    assert (kinds.count("policy_changed"), kinds.count("repository_erased")) == (1, 1)
    assert "purged" in kinds
