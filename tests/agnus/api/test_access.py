import pytest

from agnus.models import ApiKey, Role
from agnus.repositories.connect import create_repository
from tests.support.accounts import JsonClient
from tests.support.submissions import BUGGY_DIFF, submit

NEW_REVIEW = {"repository": "team/project", "diff": BUGGY_DIFF}
ROUTES = [  # method, route, body, least role, status
    ("get", "repositories", None, "hook", 200),
    ("post", "repositories", {"name": "team/new"}, "admin", 201),
    ("get", "repositories/team/project", None, "hook", 200),
    ("patch", "repositories/team/project", {"mode": "silent"}, "admin", 200),
    ("get", "reviews", None, "hook", 200),
    ("post", "reviews", NEW_REVIEW, "hook", 202),
    ("get", "reviews/{id}", None, "hook", 200),
]


@pytest.fixture(params=ROUTES, ids=lambda route: " ".join(route[:2]))
def route(request, api, repository):
    method, path, body, least_role, status = request.param
    url = f"/api/v1/{path}".format(id=submit(api(), repository))

    def call(client, end=""):
        return getattr(client, method)(url + end, body).status_code

    return call, least_role, status


def test_a_missing_unknown_or_revoked_key_is_refused(route, api):
    call, *_ = route
    revoked = api("admin")
    ApiKey.objects.update(revoked=True)
    callers = [JsonClient(), JsonClient("agnus_unknown"), JsonClient("é"), revoked]
    assert [call(client) for client in callers] == [401] * 4


@pytest.mark.parametrize("role", Role.values)
def test_a_role_may_do_what_those_below_it_may(route, api, role):
    call, least_role, status = route
    assert call(api(role)) == (status if least_role in ("hook", role) else 403)


def test_a_trailing_slash_changes_nothing(route, api):
    call, _, status = route
    assert call(api("admin"), "/") == status


def test_a_limited_key_sees_only_its_repositories(api, repository):
    review = submit(api(), repository)
    limited = api("admin", [create_repository("team/other")[0]])
    listed = limited.get("/api/v1/repositories").json()["items"]
    assert [each["name"] for each in listed] == ["team/other"]
    assert limited.get("/api/v1/reviews").json()["total"] == 0
    assert limited.get(f"/api/v1/reviews/{review}").status_code == 404
    assert limited.get("/api/v1/repositories/team/project").status_code == 404
    assert limited.patch("/api/v1/repositories/team/project", {"mode": "off"}).status_code == 404
    assert limited.post("/api/v1/reviews", NEW_REVIEW).status_code == 404
    assert limited.post("/api/v1/repositories", {"name": "team/new"}).status_code == 403


def test_deleting_its_last_repository_does_not_widen_a_key(api, repository):
    limited = api("hook", [repository])
    create_repository("team/other")
    repository.delete()
    assert limited.get("/api/v1/repositories").json()["total"] == 0


def test_an_admin_session_is_not_a_key(admin_client):
    assert admin_client.get("/api/v1/repositories").status_code == 401


def test_a_key_is_stored_only_as_a_hash(api):
    key = api().key
    assert key[10:] not in str(ApiKey.objects.values().get())
