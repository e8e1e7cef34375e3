import hmac
import json
from pathlib import Path
from uuid import uuid4

import pytest

from agnus.forges import deliveries
from agnus.forges.values import RemoteRepository
from agnus.models import Connection, Job, Repository
from agnus.repositories.connect import create_repository
from agnus.repositories.identity import register_remote
from reviews.models import Delivery, PullRequest, Review
from tests.support.pull import FIXED, PROJECT, Pull

PAYLOADS = Path(__file__).parents[3] / "shared" / "github-payloads"
pytestmark = pytest.mark.django_db


def connection_to(target):
    values = {"kind": "github", "base_url": "http://127.0.0.1", "account": "agnus"}
    return Connection.objects.create(target=target, webhook_secret=uuid4().hex, **values)


def connected(name="team/shop", forge_id=1):
    remote = RemoteRepository(name=name, forge_id=str(forge_id), private=True)
    return register_remote(connection_to(name), remote)


def opened(name="team/shop", forge_id=1):
    pull = {"number": 1, "title": "A change", "body": None, "state": "open", "user": None}
    pull |= {"head": {"sha": "a" * 40}, "base": {"ref": "main", "sha": "b" * 40}}
    repository = {"id": forge_id, "full_name": name, "private": True}
    return json.dumps({"action": "opened", "repository": repository, "pull_request": pull})


@pytest.fixture
def deliver(client):
    def send(body, secret, *, event="pull_request", delivery=None):
        headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery or str(uuid4())}
        if secret is not None:
            digest = hmac.new(secret.encode(), body.encode(), "sha256").hexdigest()
            headers["X-Hub-Signature-256"] = f"sha256={digest}"
        return client.post("/api/webhooks/github", body, "application/json", headers=headers)

    return send


@pytest.fixture
def secret():
    return connected().connection.webhook_secret


def nothing_is_stored():
    return not any(each.objects.exists() for each in (Delivery, PullRequest, Review, Job))


def test_a_signed_event_is_stored_with_its_job(deliver, secret):
    answer = deliver(opened(), secret)
    assert answer.status_code == 202
    assert Job.objects.get().arguments == {"review_id": answer.json()["id"]}


@pytest.mark.parametrize("wrong", [None, "", "another secret"])
def test_a_wrong_signature_stores_nothing(deliver, secret, wrong):
    assert deliver(opened(), wrong).status_code == 401
    assert nothing_is_stored()


@pytest.mark.parametrize(
    "body",
    ['{"action": ', "[]", '{"action": "opened"}', "[" * 9999, opened().replace("A c", "\\u0000")],
    ids=["cut off", "a list", "no pull request", "deeply nested", "NUL"],
)
def test_a_malformed_event_is_refused_with_its_cause(deliver, secret, body):
    answer = deliver(body, secret)
    assert answer.status_code == 400
    assert "Malformed webhook: " in answer.json()["detail"]
    assert nothing_is_stored()


def test_an_oversized_body_is_refused(deliver, secret, settings):
    answer = deliver(opened() + " " * settings.DATA_UPLOAD_MAX_MEMORY_SIZE, secret)
    assert answer.status_code == 413
    assert nothing_is_stored()


def test_an_event_of_no_use_is_acknowledged(deliver, secret):
    assert deliver('{"action": "created"}', secret, event="star").status_code == 200
    assert nothing_is_stored()


@pytest.mark.skipif(not PAYLOADS.is_dir(), reason="../shared/github-payloads is absent")
@pytest.mark.parametrize("path", sorted(PAYLOADS.glob("*.json")), ids=lambda path: path.stem)
def test_githubs_own_examples_are_taken(deliver, path):
    payload, (event, _, rest) = json.loads(path.read_text()), path.stem.partition(".")
    owner = payload.get("repository", {}).get("full_name", "team").partition("/")[0]
    answer = deliver(path.read_text(), connection_to(owner).webhook_secret, event=event)
    assert answer.status_code in (200, 202)
    starts_one = rest.startswith(("opened", "reopened", "ready_for_review", "synchronize"))
    assert Review.objects.count() == (starts_one and not payload["pull_request"]["draft"])


@pytest.mark.parametrize("second_id", ["first", "second"])
def test_a_redelivery_makes_no_second_review(deliver, secret, second_id):
    assert deliver(opened(), secret, delivery="first").status_code == 202
    assert deliver(opened(), secret, delivery=second_id).status_code == 202
    assert Review.objects.count() == Job.objects.count() == 1


@pytest.mark.parametrize("target", ["other", "other/site"])
@pytest.mark.parametrize(
    "claim", [("team/shop", 1), ("other/new", 1), ("other/site", 1), ("team/shop", 2)], ids=str
)
def test_another_connections_secret_cannot_speak_for_a_repository(deliver, target, claim):
    ours, theirs = connected(), connection_to(target)
    register_remote(theirs, RemoteRepository(name="other/site", forge_id="2", private=True))
    assert deliver(opened(*claim), theirs.webhook_secret).status_code < 500
    assert Repository.objects.get(name="team/shop", forge_id=1).connection == ours.connection
    assert nothing_is_stored()


def test_a_repository_keeps_its_own_connection_beside_its_organisations(deliver):
    ours = connected()
    assert deliver(opened(), connection_to("team").webhook_secret).status_code == 202
    assert Review.objects.get().repository.connection == ours.connection


def test_a_rename_cannot_take_over_a_repository_with_no_forge(deliver, secret):
    create_repository("team/api")
    assert deliver(opened("team/api"), secret).status_code == 400
    assert nothing_is_stored()


def test_a_draft_is_reviewed_once_it_is_ready(service):
    pull = service.reviewed_pull(draft=True)
    assert service.outcomes == []
    service.repository.mark_ready(pull.number)
    service.work()
    assert pull.state() == "success"


def test_a_reopened_pull_request_is_reviewed_only_if_its_head_is_new(service):
    pull = service.reviewed_pull()
    service.repository.close_pull(pull.number)
    service.repository.reopen_pull(pull.number)
    assert service.outcomes == ["pass"]
    assert PullRequest.objects.get().open
    service.repository.close_pull(pull.number)
    pull.push(FIXED)
    service.repository.reopen_pull(pull.number)
    service.work()
    assert (service.outcomes, pull.state()) == (["pass", "pass"], "success")


def test_a_new_base_branch_brings_a_new_review(service):
    pull = service.open_pull({"first.py": "x = missing\n"})
    pull.clone.git("push", "origin", "HEAD:refs/heads/release")
    pull.push(FIXED)
    service.work()
    assert pull.state() == "failure"
    service.repository.retarget_pull(pull.number, "release")
    service.work()
    assert (service.reviews[-1].base_ref, pull.state()) == ("release", "success")


def test_a_renamed_repository_keeps_its_reviews(service):
    pull = service.reviewed_pull()
    service.repository.rename("renamed")
    pull.push(FIXED)
    service.work()
    assert Repository.objects.get().name == "maintainer/renamed"
    assert (pull.state(), len(pull.summaries)) == ("success", 1)


def test_a_new_repository_follows_its_organisation(service, github):
    organisation = service.connect(github.create_organisation(), mode="advisory")
    repository = github.create_repository(PROJECT, organisation=organisation)
    pull = Pull(repository, {"new.py": "x = missing\n"})
    service.work()
    assert (service.outcomes, pull.state()) == (["fail"], "success")


def test_only_a_few_secrets_are_tried_among_many(deliver, secret, monkeypatch):
    for number in range(30):
        connection_to(f"team/project-{number}")
    tried, signs = [], deliveries.signs
    monkeypatch.setattr(deliveries, "signs", lambda *given: tried.append(1) or signs(*given))
    assert (deliver(opened(), secret).status_code, len(tried)) == (202, 1)
    assert (deliver(opened(), "wrong").status_code, len(tried)) == (401, 3)


@pytest.mark.parametrize("name", ["team/renamed", "elsewhere/shop"])
def test_a_hook_is_known_by_its_repositorys_id_whatever_the_body_says_before(deliver, secret, name):
    connection_to("newer")
    decoy = {"changes": {"repository": {"name": {}}}, "text": opened("newer/x", 9) * 5}
    assert deliver(json.dumps(decoy | json.loads(opened(name))), secret).status_code == 202
    assert Review.objects.get().repository.name == name


def test_events_that_name_no_connected_repository_are_acknowledged(deliver):
    team, app = connection_to("team"), connection_to("other/site")
    Connection.objects.filter(pk=app.pk).update(app_id="7")
    connection_to("newer")
    ping = json.dumps({"organization": {"login": "Team"}})
    assert deliver(ping, team.webhook_secret, event="ping").status_code == 200
    assert deliver(opened("other/unconnected"), app.webhook_secret).status_code == 200


def test_a_late_event_of_a_deleted_repository_does_not_take_its_name_back(deliver, secret):
    assert deliver(opened(forge_id=2), secret).status_code == 202
    assert deliver(opened(forge_id=1), secret).status_code == 409
    assert Repository.named("team/shop").forge_id == "2"


def test_one_that_was_only_renamed_unseen_comes_back_with_its_next_event(deliver):
    first = connected()
    connection_to("team/site")
    deliver(opened(forge_id=2), connection_to("team").webhook_secret)
    assert deliver(opened("team/old-shop"), first.connection.webhook_secret).status_code == 202
    assert Repository.named("team/old-shop") == first
    assert Repository.named("team/old-shop").connection == first.connection
