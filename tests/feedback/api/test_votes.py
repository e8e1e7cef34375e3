from uuid import uuid4

import pytest

from agnus.repositories.connect import create_repository
from feedback.models import Signal
from tests.support.learning import lesson, stored_finding


@pytest.fixture
def row(repository):
    return stored_finding(repository)


def send(client, finding_id, **body):
    return client.post(f"/api/v1/findings/{finding_id}/feedback", body)


def test_a_curator_rejects_with_a_reason_and_the_latest_vote_counts(api, row):
    curator = api("curator")
    answer = send(curator, row.pk, signal="rejected", reason="Intended.")
    assert answer.status_code == 201
    assert answer.json().items() >= {"source": "api", "reason": "Intended."}.items()
    assert "curator" in answer.json()["voter"]
    assert lesson(row) == "rejected"
    send(curator, row.pk, signal="accepted", reason=None)
    assert (lesson(row), Signal.objects.count()) == ("accepted", 2)


def test_a_hook_key_accepts_but_cannot_dismiss(api, row):
    hook = api("hook")
    assert send(hook, row.pk, signal="accepted").status_code == 201
    assert send(hook, row.pk, signal="rejected").status_code == 403
    assert lesson(row) == "accepted"


def test_a_hook_key_does_not_overrule_a_curator(api, row):
    send(api("curator"), row.pk, signal="rejected")
    send(api("hook"), row.pk, signal="accepted")
    assert lesson(row) == "rejected"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "signal"),
        ({"signal": "maybe"}, "signal"),
        ({"signal": "rejected", "reason": "x" * 501}, "reason"),
        ({"signal": "rejected", "reason": "\0"}, "reason"),
    ],
)
def test_a_bad_body_names_its_field(api, row, body, field):
    answer = send(api("curator"), row.pk, **body)
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [field])
    assert lesson(row) is None


def test_unknown_findings_and_those_out_of_a_keys_reach_are_not_found(api, client, row):
    limited = api("curator", [create_repository("team/other")[0]])
    for finding_id in (row.pk, uuid4(), "nonsense"):
        assert send(limited, finding_id, signal="accepted").status_code == 404
    assert send(client, row.pk, signal="accepted").status_code == 401
