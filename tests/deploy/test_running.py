"""One story, as every process takes seconds to start."""

import os
import secrets

import httpx2
import pytest

from tests.deploy.containers import Containers, can_isolate, first_process
from tests.deploy.files import REQUIRED, compose_services, pods
from tests.support.databases import sql
from tests.support.pull import PROJECT, Pull, finding
from tests.support.waiting import wait_until
from workers.stack.ports import claimable_port

BEATING = ["worker-reviews", "worker-embeddings", "worker-analysis", "scheduler"]


@pytest.fixture
def containers(tmp_path, model):
    if not can_isolate():
        pytest.skip("This system allows no user namespaces, which stand in for containers.")
    port = claimable_port()
    settings = {name: secrets.token_hex(32) for name in REQUIRED} | model.env
    settings |= {"AGNUS_BASE_URL": f"http://127.0.0.1:{port}", "AGNUS_EMBEDDING_MODEL": "off"}
    with Containers(compose_services(tmp_path, settings), tmp_path, port) as containers:
        containers.url = settings["AGNUS_BASE_URL"]
        yield containers


def migrate_twice_at_once(containers, database):
    [waiting] = pods()["web"]["initContainers"]
    waiter = containers.start("web", waiting["args"])
    migrations = [containers.start("migrate"), containers.start("migrate")]
    assert waiter.wait() == 0, waiter.output()
    assert sql(database, "SELECT count(*) FROM django_session") == [(0,)]  # the last migration
    assert [each.wait() for each in migrations] == [0, 0]
    said = "".join(each.output() for each in migrations)
    assert said.count("Created the user admin. Sign in with what `agnus password` prints") == 1


def connect_an_app(containers, github):
    repository = github.create_repository(PROJECT, organisation=github.create_organisation())
    secret = secrets.token_hex(32)
    github.app.install(repository.owner)
    github.app.send_webhooks_to(f"{containers.url}/api/webhooks/github", secret)
    command = ["agnus", "connect", f"{github.url}/{repository.owner}", "--forge", "github"]
    command += ["--app-id", github.app.id, "--private-key", "-"]
    connecting = containers.start("web", command, env={"AGNUS_WEBHOOK_SECRET": secret})
    connecting.communicate(github.app.private_key)
    assert connecting.returncode == 0, connecting.output()
    return repository


def probe_web(containers, probe):
    path = pods()["web"]["containers"][0][probe]["httpGet"]["path"]
    # The kubelet asks by the pod's address.
    headers = {"Host": "10.0.0.7:8000"}
    return httpx2.get(containers.url + path, headers=headers, trust_env=False).status_code


@pytest.mark.slow
def test_the_files_commands_migrate_review_pass_their_probes_and_drain(containers, github, model):
    with containers.servers() as database:
        assert not any(map(containers.is_healthy, ["web", *BEATING]))
        migrate_twice_at_once(containers, database)
        running = {name: containers.start(name) for name in ["web", *BEATING]}
        repository = connect_an_app(containers, github)
        for name in running:
            wait_until(lambda name=name: containers.is_healthy(name), f"{name} to be healthy")
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert probe_web(containers, probe) == 200

        model.reply([finding()])
        model.hold()
        pull = Pull(repository)
        model.wait_for_request()
        for container in running.values():
            first_process(container).terminate()
        assert running.pop("web").wait() == 0
        assert running["worker-reviews"].poll() is None
        model.release()
        assert [container.wait() for container in running.values()] == [0, 0, 0, 0]
        assert (pull.places, pull.state()) == ([("app.py", 2)], "failure")

        os.utime(containers.tmp("scheduler") / "heartbeat", (0, 0))
        assert not containers.is_healthy("scheduler")
