"""Starts are slow, so most tests share one stack, and each leaves it running."""

import os
import signal
import socket
import stat
import subprocess
from pathlib import Path
from zipfile import ZipFile

import httpx2
import psutil
import pytest

from tests.support.programs import cached_programs
from tests.support.stack import Stack
from tests.support.waiting import wait_until
from workers.backups.archive import DUMP
from workers.stack.ledger import is_alive
from workers.stack.ports import answers, claimable_port
from workers.stack.programs import DATABASE_AND_QUEUE

REVIEWED = (
    r"review at (?P<link>(?P<gitea>\S+)/maintainer/\S+/(?P<number>\d+))\n"
    r".*password (?P<password>\S+)\n"
)


@pytest.fixture(scope="module")
def stack():
    with Stack(demo=True, home_name="a home with spaces, too long for a socket " + "x" * 60) as up:
        up.wait_for_output(REVIEWED)
        yield up


@pytest.fixture(scope="module")
def key(stack):
    created = succeeds(stack, "key", "create", "ci", "--role", "admin")
    return {"Authorization": f"Bearer {created.strip()}"}


@pytest.fixture
def unstarted():
    stack = Stack()
    yield stack
    stack.close()


def succeeds(stack, *arguments):
    done = stack.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def get(url, **options):
    return httpx2.get(url, timeout=60, trust_env=False, **options).raise_for_status()


def descendants(stack):
    return psutil.Process(stack.process.pid).children(recursive=True)


def test_printed_password_signs_in(stack, settings):
    with httpx2.Client(base_url=stack.url, trust_env=False, timeout=60) as browser:
        token = browser.get("/admin/login/").cookies[settings.CSRF_COOKIE_NAME]
        form = {"username": "admin", "password": stack.admin_password, "csrfmiddlewaretoken": token}
        assert settings.SESSION_COOKIE_NAME in browser.post("/admin/login/", data=form).cookies


def test_says_that_no_model_is_configured(stack):
    stack.wait_for_output("deterministic checks only")


def test_demo_links_to_a_public_review_of_its_mistakes(stack):
    printed = stack.wait_for_output(REVIEWED)
    pull = f"{printed['gitea']}/api/v1/repos/maintainer/invoicing/pulls/{printed['number']}"
    [review] = get(f"{pull}/reviews", auth=("maintainer", printed["password"])).json()
    comments = get(f"{pull}/reviews/{review['id']}/comments").json()
    assert sorted((each["path"], each["position"]) for each in comments) == [
        ("invoicing/invoice.py", 38),  # an undefined name
        ("invoicing/reminders.py", 10),  # a credential
        ("invoicing/reminders.py", 22),  # a mutable default
    ]
    assert "week_late" in get(printed["link"]).text


def test_other_commands_find_the_stack(stack, key):
    assert get(f"{stack.url}/api/v1/repositories", headers=key).json()["total"] == 1


def test_database_and_queue_are_closed_to_other_users(stack):
    [(sockets,)] = stack.sql("SHOW unix_socket_directories")
    assert stat.S_IMODE(Path(sockets).stat().st_mode) == 0o700
    assert stack.sql("SHOW listen_addresses") == [("",)]
    assert stack.redis().config_get("port") == {"port": "0"}


def test_second_up_is_refused(stack):
    second = stack.run("up", "--port", str(claimable_port()))
    assert second.returncode == 2
    assert f"already running at {stack.url}" in second.stderr
    assert stack.sql("SELECT 1") == [(1,)]


@pytest.mark.parametrize("name", ["worker", "redis", "postgres"])
@pytest.mark.slow
def test_killed_process_is_restarted(stack, name):
    killed = stack.pid(name)
    os.kill(killed, signal.SIGKILL)
    wait_until(lambda: stack.pid(name) != killed, f"a new {name}")
    wait_until(lambda: answers(f"{stack.url}/readyz"), "the stack to be ready")
    assert f"The {name} process exited with code -9; restarting it." in stack.output


@pytest.mark.slow
def test_start_after_kill_9_keeps_the_data_and_runs_the_demo_on_a_free_port(stack):
    stack.sql("CREATE TABLE kept AS SELECT 7")
    orphans, gitea = descendants(stack), stack.ledger.find("gitea")
    gitea_url = stack.wait_for_output(REVIEWED)["gitea"]
    stack.stop(signal.SIGKILL)
    gitea.kill()
    wait_until(lambda: not answers(gitea_url), "Gitea to end")
    with socket.create_server(("127.0.0.1", httpx2.URL(gitea_url).port)):
        stack.start()
        assert stack.wait_for_output(REVIEWED)["number"] == "2"
    assert not any(map(is_alive, orphans))
    assert stack.sql("SELECT * FROM kept") == [(7,)]
    assert "admin, " not in stack.output


@pytest.fixture
def backup_with_a_queued_review(stack, key, tmp_path):
    """Returns the file, and the review's id."""
    worker = stack.ledger.find("worker")
    worker.suspend()
    try:
        body = {"repository": "maintainer/invoicing", "pr_number": 1, "dry_run": True}
        reply = httpx2.post(f"{stack.url}/api/v1/reviews", json=body, headers=key, trust_env=False)
        succeeds(stack, "backup", tmp_path / "running")
    finally:
        worker.resume()
    return tmp_path / "running", reply.raise_for_status().json()["id"]


@pytest.mark.slow
def test_a_backup_moves_work_to_a_new_home(backup_with_a_queued_review, stack, unstarted, tmp_path):
    file, review = backup_with_a_queued_review
    assert "already running" in stack.run("restore", file, "--overwrite").stderr
    succeeds(unstarted, "restore", file)
    succeeds(unstarted, "backup", tmp_path / "stopped")
    assert not list(unstarted.ledger.folder.iterdir())
    with ZipFile(tmp_path / "stopped") as backup:
        restore = [DATABASE_AND_QUEUE.install(cached_programs()) / "pg_restore", "--file=-"]
        dump = subprocess.run(restore, input=backup.read(DUMP), capture_output=True, check=True)
    assert f'"review_id": "{review}"' in dump.stdout.decode()


@pytest.mark.parametrize(
    ("stop_signal", "during"), [(signal.SIGTERM, "initdb"), (signal.SIGHUP, "redis")]
)
@pytest.mark.slow
def test_signal_during_start_leaves_no_process_behind(unstarted, stop_signal, during):
    unstarted.launch()
    unstarted.pid(during)
    family = descendants(unstarted)
    assert unstarted.stop(stop_signal) == 0
    assert not any(map(is_alive, family))


def test_data_of_another_postgres_version_is_kept_and_the_way_out_named(unstarted):
    version = unstarted.home / "servers" / "postgres" / "PG_VERSION"
    version.parent.mkdir()
    version.write_text("17\n")
    refused = unstarted.run("up", "--port", str(unstarted.port))
    assert (refused.returncode, version.read_text()) == (2, "17\n")
    assert "PostgreSQL 17 made the data" in refused.stderr
    assert "agnus backup FILE" in refused.stderr


def test_taken_port_is_named(unstarted):
    with socket.create_server(("127.0.0.1", unstarted.port)):
        refused = unstarted.run("up", "--port", str(unstarted.port))
    assert refused.returncode == 2
    assert f"port {unstarted.port}: address already in use" in refused.stderr


def test_home_that_is_a_file_is_named(unstarted, tmp_path):
    (tmp_path / "file").touch()
    refused = unstarted.run("up", env={"AGNUS_HOME": str(tmp_path / "file")})
    assert refused.returncode == 2
    assert "as AGNUS_HOME" in refused.stderr
