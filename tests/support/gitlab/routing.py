"""Finds the function for an API path and what it is about, checks access, and pages lists."""

from math import ceil
from urllib.parse import urlencode

from tests.support.github.exchange import Refusal
from tests.support.github.routing import Routes
from tests.support.gitlab.accounts import LEVELS, OWNER
from tests.support.gitlab.refusals import Parameters, allowed, answered, bad_parameter, found

PROJECT = "/projects/{project}"
MERGE_REQUEST = PROJECT + "/merge_requests/{iid}"

_ROUTES = Routes()
# `needs` is a role, or `read` for the right to see the project's code.
route = _ROUTES.add


def dispatch(forge, call):
    """A function gets the merge request, project or group in its path, or else the forge."""
    if not (match := _ROUTES.find(call)):
        raise answered(404, {"error": "404 Not Found"})
    function, status, needs, names = match
    call.user = forge.authenticate(call.authorization)
    _check_scope(call)
    if not isinstance(call.body or {}, dict):
        raise bad_parameter("message body does not match declared format")
    call.forge, call.sent = forge, Parameters(call.query | (call.body or {}))
    subject = forge
    if "group" in names:
        subject = named(forge.groups, names.pop("group"), "Group")
        allowed(needs == "read" or call.user.site_admin or subject.level(call.user) >= OWNER)
    if "project" in names:
        subject = _project(forge, call, names.pop("project"), needs)
    if "iid" in names:
        subject = found(subject.pulls.get(Parameters(iid=names.pop("iid")).number("iid")))
    answer = function(subject, call, *names.values())
    return status, page(call, answer) if isinstance(answer, list) else answer


def named(accounts, name, what):
    """By number, or by path in any case."""
    matching = (each for each in accounts if name.lower() in (str(each.id), each.name.lower()))
    return found(next(matching, None), what)


def page(call, items):
    """A tuple, which a function may return to say that it needs no more paging."""
    size = min(max(call.sent.number("per_page", 20), 1), call.forge.largest_page)
    number, last = max(call.sent.number("page", 1), 1), max(ceil(len(items) / size), 1)
    links = {"prev": number - 1, "next": number + 1 if number < last else 0, "first": 1}
    call.headers |= {"X-Page": str(number), "X-Per-Page": str(size)}
    call.headers |= {f"X-{name.title()}-Page": str(links[name] or "") for name in ("prev", "next")}
    if call.forge.sends_totals:
        call.headers |= {"X-Total": str(len(items)), "X-Total-Pages": str(last)}
        links["last"] = last
    call.headers["Link"] = ", ".join(
        f'<{_address(call, call.path, page=target, per_page=size)}>; rel="{name}"'
        for name, target in links.items()
        if target
    )
    return tuple(items[(number - 1) * size : number * size])


def _check_scope(call):
    enough = ["api"]
    if call.method == "GET":
        enough += ["read_api", *(["read_user"] if call.path.startswith("/user") else [])]
    if not call.user.has_scope(*enough) and call.route != "/personal_access_tokens/self":
        raise answered(403, {"error": "insufficient_scope", "scope": " ".join(enough)})


def _project(forge, call, name, needs):
    visible = [each for each in forge.repositories if each.access(call.user)]
    present = (each for each in visible if name.lower() in (str(each.id), each.name.lower()))
    if not (project := next(present, None)):
        moved = found(forge.find(name, call.user), "Project")
        if call.method != "GET":
            raise Refusal(405, "Non GET methods are not allowed for moved projects")
        below = call.path.split("/")[3:]
        location = _address(call, "/".join([f"/projects/{moved.id}", *below]))
        text = f"This resource has been moved permanently to {location}."
        raise answered(301, text, **{"Location": location, "Content-Type": "text/plain"})
    if needs == "read":
        allowed(project.shows_code_to(call.user))
    else:
        allowed(project.access(call.user) >= LEVELS[needs])
    allowed(call.method == "GET" or not project.archived or "/hooks" in call.route)
    return project


def _address(call, path, **changed):
    return f"{call.forge.url}/api/v4{path}?{urlencode(call.query | changed)}".removesuffix("?")
