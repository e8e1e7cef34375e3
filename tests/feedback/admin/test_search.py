import pytest

from agnus import audit
from feedback.models import Correction
from reviews.models import Review


@pytest.fixture
def found(admin_client):
    def search(page, text):
        return list(admin_client.get(f"/admin/{page}/", {"q": text}).context["cl"].result_list)

    return search


def test_reviews_are_found_by_repository_and_commit(found, repository):
    old, new = (Review.objects.create(repository=repository, head_sha=s) for s in ("abc1", "1abc"))
    assert found("reviews/review", "TEAM/project") == [new, old]
    assert found("reviews/review", "team/project ABC") == [old]
    assert found("reviews/review", "%") == []


def test_corrections_are_found_by_their_words(found, db):
    timeout = Correction.objects.create(digest="1", context="Calls need timeouts.")
    money = Correction.objects.create(digest="2", candidate_statement="Keep money in Decimal.")
    assert found("feedback/correction", "timeout") == [timeout]
    assert found("feedback/correction", "decimal & money')") == [money]
    assert found("feedback/correction", "timeout money") == []


def test_audit_events_are_found_by_names_and_by_details(found, db):
    review = "0b9f6c1e-6a53-4c0e-9d55-0d2f1c7a8e41"
    audit.record("asked", actor="gateway", review=review, model="large-4.1")
    audit.record("made", actor="maintainer", subject="Deploy key")
    kinds = {"GATE": ["asked"], review: ["asked"], "large-4.1": ["asked"], "maint depl": ["made"]}
    for text, expected in (kinds | {"gateway deploy": []}).items():
        assert [each.kind for each in found("agnus/auditevent", text)] == expected
