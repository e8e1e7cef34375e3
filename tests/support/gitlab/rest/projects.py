"""Users, groups, projects, members and issues."""

from tests.support.gitlab import documents
from tests.support.gitlab.accounts import REPORTER
from tests.support.gitlab.refusals import Parameters, found, with_id
from tests.support.gitlab.routing import PROJECT, named, route


@route("GET", "/user")
def current_user(forge, call):
    return documents.own_profile(forge, call.user)


@route("GET", "/users")
def users(forge, call):
    name = call.sent.text("username", "").lower()
    return [documents.user(forge, each) for each in forge.users if name in ("", each.name.lower())]


@route("GET", "/users/{user_id}")
def user(forge, call, identity):
    return documents.profile(forge, with_id(forge.users, identity, "User"))


@route("GET", "/personal_access_tokens/self")
def own_token(forge, call):
    state = {"revoked": False, "active": True, "expires_at": None}
    owner = {"user_id": call.user.id, "created_at": documents.moment(forge.started_at)}
    return {"id": call.user.id + 1, "name": "token", "scopes": call.user.scopes} | state | owner


@route("GET", "/groups")
def own_groups(forge, call):
    least = call.sent.number("min_access_level", 1)
    return [group(each, call) for each in forge.groups if each.level(call.user) >= least]


@route("GET", "/projects")
def own_projects(forge, call):
    least = call.sent.number("min_access_level", int(call.sent.flag("membership")))
    return _projects(call, lambda project: project.level(call.user) >= least)


@route("GET", "/groups/{group}")
def group(subject, call):
    read = documents.namespace(call.forge, subject) | {"visibility": "public"}
    return {name: value for name, value in read.items() if name != "kind"}


@route("GET", "/groups/{group}/projects")
def group_projects(subject, call):
    """Unless told otherwise: no subgroups, but archived projects and those shared with it."""
    below, shared = call.sent.flag("include_subgroups"), call.sent.flag("with_shared", True)

    def is_ours(other):
        return subject in other.lineage if below else subject is other

    def listed(project):
        guests = [each for each, _ in project.shares] if shared else []
        return any(map(is_ours, [*project.groups[:1], *guests]))

    return _projects(call, listed)


@route("GET", "/users/{user_id}/projects")
def user_projects(forge, call, name):
    owner = named(forge.users, name, "User")
    return _projects(call, lambda project: project.namespace is owner)


def _projects(call, listed):
    return [
        documents.project(each)
        for each in reversed(call.forge.repositories)
        if each.access(call.user) and listed(each)
        if call.sent.flag("archived", each.archived) == each.archived
    ]


@route("GET", PROJECT, needs="guest")
def project(repo, call):
    return documents.project(repo) | {"permissions": documents.permissions(repo, call.user)}


@route("GET", PROJECT + "/members/all/{user_id}", needs="guest")
@route("GET", PROJECT + "/members/{user_id}", needs="guest")
def member(repo, call, identity):
    account = with_id(repo.forge.users, Parameters(user_id=identity).number("user_id"))
    level = repo.level(account) if "/all/" in call.route else repo.direct_level(account)
    return documents.member(repo.forge, account, found(level))


@route("GET", PROJECT + "/issues/{issue_iid}", needs="guest")
def issue(repo, call, number):
    number = Parameters(issue_iid=number).number("issue_iid")
    stored = found(repo.issues.get(number))
    trusted = repo.access(call.user) >= REPORTER or call.user == stored["author"]
    found(trusted or not stored["confidential"])
    return documents.issue(repo, number, stored)
