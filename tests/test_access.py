"""Every route outside admin, with every method, as every kind of caller."""

import json
from urllib.parse import urlsplit

import pytest

from agnus.models import ApiKey
from feedback.signals.links import link_for
from tests.support.accounts import JsonClient
from tests.support.routes import METHODS, PAGES, ask, populated, routes
from tests.support.submissions import BUGGY_DIFF

# The addresses name objects of team/secret. `own` is an admin key limited to that repository,
# and `other` one limited to another of the same organisation. A revoked key fares as `none`.
TABLE = """
method route                                                none hook curator admin own other
GET    api/schema                                           200  200  200     200   200 200
GET    api/docs                                             200  200  200     200   200 200
POST   api/webhooks/github                                  401  401  401     401   401 401
POST   api/webhooks/gitea                                   401  401  401     401   401 401
POST   api/webhooks/gitlab                                  401  401  401     401   401 401
GET    api/feedback                                         400  400  400     400   400 400
POST   api/feedback                                         400  400  400     400   400 400
GET    metrics                                              401  200  200     200   403 403
GET    api/v1/organisations                                 401  200  200     200   200 200
GET    api/v1/organisations/{name}                          401  200  200     200   200 200
PATCH  api/v1/organisations/{name}                          401  403  403     200   403 403
GET    api/v1/settings                                      401  200  200     200   200 404
GET    api/v1/repositories                                  401  200  200     200   200 200
POST   api/v1/repositories                                  401  403  403     201   403 403
GET    api/v1/repositories/{owner}/{name}                   401  200  200     200   200 404
PATCH  api/v1/repositories/{owner}/{name}                   401  403  403     200   200 404
GET    api/v1/reviews                                       401  200  200     200   200 200
POST   api/v1/reviews                                       401  202  202     202   202 404
GET    api/v1/reviews/{id}                                  401  200  200     200   200 404
GET    api/v1/loops                                         401  200  200     200   200 200
POST   api/v1/loops                                         401  202  202     202   202 404
GET    api/v1/loops/{id}                                    401  200  200     200   200 404
POST   api/v1/loops/{id}/rounds                             401  202  202     202   202 404
GET    api/v1/rules                                         401  200  200     200   200 200
POST   api/v1/rules                                         401  403  201     201   201 404
GET    api/v1/rules/{id}                                    401  200  200     200   200 404
PATCH  api/v1/rules/{id}                                    401  403  200     200   200 404
GET    api/v1/rules/{id}/versions                           401  200  200     200   200 404
POST   api/v1/rules/{id}/versions/{number}/restore          401  403  200     200   200 404
POST   api/v1/findings/{id}/feedback                        401  201  201     201   201 404
GET    api/v1/calibrations                                  401  200  200     200   200 200
GET    api/v1/calibrations/{id}                             401  200  200     200   200 404
POST   api/v1/calibrations/{id}/pin                         401  403  200     200   200 404
POST   api/v1/calibrations/{id}/unpin                       401  403  200     200   200 404
POST   api/v1/calibrations/{id}/rollback                    401  403  200     200   200 404
GET    api/v1/feedback/metrics                              401  200  200     200   200 200
GET    api/v1/feedback/stats                                401  200  200     200   200 200
GET    api/v1/feedback/corrections                          401  200  200     200   200 200
POST   api/v1/feedback/corrections                          401  201  201     201   201 404
GET    api/v1/feedback/corrections/{id}                     401  200  200     200   200 404
POST   api/v1/feedback/corrections/{id}/approve             401  403  200     200   200 404
POST   api/v1/feedback/corrections/{id}/dismiss             401  403  200     200   200 404
GET    api/v1/feedback/proposals                            401  200  200     200   200 200
GET    api/v1/feedback/proposals/{id}                       401  200  200     200   200 404
POST   api/v1/feedback/proposals/{id}/approve               401  403  200     200   200 404
POST   api/v1/feedback/proposals/{id}/dismiss               401  403  200     200   200 404
POST   api/v1/feedback/proposals/{id}/shadow                401  403  200     200   200 404
"""
(_, _, *CALLERS), *_ROWS = (line.split() for line in TABLE.strip().splitlines())
EXPECTED = {
    (method, route): dict(zip(CALLERS, map(int, statuses), strict=True))
    for method, route, *statuses in _ROWS
}
ROUTES = sorted({route for _, route in EXPECTED})

SECRET = {"repository": "team/secret"}
BODIES = {
    "api/v1/repositories": {"name": "team/new"},
    "api/v1/repositories/{owner}/{name}": {"mode": "silent"},
    "api/v1/reviews": SECRET | {"diff": BUGGY_DIFF},
    "api/v1/loops": SECRET | {"diff": BUGGY_DIFF},
    "api/v1/loops/{id}/rounds": {"diff": BUGGY_DIFF},
    "api/v1/rules": SECRET | {"statement": "Close files."},
    "api/v1/rules/{id}": {"statement": "Close files."},
    "api/v1/findings/{id}/feedback": {"signal": "accepted"},
    "api/v1/feedback/corrections": SECRET | {"original_diff": "a", "corrected_diff": "b"},
}


@pytest.fixture
def secret(db):
    return populated("team/secret")


@pytest.fixture
def callers(api, secret):
    revoked = api("admin")
    ApiKey.objects.update(revoked=True)
    return {
        "none": JsonClient(),
        "revoked": revoked,
        **{role: api(role) for role in ("hook", "curator", "admin")},
        "own": api("admin", [secret["repository"]]),
        "other": api("admin", [populated("team/other")["repository"]]),
    }


@pytest.fixture
def call(secret, monkeypatch):
    # Working out the description is slow, and the same for everyone.
    monkeypatch.setattr("drf_spectacular.generators.SchemaGenerator.parse", lambda *_: {})
    ids = {f"{name.removeprefix('stored')}s": row.pk for name, row in secret.items()}

    def send(client, method, route, query="", body=None):
        kind = route.partition("/{id}")[0].rpartition("/")[2]
        name = "team" if "organisations" in route else "secret"
        path = route.format(id=ids.get(kind), owner="team", name=name, number=1)
        query = query or ("repository=team/secret" if route == "api/v1/settings" else "")
        return ask(client, method, f"/{path}?{query}", json.dumps(body or BODIES.get(route, {})))

    return send


def test_every_route_is_in_the_table_or_is_a_page():
    # The pages' are in test_access_to_pages.py.
    assert sorted(each for each in routes() if each and not each.startswith(PAGES)) == ROUTES


def test_each_caller_gets_what_the_table_says(call, callers):
    for (method, route), expected in EXPECTED.items():
        answers = {name: call(client, method, route) for name, client in callers.items()}
        statuses = {name: answer.status for name, answer in answers.items()}
        assert statuses == expected | {"revoked": expected["none"]}, (method, route)
        for answer in answers.values():
            assert not answer.written or (answer.status < 300 and method != "GET"), (method, route)


def test_no_other_method_does_anything(call, callers):
    for route in ROUTES:
        for method in (each for each in METHODS if (each, route) not in EXPECTED):
            for name, client in callers.items():
                answer = call(client, method, route)
                assert answer.status in _allowed(method, route, name), (method, route, name)
                assert not answer.written, (method, route, name)


def _allowed(method, route, caller):
    column = caller.replace("revoked", "none")
    if method == "HEAD" and ("GET", route) in EXPECTED:
        return {EXPECTED["GET", route][column]}
    if route.startswith(("api/v1/", "metrics")) and column == "none":
        return {401}
    return {403, 405}


def test_a_limited_key_cannot_tell_whether_another_repository_exists(call, callers, secret):
    reads = [route for method, route in EXPECTED if method == "GET"]
    rule, finding = secret["rule"].pk, str(secret["storedfinding"].pk)
    refused = [each for each, expected in EXPECTED.items() if expected["other"] >= 400]
    filters = ("", "repository=team/secret", "organisation=team", "since=2020-01-01")
    override = {"repository": "team/other", "statement": "Close files.", "overrides": rule}
    citing = {"original_diff": "a", "corrected_diff": "b", "evaluation_ids": [finding]}

    def all_that_it_sees(key=callers["other"]):
        correction = call(key, "POST", "api/v1/feedback/corrections", body=citing)
        return [
            *(
                call(key, "GET", route, query)
                for route in reads
                for query in filters
                if "v1" in route
            ),
            *(call(key, *each) for each in refused if each[1].startswith("api/v1/")),
            call(key, "POST", "api/v1/repositories", body={"name": "team/secret"}),
            call(key, "POST", "api/v1/rules", body=override),
            json.loads(correction.text)["repository"],
        ]

    before = all_that_it_sees()
    secret["repository"].delete()
    assert before == all_that_it_sees()


def test_a_vote_link_opens_only_its_own_finding_and_vote(call, callers, secret):
    signed = urlsplit(link_for(secret["storedfinding"].pk, "accepted")).query
    queries = [signed, signed.replace("accepted", "rejected"), signed.replace("id=", "id=0")]
    statuses = [call(callers["none"], "POST", "api/feedback", each).status for each in queries]
    assert statuses == [200, 400, 400]


def test_a_session_is_no_key(call, admin_client):
    for (method, route), expected in EXPECTED.items():
        assert call(admin_client, method, route).status == expected["none"], (method, route)
