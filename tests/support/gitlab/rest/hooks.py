"""The hooks of projects and groups."""

import re
import uuid

from tests.support.github.exchange import Refusal
from tests.support.gitlab import documents
from tests.support.gitlab.accounts import Group
from tests.support.gitlab.refusals import answered, found, with_id
from tests.support.gitlab.routing import PROJECT, route
from tests.support.gitlab.webhooks import TITLES, Hook


def hook_route(method, below="", **options):
    """For a project's maintainers, and a group's owners."""

    def register(function):
        route(method, f"{PROJECT}/hooks{below}", needs="maintainer", **options)(function)
        return route(method, f"/groups/{{group}}/hooks{below}", needs="owner", **options)(function)

    return register


def _hooks(subject, call):
    if isinstance(subject, Group) and call.forge.free_tier is True:
        raise answered(404, {"error": "404 Not Found"})
    return subject.hooks


@hook_route("GET")
def list_hooks(subject, call):
    return [documents.hook(subject, each) for each in _hooks(subject, call)]


@hook_route("GET", "/{hook_id}")
def read_hook(subject, call, identity):
    return documents.hook(subject, with_id(_hooks(subject, call), identity))


@hook_route("POST", status=201)
def create_hook(subject, call):
    """A second hook for the same address is not refused."""
    hooks = _hooks(subject, call)
    call.sent.text("url", required=True)
    hooks.append(_apply(Hook(), call.sent))
    return documents.hook(subject, hooks[-1])


@hook_route("PUT", "/{hook_id}")
def edit_hook(subject, call, identity):
    """This ends no pause."""
    return documents.hook(subject, _apply(with_id(_hooks(subject, call), identity), call.sent))


@hook_route("DELETE", "/{hook_id}", status=204)
def delete_hook(subject, call, identity):
    subject.hooks.remove(with_id(_hooks(subject, call), identity))


@hook_route("POST", "/{hook_id}/test/{trigger}", status=201)
def try_hook(subject, call, identity, trigger):
    """Reaches a paused hook too, and revives it if it is answered.

    GitLab fills the payload from the project's history. This one has only its kind.
    """
    hook, webhooks = with_id(_hooks(subject, call), identity), call.forge.webhooks
    found(trigger in TITLES)
    kind = trigger.removesuffix("_events").removeprefix("confidential_").removesuffix("s")
    delivery = webhooks.prepare(hook, trigger, {"object_kind": kind}, str(uuid.uuid4()))
    call.forge.lock.release()  # the receiver may call back before it answers
    try:
        status = webhooks.send(delivery, force=True).status
    finally:
        call.forge.lock.acquire()
    if status not in range(200, 300):
        raise Refusal(422, "Hook execution failed")
    return {"message": "201 Created"}


def _apply(hook, sent):
    url = sent.text("url", hook.url)
    # A new address makes GitLab forget the token.
    token = sent.text("token", hook.token if url == hook.url else None)
    if not re.match(r"https?://[^/\s]", url):
        raise answered(422, {"error": "Invalid url given"})
    if "\n" in (token or ""):
        raise Refusal(422, {"token": ["is invalid"]})
    hook.settings = {name: sent.flag(name, value) for name, value in hook.settings.items()}
    hook.texts |= {name: sent.text(name) for name in ("name", "description") if name in sent}
    hook.url, hook.token = url, token
    return hook
