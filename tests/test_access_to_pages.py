"""Every page, as people who may not see all of them."""

import re
from fnmatch import fnmatchcase

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType

from agnus.access.permissions import CURATORS, ensure_curators
from agnus.admin.sighted import SightedAdmin
from agnus.models import Grant
from tests.support.people import member
from tests.support.routes import METHODS, PAGES, ask, installation_rows, populated, routes

# GET, then POST of an empty form, at addresses that name objects of team/secret. `staff` has no
# rights, and `curator` is a hand-made one. The others signed in: `reader` reads team/secret, `own`
# curates it too, and `other` reads and curates only another repository of the same organisation.
# The first pattern that fits decides, so a new page must be closed until it is listed. `on` is a
# redirect, which is also how admin says that it has no such row.
TABLE = """
route                                   staff     curator   reader    own       other
admin/                                  200 200   200 200   200 200   200 200   200 200
admin/login/                            on  200   on  200   on  200   on  200   on  200
admin/logout/                           405 200   405 200   405 200   405 200   405 200
admin/password_change/                  200 200   200 200   200 200   200 200   200 200
admin/password_change/done/             200 405   200 405   200 405   200 405   200 405
admin/jsi18n/                           200 405   200 405   200 405   200 405   200 405
admin/autocomplete/                     403 405   403 405   403 405   403 405   403 405
admin/search/                           200 200   200 200   200 200   200 200   200 200
admin/r/*                               404 404   404 404   404 404   404 404   404 404
admin/{url}                             404 404   404 404   404 404   404 404   404 404
admin/{app_label}/                      404 404   200 200   200 200   200 200   200 200
admin/*/{object_id}/                    on  on    on  on    on  on    on  on    on  on
account/                                200 405   200 405   200 405   200 405   200 405
sign-in/*/callback/                     on  405   on  405   on  405   on  405   on  405
sign-in/*                               405 on    405 on    405 on    405 on    405 on
reviews/*                               403 405   200 405   200 405   200 405   404 405
repositories/*                          403 405   200 405   200 405   200 405   404 405
findings/*                              405 403   405 on    405 on    405 on    405 404
dashboard/*                             403 405   200 405   200 405   200 405   200 405
admin/rules/rule/add/                   403 403   200 200   403 403   200 200   200 200
admin/rules/rule/*/restore/*            405 403   405 on    405 403   405 on    405 404
admin/*/add/                            403 403   403 403   403 403   403 403   403 403
admin/*/delete/                         403 403   403 403   403 403   403 403   403 403
admin/rules/rule/*/change/              403 403   200 200   200 403   200 200   on  on
admin/rules/rule/*/history/             403 403   200 200   200 on    200 200   on  on
admin/rules/rule/                       403 403   200 200   200 200   200 200   200 200
admin/reviews/loop/*                    403 403   403 403   403 403   403 403   403 403
admin/reviews/review/*/change/          403 403   on  403   on  403   on  403   404 403
admin/reviews/*/change/                 403 403   200 403   200 403   200 403   on  403
admin/reviews/*/history/                403 403   200 200   200 on    200 200   on  on
admin/reviews/*                         403 403   200 200   200 200   200 200   200 200
admin/feedback/judgement/*/change/      403 403   200 403   200 403   200 403   on  403
admin/feedback/judgement/*/history/     403 403   200 200   200 on    200 200   on  on
admin/feedback/judgement/               403 403   200 200   200 200   200 200   200 200
admin/feedback/variant/*/change/        403 403   200 403   403 403   on  403   on  403
admin/feedback/variant/*/history/       403 403   200 200   403 403   on  on    on  on
admin/feedback/*/history/               403 403   200 200   403 403   200 200   on  on
admin/feedback/escapedbug/*/change/     403 403   200 403   403 403   200 403   on  403
admin/feedback/signal/*/change/         403 403   200 403   403 403   200 403   on  403
admin/feedback/proposal/*/*             403 403   200 200   403 403   200 200   404 404
admin/feedback/*/change/                403 403   200 on    403 403   200 on    404 404
admin/feedback/*                        403 403   200 200   403 403   200 200   200 200
*                                       403 403   403 403   403 403   403 403   403 403
"""
(_, *ROLES), *ROWS = (line.split() for line in TABLE.strip().splitlines())
_NAMED = {"reviews": "review", "findings": "storedfinding", "repositories": "repository"}


@pytest.fixture
def rows(db):
    return populated("team/secret") | installation_rows()


@pytest.fixture
def pages(rows):
    """Each route, with an address that names a stored object."""
    kind = ContentType.objects.get_for_model(rows["repository"]).pk
    others = {"number": 1, "app_label": "rules", "url": "nothing", "content_type_id": kind}

    def address(route):
        first, *rest = route.split("/")
        named = "id}" in route and (_NAMED.get(first) or rest[1])
        pk = named and rows[named.replace("{content_type_id}", "repository")].pk
        return "/" + route.format(id=pk, object_id=pk, slug="company", **others)

    return {each: address(each) for each in routes() if each.startswith(PAGES)}


def person(role, rows):
    if role in ("staff", "curator"):
        ensure_curators()
        user = User.objects.create_user("maintainer", is_staff=True)
        user.groups.set(Group.objects.filter(name=CURATORS) if role == "curator" else [])
        return user
    repository = populated("team/other")["repository"] if role == "other" else rows["repository"]
    user = member(repository)
    if role != "reader":
        # Of everything, which the forge narrows.
        Grant.objects.create(user=user, role=Grant.Role.CURATOR)
    return user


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
    for route, address in pages.items():
        is_admins = route.startswith(("admin/", "dashboard/", "setup/"))
        if route.startswith(("admin/log", "sign-in/")) or (
            visitor == "not staff" and not is_admins
        ):
            continue
        for method in METHODS if visitor == "anonymous" else ["GET", "POST"]:
            answer = send(client, method, address)
            is_wrong_method = answer.status == 405 and not is_admins
            assert is_wrong_method or answer.location.startswith("/admin/login/"), (method, address)
            assert not answer.written, (method, address)


@pytest.mark.parametrize("role", ROLES)
def test_each_person_gets_what_the_table_says(pages, rows, client, role):
    client.force_login(person(role, rows))
    wrong, column = {}, 1 + 2 * ROLES.index(role)
    # Logging out comes last.
    for route in sorted(pages, key=lambda route: route == "admin/logout/"):
        row = next(row for row in ROWS if fnmatchcase(route, row[0]))
        answers = [send(client, method, pages[route]) for method in ("GET", "POST")]
        statuses = ["on" if each.location else str(each.status) for each in answers]
        if statuses != row[column : column + 2]:
            wrong[route] = statuses
        # Only a curator's decision changes anything, and it ends in a redirect.
        harmless = answers[:1] if role in ("curator", "own") and answers[1].location else answers
        assert all(each.written <= {"django_session"} for each in harmless), route
        if role in ("staff", "other"):
            assert not any("team/secret" in each.text for each in answers), route
    assert not wrong, "\n".join(f"{route}: {statuses}" for route, statuses in wrong.items())


def test_every_admin_narrows_its_rows(rows, rf):
    request = rf.get("/")
    request.user = person("other", rows)
    for model, page in admin.site._registry.items():
        assert isinstance(page, SightedAdmin), model
        row = rows[model._meta.model_name]
        is_shown = page.get_queryset(request).filter(pk=row.pk).exists()
        assert is_shown == (row is rows["organisation"]), model


def test_figures_and_exports_are_the_same_with_and_without_what_cannot_be_seen(pages, rows, client):
    client.force_login(person("other", rows))

    def seen():
        shown = [client.get(pages[each]) for each in pages if each.startswith("dashboard/")]
        exports = [
            client.get(answer.wsgi_request.path, {"export": name})
            for answer in shown
            for name in re.findall(r"export=([\w-]+)", answer.text)
        ]
        named = client.get("/dashboard/", {"repository": "team/secret"})
        return [b"".join(each) for each in exports], named.status_code, named.context["errors"]

    before = seen()
    rows["repository"].delete()
    assert (before, len(before[0]) > 10) == (seen(), True)


def test_searching_finds_nothing_that_may_not_be_seen(pages, client):
    client.force_login(User.objects.create_user("stranger", is_staff=True))
    field = "app_label=agnus&model_name=apikey&field_name=repositories"
    assert client.get(f"/admin/autocomplete/?{field}&term=team").status_code == 403
    assert "team/secret" not in client.get("/admin/search/?s=team&extended=1").text


def test_the_root_leads_to_admin(client):
    assert client.get("/")["Location"] == "/admin/"


@pytest.mark.parametrize("role", ["curator", "reader"])
def test_nobody_is_shown_a_link_that_is_closed_to_them(pages, rows, client, role):
    client.force_login(person(role, rows))
    answers = {address: client.get(address) for address in pages.values()}
    html = [
        each for each in answers.values() if each.get("Content-Type", "").startswith("text/html")
    ]
    assert all("frame-ancestors 'none'" in each["Content-Security-Policy"] for each in html)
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
