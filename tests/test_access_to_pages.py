"""Every page of admin and of the dashboard, as people who may not see all of them."""

import re
from fnmatch import fnmatchcase

import pytest
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType

from feedback.proposals.curators import CURATORS, ensure_curators
from tests.support.routes import METHODS, ask, installation_rows, populated, routes

# For staff with no rights, and for a curator: GET, then POST of an empty form. The first
# pattern that fits decides, so a new page must be closed until it is listed. `on` is a redirect.
TABLE = """
route                                       staff     curator
admin/                                      200 200   200 200
admin/login/                                on  200   on  200
admin/logout/                               405 200   405 200
admin/password_change/                      200 200   200 200
admin/password_change/done/                 200 405   200 405
admin/jsi18n/                               200 405   200 405
admin/autocomplete/                         403 405   403 405
admin/search/                               200 200   200 200
admin/r/*                                   404 404   404 404
admin/{url}                                 404 404   404 404
admin/{app_label}/                          404 404   200 200
admin/*/{object_id}/                        on  on    on  on
dashboard/*                                 403 405   200 405
admin/rules/rule/add/                       403 403   200 200
admin/rules/rule/*/restore/*                405 403   405 on
admin/*/add/                                403 403   403 403
admin/*/delete/                             403 403   403 403
admin/rules/rule/*                          403 403   200 200
admin/reviews/loop/*                        403 403   403 403
admin/reviews/*/change/                     403 403   200 403
admin/reviews/*                             403 403   200 200
admin/feedback/escapedbug/*/change/         403 403   200 403
admin/feedback/judgement/*/change/          403 403   200 403
admin/feedback/signal/*/change/             403 403   200 403
admin/feedback/variant/*/change/            403 403   200 403
admin/feedback/proposal/*                   403 403   200 200
admin/feedback/*/change/                    403 403   200 on
admin/feedback/*                            403 403   200 200
*                                           403 403   403 403
"""
ROWS = [line.split() for line in TABLE.strip().splitlines()[1:]]


@pytest.fixture
def pages(db):
    """Each route, with an address that names a stored object."""
    rows = populated("team/secret") | installation_rows()
    kind = ContentType.objects.get_for_model(rows["repository"]).pk
    others = {"number": 1, "app_label": "rules", "url": "nothing", "content_type_id": kind}

    def address(route):
        named = "id}" in route and route.split("/")[2].replace("{content_type_id}", "repository")
        pk = named and rows[named].pk
        return "/" + route.format(id=pk, object_id=pk, **others)

    return {each: address(each) for each in routes() if each.startswith(("admin/", "dashboard/"))}


def send(client, method, address):
    return ask(client, method, address, content_type="application/x-www-form-urlencoded")


@pytest.mark.parametrize("visitor", ["anonymous", "admin key", "not staff", "deactivated"])
def test_whoever_is_not_active_staff_is_sent_to_log_in(pages, client, api, visitor):
    if visitor == "admin key":
        client = api("admin")
    elif visitor != "anonymous":
        staff = visitor == "deactivated"
        user = User.objects.create_user("stranger", is_staff=staff, is_superuser=True)
        client.force_login(user)
        User.objects.filter(pk=user.pk).update(is_active=not staff)
    del pages["admin/login/"], pages["admin/logout/"]
    for address in pages.values():
        for method in METHODS if visitor == "anonymous" else ["POST"]:
            answer = send(client, method, address)
            assert answer.location.startswith("/admin/login/"), (method, address)
            assert not answer.written, (method, address)


@pytest.mark.parametrize("role", ["staff", "curator"])
def test_staff_get_what_the_table_says(pages, client, role):
    ensure_curators()
    user = User.objects.create_user("maintainer", is_staff=True)
    user.groups.set(Group.objects.filter(name=CURATORS) if role == "curator" else [])
    wrong = {}
    client.force_login(user)
    # Logging out comes last.
    for route in sorted(pages, key=lambda route: route == "admin/logout/"):
        row = next(row for row in ROWS if fnmatchcase(route, row[0]))
        answers = [send(client, method, pages[route]) for method in ("GET", "POST")]
        statuses = ["on" if each.location else str(each.status) for each in answers]
        if statuses != (row[1:3] if role == "staff" else row[3:]):
            wrong[route] = statuses
        # Only a curator's decision changes anything, and it ends in a redirect.
        harmless = answers[:1] if role == "curator" and answers[1].location else answers
        assert all(each.written <= {"django_session"} for each in harmless), route
        if role == "staff":
            assert not any("team/secret" in each.text for each in answers), route
    assert not wrong, "\n".join(f"{route}: {statuses}" for route, statuses in wrong.items())


def test_searching_finds_nothing_that_may_not_be_seen(pages, client):
    client.force_login(User.objects.create_user("stranger", is_staff=True))
    field = "app_label=agnus&model_name=apikey&field_name=repositories"
    assert client.get(f"/admin/autocomplete/?{field}&term=team").status_code == 403
    assert "team/secret" not in client.get("/admin/search/?s=team&extended=1").text


def test_the_root_leads_to_admin(client):
    assert client.get("/")["Location"] == "/admin/"


def test_a_curator_is_shown_no_link_that_is_closed_to_them(pages, client):
    ensure_curators()
    user = User.objects.create_user("maintainer", is_staff=True)
    user.groups.set(Group.objects.filter(name=CURATORS))
    client.force_login(user)
    answers = {address: client.get(address) for address in pages.values()}
    shown_on = {
        link: address
        for address, answer in answers.items()
        if not answer.streaming
        for link in re.findall(r'href="(/admin/[^"?#]*)', answer.text)
    }
    closed = (
        link for link in shown_on if (answers.get(link) or client.get(link)).status_code == 403
    )
    assert not {link: shown_on[link] for link in closed}
