import pytest

from agnus.repositories.connect import create_repository
from rules.models import Rule

RULES = "/api/v1/rules"


def test_a_rule_is_created_changed_and_restored(api, repository):
    curator, url = api("curator"), f"{RULES}/log-it"
    made = curator.post(RULES, {"statement": "Log it", "severity": "Error"}).json()
    assert (made["id"], made["organisation"], made["repository"]) == ("log-it", "team", None)
    assert curator.patch(url, made).json()["version"] == 1
    assert curator.patch(url, {"scope": ["src/"], "cause": "Noisy"}).json()["severity"] == "error"
    assert curator.patch(url, {"tags": ["a"], "expected_version": 1}).status_code == 409
    assert curator.post(f"{url}/versions/1/restore").json()["scope"] == []
    assert curator.post(f"{url}/versions/{10**30}/restore").status_code == 404
    versions = curator.get(f"{url}/versions").json()["items"]
    assert [each["cause"] for each in versions[:2]] == ["Restored version 1", "Noisy"]


@pytest.mark.parametrize(
    "fields",
    [{"scope": ["["]}, {"tags": [None]}, {"pattern": "x"}, {"sevrity": "info"}, {"status": {}}],
)
def test_a_bad_field_is_named(api, repository, fields):
    answer = api("curator").post(RULES, {"statement": "Log it", **fields})
    assert (answer.status_code, next(iter(fields)) in answer.json()["detail"]) == (400, True)


def test_keys_keep_to_their_role_and_repositories(api, store, repository):
    _, theirs = store(), store("Theirs", repository=create_repository("team/other")[0])
    limited, new = api("curator", [repository]), {"statement": "Ours"}
    assert api("hook").post(RULES, new).status_code == 403
    assert limited.post(RULES, new).status_code == 403
    assert limited.patch(f"{RULES}/log-it", new).status_code == 403
    assert limited.get(f"{RULES}/{theirs.pk}/versions").status_code == 404
    assert limited.post(RULES, new | {"repository": repository.name}).status_code == 201
    for listed in (limited.get(RULES), api().get(RULES, {"repository": repository.name})):
        assert [rule["key"] for rule in listed.json()["items"]] == ["log-it", "ours"]
    assert api().get(RULES, {"status": "draft"}).json()["total"] == 0


@pytest.mark.parametrize("body", ["null", "[]", "3", '{"statement": "a\\u0000"}'])
def test_a_body_that_is_no_rule_is_refused(api, store, body):
    curator, url = api("curator"), f"{RULES}/{store().id}"
    assert {curator.post(RULES, body).status_code, curator.patch(url, body).status_code} == {400}


@pytest.mark.parametrize(
    ("statuses", "then"), [(["shadow", "active"], "active"), (["active", "retired"], "active")]
)
def test_restoring_keeps_the_status_unless_that_is_retired(api, repository, statuses, then):
    curator, url = api("curator"), f"{RULES}/log-it"
    curator.post(RULES, {"statement": "Log it", "status": statuses[0]})
    curator.patch(url, {"statement": "Log all", "status": statuses[1]})
    restored = curator.post(f"{url}/versions/1/restore").json()
    assert (restored["statement"], restored["status"]) == ("Log it", then)


def test_an_id_tells_nothing_of_other_repositories(api, store, repository):
    new = {"statement": "Log it", "repository": repository.name}
    alone = api("curator").post(RULES, new).json()["id"]
    Rule.objects.all().delete()
    store(repository=create_repository("team/other")[0])
    assert api("curator").post(RULES, new).json()["id"] == alone


def test_a_rule_names_the_overrides_that_the_key_sees(api, store, repository):
    shared = store()
    ours = store(repository=repository, overrides=shared)
    store(repository=create_repository("team/other")[0], overrides=shared)
    assert api("hook", [repository]).get(f"{RULES}/log-it").json()["overridden_by"] == [ours.pk]


def test_a_pattern_that_misses_its_example_is_refused_unless_it_was_stored(api, store):
    curator, url = api("curator"), f"{RULES}/{store().pk}"
    flawed = {"language": "python", "pattern": "print($A)", "bad_examples": ["print(1, 2)"]}
    for answer in (curator.post(RULES, {"statement": "A"} | flawed), curator.patch(url, flawed)):
        assert "does not match bad example 1" in answer.json()["detail"]
    Rule.objects.update(**flawed)
    assert curator.patch(url, {"status": "retired"}).status_code == 200
